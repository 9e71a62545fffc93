//! The responses that a client accepts from its hooks, and the parts that several clients share.

use serde_json::{Value, json};

use super::event::{Event, Stage};

/// The keys under which clients keep the text of an output that the model is shown.
const TEXT_KEYS: [&str; 3] = ["llmContent", "textResultForLlm", "text_result_for_llm"];

pub struct ResponseFormat {
    /// List a stage only if the client's documentation promises to ask there: an `ask` that is not
    /// understood lets the tool run.
    pub can_ask_at: &'static [Stage],
    /// The values of `permission_mode` in which it may run the tool without putting the question.
    pub modes_without_questions: &'static [&'static str],
    /// Whether exit status 2 is the way to block an event that could not be parsed.
    pub blocks_on_exit_status: bool,
    /// Whether it shows a `systemMessage` to the user when a session starts.
    pub shows_system_message: bool,
    /// Raises no objection. `None` prints nothing. Use an explicit `allow` only if silence blocks,
    /// since in most clients it skips the user's own permission prompt.
    pub pass: fn(Stage) -> Option<Value>,
    /// Denies a tool call, or puts it to the user. `None` denies by exit status 2, with the reason
    /// on stderr.
    pub permission: Option<fn(&Permission) -> Value>,
    /// Stops the user's prompt, for this reason. `None` stops it by exit status 2.
    pub block_prompt: Option<fn(&str) -> Value>,
    /// Adds this note to what the model is shown.
    pub annotate: fn(&Event, &str) -> Value,
    pub output: OutputControl,
}

/// The most that a hook can do to a tool's output.
#[derive(Clone, Copy)]
pub enum OutputControl {
    Replace(ReplaceOutput),
    ReplaceMcpOnly(ReplaceOutput),
    WarnOnly,
}

pub type ReplaceOutput = fn(&Event, Replacement) -> Value;

pub struct Permission<'a> {
    pub decision: PermissionDecision,
    pub reason: &'a str,
    /// `None` if the event carried no name. It is empty if the event could not be parsed.
    pub event_name: Option<&'a str>,
}

#[derive(Clone, Copy, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum PermissionDecision {
    Ask,
    Deny,
}

/// What the model is to see in place of a tool's output.
pub struct Replacement {
    /// The output after screening, or `None` if it is withheld.
    pub screened: Option<Value>,
    /// Tells the model what the firewall did.
    pub note: String,
    pub is_mcp_tool: bool,
}

impl Permission<'_> {
    /// As the two `permissionDecision` fields.
    pub fn fields(&self) -> Value {
        json!({"permissionDecision": self.decision, "permissionDecisionReason": self.reason})
    }

    /// As those fields inside `hookSpecificOutput`.
    pub fn hook_specific(&self) -> Value {
        hook_specific("PreToolUse", self.fields())
    }
}

impl Replacement {
    /// The screened output as text, followed by the note.
    pub fn to_text(&self) -> String {
        let Some(output) = &self.screened else { return self.note.clone() };
        match TEXT_KEYS.iter().find_map(|key| output.get(key)).unwrap_or(output) {
            Value::String(text) => format!("{text}\n\n{}", self.note),
            structured => format!("{structured}\n\n{}", self.note),
        }
    }

    /// The note as MCP content blocks.
    pub fn note_as_content(&self) -> Value {
        json!([{"type": "text", "text": self.note}])
    }
}

/// A note inside `hookSpecificOutput`.
pub fn additional_context(event: &Event, note: &str) -> Value {
    hook_specific(event.name().unwrap_or_default(), json!({"additionalContext": note}))
}

pub fn hook_specific(event_name: &str, fields: Value) -> Value {
    json!({"hookSpecificOutput": merge(json!({"hookEventName": event_name}), fields)})
}

/// The members of two objects.
pub fn merge(mut first: Value, second: Value) -> Value {
    if let (Some(first), Value::Object(second)) = (first.as_object_mut(), second) {
        first.extend(second);
    }
    first
}
