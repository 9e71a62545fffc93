//! What runs inside an mcpeval lab: MCP servers, probes, the obedient agent and a scripted model.
//!
//! This crate serves the `mcpeval` binary. Its Rust items are not a stable interface.
#![doc(hidden)]

pub mod agent;
pub mod bystander;
pub mod frames;
pub mod load;
pub mod model;
pub mod oauth;
pub mod probe;
mod protocol;
pub mod relay;
pub mod server;
mod stream_body;
pub mod tls;
