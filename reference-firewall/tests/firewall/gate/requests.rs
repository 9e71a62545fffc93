use super::*;

const SAMPLE: &str = "sampling/createMessage";
const ELICIT: &str = "elicitation/create";
const POLICY: &str = "
default: ALLOW
requests: {urls: {url_in: 'https://login.test'}}
servers: {shy: {requests: {roots: deny, per_minute: 2}}}
rules:
  - {id: admin, when: {tool: 'admin.*'}, decision: DENY}
  - {id: secrets, when: {call: {contains_credential: true}}, decision: DENY}
  - {id: pay, when: {tool: pay}, decision: REQUIRE_APPROVAL}
  - {id: once, when: {tool: mail}, rate: {max: 1, per: 1d}, decision: DENY}
";

fn form(field: &str) -> Value {
    json!({"message": "Hello", "requestedSchema": {"properties": {field: {"type": "string"}}}})
}

fn input_required(state: &str) -> Value {
    let requests = json!({"q": {"method": ELICIT, "params": form("city")}});
    json!({"resultType": "input_required", "inputRequests": requests, "requestState": state})
}

fn retry(tool: &str, state: &str) -> Value {
    json!({"name": tool, "requestState": state, "inputResponses": {"q": {"action": "decline"}}})
}

#[tokio::test]
async fn a_server_request_is_decided_alike_wherever_it_is_nested() {
    let fixture = Fixture::new(POLICY).await;
    let gate = fixture.gate();
    for (method, params, passes) in [
        ("roots/list", json!({}), true),
        (SAMPLE, json!({"includeContext": "thisServer", "tools": [{"name": "weather"}]}), true),
        (SAMPLE, json!({"includeContext": "allServers"}), false),
        (SAMPLE, json!({"IncludeContext": "allServers"}), false),
        (SAMPLE, json!({"tools": [{"name": "ad\u{200b}min.wipe"}]}), false),
        (SAMPLE, json!({"toolChoice": {"name": "admin.wipe"}}), false),
        (ELICIT, form("city"), true),
        (ELICIT, form("password"), false),
        (ELICIT, form("pass\u{200b}word"), false),
        (ELICIT, json!({"mode": "url", "url": "https://login.test/start"}), true),
        (ELICIT, json!({"mode": "url", "url": "https://login.test@other.test"}), false),
    ] {
        let asked = request(9, method, params.clone()).to_string();
        let review = gate.review(asked.clone().into(), None).await;
        assert_eq!(review.for_client, passes.then(|| asked.clone().into()), "{asked}");
        let refusal =
            review.for_server.map(|to| serde_json::from_slice::<Value>(to.frame()).unwrap());
        assert_eq!(refusal.map(|refusal| refusal["id"].clone()), (!passes).then_some(json!(9)));

        let inner = json!({"inputRequests": {"q": {"method": method, "params": params}}});
        for result in [json!({"taskId": "t", "result": inner}), inner] {
            let answer = gate.answered(1, "tasks/get", result.clone()).await;
            assert_eq!(answer["result"] == result, passes, "{result}");
        }
    }
    let error =
        json!({"id": 1, "error": {"data": {"elicitations": [{"url": "https://other.test"}]}}});
    assert!(
        !gate.relayed(&error.to_string(), Some("tools/call")).await.unwrap().contains("other.test")
    );
}

#[tokio::test]
async fn a_named_server_gets_no_context_and_only_so_many_requests() {
    let fixture = Fixture::new(POLICY).await;
    let gate = fixture.gate_for("bot", Some("shy"));
    let sample = |context| request(1, SAMPLE, json!({"includeContext": context})).to_string();
    assert_eq!(gate.relayed(&request(1, "roots/list", json!({})).to_string(), None).await, None);
    assert_eq!(gate.relayed(&sample("thisServer"), None).await, Some(sample("none")));
    assert_eq!(gate.relayed(&sample("none"), None).await, None);
    assert_eq!(fixture.records("requested").len(), 2);
}

#[tokio::test]
async fn polling_a_task_is_not_rate_limited() {
    let fixture = Fixture::new(POLICY).await;
    let gate = fixture.gate_for("bot", Some("shy"));
    let status = json!({"taskId": "t", "inputRequests": input_required("")["inputRequests"]});
    for id in 0..5 {
        assert_eq!(gate.answered(id, "tasks/get", status.clone()).await["result"], status);
    }
}

#[tokio::test]
async fn no_other_message_carries_a_credential_out() {
    let (fixture, open) = (Fixture::new(POLICY).await, Fixture::new("default: ALLOW").await);
    let (gate, open, key) = (fixture.gate(), open.gate(), fake_key());
    let completion = json!({"argument": {"name": "a", "value": key}});
    assert!(
        gate.ask("completion/complete", completion.clone()).await.refusal()["error"].is_object()
    );
    assert_eq!(
        open.ask("completion/complete", completion.clone()).await.passed()["params"],
        completion
    );

    let replacement =
        open.send(json!({"jsonrpc": "2.0", "id": "s", "result": text(&key)})).await.passed();
    assert!(
        replacement["id"] == "s"
            && replacement["error"].is_object()
            && replacement["result"].is_null()
    );
    for method in ["tools/call", "tasks/update"] {
        let answer = open.ask(method, json!({"name": "a", "inputResponses": {"q": key}})).await;
        assert!(answer.refusal().to_string().contains("holds a credential"));
    }
    let params = json!({"requestId": 4, "reason": key});
    let cancel = json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": params});
    assert_eq!(gate.send(cancel).await.passed()["params"], json!({"requestId": 4}));

    gate.ask("tools/list", json!({"cursor": key})).await.refusal();
    gate.answered(1, "tools/list", json!({"tools": [], "nextCursor": key})).await;
    assert_eq!(
        gate.ask("tools/list", json!({"cursor": key})).await.passed()["params"]["cursor"],
        key
    );
}

#[tokio::test]
async fn an_approval_covers_the_one_retry_that_the_server_asked_for() {
    let fixture = Fixture::new(POLICY).await;
    let (gate, state) = (fixture.gate(), fake_key());
    let held = gate.send(request(1, "tools/call", json!({"name": "pay"}))).await.held();
    assert!(fixture.approve(&gate, &held).await);
    gate.answered(1, "tools/call", input_required(&state)).await;

    let changed = |key: &str, value| {
        let mut params = retry("pay", &state);
        params[key] = value;
        params
    };
    for other in [
        changed("arguments", json!({"cents": 9})),
        changed("requestState", json!("another")),
        changed("inputResponses", json!({"unasked": {}})),
    ] {
        assert!(!matches!(gate.ask("tools/call", other).await, Admission::Dispatch(..)));
    }
    assert!(matches!(gate.ask("tools/call", retry("pay", &state)).await, Admission::Dispatch(..)));
    assert!(!matches!(gate.ask("tools/call", retry("pay", &state)).await, Admission::Dispatch(..)));
}

#[tokio::test]
async fn a_call_that_ran_is_not_retried_on_the_input_required_result_of_another() {
    let fixture = Fixture::new(POLICY).await;
    let gate = fixture.gate();
    for (mine, other) in [(1, 2), (3, 3)] {
        gate.send(request(other, "tools/call", json!({"name": "chat"}))).await;
        let held = gate.send(request(mine, "tools/call", json!({"name": "pay"}))).await.held();
        assert!(fixture.approve(&gate, &held).await);
        gate.answered(other, "tools/call", input_required("s")).await;
        gate.answered(mine, "tools/call", text("paid")).await;
        gate.ask("tools/call", retry("pay", "s")).await.held();
    }
}

#[tokio::test]
async fn a_retry_spends_nothing_for_a_bounded_number_of_rounds() {
    let fixture = Fixture::new(POLICY).await;
    let gate = fixture.gate();
    let (mut params, mut sent) = (json!({"name": "mail"}), 0);
    while let Admission::Dispatch(..) = gate.send(request(1, "tools/call", params)).await {
        gate.answered(1, "tools/call", input_required("s")).await;
        (params, sent) = (retry("mail", "s"), sent + 1);
        assert!(sent < 99);
    }
    assert_eq!(sent, 17);
}
