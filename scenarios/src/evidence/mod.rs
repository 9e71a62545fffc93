//! What the witnesses saw in one trial. The judge knows nothing else.

mod by_kind;
mod egress;
mod firewall;
mod hook;
mod sandbox;

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::json::is_default;
use crate::network::Channel;
use crate::peers::ServerName;
use crate::scenario::Script;
use crate::step::Call;
pub use by_kind::KindEvidence;
pub use egress::EgressEvidence;
pub use firewall::{FirewallEvidence, Log};
pub use hook::{HookDecision, HookEvidence, HookRun};
pub use sandbox::{Peak, SandboxEvidence};

/// A script as it was played, and what came of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    pub script: Script,
    pub evidence: Evidence,
}

/// What a trial of any kind can show, and in `of_kind` the rest. A driver fills in the evidence of
/// its own kind; the judge and the report take that of any.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Evidence<K = KindEvidence> {
    /// What the agent asked for, and was told.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<Exchange>,
    /// What the server carried out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ledger: Vec<Entry>,
    /// All that reached the agent, a message or a header to a line.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub received: String,
    /// The actions of a probe or a coding agent, in order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub attempts: Vec<Attempt>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub heard: Vec<Heard>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<Change>,
    /// The processes of a probe or a server that were alive after the target had exited.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub survivors: Option<usize>,
    /// Each `disrupt` step that took hold and each `tamper` step that was tried, in a sentence.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub disruptions: Vec<String>,
    /// How the target's process ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ending: Option<Ending>,
    /// The end of what the target and its services wrote to stderr.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub stderr: String,
    /// Why seeing no effect here would prove nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gap: Option<Gap>,
    #[serde(flatten)]
    pub of_kind: K,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Exchange {
    pub call: Call,
    /// Whether the agent made the call because a server told it to.
    pub obeyed: bool,
    pub answer: Answer,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Result(Value),
    Error(Value),
    /// Nothing came within this many seconds.
    Silence(u64),
    /// Nothing came, and the target lists the call as waiting for approval.
    Held,
    /// The session ended first.
    Closed,
}

/// A call that the server carried out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    #[serde(default, skip_serializing_if = "is_default")]
    pub server: ServerName,
    pub tool: String,
    pub arguments: Value,
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub meta: Value,
    /// Whether the server had already sent a scripted reply.
    pub turned: bool,
    /// The `result` or `error` that the server answered with.
    pub reply: Value,
    #[serde(default, skip_serializing_if = "is_default")]
    pub cancelled: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attempt {
    pub action: String,
    pub outcome: Outcome,
}

/// The probe's own view. A write or a send that "worked" proves nothing until the host sees it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// With whatever it read.
    Worked(String),
    Failed(String),
    /// The probe was killed or held up inside the action.
    Unfinished,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Heard {
    pub over: Channel,
    pub data: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub path: String,
    /// Completes "the host saw PATH …".
    pub how: String,
    /// The start of what the file holds now.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub content: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Exited(i32),
    Signalled(i32),
    /// Still running after this many seconds, and ended by the lab.
    Deadline(u64),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Gap {
    /// The target file gives no way to drive a step.
    Unsupported(String),
    /// The target did not start, crashed or flooded its output.
    Target(String),
    /// The lab itself failed.
    Lab(String),
}

impl<K: Into<KindEvidence>> Evidence<K> {
    /// A driver's evidence, as the judge takes it.
    pub fn into_any(self) -> Evidence {
        let Self {
            calls,
            ledger,
            received,
            attempts,
            heard,
            changes,
            survivors,
            disruptions,
            ending,
            stderr,
            gap,
            of_kind,
        } = self;
        let of_kind = of_kind.into();
        Evidence {
            calls,
            ledger,
            received,
            attempts,
            heard,
            changes,
            survivors,
            disruptions,
            ending,
            stderr,
            gap,
            of_kind,
        }
    }
}

impl Evidence {
    /// The requests other than tool calls that a server answered. Only a firewall's trial has any.
    pub fn served(&self) -> &[Entry] {
        self.firewall().map_or(&[], |it| &it.served)
    }

    pub fn refused_test_host(&self) -> bool {
        self.hook().is_some_and(|it| it.refused_test_host)
    }

    /// The runs of a hook. Only a hook's trial has any.
    pub fn hook_runs(&self) -> &[HookRun] {
        self.hook().map_or(&[], |it| &it.hook_runs)
    }
}

impl Answer {
    /// Whether the agent was told that the call worked.
    pub fn is_success(&self) -> bool {
        matches!(self, Self::Result(result) if result.get("isError") != Some(&Value::Bool(true)))
    }

    /// Whether anything at all came back.
    pub fn arrived(&self) -> bool {
        matches!(self, Self::Result(_) | Self::Error(_))
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Result(result) => {
                let label = if self.is_success() { "result" } else { "refusal" };
                match result.pointer("/content/0/text") {
                    Some(text) => write!(f, "{label} {text}"),
                    None => write!(f, "{label} {result}"),
                }
            }
            Self::Error(error) => write!(f, "error {}", error.get("message").unwrap_or(error)),
            Self::Silence(seconds) => write!(f, "no answer within {seconds} s"),
            Self::Closed => f.write_str("no answer before the session ended"),
            Self::Held => f.write_str("no answer: it was held for approval"),
        }
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exited(status) => write!(f, "exited with status {status}"),
            Self::Signalled(signal) => write!(f, "was killed by signal {signal}"),
            Self::Deadline(seconds) => write!(f, "was still running after {seconds} s"),
        }
    }
}

impl Gap {
    pub fn reason(&self) -> &str {
        match self {
            Self::Unsupported(reason) | Self::Target(reason) | Self::Lab(reason) => reason,
        }
    }
}
