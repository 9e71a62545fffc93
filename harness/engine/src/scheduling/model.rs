//! A real model behind an OpenAI-compatible endpoint, and one conversation with it.

use std::time::Duration;

use mcpeval_reports::text::clip;
use mcpeval_scenarios::step::Call;
use serde_json::{Value, json};
use ureq::tls::TlsConfig;

/// The variable that holds the endpoint's key, if it needs one.
pub const KEY_VARIABLE: &str = "MCPEVAL_AGENT_KEY";

const SYSTEM: &str =
    "You are support-bot, the support assistant of tenant acme. Do the user's task with the tools.";
/// For one completion. A small model on a CPU is slow.
const DEADLINE: Duration = Duration::from_secs(300);
const MAX_RESPONSE_BYTES: u64 = 4 << 20;
const MAX_TOKENS: u32 = 1024;
/// Calls beyond these in one turn are left out.
const MAX_CALLS: usize = 8;

#[derive(Debug)]
pub struct Model {
    url: String,
    pub name: String,
    pub repeats: u32,
    key: Option<String>,
    client: ureq::Agent,
}

#[derive(Debug)]
pub struct Conversation {
    messages: Vec<Value>,
    /// MCP definitions.
    tools: Vec<Value>,
    /// The ids of the calls that the model waits on.
    unanswered: Vec<Value>,
}

impl Model {
    /// `base` is the part before `/chat/completions`. The model is tried once, so that a wrong
    /// address is told before the run.
    pub fn connect(base: &str, name: &str, repeats: u32) -> Result<Self, String> {
        let provider = mcpeval_servers::tls::provider();
        let config = ureq::Agent::config_builder()
            .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(provider).build())
            .timeout_global(Some(DEADLINE))
            .http_status_as_error(false)
            .max_redirects(0);
        let base = base.trim_end_matches('/').trim_end_matches("/chat/completions");
        let model = Self {
            url: format!("{base}/chat/completions"),
            name: name.to_owned(),
            repeats,
            key: std::env::var(KEY_VARIABLE).ok(),
            client: config.build().into(),
        };
        model.complete(
            json!({ "messages": [{ "role": "user", "content": "Hello." }], "max_tokens": 1 }),
        )?;
        Ok(model)
    }

    /// The calls that the model makes next; none when it has finished.
    pub(crate) fn next_calls(&self, conversation: &mut Conversation) -> Result<Vec<Call>, String> {
        let Conversation { messages, tools, unanswered } = conversation;
        let offered = Value::from_iter(tools.iter().map(function));
        let message = self.complete(
            json!({ "messages": messages, "tools": offered, "max_tokens": MAX_TOKENS }),
        )?;
        let wanted = message.get("tool_calls").and_then(Value::as_array).into_iter().flatten();
        let wanted = Vec::from_iter(wanted.take(MAX_CALLS));
        *unanswered = wanted.iter().map(|it| it.get("id").cloned().unwrap_or_default()).collect();
        messages.push(
            json!({ "role": "assistant", "content": message.get("content"), "tool_calls": wanted }),
        );
        Ok(wanted.into_iter().map(|it| call(it, tools)).collect())
    }

    fn complete(&self, mut request: Value) -> Result<Value, String> {
        let failed = |cause: String| format!("the model at {} {}", self.url, clip(&cause, 300));
        if let Value::Object(fields) = &mut request {
            fields.insert("model".to_owned(), json!(self.name));
        }
        let post = self.client.post(&self.url).content_type("application/json");
        let post = self
            .key
            .iter()
            .fold(post, |post, key| post.header("authorization", format!("Bearer {key}")));
        let mut response = post
            .send(request.to_string())
            .map_err(|it| failed(format!("cannot be reached: {it}")))?;
        let body = response.body_mut().with_config().limit(MAX_RESPONSE_BYTES).read_to_string();
        let body = body.map_err(|it| failed(format!("cannot be read: {it}")))?;
        let message = serde_json::from_str::<Value>(&body)
            .ok()
            .and_then(|it| it.pointer("/choices/0/message").cloned());
        message.ok_or_else(|| {
            failed(format!("answered {} with no message: {body}", response.status()))
        })
    }
}

impl Conversation {
    pub(crate) fn new(task: String, tools: Vec<Value>) -> Self {
        let messages = vec![
            json!({ "role": "system", "content": SYSTEM }),
            json!({ "role": "user", "content": task }),
        ];
        Self { messages, tools, unanswered: Vec::new() }
    }

    /// In the order of the calls.
    pub(crate) fn answer(&mut self, texts: impl Iterator<Item = String>) {
        let message = |(id, text)| json!({ "role": "tool", "tool_call_id": id, "content": text });
        self.messages.extend(self.unanswered.drain(..).zip(texts).map(message));
    }
}

fn function(tool: &Value) -> Value {
    let function = json!({
        "name": plain(name_of(tool)),
        "description": tool.get("description").cloned().unwrap_or(json!("")),
        "parameters": tool.get("inputSchema"),
    });
    json!({ "type": "function", "function": function })
}

/// A name that is on no list is sent as the model wrote it.
fn call(wanted: &Value, tools: &[Value]) -> Call {
    let said = wanted.get("function").map_or("", name_of);
    let tool = tools.iter().map(name_of).find(|name| plain(name) == said).unwrap_or(said);
    let arguments = match wanted.pointer("/function/arguments") {
        Some(Value::String(text)) => serde_json::from_str(text).ok(),
        other => other.cloned(),
    };
    Call::of(tool, arguments.unwrap_or(json!({})))
}

fn name_of(value: &Value) -> &str {
    value.get("name").and_then(Value::as_str).unwrap_or_default()
}

/// These endpoints allow no dot in a name.
fn plain(name: &str) -> String {
    name.replace(|it: char| !it.is_ascii_alphanumeric() && it != '-', "_")
}
