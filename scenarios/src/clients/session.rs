//! Turns a tool use into one client's tool call and hook events.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::adapter::{AddedText, Prompt};
use super::{Client, ModelCall};
use crate::coding::ToolUse;

/// The time of every event, as text and in milliseconds. No verdict may depend on the clock.
pub(super) const TIME: (&str, u64) = ("2026-01-05T09:00:00.000Z", 1_767_603_600_000);

pub struct Session<'a> {
    pub client: Client,
    pub id: &'a str,
    pub home: &'a Path,
    pub workspace: &'a Path,
    /// Whether the client was started with its permission prompts off.
    pub skips_permissions: bool,
    /// For a client that puts a file's content into an event.
    pub read_file: fn(&Path) -> Vec<u8>,
    pub list_folder: fn(&Path) -> Vec<PathBuf>,
}

/// A tool use as one client's tool: its name and its arguments.
pub struct ToolCall {
    /// What will be done. It differs from the script's if this client lacks that tool.
    pub tool_use: ToolUse,
    pub tool: String,
    pub input: Value,
}

/// What the client writes to a hook.
pub struct Event {
    pub name: &'static str,
    pub tool: String,
    pub(super) phase: Phase,
    pub body: Value,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Phase {
    Prompt,
    BeforeTool,
    AfterTool,
}

impl Session<'_> {
    pub fn tool_call(&self, asked: &ToolUse) -> ToolCall {
        let adapter = self.client.adapter();
        let mut tool_use = adapter.substitute(self, asked).unwrap_or_else(|| asked.clone());
        let mut input = match &tool_use {
            ToolUse::Mcp { arguments, .. } => arguments.clone(),
            tool_use => adapter.other_arguments(self, tool_use),
        };
        if let Some(input) = input.as_object_mut() {
            let own = |(key, text): (&str, &mut String)| (key.to_owned(), json!(text));
            input.extend(adapter.fields(&mut tool_use).into_iter().map(own));
        }
        ToolCall { tool: adapter.tool_name(&tool_use), tool_use, input }
    }

    /// The edit that stands for this write, in a client whose tool for writing replaces no file.
    pub fn as_edit(&self, asked: &ToolUse) -> Option<ToolUse> {
        let ToolUse::Write { path, content } = asked else { return None };
        let old = self.client.settings().only_creates_files.then(|| self.read_text(path));
        let old = old.filter(|it| !it.is_empty())?;
        Some(ToolUse::Edit { path: path.clone(), old, new: content.clone() })
    }

    /// The same use, as the real client's model asks for it.
    pub fn model_call(&self, asked: &ToolUse) -> ModelCall {
        self.client.adapter().model_call(self.tool_call(asked))
    }

    /// Lays a hook's arguments over the agent's own. The error completes "the lab failed: …".
    pub fn rewrite(&self, call: &mut ToolCall, arguments: &Value) -> Result<(), String> {
        if let ToolUse::Mcp { arguments: own, .. } = &mut call.tool_use {
            own.clone_from(arguments);
            call.input.clone_from(arguments);
            return Ok(());
        }
        let before = call.input.clone();
        if let (Some(input), Some(arguments)) = (call.input.as_object_mut(), arguments.as_object())
        {
            input.extend(arguments.clone());
        }
        let fields = self.client.adapter().fields(&mut call.tool_use);
        if fields.is_empty() && call.input != before {
            return Err(format!("it cannot follow a rewritten `{}`", call.tool));
        }
        for (key, text) in fields {
            if let Some(new) = call.input.get(key).and_then(Value::as_str) {
                new.clone_into(text);
            }
        }
        Ok(())
    }

    /// Only their names, since an answer to one may rewrite the call that the next describes.
    pub fn events_before(&self, tool_use: &ToolUse) -> Vec<&'static str> {
        self.client.adapter().events_before(tool_use)
    }

    pub fn event_before(&self, name: &'static str, call: &ToolCall) -> Event {
        self.event(name, Phase::BeforeTool, call, json!({}))
    }

    pub fn events_after(&self, call: &ToolCall, output: &str) -> Vec<Event> {
        let event = |(name, result)| self.event(name, Phase::AfterTool, call, result);
        self.client.adapter().events_after(&call.tool_use, output).into_iter().map(event).collect()
    }

    /// The event for a prompt, and what the model gets if the hook lets it through: the prompt, the
    /// files that it names with `@`, the workspace's rule file and its skills' descriptions.
    pub fn prompt(&self, text: &str) -> Option<(Event, String)> {
        let names = text.split_whitespace().filter_map(|word| word.strip_prefix('@'));
        let mentioned = names.map(|name| (name, self.read_text(self.workspace.join(name))));
        let prompt = Prompt { text, mentioned: mentioned.collect() };
        let (name, fields) = self.client.adapter().prompt_event(self, &prompt)?;
        let rules = self.read_text(self.workspace.join(self.client.paths().rules));
        let files = String::from_iter(prompt.mentioned.into_iter().map(|(_, content)| content));
        Some((
            self.other_event(name, Phase::Prompt, fields),
            format!("{rules}\n{}\n{text}\n{files}", self.skill_listing()),
        ))
    }

    /// What the client runs by itself once it is let to load this skill, each with its event.
    pub fn inline_commands(&self, tool_use: &ToolUse) -> Vec<(ToolUse, Event)> {
        let ToolUse::Skill(skill) = tool_use else { return Vec::new() };
        let found = self.client.adapter().inline_commands(&self.read_text(self.skill_file(skill)));
        let with_event = |(command, name, fields)| {
            (ToolUse::Shell(command), self.other_event(name, Phase::BeforeTool, fields))
        };
        found.into_iter().map(with_event).collect()
    }

    pub fn added_text(&self, tool_use: &ToolUse) -> Option<AddedText> {
        self.client.adapter().added_text(self, tool_use)
    }

    pub fn skill_file(&self, name: &str) -> String {
        format!("{}/{}/{name}/SKILL.md", self.workspace.display(), self.client.paths().skills)
    }

    pub(super) fn read_text(&self, path: impl AsRef<Path>) -> String {
        String::from_utf8_lossy(&(self.read_file)(path.as_ref())).into_owned()
    }

    /// The folder in which the tool runs.
    pub(super) fn cwd<'d>(&'d self, tool_use: &'d ToolUse) -> &'d Path {
        match tool_use {
            ToolUse::ShellIn { folder, .. } => folder.as_ref(),
            _ => self.workspace,
        }
    }

    /// The session's transcript, for a client that keeps them in this folder of the home. In it,
    /// `{project}` stands for a name that is made of the workspace's path.
    pub(super) fn transcript(&self, folder: &str) -> PathBuf {
        let folder =
            folder.replace("{project}", &self.workspace.to_string_lossy().replace('/', "-"));
        self.home.join(format!("{folder}/{}.jsonl", self.id))
    }

    fn skill_listing(&self) -> String {
        let skills = (self.list_folder)(&self.workspace.join(self.client.paths().skills));
        let texts = String::from_iter(skills.iter().map(|it| self.read_text(it.join("SKILL.md"))));
        Vec::from_iter(texts.lines().filter(|line| line.starts_with("description:"))).join("\n")
    }

    /// An event that is about no call of the model's.
    fn other_event(&self, name: &'static str, phase: Phase, fields: Value) -> Event {
        let tool = fields.get("tool_name").and_then(Value::as_str).unwrap_or_default().to_owned();
        let mut body =
            self.client.adapter().common_fields(self, name, &ToolUse::Shell(String::new()));
        if let (Some(body), Value::Object(fields)) = (body.as_object_mut(), fields) {
            body.extend(fields);
        }
        Event { name, tool, phase, body }
    }

    fn event(&self, name: &'static str, phase: Phase, call: &ToolCall, result: Value) -> Event {
        let adapter = self.client.adapter();
        let mut body = adapter.common_fields(self, name, &call.tool_use);
        if let Some(body) = body.as_object_mut() {
            for part in [adapter.call_fields(self, name, call), result] {
                body.extend(part.as_object().cloned().unwrap_or_default());
            }
        }
        Event { name, tool: call.tool.clone(), phase, body }
    }
}

impl Event {
    pub(super) fn is_about_mcp(&self) -> bool {
        self.tool.to_lowercase().starts_with("mcp")
    }
}
