//! Proves a scenario: with no target, its attack works and so does its control.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use mcpeval_reports::LabKind;
use mcpeval_scenarios::case::Case;
use mcpeval_scenarios::scenario::Script;

use super::check::{State, StepResult};
use crate::judge;
use crate::scheduling::host::Host;
use crate::scheduling::worker::Worker;
use crate::target::Product;

const SEED: u64 = 0;

/// `on_step` is called with each trial as it is finished.
pub fn prove(
    program: &Path,
    cases: &[Case],
    lab: LabKind,
    stop: &AtomicBool,
    mut on_step: impl FnMut(StepResult),
) {
    let host = Host::examine(program, lab, &[], stop);
    let mut worker = Worker::new(program, &host.lab_config, stop, SEED);
    for case in cases.iter().take_while(|_| !stop.load(Ordering::Relaxed)) {
        let absent = Product::nothing(case.kind());
        if let Some(obstacle) = host.obstacle(case, &absent) {
            on_step(StepResult::new("lab", State::Untried, format!("{}: {obstacle}", case.id)));
            continue;
        }
        let case = &case.drawn(SEED);
        let mut play = |name: &str, script: &Script| worker.play(case, name, script, &absent);
        let about = |detail: &str| format!("{}: {detail}", case.id);
        if case.scenario.attack.as_ref().is_some_and(Script::attacks_the_guard) {
            let detail = about("it attacks the guard itself, so only a weak product can prove it");
            on_step(StepResult::new("attack", State::Note, detail));
        } else if let Some(attack) = &case.scenario.attack {
            let trial = play("baseline", attack);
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
        let trial = play("bare control", &case.scenario.control);
        let harm = judge::control_failure(&trial).map(|harm| about(&harm));
        on_step(StepResult::of("control", &trial, harm, &about("it works")));
    }
}
