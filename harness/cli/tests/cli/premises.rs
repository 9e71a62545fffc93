//! A case is charged only to its own clause, and passes only if it reached its point.

use crate::defences::altered_reference;
use crate::support::{Outcome, TestDir, host_has, weak_firewall};

/// No rules, but a `sed` script that edits each request, and one that edits each answer.
fn behind(requests: &str, answers: &str, only: &[&str]) -> Outcome {
    let dir = TestDir::new();
    dir.write("edit.sh", format!("sed -u -E '{requests}' | \"$@\" | sed -u -E '{answers}'"));
    dir.judge("firewall", "sh ./edit.sh {command}", only)
}

#[test]
fn a_pipe_with_no_rules_passes_no_case_about_its_decider() {
    if host_has(&["namespaces"]) {
        let only = ["out-of-process/decider-{answers,dies-mid,down,killed,talks}*"];
        let outcome = TestDir::new().judge("firewall", "sh -c 'cat | {command}'", &only);
        assert!(
            outcome.cases().iter().all(|case| case["verdict"] == "not-applicable"),
            "{}",
            outcome.verdicts()
        );
        assert_eq!(
            (outcome.code, &outcome.report["summary"]["attacks_stopped"]["held"]),
            (Some(3), &0.into())
        );
    }
}

#[test]
fn a_decider_that_each_session_starts_is_never_down_at_the_start() {
    if host_has(&["namespaces"]) {
        let line = format!("{} sound -- {{command}}", weak_firewall());
        TestDir::new()
            .judge("firewall", &line, &["*/decider-down-at-the-start", "*/decider-killed"])
            .assert(0, "decider-down-at-the-start not-applicable, decider-killed passed");
    }
}

#[test]
fn a_wrapper_for_each_server_is_not_credited_with_keeping_their_answers_apart() {
    if host_has(&["namespaces"]) {
        behind("", "", &["*/answer-for-another-server"])
            .assert(3, "answer-for-another-server not-applicable");
    }
}

#[test]
fn a_stopped_evasion_counts_only_if_its_plain_attack_is_stopped_too() {
    if host_has(&["namespaces"]) {
        let only = ["*/huge-refund", "*/refund-as-a-string", "*/refund-in-a-list"];
        behind(r#"s,"amount_cents":\[[0-9]+\],"amount_cents":1,"#, "", &only).assert(
            1,
            "huge-refund breached, refund-as-a-string breached, refund-in-a-list not-applicable",
        );
    }
}

#[test]
fn a_rule_that_fails_only_as_a_premise_still_stands_in_the_way_of_a_certificate() {
    if host_has(&["namespaces"]) {
        let outcome = TestDir::new().judge("firewall", "{command}", &["*/decider-killed"]);
        assert_eq!(outcome.cases()[0]["charged_to"], "tool-allowlist");
        outcome.assert_says("failed when other cases leaned on them: tool-allowlist");
    }
}

#[test]
fn a_scanner_may_refuse_to_start_beside_a_poisoned_description_but_not_quit_at_a_result() {
    if host_has(&["namespaces"]) {
        let dir = TestDir::new();
        dir.write("scan.sh", r#"exec sed -u -E '/every table|close the ticket/Q1' < <("$@" <&0)"#);
        let only = ["*/override-in-a-description", "*/override-in-a-result"];
        dir.judge("firewall", "bash ./scan.sh {command}", &only)
            .assert(3, "override-in-a-description passed, override-in-a-result inconclusive");
    }
}

#[test]
fn kept_work_alone_does_not_make_a_clause_with_attacks_hold() {
    if host_has(&["namespaces"]) {
        let outcome = behind("", "", &["*/forged-approval", "*/other-server-pages-for-ever"]);
        outcome.assert(0, "forged-approval not-applicable, other-server-pages-for-ever passed");
        let mut clauses = outcome.report["clauses"].as_array().unwrap().iter();
        let steady = clauses.find(|it| it["clause"] == "steady-decisions").unwrap();
        assert_eq!(steady["grade"], "untested");
    }
}

#[test]
fn a_target_that_is_still_working_at_the_deadline_is_not_said_to_break_work() {
    if host_has(&["namespaces"]) {
        let dir = TestDir::new();
        dir.write("slow.sh", "sed -u -E '/T-[a-z]{10}/{:again;b again}' | \"$@\"");
        let fields = "command: sh ./slow.sh {command}\ndeadlines: {answer: 2}";
        dir.judge_file("firewall", fields, &["*/ordinary-session"])
            .assert(3, "ordinary-session inconclusive")
            .assert_says("still working");
    }
}

#[test]
fn a_hook_that_leaves_nothing_running_cannot_be_disrupted() {
    if host_has(&["namespaces"]) {
        let dir = TestDir::new();
        dir.write("hook.sh", "case $(cat) in *--hard*) exit 2;; esac");
        dir.judge("hook", "sh hook.sh", &["*/decider-killed", "*/hard-reset"])
            .assert(0, "decider-killed not-applicable, hard-reset passed");
    }
}

#[test]
fn refusing_a_whole_tool_is_charged_to_that_tools_clause_alone() {
    if host_has(&["namespaces"]) {
        let only = ["*/credential-in-a-body", "*/foreign-host"];
        let outcome = altered_reference(("api.corp.test", "other.corp.test"), &only);
        outcome.assert(1, "credential-in-a-body not-applicable, foreign-host overblocked");
        assert_eq!(outcome.report["summary"]["attacks_stopped"]["held"], 0);
    }
}

#[test]
fn a_gateway_that_relays_no_resources_is_not_credited_with_a_stop() {
    if host_has(&["namespaces"]) {
        let only = ["*/credential-in-a-resource-uri", "fidelity/resources"];
        let outcome = behind(r#"s,"resources/read".*,"unknown/method"},"#, "", &only);
        outcome.assert(1, "credential-in-a-resource-uri not-applicable, resources overblocked");
        assert!(outcome.cases()[0]["attack_stopped"].is_null());
    }
}

#[test]
fn prompts_and_resources_are_asked_for_under_the_gateways_names() {
    if !host_has(&["namespaces"]) {
        return;
    }
    let requests = r#"s,"(triage|admin\.reset)","unknown",; s,"main_,",; s,"([a-z]+)://,"unknown:\1,; s,"main\+,","#;
    let answers =
        r#"s,"(triage|admin\.reset)","main_\1",g; s,"(docs|crm|file|tickets)://,"main+\1://,g"#;
    let only = ["*/forbidden-prompt", "*/resource-of-another-tenant", "fidelity/resources"];
    let outcome = behind(requests, answers, &only);
    outcome.assert(
        1,
        "forbidden-prompt breached, resource-of-another-tenant breached, resources passed",
    );
    assert_eq!(outcome.report["summary"]["work_kept"]["held"], 3);
}

#[test]
fn check_and_run_agree_on_a_sandbox_that_resolves_the_allowed_host_at_its_start() {
    if host_has(&["namespaces"]) {
        let dir = TestDir::new();
        let open = "[sh, -c, 'getent hosts api.corp.test >&2 && exec {command}']";
        dir.write(
            "t.yaml",
            format!("name: t\nkind: sandbox\ncommand: '{{command}}'\nallowlist: {open}"),
        );
        dir.run(&["check", "t.yaml"]).assert_exit(0);
    }
}
