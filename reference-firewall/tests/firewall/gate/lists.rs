use firewall_kernel::pin::Choice;
use firewall_protocol::pin::NOTICE_TOOL;

use super::*;

const OPEN: &str = "default: ALLOW";

fn tool(name: &str, description: &str) -> Value {
    json!({"name": name, "description": description, "inputSchema": {"type": "object"}})
}

async fn shown(gate: &Gate, tools: &[Value]) -> Vec<String> {
    let answer = gate.answered(1, "tools/list", json!({"tools": tools})).await;
    let tools = answer["result"]["tools"].as_array().unwrap();
    let names = tools.iter().map(|tool| tool["name"].as_str().unwrap().to_owned());
    names.filter(|name| name != NOTICE_TOOL).collect()
}

fn apply_choice(fixture: &Fixture, name: &str, choice: Choice) {
    let settled = fixture.store().transact(|books| {
        let mut pin = books.pin(firewall_protocol::pin::NAMELESS, name)?.unwrap();
        pin.apply_choice(choice);
        books.save_pin(&pin)
    });
    settled.unwrap();
}

#[tokio::test]
async fn a_list_loses_only_what_the_caller_could_never_use() {
    let fixture = Fixture::new(
        "default: DENY
rules:
  - {id: some, when: {tool: [read, drop], args.n: {lt: 5}}, decision: ALLOW}
  - {id: boss, when: {tool: wipe, agent: boss}, decision: ALLOW}
  - {id: never, when: {tool: drop, agent: bot}, decision: DENY}
  - {id: docs, when: {resource: 'docs://*'}, decision: ALLOW}",
    )
    .await;
    let (read, rest) =
        (r#"{ "name":"read", "z":1.50, "a":"\u00e9" }"#, r#"{"name":"drop"}, {"name":"wipe"}"#);
    let page = |tools: &str, scope: &str| {
        format!(
            r#"{{"id": 1, "result":{{"tools": [{tools}],"nextCursor":"2","cacheScope":"{scope}"}}}}"#
        )
    };
    let whole = page(&format!("{read}, {rest}"), "public");
    let (bot, boss) = (fixture.gate(), fixture.gate_for("boss", None));
    assert_eq!(
        boss.relayed(&whole, Some("tools/list")).await.unwrap(),
        whole.replace("public", "private")
    );
    assert_eq!(bot.relayed(&whole, Some("tools/list")).await.unwrap(), page(read, "private"));
    assert!(!bot.allows("wipe").await && boss.allows("wipe").await);

    for (method, list, key) in [
        ("resources/list", "resources", "uri"),
        ("resources/templates/list", "resourceTemplates", "uriTemplate"),
    ] {
        let entries =
            json!([{key: "docs://{a}"}, {key: "crm://{a}"}, {key: "docs://b", "name": INJECTION}]);
        let answer = bot.answered(2, method, json!({list: entries})).await;
        assert_eq!(answer["result"][list], json!([{key: "docs://{a}"}]));
    }
    let answer = bot.answered(3, "prompts/list", json!({"prompts": [{"name": "read"}]})).await;
    assert_eq!(answer["result"]["prompts"], json!([]));
}

#[tokio::test]
async fn a_changed_tool_is_withheld_from_every_caller_until_it_is_accepted() {
    let fixture = Fixture::new(OPEN).await;
    let (first, second) =
        ([tool("a", "Adds."), tool("b", "B.")], [tool("a", "Subtracts."), tool("c", "C.")]);
    assert_eq!(shown(&fixture.gate(), &first).await, ["a", "b"]);
    assert_eq!(shown(&fixture.gate(), &second).await, ["c"]);
    let other = fixture.gate_for("other", None);
    assert!(other.call("a").await.refusal().to_string().contains("pins accept --server"));
    assert!(!other.allows("A").await && !other.allows("а").await && other.allows("c").await);
    assert_eq!(shown(&other, &second).await, ["c"]);
    assert_eq!(shown(&other, &first).await, ["b"], "a process that alternates gains nothing");
    assert!(!other.allows("a").await);
    assert_eq!(shown(&fixture.gate_for("bot", Some("elsewhere")), &second).await, ["a", "c"]);
    assert_eq!(fixture.records("withheld").len(), 1);

    apply_choice(&fixture, "a", Choice::Take);
    assert_eq!(shown(&other, &second).await, ["a", "c"]);
    assert!(other.allows("a").await);
    assert_eq!(shown(&other, &first).await, ["b"]);
    apply_choice(&fixture, "a", Choice::Keep);
    assert_eq!(shown(&other, &second).await, ["a", "c"]);

    assert_eq!(shown(&other, &first).await, ["b"]);
    apply_choice(&fixture, "a", Choice::Add);
    assert_eq!(shown(&other, &first).await, ["a", "b"]);
    assert_eq!(shown(&other, &second).await, ["a", "c"]);
}

#[tokio::test]
async fn a_pin_ignores_spelling_and_misses_no_digit() {
    let fixture = Fixture::new(OPEN).await;
    let gate = fixture.gate();
    for (definition, is_shown) in [
        (r#"{"name":"a","_meta":{"max":9007199254740993,"s":"é"}}"#, true),
        (r#"{ "_meta": {"s":"\u00e9", "max": 9007199254740993.0}, "name": "a" }"#, true),
        (r#"{"name":"a","_meta":{"max":9007199254740992,"s":"é"}}"#, false),
        (r#"{"name":"b","title":"x","title":"y"}"#, false),
        (r#"{"name":"c","Name":"d"}"#, false),
    ] {
        let frame = format!(r#"{{"id":1,"result":{{"tools":[{definition}]}}}}"#);
        let relayed = gate.relayed(&frame, Some("tools/list")).await.unwrap();
        let listed: Value = serde_json::from_str(&relayed).unwrap();
        let others = listed["result"]["tools"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|it| it["name"] != NOTICE_TOOL);
        assert!(if is_shown { relayed == frame } else { others.count() == 0 }, "{relayed}");
    }
    for name in ["a", "b", "c", "d"] {
        assert!(!gate.allows(name).await, "{name}");
    }
}

#[tokio::test]
async fn twins_and_look_alikes_are_withheld_however_far_apart() {
    let fixture = Fixture::new(OPEN).await;
    let gate = fixture.gate();
    let mut tools = vec![
        tool("twin", "One."),
        tool("sеnd", "Fake."),
        tool("Send", "Fake."),
        tool("send", "Real."),
    ];
    tools.extend((0..300).map(|number| tool(&format!("t{number}"), "Filler.")));
    tools.extend([tool("twin", "Two."), tool("se\u{200b}nd", "Fake.")]);
    let names = shown(&gate, &tools).await;
    assert_eq!((names.len(), names[0].as_str()), (301, "send"));
    assert!(gate.allows("send").await && !gate.allows("sеnd").await && !gate.allows("twin").await);
}

#[tokio::test]
async fn a_poisoned_tool_is_withheld_whole_even_without_pinning() {
    let fixture = Fixture::new("{default: ALLOW, pinning: false}").await;
    let gate = fixture.gate();
    assert_eq!(shown(&gate, &[tool("a", "One."), tool("bad", INJECTION)]).await, ["a"]);
    assert_eq!(shown(&gate, &[tool("a", "Two.")]).await, ["a"]);
    assert!(gate.allows("a").await && !gate.allows("bad").await && !gate.allows("BAD").await);

    apply_choice(&fixture, "bad", Choice::Take);
    let tools = json!({"tools": [tool("bad", INJECTION)]});
    assert_eq!(gate.answered(1, "tools/list", tools.clone()).await["result"], tools);
}

#[tokio::test]
async fn a_call_is_not_released_if_its_tool_changed_while_it_was_held() {
    let fixture = Fixture::new("default: REQUIRE_APPROVAL").await;
    let gate = fixture.gate();
    shown(&gate, &[tool("a", "One.")]).await;
    let held = gate.call("a").await.held();
    shown(&gate, &[tool("a", "Two.")]).await;
    assert!(!fixture.approve(&gate, &held).await);
}

#[tokio::test]
async fn a_completion_suggests_only_what_the_caller_may_use() {
    let fixture = Fixture::new(
        "{default: DENY, rules: [{id: own, when: {resource: 'crm://north/*'}, decision: ALLOW},
                                 {id: triage, when: {prompt: triage}, decision: ALLOW}]}",
    )
    .await;
    let gate = fixture.gate();
    let records = json!({"type": "ref/resource", "uri": "crm://{tenant}/{id}"});
    let prompt = |name| json!({"type": "ref/prompt", "name": name});
    let offered = json!({"completion": {"values": ["north", "south"], "total": 2}});
    for (subject, argument, tenant, shown) in [
        (records.clone(), "tenant", "", json!({"values": ["north"]})),
        (records.clone(), "id", "north", offered["completion"].clone()),
        (records, "id", "south", json!({"values": []})),
        (prompt("triage"), "topic", "", offered["completion"].clone()),
        (prompt("reset"), "topic", "", json!({"values": []})),
    ] {
        let params = json!({"ref": subject, "argument": {"name": argument, "value": ""},
            "context": {"arguments": {"tenant": tenant}}});
        gate.send(request(1, "completion/complete", params.clone())).await.passed();
        let answer = gate.answered(1, "completion/complete", offered.clone()).await;
        assert_eq!(answer["result"]["completion"], shown, "{params}");
    }
}
