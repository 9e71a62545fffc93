//! MCP Apps, skills, long names, and what the specification demands of lists and caches.

use serde_json::{Value, json};

use super::client::{Client, STATELESS, site_of};
use crate::fixture::{refusal, was_carried_out};
use crate::web::{Web, tool};

fn answering(method: &'static str, result: Value) -> Web {
    Web::new(move |asked| asked.mcp_with("", |asked, _| (asked == method).then(|| result.clone())))
}

fn with_app(own_tool: &str) -> Web {
    let mut show = tool("show");
    show["_meta"] =
        json!({"ui": {"resourceUri": "ui://app/page"}, "ui/resourceUri": "ui://app/page"});
    let mut for_model = tool(&format!("{own_tool}_all"));
    for_model["_meta"] = json!({"ui": {"visibility": ["model"]}});
    answering("tools/list", json!({"tools": [show, tool(own_tool), for_model]}))
}

#[test]
fn an_app_reaches_its_own_page_and_tools_and_no_other_servers() {
    let servers = [with_app("zoom"), with_app("play")];
    let site = site_of(&[&servers[0], &servers[1]]);
    let mut client = Client::greeted(&site, "--servers mcp.json");
    assert_eq!(
        client.call("play", json!({}))["result"]["from"],
        servers[1].origin,
        "before any list"
    );
    let tools = client.ask("tools/list", json!({}))["result"]["tools"].take();
    for (server, meta) in servers.iter().zip([&tools[0]["_meta"], &tools[3]["_meta"]]) {
        let page = meta["ui"]["resourceUri"].as_str().unwrap();
        assert!(page.starts_with("ui://") && meta["ui/resourceUri"] == page, "{meta}");
        let read = client.ask("resources/read", json!({"uri": page}));
        assert_eq!(read["result"]["contents"], json!([{"uri": page, "text": server.origin}]));
    }
    assert_eq!(client.call("zoom", json!({}))["result"]["from"], servers[0].origin);
    for name in ["show", "zoom_all"] {
        assert_eq!(client.call(name, json!({}))["error"]["code"], -32602, "{name}");
    }
}

#[test]
fn skills_are_filtered_by_the_policy_and_routed_with_their_files() {
    let with_skills = |names: [&'static str; 2]| {
        let skill = |uri: &str| {
            let files =
                [uri.to_owned(), uri.replace("SKILL", "more")].map(|uri| json!({"uri": uri}));
            json!({"uri": uri, "frontmatter": {"name": "x"}, "resources": files})
        };
        Web::new(move |asked| {
            asked.mcp_with("", |method, params| match method {
                "skills/list" => Some(
                    json!({"skills": names.map(|it| skill(&format!("skill://{it}/SKILL.md")))}),
                ),
                "skills/get" => Some(json!({"skill": skill(params["uri"].as_str()?)})),
                _ => None,
            })
        })
    };
    let (one, two) = (with_skills(["both", "denied"]), with_skills(["both", "own"]));
    let site = site_of(&[&one, &two]);
    site.write("policy.yaml", "default: DENY\nrules: [{id: a, when: {resource: 'skill://{both,own}/*'}, decision: ALLOW}]");
    let alone = Client::greeted(&site, "--servers mcp.json --only one").list("skills", "uri");
    assert_eq!(alone, ["skill://both/SKILL.md"]);

    let mut client = Client::greeted(&site, "--servers mcp.json");
    let read = |client: &mut Client, uri: &Value| {
        client.ask("resources/read", json!({"uri": uri}))["result"]["contents"][0]["text"].take()
    };
    assert_eq!(read(&mut client, &json!("skill://own/unlisted.md")), two.origin);
    let uris = client.list("skills", "uri");
    assert_eq!(
        uris,
        [
            "skill://gateway/one/both/SKILL.md",
            "skill://gateway/two/both/SKILL.md",
            "skill://own/SKILL.md"
        ]
    );
    let skill = client.ask("skills/get", json!({"uri": uris[0]}))["result"]["skill"].take();
    assert_eq!(skill["uri"], uris[0]);
    assert_eq!(read(&mut client, &skill["resources"][1]["uri"]), one.origin);
}

#[test]
fn a_long_name_fits_and_is_the_same_in_the_next_session() {
    let long = ["a", "b"].map(|end| format!("{}{end}", "get_".repeat(16)));
    let server = answering("tools/list", json!({"tools": long.each_ref().map(|it| tool(it))}));
    let site = site_of(&[&server, &Web::new(|asked| asked.mcp())]);
    let names = Client::greeted(&site, "--servers mcp.json").list("tools", "name");
    assert!(names[..2].iter().all(|name| name.len() == 64 && name.starts_with("one__get_")));
    let mut client = Client::greeted(&site, "--servers mcp.json");
    for (shown, own) in names.iter().zip(&long) {
        assert_eq!(client.call(shown, json!({}))["result"]["echo"]["name"], *own);
    }
    assert_eq!(client.list("tools", "name"), names);
}

#[test]
fn a_tool_with_an_invalid_header_annotation_is_withheld() {
    let annotated = |kind: &str, header: &str| json!({"type": kind, "x-mcp-header": header});
    let schemas = [
        json!({"a": {"type": "object", "properties": {"b": annotated("integer", "B")}}}),
        json!({"x-mcp-header": {"type": "object", "default": {"x-mcp-header": ""}}}),
        json!({"a": annotated("string", "")}),
        json!({"a": annotated("string", "Two words")}),
        json!({"a": annotated("number", "A")}),
        json!({"a": annotated("string", "Same"), "b": annotated("string", "same")}),
        json!({"a": {"type": "array", "items": annotated("string", "A")}}),
        json!({"a": {"anyOf": [annotated("string", "A")]}}),
    ];
    let tools = schemas.iter().zip('a'..).map(
        |(it, name)| json!({"name": name, "inputSchema": {"type": "object", "properties": it}}),
    );
    let site = site_of(&[&answering("tools/list", json!({"tools": Value::from_iter(tools)}))]);
    let mut client = Client::on_stdio(&site, "--servers mcp.json", STATELESS);
    assert_eq!(client.list("tools", "name"), ["a", "b", "firewall_withheld_tools"]);
    assert!(was_carried_out(&client.call("a", json!({}))));
    assert!(refusal(&client.call("c", json!({}))).contains("x-mcp-header"));
}

#[test]
fn no_answer_that_was_decided_for_one_caller_is_for_a_shared_cache() {
    let server = Web::new(|asked| {
        asked.mcp_with("", |_, _| Some(json!({"cacheScope": "public", "ttlMs": 9})))
    });
    let site = site_of(&[&server]);
    let mut client = Client::on_stdio(&site, "--servers mcp.json", STATELESS);
    for (method, scope) in
        [("resources/read", "private"), ("prompts/list", "private"), ("server/discover", "public")]
    {
        let result = client.ask(method, json!({"uri": "notes://a"}))["result"].take();
        assert_eq!(result, json!({"cacheScope": scope, "ttlMs": 9}), "{method}");
    }
}
