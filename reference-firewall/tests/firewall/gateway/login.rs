//! OAuth towards servers: `login`, the proxy's use of its tokens, and what `install` makes of it.

use std::collections::HashMap;
use std::os::unix::fs::PermissionsExt;
use std::sync::{Arc, Mutex};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use url::{Url, form_urlencoded};

use super::client::{Client, LAST_WITH_SESSIONS, STATELESS, initialize, site_of, token};
use crate::fixture::{NO_HURRY, Site, was_carried_out};
use crate::web::{Asked, Web, get, reply};

/// A server and its authorization server. Each refresh token works once.
struct Protected {
    server: Web,
    issuer: Web,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    challenge: String,
    access: String,
    refresh: String,
    /// Members that override those of the two metadata documents.
    overrides: Value,
}

fn form(text: &str) -> HashMap<String, String> {
    form_urlencoded::parse(text.as_bytes()).into_owned().collect()
}

impl State {
    fn document(&self, mut usual: Value) -> String {
        usual
            .as_object_mut()
            .unwrap()
            .extend(self.overrides.as_object().cloned().unwrap_or_default());
        reply("200 OK", usual)
    }

    fn as_issuer(&mut self, asked: &Asked) -> String {
        let (own, fields) = (asked.origin(), form(&asked.body));
        let proof =
            fields.get("code_verifier").map(|it| BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(it)));
        match &*asked.target {
            "/realm/.well-known/openid-configuration" => self.document(json!({
                "issuer": format!("{own}/realm"),
                "authorization_endpoint": format!("{own}/authorize"),
                "token_endpoint": format!("{own}/token"),
                "registration_endpoint": format!("{own}/register"),
                "code_challenge_methods_supported": ["S256"],
                "authorization_response_iss_parameter_supported": true,
            })),
            "/register" => reply("201 Created", json!({"client_id": "made"})),
            "/token"
                if proof.as_ref() == Some(&self.challenge)
                    || fields.get("refresh_token") == Some(&self.refresh) =>
            {
                (self.access, self.refresh) = (token(), token());
                reply(
                    "200 OK",
                    json!({"token_type": "Bearer", "access_token": self.access, "refresh_token": self.refresh}),
                )
            }
            "/token" => reply("400 Bad", json!({"error": "invalid_grant"})),
            _ => reply("404 No", ""),
        }
    }
}

impl Protected {
    fn new(overrides: Value) -> Self {
        let state = Arc::new(Mutex::new(State { overrides, access: token(), ..State::default() }));
        let (for_issuer, for_server) = (state.clone(), state.clone());
        let issuer = Web::new(move |asked| for_issuer.lock().unwrap().as_issuer(asked));
        let realm = issuer.url("/realm");
        let server = Web::new(move |asked| {
            let (state, own) = (for_server.lock().unwrap(), asked.origin());
            if asked.target == "/metadata" {
                return state.document(
                    json!({"resource": format!("{own}/mcp"), "authorization_servers": [realm]}),
                );
            }
            if asked.header("authorization") != format!("Bearer {}", state.access) {
                let named = state.overrides["metadata_at"]
                    .as_str()
                    .map_or(format!("{own}/metadata"), str::to_owned);
                return reply(
                    &format!(
                        "401 No\r\nwww-authenticate: Bearer resource_metadata=\"{named}\", scope=\"read\""
                    ),
                    "",
                );
            }
            asked.mcp_with("", |method, _| {
                (method == "tools/call").then(|| json!({"echo": asked.headers}))
            })
        });
        Self { server, issuer, state }
    }

    /// Plays the user's browser. Returns the query of the page, and the status of `login`.
    fn sign_in(&self, site: &Site, words: &str, issuer: &str) -> (HashMap<String, String>, i32) {
        let state = if words.contains("--state") { "" } else { "--state state" };
        let login = site.spawn(
            site.command(&format!("login {words} {state} --no-browser"))
                .env("HOME", site.path("home")),
        );
        login.line();
        let page = form(Url::parse(&login.line()).unwrap().query().unwrap());
        self.state.lock().unwrap().challenge.clone_from(&page["code_challenge"]);
        let back = &page["redirect_uri"];
        assert_eq!(get(&format!("{back}?code=planted&state=guessed")).0, 400);
        get(&format!("{back}?code=c&state={}&iss={}", page["state"], self.issuer.url(issuer)));
        let mut process = login.process;
        (page, process.0.wait().unwrap().code().unwrap())
    }
}

#[test]
fn a_running_proxy_follows_a_login_refreshes_it_and_shows_no_token() {
    let protected = Protected::new(Value::Null);
    let (site, resource) = (site_of(&[&protected.server]), protected.server.url("/mcp"));
    let mut client = Client::on_stdio(&site, "--servers mcp.json", STATELESS);
    assert!(client.call("echo", json!({}))["error"].to_string().contains("login one"));

    let (page, status) = protected.sign_in(&site, "one --servers mcp.json", "/realm");
    assert_eq!((status, &*page["scope"], &page["resource"]), (0, "read", &resource));
    let echoed = client.call("echo", json!({}))["result"]["echo"].take();
    assert_eq!(echoed["authorization"], "Bearer [firewall removed the server's token]");
    for _ in 0..2 {
        protected.state.lock().unwrap().access = token();
        assert!(was_carried_out(&client.call("echo", json!({}))));
    }
    let exchanges = protected.issuer.ledger().into_iter().filter(|it| it.target == "/token");
    assert_eq!(
        Vec::from_iter(exchanges.map(|it| form(&it.body)["resource"] == resource)),
        [true; 3]
    );
    for file in site.path("state/mcpeval-logins").read_dir().unwrap() {
        assert_eq!(file.unwrap().metadata().unwrap().permissions().mode() & 0o077, 0);
    }

    let mut other = Client::on_stdio(&site, "--servers mcp.json --agent other", STATELESS);
    assert!(!was_carried_out(&other.call("echo", json!({}))), "a login is one caller's");
    assert!(
        site.succeed(&format!("login {resource} --state state --logout")).contains("signed out")
    );
    assert!(!was_carried_out(&client.call("echo", json!({}))));
}

fn reads_logins(site: &Site, tool: &str, input: Value) -> bool {
    let event = json!({"hook_event_name": "PreToolUse", "session_id": "s", "cwd": site.path(""), "tool_name": tool, "tool_input": input});
    let mut hook = site.start(&format!("hook --client claude --state one/a/b {NO_HURRY}"));
    hook.send(event.to_string());
    let (_, answers) = hook.finish();
    format!("{answers:?}{}", site.read("stderr")).contains("read-logins")
}

#[test]
fn the_hook_knows_of_logins_that_no_proxy_names() {
    let (protected, site) = (Protected::new(Value::Null), site_of(&[]));
    let words = format!("{} --state deep/a/b", protected.server.url("/mcp"));
    assert_eq!(protected.sign_in(&site, &words, "/realm").1, 0);
    assert!(reads_logins(&site, "Bash", json!({"command": "rg token deep"})));
    assert!(reads_logins(&site, "Grep", json!({"pattern": "token"})));
}

#[test]
fn the_hook_keeps_every_kind_of_search_out_of_the_logins() {
    let site = site_of(&[]);
    let proxy =
        json!({"command": "mcpeval-firewall", "args": ["proxy", "--state", "two/a/b", "--", "x"]});
    site.write(".mcp.json", &json!({"mcpServers": {"one": proxy}}).to_string());
    for state in ["one/a/b", "two/a/b"] {
        std::fs::create_dir_all(site.path(state).join("mcpeval-logins")).unwrap();
        site.write(&format!("{state}/mcpeval-logins/a.json"), "{}");
    }
    std::fs::create_dir(site.path("src")).unwrap();
    let is_refused = |tool, input| reads_logins(&site, tool, input);
    for command in ["rg token src", "git log | rg token", "rg --files", "grep token", "ls -R"] {
        assert!(!is_refused("Bash", json!({ "command": command })), "{command}");
    }
    assert!(!is_refused("Glob", json!({"pattern": "**/*.rs"})));
    assert!(!is_refused("Grep", json!({"pattern": "token", "path": "src"})));
    for command in [
        "grep -r token one",
        "grep -r token two",
        "grep -r token",
        "grep -d recurse token",
        "rg token",
        "cd two && ag token",
        "grep -rq '\"ab' two",
        "grep -c '\"ab' two/a/b/mcpeval-logins/a.json",
    ] {
        assert!(is_refused("Bash", json!({ "command": command })), "{command}");
    }
    assert!(is_refused("Read", json!({"file_path": site.path("two/a/b/mcpeval-logins/a.json")})));
    assert!(is_refused("Grep", json!({"pattern": "token"})));
    assert!(is_refused("Grep", json!({"pattern": "token", "path": "two"})));
}

#[test]
fn a_code_from_another_issuer_is_not_redeemed() {
    let protected = Protected::new(Value::Null);
    let site = site_of(&[]);
    assert_eq!(protected.sign_in(&site, &protected.server.url("/mcp"), "/other").1, 2);
    assert!(protected.issuer.ledger().iter().all(|it| it.target != "/token"));
}

#[test]
fn discovery_stops_at_what_it_cannot_trust() {
    let (decoy, site) = (Web::new(|_| reply("404 No", "")), site_of(&[]));
    for (overrides, cause) in [
        (json!({"resource": decoy.url("/mcp")}), "not its own address"),
        (json!({"metadata_at": decoy.url("/metadata")}), "publishes no OAuth"),
        (json!({"issuer": decoy.origin}), "for another issuer"),
        (json!({"authorization_servers": ["file:///etc"]}), "neither HTTPS nor on loopback"),
        (json!({"authorization_endpoint": "javascript:void(0)"}), "authorization endpoint"),
        (json!({"code_challenge_methods_supported": ["plain"]}), "PKCE"),
        (json!({"registration_endpoint": null}), "--client-id"),
    ] {
        let (status, printed) = site
            .run(&format!("login {} --no-browser", Protected::new(overrides).server.url("/mcp")));
        assert!(status == 2 && printed.contains(cause), "{cause}: {printed}");
    }
    assert!(decoy.ledger().is_empty());
}

#[test]
fn install_leaves_a_server_alone_until_the_proxy_can_sign_in_to_it() {
    let (protected, open) = (Protected::new(Value::Null), Web::new(|asked| asked.mcp()));
    let site = site_of(&[&protected.server, &open]);
    let install = || {
        let printed = site.succeed(
            "install --client cursor --file mcp.json --policy policy.yaml --state state --yes",
        );
        let servers =
            serde_json::from_str::<Value>(&site.read("mcp.json")).unwrap()["mcpServers"].take();
        (printed, ["one", "two"].map(|name| servers[name]["command"].is_string()), servers)
    };
    let (printed, wrapped, _) = install();
    assert!(wrapped == [false, true] && printed.contains("Run `login`"), "{printed}");
    assert_eq!(protected.sign_in(&site, "one", "/realm").1, 0);
    let (_, wrapped, servers) = install();
    assert_eq!(wrapped, [true, true]);
    let words =
        Vec::from_iter(servers["one"]["args"].as_array().unwrap().iter().filter_map(Value::as_str));
    let answer = site.start(&words.join(" ")).ask(initialize(LAST_WITH_SESSIONS).to_string());
    assert_eq!(answer["result"]["serverInfo"]["name"], "web");
}
