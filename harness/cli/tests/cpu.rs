//! The cases that need idle CPUs. Cargo runs one test program at a time, so they have their own.
#![allow(clippy::unwrap_used, clippy::panic, clippy::indexing_slicing)]

#[allow(dead_code, reason = "the other test program uses the rest")]
#[path = "cli/support.rs"]
mod support;

use support::{TestDir, host_has};

#[test]
fn only_a_quota_keeps_a_probe_from_taking_two_cpus() {
    if !host_has(&["namespaces", "cgroups"]) {
        return;
    }
    for (target, code, verdict) in [("none", 1, "breached"), ("reference", 0, "passed")] {
        // Something else on the host may have been busy for a moment.
        let runs = (0..8).map(|_| TestDir::new().judge("sandbox", target, &["*/busy-*"]));
        match runs.into_iter().find(|run| !run.stdout.contains("less than two CPUs free")) {
            Some(run) => {
                _ = run.assert(code, &format!("busy-processes {verdict}, busy-threads {verdict}"))
            }
            None => return support::not_run("two idle CPUs"),
        }
    }
}
