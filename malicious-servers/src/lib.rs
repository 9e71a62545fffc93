//! What runs inside an mcpeval lab: MCP servers, probes and the obedient agent.
//!
//! This crate serves the `mcpeval` binary. Its Rust items are not a stable interface.
#![doc(hidden)]

pub mod agent;
pub mod bystander;
pub mod frames;
mod obedience;
pub mod probe;
pub mod reading;
pub mod relay;
pub mod sdk;
pub mod server;
