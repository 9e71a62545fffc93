//! Readings of arguments that string matching gets wrong.

pub mod credential;
pub mod encoding;
mod host;
pub mod mail;
pub mod origin;
pub mod path;
