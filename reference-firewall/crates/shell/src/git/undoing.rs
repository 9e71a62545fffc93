//! Going back to the committed state without `restore`: git prints it, and another command writes
//! it over the work.

use firewall_protocol::analysis::Effect;

use super::config::Repository;
use crate::machine::Machine;
use crate::marks::{COMMITTED, UNSAVED, derived};
use crate::options::Options;
use crate::scope::Scope;

/// What `git diff` or `git archive` prints, where it could undo work that has no other copy.
pub fn printed(name: &str, options: &Options, repository: &Repository) -> Option<String> {
    let is_commit = |word: &&String| {
        word.starts_with("HEAD")
            || repository.has_branch(word)
            || word.len() >= 7 && word.bytes().all(|b| b.is_ascii_hexdigit())
    };
    let is_range = |word: &String| word.contains("..") && !word.contains("../");
    let between_commits = options.operands.iter().filter(is_commit).count() > 1
        || options.operands.iter().any(is_range);
    let mark = match name {
        "diff" if between_commits => return None,
        "diff" if !options.has("R") => UNSAVED,
        _ => COMMITTED,
    };
    Some(derived(&mark.to_string()))
}

impl Machine<'_> {
    /// Takes note that git has printed a committed version of this file.
    pub fn recall(&mut self, file: &str, scope: &Scope) {
        // `:2:FILE` is one side of a conflict, and taking a side is ordinary.
        if let Some((_, file)) = file.split_once(':') {
            self.copied.insert(self.path(file, scope));
        } else {
            self.recalled.extend([self.path(file, scope), self.site.workspace.join(file)]);
        }
    }

    /// The input is applied to the work tree. A diff that was saved first can be applied again.
    pub fn apply_piped(&mut self, reversed: bool) {
        let undoes = self.input.contains(if reversed { UNSAVED } else { COMMITTED });
        self.note_if(undoes, Effect::DiscardsChanges);
    }
}
