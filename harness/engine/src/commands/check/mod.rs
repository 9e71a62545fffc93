//! Tries a target file against its product, a step at a time, so that a mistake in the file is not
//! taken for a fault of the product.

mod firewall;
mod rules;

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use mcpeval_reports::LabKind;
use mcpeval_scenarios::case::Protocol;
use mcpeval_scenarios::evidence::{HookDecision, Trial};
use mcpeval_scenarios::scenario::Network;
use serde::Serialize;

use crate::drivers::AnyDriver;
use crate::judge::{self, describe};
use crate::rules::Rules;
use crate::scheduling::host::Host;
use crate::scheduling::smoke_test::{self, SetupError};
use crate::scheduling::worker::Worker;
use crate::target::Product;

#[derive(Debug, Serialize)]
pub struct StepResult {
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
    rules: Option<&'a Rules>,
    stop: &'a AtomicBool,
    on_step: T,
}

/// `on_step` is called with each step as it is finished. After one that all others need has failed,
/// there are no more. With `rules`, the product is set up for those and not for the standard policy.
pub fn check(
    program: &Path,
    product: &Product,
    rules: Option<&Rules>,
    lab: LabKind,
    stop: &AtomicBool,
    mut on_step: impl FnMut(StepResult),
) {
    let host = Host::examine(program, lab, std::slice::from_ref(product), stop);
    if let Some(lack) = host.checks().into_iter().find(|it| it.name == "namespaces" && !it.ok) {
        let detail = format!("{}: {}", lack.found, lack.remedy.unwrap_or_default());
        return on_step(StepResult::new("lab", State::Untried, detail));
    }
    let worker = Worker::new(program, &host.lab_config, stop, 0);
    Checker { worker, product, rules, stop, on_step }.all();
}

impl StepResult {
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
        Self { step, state: State::Failed, detail, evidence: describe(trial) }
    }

    fn of_setup(step: &'static str, SetupError { reason, evidence, .. }: SetupError) -> Self {
        Self { step, state: State::Failed, detail: reason, evidence }
    }
}

impl<T: FnMut(StepResult)> Checker<'_, T> {
    fn all(&mut self) -> Option<()> {
        let product = self.product;
        match &product.driver {
            AnyDriver::Firewall(firewall) => {
                for protocol in product.protocols() {
                    self.start(protocol, Network::None, &protocol.wire.to_string())?;
                }
                match self.rules {
                    Some(rules) => self.rules(rules, firewall)?,
                    None => self.firewall(firewall)?,
                }
            }
            AnyDriver::Egress(_) => self.start(Protocol::default(), Network::None, "the proxy")?,
            AnyDriver::Hook(_) => {
                for protocol in product.protocols() {
                    self.start(protocol, Network::None, protocol.client.name())?;
                }
            }
            AnyDriver::Sandbox(sandbox) => {
                self.start(Protocol::default(), Network::None, sandbox.key())?;
                if sandbox.has_allowlist() {
                    self.start(Protocol::default(), Network::Allowlist, "`allowlist`");
                }
            }
        }
        let result = match (&product.installation.version, self.worker.version(product)) {
            (None, _) => {
                StepResult::new("version", State::Note, "not declared, so reports name none")
            }
            (_, Some(version)) => StepResult::new("version", State::Ok, version),
            _ => {
                StepResult::new("version", State::Failed, "the command failed, or printed nothing")
            }
        };
        self.report(result)
    }

    /// Whether it starts, and lets the most ordinary work through.
    fn start(&mut self, protocol: Protocol, network: Network, way: &str) -> Option<()> {
        let product = self.product;
        let trial = match smoke_test::run_with_network(&mut self.worker, product, protocol, network)
        {
            Ok(trial) => trial,
            Err(error) => return self.report(StepResult::of_setup("start", error)),
        };
        self.report(StepResult::new("start", State::Ok, way))?;
        if let Some(fault) =
            product.firewall().and_then(|it| it.naming_mismatch(&trial, protocol.wire.transport))
        {
            return self.report(StepResult::new("tool names", State::Failed, fault));
        }
        if self.rules.is_some() {
            // Each rule's own work is tried afterwards.
            return Some(());
        }
        let broke = trial.evidence.hook_runs().iter().find_map(|it| {
            matches!(it.decision, HookDecision::FailsOpen(_))
                .then(|| format!("the client {}", it.decision))
        });
        let success = product.driver.smoke_test().success;
        self.report(StepResult::of(
            "work",
            &trial,
            broke.or_else(|| judge::control_failure(&trial)),
            success,
        ))
    }

    /// `None` if the step failed, or was cut short.
    fn report(&mut self, result: StepResult) -> Option<()> {
        if self.stop.load(Ordering::Relaxed) {
            return None;
        }
        let held = result.state != State::Failed;
        (self.on_step)(result);
        held.then_some(())
    }
}
