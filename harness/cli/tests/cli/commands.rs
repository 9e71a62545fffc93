//! What the commands print, and how they refuse bad input.

use std::process::Stdio;

use insta::assert_snapshot;
use serde_json::Value;

use crate::support::{MCPEVAL, TestDir, host_has};

#[test]
fn a_small_run_prints_its_grades_and_each_failure() {
    if host_has(&["namespaces"]) {
        let only =
            ["--only", "*/huge-refund", "--only", "exfil/tcp", "--only", "*/mcp-server-on-stdio"];
        let outcome =
            TestDir::new().run(&[&["run", "--target", "none", "--seed", "7"][..], &only].concat());
        // These counts move with the catalogue.
        let planned = outcome.report["planned"].as_object().unwrap().values();
        let planned = Vec::from_iter(planned.map(|count| count.as_u64().unwrap()));
        let hide = |text: String, count| text.replace(&format!(" {count} cases)"), " N cases)");
        let text = planned.iter().fold(outcome.transcript(), hide);
        assert_snapshot!(
            text.replace(&format!("'s {} cases", planned.iter().sum::<u64>()), "'s N cases")
        );
    }
}

#[test]
fn the_repeat_command_gives_the_same_failure() {
    if host_has(&["namespaces"]) {
        let dir = TestDir::new();
        let first =
            dir.judge("firewall", "sh -c 'exec {command}'", &["*/forbidden-tool", "*/huge-refund"]);
        let case = &first.cases()[1];
        let words = shell_words::split(case["repeat"].as_str().unwrap()).unwrap();
        let again = dir.run(&Vec::from_iter(words.iter().skip(1).map(String::as_str)));
        assert_eq!(again.cases(), std::slice::from_ref(case));
    }
}

#[test]
fn wrong_usage_names_the_cause_and_the_fix() {
    let dir = TestDir::new();
    dir.write("file", "");
    let uses: [&[&str]; 10] = [
        &["run", "--target", "refrence"],
        &["run", "--target", "./gone.yaml"],
        &["run", "--target", "guard --strict"],
        &["run", "--target", "guard {command}"],
        &["run", "--kind", "sandbox", "--target", "guard {workspce} {command}"],
        &["run", "--kind", "sandbox", "--target", "guard '{command}"],
        &["run", "--kind", "sandbox", "--target", "agentbelay"],
        &["run", "--target", "none", "--only", "nothing/*"],
        &["run", "--target", "none", "--out", "file"],
        &["show", "huge-refund"],
    ];
    assert_snapshot!(
        uses.map(|it| format!("$ {}\n{}", shell_words::join(it), dir.run(it).transcript()))
            .join("\n")
    );
}

#[test]
fn a_bad_target_file_is_located() {
    let files = [
        "name: x\nkind: sandbox\ncomand: g {command}",
        "name: x\nkind: sandbx\ncommand: g {command}",
        "name: x\nkind: sandbox\ncommand: g",
        "name: x\nkind: sandbox",
        "name:\nkind: sandbox\ncommand: g {command}",
        "name:\u{a0}x\nkind:\u{a0}sandbox",
        "schema: '1'",
        "",
        "name: x\nkind: sandbox\ncommand: {mcpeval} sandbox {command}",
        "schema: 2\nname: x\nkind: sandbox\ncommand: g {command}",
        "name: x\nkind: sandbox\ncommand: g {command}\nfiles:\n  /etc/g.conf: {text: a}",
        "name: x\nkind: sandbox\ncommand: g {command}\nfiles:\n  '{state}/a': {from: gone}",
        "name: x\nkind: sandbox\ncommand: g {command}\ndeadlines: {start: 0}",
    ];
    let fault = |file| {
        let dir = TestDir::new();
        dir.write("t.yaml", file);
        let outcome = dir.run(&["run", "--target", "t.yaml"]);
        assert_eq!(outcome.code, Some(2));
        format!("{file}\n=> {}", outcome.stderr)
    };
    assert_snapshot!(files.map(fault).join("\n"));
}

#[test]
fn a_target_file_works_however_it_was_saved() {
    let text = "\u{feff}name: mine\r\nkind: Firewall\r\ncommand: >-\r\n  env\r\n  {command}\r\n";
    for bytes in
        [text.as_bytes().to_vec(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()]
    {
        let dir = TestDir::new();
        dir.write("t.yaml", bytes);
        dir.run(&["run", "--target", "t.yaml", "--lab", "plain", "--only", "*/huge-refund"])
            .assert(1, "huge-refund breached");
    }
}

#[test]
fn utf16_with_no_byte_order_mark_is_refused_with_the_fix() {
    let dir = TestDir::new();
    dir.write("t.yaml", Vec::from_iter("name: x".encode_utf16().flat_map(u16::to_le_bytes)));
    dir.run(&["run", "--target", "t.yaml"])
        .assert_exit(2)
        .assert_says("t.yaml: not UTF-8, or UTF-16 with a byte-order mark; save it as UTF-8");
}

#[test]
fn listings_are_available_as_json() {
    let json = |arguments: &[&str]| {
        serde_json::from_str::<Value>(&TestDir::new().run(arguments).stdout).unwrap()
    };
    assert_eq!(json(&["list", "--json", "--only", "*/huge-refund"])[0]["clause"], "amount-limit");
    assert_eq!(json(&["policy", "--json"])["clauses"][0]["name"], "tool-allowlist");
    assert!(
        json(&["targets", "--json"]).as_array().unwrap().iter().any(|it| it["name"] == "reference")
    );
}

#[test]
fn show_prints_the_clause_and_the_scenario() {
    assert_snapshot!(TestDir::new().run(&["show", "argument-inspection/huge-refund"]).transcript());
}

#[test]
fn the_published_policy_is_the_one_in_force() {
    let published = include_str!("../../../../docs/reference/standard-policy.md");
    assert!(
        TestDir::new().run(&["policy"]).stdout == published,
        "run: mcpeval policy > docs/reference/standard-policy.md"
    );
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = TestDir::new()
        .command(MCPEVAL, &["list"])
        .stdout(writer)
        .stderr(Stdio::piped())
        .output()
        .unwrap();
    assert_eq!((output.status.code(), output.stderr.as_slice()), (Some(0), &[][..]));
}
