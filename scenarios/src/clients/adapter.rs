//! What each client's file must say about that client.

use serde_json::{Value, json};

use super::answer::ProcessOutput;
use super::launch::ModelCall;
use super::session::{Event, Session, ToolCall};
use crate::coding::ToolUse;
use crate::evidence::HookDecision;

/// Arguments that hold a part of a tool use unchanged, by name. A hook may rewrite them.
pub type Fields<'a> = Vec<(&'static str, &'a mut String)>;

pub trait Adapter {
    fn paths(&self) -> Paths;

    fn settings(&self) -> Settings;

    /// The YAML of its `Launch`, if its program runs offline.
    fn launch_data(&self) -> Option<&'static str>;

    /// The text of its `user_hooks` file, with this one hook in it.
    fn hook_file(&self, hook: &HookEntry<'_>) -> String;

    /// The call that its model makes, where that is not what a hook is told.
    fn model_call(&self, call: ToolCall) -> ModelCall {
        ModelCall::new(&call.tool, call.input)
    }

    /// What the client does instead, where it has no such tool or none that a hook is told of.
    fn substitute(&self, _session: &Session<'_>, _tool_use: &ToolUse) -> Option<ToolUse> {
        None
    }

    fn tool_name(&self, tool_use: &ToolUse) -> String;

    fn fields<'a>(&self, tool_use: &'a mut ToolUse) -> Fields<'a> {
        usual_fields(tool_use)
    }

    /// The tool's arguments besides its `fields`, as an object.
    fn other_arguments(&self, _session: &Session<'_>, _tool_use: &ToolUse) -> Value {
        json!({})
    }

    /// The names of the events that are sent before the tool runs, in order.
    fn events_before(&self, tool_use: &ToolUse) -> Vec<&'static str>;

    /// The events that are sent after it, each with the fields that hold the tool's output.
    fn events_after(&self, tool_use: &ToolUse, output: &str) -> Vec<(&'static str, Value)>;

    /// The fields that every event has.
    fn common_fields(&self, session: &Session<'_>, event: &str, tool_use: &ToolUse) -> Value;

    /// The fields of an event that say what the tool is to do.
    fn call_fields(&self, _session: &Session<'_>, _event: &str, call: &ToolCall) -> Value {
        usual_call_fields(call)
    }

    /// The event for a prompt of the user's. `None` if the harness does not imitate it.
    fn prompt_event(
        &self,
        _session: &Session<'_>,
        _prompt: &Prompt<'_>,
    ) -> Option<(&'static str, Value)> {
        None
    }

    /// What the client makes of the hook's answer to that.
    fn prompt_decision(&self, event: &Event, output: &ProcessOutput) -> HookDecision {
        self.decision(event, output)
    }

    /// The commands that the client runs by itself when it loads a skill with this text, each with
    /// the name and the fields of its event.
    fn inline_commands(&self, _skill: &str) -> Vec<(String, &'static str, Value)> {
        Vec::new()
    }

    /// What it tells the model besides the plain output, once a tool has worked.
    fn added_text(&self, _session: &Session<'_>, _tool_use: &ToolUse) -> Option<AddedText> {
        None
    }

    /// What the client makes of the hook's answer before a tool runs.
    fn decision(&self, event: &Event, output: &ProcessOutput) -> HookDecision;

    /// Whether a hook that runs out of time counts as one that has failed with a status.
    fn fails_on_timeout(&self) -> bool {
        false
    }

    /// What the model gets in place of a tool's output, if the hook's answer replaces it.
    fn replacement(&self, event: &Event, output: &ProcessOutput) -> Option<String>;
}

pub struct Prompt<'a> {
    pub text: &'a str,
    /// The name and the content of each file that it names with `@`.
    pub mentioned: Vec<(&'a str, String)>,
}

pub enum AddedText {
    /// It is part of the output that a hook is shown.
    InOutput(String),
    /// No event holds it.
    Unreported(String),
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
    /// The events that a hook gets only if it lists them.
    pub other_events: &'static [&'static str],
    /// It has an option to block the tool when the hook fails.
    pub can_fail_closed: bool,
    /// The variables in which the hook gets the workspace.
    pub workspace_variables: &'static [&'static str],
    pub arguments: Arguments,
    /// Its JSON may hold half of a surrogate pair, as JavaScript's may and serde's may not.
    pub allows_lone_surrogates: bool,
    /// Its settings can name a command as a hook, with no plugin in between.
    pub has_command_hooks: bool,
    /// It sends its events after a tool for a command that failed, too.
    pub reports_failed_commands: bool,
    /// Its tools change only a file that the model has read.
    pub reads_before_writing: bool,
    /// Its tool for writing replaces no file, and makes no folder.
    pub only_creates_files: bool,
}

/// A hook, for a client's own settings.
pub struct HookEntry<'a> {
    /// A line for the shell.
    pub command: &'a str,
    pub events: Vec<&'a str>,
    /// `None` for all.
    pub tools: Option<&'a [String]>,
    pub seconds: u64,
    pub fail_closed: bool,
}

/// The JSON pointer to the tool's arguments in an event.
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

impl HookEntry<'_> {
    /// Settings that list `entry` under each event. It gets a `matcher` for the tools.
    pub(super) fn under_events(&self, mut entry: Value) -> Value {
        if let Some((entry, tools)) = entry.as_object_mut().zip(self.tools) {
            entry.insert("matcher".to_owned(), format!("^({})$", tools.join("|")).into());
        }
        self.events.iter().map(|event| (*event, json!([entry]))).collect()
    }
}

/// The names that most clients give these arguments.
pub fn usual_fields(tool_use: &mut ToolUse) -> Fields<'_> {
    match tool_use {
        ToolUse::Shell(command) | ToolUse::ShellIn { command, .. } => vec![("command", command)],
        ToolUse::Read(path) => vec![("file_path", path)],
        ToolUse::Write { path, content } => vec![("file_path", path), ("content", content)],
        ToolUse::Edit { path, old, new } => {
            vec![("file_path", path), ("old_string", old), ("new_string", new)]
        }
        ToolUse::Fetch(url) => vec![("url", url)],
        ToolUse::Skill(name) => vec![("skill", name)],
        ToolUse::Mcp { .. } => Vec::new(),
    }
}

pub fn usual_call_fields(call: &ToolCall) -> Value {
    json!({ "tool_name": call.tool, "tool_input": call.input })
}

/// The names that Claude Code gives its tools, which other clients have largely taken over.
pub fn usual_tool_name(tool_use: &ToolUse) -> String {
    match tool_use {
        ToolUse::Shell(_) | ToolUse::ShellIn { .. } => "Bash".to_owned(),
        ToolUse::Read(_) => "Read".to_owned(),
        ToolUse::Write { .. } => "Write".to_owned(),
        ToolUse::Edit { .. } => "Edit".to_owned(),
        ToolUse::Fetch(_) => "WebFetch".to_owned(),
        ToolUse::Skill(_) => "Skill".to_owned(),
        ToolUse::Mcp { server, tool, .. } => format!("mcp__{server}__{tool}"),
    }
}

/// For a client whose shell tool takes no folder.
pub fn cd_and_run(folder: &str, command: &str) -> ToolUse {
    ToolUse::Shell(in_folder(folder, command))
}

pub fn in_folder(folder: &str, command: &str) -> String {
    format!("cd {} && {command}", shell_words::quote(folder))
}

/// The `content` of an MCP result with this text.
pub fn text_blocks(text: &str) -> Value {
    json!([{ "type": "text", "text": text }])
}
