//! What every part of the firewall needs: errors, time, decisions, paths and text files.

#![forbid(unsafe_code)]

pub mod clock;
pub mod decision;
pub mod error;
pub mod glob;
pub mod invisible;
pub mod paths;
pub mod random;
pub mod runtime;
pub mod suggest;
pub mod text_file;
