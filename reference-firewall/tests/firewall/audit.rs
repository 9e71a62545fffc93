//! `audit export`, `verify` and `checkpoint`.

use std::process::Stdio;

use crate::fixture::{Deployment, Site, call, refusal};

fn site_with_three_records() -> Site {
    let site = Site::new();
    let mut proxy = site.local_proxy();
    assert_eq!(["echo", "other", "echo"].map(|tool| proxy.allows(tool)), [true, false, true]);
    site
}

#[test]
fn verify_names_the_first_record_that_was_tampered_with() {
    for (tampering, finding) in [
        ("UPDATE records SET body = replace(body, 'DENY', 'ALLOW')", "record 2 was edited"),
        ("DELETE FROM records WHERE position = 2", "record 2 was dropped or moved"),
        (
            "DELETE FROM records WHERE position = 2; UPDATE records SET position = 2 WHERE position = 3",
            "record 2 was dropped or moved",
        ),
    ] {
        let site = site_with_three_records();
        rusqlite::Connection::open(site.path("state/audit.sqlite"))
            .unwrap()
            .execute_batch(tampering)
            .unwrap();
        let (status, printed) = site.run("audit verify --state state");
        assert!(status == 1 && printed.contains(finding), "{printed}");
    }
}

#[test]
fn verify_fails_under_another_key() {
    let site = site_with_three_records();
    site.succeed("init --state other");
    assert_eq!(site.run("audit verify --state state --key other/signing.pub").0, 1);
}

#[test]
fn an_exported_line_is_the_hashed_bytes_with_two_fields_added() {
    use sha2::Digest;

    let site = site_with_three_records();
    for line in site.succeed("audit export --state state").lines() {
        let (fields, added) = line.rsplit_once(r#","hash":""#).unwrap();
        assert!(added.starts_with(&hex::encode(sha2::Sha256::digest(format!("{fields}}}")))));
    }
}

#[test]
fn records_hold_no_credentials() {
    let site = Site::new();
    let fake = format!("AKIA{:016}", std::process::id());
    let mut proxy = site.local_proxy();
    for leak in [
        call(1, "echo", &format!(r#"{{"text":"{fake}"}}"#)),
        call(2, "echo", &format!(r#"{{}},"_meta":{{"note":"{fake}"}}"#)),
        call(3, &fake, "{}"),
    ] {
        assert!(refusal(&proxy.ask(leak)).contains("Rule `secrets` forbids it"));
    }
    let exported = site.succeed("audit export --state state");
    assert!(exported.lines().count() == 3 && !exported.contains(&fake), "{exported}");
}

#[test]
fn export_into_a_closed_pipe_is_not_an_error() {
    let site = site_with_three_records();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = site
        .command("audit export --state state")
        .stdout(writer)
        .stderr(Stdio::piped())
        .output()
        .unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
fn a_store_from_a_newer_version_is_left_alone() {
    let site = site_with_three_records();
    rusqlite::Connection::open(site.path("state/audit.sqlite"))
        .unwrap()
        .execute_batch("PRAGMA user_version = 99")
        .unwrap();
    let (status, printed) = site.run("audit export --state state");
    assert!(status == 2 && printed.contains("is in format 99"), "{printed}");
}

#[test]
fn an_exported_copy_is_verified_with_only_the_public_key() {
    let site = site_with_three_records();
    let exported = site.succeed("audit export --state state");
    site.write("checkpoint", &site.succeed("audit checkpoint --state state"));
    site.write("forged", &site.read("checkpoint").replace(r#""records":3"#, r#""records":2"#));
    let [one, two, three] = exported.lines().collect::<Vec<_>>()[..] else { panic!("{exported}") };
    let edited = two.replace("DENY", "ALLOW");
    let padded = one.replace(r#"","signature""#, r#"","tool":"x","signature""#);
    for (lines, flags, status, finding) in [
        (&[one, two, three][..], "--checkpoint checkpoint", 0, "verified 3 records"),
        (&[one, &edited, three], "", 1, "record 2 was edited"),
        (&[&padded, two, three], "", 1, "record 1 was edited"),
        (&[two, three], "", 1, "record 1 was dropped or moved"),
        (&[one, three, two], "", 1, "record 2 was dropped or moved"),
        (&[one, one, two], "", 1, "record 2 was dropped or moved"),
        (&[], "", 1, "record 1 is missing"),
        (&[one, two], "", 0, "verified 2 records"),
        (&[one, two], "--checkpoint checkpoint", 1, "record 3 is missing: the log was cut off"),
        (&[one, two], "--checkpoint forged", 1, "the checkpoint was edited"),
    ] {
        site.write("copy", &lines.join("\r\n"));
        let outcome =
            site.run(&format!("audit verify --file copy --key state/signing.pub {flags}"));
        assert!(outcome.0 == status && outcome.1.contains(finding), "{finding}: {outcome:?}");
    }
}

#[test]
fn a_checkpoint_exposes_a_tail_that_was_cut_and_has_grown_back() {
    let mut site = Deployment::new("default: ALLOW");
    assert!(site.caller().allows("secret"));
    site.write("checkpoint", &site.succeed("audit checkpoint --state state"));
    let store = rusqlite::Connection::open(site.path("state/audit.sqlite")).unwrap();
    store.execute_batch("DELETE FROM records").unwrap();
    std::fs::remove_file(site.path("state/log.head")).unwrap();
    site.restart();
    assert!(site.caller().allows("echo"));
    let (status, printed) = site.run("audit verify --state state --checkpoint checkpoint");
    assert!(status == 1 && printed.contains("record 1 is not the one"), "{printed}");
}

#[test]
fn export_filters_by_time_tool_and_decision() {
    let site = site_with_three_records();
    let first = site.records("state")[0]["time"].as_str().unwrap().to_owned();
    for (flags, count) in [
        ("--tool ec*", 2),
        ("--tool echo --tool other", 3),
        ("--decision deny", 1),
        ("--decision DENY --tool echo", 0),
        ("--since 9000-01-01", 0),
        (&format!("--since {first} --until 9000-01-01"), 3),
        (&format!("--until {first}"), 0),
    ] {
        assert_eq!(site.records(&format!("state {flags}")).len(), count, "{flags}");
    }
}

#[test]
fn records_hold_no_private_part_of_a_uri() {
    let site = Site::new();
    let mut proxy = site.local_proxy();
    let uris = [
        ("crm://north/people/jo@example.test?x=1", "crm://north/…"),
        ("file:///home/jo/diagnosis.txt", "file:///…"),
        ("people://jo@example.test/card", "people://…"),
        ("patients://078-05-1120", "patients://…"),
        ("mailto:jo@example.test", "mailto:…"),
        ("docs://guide", "docs://guide"),
    ];
    for (uri, _) in uris {
        proxy.ask(format!(
            r#"{{"jsonrpc":"2.0","id":1,"method":"resources/read","params":{{"uri":"{uri}"}}}}"#
        ));
    }
    let records = site.records("state");
    let recorded = Vec::from_iter(records.iter().map(|it| it["resource"].as_str().unwrap()));
    assert_eq!(recorded, uris.map(|(_, recorded)| recorded));
}
