//! What an operator watches a proxy or a kernel by: health, readiness, metrics and logs.

#![forbid(unsafe_code)]

pub mod admin;
pub mod logs;
pub mod metrics;
