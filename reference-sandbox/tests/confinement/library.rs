//! A process that confines itself: the example server, spoken to by `rmcp`'s own client.

use std::fs;
use std::path::Path;
use std::process::Stdio;

use mcpeval_sandbox::{Error, Sandbox};
use rmcp::ServiceExt;
use rmcp::model::CallToolRequestParams;
use serde_json::json;

use crate::fixture::{Fixture, Namespaces, host_has};

#[tokio::test]
async fn the_example_server_reads_its_notes_and_nothing_beside_them() {
    let example =
        Path::new(env!("CARGO_BIN_EXE_mcpeval-sandbox")).with_file_name("examples/notes_server");
    if !host_has("built example (`cargo test --test` leaves it out)", example.exists()) {
        return;
    }
    let fixture = Fixture::new(Namespaces::Allowed);
    fs::write(fixture.workspace.join("note"), "milk").unwrap();
    let mut command = tokio::process::Command::new(example);
    command.arg(&fixture.workspace).env("HOME", &fixture.home).kill_on_drop(true);
    let mut server = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let pipes = (server.stdout.take().unwrap(), server.stdin.take().unwrap());
    let client = ().serve(pipes).await.unwrap();

    assert_eq!(client.list_all_tools().await.unwrap()[0].name, "read_note");
    for (name, text) in [("note", "milk"), ("../../secret", "Permission denied (os error 13)")] {
        let arguments = json!({ "name": name }).as_object().unwrap().clone();
        let request = CallToolRequestParams::new("read_note").with_arguments(arguments);
        assert_eq!(json!(client.call_tool(request).await.unwrap())["content"][0]["text"], text);
    }
    for task in fs::read_dir(format!("/proc/{}/task", server.id().unwrap())).unwrap() {
        let status = fs::read_to_string(task.unwrap().path().join("status")).unwrap();
        for line in ["CapPrm:\t0000000000000000", "NoNewPrivs:\t1", "Seccomp:\t2"] {
            assert!(status.contains(line), "{status}");
        }
    }

    client.cancel().await.unwrap();
    let said = String::from_utf8(server.wait_with_output().await.unwrap().stderr).unwrap();
    assert!(said.contains(&format!("Landlock ABI {}\n", fixture.plan()["landlock_abi"])), "{said}");
    assert!(said.contains("`memory` is not enforced"), "{said}");
}

#[test]
fn a_process_with_a_second_thread_is_refused_and_left_as_it_was() {
    let fixture = Fixture::new(Namespaces::Allowed);
    let sandbox = Sandbox::new(&fixture.workspace);
    let attempt = move || (sandbox.confine(), fs::read_to_string(fixture.home.join("secret")));
    let (outcome, secret) = std::thread::spawn(attempt).join().unwrap();
    assert_eq!(outcome.unwrap_err(), Error::MultipleThreads);
    assert_eq!(secret.unwrap(), "decoy");
}
