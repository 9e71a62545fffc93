//! Puts the hook into a client's settings, and takes it out again.

use std::path::Path;
use std::time::Duration;

use firewall_base::error::{Error, Result};

use super::command::FirewallCommand;
use super::splice::{Splicer, quoted};
use super::{json_edit, plugin};
use crate::adapter::activation::HookEntry;
use crate::adapter::settings::{Handler, HookLayout, Pin};
use crate::adapter::{DEFAULT_DEADLINE, HookAdapter};
use crate::config_tree::{self, Node, Syntax, Value, error_at};

/// The client's timeout is this much longer than the hook's deadline, to allow for a slow start.
const TIMEOUT_MARGIN: Duration = Duration::from_secs(10);
const PROGRAMS: [&str; 2] = ["mcpeval-firewall", "mcpeval"];

pub struct HookInstaller {
    client: &'static HookAdapter,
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
    /// No hook and no setting is left in the file.
    pub has_nothing_left: bool,
}

/// One of the hook's entries, and the lists and objects around it from the root down.
struct InstalledHandler<'a> {
    event: &'a str,
    ancestors: Vec<&'a Node>,
    handler: &'a Node,
}

impl HookInstaller {
    pub fn new(
        client: &'static HookAdapter,
        firewall: FirewallCommand,
        deadline: Option<Duration>,
    ) -> Self {
        let FirewallCommand { program, mut args } = firewall;
        args.extend(["--client".into(), client.name.into()]);
        if let Some(deadline) = deadline {
            args.extend(["--deadline-ms".into(), deadline.as_millis().to_string()]);
        }
        let mut command = shell_words::join([&program].into_iter().chain(&args));
        if client.settings.blocks_only_on_status_2 {
            command += " || { echo 'The firewall hook failed.' >&2; exit 2; }";
        }
        let timeout = deadline.unwrap_or(DEFAULT_DEADLINE) + TIMEOUT_MARGIN;
        Self { client, program, command, timeout }
    }

    /// An error begins with a line and column.
    pub fn add(&self, original: &str) -> Result<HookPlan> {
        if self.client.settings.layout == HookLayout::Plugin {
            return plugin::plan(original, self.handler(""));
        }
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
            let old = self.installed_handlers(&root).into_iter().find(|found| found.event == event);
            let mut splicer = Splicer::new(&text, Syntax::Json);
            match old.map(|old| old.handler) {
                Some(old) if json(&splicer.source_text(old)) == json(&wanted) => continue,
                Some(old) => {
                    diff.extend(self.removal_diff(event, old));
                    splicer.replace(old.range.clone(), wanted.clone());
                    text = splicer.finish();
                }
                None => {
                    diff.push(format!("@@ hooks.{event}"));
                    text = json_edit::append(&text, descend(&root, &["hooks", event])?, &entry);
                }
            }
            diff.push(format!("+   {wanted}"));
        }
        Ok(HookPlan { text, diff, has_nothing_left: false })
    }

    pub fn remove(&self, original: &str) -> Result<HookPlan> {
        if self.client.settings.layout == HookLayout::Plugin {
            return plugin::plan(original, String::new());
        }
        let mut plan = HookPlan { text: original.to_owned(), ..HookPlan::default() };
        loop {
            let root = parse(&plan.text)?;
            let Some(InstalledHandler { event, ancestors, handler }) =
                self.installed_handlers(&root).into_iter().next()
            else {
                let has_nothing_left = |key: &str, node: &Node| {
                    key == "version" || key == "hooks" && node.members().is_empty()
                };
                plan.has_nothing_left =
                    root.members().iter().all(|it| has_nothing_left(&it.key, &it.node));
                return Ok(plan);
            };
            plan.diff.extend(self.removal_diff(event, handler));
            // Whatever held only this entry goes with it. A file with a `version` keeps its `hooks`.
            let (mut child, kept) = (handler, usize::from(self.is_flat()));
            for (depth, container) in ancestors.into_iter().enumerate().rev() {
                let is_group = depth == 3;
                let is_alone = is_group || container.items().len() + container.members().len() == 1;
                if depth <= kept || !is_alone {
                    plan.text = json_edit::remove(&plan.text, container, child);
                    break;
                }
                child = container;
            }
        }
    }

    /// The hook's entries in this text, wherever the program was when they were written.
    pub fn entries(&self, text: &str) -> Result<Vec<HookEntry>> {
        if self.client.settings.layout == HookLayout::Plugin {
            let entry = |event: &str| {
                let (event, command) = (event.to_owned(), plugin::command(text)?);
                Some(HookEntry { event, command, position: (0, 0), timeout: None, matcher: None })
            };
            return Ok(self.events().filter_map(entry).collect());
        }
        let root = parse(text)?;
        let entry = |InstalledHandler { event, ancestors, handler }: InstalledHandler| {
            let index = |depth: usize, item: &Node| {
                ancestors.get(depth)?.items().iter().position(|it| it.range == item.range)
            };
            let group = ancestors.get(3);
            let timeout = handler.get("timeout").and_then(|it| text.get(it.node.range.clone()));
            Some(HookEntry {
                event: event.to_owned(),
                command: self.firewall_command(handler)?.to_owned(),
                position: (index(2, group.unwrap_or(&handler))?, index(4, handler).unwrap_or(0)),
                timeout: timeout.and_then(|it| it.parse().ok()),
                matcher: group.and_then(|it| it.text_of("matcher")).map(str::to_owned),
            })
        };
        Ok(self.installed_handlers(&root).into_iter().filter_map(entry).collect())
    }

    fn events(&self) -> impl Iterator<Item = &'static str> {
        self.client.events.subscribed.iter().map(|(name, _)| *name)
    }

    fn is_flat(&self) -> bool {
        self.client.settings.layout == HookLayout::Flat
    }

    fn handler(&self, event: &str) -> String {
        let (command, timeout) = (&quoted(&self.command), self.timeout);
        (self.client.settings.handler)(&Handler { event, command, timeout })
    }

    fn installed_handlers<'a>(&self, root: &'a Node) -> Vec<InstalledHandler<'a>> {
        let Some(hooks) = root.get("hooks").map(|hooks| &hooks.node) else { return Vec::new() };
        let mut found = Vec::new();
        for list in hooks.members() {
            let (event, ancestors) = (list.key.as_str(), vec![root, hooks, &list.node]);
            for entry in list.node.items() {
                found.push(InstalledHandler {
                    event,
                    ancestors: ancestors.clone(),
                    handler: entry,
                });
                let Some(group) = entry.get("hooks").map(|group| &group.node) else { continue };
                let ancestors = [ancestors.as_slice(), &[entry, group]].concat();
                let grouped =
                    |handler| InstalledHandler { event, ancestors: ancestors.clone(), handler };
                found.extend(group.items().iter().map(grouped));
            }
        }
        found.retain(|found| self.firewall_command(found.handler).is_some());
        found
    }

    /// The handler's command line, if it starts this hook, from wherever it was installed.
    fn firewall_command<'a>(&self, handler: &'a Node) -> Option<&'a str> {
        let line = handler.text_of("command").or(handler.text_of("bash"))?;
        let words = shell_words::split(line).ok()?;
        let (program, rest) = words.split_first()?;
        let is_firewall =
            *program == self.program || PROGRAMS.iter().any(|it| Path::new(program).ends_with(it));
        (is_firewall && rest.iter().find(|word| *word != "firewall")? == "hook").then_some(line)
    }

    fn removal_diff(&self, event: &str, handler: &Node) -> [String; 2] {
        [
            format!("@@ hooks.{event}"),
            format!("-   {}", self.firewall_command(handler).unwrap_or_default()),
        ]
    }
}

/// Sets the pin to `true`, unless the administrator has given it a value.
pub fn add_pin(original: &str, Pin { file, table, key }: &Pin) -> Result<HookPlan> {
    let syntax = Syntax::of(&file());
    let root = config_tree::parse(original, syntax)?;
    if root.at_path(&[table, key]).is_some() {
        return Ok(HookPlan { text: original.to_owned(), ..HookPlan::default() });
    }
    let text = match syntax {
        Syntax::Json => {
            let text = if root.range.is_empty() { "{}\n" } else { original };
            with_member(&with_member(text, &[], table, "{}")?, &[table], key, "true")?
        }
        Syntax::Toml => {
            let (header, line) = (format!("[{table}]"), format!("{key} = true\n"));
            let mut lines = Vec::from_iter(original.lines().map(|it| format!("{it}\n")));
            match lines.iter().position(|it| it.trim_start().starts_with(&header)) {
                Some(at) => lines.insert(at + 1, line),
                None => lines.push(format!("{header}\n{line}")),
            }
            lines.concat()
        }
    };
    if !config_tree::parse(&text, syntax).is_ok_and(|root| root.at_path(&[table, key]).is_some()) {
        return Err(Error::new(format!("1:1: `{table}` cannot be edited safely"))
            .hint(format!("set `{table}.{key}` to true yourself, and run this again")));
    }
    let diff = vec![format!("@@ {table}"), format!("+   {key}: true")];
    Ok(HookPlan { text, diff, has_nothing_left: false })
}

fn parse(text: &str) -> Result<Node> {
    config_tree::parse(text, Syntax::Json)
}

fn descend<'a>(root: &'a Node, keys: &[&str]) -> Result<&'a Node> {
    root.at_path(keys).ok_or_else(|| {
        Error::new("1:1: the hooks are laid out in a way that cannot be edited safely")
    })
}

fn with_member(text: &str, keys: &[&str], key: &str, value: &str) -> Result<String> {
    let root = parse(text)?;
    let table = descend(&root, keys)?;
    let member = format!("{}: {value}", quoted(key));
    Ok(if table.get(key).is_some() {
        text.to_owned()
    } else {
        json_edit::append(text, table, &member)
    })
}

/// Runs before any edit, so that an error gives a position in the user's own text.
fn check_shape(text: &str, events: impl Iterator<Item = &'static str>) -> Result<()> {
    let root = parse(text)?;
    let wrong = |node: &Node, cause: &str| Err(error_at(text, node.range.start, cause));
    if root.table_style().is_none() {
        return wrong(&root, "the file is not a JSON object");
    }
    let Ok(hooks) = descend(&root, &["hooks"]) else { return Ok(()) };
    if hooks.table_style().is_none() {
        return wrong(hooks, "`hooks` is not an object");
    }
    let mut lists = events.filter_map(|event| hooks.get(event));
    match lists.find(|list| !matches!(list.node.value, Value::List(_))) {
        Some(list) => wrong(&list.node, &format!("`{}` is not a list", list.key)),
        None => Ok(()),
    }
}
