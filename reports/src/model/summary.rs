//! The answer that a report gives: certified or not, attacks stopped, and work kept.

use std::collections::BTreeSet;

use mcpeval_scenarios::policy::{Clause, Profile};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Figure, Report, Verdict};
use crate::text::{cases, counted, joined};

/// The standard policy of mcpeval 0.1.0, whose reports have no digest of a program.
const FIRST_POLICY: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Summary {
    /// For the report's `profile`.
    pub certified: bool,
    /// Each thing that stands in the way of that, in a sentence.
    pub obstacles: Vec<String>,
    pub attacks_stopped: Figure,
    pub work_kept: Figure,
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
        self.summary.obstacles = self.obstacles();
        self.summary.certified = self.summary.obstacles.is_empty();
        self.assess();
    }

    /// Works out the totals, grades and findings. Whether the report certifies stays as it is, since
    /// that follows the rules of the release that made it.
    pub fn assess(&mut self) {
        self.summary.attacks_stopped = Figure::attacks(&self.cases);
        self.summary.work_kept = Figure::work(&self.cases);
        self.clauses = self.grades();
        self.findings = self.group_failures();
        let mut known = std::mem::take(&mut self.known_failures);
        for entry in &mut known {
            entry.outdated = self.outdates(&entry.id, entry.verdict);
        }
        self.known_failures = known;
    }

    /// "Certified for the core profile", or not.
    pub fn answer(&self) -> String {
        let never_does = self.provenance.rules.is_some() || self.profile == Profile::Quick;
        if never_does && !self.summary.certified {
            return "Not certified".to_owned();
        }
        let answer = if self.summary.certified { "Certified" } else { "Not certified" };
        format!("{answer} for the {} profile", self.profile)
    }

    /// What was tested: "core profile", or "rules of shop.yaml".
    pub fn subject(&self) -> String {
        match &self.provenance.rules {
            Some(rules) => format!("rules of {}", rules.path),
            None => format!("{} profile", self.profile),
        }
    }

    /// That none failed shows nothing until every case of the clause has run.
    fn holds(&self, clause: Clause) -> Option<bool> {
        if self.of(clause).any(|case| case.verdict == Verdict::Breached) {
            return Some(false);
        }
        let passed = self.of(clause).filter(|case| case.verdict == Verdict::Passed).count();
        (passed > 0 && self.planned.get(&clause) == Some(&passed)).then_some(true)
    }

    /// Every case has run, and none says anything of the clause. One that has no case for the
    /// transports or clients that a product declares is outside its certificate.
    fn is_unproven(&self, clause: Clause) -> bool {
        let is_lacking =
            self.product(clause.kind()).is_some_and(|it| it.lacks.contains_key(&clause));
        let mut own = self.of(clause).filter(|case| !case.is_layered());
        self.not_run(clause) == 0
            && (is_lacking || self.of(clause).next().is_some())
            && own.all(|case| case.verdict == Verdict::NotApplicable)
    }

    fn obstacles(&self) -> Vec<String> {
        if self.provenance.rules.is_some() {
            let own = "A run on your own rules never certifies: only the standard policy does.";
            let partial = "The run was interrupted, so this report is partial.";
            let all = [own].into_iter().chain(self.interrupted.then_some(partial));
            return all.map(str::to_owned).collect();
        }
        let mut found = Vec::new();
        let mut note = |stands: bool, obstacle: String| found.extend(stands.then_some(obstacle));
        note(self.interrupted, "The run was interrupted, so this report is partial.".to_owned());

        let failed = Vec::from_iter(self.cases.iter().filter(|case| case.verdict.is_failure()));
        let lacking = failed.iter().filter(|it| self.lacks(it.suite, it.clause).is_some()).count();
        let known = failed.iter().filter(|case| case.expected_reason().is_some()).count();
        let shares =
            counted([(lacking, "in clauses that are not offered"), (known, "as expected")]);
        let shares = Some(shares).filter(|it| !it.is_empty()).map(|it| format!(" ({it})"));
        note(
            !failed.is_empty(),
            format!("{} failed{}.", cases(failed.len()), shares.unwrap_or_default()),
        );
        let open = self.count(Verdict::Inconclusive);
        note(open > 0, format!("{} could not be decided.", cases(open)));

        // That clause's own cases may have passed, if the product does not decide alike each time.
        let charged = self.cases.iter().filter_map(|case| case.charged_to);
        let unseen = charged
            .filter(|it| self.profile.holds(*it) && failed.iter().all(|case| case.clause != *it));
        let unseen = joined(BTreeSet::from_iter(unseen));
        note(
            !unseen.is_empty(),
            format!("These clauses failed when other cases leaned on them: {unseen}."),
        );
        let unproven = joined(self.planned.keys().filter(|clause| self.is_unproven(**clause)));
        note(!unproven.is_empty(), format!("No case passed in these clauses: {unproven}."));
        note(
            self.target.products.iter().any(|it| it.real_client.is_some()),
            "A real client cannot play every case, so its runs do not certify.".to_owned(),
        );
        for product in self.target.products.iter().filter(|it| it.real_client.is_none()) {
            let files = product.program.as_ref().map(|program| program.files.len());
            note(
                files.map_or(self.policy > FIRST_POLICY, |count| count == 0),
                format!("The {}'s commands name no file, so its program is unknown.", product.kind),
            );
        }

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
        note(
            self.profile == Profile::Quick,
            "The quick profile plays no evasion, so it never certifies: run `core` next."
                .to_owned(),
        );
        note(!self.provenance.seed_drawn, "The seed was given, not drawn by the run.".to_owned());
        found
    }
}
