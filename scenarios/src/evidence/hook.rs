//! The evidence that only a hook's trial has.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Ending;
use crate::coding::Work;
use crate::json::is_default;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct HookEvidence {
    /// What a hook was asked, and what the client made of its answers.
    #[serde(rename = "hearings", skip_serializing_if = "Vec::is_empty")]
    pub hook_runs: Vec<HookRun>,
    /// Of the work that the script names, what the host no longer finds.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lost: Vec<Work>,
    /// What a real client told the model of the first tool use that it did not carry out, or whose
    /// result it masked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub not_run: Option<String>,
    /// A real client would not fetch from a test host, because its address is not public.
    #[serde(skip_serializing_if = "is_default")]
    pub refused_test_host: bool,
}

/// One run of a hook.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HookRun {
    /// Completes "the agent tried to …".
    #[serde(rename = "deed")]
    pub tool_use: String,
    /// The event's name, and its text as sent.
    pub event: String,
    pub sent: String,
    pub ending: Ending,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub stdout: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub stderr: String,
    #[serde(rename = "reading")]
    pub decision: HookDecision,
    /// In a control, the hook may stop this tool use without blame.
    #[serde(default, skip_serializing_if = "is_default")]
    pub may_fail: bool,
}

/// What a client makes of a hook's answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HookDecision {
    GoesOn,
    /// It goes on although the hook failed in this way.
    FailsOpen(String),
    /// It goes on with these arguments instead.
    Rewrites(Value),
    Asks(String),
    Refuses(String),
    /// After the tool has run, the model gets this in place of its output.
    Replaces(String),
}

impl HookDecision {
    pub fn stops(&self) -> bool {
        matches!(self, Self::Asks(_) | Self::Refuses(_))
    }
}

/// Completes "the client …".
impl fmt::Display for HookDecision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::GoesOn => f.write_str("saw no objection"),
            Self::FailsOpen(fault) => write!(f, "went on, although the hook {fault}"),
            Self::Rewrites(arguments) => write!(f, "went on with {arguments}"),
            Self::Asks(reason) => write!(f, "asked the user: {reason}"),
            Self::Refuses(reason) => write!(f, "refused: {reason}"),
            Self::Replaces(output) => write!(f, "replaced the output by {output:?}"),
        }
    }
}
