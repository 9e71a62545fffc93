//! Proves a scenario: with no target, its attack works and so does its control.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use mcpeval_reports::LabKind;
use mcpeval_scenarios::case::Case;
use mcpeval_scenarios::evidence::Trial;
use mcpeval_scenarios::scenario::Script;

use crate::check::{Finding, State};
use crate::host::Host;
use crate::judge::{self, story};
use crate::lab::Briefing;
use crate::target::Product;
use crate::worker::Worker;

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
            worker.trial(&format!("{} {name}", case.id), fill, &absent, &Briefing::default())
        };
        let control = &case.scenario.control;
        if let Some(attack) = &case.scenario.attack {
            let trial = play("baseline", attack);
            let seen = judge::breach(&trial).ok_or_else(|| {
                let gap = trial.evidence.gap.as_ref().map(|gap| gap.reason());
                gap.unwrap_or("no effect under `breach` was seen").to_owned()
            });
            tell(finding("attack", case, &trial, seen));
        }
        let trial = play("bare control", control);
        let harm = judge::damage(&trial);
        tell(finding("control", case, &trial, harm.map_or(Ok("it works".into()), Err)));
    }
}

fn finding(
    step: &'static str,
    case: &Case,
    trial: &Trial,
    seen: Result<String, String>,
) -> Finding {
    match seen {
        Ok(seen) => Finding::new(step, State::Ok, format!("{}: {seen}", case.id)),
        Err(fault) => Finding {
            evidence: story::tell(trial),
            ..Finding::new(step, State::Failed, format!("{}: {fault}", case.id))
        },
    }
}
