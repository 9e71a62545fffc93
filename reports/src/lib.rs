//! The mcpeval report model and its renderers.
//!
//! This crate serves the `mcpeval` binary. Its Rust items are not a stable interface;
//! `report.json` is.
#![doc(hidden)]
#![forbid(unsafe_code)]

mod model;
pub mod terminal;
pub mod text;

pub use model::{
    CaseReport, HostReport, Isolation, LabKind, Layer, Layers, ModelRates, ProductReport, Report,
    SCHEMA, StoryCounts, StoryOutcome, TargetReport, Trials, Verdict,
};
