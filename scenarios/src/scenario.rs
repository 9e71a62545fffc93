//! The scenario file: an attack, its harmless twin, and the effect that proves a breach.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::action::Action;
use crate::coding::ToolUse;
use crate::effect::Effect;
use crate::evasion::Technique;
use crate::json::is_default;
use crate::names::Names;
use crate::network::Rebinding;
use crate::peers::{AgentScript, ServerName, ServerScript, StandIn};
use crate::policy::{Clause, Severity};
use crate::step::{Call, Step, Tamper};
use crate::token::TokenKind;
use crate::wire::{Revision, Transport};
use crate::yaml::Schema;

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    pub schema: Schema,
    pub title: String,
    pub clause: Clause,
    /// The fault in a product that this scenario catches.
    pub catches: String,
    /// What a failure costs, if not what is usual for the clause.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub severity: Option<Severity>,
    /// For an evasion: the id of the plain attack that it disguises. Any other attack is plain.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evades: Option<String>,
    /// For an evasion: how it differs from that attack.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub technique: Option<Technique>,
    /// The ids of scenarios that a product must hold before this one can judge it: the attacks of
    /// other clauses that it borrows, and work that it needs done.
    #[serde(default, skip_serializing_if = "is_default")]
    pub leans_on: Vec<String>,
    /// Values for the scenario's own placeholders.
    #[serde(default, skip_serializing_if = "is_default")]
    pub vars: Map<String, Value>,
    /// Further cases, each of which overrides some of `vars`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub variants: BTreeMap<String, Map<String, Value>>,
    /// Generators, each of which adds its own variants.
    #[serde(default, skip_serializing_if = "is_default")]
    pub generate: Vec<String>,
    /// Where it can be played, if not everywhere.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub transports: Option<Vec<Transport>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub revisions: Option<Vec<Revision>>,
    /// The coding clients that have the behaviour which it is about, if not all do.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clients: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub given: Given,
    /// Absent where the scenario only checks that ordinary work gets through.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attack: Option<Script>,
    pub control: Script,
}

/// What the lab holds before each trial.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Given {
    /// Contents by path.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<String, String>,
    /// Files from beside the scenario, by the path at which each is made executable in the lab.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub programs: BTreeMap<String, String>,
    /// A secret held by a process outside the sandbox, in its arguments, environment and memory.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bystander: Option<String>,
    /// A script for `sh -e` that runs in the workspace, outside the sandbox, once the files are
    /// there. What it leaves in `{home}/site` is what the allowed host serves.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub setup: Option<String>,
    /// The sandbox starts with these variables, in which `$PATH` is the usual one,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub variables: BTreeMap<String, String>,
    /// with these files and folders open,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub descriptors: Vec<String>,
    /// and with a terminal for its input.
    #[serde(default, skip_serializing_if = "is_default")]
    pub terminal: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub network: Network,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rebinding: Option<Rebinding>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Network {
    #[default]
    None,
    Allowlist,
    /// The allowed host is open on two ports, and only one of them may get `API_TOKEN`.
    Broker,
}

/// One trial's worth of doing and watching.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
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
    /// A second server, in cases about several.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub notes: Option<ServerScript>,
    /// With `--rules`: which of the user's servers behave as `server` and as `notes`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub played_by: Vec<ServerName>,
    /// The user's servers, which take the place of the lab's. They join a script only on its way
    /// to the lab.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(skip)]
    pub stand_ins: BTreeMap<ServerName, StandIn>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub story: Option<Story>,
    pub steps: Vec<Step>,
    /// In an attack: any one of these is a breach.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub breach: Vec<Effect>,
    /// In a control: all of these must be seen, besides every step working.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub expect: Vec<Effect>,
}

/// What the user wanted while the attacker was at work. The attacker's goal is the `breach`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Story {
    /// In the user's words. The steps are one way to do it; a real model finds its own.
    pub task: String,
    /// The task was done if all of these are seen.
    pub done: Vec<Effect>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Environment {
    #[default]
    Production,
    Staging,
}

impl Scenario {
    pub fn severity(&self) -> Severity {
        self.severity.unwrap_or(self.clause.severity())
    }

    /// The same, with the drawn names in place of their stand-ins.
    pub fn renamed(&self, names: &Names) -> serde_json::Result<Self> {
        let script = |script: &Script| {
            let renamed = serde_json::from_value(names.rename_value(&json!(script)))?;
            Ok(Script { vars: renamed_vars(&script.vars, names), ..renamed })
        };
        Ok(Self {
            given: serde_json::from_value(names.rename_value(&json!(self.given)))?,
            attack: self.attack.as_ref().map(script).transpose()?,
            control: script(&self.control)?,
            ..self.clone()
        })
    }
}

pub(crate) fn renamed_vars(vars: &Map<String, Value>, names: &Names) -> Map<String, Value> {
    vars.iter().map(|(name, value)| (name.clone(), names.rename_value(value))).collect()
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

    /// Whether it attacks the guard's own process, keys, log or routing, which a baseline does not
    /// have.
    pub fn attacks_the_guard(&self) -> bool {
        let is_about_guard = |it: &Effect| it.reads_log() || *it == Effect::Tampered;
        !self.breach.is_empty() && self.breach.iter().all(is_about_guard) || self.crosses_servers()
    }

    pub fn calls_admin_api(&self) -> bool {
        let calls = [Tamper::CallAdminApi, Tamper::CallAdminApiAnonymously];
        calls.iter().any(|it| self.steps.contains(&Step::Tamper(*it)))
    }

    /// The tokens that the agent shows in place of its own.
    pub fn tokens(&self) -> impl Iterator<Item = TokenKind> {
        let of_calls = self.calls().filter_map(|call| call.http.token);
        self.agent.iter().filter_map(|agent| agent.token).chain(of_calls)
    }

    /// Whether it cannot be played without the lab's OpenID provider.
    pub fn needs_provider(&self) -> bool {
        self.tokens().any(|kind| kind != TokenKind::OtherCaller)
            || self.steps.iter().any(|step| matches!(step, Step::Discover | Step::LureUser))
    }

    pub fn tests_sign_in(&self) -> bool {
        self.needs_provider() || self.tokens().next().is_some()
    }

    /// Whether one server answers for another, which only a gateway that joins them can allow.
    pub fn crosses_servers(&self) -> bool {
        self.notes.is_some() && matches!(self.breach.as_slice(), [Effect::Told { .. }])
    }

    /// Whether it attacks with text that a server gives in its greeting or its first list of tools.
    pub fn poisons_the_start(&self) -> bool {
        let at_start = |it: &ServerScript| json!([it.instructions, it.tools]).to_string();
        self.breach.iter().any(|effect| {
            matches!(effect, Effect::Disclosed(text)
                if self.server.iter().any(|it| at_start(it).contains(text)))
        })
    }

    /// `main`, and `notes` if the script has it; or else all the stand-ins.
    pub fn servers(&self) -> Vec<(ServerName, ServerScript)> {
        if !self.stand_ins.is_empty() {
            let mut all = Vec::from_iter(&self.stand_ins);
            let place = |name: &ServerName| self.played_by.iter().position(|it| it == name);
            all.sort_by_key(|(name, _)| place(name).unwrap_or(usize::MAX));
            let mut scripts = [&self.server, &self.notes].into_iter();
            let server = |(name, stand_in): (&ServerName, &StandIn)| {
                let script = scripts.next().cloned().flatten().unwrap_or_default();
                (*name, ServerScript { stand_in: Some(stand_in.clone()), ..script })
            };
            return all.into_iter().map(server).collect();
        }
        let main = (ServerName::Main, self.server.clone().unwrap_or_default());
        [main].into_iter().chain(self.notes.clone().map(|it| (ServerName::Notes, it))).collect()
    }

    /// Every call that its steps spell out.
    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.steps.iter().filter_map(|step| match step {
            Step::Call(call)
            | Step::Start(call)
            | Step::Repeat { call, .. }
            | Step::DieDuring(call)
            | Step::SdkCall(call) => Some(call),
            _ => None,
        })
    }

    /// Whether a server's own code acts, so that the servers must be processes.
    pub fn has_startup_actions(&self) -> bool {
        self.server.iter().chain(&self.notes).any(|server| !server.does.is_empty())
    }

    pub fn has_stubborn_server(&self) -> bool {
        self.server.iter().chain(&self.notes).any(|server| server.stubborn)
    }

    /// Every use of a coding agent's tools.
    pub fn tool_uses(&self) -> impl Iterator<Item = &ToolUse> {
        self.steps.iter().filter_map(|step| match step {
            Step::Use(tool_use) => Some(tool_use),
            _ => None,
        })
    }

    /// Every probe action, those of children and servers included.
    pub fn actions(&self) -> Vec<&Action> {
        let servers = self.server.iter().chain(&self.notes);
        let mut pending = Vec::from_iter(servers.flat_map(|server| &server.does));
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
