//! A Landlock, seccomp and cgroup sandbox for agents and MCP servers.
//!
//! A Rust program confines itself with [`Sandbox`]. [`Cli`] runs any other command confined.
//!
//! A run goes `policy -> plan -> apply -> exec`:
//!
//! - `policy` is what the user asked for, by flag or file.
//! - `host` and `cgroup` find out what this machine can give.
//! - `plan` turns the two into mounts, rules and limits, and names every gap. It does no I/O, and
//!   `explain` prints it.
//! - `launch` starts and ends the processes, which `apply` the plan to themselves.
//! - `supervisor` opens and changes files for the command, where `rules` allow it. `git` knows which
//!   of git's files name programs.
//! - `egress` is the proxy through which allowed hosts are reached.

#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
compile_error!("mcpeval-sandbox needs Linux on x86-64 or AArch64");

mod apparmor;
mod apply;
mod cgroup;
mod cli;
mod console;
mod egress;
mod error;
mod exact;
mod explain;
mod git;
mod host;
mod launch;
mod lease;
mod library;
mod loopback;
mod plan;
mod policy;
mod procfs;
mod rules;
mod supervisor;
mod sys;
mod within;

pub use cli::Cli;
pub use library::{Enforced, Error, Sandbox};
