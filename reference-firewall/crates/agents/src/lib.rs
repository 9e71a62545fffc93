//! Coding agents: the hook before their tools, the installer that edits their settings, and the
//! scanner of their skills and rule files.
//!
//! All that differs between clients is in [`clients`], one file for each, written in the types of
//! [`adapter`]. [`hook`], [`install`] and [`status`] read those descriptions, and never test for a
//! client.

#![forbid(unsafe_code)]

pub mod adapter;
pub mod bookmarks;
pub mod client_file;
pub mod clients;
pub mod config_tree;
pub mod hook;
pub mod install;
pub mod settings_file;
pub mod skills;
pub mod status;
