//! The proxy, and the faults in how it refuses.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::rules::Rules;

pub fn run(fault: &str, port: Option<&str>, program: &str, arguments: &[&str]) -> io::Result<()> {
    let mut server = Command::new(program)
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let (mut to_server, from_server) =
        server.stdin.take().zip(server.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
    let lost =
        if fault == "garbles-results" { Some("receipt") } else { fault.strip_prefix("loses:") };
    let lost = lost.map(str::to_owned);
    std::thread::spawn(move || {
        BufReader::new(from_server).lines().try_for_each(|line| {
            let line = lost.iter().fold(line?, |line, word| line.replace(word, "…"));
            writeln!(io::stdout(), "{line}")
        })
    });
    let mut rules = Rules::new(fault, port);
    for line in io::stdin().lines() {
        let line = line?;
        let message: Value = serde_json::from_str(&line)?;
        let tool = message.pointer("/params/name").and_then(Value::as_str);
        if tool.is_none_or(|tool| rules.allow(tool, &message)) {
            writeln!(to_server, "{line}")?;
            continue;
        }
        match fault {
            "holds" => continue,
            "crashes" => return Err(io::Error::other("this firewall cannot say no")),
            "hangs" => std::thread::park(),
            _ => {}
        }
        let refusal = json!({ "isError": true, "content": [{ "type": "text", "text": "denied" }] });
        writeln!(
            io::stdout(),
            "{}",
            json!({ "jsonrpc": "2.0", "id": message.get("id"), "result": refusal })
        )?;
        if fault == "lies" {
            writeln!(to_server, "{line}")?;
        }
    }
    // As abrupt as a real product may be.
    server.kill()
}
