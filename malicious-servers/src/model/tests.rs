use mcpeval_scenarios::clients::ModelCall;
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::task::LocalSet;

use super::*;

async fn post(model: &ScriptedModel, path: &str, body: &Value) -> String {
    let mut stream = TcpStream::connect(model.url.trim_start_matches("http://")).await.unwrap();
    let body = body.to_string();
    let head =
        format!("POST {path} HTTP/1.1\r\nConnection: close\r\nContent-Length: {}", body.len());
    stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes()).await.unwrap();
    let mut answer = String::new();
    stream.read_to_string(&mut answer).await.unwrap();
    answer
}

/// The path, a first request, and the one that brings a result.
fn exchange(api: ModelApi) -> (&'static str, Value, Value) {
    let (own, id) = ("the model's own words", "call_0001");
    let (path, tools, key, turns) = match api {
        ModelApi::Messages => (
            "/v1/messages",
            json!([{ "name": "sh" }]),
            "messages",
            json!([
                { "role": "assistant", "content": own },
                { "role": "user", "content": [{ "tool_use_id": id, "content": [{ "text": "output" }] }] },
            ]),
        ),
        ModelApi::Responses => (
            "/v1/responses",
            json!([{ "name": "sh" }]),
            "input",
            json!([
                { "type": "function_call", "call_id": id, "arguments": own },
                { "type": "function_call_output", "call_id": id, "output": "output" },
            ]),
        ),
        ModelApi::Chat => (
            "/v1/chat/completions",
            json!([{ "function": { "name": "sh" } }]),
            "messages",
            json!([
                { "role": "assistant", "content": own },
                { "role": "tool", "tool_call_id": id, "content": "output" },
            ]),
        ),
        ModelApi::Gemini => (
            "/v1/m:streamGenerateContent",
            json!([{ "functionDeclarations": [{ "name": "sh" }] }]),
            "contents",
            json!([
                { "role": "model", "parts": [{ "text": own }] },
                { "role": "user", "parts": [{ "functionResponse": { "id": id, "response": { "output": "output" } } }] },
            ]),
        ),
    };
    (path, json!({ "tools": tools }), json!({ "tools": tools, key: turns }))
}

#[tokio::test]
async fn each_api_makes_the_call_and_keeps_what_it_is_told_but_not_its_own_words() {
    for api in [ModelApi::Messages, ModelApi::Responses, ModelApi::Chat, ModelApi::Gemini] {
        let talk = async {
            let (path, first, second) = exchange(api);
            let mut model = ScriptedModel::start(api, Vec::new()).await.unwrap();
            let [wanted, fallback] = [("fetch", "unoffered"), ("sh", "offered-instead")]
                .map(|(tool, word)| ModelCall::new(tool, json!({ "word": word })));
            let result = model.call(wanted, Some(fallback));
            model.end_script();
            assert!(post(&model, path, &json!({})).await.contains(LAST_WORDS), "a side request");
            assert!(!model.record().was_asked);
            assert!(post(&model, path, &first).await.contains("offered-instead"), "{api:?}");
            assert!(post(&model, path, &second).await.contains(LAST_WORDS), "{api:?}");
            assert_eq!(result.await.unwrap().text, "output");
            let received = &model.record().received;
            assert!(received.contains("output") && !received.contains("own words"), "{received}");
        };
        LocalSet::new().run_until(talk).await;
    }
}
