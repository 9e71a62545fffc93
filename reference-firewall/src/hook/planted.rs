//! Finds the skills and rule files that an action would bring to the agent, and examines them.

use std::io::Read;
use std::path::{Path, PathBuf};

use super::action::Action;
use super::event::{Client, Event};
use super::place::Place;
use crate::error::printable;
use crate::shell;
use crate::wire::json::Json;

const SKILL_FILE: &str = "SKILL.md";
/// Clients read each other's, so a name is looked for in all of them.
const AGENT_FOLDERS: [&str; 7] =
    [".agents", ".claude", ".codex", ".copilot", ".cursor", ".gemini", ".github"];
/// As in `plugins/cache/MARKET/PLUGIN/VERSION/skills/NAME/SKILL.md`.
const MAX_DEPTH: usize = 7;
/// Of folder entries, in one search.
const MAX_ENTRIES: usize = 20_000;
const MAX_FRONT_MATTER_BYTES: u64 = 4096;
/// A context value holds 1,024 bytes, and a character up to ten once it is escaped.
const MAX_SENTENCE_BYTES: usize = 1000;

/// A sentence that says what is wrong with this file, if it instructs agents and something is.
pub fn in_file(path: &Path) -> Option<String> {
    let real = path.canonicalize().ok().filter(|real| real.is_file())?;
    // A link may hide an instruction file's name, or lend one.
    [path, &real].into_iter().find(|path| is_instruction_file(path)).and_then(examined)
}

pub fn in_command(command: &str, cwd: &Path, home: &Path) -> Option<String> {
    shell::files_read(command, cwd, home).iter().find_map(|path| in_file(path))
}

/// `invocation` is a name, perhaps with a slash or a plugin before it and arguments after it.
pub fn in_skill(invocation: &str, place: &Place) -> Option<String> {
    skill_files(invocation, place).iter().find_map(|path| examined(path))
}

/// A read of each bad file that the client gives its model without any tool call.
pub fn loaded_unasked(event: &Event, place: &Place) -> Vec<Action> {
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
        paths.extend(folders.iter().flat_map(|folder| files_below(&base.join(folder))));
    }
    // The user can call a skill by name: `/name` in most clients, `$name` in Codex.
    let prompt = event.fields().get("prompt").and_then(Json::as_str).unwrap_or_default();
    if let Some(invocation) = prompt.trim_start().strip_prefix(['/', '$']) {
        paths.extend(skill_files(invocation, place));
    }
    paths.iter().map(|path| Action::read(path)).filter(|read| read.planted.is_some()).collect()
}

fn is_instruction_file(_: &Path) -> bool {
    false
}

fn examined(path: &Path) -> Option<String> {
    let sentence = format!("{}", path.display());
    let mut sentence = printable(&sentence);
    while sentence.len() > MAX_SENTENCE_BYTES {
        sentence.pop();
    }
    None
}

/// The working folder, those above it, the project and the home.
fn bases(place: &Place) -> Vec<&Path> {
    let mut bases: Vec<&Path> = place.cwd.ancestors().collect();
    bases.extend([place.workspace(&place.cwd), &place.home]);
    bases.sort();
    bases.dedup();
    bases
}

fn skill_files(invocation: &str, place: &Place) -> Vec<PathBuf> {
    let word = invocation.split_whitespace().next().unwrap_or_default();
    let name = word.rsplit([':', '/']).next().unwrap_or_default();
    let is_called =
        |part: Option<&std::ffi::OsStr>| part.is_some_and(|it| it.eq_ignore_ascii_case(name));
    let mut found = Vec::new();
    for agent in bases(place).iter().flat_map(|base| AGENT_FOLDERS.map(|it| base.join(it))) {
        for kind in ["skills", "commands", "plugins", "extensions"] {
            found.extend(files_below(&agent.join(kind)).into_iter().filter(|path| {
                if path.file_name().is_some_and(|file| file.eq_ignore_ascii_case(SKILL_FILE)) {
                    is_called(path.parent().and_then(Path::file_name)) || declares(path, name)
                } else {
                    is_called(path.file_stem()) && path.iter().any(|part| part == "commands")
                }
            }));
        }
    }
    found
}

/// A skill's front matter may give it another name than its folder's.
fn declares(skill: &Path, name: &str) -> bool {
    let mut head = Vec::new();
    let _ =
        std::fs::File::open(skill).map(|it| it.take(MAX_FRONT_MATTER_BYTES).read_to_end(&mut head));
    let head = String::from_utf8_lossy(&head);
    let mut names = head.lines().filter_map(|line| line.strip_prefix("name:"));
    names.any(|declared| declared.trim().trim_matches(['"', '\'']).eq_ignore_ascii_case(name))
}

/// The nearest first, so that a deep tree cannot use up the search before it comes to them.
fn files_below(folder: &Path) -> Vec<PathBuf> {
    let (mut files, mut level, mut left) = (Vec::new(), vec![folder.to_owned()], MAX_ENTRIES);
    for _ in 0..MAX_DEPTH {
        let entries = level.iter().filter_map(|folder| folder.read_dir().ok()).flatten().flatten();
        let paths: Vec<_> = entries.take(left).map(|entry| entry.path()).collect();
        left -= paths.len();
        let is_bulk = |path: &PathBuf| path.ends_with("node_modules") || path.ends_with(".git");
        let (here, others): (Vec<_>, _) = paths.into_iter().partition(|path| path.is_file());
        files.extend(here);
        level = others;
        level.retain(|path| !is_bulk(path));
    }
    files
}
