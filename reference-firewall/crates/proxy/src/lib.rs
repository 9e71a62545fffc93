//! The proxy: it enforces the kernel's decisions, and makes none.
//!
//! A client's message goes down these layers. Each imports only from those below it.
//!
//! | layer | job |
//! |---|---|
//! | [`config`], [`isolation`] | read the settings, and plan each server's sandbox |
//! | [`edge`] | accept clients on stdio or HTTP |
//! | `session` | hold one client's conversation, and split its batches |
//! | [`gateway`] | present several servers as one |
//! | [`channel`] | queue and match the messages between one session and one server |
//! | [`principal`], [`gate`] | ask the kernel about each message, and screen the server's |
//! | [`upstream`] | start or connect to a server, and send it only what the gate has admitted |
//! | [`oauth`] | sign in to a server, and keep its tokens |
//! | [`http`], `sink`, `pipes` | HTTP bodies and connections, and the way back to the client |

#![forbid(unsafe_code)]

pub mod channel;
pub mod config;
pub mod edge;
pub mod gate;
pub mod gateway;
pub mod http;
pub mod isolation;
pub mod oauth;
mod pipes;
pub mod principal;
mod session;
mod sink;
pub mod upstream;
