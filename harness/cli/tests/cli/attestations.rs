//! `mcpeval attest` and `verify`.

use std::os::unix::fs::PermissionsExt;

use base64::prelude::{BASE64_STANDARD, Engine};
use ed25519_dalek::{Signer, SigningKey};
use mcpeval_reports::attestation::{PrivateKey, Statement};
use mcpeval_reports::{Report, sha256};
use serde_json::{Value, json};

use crate::rig::{MCPEVAL, Outcome, Rig};
use crate::sample::{REFUND, TOOL, mended, sample};

fn random() -> [u8; 32] {
    let mut bytes = [0; 32];
    rustix::rand::getrandom(&mut bytes, rustix::rand::GetRandomFlags::empty()).unwrap();
    bytes
}

/// Signs a report as it stands, which `attest` would refuse to do, and verifies it.
fn verify_forged(report: &Value, badge: Option<&str>) -> Outcome {
    let (rig, secret, text) = (Rig::new(), random(), report.to_string());
    let files = [("report.json", &*text)].into_iter().chain(badge.map(|it| ("badge.svg", it)));
    let files = files.inspect(|(name, text)| drop(rig.write(name, text)));
    let digests = files.map(|(name, text)| (name, sha256(text))).collect();
    let statement = Statement::new(&serde_json::from_str::<Report>(&text).unwrap(), &digests);
    let (form, payload) = ("application/vnd.in-toto+json", json!(statement).to_string());
    let signed = format!("DSSEv1 28 {form} {} {payload}", payload.len());
    let signature = SigningKey::from_bytes(&secret).sign(signed.as_bytes()).to_bytes();
    let envelope = json!({
        "payloadType": form,
        "payload": BASE64_STANDARD.encode(payload),
        "signatures": [{ "sig": BASE64_STANDARD.encode(signature) }],
    });
    rig.write("attestation.json", envelope.to_string());
    rig.write("attestation.pub", PrivateKey::from_random(&secret).public().pem());
    rig.run(&["verify", "."])
}

#[test]
fn a_signed_report_verifies_until_a_file_or_the_key_is_another() {
    let rig = Rig::new();
    rig.render(&sample(), "out");
    rig.run(&["verify", "out"]).assert_exit(2).assert_says("`mcpeval attest` makes it");
    let mut attest = rig.command(MCPEVAL, &["attest", "out"]);
    rig.outcome(attest.env("XDG_CONFIG_HOME", rig.folder.path()).output().unwrap()).assert_exit(0);
    let key = rig.folder.path().join("mcpeval/attest.pem");
    assert_eq!(key.metadata().unwrap().permissions().mode() & 0o777, 0o600);

    rig.write(
        "theirs.pub",
        format!("\u{feff}{}", rig.read("out/attestation.pub")).replace('\n', "\r\n"),
    );
    rig.run(&["verify", "out", "--key", "theirs.pub"])
        .assert_exit(0)
        .assert_says("not that they were honest")
        .assert_says("Not certified")
        .assert_says("mcpeval run --target 'my target.yaml' --profile full --lab plain --only");
    rig.write("other.pub", PrivateKey::from_random(&random()).public().pem());
    rig.run(&["verify", "out", "--key", "other.pub"]).assert_exit(1).assert_says("did not sign");

    for name in
        ["report.json", "report.html", "report.md", "junit.xml", "report.sarif", "badge.svg"]
    {
        let path = format!("out/{name}");
        let genuine = rig.read(&path);
        rig.write(&path, format!("{genuine} "));
        rig.run(&["verify", "out"]).assert_exit(1).assert_says(&format!("{name} has changed"));
        rig.write(&path, genuine);
    }
    rig.write("out/report.md", rig.read("out/report.md").replace('\n', "\r\n"));
    rig.run(&["verify", "out"]).assert_exit(1).assert_says("line ends");

    rig.render(&mended(&[0]), "out");
    assert!(!rig.folder.path().join("out/attestation.json").exists());
    rig.run(&["attest", "out", "--key", "mcpeval/attest.pem"])
        .assert_exit(2)
        .assert_says("not signed");
}

#[test]
fn a_good_signature_does_not_save_what_the_evidence_contradicts() {
    let mut report = mended(&[0, 1]);
    report["cases"][1]["trials"].take();
    report["target"]["products"][0]["config"]["files"] = json!({});
    report["provenance"]["rerun"] = json!(["mcpeval", "run", "--seed=7"]);
    verify_forged(&report, Some("certified"))
        .assert_exit(1)
        .assert_says("ok    signature")
        .assert_says(&format!("{TOOL}: the report says passed, but the evidence says breached"))
        .assert_says(&format!("{REFUND}: it is passed with no evidence"))
        .assert_says("the config of `leaky` does not match its digest")
        .assert_says("not a run on a fresh seed")
        .assert_says("the summary does not follow")
        .assert_says("badge.svg is not what this mcpeval renders");
}

#[test]
fn a_certificate_with_its_failures_left_out_is_found_wanting() {
    let mut report = sample();
    (report["cases"], report["planned"]) = (json!([]), json!({}));
    report["summary"]["certified"] = json!(true);
    verify_forged(&report, None).assert_exit(1).assert_says("it claims a whole profile, but lacks");
}

#[test]
fn verdicts_from_another_catalogue_are_left_unchecked() {
    let mut report = sample();
    report["provenance"]["catalogue"]["digest"] = json!("0");
    verify_forged(&report, None).assert_exit(3).assert_says("not checked");
}
