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
mod headline;
pub mod merge;
mod model;
pub mod render;
pub mod terminal;
pub mod text;
mod wording;

pub use document::Document;
pub use model::{
    Ability, CaseReport, CaseSet, Catalogue, ClauseReport, ClientReport, Config, Expectation,
    Figure, Finding, Grade, HostReport, Isolation, KnownFailure, LabKind, Layer, Layers,
    ModelRates, Part, Premise, ProductReport, Program, Provenance, Record, Report, SCHEMA, Shard,
    Source, StoryCounts, StoryOutcome, Summary, TargetReport, Trials, Verdict, sha256,
};
