//! The totals, which count scenarios, so that many variants of one attack weigh as one.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{CaseReport, Verdict};
use crate::text::counted;

/// A count of scenarios. `total` is the sum of `held`, `failed` and `undecided`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Figure {
    /// Every case of the scenario that applies held, and at least one applies.
    pub held: usize,
    /// At least one of its cases did not.
    pub failed: usize,
    pub undecided: usize,
    /// How many of the undecided have no case that applies to this product.
    #[serde(default)]
    pub not_applicable: usize,
    pub total: usize,
}

impl Figure {
    pub(crate) fn attacks<'a>(cases: impl IntoIterator<Item = &'a CaseReport>) -> Self {
        Self::of(cases.into_iter().filter(|case| case.has_attack), |case| match case.verdict {
            Verdict::Passed => Some(true),
            Verdict::Breached => Some(false),
            _ => None,
        })
    }

    pub(crate) fn work<'a>(cases: impl IntoIterator<Item = &'a CaseReport>) -> Self {
        Self::of(cases.into_iter(), |case| case.work_kept)
    }

    /// The share that held. Rounded down, so that only all is 100.
    pub(crate) fn percent(&self) -> Option<usize> {
        (self.held * 100).checked_div(self.total)
    }

    /// The undecided scenarios that do apply.
    pub(crate) fn open(&self) -> usize {
        self.undecided.saturating_sub(self.not_applicable)
    }

    fn of<'a>(
        cases: impl Iterator<Item = &'a CaseReport>,
        held: fn(&CaseReport) -> Option<bool>,
    ) -> Self {
        let mut scenarios: BTreeMap<&str, Vec<Option<bool>>> = BTreeMap::new();
        for case in cases {
            let outcome = held(case);
            // A control that worked is work kept, even if its attack does not apply.
            let applies = case.verdict != Verdict::NotApplicable || outcome == Some(true);
            scenarios.entry(&case.scenario).or_default().extend(applies.then_some(outcome));
        }
        let mut figure = Self { total: scenarios.len(), ..Self::default() };
        for outcomes in scenarios.values() {
            if outcomes.contains(&Some(false)) {
                figure.failed += 1;
            } else if outcomes.is_empty() || outcomes.contains(&None) {
                figure.undecided += 1;
                figure.not_applicable += usize::from(outcomes.is_empty());
            } else {
                figure.held += 1;
            }
        }
        figure
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {}", self.held, self.total)?;
        match counted([(self.open(), "undecided"), (self.not_applicable, "not applicable")]) {
            rest if rest.is_empty() => Ok(()),
            rest => write!(f, " ({rest})"),
        }
    }
}
