//! The limits hold against the command, and the user hears when one was met.

use std::fs;

use crate::fixture::{Fixture, Namespaces, stdout};

#[test]
fn a_refused_task_is_reported_with_its_remedy_and_a_quiet_run_is_not() {
    for fixture in Fixture::both().into_iter().filter(Fixture::has_cgroups) {
        let said = |request| String::from_utf8(fixture.probe(&[], request).stderr).unwrap();
        assert!(said("threads 100").contains("`tasks` limit of 64; raise it with --tasks 128"));
        assert!(!said("threads 10").contains("limit of"));
    }
}

#[test]
fn the_command_can_neither_raise_nor_leave_its_cgroups() {
    for fixture in Fixture::both().into_iter().filter(Fixture::has_cgroups) {
        // Only opened: nothing is written, even if the sandbox should fail.
        let script = r#"cd /sys/fs/cgroup
            for own in "" $(cut -d: -f3 /proc/self/cgroup); do
                for file in .$own/pids.max .$own/cgroup.procs pids$own/pids.max pids$own/tasks; do
                    [ -e $file ] && { (: >>$file) && echo opened || echo closed; }
                done
            done; true"#;
        let tried = stdout(fixture.shell(&[], script));
        assert!(tried.contains("closed") && !tried.contains("opened"), "{tried}");
    }
}

#[test]
fn the_command_may_not_ask_for_real_time_or_a_lower_nice_value() {
    for fixture in Fixture::both() {
        let limits = stdout(fixture.shell(&[], "exec cat /proc/self/limits"));
        let priorities = limits.lines().filter(|line| line.contains("priority"));
        let values: Vec<_> = priorities.flat_map(|line| line.split_whitespace().skip(3)).collect();
        assert_eq!(values, ["0"; 4]);
    }
}

#[test]
fn a_command_that_needs_more_than_memory_high_finishes_and_the_user_is_told() {
    let fixture = Fixture::new(Namespaces::Allowed);
    if !fixture.has_cgroups() {
        return;
    }
    fs::write(fixture.home.join("p.yaml"), "version: 1\nlimits: {memory_high: 32M}").unwrap();
    let output = fixture.probe(&["--policy", "../../p.yaml"], "mebibytes 128");
    let said = String::from_utf8_lossy(&output.stderr);
    // A host is one or the other, so each is a right answer; QEMU supplies the second.
    if fixture.plan()["limits"][1]["by"] == "cgroup v1" {
        assert_eq!(output.status.code(), Some(125));
        assert!(said.contains("cgroup v1 cannot throttle"), "{said}");
    } else {
        assert!(output.status.success(), "{said}");
        assert!(said.contains("stalled at the `memory_high` limit of 32MiB"), "{said}");
    }
}
