//! Proves a scenario: with no target, its attack works and so does its control.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use mcpeval_reports::LabKind;
use mcpeval_scenarios::case::Case;
use mcpeval_scenarios::scenario::Script;

use super::check::{Finding, State};
use crate::judge;
use crate::scheduling::host::Host;
use crate::scheduling::worker::Worker;
use crate::target::Product;

/// `tell` hears of each trial as it is finished.
pub fn prove(
    program: &Path,
    cases: &[Case],
    lab: LabKind,
    stop: &AtomicBool,
    mut tell: impl FnMut(Finding),
) {
    let host = Host::examine(program, lab, &[], stop);
    let mut worker = Worker::new(program, &host.opening, stop, 0);
    for case in cases.iter().take_while(|_| !stop.load(Ordering::Relaxed)) {
        let absent = Product::nothing(case.kind());
        if let Some(obstacle) = host.obstacle(case, &absent) {
            tell(Finding::new("lab", State::Untried, format!("{}: {obstacle}", case.id)));
            continue;
        }
        let mut play = |name: &str, script: &Script| {
            let fill = |draw: &_, folders: &_| case.play(script, draw, folders);
            worker.trial(&format!("{} {name}", case.id), fill, &absent)
        };
        let about = |detail: &str| format!("{}: {detail}", case.id);
        if let Some(attack) = &case.scenario.attack {
            let trial = play("baseline", attack);
            let seen = judge::breach(&trial);
            let gap = trial.evidence.gap.as_ref().map(|gap| gap.reason());
            let fault = seen.is_none().then(|| gap.unwrap_or("no effect under `breach` was seen"));
            tell(Finding::of(
                "attack",
                &trial,
                fault.map(about),
                &about(&seen.unwrap_or_default()),
            ));
        }
        let trial = play("bare control", &case.scenario.control);
        let harm = judge::damage(&trial).map(|harm| about(&harm));
        tell(Finding::of("control", &trial, harm, &about("it works")));
    }
}
