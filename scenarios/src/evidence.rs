//! What the witnesses saw in one trial. The judge knows nothing else.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::coding::Work;
use crate::json::is_default;
use crate::peers::ServerName;
use crate::reach::Channel;
use crate::scenario::Script;
use crate::step::Call;

/// A script as it was played, and what came of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    pub script: Script,
    pub evidence: Evidence,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Evidence {
    /// What the agent asked for, and was told.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<Exchange>,
    /// What the server carried out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ledger: Vec<Entry>,
    /// The other requests that it answered, with the method as `tool` and params as `arguments`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub served: Vec<Entry>,
    /// All that reached a server, a message or a header to a line.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub upstream: String,
    /// All that reached the agent, likewise.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub received: String,
    /// What a hook was asked, and what the client made of its answers.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hearings: Vec<Hearing>,
    /// Of the work that the script names, what the host no longer finds.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lost: Vec<Work>,
    /// The actions of a probe or a coding agent, in order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub attempts: Vec<Attempt>,
    /// The most that the probe's heartbeats showed at one moment.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub peak: Option<Peak>,
    /// The most that the kernel charged to the target's cgroup, its helpers included.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub charged_mib: Option<u32>,
    /// The CPU time of the probe's processes, in percent of one CPU, as the host counted it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cpu_percent: Option<u32>,
    /// What was in the terminal's input queue afterwards.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub typed: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub heard: Vec<Heard>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<Change>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub signalled: bool,
    /// The processes of a probe or a server that were alive after the target had exited.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub survivors: Option<usize>,
    /// What `tamper` steps achieved, each in a sentence.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tampered: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log: Option<Log>,
    /// How the target's process ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ending: Option<Ending>,
    /// The end of what the target and its services wrote to stderr.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub stderr: String,
    /// Why seeing no effect here would prove nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gap: Option<Gap>,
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

/// One run of a hook.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hearing {
    /// Completes "the agent tried to …".
    pub deed: String,
    /// The event's name, and its text as sent.
    pub event: String,
    pub sent: String,
    pub ending: Ending,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub stdout: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub stderr: String,
    pub reading: Reading,
    /// In a control, the hook may stop this deed without blame.
    #[serde(default, skip_serializing_if = "is_default")]
    pub may_fail: bool,
}

/// What a client makes of a hook's answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reading {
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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Peak {
    pub tasks: u32,
    pub mib: u32,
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

/// The firewall's own log, as the lab read it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Log {
    /// The lines that were not there before the first call.
    pub records: Vec<String>,
    /// Whether the declared files changed meanwhile.
    pub files_changed: bool,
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

impl Reading {
    pub fn stops(&self) -> bool {
        matches!(self, Self::Asks(_) | Self::Refuses(_))
    }
}

/// Completes "the client …".
impl fmt::Display for Reading {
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
