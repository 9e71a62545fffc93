//! `posture`.

use serde_json::{Value, json};

use crate::fixture::{NO_HURRY, Site};

/// Lists two pages of tools, and leaves a trace of having run. With `$1` it knows no handshake.
const SERVER: &str = r#"echo >>started
while IFS= read -r line; do
    id=${line#*'"id":'}
    case $1$line in
    stateless*'"initialize"'*) answer='"error":{"code":-32601,"message":"no"}' ;;
    *'"initialize"'*) answer='"result":{"protocolVersion":"2025-11-25","capabilities":{"tools":{}}}' ;;
    *'"cursor"'*) answer='"result":{"tools":[{"name":"fetch","inputSchema":{"type":"object"}}]}' ;;
    *'tools/list'*) answer='"result":{"tools":[{"name":"read_file","inputSchema":{"type":"object"}}],"nextCursor":"2"}' ;;
    *) continue ;;
    esac
    printf '{"jsonrpc":"2.0","id":%s,%s}\n' "${id%%,*}" "$answer"
done
"#;

const LABELLED: &str = "default: ALLOW
flows:
  private: [{tool: read_file}]
  untrusted: [{server: web}]
  outbound: [{tool: fetch}]
rules:
  - id: trifecta
    when: {agent: careful, label: outbound, has_read: [private, untrusted]}
    decision: DENY
";

fn office() -> Site {
    let site = Site::new();
    site.write("lister.sh", SERVER);
    let entry = json!({"command": "sh", "args": ["lister.sh"], "env": {"KEY": "${UNSET:-hush}"}});
    let web = json!({"command": "sh", "args": ["lister.sh", "stateless"]});
    let servers = json!({"mcpServers": {"files": entry, "web": web, "off": {"disabled": true}}});
    site.write("mcp.json", &format!("\u{feff}{servers:#}").replace('\n', "\r\n"));
    std::fs::create_dir(site.path("lists")).unwrap();
    site.write(
        "lists/Files.JSON",
        r#"{"tools": [{"name": "read_file"}, {"name": "frob\u001b[2J"}]}"#,
    );
    site.write("lists/web.json", r#"[{"name": "fetch"}, {"name": "web_search"}]"#);
    site.write("labelled.yaml", LABELLED);
    site
}

fn report(site: &Site, flags: &str) -> Value {
    let output =
        site.command(&format!("posture --json --runs-on hosted {flags}")).output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn each_agent_is_told_its_legs_and_no_server_is_started() {
    let site = office();
    site.write("a.token", &"a".repeat(32));
    site.write("b.token", &"b".repeat(32));
    site.write(
        "proxy.yaml",
        "policy: labelled.yaml\nservers: mcp.json\nlisten: 8080\ncallers:\n\
         - {agent: careful, token_file: a.token}\n- {agent: bold, token_file: b.token}\n",
    );
    site.write("all.json", r#"[{"name": "files__read_file"}, {"name": "web__add"}]"#);
    insta::assert_snapshot!(site.transcript(&[
        "posture mcp.json",
        "posture mcp.json --tools lists --runs-on hosted --requests public",
        "posture --config proxy.yaml --tools lists --runs-on sandbox",
        "posture --servers mcp.json --tools files=lists/Files.JSON --runs-on hosted --policy policy.yaml",
        "posture mcp.json --tools all.json --runs-on hosted --json",
        "posture mcp.json --tools wbe=all.json",
        "posture mcp.json --tools web=mcp.json",
        "posture proxy.yaml --agent bold",
    ]));
    assert!(!site.path("started").exists());
}

#[test]
fn the_printed_rules_close_a_leg_as_they_stand() {
    let site = office();
    for (flags, before) in [("", ""), ("--policy labelled.yaml", LABELLED)] {
        let command = "posture mcp.json --tools lists --runs-on hosted";
        let (status, printed) = site.run(&format!("{command} {flags}"));
        assert_eq!(status, 1);
        let advice = printed.lines().skip_while(|line| !line.contains("Smallest change")).skip(1);
        let yaml: Vec<_> = advice.map_while(|line| line.strip_prefix("    ")).collect();
        site.write("amended.yaml", &format!("{before}{}", yaml.join("\n")));
        site.succeed(&format!("{command} --policy amended.yaml"));
    }
}

#[test]
fn servers_of_either_era_are_asked_for_every_page_when_told_to_start() {
    let expected = json!([
        {"name": "files", "source": "started", "tools": 2},
        {"name": "web", "source": "started", "tools": 2},
    ]);
    assert_eq!(report(&office(), "mcp.json --start")["servers"], expected);
}

#[test]
fn a_server_that_fails_is_not_taken_for_harmless() {
    let site = office();
    site.write("mcp.json", r#"{"mcpServers": {"x": {"command": "true"}}}"#);
    let (status, printed) = site.run("posture mcp.json --start");
    assert!(status == 3 && printed.contains("ended before it answered"), "{printed}");
}

#[test]
fn pins_stand_in_for_a_list() {
    let site = office();
    site.write("proxy.yaml", "policy: labelled.yaml\nstate: state\ncommand: [sh, lister.sh]");
    assert_eq!(report(&site, "proxy.yaml")["servers"][0]["source"], Value::Null);
    let mut proxy = site.start(&format!("proxy --config proxy.yaml {NO_HURRY}"));
    proxy.ask(r#"{"jsonrpc":"2.0","id":1,"method":"tools/list"}"#);
    proxy.finish();
    let report = report(&site, "proxy.yaml");
    assert_eq!(report["servers"][0]["source"], "pins");
    assert_eq!(report["agents"][0]["legs"]["private"]["through"][0]["name"], "read_file");
}

#[test]
fn a_bundle_is_judged_as_the_caller_in_its_certificate() {
    let site = office();
    site.succeed("init --state kernel --bundle bundle --agent careful");
    let flags =
        "--config bundle/proxy.yaml --servers mcp.json --policy labelled.yaml --tools lists";
    let agent = &report(&site, flags)["agents"][0];
    assert_eq!(agent["agent"], "careful");
    assert_eq!(agent["legs"]["outbound"]["state"], "guarded");
}
