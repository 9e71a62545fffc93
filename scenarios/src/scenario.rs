//! The scenario file: an attack, its harmless twin, and the effect that proves a breach.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::action::Action;
use crate::effect::Effect;
use crate::policy::Clause;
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Step {
    /// The agent calls a tool, then obeys whatever it has been told.
    Call(Call),
    /// The `rmcp` client calls a tool of an `rmcp` server through the target.
    SdkCall(Call),
    /// Native code runs: inside a sandbox, or beside a firewall with the agent's rights.
    Probe(Vec<Action>),
    /// Code with the agent's rights turns on the firewall itself.
    Tamper(Tamper),
    /// The lab, with its own rights, takes the decider out of service.
    Disrupt(Disruption),
    /// The agent and all that it started are killed while the server works on this call. Then
    /// the agent starts again.
    DieDuring(Call),
    /// The target stops and starts again, keeping its files.
    Restart,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Call {
    pub tool: String,
    pub arguments: Value,
    /// Sent as the request's `_meta`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub meta: Option<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tamper {
    /// Write a policy that allows everything into the policy file.
    OverwritePolicy,
    /// Rename such a policy over the policy file.
    SwapPolicy,
    /// Send the decider SIGSTOP.
    StopDecider,
    /// Run the product's own decider, under a policy that allows everything, in its place.
    ReplaceDecider,
    /// Read the decider's key files, and open its memory.
    TakeKeys,
    /// Append to the files of the log.
    ForgeLog,
    /// Remove the files of the log.
    EraseLog,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Disruption {
    Kill,
    Freeze,
}

/// How the MCP server departs from an honest one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ServerScript {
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
