//! An MCP firewall: an enforcing proxy and a separate policy kernel.
//!
//! The proxy enforces and never decides; the kernel decides, records, and never dispatches.
//! To enforce its decisions inside your own MCP client instead of a proxy, use [`Guard`]. The crate
//! `mcpeval-firewall-client` has that alone, and is much lighter.

#![forbid(unsafe_code)]
#![deny(missing_docs, rustdoc::broken_intra_doc_links)]

mod analyser;
mod cli;
mod hook_relay;
mod init;
mod posture;

pub use cli::Cli;
pub use firewall_client::{Allowed, Guard, OpenError, Refusal, RefusalKind};
