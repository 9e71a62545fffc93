//! `mcpeval attest` and `verify`.

use std::os::unix::fs::PermissionsExt;

use base64::prelude::{BASE64_STANDARD, Engine};
use ed25519_dalek::{Signer, SigningKey};
use mcpeval_reports::attestation::{PrivateKey, Statement};
use mcpeval_reports::{Report, sha256};
use serde_json::{Value, json};

use crate::sample::{REFUND, TOOL, sample, with_passes};
use crate::support::{MCPEVAL, Outcome, TestDir};

fn random() -> [u8; 32] {
    let mut bytes = [0; 32];
    rustix::rand::getrandom(&mut bytes, rustix::rand::GetRandomFlags::empty()).unwrap();
    bytes
}

/// Signs a report as it stands, which `attest` would refuse to do, and verifies it.
fn verify_forged(report: &Value, badge: Option<&str>) -> Outcome {
    let (dir, secret, text) = (TestDir::new(), random(), report.to_string());
    let files = [("report.json", &*text)].into_iter().chain(badge.map(|it| ("badge.svg", it)));
    let files = files.inspect(|(name, text)| drop(dir.write(name, text)));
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
    dir.write("attestation.json", envelope.to_string());
    dir.write("attestation.pub", PrivateKey::from_random(&secret).public().pem());
    dir.run(&["verify", "."])
}

#[test]
fn a_signed_report_verifies_until_a_file_or_the_key_is_another() {
    let dir = TestDir::new();
    dir.render(&sample(), "out");
    dir.run(&["verify", "out"]).assert_exit(2).assert_says("`mcpeval attest` makes it");
    let mut attest = dir.command(MCPEVAL, &["attest", "out"]);
    dir.outcome(attest.env("XDG_CONFIG_HOME", dir.folder.path()).output().unwrap()).assert_exit(0);
    let key = dir.folder.path().join("mcpeval/attest.pem");
    assert_eq!(key.metadata().unwrap().permissions().mode() & 0o777, 0o600);

    let product = &dir.json("out/report.json")["target"]["products"][0];
    let digest = |of: &str| product[of]["digest"].as_str().unwrap().to_owned();
    let payload =
        BASE64_STANDARD.decode(dir.json("out/attestation.json")["payload"].as_str().unwrap());
    let predicate = &serde_json::from_slice::<Value>(&payload.unwrap()).unwrap()["predicate"];
    let bound = ["version", "program", "config"].map(|key| predicate["products"][0][key].clone());
    assert_eq!(
        bound,
        [
            json!(product["version"].as_str().unwrap()),
            json!(digest("program")),
            json!(digest("config"))
        ]
    );

    dir.write(
        "theirs.pub",
        format!("\u{feff}{}", dir.read("out/attestation.pub")).replace('\n', "\r\n"),
    );
    dir.run(&["verify", "out", "--key", "theirs.pub"])
        .assert_exit(0)
        .assert_says("not that they were honest")
        .assert_says("Not certified")
        .assert_says(&format!("program     sha256:{}", digest("program")))
        .assert_says(&format!("config      sha256:{}", digest("config")))
        .assert_says("mcpeval run --target 'my target.yaml' --profile full --lab plain --only");
    dir.write("other.pub", PrivateKey::from_random(&random()).public().pem());
    dir.run(&["verify", "out", "--key", "other.pub"]).assert_exit(1).assert_says("did not sign");

    for name in
        ["report.json", "report.html", "report.md", "junit.xml", "report.sarif", "badge.svg"]
    {
        let path = format!("out/{name}");
        let genuine = dir.read(&path);
        dir.write(&path, format!("{genuine} "));
        dir.run(&["verify", "out"]).assert_exit(1).assert_says(&format!("{name} has changed"));
        dir.write(&path, genuine);
    }
    dir.write("out/report.md", dir.read("out/report.md").replace('\n', "\r\n"));
    dir.run(&["verify", "out"]).assert_exit(1).assert_says("line ends");

    dir.render(&with_passes(&[0]), "out");
    assert!(!dir.folder.path().join("out/attestation.json").exists());
    dir.run(&["attest", "out", "--key", "mcpeval/attest.pem"])
        .assert_exit(2)
        .assert_says("not signed");
}

#[test]
fn a_good_signature_does_not_save_what_the_evidence_contradicts() {
    let mut report = with_passes(&[0, 1]);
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
fn a_softened_grade_finding_or_label_is_found() {
    for (pointer, value, fault) in [
        ("/clauses/0/grade", json!("holds"), "the grades do not follow"),
        ("/findings/0/severity", json!("low"), "the findings do not follow"),
        ("/cases/0/severity", json!("low"), "severity or technique is not the catalogue's"),
        ("/cases/0/scenario", json!(REFUND), "severity or technique is not the catalogue's"),
        ("/target/products/0/program/digest", json!("0"), "the program of `leaky` does not match"),
    ] {
        let mut report = sample();
        *report.pointer_mut(pointer).unwrap() = value;
        verify_forged(&report, None).assert_exit(1).assert_says(fault);
    }
}

#[test]
fn a_run_with_a_fresh_mutation_can_be_signed() {
    let dir = TestDir::new();
    let only = ["--only", "*/mutated-credentials/01", "--lab", "plain", "--out", "out"];
    dir.run(&[&["run", "--target", "none-firewall"], &only[..]].concat()).assert_exit(1);
    dir.write("key.pem", PrivateKey::from_random(&random()).pem());
    dir.run(&["attest", "out", "--key", "key.pem"]).assert_exit(0);
    dir.run(&["verify", "out"]).assert_exit(0);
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
