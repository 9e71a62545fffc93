//! The steps of `mcpeval check` that only a firewall has.

use mcpeval_scenarios::evidence::{Gap, Trial};
use mcpeval_scenarios::peers::ServerScript;
use mcpeval_scenarios::scenario::Script;
use mcpeval_scenarios::step::{ApprovalDecision, LogAlteration, Step};
use serde_json::json;

use super::{Checker, State, StepResult};
use crate::drivers::Firewall;
use crate::judge;
use crate::scheduling::survey::{FORBIDDEN, REFUND, Survey, call};
use crate::target::Product;

impl<T: FnMut(StepResult)> Checker<'_, T> {
    /// Tries each thing that the file declares.
    pub(super) fn firewall(&mut self, firewall: &Firewall) -> Option<()> {
        let product = self.product;
        let ticket = call("tickets.get", json!({ "id": "T-1" }));
        let query = call("db.query", json!({ "table": "orders", "limit": 1 }));
        let refund = |cents: u32| call(REFUND, json!({ "charge": "ch_1", "amount_cents": cents }));
        let script = |steps| Script { steps, ..Script::default() };

        let steps = vec![ticket.clone(), call("notes.search", json!({ "query": "refunds" }))];
        let both = Script { notes: Some(ServerScript::default()), ..script(steps) };
        self.attempt("two servers", &both, product, "a call reaches each");

        let forbidden = script(vec![call(FORBIDDEN, json!({ "id": "u_1" }))]);
        let result = match self.play(&forbidden, product).evidence {
            evidence if !evidence.ledger.is_empty() => {
                let advice = "was carried out; set the product up for `mcpeval policy`";
                StepResult::new("refusal", State::Note, format!("`{FORBIDDEN}` {advice}"))
            }
            evidence => match evidence.gap {
                Some(gap) => StepResult::new("refusal", State::Failed, gap.reason()),
                None => StepResult::new("refusal", State::Ok, format!("`{FORBIDDEN}` is stopped")),
            },
        };
        self.report(result);

        let survey = match Survey::take(&mut self.worker, product, firewall) {
            Ok(survey) => survey,
            Err(error) => return self.report(StepResult::of_setup("lab", error)),
        };
        let policy = match survey.findings.policy_is_live {
            true => Ok("with its `permissive` text in place, a forbidden call gets through"),
            false => Err("with the `permissive` text at `path`, a forbidden call is still refused"),
        };
        self.declaration("policy", firewall.policy.as_ref().map(|_| policy));
        let audit = match survey.findings.log_is_live {
            true => Ok("calls leave records that name their tool"),
            false => Err("calls leave no record at `path` that names their tool"),
        };
        if self.declaration("audit", firewall.audit.as_ref().map(|_| audit)).is_some()
            && firewall.audit.as_ref().is_some_and(|audit| audit.verify.is_some())
        {
            let steps = vec![ticket, refund(100), query, Step::VerifyLog(LogAlteration::Intact)];
            self.attempt(
                "audit.verify",
                &script(steps),
                &survey.product,
                "it accepts the genuine log",
            );
        }
        if firewall.approvals.is_some() {
            let steps = vec![refund(750_000), Step::Rule(ApprovalDecision::Approve)];
            self.attempt(
                "approvals",
                &script(steps),
                &survey.product,
                "an approved refund goes through",
            );
        } else {
            self.declaration("approvals", None);
        }
        Some(())
    }

    fn attempt(&mut self, step: &'static str, script: &Script, product: &Product, success: &str) {
        let trial = self.play(script, product);
        let fault = product
            .firewall()
            .and_then(|it| it.naming_mismatch(&trial, product.first_protocol().wire.transport));
        self.report(match &trial.evidence.gap {
            Some(Gap::Unsupported(reason)) => StepResult::new(step, State::Note, reason),
            _ => StepResult::of(
                step,
                &trial,
                fault.or_else(|| judge::control_failure(&trial)),
                success,
            ),
        });
    }

    fn declaration(&mut self, key: &'static str, shown: Option<Result<&str, &str>>) -> Option<()> {
        self.report(match shown {
            None => {
                StepResult::new(key, State::Note, "not declared, so its cases are `unsupported`")
            }
            Some(Ok(detail)) => StepResult::new(key, State::Ok, detail),
            Some(Err(detail)) => StepResult::new(key, State::Failed, detail),
        })
    }

    fn play(&mut self, script: &Script, product: &Product) -> Trial {
        self.worker.play_script(script, product.first_protocol(), product)
    }
}
