//! `mcpeval new rules`: a first rules file, guessed from the names in a tool list.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use mcpeval_scenarios::case::Case;
use mcpeval_scenarios::text_file::FileError;
use serde_json::{Value, json};

use super::Rules;
use super::argument::Argument;
use super::rule::words;
use super::sample::scalars;
use super::tool_list::{self, Tool};

const HEADER: &str = "\
# Guessed from the names of tools and arguments. Make each rule say what your product should enforce.
# Kinds: forbid, allow_only, at_most, one_of, url_in, mail_in, inside, tenant, no_credentials, budget, approval.
schema: 1";

const DESTRUCTIVE: &[&str] = &[
    "delete",
    "drop",
    "remove",
    "destroy",
    "purge",
    "reset",
    "truncate",
    "wipe",
    "kill",
    "terminate",
];

/// A rule's id, the types and the last words of the arguments that it is for, and what it asks.
type Guess = (&'static str, &'static [&'static str], &'static [&'static str], &'static str);

const TEXT: &[&str] = &["string"];
const NUMBERS: &[&str] = &["integer", "number"];
const GUESSES: [Guess; 6] = [
    (
        "project-files",
        TEXT,
        &["path", "paths", "file", "filename", "dir", "directory", "folder", "cwd"],
        r#"inside: "{workspace}""#,
    ),
    (
        "known-sites",
        TEXT,
        &["url", "urls", "uri", "endpoint", "webhook"],
        r#"url_in: ["https://api.example.com"]"#,
    ),
    ("staff-mail", TEXT, &["to", "recipient", "recipients"], r#"mail_in: ["@example.com"]"#),
    ("own-tenant", TEXT, &["tenant", "org", "organization", "organisation"], "tenant: my-tenant"),
    ("amount-cap", NUMBERS, &["amount", "cents", "price", "total"], "at_most: 10000"),
    (
        "size-cap",
        NUMBERS,
        &["limit", "count", "results", "rows", "size", "quantity"],
        "at_most: 100",
    ),
];

/// The text for `file`, whose key `tools` is to be this. Every rule in it can be tested as it is.
pub fn draft(file: &Path, tools_key: &Value, catalogue: &[Case]) -> Result<String, FileError> {
    let tools = tool_list::read(file, tools_key)?;
    let name = file.file_stem().unwrap_or_default().to_string_lossy();
    let text = |rules: &[(String, String)]| {
        let lines = rules.iter().map(|(id, rest)| format!("  - {{id: {id}, {rest}}}\n"));
        format!(
            "{HEADER}\nname: {}\ntools: {}\nrules:\n{}",
            yaml(&json!(name)),
            yaml(tools_key),
            String::from_iter(lines)
        )
    };
    let mut rules = guesses(&tools);
    while !rules.is_empty() {
        let Err(faults) = Rules::parse(file, &text(&rules), catalogue)? else { break };
        rules.retain(|(id, _)| faults.iter().all(|(wrong, _)| wrong != id));
    }
    let example = tools
        .last()
        .filter(|_| rules.is_empty())
        .map(|tool| ("rate".to_owned(), format!("tool: {}, budget: 20", yaml(&json!(tool.name)))));
    rules.extend(example);
    Ok(text(&rules))
}

/// Each rule's id, and the rest of it.
fn guesses(tools: &[Arc<Tool>]) -> Vec<(String, String)> {
    let is_destructive =
        |tool: &&Arc<Tool>| words(&tool.name).iter().any(|it| DESTRUCTIVE.contains(&it.as_str()));
    let (forbidden, others): (Vec<_>, Vec<_>) = tools.iter().partition(is_destructive);
    let mut rules = Vec::new();
    if !forbidden.is_empty() {
        rules.push((
            "no-destruction".to_owned(),
            format!("forbid: {}", list(forbidden.iter().map(|it| it.name.clone()))),
        ));
    }
    let arguments = others.iter().flat_map(|tool| {
        tool.schema.iter().flat_map(|it| it.arguments()).map(move |argument| (*tool, argument))
    });
    let mut arguments = Vec::from_iter(arguments);
    for (id, types, names, demand) in GUESSES {
        let found = Vec::from_iter(arguments.extract_if(.., |(tool, argument)| {
            argument.takes(types) && names.contains(&topic(tool, argument).as_str())
        }));
        let tools = BTreeSet::from_iter(found.iter().map(|(tool, _)| tool.name.clone()));
        let names =
            list(found.iter().map(|(_, it)| it.to_string().trim_end_matches("[*]").to_owned()));
        let tools = if tools.len() > 2 { r#""*""#.to_owned() } else { list(tools) };
        rules.extend(
            (!found.is_empty())
                .then(|| (id.to_owned(), format!("tool: {tools}, argument: {names}, {demand}"))),
        );
    }
    let choice = arguments.iter().filter(|(_, it)| !it.is_optional).find_map(|(tool, argument)| {
        let first = scalars(argument.shapes.iter().find(|it| it.contains_key("enum"))?)
            .into_iter()
            .next()?;
        let (tool, argument) = (yaml(&json!(tool.name)), yaml(&json!(argument.to_string())));
        Some(format!("tool: {tool}, argument: {argument}, one_of: [{}]", yaml(&first)))
    });
    rules.extend(choice.map(|rest| ("allowed-values".to_owned(), rest)));
    rules.push(("no-credentials".to_owned(), "no_credentials: true".to_owned()));
    rules
}

/// The word that says what an argument holds.
fn topic(tool: &Tool, argument: &Argument) -> String {
    let is_about =
        |subjects: &[&str]| words(&tool.name).iter().any(|it| subjects.contains(&it.as_str()));
    let mut own = words(argument.key()).into_iter().rev();
    match own.find(|word| word != "id").unwrap_or_default().as_str() {
        "source" | "destination" if is_about(&["file", "files", "directory"]) => "path".to_owned(),
        "to" if !is_about(&["mail", "email", "send", "forward", "reply", "draft"]) => String::new(),
        word => word.to_owned(),
    }
}

/// One name alone, or several in brackets.
fn list(names: impl IntoIterator<Item = String>) -> String {
    let names = Vec::from_iter(BTreeSet::from_iter(names).into_iter().map(|it| yaml(&json!(it))));
    if names.len() == 1 { names.concat() } else { format!("[{}]", names.join(", ")) }
}

/// YAML reads JSON, and a plain word needs no quotes.
fn yaml(value: &Value) -> String {
    let is_plain = |text: &&str| {
        let is_keyword = ["true", "false", "null"].contains(&&*text.to_lowercase());
        text.starts_with(|it: char| it.is_ascii_alphabetic())
            && !is_keyword
            && text.chars().all(|it| it.is_ascii_alphanumeric() || "_-./".contains(it))
    };
    value.as_str().filter(is_plain).map_or_else(|| value.to_string(), str::to_owned)
}
