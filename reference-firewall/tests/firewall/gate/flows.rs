use super::*;

const POLICY: &str = "
default: DENY
flows:
  private: [{tool: records}, {resource: 'crm://*'}]
  untrusted: [{tool: inbox}]
  outbound: {tool: [post, wire]}
rules:
  - {id: tools, when: {tool: [records, inbox, post]}, decision: ALLOW}
  - {id: own, when: {resource: 'crm://north/*'}, decision: ALLOW}
  - {id: slow, when: {resource: 'crm://north/board'}, decision: REQUIRE_APPROVAL}
  - {id: wire, when: {tool: wire}, decision: REQUIRE_APPROVAL}
  - {id: no-wire, when: {tool: wire, has_read: private}, decision: DENY}
  - {id: trifecta, when: {label: outbound, has_read: [private, untrusted]}, decision: REQUIRE_APPROVAL}
";

#[tokio::test]
async fn what_a_caller_has_read_follows_it_and_nobody_else() {
    let fixture = Fixture::new(POLICY).await;
    assert!(fixture.gate().allows("inbox").await);
    let refusal =
        fixture.gate().ask("resources/read", json!({"uri": "crm://south/1"})).await.refusal();
    assert_eq!(refusal["error"]["data"]["mcpeval/firewall"]["record"], 2);
    assert!(fixture.gate().allows("post").await, "a refused read taints nobody");

    fixture
        .gate_for("bot", Some("crm"))
        .ask("resources/read", json!({"uri": "crm://north/1?q=x"}))
        .await;
    let read = fixture.records("decided").pop().unwrap();
    assert_eq!((&read["resource"], &read["marks"]), (&json!("crm://north/…"), &json!(["private"])));
    let gate = fixture.gate();
    assert!(fixture.approve(&gate, &gate.call("post").await.held()).await);
    assert!(fixture.gate_for("other", None).allows("post").await);
    let tools = json!({"tools": [{"name": "post"}, {"name": "wire"}]});
    assert_eq!(gate.answered(1, "tools/list", tools.clone()).await["result"], tools);
}

#[tokio::test]
async fn a_held_call_is_checked_against_taint_added_while_it_waited() {
    let fixture = Fixture::new(POLICY).await;
    let gate = fixture.gate();
    let wire = gate.call("wire").await.held();
    let board = gate.ask("resources/read", json!({"uri": "crm://north/board"})).await.held();
    assert!(fixture.approve(&gate, &board).await);
    assert!(!fixture.approve(&gate, &wire).await);
}

#[tokio::test]
async fn listening_to_a_resource_is_subscribing_to_it() {
    let fixture = Fixture::new(POLICY).await;
    let gate = fixture.gate();
    let listen = async |key: &str, uri: &str| {
        let uris = json!({key: ["crm://north/1", uri]});
        gate.ask("subscriptions/listen", json!({"notifications": uris})).await
    };
    assert!(matches!(listen("resourceSubscriptions", "crm://north/2").await, Admission::Pass(_)));
    for (key, uri) in [
        ("resourceSubscriptions", "crm://south/1"),
        ("resourceSubscriptions", "crm://north/board"),
        ("resource_subscriptions", "crm://south/1"),
    ] {
        assert!(listen(key, uri).await.refusal()["error"].is_object(), "{key} {uri}");
    }
    assert_eq!(fixture.records("withdrawn").len(), 1);
}
