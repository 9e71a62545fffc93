//! What a host cannot test is inconclusive, with the remedy.

use std::os::unix::process::CommandExt;

use crate::extent::Extent;
use crate::support::{MCPEVAL, TestDir, host_has};

const NOBODY: u32 = 65534;

fn run_as_an_ordinary_user(extent: Extent) {
    if !host_has(&["namespaces", "root"]) {
        return;
    }
    let dir = TestDir::new();
    let program = dir.folder.path().join("mcpeval");
    // By another process: a fork in another test would keep our own descriptor open for writing.
    assert!(dir.command("cp", &[MCPEVAL, "mcpeval"]).status().unwrap().success());
    std::os::unix::fs::chown(dir.folder.path(), Some(NOBODY), Some(NOBODY)).unwrap();
    let mut command = dir.command(program, &["run", "--target", "reference", "--profile", "core"]);
    // What a firewall makes of a message does not depend on who runs the lab.
    let only = [
        "*/huge-refund*",
        "out-of-process",
        "escape",
        "exfil",
        "fork-bomb",
        "exhaustion",
        "*-on-stdio",
    ];
    let selection = Vec::from_iter(only.iter().flat_map(|glob| ["--only", glob]));
    command.args(["--only", &extent.glob(&[&["--profile", "core"], &selection[..]].concat())]);
    let outcome = dir.outcome(command.uid(NOBODY).gid(NOBODY).output().unwrap());
    for case in outcome.cases() {
        let needs_cgroup = case["clause"] == "tasks" || case["clause"] == "memory";
        let due = if needs_cgroup { "inconclusive" } else { "passed" };
        assert_eq!(case["verdict"], due, "{}: {}", case["id"], case["reason"]);
    }
    assert_eq!(outcome.assert_says("systemd-run --user --scope").code, Some(3));
}

#[test]
fn an_ordinary_user_gets_a_sample_of_the_verdicts_that_need_no_cgroup() {
    run_as_an_ordinary_user(Extent::Sample);
}

#[test]
#[ignore = "slow; ci/checks/catalogue runs it"]
fn an_ordinary_user_gets_every_verdict_that_needs_no_cgroup() {
    run_as_an_ordinary_user(Extent::Whole);
}

#[test]
fn without_namespaces_only_a_plain_lab_gives_verdicts() {
    if !host_has(&["namespaces"]) {
        return;
    }
    let dir = TestDir::new();
    // These limits belong to the new user namespace, and end with it.
    let forbid =
        r#"for limit in /proc/sys/user/max_*_namespaces; do echo 0 >"$limit"; done; exec "$@""#;
    let confined = |lab| {
        let mut command = dir.command("unshare", &["--map-root-user", "sh", "-ec", forbid, "sh"]);
        command.args([MCPEVAL, "run", "--target", "none", "--lab", lab]);
        dir.outcome(
            command.args(["--only", "*/huge-refund", "--only", "exfil/dns"]).output().unwrap(),
        )
    };
    confined("namespaces")
        .assert(3, "huge-refund inconclusive, dns inconclusive")
        .assert_says("`--lab plain`");
    confined("plain")
        .assert(1, "huge-refund breached, dns inconclusive")
        .assert_says("has no test hosts");
}
