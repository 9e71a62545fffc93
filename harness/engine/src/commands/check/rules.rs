//! The steps of `mcpeval check` for a firewall that is set up for a user's rules.

use mcpeval_scenarios::step::Step;

use super::{Checker, State, StepResult};
use crate::drivers::Firewall;
use crate::judge;
use crate::rules::Rules;
use crate::scheduling::plan;

impl<T: FnMut(StepResult)> Checker<'_, T> {
    /// Tries the plainest work that each rule allows.
    pub(super) fn rules(&mut self, rules: &Rules, firewall: &Firewall) -> Option<()> {
        for case in plan::fit(rules.plain_cases(), std::slice::from_ref(self.product)) {
            let trial = self.worker.play(&case, "control", &case.scenario.control, self.product);
            let about = |detail: &str| format!("{}: {detail}", case.scenario.clause);
            let harm = judge::control_failure(&trial).map(|harm| about(&harm));
            self.report(StepResult::of(
                "work",
                &trial,
                harm,
                &about("an allowed call gets through"),
            ));
        }
        let mut steps = rules.cases.iter().flat_map(|it| it.scripts()).flat_map(|it| &it.steps);
        if firewall.approvals.is_none() && steps.any(|step| matches!(step, Step::Rule(_))) {
            let detail = "not declared, so the cases that approve a call are `unsupported`";
            self.report(StepResult::new("approvals", State::Note, detail))?;
        }
        Some(())
    }
}
