//! Puts the hook into a client's settings, and takes it out again. A plan is made from text alone.

use std::path::{Path, PathBuf};
use std::time::Duration;

use firewall_base::error::{Error, Result};

use super::splice::{Splicer, quoted};
use super::tree::{self, Node, Syntax, Value, error_at};
use super::{Launch, client, nest};
use crate::hook::DEFAULT_DEADLINE;
use crate::hook::event::Client;

/// Copilot reads every file in a folder, so the hook has one to itself.
pub const OWN_FILE: &str = "mcpeval-firewall.json";
/// How far the client's timeout lies beyond the hook's deadline, for a slow start.
const MARGIN: Duration = Duration::from_secs(10);
/// Cursor sends these two again in events of their own, where it can also ask the user.
const CURSOR_MATCHER: &str = "^(?!Shell$|MCP:).*";
const PROGRAMS: [&str; 2] = ["mcpeval-firewall", "mcpeval"];

pub struct Wiring {
    client: Client,
    program: String,
    /// A line for the shell.
    command: String,
    timeout: Duration,
}

#[derive(Default)]
pub struct HookPlan {
    pub text: String,
    /// Only the hook's own entries, since the lines around them could hold a secret.
    pub diff: Vec<String>,
    pub warnings: Vec<&'static str>,
    /// No hook and no setting is left in the file.
    pub is_bare: bool,
}

/// One of the hook's entries, and the lists and objects around it from the root down.
struct Found<'a> {
    event: &'a str,
    around: Vec<&'a Node>,
    handler: &'a Node,
}

impl Wiring {
    pub fn new(client: client::Client, launch: Launch, deadline: Option<Duration>) -> Result<Self> {
        let client = match client {
            client::Client::ClaudeCode => Client::Claude,
            client::Client::Codex => Client::Codex,
            client::Client::Cursor => Client::Cursor,
            client::Client::Gemini => Client::Gemini,
            client::Client::Copilot => Client::Copilot,
            client::Client::ClaudeDesktop => {
                return Err(Error::new("Claude Desktop has no hooks")
                    .hint("leave out --hook to wrap its servers"));
            }
        };
        let Launch { program, mut words } = launch;
        words.extend(["--client".into(), client.name().into()]);
        if let Some(deadline) = deadline {
            words.extend(["--deadline-ms".into(), deadline.as_millis().to_string()]);
        }
        let mut command = shell_words::join([&program].into_iter().chain(&words));
        // These go ahead after any other status, such as that of a killed or missing program.
        if matches!(client, Client::Claude | Client::Codex | Client::Gemini) {
            command += " || { echo 'The firewall hook failed.' >&2; exit 2; }";
        }
        Ok(Self {
            client,
            program,
            command,
            timeout: deadline.unwrap_or(DEFAULT_DEADLINE) + MARGIN,
        })
    }

    pub fn user_file(&self) -> Option<PathBuf> {
        let (folder, home) = (client::folder, client::home);
        Some(match self.client {
            Client::Claude => {
                folder("CLAUDE_CONFIG_DIR").or(home(".claude"))?.join("settings.json")
            }
            Client::Codex => folder("CODEX_HOME").or(home(".codex"))?.join("hooks.json"),
            Client::Cursor => home(".cursor/hooks.json")?,
            Client::Gemini => folder("GEMINI_CLI_HOME").or(home(""))?.join(".gemini/settings.json"),
            Client::Copilot => {
                folder("COPILOT_HOME").or(home(".copilot"))?.join("hooks").join(OWN_FILE)
            }
        })
    }

    pub fn project_file(&self) -> PathBuf {
        match self.client {
            Client::Claude => ".claude/settings.json".into(),
            Client::Codex => ".codex/hooks.json".into(),
            Client::Cursor => ".cursor/hooks.json".into(),
            Client::Gemini => ".gemini/settings.json".into(),
            Client::Copilot => Path::new(".github/hooks").join(OWN_FILE),
        }
    }

    /// An error begins with a line and column.
    pub fn add(&self, original: &str) -> Result<HookPlan> {
        let (mut text, mut diff) = (original.to_owned(), Vec::new());
        if parse(&text)?.range.is_empty() {
            text += if text.is_empty() || text.ends_with('\n') { "{}\n" } else { "\n{}\n" };
        }
        check_shape(&text, self.events())?;
        if self.is_flat() {
            text = with_member(&text, &[], "version", "1")?;
        }
        text = with_member(&text, &[], "hooks", "{}")?;
        for event in self.events() {
            text = with_member(&text, &["hooks"], event, "[]")?;
            let (root, wanted) = (parse(&text)?, self.handler(event));
            let entry =
                if self.is_flat() { wanted.clone() } else { format!(r#"{{"hooks": [{wanted}]}}"#) };
            let json = |text: &str| serde_json::from_str::<serde_json::Value>(text).ok();
            let old = self.ours(&root).into_iter().find(|found| found.event == *event);
            let mut splicer = Splicer::new(&text, Syntax::Json);
            match old.map(|old| old.handler) {
                Some(old) if json(&splicer.spelling(old)) == json(&wanted) => continue,
                Some(old) => {
                    diff.extend(self.removal(event, old));
                    splicer.replace(old.range.clone(), wanted.clone());
                    text = splicer.finish();
                }
                None => {
                    diff.push(format!("@@ hooks.{event}"));
                    text = nest::append(&text, descend(&root, &["hooks", event])?, &entry);
                }
            }
            diff.push(format!("+   {wanted}"));
        }
        Ok(HookPlan { warnings: self.warnings(&parse(&text)?, &text), text, diff, is_bare: false })
    }

    pub fn remove(&self, original: &str) -> Result<HookPlan> {
        let mut plan = HookPlan { text: original.to_owned(), ..HookPlan::default() };
        loop {
            let root = parse(&plan.text)?;
            let Some(Found { event, around, handler }) = self.ours(&root).into_iter().next() else {
                let is_bare = |key: &str, node: &Node| {
                    key == "version" || key == "hooks" && node.members().is_empty()
                };
                plan.is_bare = root.members().iter().all(|it| is_bare(&it.key, &it.node));
                return Ok(plan);
            };
            plan.diff.extend(self.removal(event, handler));
            // Whatever held only this entry goes with it. A file with a `version` keeps its `hooks`.
            let (mut child, kept) = (handler, usize::from(self.is_flat()));
            for (depth, container) in around.into_iter().enumerate().rev() {
                let is_group = depth == 3;
                let is_alone = is_group || container.items().len() + container.members().len() == 1;
                if depth <= kept || !is_alone {
                    plan.text = nest::remove(&plan.text, container, child);
                    break;
                }
                child = container;
            }
        }
    }

    fn events(&self) -> &'static [&'static str] {
        match self.client {
            Client::Claude => &[
                "PreToolUse",
                "PostToolUse",
                "PostToolUseFailure",
                "UserPromptSubmit",
                "SessionStart",
            ],
            Client::Codex => &["PreToolUse", "PostToolUse", "UserPromptSubmit", "SessionStart"],
            Client::Gemini => &["BeforeTool", "AfterTool", "BeforeAgent"],
            Client::Copilot => &["preToolUse", "postToolUse", "postToolUseFailure", "sessionStart"],
            Client::Cursor => &[
                "preToolUse",
                "beforeShellExecution",
                "beforeMCPExecution",
                "beforeReadFile",
                "postToolUse",
                "afterShellExecution",
                "beforeSubmitPrompt",
            ],
        }
    }

    /// Whether an event lists its handlers directly, and not in groups.
    fn is_flat(&self) -> bool {
        matches!(self.client, Client::Cursor | Client::Copilot)
    }

    fn handler(&self, event: &str) -> String {
        let (command, seconds) = (quoted(&self.command), self.timeout.as_secs());
        let typed = format!(r#""type": "command", "command": {command}"#);
        match self.client {
            Client::Claude => format!(r#"{{{typed}, "timeout": {seconds}, "onFailure": "block"}}"#),
            Client::Codex => format!(r#"{{{typed}, "timeout": {seconds}}}"#),
            Client::Gemini => format!(r#"{{{typed}, "timeout": {}}}"#, self.timeout.as_millis()),
            Client::Copilot => {
                format!(r#"{{"type": "command", "bash": {command}, "timeoutSec": {seconds}}}"#)
            }
            Client::Cursor => {
                let matcher = format!(r#", "matcher": {}"#, quoted(CURSOR_MATCHER));
                let matcher = if event == "preToolUse" { matcher.as_str() } else { "" };
                format!(
                    r#"{{"command": {command}, "timeout": {seconds}, "failClosed": true{matcher}}}"#
                )
            }
        }
    }

    fn ours<'a>(&self, root: &'a Node) -> Vec<Found<'a>> {
        let Some(hooks) = root.get("hooks").map(|hooks| &hooks.node) else { return Vec::new() };
        let mut found = Vec::new();
        for list in hooks.members() {
            let (event, around) = (list.key.as_str(), vec![root, hooks, &list.node]);
            for entry in list.node.items() {
                found.push(Found { event, around: around.clone(), handler: entry });
                let Some(group) = entry.get("hooks").map(|group| &group.node) else { continue };
                let around = [around.as_slice(), &[entry, group]].concat();
                let grouped = |handler| Found { event, around: around.clone(), handler };
                found.extend(group.items().iter().map(grouped));
            }
        }
        found.retain(|found| self.own_command(found.handler).is_some());
        found
    }

    /// The handler's command line, if it starts this hook, from wherever it was installed.
    fn own_command<'a>(&self, handler: &'a Node) -> Option<&'a str> {
        let line = handler.text_of("command").or(handler.text_of("bash"))?;
        let words = shell_words::split(line).ok()?;
        let (program, rest) = words.split_first()?;
        let is_ours =
            *program == self.program || PROGRAMS.iter().any(|it| Path::new(program).ends_with(it));
        (is_ours && rest.iter().find(|word| *word != "firewall")? == "hook").then_some(line)
    }

    fn removal(&self, event: &str, handler: &Node) -> [String; 2] {
        [
            format!("@@ hooks.{event}"),
            format!("-   {}", self.own_command(handler).unwrap_or_default()),
        ]
    }

    fn warnings(&self, root: &Node, text: &str) -> Vec<&'static str> {
        let says = |keys: &[&str], word| {
            descend(root, keys).is_ok_and(|node| text.get(node.range.clone()) == Some(word))
        };
        let is_off =
            says(&["disableAllHooks"], "true") || says(&["hooksConfig", "enabled"], "false");
        let trust = "Codex skips a new or changed hook until you trust it there with /hooks";
        let warnings =
            [(is_off, "this file switches all hooks off"), (self.client == Client::Codex, trust)];
        warnings.into_iter().filter_map(|(applies, warning)| applies.then_some(warning)).collect()
    }
}

fn parse(text: &str) -> Result<Node> {
    tree::parse(text, Syntax::Json)
}

fn descend<'a>(root: &'a Node, keys: &[&str]) -> Result<&'a Node> {
    let found = keys.iter().try_fold(root, |node, key| Some(&node.get(key)?.node));
    found.ok_or_else(|| {
        Error::new("1:1: the hooks are laid out in a way that cannot be edited safely")
    })
}

fn with_member(text: &str, keys: &[&str], key: &str, value: &str) -> Result<String> {
    let root = parse(text)?;
    let table = descend(&root, keys)?;
    let member = format!("{}: {value}", quoted(key));
    Ok(if table.get(key).is_some() { text.to_owned() } else { nest::append(text, table, &member) })
}

/// Checked first, while positions are still those of the user's file.
fn check_shape(text: &str, events: &[&str]) -> Result<()> {
    let root = parse(text)?;
    let wrong = |node: &Node, cause: &str| Err(error_at(text, node.range.start, cause));
    if root.layout().is_none() {
        return wrong(&root, "the file is not a JSON object");
    }
    let Ok(hooks) = descend(&root, &["hooks"]) else { return Ok(()) };
    if hooks.layout().is_none() {
        return wrong(hooks, "`hooks` is not an object");
    }
    let mut lists = events.iter().filter_map(|event| hooks.get(event));
    match lists.find(|list| !matches!(list.node.value, Value::List(_))) {
        Some(list) => wrong(&list.node, &format!("`{}` is not a list", list.key)),
        None => Ok(()),
    }
}
