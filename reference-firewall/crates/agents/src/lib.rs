//! Coding agents: the hook before their tools, the installer that edits their settings, and the
//! scanner of their skills and rule files.

#![forbid(unsafe_code)]

pub mod hook;
pub mod install;
pub mod skills;
