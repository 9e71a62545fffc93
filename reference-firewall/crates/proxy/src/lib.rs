//! The proxy: it enforces the kernel's decisions, and makes none.
//!
//! An [`edge`], stdio or HTTP, gives a client's messages to a session. That has one [`channel`] for
//! each server, which takes them through the [`gate`] to an [`upstream`].

#![forbid(unsafe_code)]

pub mod channel;
pub mod config;
pub mod edge;
pub mod gate;
pub mod gateway;
pub mod http;
pub mod isolation;
mod outlet;
mod pipes;
pub mod principal;
mod session;
pub mod upstream;
