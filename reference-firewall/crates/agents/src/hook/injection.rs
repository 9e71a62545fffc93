//! Scans the instruction files that an action would load, and describes what is found in them.

use std::path::Path;

use firewall_base::error::{Result, printable};

use super::folders::Folders;
use super::instruction_files;
use crate::skills::{self, is_instruction_file};

/// The most that a context value may hold.
const MAX_SENTENCE_BYTES: usize = 1024;

/// A sentence about the first finding in this file, if it is an instruction file and has one.
pub fn in_file(path: &Path) -> Option<String> {
    let real = path.canonicalize().ok().filter(|real| real.is_file())?;
    // Either the link or its target may have the name of an instruction file.
    [path, &real].into_iter().find(|path| is_instruction_file(path)).and_then(first_finding)
}

/// The same for a file that is known to be loaded as rules, whatever its name.
pub fn in_rule_file(path: &Path) -> Option<String> {
    path.is_file().then(|| first_finding(path))?
}

/// The same for the part of a skill that a client lists to its model at the start.
pub fn in_listing(skill: &Path) -> Option<String> {
    skills::scan_listing(skill).map(|found| shortened(&format!("Found at {found}.")))
}

/// `invocation` is a name, perhaps with a slash or a plugin before it and arguments after it.
pub fn in_skill(invocation: &str, folders: &Folders) -> Result<Option<String>> {
    let name = Vec::from_iter(invocation.split_whitespace().next());
    Ok(instruction_files::skill_files(&name, folders)?.iter().find_map(|it| first_finding(it)))
}

/// A file that cannot be scanned counts too, or making it large would be enough to get it loaded.
fn first_finding(path: &Path) -> Option<String> {
    let sentence = match skills::scan(path) {
        Ok(found) => format!("Found at {}.", found.first()?),
        Err(error) => printable(&format!("It could not be examined: {error}.")),
    };
    Some(shortened(&sentence))
}

fn shortened(sentence: &str) -> String {
    let fits = |(at, character): &(usize, char)| at + character.len_utf8() <= MAX_SENTENCE_BYTES;
    sentence.char_indices().take_while(fits).map(|(_, character)| character).collect()
}
