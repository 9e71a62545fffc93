//! A run's progress: a bar on a terminal, and elsewhere a line now and then.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use mcpeval_engine::commands::run::{Run, RunError};
use mcpeval_reports::Report;

use crate::console;

/// Often enough for a CI service that ends a silent job.
const LINE_INTERVAL: Duration = Duration::from_secs(15);

pub fn watch(run: &Run<'_>) -> Result<Report, RunError> {
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} cases, {elapsed}{msg}");
    let bar = ProgressBar::new(run.cases.len() as u64);
    bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    bar.enable_steady_tick(Duration::from_millis(250));
    let (running, ended) = mpsc::channel::<()>();
    let outcome = std::thread::scope(|scope| {
        let bar = &bar;
        scope.spawn(move || {
            while bar.is_hidden()
                && ended.recv_timeout(LINE_INTERVAL) == Err(RecvTimeoutError::Timeout)
            {
                let (done, all, time) =
                    (bar.position(), run.cases.len(), HumanDuration(bar.elapsed()));
                console::note(&format!("{done} of {all} cases after {time}{}", bar.message()));
            }
        });
        let mut failed = 0;
        let outcome = run.execute(|case| {
            if case.verdict.is_failure() {
                failed += 1;
                bar.set_message(format!(", {failed} failed"));
            }
            bar.inc(1);
        });
        drop(running);
        outcome
    });
    bar.finish_and_clear();
    outcome
}
