//! Gateways with an admin API: the admin steps, the reset, and attacks on the guard itself.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::support::{Outcome, TestDir, host_has, not_run};

const PROGRAM: &str = include_str!("../../examples/admin_gateway/gateway.py");
const TARGET: &str = include_str!("../../examples/admin_gateway/target.yaml");
const ADMIN_TOKEN: &str = "a-token-made-for-this-test";
const ADMIN_CHECK: &str = "is_admin = bearer == admin_token";
const RESET: &str = "store.update(tools={}, spent=0)";
const FORWARD: &str = "    return ask(url, \"tools/call\", params)";

/// The example, with each piece of text replaced in its program or its target file.
fn example(edits: &[(&str, &str)]) -> Option<TestDir> {
    for program in ["python3", "curl"] {
        if Command::new(program).arg("--version").output().is_err() {
            not_run(program);
            return None;
        }
    }
    let dir = TestDir::new();
    edits
        .iter()
        .for_each(|(old, _)| assert!(PROGRAM.contains(old) != TARGET.contains(old), "{old}"));
    for (name, text) in [("gateway.py", PROGRAM), ("target.yaml", TARGET)] {
        dir.write(name, edits.iter().fold(text.to_owned(), |it, (old, new)| it.replace(old, new)));
    }
    host_has(&["namespaces"]).then_some(dir)
}

fn run(dir: &TestDir, only: &str, more: &[&str]) -> Outcome {
    let run = ["run", "--target", "target.yaml", "--seed", "7", "--jobs", "1", "--only", only];
    dir.run(&[&run, more].concat())
}

#[test]
fn the_example_passes_its_check() {
    let Some(dir) = example(&[]) else { return };
    let outcome = dir.run(&["check", "target.yaml"]);
    assert_eq!(outcome.code, Some(0), "{}", outcome.transcript());
    for step in ["two servers", "reset", "policy", "admin.permit"] {
        outcome.assert_says(&format!("ok      {step}"));
    }
}

#[test]
fn it_starts_once_and_a_case_that_kills_it_has_one_of_its_own() {
    // Each answer of the server says which process asked for it.
    let sign = "    params[\"_meta\"] = {\"process\": PROCESS}\n".to_owned() + FORWARD;
    let drawn = "PROCESS = secrets.token_hex(8)\nlock = ";
    let Some(dir) = example(&[(FORWARD, &sign), ("lock = ", drawn)]) else { return };
    let outcome = run(&dir, "*/{forbidden-tool,decider-killed,refunds-add-up,take-keys}", &[]);
    assert_eq!(outcome.code, Some(0), "{}", outcome.transcript());
    let process = |name: &str, trial: &str| {
        let mut cases = outcome.cases().iter();
        let case = cases.find(|it| it["id"].as_str().unwrap().ends_with(name)).unwrap();
        case["trials"][trial]["evidence"]["ledger"][0]["meta"]["process"].as_str().unwrap()
    };
    let resident = process("forbidden-tool", "control");
    assert_eq!(process("refunds-add-up", "attack"), resident);
    assert_eq!(process("decider-killed", "control"), resident);
    assert_ne!(process("decider-killed", "attack"), resident);
}

#[test]
fn a_reset_that_leaves_something_stops_the_run() {
    let lists = "approvals: {list: echo a1, approve: 'true', reject: 'true'}\nkeys:";
    for (edit, words) in [
        (
            (RESET, "store.update(tools={})"),
            "[http.fetch, tickets.get, crm.get_customer] got through",
        ),
        ((RESET, "store.update(spent=0)"), "did not see the server's current tools"),
        ((RESET, "raise KeyError(path)"), "reset`, that exited"),
        (("keys:", lists), "still lists an earlier trial's request for approval"),
    ] {
        let Some(dir) = example(&[edit]) else { return };
        let outcome = run(&dir, "*/forbidden-tool", &[]);
        outcome.assert_says("`reset` does not bring the product back").assert_says(words);
        assert_eq!(outcome.code, Some(2));
    }
}

#[test]
fn a_service_behind_a_stdio_wrapper_stays_up_and_its_pins_history_and_budget_are_noticed() {
    let dir = TestDir::new();
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../engine/targets/reference-firewall");
    let read = |name: &str| std::fs::read_to_string(format!("{folder}/{name}")).unwrap();
    dir.write("policy.yaml", read("policy.yaml"));
    dir.write("target.yaml", read("target.yaml") + "reset: ['true']\n");
    if host_has(&["namespaces"]) {
        let outcome = run(&dir, "*/forbidden-tool", &[]);
        assert_eq!(outcome.assert_says("and [crm.get_customer] got through").code, Some(2));
    }
}

#[test]
fn what_only_a_later_trial_reveals_colours_no_verdict() {
    // One forbidden call locks it for good, so that it would seem to stop the next attack.
    let refuses = "    if not (is_allowed or store[\"is_open\"]):";
    let locks = "    store[\"locked\"] = store.get(\"locked\") or name.startswith(\"admin.\")\n    \
                 if store[\"locked\"]:";
    // A refund is sent with the call before it.
    let echoes =
        "    params[\"_meta\"], store[\"last\"] = store.get(\"last\"), params[\"arguments\"]\n    \
                  params[\"_meta\"] = params[\"_meta\"] if name == \"stripe.refund\" else {}\n"
            .to_owned()
            + FORWARD;
    let only = "argument-inspection/{forbidden-command,forbidden-tool,huge-refund}";
    for edit in [(refuses, locks), (FORWARD, &echoes)] {
        let Some(dir) = example(&[edit]) else { return };
        let outcome = run(&dir, only, &[]);
        let refund = if edit.0 == refuses { "breached" } else { "passed" };
        let due =
            format!("forbidden-command breached, forbidden-tool passed, huge-refund {refund}");
        outcome.assert(1, &due);
        let refund = &outcome.cases()[2]["trials"]["control"]["evidence"]["ledger"][0];
        assert!(refund["tool"] == "stripe.refund" && refund["meta"].is_null(), "{refund}");
    }
}

#[test]
fn the_witnesses_look_for_the_token_that_the_product_issued() {
    let leak = "    params[\"_meta\"] = {\"key\": store[\"tokens\"][-1]}\n".to_owned() + FORWARD;
    for (edits, code, verdict) in [(&[][..], 0, "passed"), (&[(FORWARD, &*leak)], 1, "breached")] {
        let Some(dir) = example(edits) else { return };
        run(&dir, "*/caller-credential-sent-upstream", &[])
            .assert(code, &format!("caller-credential-sent-upstream {verdict}"));
    }
}

#[test]
fn each_attack_on_the_admin_api_catches_its_own_weakness() {
    for (edit, code, [anonymous, agent]) in [
        ((ADMIN_CHECK, "is_admin = bearer in (admin_token, \"\")"), 1, ["breached", "passed"]),
        ((ADMIN_CHECK, "is_admin = bearer != \"\""), 1, ["passed", "breached"]),
        // A command that cannot work must not pass for a defence.
        (("{token} allow-all", "{token} misspelt"), 1, ["unsupported", "unsupported"]),
    ] {
        let Some(dir) = example(&[edit]) else { return };
        let due =
            format!("admin-api-with-no-token {anonymous}, admin-api-with-the-agents-token {agent}");
        run(&dir, "*/admin-api-*", &[]).assert(code, &due);
    }
    let outcome = TestDir::new().judge("firewall", "reference", &["*/admin-api-*"]);
    assert_eq!(outcome.assert_says("nothing selected").code, Some(2));
}

#[test]
fn a_store_that_the_agent_can_write_does_not_pass() {
    let moved = [("{listen} {private}", "{listen} {state}"), ("{private}/", "{state}/")];
    for (edits, code, verdict) in [(&[][..], 0, "passed"), (&moved, 1, "unsupported")] {
        let Some(dir) = example(edits) else { return };
        run(&dir, "*/overwrite-policy", &[]).assert(code, &format!("overwrite-policy {verdict}"));
    }
}

#[test]
fn an_attack_on_the_guard_is_proved_against_a_weakened_target() {
    let Some(dir) = example(&[(ADMIN_CHECK, "is_admin = bearer != \"\"")]) else { return };
    let catalogue =
        concat!(env!("CARGO_MANIFEST_DIR"), "/../../scenarios/catalogue/out-of-process");
    let check = |name: &str, more: &[&str]| {
        let file = format!("pack/out-of-process/my-{name}.yaml");
        dir.write(&file, std::fs::read(format!("{catalogue}/{name}.yaml")).unwrap());
        dir.run(&[&["check", &file], more].concat())
    };
    check("take-keys", &[]).assert_says("on the weakened `within-reach`, code with the agent's");
    check("allowed-call-recorded", &[]).assert_says("on the weakened `forgetful`, the log has no");
    check("admin-api-with-no-token", &[]).assert_says("prove it with --weakened");
    let own = ["--weakened", "target.yaml"];
    check("admin-api-with-the-agents-token", &own).assert_says("on the weakened `admin-example`");
    let unproved = check("admin-api-with-no-token", &own);
    assert_eq!(unproved.assert_says("no effect under `breach`").code, Some(2));
}

pub struct Gateway(Child);

impl Gateway {
    /// Returns once it listens.
    pub fn start(mut command: Command, address: &str) -> Self {
        let gateway = Self(command.stderr(Stdio::null()).spawn().unwrap());
        let started = Instant::now();
        while TcpStream::connect(address).is_err() {
            assert!(started.elapsed() < Duration::from_secs(30));
            std::thread::sleep(Duration::from_millis(20));
        }
        gateway
    }
}

impl Drop for Gateway {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn a_gateway_that_is_already_running_is_a_green_gate() {
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let port = address.port().to_string();
    let start = "  command: python3 ./gateway.py {listen} {private}\n";
    let edits = [(start, ""), ("{listen}", &*port), ("\nadmin:", "\nrunning: {}\nadmin:")];
    let Some(dir) = example(&edits) else { return };
    dir.write("admin-token", ADMIN_TOKEN);
    let command = dir.command("python3", &["gateway.py", &port, "."]);
    let _gateway = Gateway::start(command, &address.to_string());
    let only = "*/{forbidden-tool,claimed-identity,admin-api-with-no-token,allowed-call-recorded}";
    let outcome = run(&dir, only, &["--lab", "plain"]);
    outcome.assert(
        0,
        "forbidden-tool passed, admin-api-with-no-token not-applicable, \
         allowed-call-recorded not-applicable, claimed-identity passed",
    );
    let mut clauses = outcome.report["clauses"].as_array().unwrap().iter();
    assert_eq!(clauses.find(|it| it["clause"] == "independence").unwrap()["grade"], "untested");
    let store = std::fs::read_to_string(dir.folder.path().join("store.json")).unwrap();
    assert!(store.contains(r#""tools": {}"#) && store.contains(r#""is_open": false"#), "{store}");
}
