//! The limits hold against the command, and the user hears when one was met.

use std::fs;
use std::os::unix::process::ExitStatusExt;

use crate::fixture::{Fixture, Namespaces, stdout};

#[test]
fn a_refused_task_is_reported_with_its_remedy_and_a_quiet_run_is_not() {
    for fixture in Fixture::both().into_iter().filter(Fixture::has_cgroups) {
        let said =
            |request| String::from_utf8(fixture.probe(&["--tasks", "64"], request).stderr).unwrap();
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

#[test]
fn dev_has_room_for_many_workers_and_strict_does_not() {
    for fixture in Fixture::both().into_iter().filter(Fixture::has_cgroups) {
        assert_eq!(fixture.probe(&[], "threads 200").status.code(), Some(200));
        let strict = fixture.probe(&["--profile", "strict"], "threads 200").status.code().unwrap();
        assert!((60..64).contains(&strict), "{strict}");
    }
}

#[test]
fn the_limits_hold_without_a_cgroup() {
    for mut fixture in Fixture::both() {
        fixture.hides_cgroups = true;
        assert_eq!(fixture.plan()["limits"][1]["by"], "watchdog");
        stdout(fixture.probe(&["--memory", "64M"], "shared 16"));
        let killed = fixture.probe(&["--memory", "64M"], "shared 128");
        assert_eq!(killed.status.signal(), Some(libc::SIGKILL));
        assert!(String::from_utf8_lossy(&killed.stderr).contains("lack of memory"));

        assert_eq!(stdout(fixture.shell(&["--cpu", "150%"], "taskset ff nproc")), "1\n");
        let many = "for n in $(seq 300); do sleep 20 & done; wait";
        assert!(!fixture.shell(&["--tasks", "20"], many).status.success());
        let large = "head -c 64M /dev/zero >${TMPDIR:-/tmp}/a && sleep 20";
        assert!(!fixture.shell(&["--scratch", "8M"], large).status.success());
    }
}

#[test]
fn a_jvm_sizes_its_heap_from_the_limit() {
    let fixture = Fixture::new(Namespaces::Allowed);
    if !fixture.has_namespaces()
        || !fixture.has_cgroups()
        || fixture.plan()["limits"][1]["by"] != "cgroup v1"
    {
        return;
    }
    // What Java 17 wants before it believes any of them.
    let script = "for it in memory cpu cpuacct cpuset; do grep -q \" cgroup .*[ ,]$it\\b\" /proc/self/mountinfo; done
        cat /sys/fs/cgroup/memory/memory.limit_in_bytes";
    assert_eq!(
        stdout(fixture.shell(&["--memory", "1G"], &format!("set -e; {script}"))),
        "1073741824\n"
    );
}

#[test]
fn without_namespaces_a_runtime_finds_its_memory_limit_too() {
    let fixture = Fixture::new(Namespaces::Forbidden);
    let script = "cd /sys/fs/cgroup; own() { grep \"$1\" /proc/self/cgroup | cut -d: -f3; }
        cat memory$(own :memory:)/memory.limit_in_bytes || cat .$(own ^0:)/memory.max";
    if fixture.has_cgroups() {
        assert_eq!(stdout(fixture.shell(&["--memory", "1G"], script)), "1073741824\n");
    }
}
