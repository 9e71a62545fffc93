//! The policy's table of services, and whose process a signal would reach.

use std::process::{Command, Stdio};

use firewall_base::clock::Time;
use firewall_policy::{CODING_PROFILE, Policy};
use firewall_protocol::analysis::Effect;
use firewall_protocol::analysis::history::{Fact, History, LazyHistory};
use firewall_protocol::analysis::places::{CodingLists, ResolvedFolders};
use firewall_protocol::analysis::services::{Meaning, Subject};
use firewall_wire::json::Json;
use serde_json::json;

use super::Fixture;
use crate::commands::Registry;

const OWN_FAMILY: &str = "
extends: coding
coding:
  services:
    - programs: shopctl
      stops: [tenant purge|wipe, sync --env prod*]
      unless: --plan
      reason: It removes a tenant's orders.
    - { programs: shopctl sql, language: sql, reason: It runs SQL. }
    - { language: sql, stops: drop view, reason: Reports read our views. }
    - { language: sql, allows: truncate staging_*, reason: Each import fills them again. }
    - { programs: docker, allows: compose down -p test*, reason: Tests make their own data. }
    - { programs: psql, allows: -d|--dbname *_test, reason: Tests make their own data. }
    - { programs: npm, allows: run db:reset $, reason: It resets a local copy. }
";

#[test]
fn a_policy_adds_a_family_and_exceptions() {
    let fixture = Fixture::with_policy(OWN_FAMILY);
    for (command, rule) in [
        ("sudo shopctl --region north tenant wipe 7", "destroy-service"),
        ("shopctl sync --env=production", "destroy-service"),
        (
            "shopctl sync --env staging; shopctl tenant purge --plan; shopctl note tenant purge",
            "pass",
        ),
        ("echo 'drop table a' | shopctl sql", "destroy-service"),
        ("shopctl note 'drop table a'", "pass"),
        ("mysql -e 'drop view a'", "destroy-service"),
        ("mysql -e 'truncate staging_a'", "pass"),
        ("mysql -e 'truncate staging_a; truncate a'", "destroy-service"),
        ("docker compose -p test1 down -v", "pass"),
        ("docker compose -p test1 -p shop down -v", "destroy-service"),
        ("psql --dbname=shop_test -c 'drop table a'", "pass"),
        ("psql -d shop -c 'drop table a'", "destroy-service"),
        ("cd backend && npm run db:reset", "pass"),
        ("cd backend && npm run orm migrate reset", "destroy-service"),
    ] {
        assert_eq!(fixture.shell(command), rule, "{command}");
    }
    let ruling = fixture.ruling("shell", &json!({"command": "shopctl tenant purge"}));
    assert!(ruling.reason.contains("It removes a tenant's orders."), "{}", ruling.reason);
}

#[test]
fn mistakes_in_an_entry_are_named() {
    for (entry, cause) in [
        ("programs: a, stops: b", "`reason` is missing"),
        ("programs: a, stop: b, reason: c", "unknown key `stop`"),
        ("stops: b, reason: c", "`programs` is missing"),
        ("programs: a, reason: c", "`stops` or `allows` is missing"),
        ("programs: a, stops: b, allows: b, reason: c", "either `stops` or `allows`"),
        ("programs: a, allows: b, unless: b, reason: c", "`unless` goes with `stops`"),
        ("programs: a, language: sql, stops: b, reason: c", "either for `programs` or"),
        ("programs: a, language: cql, reason: c", "unknown language"),
        ("programs: a, stops: b, does: wipe, reason: c", "unknown effect of a service"),
        ("programs: /bin/a, stops: b, reason: c", "not the name of a program"),
        ("programs: 'a, d', stops: b, reason: c", "not the name of a program"),
        ("programs: a b, stops: b, reason: c", "more than the name"),
        ("programs: a, stops: [], reason: c", "at least one"),
        ("programs: a, stops: '', reason: c", "is empty"),
        ("programs: a, stops: a b, reason: c", "starts with the program's name"),
        ("programs: a, stops: b | d, reason: c", "one side of a `|`"),
        ("programs: a, stops: b|-d, reason: c", "mixes options"),
        ("programs: a, stops: -d|b, reason: c", "mixes options"),
        ("programs: a, stops: b $ d, reason: c", "follows `$`"),
        ("programs: a, stops: b –force, reason: c", "typographic dash"),
        ("programs: a, stops: 'b, d', reason: c", "need brackets"),
        ("programs: a, stops: b; d, reason: c", "shell syntax"),
    ] {
        let policy = format!("extends: coding\ncoding: {{services: [{{{entry}}}]}}");
        let error = Policy::parse(&policy).err().unwrap().to_string();
        assert!(error.starts_with("2:") && error.contains(cause), "{entry}: {error}");
    }
}

#[test]
fn each_entry_of_the_profile_stops_a_labelled_command() {
    let (fixture, registry) = (Fixture::new(), Registry::standard());
    let lines = include_str!("../../../../tests/commands/services.txt").lines();
    let used = Vec::from_iter(lines.flat_map(|line| fixture.findings(line, &registry).services));
    let policy = Policy::parse(CODING_PROFILE).unwrap();
    let unused = policy.lists().services.iter().enumerate().filter_map(|(at, entry)| {
        let name = match &entry.subject {
            Subject::Programs(programs) => programs[0].name.as_str(),
            Subject::Statements(language) => language.word(),
        };
        (matches!(entry.meaning, Meaning::Stops(_)) && !used.contains(&at))
            .then_some((name, &entry.reason))
    });
    assert_eq!(Vec::from_iter(unused), []);
}

#[test]
fn sql_is_found_in_a_file_that_is_too_large_to_follow() {
    let fixture = Fixture::new();
    let rows = "insert into a values (1, 'it''s; drop table a');\n".repeat(1500);
    for (ending, rule) in [("", "pass"), ("drop table a;", "destroy-service")] {
        std::fs::write(fixture.workspace.join("dump.sql"), rows.clone() + ending).unwrap();
        for command in ["psql -f dump.sql", "cat dump.sql | docker exec -i db psql"] {
            assert_eq!(fixture.shell(command), rule, "{command}");
        }
    }
}

#[test]
fn a_real_process_is_the_sessions_own_if_it_started_after_the_first_command() {
    let (before, lists) = (Time::now(), CodingLists::default());
    // It ends with its input, and is sent no signal.
    let mut child = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
    let folder = tempfile::tempdir().unwrap();
    let folders = ResolvedFolders::new(folder.path(), folder.path(), folder.path(), Vec::new());
    let call =
        Json::Object([("command".into(), Json::String(format!("kill {}", child.id())))].into());
    let asks = |first: Time| {
        let facts = [(Fact::FirstCommand.digest(), first)].into();
        let history = LazyHistory::new(Box::new(|| History { facts, commands: Vec::new() }));
        let analysis = crate::analyse("shell", &call, &folders, &lists, &history);
        assert!(analysis.facts.contains_key(&Fact::FirstCommand));
        analysis.effects.contains(&Effect::KillsOthers)
    };
    let minute = std::time::Duration::from_secs(60);
    assert_eq!([before.minus(minute), Time::now().plus(minute)].map(asks), [false, true]);
    child.wait().unwrap();
    assert!(!asks(Time::now().plus(minute)));
}
