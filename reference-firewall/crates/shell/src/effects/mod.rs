//! What an operation on files or on the network amounts to, whichever program carries it out.
//!
//! These functions update the modelled file system and report effects. They run no shell code.

pub mod build_output;
pub mod delete;
pub mod folders;
pub mod history;
pub mod hook_switches;
pub mod overwrite;
pub mod package_sources;
pub mod patch;
pub mod paths;
pub mod protected;
pub mod read;
pub mod send;
pub mod unsaved_work;
pub mod write;
