//! The statements that a database's client is given: in its arguments, on its input, and in files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use firewall_base::glob::first;
use firewall_protocol::analysis::services::Language;

use super::sql;
use crate::disk::read::leading_text;
use crate::effects::paths::expand;
use crate::interpreter::Invocation;
use crate::state::World;
use crate::text::Text;

const MAX_FILES: usize = 64;
/// Of each file, and of all that one client is given.
const MAX_CODE_BYTES: u64 = 1 << 20;
const MAX_TOTAL_BYTES: usize = 2 << 20;
/// A longer argument is code, and not a path.
const MAX_NAME_BYTES: usize = 512;

/// Each statement, as its words.
pub fn of_client(world: &mut World, call: Invocation, language: Language) -> Vec<Vec<String>> {
    let mut files = BTreeSet::new();
    let mut pending = vec![world.streams.input.masked().to_owned()];
    if !world.streams.input.is_known() {
        // It may come from a file that was too large to follow, or that went through a filter.
        files.extend(world.findings.analysis.reads.iter().cloned());
    }
    // The operands of a Redis client are one statement, which the caller has.
    for value in call.arguments.iter().filter(|_| language != Language::Redis).map(value_in) {
        files.extend(paths_named(world, &value, call));
        pending.push(value.masked().to_owned());
    }
    pending.splice(..0, files.iter().filter_map(|file| content(world, file)).take(MAX_FILES));
    let (mut found, mut bytes) = (Vec::new(), 0);
    while let Some(code) = pending.pop().filter(|_| bytes <= MAX_TOTAL_BYTES) {
        bytes += code.len();
        match language {
            Language::Redis => found.extend(code.lines().map(redis_words)),
            Language::Script => found.extend(script_statements(&code)),
            Language::Sql => {
                let script = sql::read(&code);
                found.extend(script.statements);
                for name in script.includes.into_iter().take(MAX_FILES) {
                    let named = paths_named(world, &name.into(), call).into_iter();
                    let new =
                        named.filter(|it| files.len() < MAX_FILES && files.insert(it.clone()));
                    pending.extend(new.filter_map(|file| content(world, &file)));
                }
            }
        }
    }
    found
}

/// The argument, or what is attached to the option that it is: `--command=CODE`, `-cCODE`.
fn value_in(argument: &Text) -> Text {
    let word = argument.masked();
    let attached = match word.strip_prefix("--") {
        // An SQL comment starts with dashes too.
        Some(long) if long.starts_with(|it: char| it.is_ascii_alphabetic()) => {
            long.split_once('=').map(|(_, value)| value)
        }
        Some(_) => None,
        None => word.strip_prefix('-').and_then(|short| short.get(1..)),
    };
    attached.map_or_else(|| argument.clone(), |value| argument.slice(value))
}

fn paths_named(world: &mut World, name: &Text, call: Invocation) -> Vec<PathBuf> {
    let name = name.strip_prefix("@").unwrap_or_else(|| name.clone());
    if name.is_empty() || name.len() > MAX_NAME_BYTES || name.contains("\n") {
        Vec::new()
    } else if name.contains(" ") {
        vec![world.fs.path(&name, call.scope)]
    } else {
        expand(world, &name, call.scope)
    }
}

fn content(world: &World, file: &Path) -> Option<String> {
    let written = world.fs.written(file).map(|text| text.masked().to_owned());
    written.or_else(|| leading_text(file, MAX_CODE_BYTES))
}

fn redis_words(line: &str) -> Vec<String> {
    line.split_whitespace().map(|word| word.trim_matches(['"', '\'']).to_owned()).collect()
}

/// Each is one word: its code without blanks, comments and the content of strings.
fn script_statements(code: &str) -> Vec<Vec<String>> {
    let (mut found, mut statement, mut rest) = (Vec::new(), String::new(), code);
    while let Some((c, after)) = first(rest) {
        let is_comment = rest.starts_with("//") || rest.starts_with("# ");
        rest = after;
        match c {
            _ if is_comment => rest = rest.trim_start_matches(|it| it != '\n'),
            '"' | '\'' | '`' => {
                rest = sql::quoted(rest, c, true).1;
                statement.push('"');
            }
            '\n' if rest.trim_start_matches([' ', '\t']).starts_with('.') => {}
            '\n' if statement.ends_with(['(', '{', '.']) => {}
            '\n' | ';' if statement.is_empty() => {}
            '\n' | ';' => found.push(vec![std::mem::take(&mut statement)]),
            _ if c.is_whitespace() => {}
            _ => statement.push(c),
        }
    }
    found.push(vec![statement]);
    found
}
