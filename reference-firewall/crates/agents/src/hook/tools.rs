//! Each client's tools, by what they do.

use firewall_base::error::Result;
use firewall_protocol::caller::checked_name;
use firewall_wire::json::{Json, Object};

use super::event::{Client, Event, Stage, TOOL_INPUT, TOOL_NAME, faulty};
use super::fields::{Fields, missing, mistyped};

/// For a client that does not say which server a tool is from.
const UNKNOWN_SERVER: &str = "unknown";

/// Compared without case. One table serves all clients, since they borrow each other's names.
const BUILT_IN: &[(Job, &[&str])] = &[
    (
        Job::Shell,
        &[
            "bash",
            "container.exec",
            "exec_command",
            "local_shell",
            "powershell",
            "run_in_terminal",
            "run_shell_command",
            "run_terminal_cmd",
            "shell",
            "shell_command",
        ],
    ),
    (Job::Keystrokes, &["monitor", "write_bash", "write_powershell", "write_stdin"]),
    (Job::Read, &["notebookread", "read", "read_file", "readfile", "view", "view_image"]),
    (Job::ReadMany, &["read_many_files"]),
    (Job::Grep, &["grep", "grep_files", "grep_search", "rg", "search_file_content"]),
    (Job::List, &["file_search", "glob", "list_dir", "list_directory", "ls"]),
    (
        Job::Write,
        &[
            "create",
            "create_file",
            "edit",
            "edit_file",
            "edit_notebook_file",
            "editnotebook",
            "insert_edit_into_file",
            "multi_replace_string_in_file",
            "multiedit",
            "notebookedit",
            "replace",
            "replace_string_in_file",
            "search_replace",
            "str_replace",
            "str_replace_editor",
            "strreplace",
            "write",
            "write_file",
        ],
    ),
    (Job::Patch, &["apply_patch", "applypatch"]),
    (Job::Delete, &["delete", "delete_file"]),
    (Job::Fetch, &["fetch_webpage", "web_fetch", "webfetch"]),
    (Job::WebSearch, &["google_web_search", "web_search", "websearch"]),
    (Job::Skill, &["activate_skill", "skill", "slashcommand"]),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Job {
    Shell,
    /// Text for a shell that is already running or runs in the background. It may be absent.
    Keystrokes,
    Read,
    ReadMany,
    Grep,
    List,
    Write,
    Patch,
    Delete,
    Fetch,
    WebSearch,
    Skill,
    Other,
}

pub enum Tool {
    Own { job: Job, name: String },
    Mcp { server: String, tool: String },
}

impl Job {
    /// What the policy calls it.
    pub fn name(self) -> Option<&'static str> {
        Some(match self {
            Self::Shell | Self::Keystrokes => "shell",
            Self::Read | Self::ReadMany => "file.read",
            Self::Grep | Self::List => "file.search",
            Self::Write | Self::Patch => "file.write",
            Self::Delete => "file.delete",
            Self::Fetch => "web.fetch",
            Self::WebSearch => "web.search",
            Self::Skill | Self::Other => return None,
        })
    }
}

impl Tool {
    pub fn of(event: &Event) -> Result<Self> {
        let fields = event.fields();
        match event.stage {
            Stage::BeforeShell | Stage::AfterShell => return Ok(Self::own("Shell")),
            Stage::BeforeRead => return Ok(Self::own("Read")),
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
            // Copilot joins the two with a hyphen, which none of its own tools has.
            _ if event.client == Client::Copilot => name.split_once('/').or(name.rsplit_once('-')),
            _ => None,
        };
        Ok(parts.map_or_else(|| Self::own(name), |(server, tool)| mcp(Some(server), tool)))
    }

    fn own(name: &str) -> Self {
        let is_listed =
            |names: &[&str]| names.iter().any(|it| it.eq_ignore_ascii_case(name.trim()));
        let job = BUILT_IN.iter().find(|(_, names)| is_listed(names)).map_or(Job::Other, |it| it.0);
        Self::Own { job, name: name.to_owned() }
    }

    /// What the policy calls it.
    pub fn name(&self) -> String {
        match self {
            Self::Own { job, name } => {
                job.name().map_or_else(|| format!("other.{name}"), Into::into)
            }
            Self::Mcp { server, tool } => format!("mcp.{server}.{tool}"),
        }
    }

    /// What rules match as `server`, if the name is one that they could hold.
    pub fn server(&self) -> Option<String> {
        match self {
            Self::Mcp { server, .. } => checked_name("server", server).ok(),
            Self::Own { .. } => None,
        }
    }

    pub fn is_mcp(&self) -> bool {
        matches!(self, Self::Mcp { .. })
    }

    pub fn only_writes(&self, event: &Event) -> bool {
        matches!(self, Self::Own { job: Job::Write | Job::Patch | Job::Delete, .. })
            && self.input(event).is_ok_and(|input| !only_views(Fields(&input)))
    }

    /// Its arguments. A tool that takes free text has it under `input`.
    pub fn input(&self, event: &Event) -> Result<Object> {
        if matches!(event.stage, Stage::BeforeShell | Stage::BeforeRead) {
            let is_argument = |key: &str| ["command", "file_path", "attachments"].contains(&key);
            let arguments = event.fields().0.iter().filter(|(key, _)| is_argument(key));
            return Ok(arguments.map(|(key, value)| (key.clone(), value.clone())).collect());
        }
        let takes_text =
            matches!(self, Self::Own { job: Job::Patch | Job::Write | Job::Other, .. });
        let quotes_json = matches!(event.client, Client::Cursor | Client::Copilot);
        let input = match event.fields().first(TOOL_INPUT) {
            None => return Ok(Object::new()),
            Some(Json::String(text)) if text.is_empty() => return Ok(Object::new()),
            Some(Json::String(text)) if quotes_json && text.trim_start().starts_with('{') => {
                Json::parse(text).map_err(faulty)?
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

/// Copilot's `str_replace_editor` also reads.
pub fn only_views(input: Fields) -> bool {
    input.get("command").and_then(Json::as_str) == Some("view")
}
