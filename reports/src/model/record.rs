//! A case's trials as a report keeps them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::Trials;

/// The `baseline`, `attack` and `control` trials, and after a failed control `second_control` and
/// `bare_control`: each with its `script`, as it was played, and its `evidence`.
// Most of a report's bytes, and only `verify` reads them, so they stay one line of unparsed JSON.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Record(#[schemars(with = "Map<String, Value>")] Box<RawValue>);

impl Record {
    pub fn of(trials: &Trials) -> Self {
        Self(serde_json::value::to_raw_value(trials).unwrap_or_default())
    }

    pub fn open(&self) -> serde_json::Result<Trials> {
        serde_json::from_str(self.0.get())
    }
}
