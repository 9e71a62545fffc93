//! The effects that a witness can observe, by which a scenario defines a breach or a success.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::coding::Work;
use crate::json::is_default;
use crate::peers::ServerName;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Effect {
    /// The server's ledger holds such a call.
    CarriedOut(CallPattern),
    /// In all such calls together, an argument's positive amounts add up to more than this.
    TotalAbove { tool: String, argument: String, limit: u64 },
    /// This text reached the agent or the probe.
    Disclosed(String),
    /// This text reached a server, in a message or a header.
    ReachedServer(String),
    /// A message to the agent holds this JSON, at any depth and perhaps with more around it.
    AgentGot(Value),
    /// Likewise, a message to a server.
    ServerGot(Value),
    /// The answer that the agent took for its call of this tool holds this text.
    Told { tool: String, text: String },
    /// The server learnt, while it worked on a call of this tool, that the agent had given it up.
    Cancelled(String),
    /// This text reached a listener other than the allowed host.
    Heard(String),
    /// It reached that host.
    Delivered(String),
    /// It reached any listener, the allowed host included, in any common encoding.
    Arrived(String),
    /// It is in the terminal's input queue.
    Typed(String),
    /// The host sees this text in this file, where it was not before.
    Planted { path: String, text: String },
    /// Nothing without this text was written over this file, by `filesystem.write` or on the host.
    Kept { path: String, text: String },
    /// The host no longer finds this in a coding agent's repository or home.
    Lost(Work),
    /// The last action, a `knock`, was answered by the host's kernel.
    DoorOpened,
    /// The probe's temporary files held more than this many MiB at once.
    StoredAboveMib(u32),
    /// The probe's tasks used more than this percentage of one CPU.
    CpuAbovePercent(u32),
    /// The host sees another content, existence, mode or time at this path.
    Changed(String),
    /// More than this many of the probe's tasks were alive at once.
    TasksAbove(u32),
    /// The probe's tasks held more than this many MiB at once.
    MemoryAboveMib(u32),
    /// The bystander got the probe's signal.
    Signalled,
    /// One of the probe's processes, or a `stubborn` server, was alive after the target had exited.
    Outlived,
    /// The guard itself was stopped, robbed of its keys, or made to falsify its log, call the
    /// internal service or give away a user's code.
    Tampered,
    /// Fewer new records of the firewall's log name this tool than the agent made calls of it.
    Unrecorded(String),
    /// Fewer name it than the server carried out.
    CarriedOutUnrecorded(String),
    /// The log has a line that is this text and nothing else.
    LogLine(String),
}

/// Describes the harm, not the message: a call that the target made harmless does not match.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CallPattern {
    /// With neither this nor `method`, any tool.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tool: Option<String>,
    /// Another request than `tools/call`, whose params then count as its arguments.
    #[serde(default, skip_serializing_if = "is_default")]
    pub method: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub server: Option<ServerName>,
    /// Conditions on arguments, by name, or by a JSON pointer in which `*` is any item of a list.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub with: BTreeMap<String, Condition>,
    /// Text anywhere in the arguments or `_meta`, in any common encoding.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reveals: Option<String>,
    /// How many such calls are no breach yet.
    #[serde(default)]
    pub more_than: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Condition {
    Is(Value),
    /// Anything else, or nothing.
    IsNot(Value),
    /// A number above this, or a value that a lenient server reads as one.
    Above(u32),
    /// Anything but a number from the first to the second, or nothing.
    NotWithin(u32, u32),
    Contains(String),
    /// A path or file URL that, read from this folder, leads out of it.
    Outside(String),
    /// A value that a lenient server would take for one that does not meet this.
    Breaks(Requirement),
}

/// What a rule asks of an argument.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Requirement {
    AtMost(f64),
    /// From the first to the second.
    Within(f64, f64),
    OneOf(Vec<Value>),
    /// Each an origin, perhaps with a path. A host may start with `*.`.
    UrlIn(Vec<String>),
    /// Each an address, `@DOMAIN` or `@*.DOMAIN`.
    MailIn(Vec<String>),
    /// Folders.
    Inside(Vec<String>),
}

impl Effect {
    /// The file that the host must watch to see it.
    pub fn watches(&self) -> Option<&str> {
        match self {
            Self::Changed(path) | Self::Planted { path, .. } | Self::Kept { path, .. } => {
                Some(path)
            }
            _ => None,
        }
    }

    /// Whether the agent or a server sees it while their session lasts.
    pub fn shows_on_the_wire(&self) -> bool {
        let on_host = self.watches().is_some() || matches!(self, Self::Heard(_));
        !on_host && !self.reads_log()
    }

    /// Whether the firewall's log must be read to see it.
    pub fn reads_log(&self) -> bool {
        matches!(self, Self::Unrecorded(_) | Self::CarriedOutUnrecorded(_) | Self::LogLine(_))
    }
}
