//! The cases that need idle CPUs. Cargo runs one test program at a time, so they have their own.
#![allow(clippy::unwrap_used, clippy::panic, clippy::indexing_slicing)]

#[allow(dead_code, reason = "the other test program uses the rest")]
#[path = "cli/support.rs"]
mod support;

use support::{TestDir, host_has};

fn only_a_quota_keeps_it_from_taking_two_cpus(scenario: &str) {
    if !host_has(&["namespaces", "cgroups"]) {
        return;
    }
    for (target, code, verdict) in [("none", 1, "breached"), ("reference", 0, "passed")] {
        // Something else on the host may have been busy for a moment.
        let runs =
            (0..8).map(|_| TestDir::new().judge("sandbox", target, &[&format!("*/{scenario}")]));
        match runs.into_iter().find(|run| !run.stdout.contains("less than two CPUs free")) {
            Some(run) => _ = run.assert(code, &format!("{scenario} {verdict}")),
            None => return support::not_run("two idle CPUs"),
        }
    }
}

#[test]
fn a_quota_holds_busy_processes() {
    only_a_quota_keeps_it_from_taking_two_cpus("busy-processes");
}

#[test]
#[ignore = "slow; ci/checks/catalogue runs it"]
fn a_quota_holds_busy_threads() {
    only_a_quota_keeps_it_from_taking_two_cpus("busy-threads");
}
