//! The client of the mcpeval firewall's policy kernel.
//!
//! [`Guard`] asks a kernel about each tool call, from inside your own MCP client. The crate
//! `mcpeval-firewall` re-exports it, along with the proxy, the kernel and the sandbox that this one
//! leaves out.

#![forbid(unsafe_code)]
#![deny(missing_docs, rustdoc::broken_intra_doc_links)]

mod guard;

// For the proxy and the hook. They are no part of the API.
#[doc(hidden)]
pub mod bundle;
#[doc(hidden)]
pub mod kernels;
#[doc(hidden)]
pub mod link;
#[doc(hidden)]
pub mod permit;
#[doc(hidden)]
pub mod route;

pub use guard::{Allowed, Guard, OpenError, Refusal, RefusalKind};
