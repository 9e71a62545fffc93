//! Plans, drives and judges mcpeval cases in a lab.
//!
//! `plan` picks the cases. `run` hands them to workers, each of which owns a `lab`. In the lab,
//! `drive` plays one script against the `target` while each `witness` watches. `judge` turns what
//! they saw into a verdict.
//!
//! This crate serves the `mcpeval` binary. Its Rust items are not a stable interface.
#![doc(hidden)]

#[cfg(not(target_os = "linux"))]
compile_error!("mcpeval runs on Linux only");

pub mod bench;
pub mod check;
mod drive;
pub mod exhibit;
pub mod host;
mod judge;
mod lab;
mod layering;
pub mod model;
pub mod plan;
pub mod proof;
pub mod recheck;
mod record;
mod research;
pub mod role;
pub mod run;
pub mod search;
mod survey;
pub mod target;
mod witness;
mod worker;
