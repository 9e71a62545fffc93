//! The transports on which the proxy takes clients.

pub mod http;
mod std_streams;
pub mod stdio;
