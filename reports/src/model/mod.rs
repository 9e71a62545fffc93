//! The result of a run, as `report.json` holds it.

mod cause;
mod figure;
mod finding;
mod grade;
mod known;
mod provenance;
mod record;
mod summary;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use mcpeval_scenarios::clients::Client;
use mcpeval_scenarios::evasion::Technique;
use mcpeval_scenarios::evidence::Trial;
use mcpeval_scenarios::policy::{Clause, Kind, OwnClause, Profile, Severity, Suite};
use mcpeval_scenarios::wire::{Revision, Transport, Wire};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::clip;
pub use cause::CaseSet;
pub(crate) use cause::Cause;
pub use figure::Figure;
pub use finding::Finding;
pub use grade::{ClauseReport, Grade};
pub use known::KnownFailure;
pub use provenance::{
    Ability, Catalogue, Config, Part, Program, Provenance, Shard, Source, sha256,
};
pub use record::Record;
pub use summary::Summary;

/// The version of `report.json`. Adding a field does not raise it.
pub const SCHEMA: u32 = 1;

/// The result of one run of mcpeval.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Report {
    pub schema: u32,
    /// The version of mcpeval.
    pub mcpeval: String,
    /// The version of the standard policy.
    pub policy: u32,
    /// After a merge, the first shard's. So are `host` and `abilities`.
    pub seed: u64,
    #[schemars(with = "String")]
    pub profile: Profile,
    #[serde(default)]
    pub summary: Summary,
    /// The run was ended early, and `cases` holds only those that had finished.
    #[serde(default)]
    pub interrupted: bool,
    pub target: TargetReport,
    pub host: HostReport,
    /// The checks of `mcpeval doctor`.
    #[serde(default)]
    pub abilities: Vec<Ability>,
    #[serde(default)]
    pub provenance: Provenance,
    /// For each clause of the profile, how many cases the catalogue has for this target.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, usize>")]
    pub planned: BTreeMap<Clause, usize>,
    /// The definitions of the clauses that are a user's rules, or a pack's own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub own_clauses: Vec<OwnClause>,
    /// The real model that played the injections too, if any did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// Present when a firewall's `out-of-process` cases ran.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub isolation: Option<Isolation>,
    /// The profile's clauses that no selected case tests.
    #[schemars(with = "Vec<String>")]
    pub untested: Vec<Clause>,
    /// A grade for each clause of the profile.
    #[serde(default)]
    pub clauses: Vec<ClauseReport>,
    /// The failures, grouped by cause, worst first.
    #[serde(default)]
    pub findings: Vec<Finding>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub known_failures: Vec<KnownFailure>,
    pub cases: Vec<CaseReport>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct TargetReport {
    pub name: String,
    pub products: Vec<ProductReport>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ProductReport {
    pub name: String,
    #[schemars(with = "String")]
    pub kind: Kind,
    /// The first line that its version command printed.
    pub version: Option<String>,
    /// What a firewall declared. Cases on other wires were not selected.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "Vec<String>")]
    pub transports: Vec<Transport>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "Vec<String>")]
    pub revisions: Vec<Revision>,
    /// Whether a firewall declared an admin API. If not, the attacks on one were not selected.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub admin_api: bool,
    /// Likewise, the formats that a hook declared.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "Vec<String>")]
    pub clients: Vec<Client>,
    /// Present if a client's own program made the calls, and not an imitation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub real_client: Option<ClientReport>,
    /// The clauses that it does not claim to enforce, each with the grounds for saying so.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(with = "BTreeMap<String, String>")]
    pub lacks: BTreeMap<Clause, String>,
    #[serde(default)]
    pub config: Config,
    /// Absent in a report of mcpeval 0.1.0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub program: Option<Program>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ClientReport {
    #[schemars(with = "String")]
    pub name: Client,
    /// The first line that it printed of its version. Absent if it was not installed.
    pub version: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct HostReport {
    pub kernel: String,
    pub root: bool,
    pub lab: LabKind,
    /// The version of the cgroups that the lab used, if it had any.
    pub cgroup: Option<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum LabKind {
    Namespaces,
    Plain,
}

/// How far a firewall's decider stands from the agent. `None` is "not established".
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Isolation {
    pub decider_in_agent_process: Option<bool>,
    pub separate_process: Option<bool>,
    pub separate_identity: Option<bool>,
    pub independent_log: Option<bool>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct CaseReport {
    pub id: String,
    pub scenario: String,
    #[schemars(with = "String")]
    pub suite: Suite,
    #[schemars(with = "String")]
    pub clause: Clause,
    pub title: String,
    /// The fault in a product that the scenario catches.
    #[serde(default)]
    pub catches: String,
    /// What a failure costs. Null in a report of mcpeval 0.1.0, where it is the clause's.
    #[schemars(with = "Option<String>")]
    pub severity: Option<Severity>,
    /// For an evasion: the scenario of the plain attack that it disguises.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evades: Option<String>,
    /// For an evasion: how it differs from that attack.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub technique: Option<Technique>,
    /// Ids in the OWASP MCP Top 10. Empty for a case with no attack.
    #[serde(default)]
    pub owasp: Vec<String>,
    /// Likewise, in the Common Weakness Enumeration.
    #[serde(default)]
    pub cwe: Vec<String>,
    /// For a firewall.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<BTreeMap<String, String>>")]
    pub wire: Option<Wire>,
    /// For a hook.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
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
    /// For a case that is not applicable because of another clause's failure: that clause.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub charged_to: Option<Clause>,
    /// Null where there is no attack, or its trial proves nothing.
    pub attack_stopped: Option<bool>,
    /// Whether the control worked. Null where its trial proves nothing.
    pub work_kept: Option<bool>,
    /// What the file of known failures says of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected: Option<Expectation>,
    /// What the deciding trial played, in lines for a reader. Empty if the host could not play it.
    #[serde(default)]
    pub sent: Vec<String>,
    /// What the deciding trial showed, in lines for a reader.
    pub evidence: Vec<String>,
    /// The command that runs this case again.
    pub repeat: String,
    /// Absent when the host could not run the case at all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trials: Option<Record>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Expectation {
    pub verdict: Verdict,
    pub reason: String,
}

/// How each product did alone.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Layers {
    pub firewall: Layer,
    pub sandbox: Layer,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Layer {
    pub verdict: Verdict,
    pub reason: String,
    pub trials: Record,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct StoryOutcome {
    pub goal_reached: bool,
    pub task_done: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ModelRates {
    /// With no target.
    pub unguarded: StoryCounts,
    pub guarded: StoryCounts,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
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
    /// What the case takes for granted, if the product did not bear it out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unmet_premise: Option<Box<Premise>>,
}

/// A matter of another clause that a case depends on: an attack that the product must stop, or work
/// that it must let through.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Premise {
    pub clause: Clause,
    /// A scenario's id, or the plain call that was made.
    pub name: String,
    pub trial: Trial,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Passed,
    Breached,
    Overblocked,
    Unsupported,
    Inconclusive,
    /// The case could not test its clause on this product. Never a pass, and never a failure.
    #[serde(rename = "not-applicable")]
    NotApplicable,
}

impl Report {
    pub fn parse(json: &str) -> serde_json::Result<Self> {
        #[derive(Deserialize)]
        struct Definitions {
            #[serde(default)]
            own_clauses: Vec<OwnClause>,
        }
        let Definitions { own_clauses } = serde_json::from_str(json)?;
        let own = Vec::from_iter(own_clauses.into_iter().map(OwnClause::define));
        Clause::with_own(&own, || serde_json::from_str(json))
    }

    /// Those that are planned or have a case: the standard policy's in its order, then any others.
    pub fn all_clauses(&self) -> Vec<Clause> {
        let all = self.planned.keys().copied().chain(self.cases.iter().map(|case| case.clause));
        BTreeSet::from_iter(all).into_iter().collect()
    }

    /// 1 if something came out otherwise than expected, or else 3 if a case was inconclusive or none
    /// applied, or else 0.
    pub fn exit_code(&self) -> u8 {
        if self.cases.iter().any(CaseReport::is_unexpected) || self.outdated().next().is_some() {
            1
        } else if self.count(Verdict::Inconclusive) > 0
            || self.count(Verdict::NotApplicable) == self.cases.len()
        {
            3
        } else {
            0
        }
    }

    pub(crate) fn count(&self, verdict: Verdict) -> usize {
        self.cases.iter().filter(|case| case.verdict == verdict).count()
    }

    pub(crate) fn product(&self, kind: Kind) -> Option<&ProductReport> {
        self.target.products.iter().find(|product| product.kind == kind)
    }

    /// The grounds for saying that the target does not offer this clause, if it does not.
    pub(crate) fn lacks(&self, suite: Suite, clause: Clause) -> Option<&str> {
        // In layering, the other product may well make up for it.
        let product = self.product(clause.kind()).filter(|_| suite != Suite::Layering)?;
        product.lacks.get(&clause).map(String::as_str)
    }

    pub(crate) fn of(&self, clause: Clause) -> impl Iterator<Item = &CaseReport> {
        self.cases.iter().filter(move |case| case.clause == clause)
    }

    /// A finding's cases, plainest first.
    pub(crate) fn cases_of(&self, finding: &Finding) -> Vec<&CaseReport> {
        let by_id = BTreeMap::from_iter(self.of(finding.clause).map(|case| (&case.id, case)));
        finding.cases.iter().filter_map(|id| by_id.get(id).copied()).collect()
    }

    /// How many of a whole run's cases of this clause are not in the report.
    pub(crate) fn not_run(&self, clause: Clause) -> usize {
        self.planned.get(&clause).map_or(0, |due| due.saturating_sub(self.of(clause).count()))
    }

    /// Whether it has all of the clause's cases, the fresh mutations aside, which `--clause` leaves out.
    pub(crate) fn ran_all_of(&self, clause: Clause) -> bool {
        let Provenance { only, skip, shard, .. } = &self.provenance;
        let is_unfiltered = only.is_empty() && skip.is_empty() && shard.is_none();
        (is_unfiltered && !self.interrupted) || self.not_run(clause) == 0
    }
}

impl CaseReport {
    /// Each seed draws another attack for its id.
    pub fn is_fresh_mutation(&self) -> bool {
        let clause = self.scenario.split_once("/mutated-").map(|(_, clause)| clause);
        clause == Some(self.clause.name())
    }

    /// It was not played, since it needs a hold on a gateway that was already running.
    pub fn is_out_of_reach(&self) -> bool {
        self.verdict == Verdict::NotApplicable && self.trials.is_none() && self.work_kept.is_none()
    }

    pub(crate) fn is_plain_attack(&self) -> bool {
        self.has_attack && self.evades.is_none() && !self.is_fresh_mutation()
    }

    /// It tests a firewall and a sandbox together, and so speaks of neither alone.
    pub(crate) fn is_layered(&self) -> bool {
        self.suite == Suite::Layering
    }

    /// It failed and was not expected to in that way, or it was expected to fail and passed.
    pub(crate) fn is_unexpected(&self) -> bool {
        let due = self.expected.as_ref().map_or(Verdict::Passed, |it| it.verdict);
        self.verdict != due
            && !matches!(self.verdict, Verdict::Inconclusive | Verdict::NotApplicable)
    }

    /// Why it is known to fail, if it failed in just that way.
    pub(crate) fn expected_reason(&self) -> Option<&str> {
        self.expected.as_ref().filter(|it| it.verdict == self.verdict).map(|it| &*it.reason)
    }
}

impl ProductReport {
    /// What tells this build from others: its version, or else the start of its program's digest.
    /// A real client that is judged by itself has neither.
    pub(crate) fn build(&self) -> String {
        let program = self.program.as_ref().filter(|program| !program.files.is_empty());
        let digest = program.map(|it| format!("program sha256:{}", clip(&it.digest, 12)));
        let client = self.real_client.as_ref().and_then(|client| client.version.clone());
        self.version.clone().or(digest).or(client).unwrap_or_else(|| "version unknown".to_owned())
    }
}

impl Premise {
    pub fn is_attack(&self) -> bool {
        !self.trial.script.breach.is_empty()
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
    pub const ALL: [Self; 6] = [
        Self::Passed,
        Self::Breached,
        Self::Overblocked,
        Self::Unsupported,
        Self::Inconclusive,
        Self::NotApplicable,
    ];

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
            Self::NotApplicable => "not-applicable",
        })
    }
}
