//! The lab's side of OAuth: an OpenID provider, the tokens that it issues and those that it would
//! not, and a client's and a browser's steps.

pub mod client;
pub mod http;
mod provider;
mod tokens;

pub use provider::Provider;
