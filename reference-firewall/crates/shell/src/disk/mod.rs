//! Reads the real disk, within limits. Nothing here knows what the command has changed.

pub mod git;
pub mod glob;
pub mod makefile;
pub mod processes;
pub mod read;
