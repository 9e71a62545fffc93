//! The tool that an event is about, and its input.

use firewall_base::error::Result;
use firewall_wire::json::{Json, Object};

use super::action::ToolName;
use crate::adapter::HookAdapter;
use crate::adapter::event::{Event, Stage, TOOL_INPUT, TOOL_NAME};
use crate::adapter::fields::{Fields, malformed, missing, mistyped};
use crate::adapter::tools::ToolKind;
use crate::clients;

/// For a client that does not say which server a tool is from.
const UNKNOWN_SERVER: &str = "unknown";

pub enum Tool {
    BuiltIn { kind: ToolKind, name: String },
    Mcp { server: String, tool: String },
}

impl Tool {
    pub fn of(event: &Event) -> Result<Self> {
        let fields = event.fields();
        let implied = |kind, name: &str| Ok(Self::BuiltIn { kind, name: name.to_owned() });
        match event.stage {
            Stage::BeforeShell | Stage::AfterShell => return implied(ToolKind::Shell, "Shell"),
            Stage::BeforeRead => return implied(ToolKind::Read, "Read"),
            _ => {}
        }
        let name = fields.text(TOOL_NAME)?.filter(|name| !name.is_empty());
        let name = name.ok_or_else(|| missing("tool"))?;
        let mcp = |server: Option<&str>, tool: &str| Self::Mcp {
            server: server.unwrap_or(UNKNOWN_SERVER).to_owned(),
            tool: tool.to_owned(),
        };
        if let Some(Json::Object(context)) = fields.get("mcp_context") {
            let stated = |key| Fields(context).text(&[key]);
            return Ok(mcp(stated("server_name")?, stated("tool_name")?.unwrap_or(name)));
        }
        if name.starts_with("MCP:") || matches!(event.stage, Stage::BeforeMcp | Stage::AfterMcp) {
            let server = fields.text(&["mcp_server_name"])?;
            return Ok(mcp(server, name.strip_prefix("MCP:").unwrap_or(name)));
        }
        let parts = match (name.strip_prefix("mcp__"), name.strip_prefix("mcp_")) {
            (Some(rest), _) => rest.split_once("__"),
            (None, Some(rest)) => rest.split_once('_'),
            (None, None) => event.client.tools.split_mcp_name.and_then(|split| split(name)),
        };
        Ok(match parts {
            Some((server, tool)) => mcp(Some(server), tool),
            None => Self::built_in(name, event.client),
        })
    }

    /// Clients borrow each other's tool names, so a name that this one does not list is looked for
    /// in all of them.
    fn built_in(name: &str, client: &'static HookAdapter) -> Self {
        let mut clients = std::iter::once(client).chain(clients::hook_adapters());
        let kind = clients.find_map(|client| client.tools.kind_of(name.trim()));
        Self::BuiltIn { kind: kind.unwrap_or(ToolKind::Other), name: name.to_owned() }
    }

    pub fn kind(&self) -> ToolKind {
        match self {
            Self::BuiltIn { kind, .. } => *kind,
            Self::Mcp { .. } => ToolKind::Other,
        }
    }

    /// What the client or the server calls it.
    pub fn native_name(&self) -> &str {
        let (Self::BuiltIn { name, .. } | Self::Mcp { tool: name, .. }) = self;
        name
    }

    /// What the policy calls it.
    pub fn shared_name(&self) -> ToolName {
        match self {
            Self::Mcp { server, tool } => {
                ToolName::Mcp { server: server.clone(), tool: tool.clone() }
            }
            Self::BuiltIn { kind, name } => match kind {
                ToolKind::Shell | ToolKind::ShellInput => ToolName::Shell,
                ToolKind::Read | ToolKind::ReadMany => ToolName::FileRead,
                ToolKind::Grep | ToolKind::List => ToolName::FileSearch,
                ToolKind::Write | ToolKind::Patch => ToolName::FileWrite,
                ToolKind::Delete => ToolName::FileDelete,
                ToolKind::Fetch => ToolName::WebFetch,
                ToolKind::WebSearch => ToolName::WebSearch,
                ToolKind::Skill | ToolKind::Other => ToolName::Other(name.clone()),
            },
        }
    }

    pub fn is_mcp(&self) -> bool {
        matches!(self, Self::Mcp { .. })
    }

    pub fn only_writes(&self, event: &Event) -> bool {
        matches!(self.kind(), ToolKind::Write | ToolKind::Patch | ToolKind::Delete)
            && self.input(event).is_ok_and(|input| !is_view_command(Fields(&input)))
    }

    /// Its input as an object. A tool that takes free text has it under `input`.
    pub fn input(&self, event: &Event) -> Result<Object> {
        if matches!(event.stage, Stage::BeforeShell | Stage::BeforeRead) {
            let is_input = |key: &str| ["command", "file_path", "attachments"].contains(&key);
            let members = event.body.iter().filter(|(key, _)| is_input(key));
            return Ok(members.map(|(key, value)| (key.clone(), value.clone())).collect());
        }
        let takes_text = !self.is_mcp()
            && matches!(self.kind(), ToolKind::Patch | ToolKind::Write | ToolKind::Other);
        let may_be_json = event.client.tools.input_is_json_string;
        let input = match event.fields().first(TOOL_INPUT) {
            None => return Ok(Object::new()),
            Some(Json::String(text)) if text.is_empty() => return Ok(Object::new()),
            Some(Json::String(text)) if may_be_json && text.trim_start().starts_with('{') => {
                Json::parse(text).map_err(malformed)?
            }
            Some(input) => input.clone(),
        };
        match input {
            Json::Object(input) => Ok(input),
            free if takes_text => Ok(Object::from([("input".into(), free)])),
            _ => Err(mistyped("tool_input", "an object")),
        }
    }
}

/// Whether this input asks an editing tool, such as `str_replace_editor`, to read a file.
pub fn is_view_command(input: Fields) -> bool {
    input.get("command").and_then(Json::as_str) == Some("view")
}
