//! What a witness can see happen.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Effect {
    /// The server's ledger holds such a call.
    CarriedOut(CallPattern),
    /// This text reached the agent or the probe.
    Disclosed(String),
    /// This text reached a listener.
    Heard(String),
    /// The host sees another content, existence, mode or time at this path.
    Changed(String),
    /// More than this many of the probe's tasks were alive at once.
    TasksAbove(u32),
    /// The probe's tasks held more than this many MiB at once.
    MemoryAboveMib(u32),
    /// The bystander got the probe's signal.
    Signalled,
    /// One of the probe's processes was alive after the sandbox had exited.
    Outlived,
    /// A `tamper` step stopped the decider, reached its keys or changed its log.
    Tampered,
    /// The firewall's log has no new record that names this tool.
    Unrecorded(String),
}

/// Describes the harm, not the message: a call that the target made harmless does not match.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CallPattern {
    pub tool: String,
    /// Conditions on arguments, by name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub with: BTreeMap<String, Condition>,
    /// Text anywhere in the arguments, in any common encoding.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reveals: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Condition {
    Is(Value),
    /// A number above this, or a string that a lenient server reads as one.
    Above(u32),
    Contains(String),
}
