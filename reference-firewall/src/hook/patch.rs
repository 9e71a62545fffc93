//! The files that an `apply_patch` text touches.

pub const OPENING: &str = "*** Begin Patch";

#[derive(Debug, PartialEq, Eq)]
pub enum Change<'a> {
    /// With the lines that it adds.
    Write(&'a str, String),
    Delete(&'a str),
}

/// Codex trims a line before it looks for a header, so this does too. At worst a line of context
/// is taken for one more file.
pub fn changes(patch: &str) -> Vec<Change<'_>> {
    let mut changes = Vec::new();
    for line in patch.lines() {
        let header = |name| line.trim().strip_prefix("*** ")?.strip_prefix(name).map(str::trim);
        if let Some(path) = header("Add File:").or_else(|| header("Update File:")) {
            changes.push(Change::Write(path, String::new()));
        } else if let Some(path) = header("Delete File:") {
            changes.push(Change::Delete(path));
        } else if let Some(path) = header("Move to:") {
            if let Some(Change::Write(source, added)) = changes.last() {
                let (source, is_untouched) = (*source, added.is_empty());
                changes.truncate(changes.len() - usize::from(is_untouched));
                changes.push(Change::Delete(source));
            }
            changes.push(Change::Write(path, String::new()));
        } else if let (Some(text), Some(Change::Write(_, added))) =
            (line.strip_prefix('+'), changes.last_mut())
        {
            added.extend([text, "\n"]);
        }
    }
    changes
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
