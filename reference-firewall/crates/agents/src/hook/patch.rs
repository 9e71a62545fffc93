//! The files that an `apply_patch` text touches.

use firewall_base::error::{Error, Result};

const OPENING: &str = "*** Begin Patch";
/// Each holds a copy of the lines that follow.
const MAX_OPEN_FILES: usize = 8;

#[derive(Debug, PartialEq, Eq)]
pub enum Change<'a> {
    /// With the lines that it adds.
    Write(&'a str, String),
    Delete(&'a str),
}

/// An indented header is a header to Codex in some places, and a line of context in others. It is
/// read as both: its file is judged, and the files before it go on receiving the added lines.
pub fn changes(patch: &str) -> Result<Vec<Change<'_>>> {
    let (mut changes, mut open) = (Vec::new(), 0);
    for line in patch.lines() {
        if let Some(text) = line.strip_prefix('+') {
            for change in changes.iter_mut().skip(open) {
                if let Change::Write(_, added) = change {
                    added.extend([text, "\n"]);
                }
            }
            continue;
        }
        let header = |name| line.trim().strip_prefix("*** ")?.strip_prefix(name).map(str::trim);
        let (is_sure, destination) = (line.starts_with('*'), header("Move to:"));
        let written = header("Add File:").or(header("Update File:")).or(destination);
        let change = match (written, header("Delete File:")) {
            (Some(path), _) => Change::Write(path, String::new()),
            (_, Some(path)) => Change::Delete(path),
            _ => continue,
        };
        if let (Some(_), Some(Change::Write(source, added))) = (destination, changes.last()) {
            let (source, is_only_moved) = (*source, is_sure && added.is_empty());
            changes.truncate(changes.len() - usize::from(is_only_moved));
            changes.push(Change::Delete(source));
        }
        if is_sure {
            open = changes.len();
        } else if changes.len() - open >= MAX_OPEN_FILES {
            return Err(Error::new("its patch has too many indented headers"));
        }
        changes.push(change);
    }
    Ok(changes)
}

/// Whether the patch gives the whole of this file.
pub fn adds(patch: &str, path: &str) -> bool {
    has_header(patch, "*** Add File:", path)
}

/// As opposed to moving it.
pub fn deletes(patch: &str, path: &str) -> bool {
    has_header(patch, "*** Delete File:", path)
}

fn has_header(patch: &str, header: &str, path: &str) -> bool {
    patch.lines().any(|line| line.trim().strip_prefix(header).is_some_and(|it| it.trim() == path))
}

/// Codex also takes a patch as a shell command: `[cd DIR &&] apply_patch <<EOF`. This gives the
/// folder, if `script` is one.
pub fn folder_in_script(script: &str) -> Option<String> {
    let (head, _) = script.split_once(OPENING)?;
    let (before, _) = head.split_once("apply_patch").or_else(|| head.split_once("applypatch"))?;
    let words = shell_words::split(before.split("&&").next()?).unwrap_or_default();
    Some(match words.as_slice() {
        [cd, folder] if cd == "cd" => folder.clone(),
        _ => String::new(),
    })
}
