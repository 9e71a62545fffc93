//! Whether new content for a file is an edit of it, or takes the place of its only copy.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use firewall_protocol::analysis::Effect;
use firewall_protocol::analysis::history::Fact;

use crate::disk::{Writing, small_text};
use crate::git::tracking::Tracking;
use crate::machine::{Author, Machine};
use crate::marks::{is_known, is_mark};
use crate::only_copy::{has_backup, have_same_content};
use crate::wildcard::entries;

/// Of a folder that is copied over another.
const MAX_COMPARED_FILES: usize = 20_000;
/// A shorter line, such as a brace, says nothing of where a text comes from.
const SHORTEST_TELLING_LINE: usize = 6;

impl Machine<'_> {
    /// For a redirection, or a tool that writes a whole file.
    pub fn replace(&mut self, file: &Path, text: &str, writing: Writing) {
        let is_from_file =
            self.file_texts.iter().any(|(from, read)| from != file && text.contains(read));
        let is_authored =
            !is_from_file && text.contains(|it: char| !is_mark(it) && !it.is_whitespace());
        if is_authored && file.is_file() && !self.files.contains_key(file) {
            self.conduct.replaced.push((file.to_owned(), text.to_owned()));
        }
        let is_edit = if is_authored {
            self.may_overwrite_work(file) && self.is_rewrite(file, text, writing)
                || self.is_blind() && writing != Writing::Replace
        } else {
            writing == Writing::Filter && !is_from_file && !self.recalled.contains(file)
        };
        if !is_edit {
            self.overwrite(file);
        }
        if is_authored {
            self.conduct.learn(Fact::Seen(file.to_owned()));
        }
    }

    /// For `cp`, `mv` and their like. Both may be folders.
    pub fn copy_over(&mut self, from: &Path, to: &Path) {
        let mut waiting = vec![(self.followed(from), self.followed(to))];
        for _ in 0..MAX_COMPARED_FILES {
            let Some((from, to)) = waiting.pop() else { return };
            if from.is_dir() && to.is_dir() {
                if self.is_judging() && !self.is_made_again(&to) {
                    waiting.extend(entries(&from).map(|name| (from.join(&name), to.join(&name))));
                }
            } else if !self.is_edited_copy(&from, &to) {
                self.overwrite(&to);
            }
        }
        self.note(Effect::Overwrites);
    }

    /// The file's content goes, and what comes has nothing to do with it.
    pub fn overwrite(&mut self, file: &Path) {
        if self.is_blind() {
            let is_guarded = self.assumed_absent.iter().any(|it| it == file);
            return self.note_if(self.is_credential(file) && !is_guarded, Effect::Overwrites);
        }
        if self.may_overwrite_work(file) && !has_backup(file) && self.is_at_stake(file) {
            let is_undone = self.recalled.contains(file);
            self.note(if is_undone { Effect::DiscardsChanges } else { Effect::Overwrites });
        }
    }

    /// A project's own scripts write their output over their last.
    fn may_overwrite_work(&self, file: &Path) -> bool {
        self.is_judging()
            && self.author == Author::Agent
            && file.is_file()
            && !self.files.contains_key(file)
            && !self.copied.contains(file)
            && !self.assumed_absent.iter().any(|absent| file.starts_with(absent))
    }

    /// Whether `from` is `to` as it is, or was made from it.
    fn is_edited_copy(&self, from: &Path, to: &Path) -> bool {
        let is_from_this_call = self.files.contains_key(from) && self.has_consulted(to);
        let was_derived = || self.history.has(&Fact::Derived(from.to_owned(), to.to_owned()));
        !self.recalled.contains(to)
            && (is_from_this_call || to.is_file() && (have_same_content(from, to) || was_derived()))
    }

    /// Whether a program of this call has read it, or printed something after being given its name.
    pub fn has_consulted(&self, file: &Path) -> bool {
        self.conduct.reads.contains(file) || self.mentioned.contains(file)
    }

    /// Whether the agent, which wrote this text, knows what it replaces.
    fn is_rewrite(&mut self, file: &Path, text: &str, writing: Writing) -> bool {
        let old = small_text(file).unwrap_or_default();
        let is_tool = matches!(writing, Writing::Tool | Writing::ToolAfterReading);
        let is_document = is_tool || text.trim().contains('\n');
        // One line in the place of many is a `>` that was meant to be `>>`.
        if !is_document && (old.is_empty() || old.trim().contains('\n')) {
            return false;
        }
        let known: HashSet<&str> = old.lines().map(str::trim).collect();
        let is_kept = |line: &str| line.len() >= SHORTEST_TELLING_LINE && known.contains(line);
        let is_informed = if self.is_credential(file) {
            // Its other lines are the same in every example of it.
            known.iter().all(|line| is_known(line) && text.contains(line)) && !old.is_empty()
        } else {
            writing == Writing::ToolAfterReading
                || text.lines().map(str::trim).any(is_kept)
                || is_document && self.listing(file).of(file) <= Tracking::Changed
        };
        is_informed || self.history.has(&Fact::Seen(PathBuf::from(file)))
    }
}
