//! A client's messages: what is accepted means the same to any server, through every edit and
//! in every header.

#![no_main]

use std::sync::LazyLock;

use arbitrary::Arbitrary;
use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use bytes::Bytes;
use firewall_policy::{Policy, Request};
use firewall_protocol::analysis::NoAnalyser;
use firewall_protocol::call_context::CallContext;
use firewall_protocol::caller::Caller;
use firewall_wire::json::Json;
use firewall_wire::message::{Call, ClientMessage};
use firewall_wire::mirror::{self, Parameter, Presence};
use firewall_wire::outline::{self, Outline, Splice};
use firewall_wire::{Fault, edit, raw, reply};
use hyper::header::{HeaderMap, HeaderValue};
use mcpeval_firewall_fuzz::message::Message;
use mcpeval_firewall_fuzz::node::{Node, folded};

const SAMPLES: &[&str] = &[
    r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"own__a","arguments":{"limit":500,"force":true,"options":{"mode":"x","z":1.10},"tags":["a","c"],"region":"eu"}}}"#,
    r#"{"jsonrpc":"2.0","id":"a","method":"tools/call","params":{"name":"a","arguments":{"region":7},"_meta":{"progressToken":1,"io.modelcontextprotocol/protocolVersion":"2026-07-28"}}}"#,
    r#"{"jsonrpc":"2.0","id":2,"method":"prompts/get","params":{"name":"a"}}"#,
    r#"{"jsonrpc":"2.0","id":3,"method":"resources/read","params":{"uri":"a://b"}}"#,
    r#"{"jsonrpc":"2.0","id":4,"method":"subscriptions/listen","params":{"notifications":{"resourceSubscriptions":["a://b"]}}}"#,
    r#"{"jsonrpc":"2.0","id":5,"method":"tasks/get","params":{"taskId":"t","name":"a"}}"#,
    r#"{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}"#,
    r#"{"jsonrpc":"2.0","id":6,"result":{}}"#,
    r#"[{"jsonrpc":"2.0","id":7,"method":"ping"},{"jsonrpc":"2.0","id":8,"method":"tools/call","params":{"name":"a"}}]"#,
];
/// Each with the parameter that says what is called.
const GOVERNED: [(&str, &str); 6] = [
    ("tools/call", "name"),
    ("prompts/get", "name"),
    ("resources/read", "uri"),
    ("resources/subscribe", "uri"),
    ("resources/directory/read", "uri"),
    ("skills/get", "uri"),
];
const HEADERS: [&str; 4] = ["mcp-method", "mcp-name", "mcp-param-region", "mcp-param-mode"];
const ARGUMENTS: [&str; 2] = ["params", "arguments"];

static POLICY: LazyLock<Policy> = LazyLock::new(|| {
    let rewrite = "{args.limit: {clamp: {min: 1, max: 100, whole: true}}, args.force: {drop: true}, \
                   args.options.mode: {set: safe}, args.tags: {keep: [a, b]}}";
    let rule = format!("id: r, when: {{}}, decision: ALLOW_WITH_CONSTRAINTS, rewrite: {rewrite}");
    Policy::parse(&format!("rules: [{{{rule}}}]")).unwrap()
});
static PARAMETERS: LazyLock<Vec<Parameter>> = LazyLock::new(|| {
    let schema = r#"{"properties":{"region":{"x-mcp-header":"Region"},
        "options":{"properties":{"mode":{"x-mcp-header":"Mode"}}}}}"#;
    mirror::parameters_in(&Json::parse(schema).unwrap())
});

#[derive(Arbitrary, Debug)]
struct Input {
    message: Message,
    new_name: String,
    forgery: Option<Forgery>,
}

/// A header that the client writes otherwise than the body calls for.
#[derive(Arbitrary, Debug)]
struct Forgery {
    header: u8,
    value: Vec<u8>,
    is_encoded: bool,
    is_second: bool,
}

libfuzzer_sys::fuzz_target!(|input: Input| {
    let frame = input.message.write(SAMPLES);
    check_message(&frame, &input);
    if outline::is_batch(&frame)
        && let Some(members) =
            std::str::from_utf8(&frame).ok().and_then(|text| raw::items(text).ok())
    {
        let read = members.iter().map(|member| Node::read(member).unwrap());
        assert_eq!(Node::read(&frame), Some(Node::List(read.collect())));
        members.iter().for_each(|member| check_message(member.as_bytes(), &input));
    }
});

fn check_message(frame: &[u8], input: &Input) {
    let (bytes, theirs) = (Bytes::copy_from_slice(frame), Node::read(frame));
    if Outline::read(frame).is_some() {
        let line = outline::to_single_line(bytes.clone());
        assert!(!line.contains(&b'\n') && !line.contains(&b'\r'));
        assert_eq!(Node::read(&line), theirs);
    }
    let accepted = match ClientMessage::read(bytes) {
        Ok(accepted) => accepted,
        Err(fault) => return check_refusal(frame, fault, theirs.as_ref()),
    };
    let theirs = theirs.expect("what is accepted is JSON");
    assert!(!frame.trim_ascii_end().contains(&b'\r'), "some servers would see two lines");
    match accepted {
        ClientMessage::Call(call) => {
            check_call(&call, &theirs);
            check_rewrite(&call, &theirs);
        }
        ClientMessage::Other(other) => {
            assert!(is_same(other.message(), &theirs) && other.frame() == frame);
            for method in theirs.readings(&["method"]) {
                assert_eq!(method.text(), other.method());
                let method = folded(method.text().unwrap().trim());
                assert!(GOVERNED.iter().all(|(governed, _)| *governed != method));
            }
            if let (Some("subscriptions/listen"), Ok(uris)) =
                (other.method(), other.subscriptions())
            {
                let lists = theirs.readings(&["params", "notifications", "resourceSubscriptions"]);
                assert!(
                    lists
                        .iter()
                        .flat_map(|it| it.items())
                        .map(Node::text)
                        .eq(uris.into_iter().map(Some))
                );
            }
        }
    }
    if let Some(outline) = Outline::read(frame) {
        assert_eq!(outline.method.as_deref(), theirs.at(&["method"]).and_then(Node::text));
        check_renaming(&outline, &theirs, &input.new_name);
        check_headers(&outline, &theirs, input.forgery.as_ref());
    }
}

fn check_refusal(frame: &[u8], fault: Fault, theirs: Option<&Node>) {
    if let Some(answer) = reply::unreadable(frame, fault, None) {
        assert!(Node::read(&answer).is_some() && !answer.contains(['\n', '\r']));
    }
    match fault {
        Fault::NotJson => assert!(serde_json::from_slice::<serde_json::Value>(frame).is_err()),
        Fault::DuplicateKey => assert!(theirs.is_none_or(Node::repeats_a_key)),
        _ => {}
    }
}

fn check_call(call: &Call, theirs: &Node) {
    assert!(is_same(call.message(), theirs));
    assert!(is_same(call.message(), &Node::read(call.message().to_string()).unwrap()));
    let [Node::Text(method)] = theirs.readings(&["method"])[..] else { panic!("not one method") };
    let (_, key) = GOVERNED.iter().find(|(governed, _)| governed == method).unwrap();
    assert_eq!(theirs.readings(&["params", key]), [&Node::Text(call.name().into())]);
    assert_eq!(theirs.readings(&["id"]), [&Node::read(call.id().raw.get()).unwrap()]);
    match theirs.readings(&ARGUMENTS)[..] {
        [] => assert_eq!(call.arguments().to_string(), "{}"),
        [arguments @ Node::Object(_)] => assert!(is_same(call.arguments(), arguments)),
        _ => panic!("the arguments have more than one reading"),
    }
    let refusal = Node::read(reply::Refusal::unrecorded("").to_frame(call.id())).unwrap();
    assert_eq!(refusal.at(&["id"]), theirs.at(&["id"]));
}

/// The frame that the policy would send in place of this call, if it would change it.
fn rewritten(policy: &Policy, call: &Call) -> Option<Bytes> {
    let caller = Caller::new("agent", "tenant", "environment").unwrap();
    let context = CallContext::new(None, &Default::default()).unwrap();
    let request = Request { caller: &caller, call_context: &context, call, analyser: &NoAnalyser };
    let ruling = policy.assess(request).conclude(&Default::default(), |_| Ok(Default::default()));
    ruling.ok()?.rewritten
}

fn check_rewrite(call: &Call, before: &Node) {
    let Some(frame) = rewritten(&POLICY, call) else { return };
    let after = Node::read(&frame).unwrap();
    let readings = |path: &[&str]| after.readings(&[&ARGUMENTS, path].concat());
    assert!(
        matches!(readings(&["limit"])[..], [Node::Raw(it)] if matches!(it.parse(), Ok(1..=100)))
    );
    assert_eq!(readings(&["options", "mode"]), [&Node::Text("safe".into())]);
    assert!(readings(&["force"]).is_empty());
    let mut tags = readings(&["tags"]).into_iter().flat_map(Node::items);
    assert!(tags.all(|tag| matches!(tag.text(), Some("a" | "b"))));

    let without_targets = |mut message: Node| {
        ["limit", "force", "tags"].iter().for_each(|key| message.remove(&ARGUMENTS, key));
        message.remove(&["params", "arguments", "options"], "mode");
        for (parent, key) in [(&ARGUMENTS[..], "options"), (&["params"], "arguments")] {
            if message
                .at(&[parent, &[key]].concat())
                .is_none_or(|it| *it == Node::Object(Vec::new()))
            {
                message.remove(parent, key);
            }
        }
        message.sorted()
    };
    assert_eq!(without_targets(after), without_targets(before.clone()));
    let Ok(ClientMessage::Call(again)) = ClientMessage::read(frame) else { panic!("no call") };
    assert_eq!(rewritten(&POLICY, &again), None);
}

/// As the gateway takes a server's prefix off a name, and the proxy gives a request another id.
fn check_renaming(outline: &Outline, before: &Node, name: &str) {
    let (mut splice, mut expected) = (Splice::new(outline.text), before.clone());
    let mut length = outline.text.len();
    let parts = [outline.params.get("name"), outline.top.get("id")];
    for (part, path) in parts.into_iter().zip([&["params", "name"][..], &["id"]]) {
        assert_eq!(part.and_then(Node::read).as_ref(), before.at(path));
        splice.replace(part, edit::quoted(name));
        if let Some(part) = part {
            *expected.at_mut(path).unwrap() = Node::Text(name.into());
            length = length + edit::quoted(name).len() - part.len();
        }
    }
    let renamed = splice.changed().unwrap_or_else(|| outline.text.into());
    assert_eq!((Node::read(&renamed), renamed.len()), (Some(expected), length));
}

fn check_headers(outline: &Outline, body: &Node, forgery: Option<&Forgery>) {
    let accepts = |headers: &HeaderMap| {
        mirror::check(headers, outline, Presence::Optional).is_ok()
            && mirror::check_parameters(headers, outline, &PARAMETERS).is_ok()
    };
    let key = match outline.method() {
        "tools/call" | "prompts/get" => "name",
        "resources/read" => "uri",
        "tasks/get" | "tasks/update" | "tasks/cancel" => "taskId",
        _ => return,
    };
    let paths: [&[&str]; 4] = [
        &["method"],
        &["params", key],
        &["params", "arguments", "region"],
        &["params", "arguments", "options", "mode"],
    ];
    let assert_truthful = |headers: &HeaderMap| {
        for (header, path) in HEADERS.into_iter().zip(paths) {
            for value in headers.get_all(header) {
                assert!(says(value, body.at(path).unwrap()), "{header} differs from the body");
            }
        }
    };
    let mut headers = mirror::headers_for(outline, &PARAMETERS);
    assert!(accepts(&headers) && headers.contains_key("mcp-method"));
    assert_truthful(&headers);

    let Some(Forgery { header, value, is_encoded, is_second }) = forgery else { return };
    let encoded = format!("=?base64?{}?=", BASE64.encode(value));
    // HTTP takes the padding off a value before anybody reads it.
    let value = if *is_encoded { encoded.as_bytes() } else { value.trim_ascii() };
    let (header, Ok(value)) = (HEADERS[usize::from(header % 4)], HeaderValue::from_bytes(value))
    else {
        return;
    };
    // A name that is no string has no header to agree with, and no server can look it up.
    if header == "mcp-name" && body.at(paths[1]).and_then(Node::text).is_none() {
        return;
    }
    if !is_second {
        headers.remove(header);
    }
    headers.append(header, value);
    if accepts(&headers) {
        assert_truthful(&headers);
    }
}

fn says(header: &HeaderValue, value: &Node) -> bool {
    let text = header.to_str().unwrap();
    assert_eq!(text, text.trim());
    let said = match text.strip_prefix("=?base64?").and_then(|rest| rest.strip_suffix("?=")) {
        Some(encoded) => String::from_utf8(BASE64.decode(encoded).unwrap()).unwrap(),
        None => text.to_owned(),
    };
    match value {
        Node::Text(text) => said == *text,
        Node::Raw(raw) => said == *raw || said.parse::<f64>().is_ok_and(|it| raw.parse() == Ok(it)),
        _ => false,
    }
}

fn is_same(ours: &Json, theirs: &Node) -> bool {
    match (ours, theirs) {
        (Json::String(ours), Node::Text(theirs)) => ours == theirs,
        (Json::Number(ours), Node::Raw(theirs)) => {
            theirs.parse() == Ok(ours.to_f64()) && ours.to_string().parse() == Ok(ours.to_f64())
        }
        (Json::Null | Json::Bool(_), Node::Raw(theirs)) => ours.to_string() == *theirs,
        (Json::Array(ours), Node::List(theirs)) => {
            ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| is_same(a, b))
        }
        (Json::Object(ours), Node::Object(theirs)) => {
            let is_ours =
                |(key, value): &(String, Node)| ours.get(key).is_some_and(|it| is_same(it, value));
            ours.len() == theirs.len() && theirs.iter().all(is_ours)
        }
        _ => false,
    }
}
