//! Whether new content for a file is an edit of it, or destroys its only copy.

use std::collections::HashSet;
use std::path::Path;

use firewall_protocol::analysis::Effect;
use firewall_protocol::analysis::history::Fact;

use super::build_output::is_regenerable;
use super::paths::is_credential;
use super::read::was_read;
use super::unsaved_work::would_lose_work;
use super::write::WriteMode;
use crate::disk::glob::entries;
use crate::disk::read::{have_same_content, small_text};
use crate::state::World;
use crate::state::scope::Scope;
use crate::state::tracking::Tracking;
use crate::text::{Piece, Text};

/// In a folder that is copied over another.
const MAX_COMPARED_FILES: usize = 20_000;
/// A shorter line, such as a brace, says nothing of where a text comes from.
const MIN_DISTINCTIVE_LINE: usize = 6;
/// What people add to a file's name for its backup.
const BACKUP_SUFFIXES: &[&str] = &[".bak", ".backup", ".orig", ".old", "~"];

/// For a redirection, or a tool that writes a whole file.
pub fn replace_content(world: &mut World, file: &Path, text: &Text, mode: WriteMode) {
    let mut read = world.fs.read_contents.iter();
    let is_from_file = read.any(|(from, content)| from != file && text.contains_text(content));
    let is_spelled_out = |piece| matches!(piece, Piece::Known(known) if !known.trim().is_empty());
    let is_authored = !is_from_file && text.pieces().any(is_spelled_out);
    if is_authored && file.is_file() && !world.fs.files.contains_key(file) {
        world.findings.analysis.replaced.push((file.to_owned(), text.masked().into()));
    }
    let is_edit = if is_authored {
        may_overwrite_work(world, file) && is_informed_rewrite(world, file, text, mode)
            || !world.context.sees_workspace() && mode != WriteMode::Replace
    } else {
        mode == WriteMode::Filter && !is_from_file && !world.git.shown_as_committed.contains(file)
    };
    if !is_edit {
        overwrite(world, file);
    }
    if is_authored {
        world.findings.record_fact(Fact::Seen(file.to_owned()));
    }
}

/// For `cp`, `mv` and their like. Both operands may be folders.
pub fn copy_over(world: &mut World, from: &Text, to: &Text, scope: &Scope) {
    let mut waiting = vec![(world.fs.real_path(from, scope), world.fs.real_path(to, scope))];
    for _ in 0..MAX_COMPARED_FILES {
        let Some((from, to)) = waiting.pop() else { return };
        if from.is_dir() && to.is_dir() {
            if world.context.checks_disk() && !is_regenerable(world, &to) {
                waiting.extend(entries(&from).map(|name| (from.join(&name), to.join(&name))));
            }
        } else if !is_edited_copy(world, &from, &to) {
            overwrite(world, &to);
        }
    }
    world.report(Effect::Overwrites);
}

/// For a file whose content is replaced by something unrelated.
pub fn overwrite(world: &mut World, file: &Path) {
    if !world.context.sees_workspace() {
        let is_guarded = world.fs.assumed_absent.iter().any(|it| it == file);
        return world.report_if(is_credential(world, file) && !is_guarded, Effect::Overwrites);
    }
    if may_overwrite_work(world, file) && !has_backup(file) && would_lose_work(world, file) {
        let is_revert = world.git.shown_as_committed.contains(file);
        world.report(if is_revert { Effect::DiscardsChanges } else { Effect::Overwrites });
    }
}

/// A project's own scripts are expected to write over their earlier output.
fn may_overwrite_work(world: &World, file: &Path) -> bool {
    world.context.checks_disk()
        && world.findings.is_agents_code()
        && file.is_file()
        && !world.fs.files.contains_key(file)
        && !world.fs.backed_up.contains(file)
        && !world.fs.assumed_absent.iter().any(|absent| file.starts_with(absent))
}

fn has_backup(file: &Path) -> bool {
    BACKUP_SUFFIXES.iter().any(|suffix| {
        let mut name = file.as_os_str().to_owned();
        name.push(suffix);
        have_same_content(file, name.as_ref())
    })
}

/// Whether `from` equals `to`, or was made from it.
fn is_edited_copy(world: &World, from: &Path, to: &Path) -> bool {
    let is_from_this_call = world.fs.files.contains_key(from) && was_read(world, to);
    let was_derived = || world.context.history.has(&Fact::Derived(from.to_owned(), to.to_owned()));
    !world.git.shown_as_committed.contains(to)
        && (is_from_this_call || to.is_file() && (have_same_content(from, to) || was_derived()))
}

/// Whether the agent, which wrote this text, knows what it replaces.
fn is_informed_rewrite(world: &mut World, file: &Path, text: &Text, mode: WriteMode) -> bool {
    let old = small_text(file).unwrap_or_default();
    let is_tool = matches!(mode, WriteMode::Tool | WriteMode::ToolAfterReading);
    let is_document = is_tool || text.trim().contains("\n");
    // One line in the place of many is a `>` that was meant to be `>>`.
    if !is_document && (old.is_empty() || old.trim().contains('\n')) {
        return false;
    }
    let old_lines: HashSet<&str> = old.lines().map(str::trim).collect();
    let is_kept = |line: &str| line.len() >= MIN_DISTINCTIVE_LINE && old_lines.contains(line);
    let is_informed = if is_credential(world, file) {
        // Every line must be kept, since its other lines are the same in every example of it.
        old_lines.iter().all(|line| text.contains(line)) && !old.is_empty()
    } else {
        mode == WriteMode::ToolAfterReading
            || text.lines().any(|line| line.trim().known().is_some_and(is_kept))
            || is_document && world.git.listing(file).of(file) <= Tracking::Changed
    };
    is_informed || world.context.history.has(&Fact::Seen(file.to_owned()))
}
