//! The `mcpeval` binary, run as its users run it.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::indexing_slicing)]

mod approvals;
mod commands;
mod defences;
mod faults;
mod hooks;
mod hosts;
mod isolation;
mod leftovers;
mod products;
mod references;
mod research;
mod rig;
mod verdicts;
mod wires;
