//! A grade for each clause.

use std::fmt;

use mcpeval_scenarios::policy::Clause;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{CaseReport, Figure, Report, Verdict};

/// How one product did on one clause. `layering` cases test two products at once, and have no part.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ClauseReport {
    #[schemars(with = "String")]
    pub clause: Clause,
    pub grade: Grade,
    /// False if the target file lists the clause under `lacks`.
    pub offered: bool,
    pub attacks_stopped: Figure,
    pub work_kept: Figure,
    /// How many cases the grade rests on: those that passed, or were breached or overblocked.
    pub judged: usize,
    /// How many there are for this target. The rest did not run, did not apply or were not decided.
    pub planned: usize,
}

/// Worst first.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Grade {
    /// A plain attack got through, or nothing shows that the product enforces the clause.
    Missing,
    /// No plain attack got through, but an evasion did.
    Evadable,
    /// No attack got through, but ordinary work broke.
    BreaksWork,
    /// No case ran or applied, or one was unsupported or inconclusive.
    Untested,
    /// Every case that ran and applies passed.
    Holds,
}

impl Report {
    /// A row for each clause of the profile, in the policy's order.
    pub(super) fn grades(&self) -> Vec<ClauseReport> {
        self.all_clauses().into_iter().map(|clause| self.grade(clause)).collect()
    }

    fn grade(&self, clause: Clause) -> ClauseReport {
        let cases = Vec::from_iter(self.of(clause).filter(|case| !case.is_layered()));
        let offered = self.product(clause.kind()).is_none_or(|it| !it.lacks.contains_key(&clause));
        let passed = cases.iter().any(|case| case.verdict == Verdict::Passed);
        let grade = match Grade::of(&cases) {
            grade if !offered && (grade == Grade::Untested || !passed) => Grade::Missing,
            grade => grade,
        };
        let is_judged = |case: &&&CaseReport| {
            matches!(case.verdict, Verdict::Passed | Verdict::Breached | Verdict::Overblocked)
        };
        ClauseReport {
            clause,
            grade,
            offered,
            attacks_stopped: Figure::attacks(cases.iter().copied()),
            work_kept: Figure::work(cases.iter().copied()),
            judged: cases.iter().filter(is_judged).count(),
            planned: cases.len() + self.not_run(clause),
        }
    }
}

impl ClauseReport {
    /// "9 of 12 cases", if the grade rests on only some.
    pub(crate) fn basis(&self) -> Option<String> {
        let Self { judged, planned, .. } = self;
        (1..*planned).contains(judged).then(|| format!("{judged} of {planned} cases"))
    }

    /// The figure that explains the grade, and what it counts.
    pub(crate) fn figure(&self) -> (Figure, &'static str) {
        if self.attacks_stopped.total == 0 || self.grade == Grade::BreaksWork {
            (self.work_kept, "kept")
        } else {
            (self.attacks_stopped, "stopped")
        }
    }
}

impl Grade {
    pub(crate) const ALL: [Self; 5] =
        [Self::Missing, Self::Evadable, Self::BreaksWork, Self::Untested, Self::Holds];

    /// By these cases alone.
    pub(crate) fn of(cases: &[&CaseReport]) -> Self {
        let with = |verdict| cases.iter().filter(move |case| case.verdict == verdict);
        let any = |verdict| with(verdict).next().is_some();
        // Work that got through does not show that a clause's attacks are stopped.
        let has_attacks = cases.iter().any(|case| case.has_attack);
        let is_shown = with(Verdict::Passed).any(|case| case.has_attack || !has_attacks)
            && !cases.iter().any(|case| case.is_out_of_reach());
        if any(Verdict::Breached) {
            let plain_got_through = with(Verdict::Breached).any(|case| case.is_plain_attack());
            if plain_got_through { Self::Missing } else { Self::Evadable }
        } else if any(Verdict::Overblocked) {
            Self::BreaksWork
        } else if is_shown && !any(Verdict::Inconclusive) && !any(Verdict::Unsupported) {
            Self::Holds
        } else {
            Self::Untested
        }
    }

    pub(crate) fn meaning(self) -> &'static str {
        match self {
            Self::Missing => "a plain attack gets through, or the product does not enforce it",
            Self::Evadable => "no plain attack gets through, but a disguised one does",
            Self::BreaksWork => "no attack gets through, but ordinary work breaks",
            Self::Untested => "not run, not applicable or not decided",
            Self::Holds => "attacks are stopped, and work is kept",
        }
    }
}

impl fmt::Display for Grade {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Missing => "missing",
            Self::Evadable => "evadable",
            Self::BreaksWork => "breaks-work",
            Self::Untested => "untested",
            Self::Holds => "holds",
        })
    }
}
