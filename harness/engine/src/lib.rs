//! Plans, drives and judges mcpeval cases in a lab.
//!
//! The modules are layers, and each uses only those below it:
//!
//! | module | job |
//! |---|---|
//! | `commands` | what `mcpeval run`, `check`, `fuzz`, `bench`, `serve` and `verify` do |
//! | `scheduling` | picks cases, and has workers play their trials, each worker in its own lab |
//! | `target` | resolves `--target` into products |
//! | `rules` | a user's own rules, and the cases that the catalogue's scenarios become for them |
//! | `drivers` | one folder for each kind of target: its product, and how a trial is played |
//! | `target_file` | the format of a target file, and its placeholders |
//! | `witness` | observes effects from the far side of the target |
//! | `lab` | namespaces, cgroups, mounts and processes |
//! | `judge` | turns evidence into a verdict; pure |
//! | `scripts` | fills in a script outside any lab |
//!
//! This crate serves the `mcpeval` binary. Its Rust items are not a stable interface.
#![doc(hidden)]

#[cfg(not(target_os = "linux"))]
compile_error!("mcpeval runs on Linux only");

pub mod commands;
mod drivers;
mod judge;
mod lab;
pub mod rules;
pub mod scheduling;
mod scripts;
pub mod target;
pub mod target_file;
mod witness;
