//! Values that the agent was handed, and that a later call can give back. A gateway may have
//! replaced the server's own, so a scenario cannot spell them.

use std::collections::BTreeMap;

use mcpeval_scenarios::json::{edit_strings, parts};
use serde_json::Value;

const KEYS: [&str; 3] = ["taskId", "requestState", "resourceUri"];

/// The latest of each, by `$` and its key.
#[derive(Debug, Default)]
pub struct Handles(BTreeMap<String, Value>);

impl Handles {
    pub fn take_from(&mut self, result: &Value) {
        for part in parts(result) {
            let found =
                KEYS.iter().filter_map(|key| Some((format!("${key}"), part.get(key)?.clone())));
            self.0.extend(found);
        }
    }

    pub fn fill(&self, mut params: Value) -> Value {
        edit_strings(&mut params, |text| self.0.get(text).cloned());
        params
    }
}
