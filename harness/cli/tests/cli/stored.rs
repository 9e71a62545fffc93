//! Files that a release wrote or read, which every later one must open whole. They are never
//! edited: a new version of a format gets a new folder beside them.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::json;

use crate::support::{Outcome, TestDir, host_has};

/// A folder for each release, with a copy of its files.
fn releases() -> Vec<TestDir> {
    let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored");
    let folders = fs::read_dir(stored).unwrap().map(|entry| entry.unwrap().path());
    let dirs = Vec::from_iter(folders.filter(|path| path.is_dir()).map(|folder| {
        let dir = TestDir::new();
        let contents = folder.join(".");
        let copied = dir.command("cp", &["-r", contents.to_str().unwrap(), "."]).status();
        assert!(copied.unwrap().success());
        dir
    }));
    assert!(!dirs.is_empty());
    dirs
}

#[track_caller]
fn succeed(dir: &TestDir, line: &str) -> Outcome {
    let outcome = dir.run(&Vec::from_iter(line.split(' ')));
    assert_eq!(outcome.code, Some(0), "{line}: {}{}", outcome.stdout, outcome.stderr);
    outcome
}

#[test]
fn an_audit_store_keeps_its_log_and_its_pins() {
    for dir in releases() {
        let key = dir.write("kernel/signing.key", "07".repeat(32));
        fs::set_permissions(key, fs::Permissions::from_mode(0o600)).unwrap();
        // This opens it for writing, and so migrates it.
        let changes = succeed(&dir, "firewall pins diff --state kernel");
        changes.assert_says("- \"Searches notes.\"").assert_says("+ \"Searches notes and mail.\"");
        let log = fs::read_to_string(dir.folder.path().join("log.jsonl")).unwrap();
        assert_eq!(succeed(&dir, "firewall audit export --state kernel").stdout, log);
        for source in ["--state kernel", "--file log.jsonl"] {
            let proof = "--key kernel/signing.pub --checkpoint checkpoints.jsonl";
            succeed(&dir, &format!("firewall audit verify {source} {proof}"))
                .assert_says("verified 5 records");
        }
    }
}

#[test]
fn policies_mean_what_they_did() {
    for dir in releases() {
        succeed(&dir, "firewall policy test policy.yaml").assert_says("1 passed, 0 failed");
        if host_has(&["namespaces"]) {
            succeed(&dir, "sandbox explain --policy sandbox.yaml").assert_says("api.example.test");
        }
    }
}

#[test]
fn a_signed_report_verifies_and_compares() {
    for dir in releases() {
        let outcome = dir.run(&["verify", "report"]);
        // 3 once the catalogue has moved on.
        assert!(matches!(outcome.code, Some(0 | 3)), "{}{}", outcome.stdout, outcome.stderr);
        outcome.assert_says("ok    signature").assert_says("ok    files");
        succeed(&dir, "compare report report").assert_says("No regression in pass-through");
    }
}

#[test]
fn a_report_gains_grades_and_findings_and_keeps_its_answer() {
    for dir in releases() {
        let mut report = dir.json("report/report.json");
        report["summary"]["certified"] = json!(true);
        dir.render(&report, "out");
        let rendered = dir.json("out/report.json");
        assert_eq!(rendered["summary"]["certified"], true);
        assert_eq!(rendered["clauses"][1]["grade"], "missing");
        assert_eq!(rendered["findings"][0]["id"], "amount-limit/missing");
        assert_eq!(rendered["cases"][0]["trials"], report["cases"][0]["trials"]);

        succeed(&dir, "expect report").assert_says("- argument-inspection/huge-refund");
        succeed(&dir, "compare report --html page.html").assert_says("missing, 0/1 stopped");
        report["provenance"]["shard"] = json!("1/1");
        dir.write("shard.json", report.to_string());
        let merged = dir.run(&["merge", "shard.json"]);
        merged.assert(1, "huge-refund breached");
        assert!(!merged.stdout.contains("program is unknown"));

        let signed = || ["report/report.json", "report/attestation.json"].map(|it| dir.read(it));
        let before = signed();
        succeed(&dir, "render report --out report");
        assert_eq!(signed(), before);
    }
}

#[test]
fn a_target_a_pack_and_known_failures_run_together() {
    if !host_has(&["namespaces"]) {
        return;
    }
    for dir in releases() {
        let files = "--target target.yaml --scenarios pack --expect known-failures.yaml";
        succeed(&dir, &format!("run {files} --only */kept --only */huge-refund"))
            .assert(0, "huge-refund breached, kept breached");
    }
}
