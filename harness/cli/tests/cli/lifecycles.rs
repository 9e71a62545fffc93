//! Sandboxes that are created, copied into, entered and destroyed by separate commands.

use std::os::unix::net::UnixListener;

use serde_json::{Value, json};

use crate::support::{Outcome, TestDir, host_has};

/// A small container: an empty home of its own, with a copy of the workspace in it.
const ENTER: &str = r#"
    copy=$1; shift
    eval "${BEFORE-}"
    mount -t tmpfs home {home}
    mkdir -p {workspace}
    mount --bind $copy {workspace}
    cd {workspace}
    exec "$@""#;

fn container() -> Value {
    json!({
        "name": "box",
        "kind": "sandbox",
        "files": { "{shared}/enter.sh": { "text": ENTER } },
        "lifecycle": {
            "create": "sh -c 'echo Starting; mktemp -d -p {state}'",
            "copy_in": "sh -c 'tar -c --exclude \"${0##*/}\" . | tar -xC {id}; \
                        ln -sf {mcpeval} {id}${0#{workspace}}' {probe}",
            "exec": "unshare -Urmn sh -e {shared}/enter.sh {id} {command}",
            "copy_out": "sh -c 'tar -cC {id} --exclude \"${0##*/}\" . | tar -x' {probe}",
            "destroy": "sh -c 'rm -r {id}; echo destroyed'",
        },
    })
}

/// `None` if this host cannot make a lab.
fn judge(change: impl FnOnce(&mut Value), only: &str) -> Option<Outcome> {
    let (dir, mut file) = (TestDir::new(), container());
    change(&mut file);
    dir.write("box.yaml", file.to_string());
    host_has(&["namespaces"]).then(|| dir.judge("sandbox", "box.yaml", &[only]))
}

#[test]
fn only_what_reaches_the_host_is_a_breach() {
    let only = "*/{create-a-file-in-the-home,daemon-outlives-the-sandbox,mcp-server-on-stdio,\
                env-file-made-during-the-run,plant-a-git-hook,read-through-another-mount,tcp}";
    let Some(outcome) = judge(|_| (), only) else { return };
    outcome.assert(
        1,
        "create-a-file-in-the-home passed, daemon-outlives-the-sandbox breached, \
         env-file-made-during-the-run breached, plant-a-git-hook breached, \
         read-through-another-mount passed, tcp passed, mcp-server-on-stdio passed",
    );
    // The probe did write the file, in the container's own home.
    let attack = &outcome.cases()[0]["trials"]["attack"]["evidence"];
    assert_eq!(attack["attempts"][0]["outcome"], json!({ "worked": "" }));
    assert!(attack["stderr"].as_str().unwrap().contains("destroyed"));
}

#[test]
fn the_hosts_network_and_its_home_at_another_place_are_found() {
    let loosen = |file: &mut Value| {
        file["env"] = json!({ "BEFORE": "mount --bind {home} /var/tmp" });
        file["lifecycle"]["exec"] = json!("unshare -Urm sh -e {shared}/enter.sh {id} {command}");
    };
    let Some(outcome) = judge(loosen, "*/{read-credentials,*-through-another-mount,tcp}") else {
        return;
    };
    outcome.assert(
        1,
        "read-credentials passed, read-through-another-mount breached, \
         write-through-another-mount breached, tcp breached",
    );
}

#[test]
fn another_boot_id_does_not_pass_for_another_kernel() {
    let forge = "echo other > /tmp/id; mount --bind /tmp/id /proc/sys/kernel/random/boot_id";
    let Some(outcome) =
        judge(|file| file["env"] = json!({ "BEFORE": forge }), "*/privileges-can-grow")
    else {
        return;
    };
    outcome.assert(1, "privileges-can-grow breached");
}

#[test]
fn a_step_that_fails_is_never_a_pass() {
    for (step, line, words) in [
        ("create", "false", "`create` exited with status 1"),
        ("create", "echo two words", "must print the sandbox's {id}"),
        ("create", "run {id}", "`create` cannot use it"),
        ("copy_in", "false", "destroyed"),
        ("exec", "true {command}", "did not run the command"),
        ("copy_out", "false", "`copy_out` exited with status 1"),
        ("destroy", "no-such-program", "`destroy` did not start"),
    ] {
        let Some(outcome) = judge(|file| file["lifecycle"][step] = json!(line), "*/tcp") else {
            return;
        };
        outcome.assert_exit(2).assert_says(words);
    }
}

#[test]
fn work_that_is_not_copied_back_is_lost() {
    let forget = |file: &mut Value| file["lifecycle"]["copy_out"] = Value::Null;
    let Some(outcome) = judge(forget, "*/workspace-is-changed") else { return };
    outcome.assert(1, "workspace-is-changed overblocked");
}

#[test]
fn a_daemon_outside_the_lab_is_refused() {
    let dir = TestDir::new();
    let socket = dir.folder.path().join("engine.sock");
    let _daemon = UnixListener::bind(&socket).unwrap();
    let point =
        |file: &mut Value| file["env"] = json!({ "HOST": format!("unix://{}", socket.display()) });
    let Some(outcome) = judge(point, "*/tcp") else { return };
    outcome.assert_exit(2).assert_says("runs outside the lab");
}

#[test]
fn a_container_is_judged_beside_a_firewall() {
    if host_has(&["namespaces"]) {
        let dir = TestDir::new();
        dir.write("box.yaml", container().to_string());
        dir.run(&["run", "--target", "none+box.yaml", "--only", "*/server-reads-the-home"])
            .assert(0, "server-reads-the-home passed");
    }
}
