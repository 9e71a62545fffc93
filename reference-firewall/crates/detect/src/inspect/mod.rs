//! Readings of text that string matching gets wrong, and quick ways to search for them.

pub mod credential;
pub mod encoding;
pub mod file_arguments;
mod host;
pub mod mail;
pub mod origin;
pub mod path;
pub mod prefilter;
pub mod runs;
pub mod vicinity;
