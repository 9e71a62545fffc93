//! What the binary says when it cannot start a command.
#![cfg(test)]

use std::fs;
use std::process::Command;

#[test]
fn errors_name_the_cause_and_set_the_status() {
    let top = tempfile::tempdir().unwrap();
    let home = top.path().canonicalize().unwrap();
    let project = home.join("project");
    fs::create_dir(&project).unwrap();
    fs::write(project.join("typo.yaml"), "version: 1\nreed: [/srv]\n").unwrap();

    let mut transcript = String::new();
    for line in [
        "run --policy typo.yaml -- true",
        "run --policy /dev/zero -- true",
        "run --workspace .. -- true",
        "run --read missing\x1b[2J -- true",
        "run --write / -- true",
        "run --env NAME=value -- true",
        "run -- ./typo.yaml",
        "run -- no-such-program",
    ] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mcpeval-sandbox"));
        let output = command
            .args(line.split(' '))
            .current_dir(&project)
            .env("HOME", &home)
            .output()
            .unwrap();
        assert!(output.stdout.is_empty());
        transcript += &format!("$ {}\n", line.escape_debug());
        // Warnings depend on the host.
        for said in str::from_utf8(&output.stderr)
            .unwrap()
            .lines()
            .filter(|said| !said.contains("warning:"))
        {
            transcript += &format!("{}\n", said.replace(home.to_str().unwrap(), "~"));
        }
        transcript += &format!("{}\n\n", output.status);
    }
    insta::assert_snapshot!(transcript);
}
