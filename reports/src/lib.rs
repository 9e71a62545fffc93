//! The mcpeval report model and its renderers.
//!
//! This crate serves the `mcpeval` binary. Its Rust items are not a stable interface;
//! `report.json` is.
#![doc(hidden)]
#![forbid(unsafe_code)]

pub mod attestation;
pub mod bench;
pub mod compare;
mod document;
pub mod expect;
mod facts;
pub mod guidance;
pub mod merge;
mod model;
mod provenance;
mod record;
pub mod render;
mod summary;
pub mod terminal;
pub mod text;

pub use document::Document;
pub use model::{
    CaseReport, Expectation, HostReport, Isolation, LabKind, Layer, Layers, ModelRates,
    ProductReport, Report, SCHEMA, StoryCounts, StoryOutcome, TargetReport, Trials, Verdict,
};
pub use provenance::{Ability, Catalogue, Config, Part, Provenance, Shard, Source, sha256};
pub use record::Record;
pub use summary::{Figure, Summary};
