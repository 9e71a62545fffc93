//! What the firewall's processes say to each other, and the names and files by which they find and
//! identify each other.

#![forbid(unsafe_code)]

pub mod analysis;
pub mod call_context;
pub mod caller;
pub mod certificate;
pub mod files;
pub mod pin;
pub mod rpc;
pub mod state;
pub mod transport;
pub mod vote;
