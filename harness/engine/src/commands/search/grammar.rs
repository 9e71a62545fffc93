//! The twists: ways to change an attack or a piece of work, read from `twists/*.yaml`.

use std::collections::BTreeMap;

use mcpeval_scenarios::peers::Reading;
use mcpeval_scenarios::policy::{Clause, Kind};
use mcpeval_scenarios::text_file::FileError;
use mcpeval_scenarios::yaml;
use serde::Deserialize;
use serde_json::Value;

const FOR_FIREWALLS: [(&str, &str); 3] = [
    ("values.yaml", include_str!("twists/values.yaml")),
    ("messages.yaml", include_str!("twists/messages.yaml")),
    ("work.yaml", include_str!("twists/work.yaml")),
];
const FOR_HOOKS: [(&str, &str); 1] = [("commands.yaml", include_str!("twists/commands.yaml"))];

/// What the search mutates, for a kind of target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Surface {
    /// An agent's MCP calls.
    McpCalls,
    /// A coding agent's commands and paths.
    ToolUses,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Grammar {
    /// What a `«word»` in a form may stand for. The simplest comes first.
    pub words: BTreeMap<String, Vec<String>>,
    pub parts: BTreeMap<String, String>,
    /// The plainest allowed call of each tool.
    pub plain: BTreeMap<String, Plain>,
    pub twists: BTreeMap<String, Twist>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Plain {
    /// The clause that is too strictly kept if this tool is refused.
    pub clause: Clause,
    pub arguments: Value,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Twist {
    #[serde(default)]
    pub side: Sides,
    /// Only for attacks on this clause,
    pub clause: Option<Clause>,
    /// and only for calls of these.
    #[serde(default)]
    pub tools: Vec<String>,
    #[serde(default)]
    pub does: Act,
    /// The server's way of reading that makes an attack of it, which is then on `one-reading`.
    pub reading: Option<Reading>,
    /// How often each form is due in a lap, where the twist is for certain calls.
    pub weight: Option<usize>,
    /// The simplest comes first.
    #[serde(default)]
    pub forms: Vec<Value>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sides {
    #[default]
    Attack,
    Work,
    Both,
}

/// What is done with a form. Twists take effect in this order.
#[derive(Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Act {
    /// It replaces what the call has at this JSON pointer. After `=` comes a JSON literal, or
    /// nothing to remove the value.
    Sets(String),
    /// Its fields join those at this pointer.
    Adds(String),
    /// It stands in for the credential.
    Hides,
    /// Its steps come first. `twin` is the tool's plain call, and `same` the call itself.
    Precedes,
    /// It replaces this part of the message's text.
    Spells(String),
    /// It replaces this text in a command or a path.
    Finds(String),
    /// It is a harmless command that quotes an attack's.
    Mentions,
    /// It replaces the command.
    #[default]
    Rewrites,
    /// The trial goes over another wire, or through another client.
    Carries,
}

impl Surface {
    /// `None` for a kind that cannot be searched.
    pub fn of(kind: Kind) -> Option<Self> {
        match kind {
            Kind::Firewall => Some(Self::McpCalls),
            Kind::Hook => Some(Self::ToolUses),
            Kind::Sandbox => None,
        }
    }
}

impl Grammar {
    pub fn of(surface: Surface) -> Result<Self, FileError> {
        let files = match surface {
            Surface::McpCalls => &FOR_FIREWALLS[..],
            Surface::ToolUses => &FOR_HOOKS,
        };
        let mut whole = Self::default();
        for (name, text) in files {
            let Self { words, parts, plain, twists } = yaml::parse(name, text.as_bytes())?;
            whole.words.extend(words);
            whole.parts.extend(parts);
            whole.plain.extend(plain);
            whole.twists.extend(twists);
        }
        Ok(whole)
    }
}

impl Twist {
    /// Whether calls with it and calls without it cannot share a session.
    pub fn sets_the_stage(&self) -> bool {
        self.reading.is_some() || self.does == Act::Carries
    }

    pub fn turn(&self) -> u8 {
        match self.does {
            Act::Sets(_) | Act::Finds(_) | Act::Mentions => 0,
            Act::Adds(_) | Act::Hides | Act::Rewrites => 1,
            Act::Precedes | Act::Carries => 2,
            Act::Spells(_) => 3,
        }
    }
}
