//! A Landlock, seccomp and cgroup sandbox for agents and MCP servers.
//!
//! - [`Sandbox`] confines the calling process.
//! - [`run()`] runs another command under a [`Policy`], and [`Cli`] is its command line.
//!
//! # Layout
//!
//! A run goes `policy -> plan -> apply -> exec`. Each module uses only those listed before it.
//!
//! | module | job |
//! |---|---|
//! | `paths`, `sys`, `procfs`, `error`, `console`, `user_folders`, `redirect` | files, raw system calls and messages |
//! | `credentials`, `git` | file formats: where tokens are, and what makes git run a program |
//! | `rules` | which paths are protected, by name and through links |
//! | `policy`, `secret` | what the user asked for |
//! | `locked_dir`, `cgroup`, `loopback`, `host` | what this machine can give |
//! | `preset` | what named clients and tools need of this machine |
//! | `plan` | mounts, rules, limits and gaps, decided with no I/O; `explain` prints it |
//! | `apply` | carries a plan out on the calling process |
//! | `supervisor` | opens and changes files for the command, where the rules allow it |
//! | `egress` | the proxy through which allowed hosts are reached |
//! | `launch` | starts and ends the processes |
//! | `confine`, `run`, `apparmor`, `cli` | the public API and the command line |

#![cfg_attr(not(fuzzing), deny(missing_docs, rustdoc::broken_intra_doc_links))]
#![cfg_attr(fuzzing, allow(unused))]

#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
compile_error!("mcpeval-sandbox needs Linux on x86-64 or AArch64");

mod apparmor;
mod apply;
mod cgroup;
mod cli;
mod confine;
mod console;
mod credentials;
mod egress;
mod error;
mod git;
mod host;
mod launch;
mod locked_dir;
mod loopback;
mod paths;
mod plan;
mod policy;
mod preset;
mod procfs;
mod redirect;
mod rules;
mod run;
mod secret;
mod supervisor;
mod sys;
mod user_folders;

pub use error::CANNOT_START;
pub use policy::{
    Embedding, HostPattern, Limit, Limits, ParseError, Policy, Profile, PublishedPort,
    RequestPattern, Requirement, Secret, VariableName,
};

// Instrumenting all that these reach would multiply the time that the fuzzers take to build.
#[cfg(not(fuzzing))]
pub use self::{
    cli::Cli,
    confine::{Enforced, Error, Sandbox},
    run::run,
    sys::use_built_in_name_services,
};

/// The parsers, for the targets in `fuzz/`.
#[cfg(fuzzing)]
pub mod fuzzing {
    pub use crate::egress::{http, message, socks, tls};
    pub use crate::git::{credentials, index, sequencer};
    pub use crate::policy::{Destination, HostName};
}
