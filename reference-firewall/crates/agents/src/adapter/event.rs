//! The events that a client sends to its hooks.

use firewall_base::error::Result;
use firewall_wire::json::{Json, Object};

use super::HookAdapter;
use super::fields::Fields;
use super::response::{OutputControl, ReplaceOutput};

// The spellings of an event's common keys, in all clients.
pub const EVENT_NAME: &[&str] = &["hook_event_name", "hookEventName"];
pub const SESSION_ID: &[&str] = &["conversation_id", "session_id", "sessionId"];
pub const TOOL_NAME: &[&str] = &["tool_name", "toolName"];
pub const TOOL_INPUT: &[&str] = &["tool_input", "toolArgs"];
pub const TOOL_RESULT: &[&str] = &["tool_response", "tool_output", "toolResult", "tool_result"];
pub const TOOL_ERROR: &[&str] = &["error", "error_message"];

/// The point in a client's work at which it sends an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    SessionStart,
    Prompt,
    BeforeTool,
    /// A command in a skill's text is about to run. No event follows with its output.
    BeforeSkillCommand,
    AfterTool,
    /// The tool failed, and what it printed reaches the model as the error.
    AfterFailure,
    // The next six are for a client that has a separate event for one kind of tool.
    BeforeShell,
    BeforeMcp,
    BeforeRead,
    BeforeSubagent,
    AfterShell,
    AfterMcp,
    /// The hook has nothing to check.
    Other,
}

pub struct EventFormat {
    /// The events that `install --hook` subscribes to, spelled as the client's settings spell them.
    pub subscribed: &'static [(&'static str, Stage)],
    /// Further events that the hook handles if a user subscribes it to them.
    pub optional: &'static [(&'static str, Stage)],
    /// For a client whose events are laid out in another way: moves their parts to the common keys.
    pub to_common_keys: Option<fn(Object) -> Result<Object>>,
    /// For a client whose events may carry no name: tells the stage from the other keys.
    pub infer_stage: Option<fn(Fields) -> Option<Stage>>,
    pub borrowed_hooks: Option<BorrowedHooks>,
    /// Whether a tool's output may arrive as JSON inside a string.
    pub output_is_json_string: bool,
}

/// Says that a client also runs the hooks in other clients' settings, with events of its own.
pub struct BorrowedHooks {
    pub owners: &'static [&'static HookAdapter],
    /// Tells the borrower's events from theirs.
    pub is_own_event: fn(Fields) -> bool,
}

pub struct Event {
    /// The client that sent it, which may not be the one whose settings named the hook.
    pub client: &'static HookAdapter,
    pub stage: Stage,
    pub body: Object,
}

impl Stage {
    /// Whether a tool is about to run, and the hook can still stop it.
    pub fn is_before_tool(self) -> bool {
        matches!(
            self,
            Self::BeforeTool
                | Self::BeforeSkillCommand
                | Self::BeforeShell
                | Self::BeforeMcp
                | Self::BeforeRead
        )
    }
}

impl EventFormat {
    /// Names are compared without case.
    pub fn stage_named(&self, name: &str) -> Option<Stage> {
        let mut events = self.subscribed.iter().chain(self.optional);
        events.find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, stage)| *stage)
    }
}

impl Event {
    pub fn fields(&self) -> Fields<'_> {
        Fields(&self.body)
    }

    pub fn name(&self) -> Option<&str> {
        self.fields().first(EVENT_NAME)?.as_str()
    }

    /// Whether the client can put this call to its user.
    pub fn can_ask(&self) -> bool {
        let (format, mode) = (&self.client.responses, self.fields().get("permission_mode"));
        let is_skipped = |mode| format.modes_without_questions.contains(&mode);
        format.can_ask_at.contains(&self.stage)
            && !mode.and_then(Json::as_str).is_some_and(is_skipped)
    }

    /// What the model is about to be shown.
    pub fn output(&self) -> Option<Json> {
        let keys = match self.stage {
            Stage::AfterTool => TOOL_RESULT,
            Stage::AfterFailure => TOOL_ERROR,
            Stage::AfterShell => &["output"],
            Stage::AfterMcp => &["result_json"],
            Stage::BeforeRead => &["content"],
            _ => return None,
        };
        let output = self.fields().first(keys)?;
        let may_be_json = self.client.events.output_is_json_string
            && matches!(self.stage, Stage::AfterTool | Stage::AfterMcp);
        let parsed =
            output.as_str().filter(|_| may_be_json).and_then(|text| Json::parse(text).ok());
        Some(parsed.unwrap_or_else(|| output.clone()))
    }

    /// How a hook replaces this event's output, if the client lets it.
    pub fn output_replacer(&self, is_mcp_tool: bool) -> Option<ReplaceOutput> {
        match self.client.responses.output {
            _ if self.stage != Stage::AfterTool => None,
            OutputControl::Replace(replace) => Some(replace),
            OutputControl::ReplaceMcpOnly(replace) => is_mcp_tool.then_some(replace),
            OutputControl::WarnOnly => None,
        }
    }

    /// Whether it carries output that the hook may be unable to keep from the model.
    pub fn output_may_bypass_hook(&self) -> bool {
        match self.stage {
            Stage::AfterFailure | Stage::AfterShell => true,
            Stage::AfterTool => self.output_replacer(false).is_none(),
            _ => false,
        }
    }
}
