//! Parsers for the values that string matching gets wrong, and fast searches for credentials.

pub mod credential;
pub mod encoding;
pub mod file_arguments;
mod host;
pub mod mail;
pub mod origin;
pub mod path;
pub mod prefilter;
pub mod rare_bytes;
pub mod redact;
pub mod runs;
