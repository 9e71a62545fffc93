//! What an operator sees: health, metrics, structured logs, and the log's listing and summary.

use serde_json::{Value, json};

use crate::fixture::{Deployment, NO_HURRY, POLICY, Site, call, eventually};
use crate::web::get;

fn admin_in(site: &Site, log: &str) -> String {
    eventually(|| {
        let text = site.read(log);
        let address = text.split_once("serving ")?.1.split_once(['\n', '"'])?.0;
        Some(address.to_owned())
    })
}

#[test]
fn health_readiness_metrics_and_json_logs_follow_the_calls_and_the_kernel() {
    let mut site = Deployment::stopped(POLICY);
    let shared = "--admin 0 --log-format json";
    let mut command = site.command(&format!(
        "kernel --policy policy.yaml --state state --listen {} {shared}",
        site.address
    ));
    let log = std::fs::File::create(site.path("kernel.log")).unwrap();
    site.kernel = Some(crate::fixture::Process(command.stderr(log).spawn().unwrap()));
    let kernel = admin_in(&site, "kernel.log");
    let mut proxy =
        site.proxy(&format!("--config bundle/proxy.yaml --server shop {NO_HURRY} {shared}"));
    let admin = admin_in(&site, "stderr");
    assert!(proxy.allows("echo") && proxy.allows("echo"));
    proxy.ask(call(1, "wipe", r#"{"note":"private words"}"#));
    for (address, lines) in [
        (
            &admin,
            [
                r#"mcpeval_proxy_calls_total{server="shop",outcome="allowed"} 2"#,
                "mcpeval_proxy_decision_seconds_count 3",
            ],
        ),
        (
            &kernel,
            [
                r#"mcpeval_kernel_records_total{event="decided",decision="ALLOW",rule="everyday"} 2"#,
                "mcpeval_kernel_streams 1",
            ],
        ),
    ] {
        eventually(|| (get(&format!("{address}/readyz")).0 == 200).then_some(()));
        let metrics = get(&format!("{address}/metrics")).1;
        assert!(lines.iter().all(|line| metrics.lines().any(|it| it == *line)), "{metrics}");
    }
    for log in ["stderr", "kernel.log"] {
        let events =
            Vec::from_iter(site.read(log).lines().map(|line| line.parse::<Value>().unwrap()));
        let wipe = events.iter().find(|event| event["name"] == "wipe").unwrap();
        assert_eq!(
            [&wipe["agent"], &wipe["server"], &wipe["record"]],
            [&json!("bot"), &json!("shop"), &json!(3)]
        );
        assert!(!site.read(log).contains("private words"));
    }
    std::fs::rename(site.path("state/audit.sqlite"), site.path("moved")).unwrap();
    let statuses =
        |address: &str| ["healthz", "readyz"].map(|path| get(&format!("{address}/{path}")).0);
    assert_eq!([statuses(&admin), statuses(&kernel)], [[200, 503]; 2]);
    site.kernel = None;
    assert_eq!(statuses(&admin), [200, 503]);
}

#[test]
fn a_record_keeps_as_much_as_the_privacy_setting_says_and_no_secret() {
    let arguments = json!({"command": "deploy --token hunter2 web", "path": "src/a.rs", "owner": "shop", "repo": "web", "body": "Dear Jo"});
    for (level, detail) in [
        ("none", Value::Null),
        ("paths", json!({"paths": ["src/a.rs"], "repository": "shop/web"})),
        (
            "commands",
            json!({"command": "deploy --token [withheld] web", "paths": ["src/a.rs"], "repository": "shop/web"}),
        ),
    ] {
        let site = Site::new();
        site.write("policy.yaml", &format!("{POLICY}audit: {{detail: {level}}}"));
        site.local_proxy().ask(call(1, "echo", &arguments.to_string()));
        assert_eq!(site.records("state")[0]["detail"], detail);
        site.succeed("audit verify --state state");
    }
}

#[test]
fn the_log_is_listed_and_summed_up() {
    let site = Site::new();
    site.write("policy.yaml", &format!("{POLICY}audit: {{detail: commands}}"));
    let mut proxy = site.proxy(&format!(
        "--policy policy.yaml --state state --agent bot --tenant north --server shop {NO_HURRY}"
    ));
    proxy.ask(call(1, "echo", r#"{"command":"ls\n\u001b[2J"}"#));
    assert!(proxy.allows("echo") && !proxy.allows("wipe"));
    assert!(site.local_proxy().allows("echo"));
    let transcript = site.transcript(&[
        "audit list --state state --since 24h",
        "audit list --state state --agent b* --decision deny",
        "audit list --state state --until 1h",
        "audit list --state state --since yesterday",
        "audit summary --state state --since 24h",
        "audit summary --state state --rule everyday --json",
    ]);
    let timeless = |transcript: String, record: &Value| {
        transcript.replace(
            &format!("{:.19}", record["time"].as_str().unwrap()).replace('T', " "),
            "2030-01-31 09:00:00",
        )
    };
    insta::assert_snapshot!(site.records("state").iter().fold(transcript, timeless));
}
