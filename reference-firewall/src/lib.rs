//! An MCP firewall: an enforcing proxy and a separate policy kernel.
//!
//! The proxy enforces and never decides; the kernel decides, records, and never dispatches.
//! To enforce its decisions inside your own MCP client instead of a proxy, use [`Guard`].

#![forbid(unsafe_code)]
#![cfg_attr(fuzzing, allow(unused))]

mod approval;
mod audit;
#[cfg(not(fuzzing))]
#[doc(hidden)]
pub mod benchmarking;
mod block;
mod caller;
mod cli;
mod clock;
mod confusable;
mod deployment;
mod enforcer;
mod error;
#[cfg(fuzzing)]
#[doc(hidden)]
pub mod fuzzing;
mod gateway;
mod guard;
mod hook;
mod http;
mod inspect;
mod install;
mod invisible;
mod kernel;
mod number;
mod pin;
mod policy;
mod posture;
mod proxy;
mod rpc;
mod saved;
mod screen;
mod setting;
mod shell;
mod skills;
mod state;
mod store;
mod wire;
mod yaml;

// Instrumenting all that the commands reach would multiply the time that the fuzzers take to build.
#[cfg(not(fuzzing))]
pub use cli::Cli;
pub use guard::{Allowed, Guard, OpenError, Refusal};

/// CEL is parsed and run by recursion, which needs more than a default thread's stack.
const STACK_BYTES: usize = 64 << 20;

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
