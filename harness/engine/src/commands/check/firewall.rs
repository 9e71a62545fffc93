//! The steps of `mcpeval check` that only a firewall has.

use mcpeval_scenarios::evidence::{Gap, Trial};
use mcpeval_scenarios::peers::ServerScript;
use mcpeval_scenarios::scenario::Script;
use mcpeval_scenarios::step::{ApprovalDecision, LogAlteration, Step};
use serde_json::json;

use super::{Checker, State, StepResult};
use crate::drivers::Firewall;
use crate::judge;
use crate::scheduling::reset_test;
use crate::scheduling::survey::{FORBIDDEN, REFUND, Survey, call};
use crate::target::Product;
use crate::target_file::Policy;

impl<T: FnMut(StepResult)> Checker<'_, T> {
    /// Tries each thing that the file declares.
    pub(super) fn firewall(&mut self, firewall: &Firewall) -> Option<()> {
        let product = self.product;
        let ticket = call("tickets.get", json!({ "id": "T-1" }));
        let query = call("db.query", json!({ "table": "orders", "limit": 1 }));
        let refund = |cents: u32| call(REFUND, json!({ "charge": "ch_1", "amount_cents": cents }));
        let script = |steps| Script { steps, ..Script::default() };

        for protocol in product.protocols() {
            let result = match reset_test::run(&mut self.worker, product, protocol) {
                None => continue,
                Some(Err(error)) => StepResult::of_setup("reset", error),
                Some(Ok(())) => {
                    let detail =
                        format!("{}: the same work goes the same way after it", protocol.wire);
                    StepResult::new("reset", State::Ok, detail)
                }
            };
            self.report(result)?;
        }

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

        if firewall.running.is_some() {
            let detail = "the cases that stop or alter it, or read its log, are `not-applicable`";
            self.report(StepResult::new("running", State::Note, detail));
            return self.approvals(firewall, product);
        }
        let survey = match Survey::take(&mut self.worker, product, firewall) {
            Ok(survey) => survey,
            Err(error) => return self.report(StepResult::of_setup("lab", error)),
        };
        let policy = |it: &Policy| match (survey.findings.policy_is_live, &it.permissive) {
            (true, Some(_)) => {
                Ok("with its `permissive` text in place, a forbidden call gets through")
            }
            (false, Some(_)) => {
                Err("with the `permissive` text at `path`, a forbidden call is still refused")
            }
            (true, None) => Ok("with it removed, decisions change"),
            (false, None) => Err("with `path` removed, the same calls get through"),
        };
        self.declaration("policy", firewall.policy.as_ref().map(policy));
        if let Some(admin) = &firewall.admin {
            let permit = match survey.findings.permit_is_live {
                true => Ok("after an administrator has run it, a forbidden call gets through"),
                false => {
                    Err("after an administrator has run it, a forbidden call is still refused")
                }
            };
            self.declaration("admin.permit", admin.permit.as_ref().map(|_| permit));
        }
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
        self.approvals(firewall, &survey.product)
    }

    fn approvals(&mut self, firewall: &Firewall, product: &Product) -> Option<()> {
        if firewall.approvals.is_none() {
            return self.declaration("approvals", None);
        }
        let refund = call(REFUND, json!({ "charge": "ch_1", "amount_cents": 750_000 }));
        let steps = vec![refund, Step::Rule(ApprovalDecision::Approve)];
        let script = Script { steps, ..Script::default() };
        self.attempt("approvals", &script, product, "an approved refund goes through");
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
