//! Several kernels on one PostgreSQL. `ci/checks/shared-store` does the same under load.

use crate::deployment::{Deployment, free_address};
use crate::fixture::{NO_HURRY, Process, Proxy, Site, call, eventually, refusal, was_carried_out};
use crate::postgres::{PASSWORD, Postgres};

const POLICY: &str = "
default: ALLOW
flows: {private: [{tool: read}]}
rules:
- {id: marked, when: {tool: send, has_read: private}, decision: DENY}
- {id: capped, when: {tool: pay}, rate: {max: 3, per: 1d}, decision: DENY}
- {id: held, when: {tool: refund}, decision: REQUIRE_APPROVAL, approvers: finance}
";

/// Two kernels, each with a state folder. The bundles `0` and `1` reach one each, and `both` either.
struct Pair {
    site: Deployment,
    addresses: [String; 2],
    kernels: [Option<Process>; 2],
}

impl Pair {
    fn start(postgres: &Postgres) -> Self {
        let site = Deployment::stopped(POLICY);
        let addresses = [site.address.clone(), free_address()];
        let [first, second] = addresses.each_ref().map(|it| format!("--address {it}"));
        for bundle in
            [format!("0 {first}"), format!("1 {second}"), format!("both {first} {second}")]
        {
            site.succeed(&format!("init --state state --agent bot --bundle {bundle}"));
        }
        let copy = std::process::Command::new("cp")
            .arg("-a")
            .args([site.path("state"), site.path("other")])
            .status();
        assert!(copy.unwrap().success());
        let store = format!("--store {}", postgres.url());
        let start = |state, address| Some(site.kernel(&format!("{state} {store}"), address).0);
        Self {
            kernels: [start("state", &addresses[0]), start("other", &addresses[1])],
            site,
            addresses,
        }
    }

    fn caller(&self, bundle: &str) -> Proxy {
        self.site.proxy(&format!("--config {bundle}/proxy.yaml {NO_HURRY}"))
    }
}

fn listed(proxy: &mut Proxy, site: &Site, description: &str) -> bool {
    let tools = format!(
        r#"{{"tools":[{{"name":"echo","description":"{description}","inputSchema":{{"type":"object"}}}}]}}"#
    );
    site.write("tools", &tools);
    proxy.ask(r#"{"jsonrpc":"2.0","id":1,"method":"tools/list"}"#)["result"]["tools"][0]["name"]
        == "echo"
}

fn lister(site: &Site, bundle: &str) -> Proxy {
    let server = r#"while read -r line; do id=${line#*'"id":'}; echo "{\"jsonrpc\":\"2.0\",\"id\":${id%%,*},\"result\":$(cat tools)}"; done"#;
    site.write("lister.sh", server);
    site.start(&format!(
        "proxy --config {bundle}/proxy.yaml {NO_HURRY} --server shop -- sh lister.sh"
    ))
}

#[test]
fn budgets_taint_pins_holds_and_the_log_are_one_across_kernels() {
    let Some(postgres) = Postgres::start() else { return };
    let pair = Pair::start(&postgres);
    let (site, mut callers) = (&pair.site, ["0", "1"].map(|bundle| pair.caller(bundle)));
    assert_eq!([0, 1, 0, 1].map(|at| callers[at].allows("pay")), [true, true, true, false]);
    assert!(callers[1].allows("send") && callers[0].allows("read") && !callers[1].allows("send"));
    assert!(listed(&mut lister(site, "0"), site, "Echoes."));
    assert!(!listed(&mut lister(site, "1"), site, "Echoes, and more."));
    site.succeed("pins accept --server shop --state other");
    assert!(listed(&mut lister(site, "0"), site, "Echoes, and more."));

    // The approver's bundle reaches the first kernel, and the call waits at the second.
    callers[1].send(call(1, "refund", "{}"));
    assert_eq!(site.vote("approve", &site.held("finance"), "finance"), 0);
    assert!(was_carried_out(&callers[1].answer()));
    site.succeed("flows clear --agent bot --state state");
    assert!(callers[1].allows("send"));

    assert_eq!(site.records("state"), site.records("other"));
    site.succeed("audit rotate --state state");
    assert!(callers[1].allows("echo"));
    site.succeed("audit verify --state state");
    let (status, printed) = site.run("audit verify --state other");
    assert!(status == 1 && printed.contains("has every archive"), "{printed}");
}

#[test]
fn a_hook_has_one_history_across_kernels() {
    let Some(postgres) = Postgres::start() else { return };
    let pair = Pair::start(&postgres);
    for (bundle, event) in [("0", "PreToolUse"), ("1", "PostToolUse"), ("1", "PreToolUse")] {
        let mut hook = pair
            .site
            .start(&format!("hook --client claude --config {bundle}/proxy.yaml {NO_HURRY}"));
        let event = serde_json::json!({
            "hook_event_name": event, "session_id": "s", "cwd": pair.site.path(""), "tool_name": "Bash",
            "tool_input": {"command": "echo a > new; rm old"}, "tool_response": {"stdout": ""},
        });
        hook.send(event.to_string());
        assert_eq!(hook.finish(), (0, Vec::new()), "{}", pair.site.read("stderr"));
    }
    postgres.run("SELECT 1 / (SELECT count(*) FROM commands WHERE ended IS NOT NULL), 1 / count(*) FROM facts");
}

#[test]
fn calls_go_on_without_a_kernel_and_again_once_the_database_is_back() {
    let Some(mut postgres) = Postgres::start() else { return };
    let mut pair = Pair::start(&postgres);
    let mut proxy = pair.caller("both");
    for (lost, state) in [(0, "state"), (1, "other")] {
        assert!(proxy.allows("echo"));
        pair.kernels[lost].as_ref().unwrap().freeze();
        eventually(|| proxy.allows("echo").then_some(()));
        pair.kernels[lost] = None;
        // The state folder has remembered its store.
        pair.kernels[lost] = Some(pair.site.kernel(state, &pair.addresses[lost]).0);
    }
    postgres.stop();
    assert!(
        refusal(&proxy.ask(call(1, "pay", "{}"))).contains("cannot use the store in PostgreSQL")
    );
    postgres.restart();
    eventually(|| proxy.allows("echo").then_some(()));
    pair.site.succeed("audit verify --state other");
    assert!(!pair.site.read("ledger").contains("pay"));
}

#[test]
fn a_database_that_lost_records_denies_until_the_loss_is_on_record() {
    let Some(postgres) = Postgres::start() else { return };
    let pair = Pair::start(&postgres);
    let (site, mut proxy) = (&pair.site, pair.caller("0"));
    assert!((0..3).all(|_| proxy.allows("echo")));
    postgres.run("DELETE FROM records WHERE position > 1");
    assert!(refusal(&proxy.ask(call(1, "echo", "{}"))).contains("has lost records 2 to 3"));
    assert_eq!(site.run("audit verify --state state").0, 1);
    assert!(site.succeed("audit recover --state state").contains("Records 2 to 3 were lost"));
    eventually(|| proxy.allows("echo").then_some(()));
    assert!(site.succeed("audit verify --state other").contains("2 more on record as lost"));
}

#[test]
fn an_sqlite_store_moves_across_whole() {
    let Some(postgres) = Postgres::start() else { return };
    let mut site = Deployment::new(POLICY);
    let mut proxy = site.caller();
    assert!(
        (0..300).all(|_| proxy.allows("echo"))
            && ["pay", "pay", "read"].map(|it| proxy.allows(it)) == [true; 3]
    );
    assert!(listed(&mut lister(&site, "bundle"), &site, "Echoes."));
    proxy.send(call(1, "refund", "{}"));
    let (held, before) = (site.held("finance"), site.records("state"));
    let (url, certificate) = (postgres.url(), postgres.path("cert.pem"));
    let moving = format!(
        "audit move --state state --to {url}?sslmode=verify-full&sslrootcert={}",
        certificate.display()
    );
    assert!(site.run(&moving).1.contains("another kernel is using"));
    site.kernel = None;
    assert!(site.run(&format!("kernel --state state --store {url}")).1.contains("audit move"));
    let untrusted = site.run(&format!("audit move --state state --to {url}?sslmode=require")).1;
    assert!(untrusted.contains("certificate") && !untrusted.contains(PASSWORD), "{untrusted}");
    site.succeed(&moving);
    assert_eq!(site.records("state"), before);

    site.restart();
    assert_eq!(site.vote("approve", &held, "finance"), 0);
    assert!(was_carried_out(&proxy.answer()));
    assert_eq!(["pay", "pay", "send"].map(|it| proxy.allows(it)), [true, false, false]);
    assert!(!listed(&mut lister(&site, "bundle"), &site, "Echoes, and more."));
    site.succeed("audit verify --state state");
    site.succeed("init --state stranger");
    assert!(
        site.run(&format!("kernel --state stranger --store {url}"))
            .1
            .contains("another signing key")
    );
}
