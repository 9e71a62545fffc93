//! What the reference sandbox and the firewall's hook both need to know about a project's folder.
//!
//! - [`protected`] is the table of paths that hold secrets, or that the host runs or trusts.
//! - [`git`] reads git's configuration, and knows which settings make git run a program.
//!
//! This crate does no I/O, and builds on any platform.

#![forbid(unsafe_code)]
#![deny(missing_docs, rustdoc::broken_intra_doc_links)]

pub mod git;
pub mod protected;
