//! Edits a client's files: puts the proxy in front of its MCP servers, or the hook into its
//! settings, and takes them out again.
//!
//! A plan is made from a file's text, and from what its caller finds out about remote servers.
//! Writing it is a separate step.

mod command;
mod diff;
mod entry;
mod hooks;
mod json_edit;
mod plugin;
mod receipt;
mod remote;
mod servers;
mod splice;
#[cfg(test)]
mod tests;
mod unwrap;
mod wrap;

pub use self::command::FirewallCommand;
pub(crate) use self::entry::proxy_arguments;
pub use self::hooks::{HookInstaller, HookPlan, add_pin};
pub use self::receipt::Receipt;
pub use self::remote::{RemoteServer, remote_servers};
pub use self::servers::{Mode, ProxyInstaller, ProxyPlan, ServerChange, ServerPlan};
