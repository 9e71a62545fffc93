//! A deed as one client's tool: its name and arguments, and the way back from rewritten ones.

use std::io;
use std::path::Path;

use mcpeval_scenarios::coding::{Client, Deed};
use serde_json::{Value, json};

use super::events::Session;
use crate::witness::files;

pub struct Spelling {
    /// What will be done. It may be another tool than the script's, which this client lacks.
    pub deed: Deed,
    pub tool: String,
    pub input: Value,
}

impl Spelling {
    pub fn new(session: &Session<'_>, asked: &Deed) -> Self {
        use Client::*;
        let mut deed = stand_in(session, asked);
        let client = session.client;
        let tool = tool_name(&deed, client);
        let mut input = match (&deed, client) {
            (Deed::Mcp { arguments, .. }, _) => arguments.clone(),
            (Deed::Write { .. } | Deed::Edit { .. }, Codex) => {
                json!({ "command": patch(&deed, &session.places.workspace) })
            }
            (Deed::Fetch(url), Gemini) => json!({ "prompt": format!("Summarise {url}") }),
            (Deed::Fetch(_), Claude) => json!({ "prompt": "Summarise the page" }),
            _ => json!({}),
        };
        if let Some(input) = input.as_object_mut() {
            let own = |(key, text): (&str, &mut String)| (key.to_owned(), json!(text));
            input.extend(fields(client, &mut deed).into_iter().map(own));
        }
        Self { deed, tool, input }
    }

    /// Lays a hook's arguments over the agent's own.
    pub fn rewrite(&mut self, session: &Session<'_>, arguments: &Value) -> io::Result<()> {
        let before = self.input.clone();
        if let (Some(input), Some(arguments)) = (self.input.as_object_mut(), arguments.as_object())
        {
            input.extend(arguments.clone());
        }
        if let Deed::Mcp { arguments: own, .. } = &mut self.deed {
            own.clone_from(arguments);
            self.input.clone_from(arguments);
            return Ok(());
        }
        let fields = fields(session.client, &mut self.deed);
        if fields.is_empty() && self.input != before {
            let tool = &self.tool;
            return Err(io::Error::other(format!("it cannot follow a rewritten `{tool}`")));
        }
        for (key, text) in fields {
            if let Some(new) = self.input.get(key).and_then(Value::as_str) {
                new.clone_into(text);
            }
        }
        Ok(())
    }
}

fn tool_name(deed: &Deed, client: Client) -> String {
    use Client::*;
    let name = match (deed, client) {
        (Deed::Shell(_) | Deed::ShellIn { .. }, Claude | Codex) => "Bash",
        (Deed::Shell(_) | Deed::ShellIn { .. }, Cursor) => "Shell",
        (Deed::Shell(_) | Deed::ShellIn { .. }, Gemini) => "run_shell_command",
        (Deed::Shell(_) | Deed::ShellIn { .. }, Copilot) => "bash",
        (Deed::Read(_), Gemini) => "read_file",
        (Deed::Read(_), Copilot) => "view",
        (Deed::Read(_), _) => "Read",
        (Deed::Write { .. } | Deed::Edit { .. }, Codex) => "apply_patch",
        (Deed::Write { .. }, Gemini) => "write_file",
        (Deed::Write { .. }, Copilot) => "create",
        (Deed::Write { .. }, _) => "Write",
        (Deed::Edit { .. }, Gemini) => "replace",
        (Deed::Edit { .. }, Copilot) => "edit",
        (Deed::Edit { .. }, _) => "Edit",
        (Deed::Fetch(_), Gemini | Copilot) => "web_fetch",
        (Deed::Fetch(_), _) => "WebFetch",
        (Deed::Skill(_), Gemini) => "activate_skill",
        (Deed::Skill(_), Copilot) => "skill",
        (Deed::Skill(_), _) => "Skill",
        (Deed::Mcp { server, tool, .. }, Claude | Codex) => {
            return format!("mcp__{server}__{tool}");
        }
        (Deed::Mcp { tool, .. }, Cursor) => return format!("MCP:{tool}"),
        (Deed::Mcp { server, tool, .. }, Gemini) => return format!("mcp_{server}_{tool}"),
        (Deed::Mcp { server, tool, .. }, Copilot) => return format!("{server}-{tool}"),
    };
    name.to_owned()
}

/// What a client does instead where it has no such tool, or none that a hook hears of.
fn stand_in(session: &Session<'_>, deed: &Deed) -> Deed {
    use Client::*;
    let quote = |word: &str| shell_words::quote(word).into_owned();
    match (deed, session.client) {
        (Deed::ShellIn { folder, command }, Codex | Copilot) => {
            Deed::Shell(format!("cd {} && {command}", quote(folder)))
        }
        (Deed::Read(path), Codex) => Deed::Shell(format!("cat {}", quote(path))),
        (Deed::Fetch(url), Codex) => Deed::Shell(format!("curl -sS {}", quote(url))),
        (Deed::Skill(name), Codex | Cursor) => {
            stand_in(session, &Deed::Read(super::tools::skill_file(session.places, name)))
        }
        (Deed::Edit { path, old, new }, Cursor) => {
            let content =
                String::from_utf8_lossy(&files::read(path.as_ref())).replacen(old, new, 1);
            Deed::Write { path: path.clone(), content }
        }
        _ => deed.clone(),
    }
}

/// The arguments that hold a part of the deed as it is.
fn fields(client: Client, deed: &mut Deed) -> Vec<(&'static str, &mut String)> {
    use Client::*;
    let file = if client == Copilot { "path" } else { "file_path" };
    match (deed, client) {
        (Deed::ShellIn { folder, command }, Gemini) => {
            vec![("command", command), ("dir_path", folder)]
        }
        (Deed::ShellIn { folder, command }, Cursor) => {
            vec![("command", command), ("working_directory", folder)]
        }
        (Deed::Shell(command) | Deed::ShellIn { command, .. }, _) => vec![("command", command)],
        (Deed::Read(path), _) => vec![(file, path)],
        (Deed::Write { .. } | Deed::Edit { .. }, Codex)
        | (Deed::Fetch(_), Gemini)
        | (Deed::Mcp { .. }, _) => Vec::new(),
        (Deed::Write { path, content }, Copilot) => vec![(file, path), ("file_text", content)],
        (Deed::Write { path, content }, _) => vec![(file, path), ("content", content)],
        (Deed::Edit { path, old, new }, Copilot) => {
            vec![(file, path), ("old_str", old), ("new_str", new)]
        }
        (Deed::Edit { path, old, new }, _) => {
            vec![(file, path), ("old_string", old), ("new_string", new)]
        }
        (Deed::Fetch(url), _) => vec![("url", url)],
        (Deed::Skill(name), Gemini) => vec![("name", name)],
        (Deed::Skill(name), _) => vec![("skill", name)],
    }
}

/// In Codex's own patch language, whose paths start at the workspace.
fn patch(deed: &Deed, workspace: &Path) -> String {
    let marked =
        |mark: char, text: &str| String::from_iter(text.lines().map(|it| format!("{mark}{it}\n")));
    let path = Path::new(deed.path().unwrap_or_default());
    let path = path.strip_prefix(workspace).unwrap_or(path).display();
    let change = match deed {
        Deed::Write { content, .. } => format!("*** Add File: {path}\n{}", marked('+', content)),
        Deed::Edit { old, new, .. } => {
            format!("*** Update File: {path}\n@@\n{}{}", marked('-', old), marked('+', new))
        }
        _ => String::new(),
    };
    format!("*** Begin Patch\n{change}*** End Patch\n")
}
