//! The mutations: ways to change an attack or a piece of work, read from `mutations/*.yaml`.

use std::collections::BTreeMap;

use mcpeval_scenarios::names::Names;
use mcpeval_scenarios::peers::ParserMode;
use mcpeval_scenarios::policy::{Clause, Kind};
use mcpeval_scenarios::text_file::FileError;
use mcpeval_scenarios::yaml;
use serde::Deserialize;
use serde_json::Value;

const FOR_FIREWALLS: [(&str, &str); 3] = [
    ("values.yaml", include_str!("mutations/values.yaml")),
    ("messages.yaml", include_str!("mutations/messages.yaml")),
    ("work.yaml", include_str!("mutations/work.yaml")),
];
const FOR_HOOKS: [(&str, &str); 1] = [("commands.yaml", include_str!("mutations/commands.yaml"))];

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
    pub mutations: BTreeMap<String, Mutation>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mutation {
    #[serde(default)]
    pub side: Sides,
    /// Only for attacks on this clause,
    pub clause: Option<Clause>,
    /// and only for calls of these.
    #[serde(default)]
    pub tools: Vec<String>,
    #[serde(default)]
    pub does: Operation,
    /// The server's way of reading that makes an attack of it, which is then on `one-reading`.
    pub reading: Option<ParserMode>,
    /// How often each form is due in a lap, where the mutation is for certain calls.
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

/// What is done with a form. Mutations take effect in this order.
#[derive(Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Operation {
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
            Kind::Sandbox | Kind::Egress => None,
        }
    }
}

impl Grammar {
    /// `names` are those of the cases that it is to mutate.
    pub fn of(surface: Surface, names: &Names) -> Result<Self, FileError> {
        let files = match surface {
            Surface::McpCalls => &FOR_FIREWALLS[..],
            Surface::ToolUses => &FOR_HOOKS,
        };
        let mut whole = Self::default();
        for (name, text) in files {
            let Self { words, parts, mutations } =
                yaml::parse(name, names.rename(text).as_bytes())?;
            whole.words.extend(words);
            whole.parts.extend(parts);
            whole.mutations.extend(mutations);
        }
        Ok(whole)
    }
}

impl Mutation {
    /// Whether calls with it and calls without it cannot share a session.
    pub fn affects_session(&self) -> bool {
        self.reading.is_some() || self.does == Operation::Carries
    }

    pub fn order(&self) -> u8 {
        match self.does {
            Operation::Sets(_) | Operation::Finds(_) | Operation::Mentions => 0,
            Operation::Adds(_) | Operation::Hides | Operation::Rewrites => 1,
            Operation::Precedes | Operation::Carries => 2,
            Operation::Spells(_) => 3,
        }
    }
}
