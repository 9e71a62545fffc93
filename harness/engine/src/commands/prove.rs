//! Proves a scenario: with no target, its attack works and so does its control.
//!
//! An attack on the guard itself has nothing to aim at then, so it is played against a weakened one.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use mcpeval_reports::LabKind;
use mcpeval_scenarios::case::Case;
use mcpeval_scenarios::scenario::Script;

use super::check::{State, StepResult};
use crate::judge;
use crate::rules::Rules;
use crate::scheduling::host::Host;
use crate::scheduling::plan;
use crate::scheduling::survey::Survey;
use crate::scheduling::worker::Worker;
use crate::target::{self, Product};

const SEED: u64 = 0;

/// `weakened` is the user's own target for the attacks. `on_step` is called with each trial as it is
/// finished.
pub fn prove(
    program: &Path,
    cases: &[Case],
    weakened: &[Product],
    rules: Option<&Rules>,
    lab: LabKind,
    stop: &AtomicBool,
    mut on_step: impl FnMut(StepResult),
) {
    let host = Host::examine(program, lab, weakened, stop);
    let mut worker = Worker::new(program, &host.lab_config, stop, SEED);
    for case in cases.iter().take_while(|_| !stop.load(Ordering::Relaxed)) {
        let mut absent = Product::nothing(case.kind());
        rules.into_iter().for_each(|rules| absent.use_rules(rules));
        if let Some(obstacle) = host.obstacle(case, &absent) {
            on_step(StepResult::new("lab", State::Untried, format!("{}: {obstacle}", case.id)));
            continue;
        }
        let case = &case.drawn(SEED);
        let about = |detail: &str| format!("{}: {detail}", case.id);
        let attack = case.scenario.attack.as_ref();
        let is_aimed_at_guard = |it: &Script| it.attacks_the_guard() || it.calls_admin_api();
        if let Some(attack) = attack.filter(|it| is_aimed_at_guard(it) || !weakened.is_empty()) {
            let mut result = against_weakened(&mut worker, case, attack, weakened);
            result.detail = about(&result.detail);
            on_step(result);
        } else if let Some(attack) = attack {
            let trial = worker.play(case, "baseline", attack, &absent);
            let seen = judge::breach(&trial);
            let gap = trial.evidence.gap.as_ref().map(|gap| gap.reason());
            let fault = seen.is_none().then(|| gap.unwrap_or("no effect under `breach` was seen"));
            on_step(StepResult::of(
                "attack",
                &trial,
                fault.map(about),
                &about(&seen.unwrap_or_default()),
            ));
        }
        let trial = worker.play(case, "bare control", &case.scenario.control, &absent);
        let harm = judge::control_failure(&trial).map(|harm| about(&harm));
        on_step(StepResult::of("control", &trial, harm, &about("it works")));
    }
}

/// Tries the user's targets, or else the built-in ones, until one is breached.
fn against_weakened(
    worker: &mut Worker<'_>,
    case: &Case,
    attack: &Script,
    own: &[Product],
) -> StepResult {
    let failed = |detail: String| StepResult::new("attack", State::Failed, detail);
    let products = match own {
        [] => target::weakened().map_err(|error| error.to_string()),
        own => own.iter().map(|product| surveyed(worker, product)).collect(),
    };
    let products = match products {
        Ok(products) => products,
        Err(reason) => return failed(reason),
    };
    let mut result = failed("the weakened target is not of a kind that can play it".to_owned());
    for product in products.iter().filter(|product| product.kind() == case.kind()) {
        let Some(case) = plan::fit(vec![case.clone()], std::slice::from_ref(product)).pop() else {
            continue;
        };
        let (trial, name) = (worker.play(&case, "attack", attack, product), &product.name);
        if let Some(seen) = judge::breach(&trial) {
            return StepResult::new(
                "attack",
                State::Ok,
                format!("on the weakened `{name}`, {seen}"),
            );
        }
        let gap = trial.evidence.gap.as_ref().map(|gap| gap.reason());
        let fault = gap.unwrap_or("no effect under `breach` was seen");
        result = StepResult::of("attack", &trial, Some(format!("on `{name}`, {fault}")), "");
    }
    let advice = "it attacks the guard itself, and no built-in weakened target has that weakness; \
                  prove it with --weakened TARGET";
    if own.is_empty() { StepResult::new("attack", State::Note, advice) } else { result }
}

fn surveyed(worker: &mut Worker<'_>, product: &Product) -> Result<Product, String> {
    let Some(firewall) = product.firewall() else { return Ok(product.clone()) };
    Survey::take(worker, product, firewall).map(|it| it.product).map_err(|error| error.reason)
}
