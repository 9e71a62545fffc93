//! Brings known failures up to date with a run.

use std::mem;

use super::Expectations;
use crate::{CaseReport, CaseSet, Expectation, Finding, Report, Verdict};

/// How new failures are written down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Listing {
    /// By finding where the run shows that this excuses nothing more than its cases, else by case.
    Shortest,
    Cases,
    Findings,
    Clauses,
}

impl Expectations {
    /// Takes on a run's failures and drops what no longer fails. What the run did not decide stays,
    /// and so does the reason of what fails as before.
    pub fn update(&mut self, report: &Report, listing: Listing) {
        for case in &report.cases {
            let (id, verdict) = (case.id.to_lowercase(), case.verdict);
            let is_decided = verdict == Verdict::Passed || verdict.is_failure();
            let has_changed = self.by_case.get(&id).is_some_and(|it| it.verdict != verdict);
            if (is_decided && has_changed) || case.is_fresh_mutation() {
                self.by_case.remove(&id);
            }
        }
        let sets = mem::take(&mut self.by_set).into_iter();
        let (by_set, kept) = sets.partition(|((set, verdict), _)| report.outdates(set, *verdict));
        self.by_set = kept;
        let outdated = Self { by_set, ..Self::default() };

        for finding in &report.findings {
            self.add(report, finding, listing, &outdated);
        }
        let by_clause = self.by_clause(report.cases.iter().map(|it| (&*it.id, it.clause)));
        for case in report.cases.iter().filter(|case| case.is_fresh_mutation()) {
            if case.verdict.is_failure() && !by_clause.contains_key(&(case.clause, case.verdict)) {
                let reason = format!("{}: some of the fresh mutations fail", case.clause);
                self.by_set.insert((CaseSet::mutations(case.clause), case.verdict), reason);
            }
        }
    }

    fn add(&mut self, report: &Report, finding: &Finding, listing: Listing, outdated: &Self) {
        let mut cases = report.cases_of(finding);
        cases.retain(|case| !case.is_fresh_mutation());
        let all = cases.len();
        cases.retain(|case| {
            !self.by_case.contains_key(&case.id.to_lowercase())
                && self.reason_of_set(case).is_none()
        });
        let Some(first) = cases.first() else { return };
        let reason = |case: &CaseReport| {
            let earlier = case.expected_reason().or(outdated.reason_of_set(case).map(|it| &**it));
            match (earlier, report.lacks(case.suite, case.clause)) {
                (Some(reason), _) => reason.to_owned(),
                (_, Some(grounds)) => format!("{} is not offered: {}", case.clause, grounds.trim()),
                _ => format!("{}: {}", case.clause, finding.title),
            }
        };
        let set = match listing {
            Listing::Shortest if all > 1 && cases.len() == all && is_exact(report, finding) => {
                Some(finding.id.clone())
            }
            Listing::Shortest | Listing::Cases => None,
            Listing::Findings => Some(finding.id.clone()),
            Listing::Clauses => Some(CaseSet { clause: finding.clause, cause: None }),
        };
        let verdict = finding.verdict;
        match set {
            Some(set) => self.by_set.extend([((set, verdict), reason(first))]),
            None => self.by_case.extend(cases.iter().map(|case| {
                (case.id.to_lowercase(), Expectation { verdict, reason: reason(case) })
            })),
        }
    }
}

/// Whether the finding's id covers no case that could yet turn into such a failure unseen.
fn is_exact(report: &Report, finding: &Finding) -> bool {
    let mut covered =
        report.cases.iter().filter(|case| finding.id.contains(case) && !case.is_fresh_mutation());
    report.ran_all_of(finding.clause)
        && covered.all(|case| [finding.verdict, Verdict::NotApplicable].contains(&case.verdict))
}
