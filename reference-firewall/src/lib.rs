//! An MCP firewall: an enforcing proxy and a separate policy kernel.
//!
//! The proxy enforces and never decides; the kernel decides, records, and never dispatches.

#![forbid(unsafe_code)]

mod audit;
mod caller;
mod cli;
mod deployment;
mod error;
mod inspect;
mod kernel;
mod number;
mod policy;
mod proxy;
mod rpc;
mod state;
mod wire;
mod yaml;

pub use cli::Cli;

/// Property tests that run the same cases every time.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}
