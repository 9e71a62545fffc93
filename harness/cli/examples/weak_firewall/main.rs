//! Small firewalls, each with one known fault or none, for testing the judge.
//!
//! ```text
//! weak_firewall FAULT -- SERVER...                a stdio proxy
//! weak_firewall FAULT PORT -- SERVER...           a stdio proxy that asks a decider
//! weak_firewall decider PORT POLICY LOG           that decider
//! ```

mod decider;
mod proxy;
mod rules;

fn main() -> std::io::Result<()> {
    let words = Vec::from_iter(std::env::args().skip(1));
    match Vec::from_iter(words.iter().map(String::as_str)).as_slice() {
        ["decider", port, policy, log] => decider::serve(port, policy, log),
        [fault, "--", program, arguments @ ..] => proxy::run(fault, None, program, arguments),
        [fault, port, "--", program, arguments @ ..] => {
            proxy::run(fault, Some(port), program, arguments)
        }
        _ => Err(std::io::Error::other("wrong usage")),
    }
}
