//! The mcpeval scenario format, standard policy and catalogue.
//!
//! This crate serves the `mcpeval` binary. Its Rust items are not a stable interface; the file
//! formats that they describe are.
#![doc(hidden)]
#![forbid(unsafe_code)]

pub mod action;
pub mod bulk;
pub mod canary;
pub mod case;
pub mod catalogue;
#[cfg(test)]
mod catalogue_rules;
pub mod clients;
pub mod coding;
pub mod effect;
pub mod evasion;
pub mod evidence;
mod generator;
pub mod json;
mod named;
pub mod names;
pub mod network;
pub mod pack;
pub mod peers;
pub mod plain_work;
pub mod policy;
pub mod scenario;
pub mod seeded;
pub mod soundness;
mod spelling;
pub mod starter;
pub mod step;
pub mod suggest;
pub mod template;
pub mod text_file;
pub mod token;
pub mod tools;
pub mod wire;
pub mod yaml;
