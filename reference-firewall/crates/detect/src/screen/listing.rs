//! Screens saved answers to `tools/list` and the other list methods, in the layouts that people
//! keep them in.

use std::borrow::Cow;
use std::fmt;

use firewall_base::error::{Error, Result};
use firewall_wire::syntax::{self, Mode};
use serde_json::value::RawValue;

use super::{Finding, Kind};

/// How many arrays and answers may be wrapped around a list.
const MAX_WRAPPING: usize = 8;

/// A tool, a prompt, a resource, or the `instructions` in a server's handshake.
pub struct Definition<'a> {
    pub kind: DefinitionKind,
    /// Empty if it has none, or if the name is itself a credential.
    pub name: String,
    pub json: &'a str,
    pub line: usize,
    /// Each with its line.
    pub found: Vec<(usize, Finding)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum DefinitionKind {
    Tool,
    Prompt,
    Resource,
    Server,
}

/// Screens every definition in a file's text. `None` if it is JSON, but holds no list.
pub fn screen(text: &str) -> Result<Option<Vec<Definition<'_>>>> {
    let mut listed = None;
    for value in serde_json::Deserializer::from_str(text).into_iter::<&RawValue>() {
        collect(value.map_err(not_json)?.get(), 0, &mut listed);
    }
    let mut lines = Lines { text, offset: 0, line: 1 };
    let screened = |(kind, json): (DefinitionKind, _)| {
        let start = lines.start_of(json);
        let line = lines.at(start);
        let found = super::definition(json).map_err(|fault| {
            Error::new(format!("{line}:1: this {kind} cannot be read, because {fault}"))
        })?;
        let secret =
            found.iter().any(|found| found.kind == Kind::Credentials && found.path == "name");
        let name = members(json).into_iter().rfind(|(key, _)| key == "name" && !secret);
        let name = name.and_then(|(_, name)| serde_json::from_str(name).ok()).unwrap_or_default();
        let found =
            found.into_iter().map(|found| (lines.at(start + found.offset), found)).collect();
        Ok(Definition { kind, name, json, line, found })
    };
    listed.map(|listed| listed.into_iter().map(screened).collect()).transpose()
}

fn collect<'a>(json: &'a str, depth: usize, listed: &mut Option<Vec<(DefinitionKind, &'a str)>>) {
    if depth > MAX_WRAPPING {
        return;
    }
    if let Some(items) = firewall_wire::edit::items(json) {
        if items.is_empty() {
            listed.get_or_insert_default();
        }
        return items.into_iter().for_each(|item| collect(item, depth + 1, listed));
    }
    let members = members(json);
    let has = |name| members.iter().any(|(key, _)| key == name);
    // On its own, a name and a description could as well be a package's manifest.
    if has("name") && (has("inputSchema") || depth > 0 && !has("tools")) {
        return listed.get_or_insert_default().push((DefinitionKind::Tool, json));
    }
    for &(ref key, value) in &members {
        let kind = match key.as_str() {
            "tools" => DefinitionKind::Tool,
            "prompts" => DefinitionKind::Prompt,
            "resources" | "resourceTemplates" => DefinitionKind::Resource,
            "instructions" if has("capabilities") => {
                listed.get_or_insert_default().push((DefinitionKind::Server, value));
                continue;
            }
            "result" => {
                collect(value, depth + 1, listed);
                continue;
            }
            _ => continue,
        };
        if let Some(items) = firewall_wire::edit::items(value) {
            listed.get_or_insert_default().extend(items.into_iter().map(|item| (kind, item)));
        }
    }
}

/// In order, and with repeats: a second `tools` is as good a hiding place as the first.
fn members(json: &str) -> Vec<(String, &str)> {
    let member = |key: Option<Cow<str>>, value| Some((key.unwrap_or_default().into(), value));
    syntax::members(json, Mode::Strict, usize::MAX, member).unwrap_or_default()
}

fn not_json(error: serde_json::Error) -> Error {
    let cause = error.to_string();
    let cause = cause.split(" at line ").next().unwrap_or_default();
    Error::new(format!("{}:{}: this is not JSON: {cause}", error.line(), error.column().max(1)))
        .hint("save the server's answer as it came, or one answer on each line")
}

/// Turns offsets into line numbers, counting on from the previous offset.
struct Lines<'a> {
    text: &'a str,
    offset: usize,
    line: usize,
}

impl Lines<'_> {
    fn start_of(&self, part: &str) -> usize {
        part.as_ptr().addr().saturating_sub(self.text.as_ptr().addr())
    }

    fn at(&mut self, offset: usize) -> usize {
        let passed = self.text.as_bytes().get(self.offset..offset).unwrap_or_default();
        self.line += memchr::memchr_iter(b'\n', passed).count();
        self.offset = self.offset.max(offset);
        self.line
    }
}

impl fmt::Display for DefinitionKind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Tool => "tool",
            Self::Prompt => "prompt",
            Self::Resource => "resource",
            Self::Server => "server",
        })
    }
}
