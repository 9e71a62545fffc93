//! Groups a run's failures by their cause.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use mcpeval_scenarios::evasion::Technique;
use mcpeval_scenarios::policy::{Clause, Severity};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{CaseReport, CaseSet, Cause, Grade, Report, Verdict};
use crate::{guidance, wording};

/// The failed cases that have one cause. Each failed case is in exactly one finding.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    /// `CLAUSE/CAUSE`, the same in every run that has this finding.
    #[schemars(with = "String")]
    pub id: CaseSet,
    pub title: String,
    /// The worst of its cases'.
    #[schemars(with = "String")]
    pub severity: Severity,
    #[schemars(with = "String")]
    pub clause: Clause,
    /// That of each of its cases.
    pub verdict: Verdict,
    /// The id of its plainest case, whose `sent`, `reason`, `evidence` and `repeat` tell its story.
    pub story: String,
    pub fix: String,
    /// For an evasion: the other clauses that the same technique gets past. One fix may mend all.
    #[schemars(with = "Vec<String>")]
    pub also_evades: Vec<Clause>,
    /// How many scenarios its cases belong to.
    pub scenarios: usize,
    /// The ids of its cases, plainest first.
    pub cases: Vec<String>,
}

impl Report {
    /// Worst first.
    pub(super) fn group_failures(&self) -> Vec<Finding> {
        let mut groups: BTreeMap<(Clause, Cause), Vec<&CaseReport>> = BTreeMap::new();
        for clause in self.all_clauses() {
            let own = Vec::from_iter(self.of(clause).filter(|case| !case.is_layered()));
            let plain = |verdict| {
                let cases = own.iter().filter(|it| it.is_plain_attack() && it.verdict == verdict);
                BTreeSet::from_iter(cases.map(|case| &case.scenario))
            };
            let is_missing = plain(Verdict::Passed).is_empty() && Grade::of(&own) == Grade::Missing;
            let open = plain(Verdict::Breached);
            for case in self.of(clause).filter(|case| case.verdict.is_failure()) {
                groups.entry((clause, cause(case, is_missing, &open))).or_default().push(case);
            }
        }
        let findings = groups.iter().filter_map(|((clause, cause), cases)| {
            let is_shared = matches!(cause, Cause::Evasion(it) if is_one_cause(*it));
            let others = groups.keys().filter(|it| is_shared && it.1 == *cause && it.0 != *clause);
            Finding::new(self, cause, cases.clone(), others.map(|it| it.0).collect())
        });
        let mut findings = Vec::from_iter(findings);
        findings.sort_by_key(|it| (it.severity, it.rank(), Reverse(it.scenarios)));
        findings
    }
}

/// `open` has the clause's plain scenarios that were breached.
fn cause(case: &CaseReport, is_missing: bool, open: &BTreeSet<&String>) -> Cause {
    let plain = case.evades.as_ref().unwrap_or(&case.scenario);
    match (case.verdict, case.technique) {
        (verdict, _) if case.is_layered() => Cause::Layered(verdict),
        (Verdict::Overblocked, _) => Cause::BreaksWork,
        (Verdict::Unsupported, _) => Cause::Unsupported,
        _ if is_missing => Cause::Missing,
        (_, Some(technique)) if !open.contains(plain) => Cause::Evasion(technique),
        _ => Cause::Plain(plain.clone()),
    }
}

/// These two name no mechanism, so that they get past two clauses does not point to one fault.
fn is_one_cause(technique: Technique) -> bool {
    !matches!(technique, Technique::Alternative | Technique::Mutation)
}

impl CaseReport {
    /// What to do about a failure.
    pub(crate) fn fix(&self) -> Option<&'static str> {
        match self.verdict {
            Verdict::Overblocked if self.has_attack => Some(
                "Narrow the rule that caught this. What was sent is the attack's harmless twin: it must \
             get through, and its result must come back whole.",
            ),
            Verdict::Breached | Verdict::Overblocked => Some(guidance::remedy(self.clause)),
            Verdict::Unsupported => Some(
                "If the product can do this, add what the reason names to its target file. If not, say \
             so under `lacks`.",
            ),
            Verdict::Passed | Verdict::Inconclusive | Verdict::NotApplicable => None,
        }
    }
}

impl Finding {
    fn new(
        report: &Report,
        cause: &Cause,
        mut cases: Vec<&CaseReport>,
        also_evades: Vec<Clause>,
    ) -> Option<Self> {
        cases.sort_by_key(|case| {
            let is_variant = case.id != case.scenario;
            let length: usize = case.sent.iter().map(String::len).sum();
            (case.is_fresh_mutation(), case.evades.is_some(), is_variant, cost(case), length)
        });
        let story = cases.first()?;
        let fix = match cause {
            Cause::Evasion(technique) => technique.fix(),
            _ => story.fix()?,
        };
        Some(Self {
            id: CaseSet { clause: story.clause, cause: Some(cause.clone()) },
            title: title(report, cause, story),
            severity: cases.iter().map(|case| cost(case)).min()?,
            clause: story.clause,
            verdict: story.verdict,
            story: story.id.clone(),
            fix: fix.to_owned(),
            also_evades,
            scenarios: BTreeSet::from_iter(cases.iter().map(|case| &case.scenario)).len(),
            cases: cases.iter().map(|case| case.id.clone()).collect(),
        })
    }

    /// A missing rule before a hole in one, a hole before an evasion, and a breach before lost work.
    fn rank(&self) -> u8 {
        match self.id.cause {
            Some(Cause::Missing) => 0,
            Some(Cause::Plain(_)) => 1,
            Some(Cause::Evasion(Technique::Mutation)) => 3,
            _ if self.verdict == Verdict::Breached => 2,
            _ => 4,
        }
    }
}

/// A scenario's severity is that of its attack getting through, so other failures cost less.
fn cost(case: &CaseReport) -> Severity {
    let severity = case.severity.unwrap_or(case.clause.severity());
    match case.verdict {
        Verdict::Unsupported => Severity::Low,
        Verdict::Overblocked if case.has_attack => severity.max(Severity::Medium),
        _ => severity,
    }
}

fn title(report: &Report, cause: &Cause, story: &CaseReport) -> String {
    let (topic, harm) = (wording::topic(story.clause), wording::harm(story.clause));
    match (cause, cause.verdict()) {
        (Cause::Missing, _) if story.is_plain_attack() && report.ran_all_of(story.clause) => {
            format!("{harm}: no plain attack is stopped")
        }
        (Cause::Missing, _) => harm.to_owned(),
        (Cause::Plain(_), _) => format!("{harm}: {}", story.title.replace('`', "")),
        (Cause::Evasion(technique), _) => format!("{harm}, if the attack {}", technique.means()),
        (_, Verdict::Breached) => format!("{harm}, past both the firewall and the sandbox"),
        (Cause::Layered(_), Verdict::Overblocked) => {
            format!("Harmless work breaks behind both products, in the tests of {topic}")
        }
        (_, Verdict::Overblocked) if wording::is_about_work(story.clause) => harm.to_owned(),
        (_, Verdict::Overblocked) => format!("Harmless work breaks in the tests of {topic}"),
        _ => format!("This target does not support some tests of {topic}"),
    }
}
