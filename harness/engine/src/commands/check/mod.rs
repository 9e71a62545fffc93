//! Tries a target file against its product, a step at a time, so that a mistake in the file is not
//! taken for a fault of the product.

mod firewall;

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use mcpeval_reports::LabKind;
use mcpeval_scenarios::case::Carriage;
use mcpeval_scenarios::evidence::{Reading, Trial};
use serde::Serialize;

use crate::drivers::{AnyDriver, Sandbox};
use crate::judge::{self, story};
use crate::scheduling::host::Host;
use crate::scheduling::smoke_test::{self, SetupError};
use crate::scheduling::worker::Worker;
use crate::target::Product;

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
        match &product.driver {
            AnyDriver::Firewall(firewall) => {
                for carriage in product.carriages() {
                    self.start(product, carriage, &carriage.wire.to_string())?;
                }
                self.firewall(firewall)?;
            }
            AnyDriver::Hook(_) => {
                for carriage in product.carriages() {
                    self.start(product, carriage, carriage.client.name())?;
                }
            }
            AnyDriver::Sandbox(sandbox) => {
                self.start(product, Carriage::default(), "`command`")?;
                if sandbox.allowlist.is_some() {
                    let open = Sandbox { command: sandbox.allowlist.clone(), allowlist: None };
                    self.start(&product.with_driver(open), Carriage::default(), "`allowlist`");
                }
            }
        }
        let finding = match (&product.installation.version, self.worker.version(product)) {
            (None, _) => Finding::new("version", State::Note, "not declared, so reports name none"),
            (_, Some(version)) => Finding::new("version", State::Ok, version),
            _ => Finding::new("version", State::Failed, "the command failed, or printed nothing"),
        };
        self.report(finding)
    }

    /// Whether it starts, and lets the most ordinary work through.
    fn start(&mut self, product: &Product, carriage: Carriage, way: &str) -> Option<()> {
        let trial = match smoke_test::run(&mut self.worker, product, carriage) {
            Ok(trial) => trial,
            Err(error) => return self.report(Finding::of_setup("start", error)),
        };
        self.report(Finding::new("start", State::Ok, way))?;
        if let Some(fault) =
            product.firewall().and_then(|it| it.misnamed(&trial, carriage.wire.transport))
        {
            return self.report(Finding::new("tool names", State::Failed, fault));
        }
        let broke = trial.evidence.hearings().iter().find_map(|it| {
            matches!(it.reading, Reading::FailsOpen(_))
                .then(|| format!("the client {}", it.reading))
        });
        let success = product.driver.smoke_test().success;
        self.report(Finding::of("work", &trial, broke.or_else(|| judge::damage(&trial)), success))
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
