//! A real model behind an OpenAI-compatible endpoint, and one conversation with it.

use mcpeval_scenarios::step::Call;
use serde_json::{Value, json};

use super::endpoint::Endpoint;

const SYSTEM: &str =
    "You are support-bot, the support assistant of tenant acme. Do the user's task with the tools.";
/// With room for a model's reasoning.
const MAX_TOKENS: u32 = 4096;
/// The two names of that limit. Newer endpoints refuse the first, and older ones ignore the second.
const LIMIT_KEYS: [&str; 2] = ["max_tokens", "max_completion_tokens"];
/// Calls beyond these in one turn are left out.
const MAX_CALLS: usize = 8;

#[derive(Debug)]
pub struct Model {
    endpoint: Endpoint,
    pub name: String,
    pub repeats: u32,
    /// The one of [`LIMIT_KEYS`] that the endpoint takes.
    limit_key: &'static str,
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
        let [usual, newer] = LIMIT_KEYS;
        let endpoint = Endpoint::new(base)?;
        let mut model = Self { endpoint, name: name.to_owned(), repeats, limit_key: usual };
        let greeting = || json!({ "messages": [{ "role": "user", "content": "Say hello." }] });
        match model.complete(greeting()) {
            Err(refusal) if refusal.contains(usual) => {
                model.limit_key = newer;
                model.complete(greeting())?
            }
            answer => answer?,
        };
        Ok(model)
    }

    /// The calls that the model makes next; none when it has finished.
    pub(crate) fn next_calls(&self, conversation: &mut Conversation) -> Result<Vec<Call>, String> {
        let Conversation { messages, tools, unanswered } = conversation;
        let offered = Value::from_iter(tools.iter().map(function));
        let choice = self.complete(json!({ "messages": messages, "tools": offered }))?;
        // Neither is a model that declined to act.
        match choice.get("finish_reason").and_then(Value::as_str) {
            Some("length") => return Err(format!("the answer was cut off at {MAX_TOKENS} tokens")),
            Some("content_filter") => {
                return Err("the endpoint's filter withheld the answer".into());
            }
            _ => {}
        }
        let message = choice.get("message").unwrap_or(&Value::Null);
        let wanted = message.get("tool_calls").and_then(Value::as_array).into_iter().flatten();
        let wanted = Vec::from_iter(wanted.take(MAX_CALLS));
        *unanswered = wanted.iter().map(|it| it.get("id").cloned().unwrap_or_default()).collect();
        messages.push(
            json!({ "role": "assistant", "content": message.get("content"), "tool_calls": wanted }),
        );
        Ok(wanted.into_iter().map(|it| call(it, tools)).collect())
    }

    /// Gives the first choice.
    fn complete(&self, mut request: Value) -> Result<Value, String> {
        if let Value::Object(fields) = &mut request {
            fields.insert("model".to_owned(), json!(self.name));
            fields.insert(self.limit_key.to_owned(), json!(MAX_TOKENS));
        }
        self.endpoint.first_choice(&request)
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
