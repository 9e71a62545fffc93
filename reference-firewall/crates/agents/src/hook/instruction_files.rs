//! Finds the rule files and skills that a client would give to its model.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsStr;
use std::io::Read;
use std::path::{Path, PathBuf};

use firewall_base::error::{Error, Result};
use firewall_base::paths::{resolve, without_dots};
use firewall_wire::json::Json;

use super::folders::Folders;
use crate::adapter::InstructionFiles;
use crate::adapter::event::Event;
use crate::clients;
use crate::settings_file::SettingsFile;
use crate::skills::is_instruction_file;

const SKILL_FILE: &str = "SKILL.md";
/// No client looks for skills in these.
const SKIPPED_FOLDERS: [&str; 3] = [".git", "node_modules", "site-packages"];
/// The most folder entries that one search visits.
const MAX_ENTRIES: usize = 200_000;
/// The most skills that are looked up for one prompt.
const MAX_INVOKED: usize = 64;
const MAX_FRONT_MATTER_BYTES: u64 = 4096;

/// The files that the client may load without a tool call: its rule files, and the skills that the
/// user's prompt invokes by name. They need not exist.
pub fn loaded_automatically(event: &Event, folders: &Folders) -> Result<Vec<PathBuf>> {
    let instructions = &event.client.instructions;
    let mut paths = rule_files_in(&search_bases(folders), instructions, folders)?;
    let prompt = event.fields().get("prompt").and_then(Json::as_str).unwrap_or_default();
    let invoked: Vec<_> = prompt
        .split_whitespace()
        .filter_map(|word| word.strip_prefix(instructions.skill_prefix))
        .filter(|name| !name.contains('/'))
        .take(MAX_INVOKED)
        .map(|name| name.trim_end_matches([',', '.', ';', '!', '?']))
        .collect();
    if !invoked.is_empty() {
        paths.extend(skill_files(&invoked, folders)?);
    }
    Ok(paths)
}

/// The rule files that the client loads when a tool touches these paths: those of each folder on the
/// way down from the top of the workspace.
pub fn loaded_with(touched: &[&Path], event: &Event, folders: &Folders) -> Result<Vec<PathBuf>> {
    let instructions = &event.client.instructions;
    let mut subfolders = BTreeSet::new();
    for path in touched.iter().filter(|_| instructions.loads_from_subfolders) {
        for path in [Some(without_dots(path)), resolve(path)].into_iter().flatten() {
            let top = folders.workspace(&path);
            let inside = path.ancestors().take_while(|it| it.starts_with(top) && *it != top);
            subfolders.extend(inside.filter(|it| it.is_dir()).map(Path::to_owned));
        }
    }
    if subfolders.is_empty() {
        return Ok(Vec::new());
    }
    rule_files_in(&Vec::from_iter(subfolders.iter().map(PathBuf::as_path)), instructions, folders)
}

fn rule_files_in(
    bases: &[&Path],
    instructions: &InstructionFiles,
    folders: &Folders,
) -> Result<Vec<PathBuf>> {
    let mut names = BTreeSet::from_iter(instructions.rule_files.iter().map(|it| (*it).to_owned()));
    for (file, keys) in instructions.rule_file_settings {
        let files = SettingsFile::read_all(search_bases(folders).iter().map(|it| it.join(file)));
        names.extend(files.iter().flat_map(|it| it.texts(keys)).map(str::to_owned));
    }
    let mut paths = BTreeSet::new();
    for base in bases {
        paths.extend(names.iter().map(|name| folders.resolve(base, name)));
        for folder in instructions.rule_folders {
            let files = files_below(&base.join(folder))?;
            paths.extend(files.into_iter().filter(|it| is_instruction_file(it)));
        }
    }
    Ok(Vec::from_iter(paths))
}

/// The working folder, those above it, the project and the home.
fn search_bases(folders: &Folders) -> Vec<&Path> {
    let mut search_bases: Vec<&Path> = folders.cwd.ancestors().collect();
    search_bases.extend([folders.workspace(&folders.cwd), &folders.home]);
    search_bases.sort();
    search_bases.dedup();
    search_bases
}

/// The installed skills and commands, whose descriptions the client lists to its model.
pub fn listed_skills(folders: &Folders) -> Result<Vec<PathBuf>> {
    // The rest of `plugins` holds marketplaces, with plugins that are only on offer.
    let mut files =
        in_skill_roots(&["skills", "skill", "commands", "plugins/cache", "extensions"], folders)?;
    files.retain(|path| {
        is_skill_file(path) || (is_command(path) && path.extension().is_some_and(|it| it == "md"))
    });
    Ok(files)
}

/// The files of the skills and commands with these names.
pub fn skill_files(invoked: &[&str], folders: &Folders) -> Result<Vec<PathBuf>> {
    let names: Vec<_> = invoked.iter().filter_map(|word| word.rsplit([':', '/']).next()).collect();
    let is_invoked = |part: Option<&OsStr>| {
        part.is_some_and(|part| names.iter().any(|name| part.eq_ignore_ascii_case(name)))
    };
    let mut files =
        in_skill_roots(&["skills", "skill", "commands", "plugins", "extensions"], folders)?;
    files.retain(|path| {
        if is_skill_file(path) {
            is_invoked(path.parent().and_then(Path::file_name))
                || is_invoked(declared_name(path).as_deref().map(OsStr::new))
        } else {
            is_invoked(path.file_stem()) && is_command(path)
        }
    });
    Ok(files)
}

/// Clients read each other's skills, so the folders of all of them are searched.
fn in_skill_roots(kinds: &[&str], folders: &Folders) -> Result<Vec<PathBuf>> {
    let roots =
        BTreeSet::from_iter(clients::hook_adapters().flat_map(|it| it.instructions.skill_roots));
    let mut found = Vec::new();
    for root in search_bases(folders).iter().flat_map(|base| roots.iter().map(|it| base.join(it))) {
        for kind in kinds {
            found.extend(files_below(&root.join(kind))?);
        }
    }
    Ok(found)
}

fn is_skill_file(path: &Path) -> bool {
    path.file_name().is_some_and(|file| file.eq_ignore_ascii_case(SKILL_FILE))
}

fn is_command(path: &Path) -> bool {
    path.iter().any(|part| part == "commands")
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
    let (mut files, mut pending, mut remaining) = (Vec::new(), vec![top.to_owned()], MAX_ENTRIES);
    let mut seen = HashSet::new();
    while let Some(folder) = pending.pop() {
        let is_new = folder.canonicalize().is_ok_and(|real| seen.insert(real));
        for entry in folder.read_dir().into_iter().filter(|_| is_new).flatten().flatten() {
            remaining = remaining.checked_sub(1).ok_or_else(|| {
                let top = top.display();
                Error::new(format!("{top} has over {MAX_ENTRIES} entries, too many to examine"))
            })?;
            let path = entry.path();
            if entry.file_type().is_ok_and(|it| it.is_file()) || path.is_file() {
                files.push(path);
            } else if !SKIPPED_FOLDERS.iter().any(|name| path.ends_with(name)) {
                pending.push(path);
            }
        }
    }
    Ok(files)
}
