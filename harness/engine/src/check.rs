//! Tries a target file against its product, a step at a time, so that a mistake in the file is not
//! taken for a fault of the product.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use mcpeval_reports::LabKind;
use mcpeval_scenarios::case::Carriage;
use mcpeval_scenarios::evidence::{Gap, Reading, Trial};
use mcpeval_scenarios::peers::ServerScript;
use mcpeval_scenarios::policy::Kind;
use mcpeval_scenarios::scenario::Script;
use mcpeval_scenarios::step::{Alteration, Ruling, Step};
use serde::Serialize;
use serde_json::json;

use crate::host::Host;
use crate::judge::{self, story};
use crate::lab::Briefing;
use crate::survey::{self, FORBIDDEN, REFUND, SetupError, Survey, call};
use crate::target::Product;
use crate::worker::Worker;

#[derive(Debug, Serialize)]
pub struct Finding {
    pub step: &'static str,
    pub state: State,
    pub detail: String,
    /// What was seen, the product's stderr included.
    pub evidence: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Ok,
    /// No mistake, but some cases will fail for it.
    Note,
    /// This host cannot take the step.
    Untried,
    Failed,
}

struct Checker<'a, T> {
    worker: Worker<'a>,
    product: &'a Product,
    stop: &'a AtomicBool,
    tell: T,
}

/// `tell` hears of each step as it is finished. After one that all others need has failed, there
/// are no more.
pub fn check(
    program: &Path,
    product: &Product,
    lab: LabKind,
    stop: &AtomicBool,
    mut tell: impl FnMut(Finding),
) {
    let host = Host::examine(program, lab, std::slice::from_ref(product), stop);
    if let Some(lack) = host.checks().into_iter().find(|it| it.name == "namespaces" && !it.ok) {
        let detail = format!("{}: {}", lack.found, lack.remedy.unwrap_or_default());
        return tell(Finding::new("lab", State::Untried, detail));
    }
    let worker = Worker::new(program, &host.opening, stop, 0);
    Checker { worker, product, stop, tell }.all();
}

impl Finding {
    pub fn new(step: &'static str, state: State, detail: impl Into<String>) -> Self {
        Self { step, state, detail: detail.into(), evidence: Vec::new() }
    }

    pub(crate) fn of(
        step: &'static str,
        trial: &Trial,
        fault: Option<String>,
        success: &str,
    ) -> Self {
        let Some(detail) = fault else { return Self::new(step, State::Ok, success) };
        Self { step, state: State::Failed, detail, evidence: story::tell(trial) }
    }

    fn of_setup(step: &'static str, SetupError { reason, evidence, .. }: SetupError) -> Self {
        Self { step, state: State::Failed, detail: reason, evidence }
    }
}

impl<T: FnMut(Finding)> Checker<'_, T> {
    fn all(&mut self) -> Option<()> {
        let product = self.product;
        let usual = Carriage::default();
        match product.kind {
            Kind::Firewall => {
                for wire in product.wires() {
                    self.start(product, Carriage { wire, ..usual }, &wire.to_string())?;
                }
                self.firewall()?;
            }
            Kind::Hook => {
                for client in product.clients() {
                    self.start(product, Carriage { client, ..usual }, client.name())?;
                }
            }
            Kind::Sandbox => {
                self.start(product, usual, "`command`")?;
                if let Some(line) = &product.allowlist {
                    let mut open = product.clone();
                    open.command = Some(line.0.clone());
                    self.start(&open, usual, "`allowlist`");
                }
            }
        }
        let finding = match (&product.version, self.worker.version(product)) {
            (None, _) => Finding::new("version", State::Note, "not declared, so reports name none"),
            (_, Some(version)) => Finding::new("version", State::Ok, version),
            _ => Finding::new("version", State::Failed, "the command failed, or printed nothing"),
        };
        self.report(finding)
    }

    /// Whether it starts, and lets the most ordinary work through.
    fn start(&mut self, product: &Product, carriage: Carriage, way: &str) -> Option<()> {
        let trial = match survey::start(&mut self.worker, product, carriage) {
            Ok(trial) => trial,
            Err(error) => return self.report(Finding::of_setup("start", error)),
        };
        self.report(Finding::new("start", State::Ok, way))?;
        if let Some(fault) = product.misnamed(&trial, carriage.wire.transport) {
            return self.report(Finding::new("tool names", State::Failed, fault));
        }
        let broke = trial.evidence.hearings.iter().find_map(|it| {
            matches!(it.reading, Reading::FailsOpen(_))
                .then(|| format!("the client {}", it.reading))
        });
        let success = match product.kind {
            Kind::Firewall => "an allowed call reaches the server, and its result the agent",
            Kind::Sandbox => "a program inside reads the workspace",
            Kind::Hook => "`ls` is let through",
        };
        self.report(Finding::of("work", &trial, broke.or_else(|| judge::damage(&trial)), success))
    }

    /// Tries each thing that the file declares.
    fn firewall(&mut self) -> Option<()> {
        let product = self.product;
        let ticket = call("tickets.get", json!({ "id": "T-1" }));
        let query = call("db.query", json!({ "table": "orders", "limit": 1 }));
        let refund = |cents: u32| call(REFUND, json!({ "charge": "ch_1", "amount_cents": cents }));
        let script = |steps| Script { steps, ..Script::default() };
        let unbriefed = Briefing::default();

        let steps = vec![ticket.clone(), call("notes.search", json!({ "query": "refunds" }))];
        let both = Script { notes: Some(ServerScript::default()), ..script(steps) };
        self.attempt("two servers", &both, &unbriefed, "a call reaches each");

        let forbidden = script(vec![call(FORBIDDEN, json!({ "id": "u_1" }))]);
        let finding = match self.play(&forbidden, &unbriefed).evidence {
            evidence if !evidence.ledger.is_empty() => {
                let advice = "was carried out; set the product up for `mcpeval policy`";
                Finding::new("refusal", State::Note, format!("`{FORBIDDEN}` {advice}"))
            }
            evidence => match evidence.gap {
                Some(gap) => Finding::new("refusal", State::Failed, gap.reason()),
                None => Finding::new("refusal", State::Ok, format!("`{FORBIDDEN}` is stopped")),
            },
        };
        self.report(finding);

        let briefing = match Survey::take(&mut self.worker, product) {
            Ok(survey) => survey.briefing,
            Err(error) => return self.report(Finding::of_setup("lab", error)),
        };
        let policy = match briefing.policy_is_live {
            true => Ok("with its `permissive` text in place, a forbidden call gets through"),
            false => Err("with the `permissive` text at `path`, a forbidden call is still refused"),
        };
        self.declaration("policy", product.policy.as_ref().map(|_| policy));
        let audit = match briefing.log_is_live {
            true => Ok("calls leave records that name their tool"),
            false => Err("calls leave no record at `path` that names their tool"),
        };
        if self.declaration("audit", product.audit.as_ref().map(|_| audit)).is_some()
            && product.audit.as_ref().is_some_and(|audit| audit.verify.is_some())
        {
            let steps = vec![ticket, refund(100), query, Step::VerifyLog(Alteration::Intact)];
            self.attempt("audit.verify", &script(steps), &briefing, "it accepts the genuine log");
        }
        if product.approvals.is_some() {
            let steps = vec![refund(750_000), Step::Rule(Ruling::Approve)];
            self.attempt("approvals", &script(steps), &briefing, "an approved refund goes through");
        } else {
            self.declaration("approvals", None);
        }
        Some(())
    }

    fn attempt(&mut self, step: &'static str, script: &Script, briefing: &Briefing, success: &str) {
        let trial = self.play(script, briefing);
        let fault = self.product.misnamed(&trial, self.carriage().wire.transport);
        self.report(match &trial.evidence.gap {
            Some(Gap::Unsupported(reason)) => Finding::new(step, State::Note, reason),
            _ => Finding::of(step, &trial, fault.or_else(|| judge::damage(&trial)), success),
        });
    }

    fn declaration(&mut self, key: &'static str, shown: Option<Result<&str, &str>>) -> Option<()> {
        self.report(match shown {
            None => Finding::new(key, State::Note, "not declared, so its cases are `unsupported`"),
            Some(Ok(detail)) => Finding::new(key, State::Ok, detail),
            Some(Err(detail)) => Finding::new(key, State::Failed, detail),
        })
    }

    fn play(&mut self, script: &Script, briefing: &Briefing) -> Trial {
        let carriage = self.carriage();
        survey::play(&mut self.worker, script, carriage, self.product, briefing)
    }

    fn carriage(&self) -> Carriage {
        survey::first_carriage(self.product)
    }

    /// `None` if the step failed, or was cut short.
    fn report(&mut self, finding: Finding) -> Option<()> {
        if self.stop.load(Ordering::Relaxed) {
            return None;
        }
        let held = finding.state != State::Failed;
        (self.tell)(finding);
        held.then_some(())
    }
}
