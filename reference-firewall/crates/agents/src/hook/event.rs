//! What a client sends: who it is, and at which stage of its work.

use std::collections::BTreeMap;

use firewall_base::error::{Error, Result};
use firewall_protocol::caller::checked_name;
use firewall_protocol::rpc::Treatment;
use firewall_wire::json::{Json, Object};
use firewall_wire::{Fault, MAX_CLIENT_FRAME};
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};

use super::fields::{Fields, missing};
use super::place::Place;
use super::tools::Tool;
use crate::install::tree::without_lone_surrogates;

pub const TOOL_NAME: &[&str] = &["tool_name", "toolName"];
pub const TOOL_INPUT: &[&str] = &["tool_input", "toolArgs"];
const EVENT_NAME: &[&str] = &["hook_event_name", "hookEventName"];
const RESULT: &[&str] = &["tool_response", "tool_output", "toolResult", "tool_result"];
const FAILURE: &[&str] = &["error", "error_message"];
/// Copilot's own events carry no name. These keys mark the ones that concern no tool.
const COPILOT_OTHER: &[&str] = &["prompt", "reason", "error", "transcriptPath", "trigger"];
/// Room for a UUID. A longer id is known by its digest.
const MAX_SESSION_BYTES: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Client {
    #[value(alias = "claude-code")]
    Claude,
    Codex,
    Cursor,
    Gemini,
    Copilot,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Start,
    Prompt,
    BeforeTool,
    AfterTool,
    /// The tool failed, and what it printed reaches the model as the error.
    AfterFailure,
    // Cursor alone has the next six.
    BeforeShell,
    BeforeMcp,
    BeforeRead,
    BeforeSubagent,
    AfterShell,
    AfterMcp,
    Other,
}

pub struct Event {
    /// The one that sent it, which may not be the one whose settings named the hook.
    pub client: Client,
    pub stage: Stage,
    fields: Object,
}

impl Client {
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Cursor => "cursor",
            Self::Gemini => "gemini",
            Self::Copilot => "copilot",
        }
    }

    /// Cursor and Copilot also run the hooks in Claude Code's settings, with events of their own.
    fn sender(self, fields: Fields) -> Self {
        match self {
            Self::Claude if fields.has_any(&["cursor_version", "workspace_roots"]) => Self::Cursor,
            Self::Claude if fields.has_any(&["permission_mode"]) => self,
            Self::Claude if fields.has_any(&["timestamp", "toolName"]) => Self::Copilot,
            named => named,
        }
    }
}

impl Stage {
    pub fn is_before(self) -> bool {
        matches!(self, Self::BeforeTool | Self::BeforeShell | Self::BeforeMcp | Self::BeforeRead)
    }

    fn of(fields: Fields, client: Client) -> Result<Self> {
        let Some(name) = fields.text(EVENT_NAME)?.filter(|name| !name.is_empty()) else {
            return Self::unnamed(fields, client).ok_or_else(|| missing("event or tool"));
        };
        Ok(match name.to_ascii_lowercase().as_str() {
            "sessionstart" => Self::Start,
            "userpromptsubmit" | "beforesubmitprompt" | "beforeagent" => Self::Prompt,
            "pretooluse" | "beforetool" => Self::BeforeTool,
            "posttooluse" | "aftertool" => Self::AfterTool,
            "posttoolusefailure" => Self::AfterFailure,
            "beforeshellexecution" => Self::BeforeShell,
            "beforemcpexecution" => Self::BeforeMcp,
            "beforereadfile" | "beforetabfileread" => Self::BeforeRead,
            "subagentstart" if client == Client::Cursor => Self::BeforeSubagent,
            "aftershellexecution" => Self::AfterShell,
            "aftermcpexecution" => Self::AfterMcp,
            _ => Self::Other,
        })
    }

    fn unnamed(fields: Fields, client: Client) -> Option<Self> {
        let is_copilot = client == Client::Copilot;
        if fields.has_any(TOOL_NAME) || fields.has_any(TOOL_INPUT) {
            Some(match (fields.first(RESULT), fields.first(FAILURE)) {
                (Some(_), _) if is_copilot => Self::AfterTool,
                (_, Some(_)) if is_copilot => Self::AfterFailure,
                _ => Self::BeforeTool,
            })
        } else if is_copilot && fields.has_any(&["source"]) {
            Some(Self::Start)
        } else {
            (is_copilot && fields.has_any(COPILOT_OTHER)).then_some(Self::Other)
        }
    }
}

impl Event {
    pub fn read(bytes: &[u8], client: Client) -> Result<Self> {
        let text = text_of(bytes).map_err(faulty)?;
        let fault = match Json::parse(text) {
            Ok(json) => return Self::of(json, client),
            Err(fault) => faulty(fault),
        };
        // A client that cuts a long output short may split a surrogate pair. A call gets no such
        // repair, since it would then have two readings.
        let repaired = Json::parse(&without_lone_surrogates(text)).ok();
        let repaired = repaired.and_then(|json| Self::of(json, client).ok());
        repaired.filter(|event| !event.stage.is_before()).ok_or(fault)
    }

    /// The event after a tool, with `true` for each value that is not a string. That is enough to
    /// withhold an output that cannot be read.
    pub fn outline(bytes: &[u8], client: Client) -> Option<Self> {
        let members: BTreeMap<String, &RawValue> = serde_json::from_slice(bytes).ok()?;
        let plain =
            |raw: &RawValue| serde_json::from_str(raw.get()).map_or(Json::Bool(true), Json::String);
        let fields = members.into_iter().map(|(key, raw)| (key, plain(raw))).collect();
        Self::of(Json::Object(fields), client)
            .ok()
            .filter(|event| event.stage == Stage::AfterTool || event.is_shown_regardless())
    }

    fn of(json: Json, client: Client) -> Result<Self> {
        let Json::Object(fields) = json else { return Err(Error::new("it is not a JSON object")) };
        let client = client.sender(Fields(&fields));
        Ok(Self { client, stage: Stage::of(Fields(&fields), client)?, fields })
    }

    pub fn fields(&self) -> Fields<'_> {
        Fields(&self.fields)
    }

    /// Copilot has a second dialect, close to Claude Code's, which VS Code speaks too.
    pub fn is_named(&self) -> bool {
        self.fields().has_any(EVENT_NAME)
    }

    /// Without an id, a project's sessions count as one.
    pub fn session(&self, place: &Place) -> String {
        let id = self.fields().first(&["conversation_id", "session_id", "sessionId"]);
        let workspace = place.workspace(&place.cwd).to_string_lossy();
        let id = id.and_then(Json::as_str).filter(|id| !id.is_empty()).unwrap_or(&workspace);
        checked_name("session", id).ok().filter(|id| id.len() <= MAX_SESSION_BYTES).unwrap_or_else(
            || hex::encode(Sha256::digest(id)).chars().take(MAX_SESSION_BYTES).collect(),
        )
    }

    /// Only where the client's documentation promises it: an `ask` that is not understood lets
    /// the tool run.
    pub fn can_ask(&self) -> bool {
        matches!(
            (self.client, self.stage),
            (Client::Claude | Client::Copilot, Stage::BeforeTool)
                | (Client::Cursor, Stage::BeforeShell | Stage::BeforeMcp)
        )
    }

    /// What the model is about to be shown.
    pub fn output(&self) -> Option<Json> {
        let keys = match self.stage {
            Stage::AfterTool => RESULT,
            Stage::AfterFailure => FAILURE,
            Stage::AfterShell => &["output"],
            Stage::AfterMcp => &["result_json"],
            Stage::BeforeRead => &["content"],
            _ => return None,
        };
        let output = self.fields().first(keys)?;
        let is_wrapped = self.client == Client::Cursor
            && matches!(self.stage, Stage::AfterTool | Stage::AfterMcp);
        let unwrapped =
            output.as_str().filter(|_| is_wrapped).and_then(|text| Json::parse(text).ok());
        Some(unwrapped.unwrap_or_else(|| output.clone()))
    }

    /// Whether it brings output that the hook may be unable to keep from the model.
    pub fn is_shown_regardless(&self) -> bool {
        matches!(
            (self.client, self.stage),
            (_, Stage::AfterFailure | Stage::AfterShell) | (Client::Cursor, Stage::AfterTool)
        )
    }

    pub fn utmost_treatment(&self, tool: &Tool) -> Treatment {
        match (self.client, self.stage) {
            (_, Stage::BeforeRead) => Treatment::Withhold,
            (Client::Cursor, Stage::AfterTool) if !tool.is_mcp() => Treatment::Warn,
            (_, Stage::AfterTool) => Treatment::Replace,
            _ => Treatment::Warn,
        }
    }
}

fn text_of(bytes: &[u8]) -> std::result::Result<&str, Fault> {
    if bytes.len() > MAX_CLIENT_FRAME {
        return Err(Fault::TooLarge);
    }
    Ok(std::str::from_utf8(bytes).map_err(|_| Fault::NotUtf8)?.trim_start_matches('\u{feff}'))
}

pub fn faulty(fault: Fault) -> Error {
    Error::new(fault.to_string())
}
