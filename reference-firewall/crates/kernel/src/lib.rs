//! The policy kernel: it decides and records, and never dispatches.
//!
//! Only this crate opens the store or loads the signing key. It parses no shell command and reads no
//! file that a call names: an [`analyser`] process does that.

#![forbid(unsafe_code)]

pub mod analyser;
pub mod approver;
pub mod audit;
pub mod certificates;
pub mod files;
pub mod keys;
pub mod pin;
pub mod server;
pub mod store;
pub mod timestamp;
