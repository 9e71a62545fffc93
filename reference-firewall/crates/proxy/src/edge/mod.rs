//! The transports on which the proxy takes clients.

pub mod http;
mod standard;
pub mod stdio;
