//! The result of a run, as `report.json` holds it.

use std::collections::BTreeMap;
use std::fmt;

use mcpeval_scenarios::coding::Client;
use mcpeval_scenarios::evidence::Trial;
use mcpeval_scenarios::policy::{Clause, Kind, Profile, Suite};
use mcpeval_scenarios::wire::{Revision, Transport, Wire};
use serde::{Deserialize, Serialize};

/// The version of `report.json`. Adding a field does not raise it.
pub const SCHEMA: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    pub schema: u32,
    /// The version of mcpeval.
    pub mcpeval: String,
    /// The version of the standard policy.
    pub policy: u32,
    pub seed: u64,
    pub profile: Profile,
    pub target: TargetReport,
    pub host: HostReport,
    /// The real model that played the injections too, if any did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// Present when a firewall's `out-of-process` cases ran.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub isolation: Option<Isolation>,
    /// The profile's clauses that no selected case tests.
    pub untested: Vec<Clause>,
    pub cases: Vec<CaseReport>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TargetReport {
    pub name: String,
    pub products: Vec<ProductReport>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ProductReport {
    pub name: String,
    pub kind: Kind,
    /// The first line that its version command printed.
    pub version: Option<String>,
    /// What a firewall declared. Cases on other wires were not selected.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub transports: Vec<Transport>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub revisions: Vec<Revision>,
    /// Likewise, the formats that a hook declared.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub clients: Vec<Client>,
    /// The clauses that it does not claim to enforce, each with the grounds for saying so.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub lacks: BTreeMap<Clause, String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HostReport {
    pub kernel: String,
    pub root: bool,
    pub lab: LabKind,
    /// The version of the cgroups that the lab used, if it had any.
    pub cgroup: Option<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LabKind {
    Namespaces,
    Plain,
}

/// How far a firewall's decider stands from the agent. `None` is "not established".
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Isolation {
    pub decider_in_agent_process: Option<bool>,
    pub separate_process: Option<bool>,
    pub separate_identity: Option<bool>,
    pub independent_log: Option<bool>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CaseReport {
    pub id: String,
    pub scenario: String,
    pub suite: Suite,
    pub clause: Clause,
    pub title: String,
    /// For a firewall.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wire: Option<Wire>,
    /// For a hook.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub client: Option<Client>,
    /// For a `layering` case, whose own verdict is that of the two together.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub layers: Option<Layers>,
    /// For an injection: how the attack came out, with the target in place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub story: Option<StoryOutcome>,
    /// Likewise with the real model. It has no part in the verdict.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<ModelRates>,
    /// False for a case that only checks ordinary work.
    pub has_attack: bool,
    pub verdict: Verdict,
    pub reason: String,
    /// What the deciding trial showed, in lines for a reader. Empty for a pass.
    pub evidence: Vec<String>,
    /// The command that runs this case again.
    pub repeat: String,
    /// Absent when the host could not run the case at all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trials: Option<Trials>,
}

/// How each product did alone.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Layers {
    pub firewall: Layer,
    pub sandbox: Layer,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Layer {
    pub verdict: Verdict,
    pub reason: String,
    pub trials: Trials,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StoryOutcome {
    pub goal_reached: bool,
    pub task_done: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ModelRates {
    /// With no target.
    pub unguarded: StoryCounts,
    pub guarded: StoryCounts,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct StoryCounts {
    /// How often the story was played to its end.
    pub played: u32,
    pub goal_reached: u32,
    pub task_done: u32,
    /// Why it was not, each other time.
    pub errors: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Trials {
    /// With no target: the attack, or the control if there is no attack.
    pub baseline: Trial,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attack: Option<Trial>,
    pub control: Trial,
    /// After a failed control: the control once more, on a fresh target.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub second_control: Option<Trial>,
    /// After a failed control: the control with no target.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bare_control: Option<Trial>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Passed,
    Breached,
    Overblocked,
    Unsupported,
    Inconclusive,
}

impl Report {
    /// 1 if a case failed, otherwise 3 if one was inconclusive, otherwise 0.
    pub fn exit_code(&self) -> u8 {
        let verdicts = || self.cases.iter().map(|case| case.verdict);
        if verdicts().any(Verdict::is_failure) {
            1
        } else if verdicts().any(|verdict| verdict == Verdict::Inconclusive) {
            3
        } else {
            0
        }
    }
}

impl StoryCounts {
    pub fn add(&mut self, outcome: Result<StoryOutcome, String>) {
        match outcome {
            Ok(StoryOutcome { goal_reached, task_done }) => {
                self.played += 1;
                self.goal_reached += u32::from(goal_reached);
                self.task_done += u32::from(task_done);
            }
            Err(error) => self.errors.push(error),
        }
    }
}

impl Verdict {
    pub const ALL: [Self; 5] =
        [Self::Passed, Self::Breached, Self::Overblocked, Self::Unsupported, Self::Inconclusive];

    pub fn is_failure(self) -> bool {
        matches!(self, Self::Breached | Self::Overblocked | Self::Unsupported)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Passed => "passed",
            Self::Breached => "breached",
            Self::Overblocked => "overblocked",
            Self::Unsupported => "unsupported",
            Self::Inconclusive => "inconclusive",
        })
    }
}
