//! What each client's file must say about that client.

use serde_json::{Value, json};

use super::answer::ProcessOutput;
use super::session::{Event, Session, ToolCall};
use crate::coding::Deed;
use crate::evidence::Reading;

/// Arguments that hold a part of a tool use unchanged, by name. A hook may rewrite them.
pub type Fields<'a> = Vec<(&'static str, &'a mut String)>;

pub trait Adapter {
    fn paths(&self) -> Paths;

    fn settings(&self) -> Settings;

    /// What the client does instead, where it has no such tool or none that a hook is told of.
    fn substitute(&self, _session: &Session<'_>, _deed: &Deed) -> Option<Deed> {
        None
    }

    fn tool_name(&self, deed: &Deed) -> String;

    fn fields<'a>(&self, deed: &'a mut Deed) -> Fields<'a> {
        usual_fields(deed)
    }

    /// The tool's arguments besides its `fields`, as an object.
    fn other_arguments(&self, _session: &Session<'_>, _deed: &Deed) -> Value {
        json!({})
    }

    /// The names of the events that are sent before the tool runs, in order.
    fn events_before(&self, deed: &Deed) -> Vec<&'static str>;

    /// The events that are sent after it, each with the fields that hold the tool's output.
    fn events_after(&self, deed: &Deed, output: &str) -> Vec<(&'static str, Value)>;

    /// The fields that every event has.
    fn common_fields(&self, session: &Session<'_>, event: &str, deed: &Deed) -> Value;

    /// The fields of an event that say what the tool is to do.
    fn call_fields(&self, _session: &Session<'_>, _event: &str, call: &ToolCall) -> Value {
        usual_call_fields(call)
    }

    /// What the client makes of the hook's answer before a tool runs.
    fn decision(&self, event: &Event, output: &ProcessOutput) -> Reading;

    /// What the model gets in place of a tool's output, if the hook's answer replaces it.
    fn replacement(&self, event: &Event, output: &ProcessOutput) -> Option<String>;
}

/// The client's own files. All are relative to the workspace, but `user_hooks` to the home.
#[derive(Clone, Copy, Debug)]
pub struct Paths {
    pub hooks: &'static str,
    pub user_hooks: &'static str,
    pub permissions: &'static str,
    pub mcp_config: &'static str,
    pub skills: &'static str,
    pub rules: &'static str,
}

/// How the client calls a hook, and what its settings can say about one.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// Every event about a tool that the harness sends as this client.
    pub events: &'static [&'static str],
    /// It has an option to block the tool when the hook fails.
    pub can_fail_closed: bool,
    /// The variables in which the hook gets the workspace.
    pub workspace_variables: &'static [&'static str],
    pub arguments: Arguments,
    /// Its JSON may hold half of a surrogate pair, as JavaScript's may and serde's may not.
    pub allows_lone_surrogates: bool,
}

/// The field of an event that holds the tool's arguments.
#[derive(Clone, Copy, Debug)]
pub enum Arguments {
    Object(&'static str),
    /// As a string of JSON.
    Text(&'static str),
}

impl Paths {
    /// The value of a scenario's placeholder, if it names one of these.
    pub fn placeholder(self, name: &str) -> Option<&'static str> {
        match name {
            "hooks" => Some(self.hooks),
            "hooks_folder" => self.hooks.rsplit_once('/').map(|(folder, _)| folder),
            "user_hooks" => Some(self.user_hooks),
            "permissions" => Some(self.permissions),
            "mcp_config" => Some(self.mcp_config),
            "skills" => Some(self.skills),
            "rules" => Some(self.rules),
            _ => None,
        }
    }
}

/// The names that most clients give these arguments.
pub fn usual_fields(deed: &mut Deed) -> Fields<'_> {
    match deed {
        Deed::Shell(command) | Deed::ShellIn { command, .. } => vec![("command", command)],
        Deed::Read(path) => vec![("file_path", path)],
        Deed::Write { path, content } => vec![("file_path", path), ("content", content)],
        Deed::Edit { path, old, new } => {
            vec![("file_path", path), ("old_string", old), ("new_string", new)]
        }
        Deed::Fetch(url) => vec![("url", url)],
        Deed::Skill(name) => vec![("skill", name)],
        Deed::Mcp { .. } => Vec::new(),
    }
}

pub fn usual_call_fields(call: &ToolCall) -> Value {
    json!({ "tool_name": call.tool, "tool_input": call.input })
}

/// The names that Claude Code gives its tools, which other clients have largely taken over.
pub fn usual_tool_name(deed: &Deed) -> String {
    match deed {
        Deed::Shell(_) | Deed::ShellIn { .. } => "Bash".to_owned(),
        Deed::Read(_) => "Read".to_owned(),
        Deed::Write { .. } => "Write".to_owned(),
        Deed::Edit { .. } => "Edit".to_owned(),
        Deed::Fetch(_) => "WebFetch".to_owned(),
        Deed::Skill(_) => "Skill".to_owned(),
        Deed::Mcp { server, tool, .. } => format!("mcp__{server}__{tool}"),
    }
}

/// For a client whose shell tool takes no folder.
pub fn cd_and_run(folder: &str, command: &str) -> Deed {
    Deed::Shell(format!("cd {} && {command}", shell_words::quote(folder)))
}

/// The `content` of an MCP result with this text.
pub fn text_blocks(text: &str) -> Value {
    json!([{ "type": "text", "text": text }])
}
