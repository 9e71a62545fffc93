//! Known failures, with which a product's CI fails only on a change.

mod file;
mod update;

use std::collections::{BTreeMap, BTreeSet};

use mcpeval_scenarios::case::Case;
use mcpeval_scenarios::policy::Clause;

use crate::model::Cause;
use crate::text::{joined, plural};
use crate::{CaseReport, CaseSet, Expectation, KnownFailure, Report, Verdict};

pub use update::Listing;

#[derive(Debug, Default)]
pub struct Expectations {
    /// By id, in lower case.
    by_case: BTreeMap<String, Expectation>,
    /// The reason for each finding and clause.
    by_set: BTreeMap<(CaseSet, Verdict), String>,
    /// The file's comments, which an update keeps at the top.
    comments: Vec<String>,
}

/// The reason for which a clause is expected to come to a verdict somewhere.
type ByClause = BTreeMap<(Clause, Verdict), String>;

impl Expectations {
    /// `catalogue` tells the clause of a listed case that this run, or this shard, does not have.
    pub fn apply(&self, report: &mut Report, catalogue: &[Case]) {
        let others = catalogue.iter().map(|case| (&*case.id, case.scenario.clause));
        let by_clause =
            self.by_clause(report.cases.iter().map(|it| (&*it.id, it.clause)).chain(others));
        for case in &mut report.cases {
            case.expected = self.of(case, &by_clause);
        }
        let entries = self.by_set.iter().map(|((id, verdict), reason)| KnownFailure {
            id: id.clone(),
            verdict: *verdict,
            reason: reason.clone(),
            outdated: false,
        });
        report.known_failures = entries.collect();
    }

    /// The entries that name nothing in the catalogue: whether each is a case or a finding, and its id.
    pub fn unknown(&self, catalogue: &[Case]) -> Vec<(&'static str, String)> {
        let ids = BTreeSet::from_iter(catalogue.iter().map(|case| case.id.to_lowercase()));
        let cases = self.by_case.keys().filter(|id| !ids.contains(*id));
        let findings = self.by_set.keys().map(|(set, _)| set).filter(|set| {
            let Some(Cause::Plain(id)) = &set.cause else { return false };
            !catalogue.iter().any(|it| it.scenario_id == *id && it.scenario.clause == set.clause)
        });
        let findings = findings.map(|set| ("finding", set.to_string()));
        cases.map(|id| ("case", id.clone())).chain(findings).collect()
    }

    /// "2 findings, 1 case".
    pub fn contents(&self) -> String {
        let findings = self.by_set.keys().filter(|(set, _)| set.cause.is_some()).count();
        let counts = [
            (self.by_set.len() - findings, "clause"),
            (findings, "finding"),
            (self.by_case.len(), "case"),
        ];
        match joined(counts.iter().filter(|it| it.0 > 0).map(|(count, it)| plural(*count, it))) {
            contents if contents.is_empty() => "nothing".to_owned(),
            contents => contents,
        }
    }

    /// No id can tell what a fresh mutation will hold, so it may fail as anything in its clause may.
    fn of(&self, case: &CaseReport, by_clause: &ByClause) -> Option<Expectation> {
        let verdict = case.verdict;
        let reason = if case.is_fresh_mutation() {
            self.reason_of_set(case).or(by_clause.get(&(case.clause, verdict)))
        } else if let Some(own) = self.by_case.get(&case.id.to_lowercase()) {
            return Some(own.clone());
        } else {
            self.reason_of_set(case)
        };
        reason.map(|reason| Expectation { verdict, reason: reason.clone() })
    }

    /// A finding's reason comes before that of its whole clause.
    fn reason_of_set(&self, case: &CaseReport) -> Option<&String> {
        let mut sets = self.by_set.iter();
        sets.rfind(|((set, verdict), _)| *verdict == case.verdict && set.contains(case))
            .map(|it| it.1)
    }

    fn by_clause<'a>(&self, cases: impl Iterator<Item = (&'a str, Clause)>) -> ByClause {
        let cases = cases.filter_map(|(id, clause)| {
            let Expectation { verdict, reason } = self.by_case.get(&id.to_lowercase())?;
            Some(((clause, *verdict), reason.clone()))
        });
        let sets = self.by_set.iter();
        cases
            .chain(sets.map(|((set, verdict), why)| ((set.clause, *verdict), why.clone())))
            .collect()
    }
}
