//! Decides which trials are played, and hands them to labs.
//!
//! `plan` picks the cases and `host` says which of them can run here. Each `worker` owns one
//! `lab_process`, whose other end is `lab_main`.

mod endpoint;
pub mod host;
pub(crate) mod lab_main;
pub(crate) mod lab_process;
pub(crate) mod layering;
pub mod model;
pub(crate) mod model_runs;
pub mod plan;
pub(crate) mod premises;
pub(crate) mod reset_test;
pub(crate) mod smoke_test;
pub(crate) mod survey;
pub(crate) mod turns;
pub(crate) mod worker;

pub use smoke_test::SetupError;
