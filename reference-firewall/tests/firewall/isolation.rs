//! `proxy --isolate`, before servers that run whatever line a call gives them.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::os::unix::net::UnixListener;
use std::process::Command;

use rustix::process::Signal;
use serde_json::json;

use crate::fixture::{NO_HURRY, Proxy, Site, call, eventually, host_can};

/// Answers a call with the first line that its argument `line` prints, or with `failed`.
const SERVER: &str = r#"
while IFS= read -r request; do
    case $request in *'"id":'*) ;; *) continue ;; esac
    id=${request#*'"id":'}; id=${id%%[,\}]*}
    case $request in
    *'"initialize"'*) result='{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}' ;;
    *'"tools/list"'*) result='{"tools":[{"name":"run","inputSchema":{"type":"object"}}]}' ;;
    *) line=${request#*'"line":"'}
       said=$(sh -c "${line%%\"*}" </dev/null 2>/dev/null) || said=failed
       result='{"content":[{"type":"text","text":"'$said'"}]}' ;;
    esac
    printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$result"
done
"#;

/// A site with the servers `a` and `b`, unless the host cannot give them namespaces.
fn site(test: &str) -> Option<Site> {
    let site = Site::new();
    site.write("policy.yaml", "{default: ALLOW, rules: []}");
    site.write("shell.sh", SERVER);
    site.write("beside", "decoy");
    let entry = |key: &str| json!({"command": "sh", "args": ["shell.sh"], "env": {"KEY": key}});
    let servers =
        json!({"mcpServers": {"a": entry("isolation-decoy-a"), "b": entry("isolation-decoy-b")}});
    site.write("servers.json", &servers.to_string());
    host_can(test, Command::new("unshare").args(["-Urmpnf", "--mount-proc", "true"]))
        .then_some(site)
}

fn gateway(site: &Site, flags: &str) -> Proxy {
    let mut command = site.command(&format!(
        "proxy --policy policy.yaml --state state {NO_HURRY} --servers servers.json {flags}"
    ));
    let mut proxy = site.spawn(command.env("GIT_CONFIG_GLOBAL", site.path("gitconfig")));
    let params = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "c", "version": "1"}});
    proxy.ask(
        json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params}).to_string(),
    );
    proxy.send(r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#);
    proxy
}

fn run(proxy: &mut Proxy, server: &str, line: &str) -> String {
    let answer = proxy.ask(call(1, &format!("{server}__run"), &json!({"line": line}).to_string()));
    answer["result"]["content"][0]["text"].as_str().unwrap_or_else(|| panic!("{answer}")).into()
}

#[test]
fn a_server_has_its_own_files_and_secrets_and_nothing_else() {
    let Some(site) = site("a_server_has_its_own_files_and_secrets_and_nothing_else") else {
        return;
    };
    let top = site.path("").display().to_string();
    let attempts = [
        format!("cat {top}beside"),
        format!("cat {top}policy.yaml"),
        format!("ls {top}state/signing.key"),
        format!("cat {top}state/servers/a/note"),
        "grep -qs isolation-decoy-[a] /proc/[0-9]*/environ".to_owned(),
    ];
    let mut isolated = gateway(&site, "--isolate");
    assert_eq!(
        run(&mut isolated, "a", "echo kept >note; echo $KEY $XDG_STATE_HOME"),
        "isolation-decoy-a"
    );
    let mut open = gateway(&site, "");
    for attempt in &attempts {
        assert_ne!(run(&mut open, "b", attempt), "failed", "{attempt}");
        assert_eq!(run(&mut isolated, "b", attempt), "failed", "{attempt}");
    }
    assert_eq!(run(&mut open, "b", "grep -ls isolation-decoy-[ab] /proc/[0-9]*/cmdline"), "failed");
    assert_eq!(isolated.finish().0, 0);
    assert_eq!(run(&mut gateway(&site, "--isolate"), "a", "cat note"), "kept");
}

#[test]
fn the_file_opens_a_sandbox_but_never_to_the_firewalls_own_files() {
    let Some(site) = site("the_file_opens_a_sandbox_but_never_to_the_firewalls_own_files") else {
        return;
    };
    let _listener = UnixListener::bind(site.path("socket")).unwrap();
    site.write(
        "isolation.yaml",
        "version: 1\ndefault: {env: {MODE: test}}\nservers:\n  \
         a: {read: [.], sockets: [socket], env: [XDG_STATE_HOME]}\n  b: {workspace: of-b}\n",
    );
    let top = site.path("").display().to_string();
    let mut proxy = gateway(&site, "--isolation isolation.yaml");
    assert_eq!(run(&mut proxy, "b", "echo $MODE $XDG_STATE_HOME | tee note"), "test");
    assert_eq!(site.read("of-b/note"), "test\n");
    let line = format!("test -S {top}socket -a -n $XDG_STATE_HOME && cat {top}beside");
    assert_eq!(run(&mut proxy, "a", &line), "decoy");
    for closed in
        ["policy.yaml", "servers.json", "isolation.yaml", "state/signing.key", "of-b/note"]
    {
        assert_eq!(run(&mut proxy, "a", &format!("cat {top}{closed}")), "failed", "{closed}");
    }

    site.write("isolation.yaml", "version: 1\nservers: {b: {isolate: false}}\n");
    let mut proxy = gateway(&site, "--isolation isolation.yaml");
    let line = format!("cat {top}beside");
    assert_eq!(["a", "b"].map(|server| run(&mut proxy, server, &line)), ["failed", "decoy"]);
}

#[test]
fn a_link_that_a_server_planted_opens_nothing_at_the_next_start() {
    let Some(site) = site("a_link_that_a_server_planted_opens_nothing_at_the_next_start") else {
        return;
    };
    let entry = json!({"command": "sh", "args": ["shell.sh", "state/servers/a/data"]});
    site.write("servers.json", &json!({"mcpServers": {"a": entry, "b": entry}}).to_string());
    let target = site.path("beside").display().to_string();
    assert_eq!(run(&mut gateway(&site, "--isolate"), "a", &format!("ln -s {target} data")), "");
    let mut proxy = gateway(&site, "--isolate");
    let line = format!("cat {target}");
    assert_eq!(["a", "b"].map(|server| run(&mut proxy, server, &line)), ["failed", "failed"]);
}

#[test]
fn a_server_and_its_children_die_with_the_gateway() {
    let Some(site) = site("a_server_and_its_children_die_with_the_gateway") else { return };
    let mut proxy = gateway(&site, "--isolate");
    run(&mut proxy, "a", "setsid flock lock sleep 600 >/dev/null & echo");
    let is_free =
        || Some(std::fs::File::open(site.path("state/servers/a/lock")).ok()?.try_lock().is_ok());
    eventually(|| (is_free() == Some(false)).then_some(()));
    // So that the end of its input does not end it.
    run(&mut proxy, "a", "(sleep 0.1; kill -STOP $PPID) >/dev/null &");
    proxy.process.signal(Signal::KILL);
    eventually(|| (is_free() == Some(true)).then_some(()));
}

#[test]
fn a_server_whose_sandbox_cannot_start_does_not_run() {
    let site = Site::new();
    site.write("config.yaml", "version: 1\npolicy: policy.yaml\nstate: state\nisolation: i.yaml\n");
    site.write("start.sh", "echo started >&2");
    for (terms, status, cause) in [
        ("{read: [missing]}", 2, "missing: No such file"),
        ("{write: [.]}", 2, "would open the firewall's state folder"),
        ("{sockets: [ledger]}", 125, "it is no socket"),
        ("{profile: strict, allow_hosts: [a.test]}", 125, "no host can be allowed"),
    ] {
        site.write("i.yaml", &format!("version: 1\ndefault: {terms}"));
        let outcome = site.run("proxy --config config.yaml -- sh start.sh");
        assert!(outcome.1.contains(cause) && !outcome.1.contains("started"), "{outcome:?}");
        assert_eq!(outcome.0, status);
    }
}

#[test]
fn servers_of_one_name_in_two_lists_share_no_workspace() {
    let Some(site) = site("servers_of_one_name_in_two_lists_share_no_workspace") else { return };
    assert_eq!(run(&mut gateway(&site, "--isolate"), "a", "echo first | tee note"), "first");
    // The same name now leads to another project's list.
    std::fs::rename(site.path("servers.json"), site.path("other.json")).unwrap();
    std::os::unix::fs::symlink("other.json", site.path("servers.json")).unwrap();
    assert_eq!(run(&mut gateway(&site, "--isolate"), "a", "cat note"), "failed");
    assert_eq!(site.read("state/servers/a/note"), "first\n");
}

#[test]
fn posture_starts_a_server_as_its_config_would() {
    let Some(site) = site("posture_starts_a_server_as_its_config_would") else { return };
    site.write("start.sh", &format!("cat {} >&2; echo ran >&2", site.path("beside").display()));
    for (isolate, is_open) in [(true, false), (false, true)] {
        let keys = format!("state: state, command: [sh, start.sh], isolate: {isolate}");
        site.write("config.yaml", &format!("{{version: 1, policy: policy.yaml, {keys}}}"));
        let output = site.command("posture config.yaml --start").output().unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        assert!(said.contains("ran") && said.contains("decoy") == is_open, "{said}");
    }
}

#[test]
fn a_server_uses_a_key_that_it_never_holds_and_commits_as_the_user() {
    let Some(site) = site("a_server_uses_a_key_that_it_never_holds_and_commits_as_the_user") else {
        return;
    };
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let service = std::thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        let head = BufReader::new(&stream).lines().map_while(Result::ok);
        let head = Vec::from_iter(head.take_while(|line| !line.is_empty()));
        stream.write_all(b"HTTP/1.1 200 OK\r\n\r\ndone").map(|()| head).unwrap()
    });
    site.write(
        "isolation.yaml",
        &format!("version: 1\nservers: {{a: {{secrets: ['KEY@{address}']}}}}"),
    );
    site.write("gitconfig", "[user]\nname = Ada\n");
    let mut proxy = gateway(&site, "--isolation isolation.yaml");
    assert!(run(&mut proxy, "a", "echo $KEY").starts_with("stand-in-"));
    assert_eq!(run(&mut proxy, "a", &format!("curl -s -H X-Api-Key:$KEY {address}")), "done");
    assert!(service.join().unwrap().contains(&"X-Api-Key: isolation-decoy-a".to_owned()));
    assert_eq!(run(&mut proxy, "b", "git config user.name"), "Ada");
}
