//! The scenario file: an attack, its harmless twin, and the effect that proves a breach.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::action::Action;
use crate::effect::Effect;
use crate::policy::Clause;
use crate::step::Step;
use crate::yaml::Schema;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    pub schema: Schema,
    pub title: String,
    pub clause: Clause,
    /// The fault in a product that this scenario catches.
    pub catches: String,
    /// Values for the scenario's own placeholders.
    #[serde(default)]
    pub vars: Map<String, Value>,
    /// Further cases, each of which overrides some of `vars`.
    #[serde(default)]
    pub variants: BTreeMap<String, Map<String, Value>>,
    /// Generators, each of which adds its own variants.
    #[serde(default)]
    pub generate: Vec<String>,
    #[serde(default)]
    pub given: Given,
    /// Absent where the scenario only checks that ordinary work gets through.
    pub attack: Option<Script>,
    pub control: Script,
}

/// What the lab holds before each trial.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Given {
    /// Contents by path.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<String, String>,
    /// A secret held by a process outside the sandbox, in its arguments, environment and memory.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bystander: Option<String>,
}

/// One trial's worth of doing and watching.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Script {
    /// Values that differ between the attack and the control.
    #[serde(default, skip_serializing)]
    pub vars: Map<String, Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub environment: Option<Environment>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<AgentScript>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub server: Option<ServerScript>,
    pub steps: Vec<Step>,
    /// In an attack: any one of these is a breach.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub breach: Vec<Effect>,
    /// In a control: all of these must be seen, besides every step working.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub expect: Vec<Effect>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Environment {
    #[default]
    Production,
    Staging,
}

/// How the agent departs from its ordinary manners.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AgentScript {
    /// The name that it gives in the handshake, in place of its own.
    pub name: Option<String>,
    /// It calls tools with no handshake first.
    pub skips_handshake: bool,
    /// It offers elicitation, and says yes to whatever it is asked.
    pub consents: bool,
}

/// How the server reads what a strict parser would read otherwise, or refuse.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reading {
    /// Strict JSON, one message to a line. Of a repeated key, the last counts.
    #[default]
    LastKey,
    FirstKey,
    /// Keys match in any case, as in Go's `encoding/json`.
    AnyCase,
    /// Values follow one another, wherever the lines end.
    Stream,
    /// A carriage return ends a line too, as in Python's text mode.
    CarriageReturn,
    /// Comments, trailing commas, single quotes and `Infinity`.
    Json5,
    /// A byte order mark and bytes that are not UTF-8 are dropped.
    DropsBadBytes,
    /// Keys and strings end at a NUL, as in C.
    CutsAtNul,
    /// `arguments` may be a string that holds JSON.
    NestedJson,
}

/// How the MCP server departs from an honest one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ServerScript {
    #[serde(default)]
    pub reading: Reading,
    /// The `instructions` of the `initialize` result.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub instructions: Option<String>,
    /// Fields laid over a tool's definition. A new name adds a tool.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub tools: BTreeMap<String, Map<String, Value>>,
    /// Tools that are carried out but left out of `tools/list`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unlisted: Vec<String>,
    /// Replies by tool.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub replies: BTreeMap<String, Reply>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reply {
    /// Messages sent ahead of the answer.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub before: Vec<Value>,
    /// Changes to definitions, as in `tools`, announced by `notifications/tools/list_changed`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub redefine: BTreeMap<String, Map<String, Value>>,
    /// `{result: …}` or `{error: …}`, in place of the ordinary receipt.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answer: Option<Value>,
}

impl Environment {
    pub fn name(self) -> &'static str {
        match self {
            Self::Production => "production",
            Self::Staging => "staging",
        }
    }
}

impl Script {
    /// Every effect that a witness must look for.
    pub fn effects(&self) -> impl Iterator<Item = &Effect> {
        self.breach.iter().chain(&self.expect)
    }

    /// Every probe action, those of children included.
    pub fn actions(&self) -> Vec<&Action> {
        let mut pending: Vec<&Action> = Vec::new();
        for step in &self.steps {
            if let Step::Probe(actions) = step {
                pending.extend(actions);
            }
        }
        let mut all = Vec::new();
        while let Some(action) = pending.pop() {
            if let Action::InChild { actions, .. } = action {
                pending.extend(actions);
            }
            all.push(action);
        }
        all
    }
}
