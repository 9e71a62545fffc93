//! Finds the skills and rule files that an action would bring to the agent, and examines them.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::io::Read;
use std::path::{Path, PathBuf};

use firewall_base::error::{Error, Result, printable};
use firewall_wire::json::Json;

use super::action::Action;
use super::event::{Client, Event};
use super::place::Place;
use crate::skills::{Kind, examine, is_instruction_file};

const SKILL_FILE: &str = "SKILL.md";
/// Clients read each other's, so a name is looked for in all of them.
const AGENT_FOLDERS: [&str; 7] =
    [".agents", ".claude", ".codex", ".copilot", ".cursor", ".gemini", ".github"];
/// No client looks for skills in these.
const BULK: [&str; 3] = [".git", "node_modules", "site-packages"];
/// Of folder entries, in one search.
const MAX_ENTRIES: usize = 200_000;
/// Of skills in one prompt.
const MAX_CALLED: usize = 64;
const MAX_FRONT_MATTER_BYTES: u64 = 4096;
/// What a context value holds.
const MAX_SENTENCE_BYTES: usize = 1024;

/// A sentence that says what is wrong with this file, if it instructs agents and something is.
pub fn in_file(path: &Path) -> Option<String> {
    let real = path.canonicalize().ok().filter(|real| real.is_file())?;
    // A link may hide an instruction file's name, or lend one.
    [path, &real].into_iter().find(|path| is_instruction_file(path)).and_then(examined)
}

/// `invocation` is a name, perhaps with a slash or a plugin before it and arguments after it.
pub fn in_skill(invocation: &str, place: &Place) -> Result<Option<String>> {
    let files = skill_files(&Vec::from_iter(invocation.split_whitespace().next()), place)?;
    Ok(files.iter().find_map(|path| examined(path)))
}

/// A read of each bad file that the client gives its model without any tool call.
pub fn loaded_unasked(event: &Event, place: &Place) -> Result<Vec<Action>> {
    let (files, folders): (&[&str], &[&str]) = match event.client {
        Client::Claude => {
            (&["CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md"], &[".claude/rules"])
        }
        Client::Codex => (&["AGENTS.md", "AGENTS.override.md", ".codex/AGENTS.md"], &[]),
        Client::Cursor => (&["AGENTS.md", "CLAUDE.md", ".cursorrules"], &[".cursor/rules"]),
        Client::Gemini => (&["GEMINI.md", ".gemini/GEMINI.md"], &[]),
        Client::Copilot => (
            &["AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md"],
            &[".github/instructions"],
        ),
    };
    let mut paths = Vec::new();
    for base in bases(place) {
        paths.extend(files.iter().map(|file| base.join(file)));
        for folder in folders {
            paths.extend(files_below(&base.join(folder))?);
        }
    }
    // The user can call a skill by name: `/name` in most clients, `$name` in Codex.
    let prompt = event.fields().get("prompt").and_then(Json::as_str).unwrap_or_default();
    let sign = if event.client == Client::Codex { '$' } else { '/' };
    let called = prompt.split_whitespace().filter_map(|word| word.strip_prefix(sign));
    let called = called.filter(|name| !name.contains('/')).take(MAX_CALLED);
    let called: Vec<_> =
        called.map(|name| name.trim_end_matches([',', '.', ';', '!', '?'])).collect();
    if !called.is_empty() {
        paths.extend(skill_files(&called, place)?);
    }
    Ok(paths.iter().map(|path| Action::read(path)).filter(|read| read.planted.is_some()).collect())
}

/// What cannot be examined counts too, or a file's size would be enough to smuggle it in.
fn examined(path: &Path) -> Option<String> {
    let sentence = match examine(path) {
        // A credential gives no orders. It is the output policy's matter.
        Ok(found) => format!("Found at {}.", found.iter().find(|it| it.kind != Kind::Credentials)?),
        Err(error) => printable(&format!("It could not be examined: {error}.")),
    };
    let fits = |(at, character): &(usize, char)| at + character.len_utf8() <= MAX_SENTENCE_BYTES;
    Some(sentence.char_indices().take_while(fits).map(|(_, character)| character).collect())
}

/// The working folder, those above it, the project and the home.
fn bases(place: &Place) -> Vec<&Path> {
    let mut bases: Vec<&Path> = place.cwd.ancestors().collect();
    bases.extend([place.workspace(&place.cwd), &place.home]);
    bases.sort();
    bases.dedup();
    bases
}

fn skill_files(called: &[&str], place: &Place) -> Result<Vec<PathBuf>> {
    let names: Vec<_> = called.iter().filter_map(|word| word.rsplit([':', '/']).next()).collect();
    let is_called = |part: Option<&OsStr>| {
        part.is_some_and(|part| names.iter().any(|name| part.eq_ignore_ascii_case(name)))
    };
    let mut found = Vec::new();
    for agent in bases(place).iter().flat_map(|base| AGENT_FOLDERS.map(|it| base.join(it))) {
        for kind in ["skills", "commands", "plugins", "extensions"] {
            found.extend(files_below(&agent.join(kind))?.into_iter().filter(|path| {
                if path.file_name().is_some_and(|file| file.eq_ignore_ascii_case(SKILL_FILE)) {
                    is_called(path.parent().and_then(Path::file_name))
                        || is_called(declared_name(path).as_deref().map(OsStr::new))
                } else {
                    is_called(path.file_stem()) && path.iter().any(|part| part == "commands")
                }
            }));
        }
    }
    Ok(found)
}

/// A skill's front matter may give it another name than its folder's.
fn declared_name(skill: &Path) -> Option<String> {
    let mut head = Vec::new();
    let _ =
        std::fs::File::open(skill).map(|it| it.take(MAX_FRONT_MATTER_BYTES).read_to_end(&mut head));
    let head = String::from_utf8_lossy(&head);
    let name = head.lines().find_map(|line| line.strip_prefix("name:"))?;
    Some(name.trim().trim_matches(['"', '\'']).to_owned())
}

fn files_below(top: &Path) -> Result<Vec<PathBuf>> {
    let (mut files, mut waiting, mut left) = (Vec::new(), vec![top.to_owned()], MAX_ENTRIES);
    let mut seen = HashSet::new();
    while let Some(folder) = waiting.pop() {
        let is_new = folder.canonicalize().is_ok_and(|real| seen.insert(real));
        for entry in folder.read_dir().into_iter().filter(|_| is_new).flatten().flatten() {
            left = left.checked_sub(1).ok_or_else(|| {
                let top = top.display();
                Error::new(format!("{top} has over {MAX_ENTRIES} entries, too many to examine"))
            })?;
            let path = entry.path();
            if entry.file_type().is_ok_and(|it| it.is_file()) || path.is_file() {
                files.push(path);
            } else if !BULK.iter().any(|name| path.ends_with(name)) {
                waiting.push(path);
            }
        }
    }
    Ok(files)
}
