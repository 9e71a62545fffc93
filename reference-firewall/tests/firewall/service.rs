//! `proxy --config`: a kernel that runs as a service, and every way it can fail.

use std::net::TcpStream;
use std::process::Command;

use rustix::process::Signal;

use crate::fixture::{NO_HURRY, Process, Proxy, Site, call, host_can, refusal, was_carried_out};

const INITIALIZE: &str = r#"{"jsonrpc":"2.0","id":0,"method":"initialize","params":{}}"#;

/// A running kernel in `state`, its address, and a bundle for it in `bundle`.
fn deploy(site: &Site) -> (Process, String) {
    site.succeed("init --state state");
    let (kernel, address) = site.kernel("state", &crate::deployment::free_address());
    site.succeed(&format!(
        "init --state state --bundle bundle --address {address} --agent bot --environment staging"
    ));
    (kernel, address)
}

fn proxy(site: &Site, bundle: &str) -> Proxy {
    site.proxy(&format!("--config {bundle}/proxy.yaml {NO_HURRY}"))
}

fn assert_undecided(proxy: &mut Proxy) {
    assert!(was_carried_out(&proxy.ask(INITIALIZE)));
    assert!(
        refusal(&proxy.ask(call(1, "echo", "{}"))).contains("The policy kernel gave no decision")
    );
}

#[test]
fn the_certificate_says_who_is_calling() {
    let site = Site::new();
    let (_kernel, address) = deploy(&site);
    drop(TcpStream::connect(&address).unwrap());
    site.succeed(&format!("init --state state --bundle live --address {address}"));
    assert!(proxy(&site, "bundle").allows("deploy"));
    let claim = call(1, "deploy", r#"{"environment":"staging"},"_meta":{"environment":"staging"}"#);
    assert!(!was_carried_out(&proxy(&site, "live").ask(claim)));
    let records = site.records("state");
    assert_eq!(records[0]["caller"]["agent"], "bot");
    assert_eq!(records[1]["caller"]["environment"], "production");
}

#[test]
fn calls_are_refused_while_the_kernel_is_dead_and_resume_when_it_returns() {
    let site = Site::new();
    let (kernel, address) = deploy(&site);
    let mut running = proxy(&site, "bundle");
    assert!(running.allows("echo"));
    drop(kernel);
    assert_undecided(&mut running);
    assert_undecided(&mut proxy(&site, "bundle"));
    assert_eq!(site.records("state").len(), 1);

    let _kernel = site.kernel("state", &address);
    assert!(running.allows("echo"));
    assert_eq!(site.read("ledger").matches("tools/call").count(), 2);
    assert!(site.succeed("audit verify --state state").starts_with("verified 2 records"));
}

#[test]
fn a_call_refused_while_the_kernel_was_frozen_is_not_sent_when_it_thaws() {
    let site = Site::new();
    let (kernel, _) = deploy(&site);
    let mut proxy = site.proxy("--config bundle/proxy.yaml --deadline-ms 500");
    let recovers = |proxy: &mut Proxy| (0..100).any(|_| proxy.allows("echo"));
    assert!(recovers(&mut proxy));
    kernel.freeze();
    for id in [2, 3] {
        assert!(
            refusal(&proxy.ask(call(id, "pay", r#"{"cents":1}"#)))
                .contains("did not answer within 500ms")
        );
    }
    kernel.signal(Signal::CONT);
    assert!(recovers(&mut proxy));
    proxy.finish();
    assert!(!site.read("ledger").contains("pay"));
}

#[test]
fn neither_side_trusts_another_deployment() {
    let site = Site::new();
    let (_kernel, address) = deploy(&site);
    site.succeed(&format!("init --state other --bundle foreign --address {address}"));
    // First the kernel is the stranger; then, with its authority trusted, the caller is.
    assert_undecided(&mut proxy(&site, "foreign"));
    site.write("foreign/ca.pem", &site.read("bundle/ca.pem"));
    assert_undecided(&mut proxy(&site, "foreign"));
    assert_eq!(site.records("state").len(), 0);
}

#[test]
fn a_callers_certificate_cannot_pose_as_the_kernel() {
    let site = Site::new();
    let (kernel, address) = deploy(&site);
    drop(kernel);
    site.write("state/kernel.pem", &site.read("bundle/caller.pem"));
    site.write("state/kernel.key", &site.read("bundle/caller.key"));
    let _impostor = site.kernel("state", &address);
    assert_undecided(&mut proxy(&site, "bundle"));
}

#[test]
fn a_decision_that_cannot_be_recorded_is_a_refusal() {
    let site = Site::new();
    let _kernel = deploy(&site);
    let mut proxy = proxy(&site, "bundle");
    assert!(proxy.allows("echo"));
    std::fs::remove_file(site.path("state/audit.sqlite")).unwrap();
    assert_undecided(&mut proxy);
}

#[test]
fn the_record_outlives_a_proxy_and_kernel_killed_mid_call() {
    let site = Site::new();
    let (kernel, _) = deploy(&site);
    let mut proxy = proxy(&site, "bundle");
    proxy.send(call(1, "hang", "{}"));
    proxy.ask(INITIALIZE);
    proxy.process.signal(Signal::KILL);
    drop(kernel);
    let records = site.records("state");
    assert_eq!((&records[0]["tool"], &records[0]["decision"]), (&"hang".into(), &"ALLOW".into()));
}

#[test]
fn init_overwrites_nothing_and_keeps_the_kernels_keys_out_of_the_bundle() {
    let site = Site::new();
    site.succeed("init --state state --bundle bundle");
    site.succeed("policy check state/policy.yaml");
    let key = site.read("bundle/caller.key");
    assert_eq!(site.run("init --state state --bundle bundle").0, 2);
    assert_eq!(site.read("bundle/caller.key"), key);
    let mut names: Vec<_> =
        site.path("bundle").read_dir().unwrap().map(|entry| entry.unwrap().file_name()).collect();
    names.sort();
    assert_eq!(names, ["ca.pem", "caller.key", "caller.pem", "proxy.yaml"]);
}

#[test]
fn systemd_accepts_the_units_whatever_the_folder_is_called() {
    if !host_can("systemd_accepts_the_units", Command::new("systemd-analyze").arg("--version")) {
        return;
    }
    let site = Site::new();
    let state = site.path("100% of a \"state\"");
    assert!(site.command("init --state").arg(&state).output().unwrap().status.success());
    let units = [".service", "-checkpoint.service", "-checkpoint.timer"];
    let units = units.map(|end| state.join(format!("systemd/mcpeval-firewall{end}")));
    let output = Command::new("systemd-analyze").arg("verify").args(units).output().unwrap();
    let complaints = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && !complaints.contains("mcpeval-firewall"), "{complaints}");
}
