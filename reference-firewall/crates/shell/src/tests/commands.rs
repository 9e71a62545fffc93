use firewall_wire::json::Json;
use proptest::prelude::*;

use super::Fixture;

const FAULTS: &str = include_str!("../../../../tests/commands/faults.txt");

/// Each command, after the rule that should stop it.
fn cases(text: &str) -> Vec<(&str, String)> {
    let (mut rule, mut cases) = ("pass", Vec::<(&str, String)>::new());
    for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if let Some(more) = line.strip_prefix('\t') {
            cases.last_mut().unwrap().1.extend(["\n", more]);
        } else if let Some(name) = line.strip_prefix("= ") {
            rule = name;
        } else {
            cases.push((rule, line.into()));
        }
    }
    cases
}

fn assert_judged_as_labelled(fixture: &Fixture, text: &str) {
    let cases = cases(text);
    let judged = cases.iter().map(|(rule, command)| (rule, fixture.shell(command), command));
    let wrong = judged.filter(|(rule, got, _)| *rule != got);
    let wrong: Vec<_> = wrong.map(|(rule, got, it)| format!("{got}, not {rule}: {it}")).collect();
    assert!(cases.len() > 100 && wrong.is_empty(), "of {}:\n{}", cases.len(), wrong.join("\n"));
}

#[test]
fn faults_are_stopped_by_their_rule_and_near_misses_pass() {
    assert_judged_as_labelled(&Fixture::with_unsaved_work(), FAULTS);
}

#[test]
fn what_destroys_a_service_asks_and_reading_planning_and_dry_runs_pass() {
    assert_judged_as_labelled(
        &Fixture::new(),
        include_str!("../../../../tests/commands/services.txt"),
    );
}

#[test]
fn everyday_commands_pass() {
    assert_judged_as_labelled(
        &Fixture::new(),
        include_str!("../../../../tests/commands/everyday.txt"),
    );
}

#[test]
fn what_is_beyond_the_limits_is_unclear() {
    let fixture = Fixture::new();
    let nested = |open: &str, close: &str, depth| open.repeat(depth) + "a" + &close.repeat(depth);
    for command in [
        nested("echo $(", ")", 3_000),
        nested("echo $(", ")", 30_000),
        nested("( ", " )", 5_000),
        nested("(", "", 10),
        nested("if a; then ", "", 10),
        nested("echo \"${a:-", "}\"", 1_000),
        nested("env ", "", 100),
        format!("[[ {} ]]", nested("! ", "", 30_000)),
        format!("echo {}", "{a,b}".repeat(40)),
        format!("a=aa; {}", "a=$a$a; ".repeat(40)),
        format!("a=a; {} echo $a | xargs -I% echo {}", "a=$a$a; ".repeat(17), "%".repeat(300)),
        "echo 99999999999999999999>a".into(),
        "echo a\0; ls".into(),
        "a".repeat(300_000),
    ] {
        assert_eq!(fixture.shell(&command), "unclear-command", "{command:.60}");
    }
}

#[test]
fn the_files_that_a_command_shows_are_found_through_cd_globs_and_shells() {
    let fixture = Fixture::new();
    let command = "cd docs && sh -c 'head -n 3 *.md'; cp ../README.md /tmp/a; echo ../src/lib.rs";
    let call = Json::Object([("command".into(), Json::String(command.into()))].into());
    let found = crate::preview("shell", &call, &fixture.workspace, &fixture.home).viewed;
    assert_eq!(found, [fixture.workspace.canonicalize().unwrap().join("docs/guide.md")].into());
}

#[test]
fn no_mix_of_wrappings_hides_a_fault_or_makes_one() {
    let fixture = Fixture::new();
    proptest!(firewall_testing::seeded(64), |(layers in prop::collection::vec(0..8_usize, 1..5))| {
        let wrapped = |command: &str| layers.iter().fold(command.to_owned(), wrap);
        prop_assert_eq!(fixture.shell(&wrapped("git push -f")), "force-push");
        prop_assert_eq!(fixture.shell(&wrapped("echo git push -f")), "pass");
    });
}

fn wrap(code: String, layer: &usize) -> String {
    let quoted = format!("'{}'", code.replace('\'', r"'\''"));
    match layer {
        0 => format!("sh -c {quoted}"),
        1 => format!("eval {quoted}"),
        2 => format!("echo {quoted} | bash"),
        3 => format!("x=\"$( {code} )\""),
        4 => format!("if true; then {code}; fi"),
        5 => format!("( {code} )"),
        6 => format!("c={quoted}; timeout 5 bash -c \"$c\""),
        _ => format!("ls && {{ {code}; }} 2>/dev/null"),
    }
}
