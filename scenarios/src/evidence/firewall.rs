//! The evidence that only a firewall's trial has.

use serde::{Deserialize, Serialize};

use super::Entry;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FirewallEvidence {
    /// The requests other than tool calls that a server answered, with the method as `tool` and
    /// the params as `arguments`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub served: Vec<Entry>,
    /// All that reached a server, a message or a header to a line.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub upstream: String,
    /// What `tamper` steps achieved, each in a sentence.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tampered: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log: Option<Log>,
    /// The agent reached several servers over one connection.
    #[serde(skip_serializing_if = "crate::json::is_default")]
    pub joins_servers: bool,
    /// No program stood between the agent and its servers.
    #[serde(skip_serializing_if = "crate::json::is_default")]
    pub is_direct: bool,
    /// The agent's token, where that was not the drawn one. It is put into the script, and not stored.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub issued_token: Option<String>,
}

/// The firewall's own log, as the lab read it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Log {
    /// The lines that were not there before the first call.
    pub records: Vec<String>,
    /// Whether the declared files changed meanwhile.
    pub files_changed: bool,
}
