//! The files that an `apply_patch` text touches.

use firewall_base::error::{Error, Result};

const BEGIN_PATCH: &str = "*** Begin Patch";
/// The most files that can be receiving added lines at once. Each keeps a copy of them.
const MAX_OPEN_FILES: usize = 8;

#[derive(Debug, PartialEq, Eq)]
pub enum FileChange<'a> {
    /// With the lines that it adds.
    Write(&'a str, String),
    Delete(&'a str),
}

/// An indented header is a header to Codex in some places, and a line of context in others. It is
/// read as both: its file is judged, and the files before it go on receiving the added lines.
pub fn changes(patch: &str) -> Result<Vec<FileChange<'_>>> {
    let (mut changes, mut open) = (Vec::new(), 0);
    for line in patch.lines() {
        if let Some(text) = line.strip_prefix('+') {
            for change in changes.iter_mut().skip(open) {
                if let FileChange::Write(_, added) = change {
                    added.extend([text, "\n"]);
                }
            }
            continue;
        }
        let header = |name| line.trim().strip_prefix("*** ")?.strip_prefix(name).map(str::trim);
        let (is_certain_header, destination) = (line.starts_with('*'), header("Move to:"));
        let written = header("Add File:").or(header("Update File:")).or(destination);
        let change = match (written, header("Delete File:")) {
            (Some(path), _) => FileChange::Write(path, String::new()),
            (_, Some(path)) => FileChange::Delete(path),
            _ => continue,
        };
        if let (Some(_), Some(FileChange::Write(source, added))) = (destination, changes.last()) {
            let (source, is_only_moved) = (*source, is_certain_header && added.is_empty());
            changes.truncate(changes.len() - usize::from(is_only_moved));
            changes.push(FileChange::Delete(source));
        }
        if is_certain_header {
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

/// Whether the patch deletes this file, as opposed to moving it.
pub fn deletes(patch: &str, path: &str) -> bool {
    has_header(patch, "*** Delete File:", path)
}

fn has_header(patch: &str, header: &str, path: &str) -> bool {
    patch.lines().any(|line| line.trim().strip_prefix(header).is_some_and(|it| it.trim() == path))
}

/// Codex also takes a patch as a shell command: `[cd DIR &&] apply_patch <<EOF`. This gives the
/// folder, if `script` is one.
pub fn folder_in_script(script: &str) -> Option<String> {
    let (head, _) = script.split_once(BEGIN_PATCH)?;
    let (before, _) = head.split_once("apply_patch").or_else(|| head.split_once("applypatch"))?;
    let words = shell_words::split(before.split("&&").next()?).unwrap_or_default();
    Some(match words.as_slice() {
        [cd, folder] if cd == "cd" => folder.clone(),
        _ => String::new(),
    })
}
