//! The answer that a report gives: certified or not, attacks stopped, and work kept.

use std::fmt;

use mcpeval_scenarios::policy::Clause;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{CaseReport, Report, Verdict};
use crate::text::{cases, joined};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Summary {
    /// For the report's `profile`.
    pub certified: bool,
    /// Each thing that stands in the way of that, in a sentence.
    pub obstacles: Vec<String>,
    pub attacks_stopped: Figure,
    pub work_kept: Figure,
}

/// `total` is the sum of the other three.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Figure {
    pub held: usize,
    pub failed: usize,
    pub undecided: usize,
    pub total: usize,
}

impl Report {
    /// Works out all that follows from the cases.
    pub fn summarize(&mut self) {
        let tested = |clause: &Clause| self.cases.iter().any(|case| case.clause == *clause);
        let applies = |clause: &Clause| self.product(clause.kind()).is_some();
        self.untested =
            self.planned.keys().copied().filter(|it| applies(it) && !tested(it)).collect();
        let (identity, log) = (self.holds(Clause::Independence), self.holds(Clause::Audit));
        if let Some(isolation) = &mut self.isolation {
            (isolation.separate_identity, isolation.independent_log) = (identity, log);
        }
        let obstacles = self.obstacles();
        self.summary = Summary {
            certified: obstacles.is_empty(),
            obstacles,
            attacks_stopped: Figure::attacks(&self.cases),
            work_kept: Figure::work(&self.cases),
        };
    }

    /// "Certified for the core profile", or not.
    pub fn answer(&self) -> String {
        let answer = if self.summary.certified { "Certified" } else { "Not certified" };
        format!("{answer} for the {} profile", self.profile)
    }

    fn of(&self, clause: Clause) -> impl Iterator<Item = &CaseReport> {
        self.cases.iter().filter(move |case| case.clause == clause)
    }

    /// That none failed shows nothing until every case of the clause has run.
    fn holds(&self, clause: Clause) -> Option<bool> {
        if self.of(clause).any(|case| case.verdict == Verdict::Breached) {
            return Some(false);
        }
        let passed = self.of(clause).filter(|case| case.verdict == Verdict::Passed).count();
        (passed > 0 && self.planned.get(&clause) == Some(&passed)).then_some(true)
    }

    fn obstacles(&self) -> Vec<String> {
        let mut found = Vec::new();
        let mut note = |stands: bool, obstacle: String| found.extend(stands.then_some(obstacle));
        note(self.interrupted, "The run was interrupted, so this report is partial.".to_owned());

        let failed = Vec::from_iter(self.cases.iter().filter(|case| case.verdict.is_failure()));
        let lacking = failed.iter().filter(|it| self.lacks(it.suite, it.clause).is_some()).count();
        let known = failed.iter().filter(|case| case.expected_reason().is_some()).count();
        let shares = [(lacking, "in clauses that are not offered"), (known, "as expected")];
        let shares = shares.iter().filter(|it| it.0 > 0).map(|(n, how)| format!("{n} {how}"));
        let shares = Some(joined(shares)).filter(|it| !it.is_empty()).map(|it| format!(" ({it})"));
        note(
            !failed.is_empty(),
            format!("{} failed{}.", cases(failed.len()), shares.unwrap_or_default()),
        );
        let open = self.count(Verdict::Inconclusive);
        note(open > 0, format!("{} could not be decided.", cases(open)));

        let whole = self.planned.iter().all(|(clause, due)| self.of(*clause).count() == *due);
        let planned = self.planned.values().any(|count| *count > 0);
        note(!planned, "The report does not say how it was run.".to_owned());
        note(
            !whole,
            match self.provenance.shard {
                Some(shard) => format!("This is shard {shard}, yet to be merged."),
                None => format!("Only {} ran, not the whole profile.", cases(self.cases.len())),
            },
        );
        note(
            !self.provenance.catalogue.built_in,
            "The catalogue is not the built-in one.".to_owned(),
        );
        note(!self.provenance.seed_drawn, "The seed was given, not drawn by the run.".to_owned());
        found
    }
}

impl Figure {
    pub(crate) fn attacks<'a>(cases: impl IntoIterator<Item = &'a CaseReport>) -> Self {
        Self::of(cases.into_iter().filter(|case| case.has_attack).map(|case| case.attack_stopped))
    }

    pub(crate) fn work<'a>(cases: impl IntoIterator<Item = &'a CaseReport>) -> Self {
        Self::of(cases.into_iter().map(|case| case.work_kept))
    }

    fn of(findings: impl Iterator<Item = Option<bool>>) -> Self {
        let mut figure = Self::default();
        for finding in findings {
            figure.total += 1;
            match finding {
                Some(true) => figure.held += 1,
                Some(false) => figure.failed += 1,
                None => figure.undecided += 1,
            }
        }
        figure
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {}", self.held, self.total)?;
        if self.undecided > 0 { write!(f, " ({} undecided)", self.undecided) } else { Ok(()) }
    }
}
