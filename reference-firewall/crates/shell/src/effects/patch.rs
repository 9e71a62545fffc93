//! Applying a diff.

use firewall_protocol::analysis::Effect;

use super::delete::{Extent, delete};
use super::write::{WriteMode, write};
use crate::state::World;
use crate::state::scope::Scope;
use crate::text::{Taint, Text, text};

const DELETE_HEADER: &str = "*** Delete File: ";
/// The starts of the lines that name a file, in a unified diff and in Codex's form of one.
const FILE_HEADERS: &[&str] =
    &["+++ ", "--- a/", "*** Add File: ", "*** Update File: ", "*** Move to: ", DELETE_HEADER];

/// Writes the lines that the diff adds to the files that it names.
pub fn apply_patch(world: &mut World, diff: &Text, scope: &Scope) {
    for file in diff.lines().filter_map(|line| line.strip_prefix(DELETE_HEADER)) {
        delete(world, &file.trim(), Extent::Files, scope);
    }
    let mut changes: Vec<(Text, Text)> = Vec::new();
    for line in diff.lines() {
        if let Some(file) = FILE_HEADERS.iter().find_map(|header| line.strip_prefix(header)) {
            let file = file.before_first(&['\t']).trim();
            changes.push((file.strip_prefix("b/").unwrap_or(file), "\n".into()));
        } else if let Some(((_, added), line)) = changes.last_mut().zip(line.strip_prefix("+")) {
            added.push(&text![line, "\n"]);
        }
    }
    for (file, added) in changes {
        write(world, &file, &added, WriteMode::Append, scope);
    }
}

/// Reports a piped diff or archive that puts the work tree back as it was committed, as in
/// `git diff | patch -R`. A diff that was saved to a file first can be applied again.
pub fn check_piped_revert(world: &mut World, is_reversed: bool) {
    let reverting = if is_reversed { Taint::UncommittedDiff } else { Taint::CommittedContent };
    world.report_if(world.streams.input.has_taint(reverting), Effect::DiscardsChanges);
}
