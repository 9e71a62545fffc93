//! Warns the user, once for each kind of event, of what a rule did and which flag lifts it.

use std::collections::HashSet;
use std::fmt::Display;
use std::path::Path;

use super::permission::Denial;
use crate::console;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Warning {
    Denied(Denial),
    SecretBlanked,
    GitCredentialsRemoved,
    SecretKeptFromGit,
    GitFileRejected,
    CommandsRemoved,
    CheckoutUndone,
    CheckoutPartlyUndone,
    EditKept,
    LeftOut,
    SearchCutShort,
    TooFewWatches,
    HardLinkCopied,
    Emptied,
}

pub struct Warnings<'a> {
    start: &'a Path,
    shown: HashSet<Warning>,
}

impl<'a> Warnings<'a> {
    /// Paths are shown from the folder in which the command starts.
    pub fn new(start: &'a Path) -> Self {
        Self { start, shown: HashSet::new() }
    }

    pub fn deny(&mut self, reason: Denial, path: &Path) {
        if reason != Denial::UserRule {
            self.warn_once(Warning::Denied(reason), path, "");
        }
    }

    /// `detail` is the cause of a rejection.
    pub fn warn_once(&mut self, warning: Warning, path: &Path, detail: impl Display) {
        if !self.shown.insert(warning) {
            return;
        }
        if warning == Warning::SearchCutShort {
            // It is the cause of those refusals.
            self.shown.insert(Warning::Denied(Denial::Unreadable));
        }
        let whole = path.display();
        let path = path.strip_prefix(self.start).unwrap_or(path).display();
        let lift = format_args!("--unprotect {path}");
        console::warning(match warning {
            Warning::SecretBlanked => format!(
                "{path} may hold secrets, so the command read it without them; {lift} gives them"
            ),
            Warning::GitCredentialsRemoved => {
                format!("{path} was read without its credentials; {lift} gives them")
            }
            Warning::SecretKeptFromGit => format!(
                "git may not read {path}, which may hold secrets that it has not stored; {lift} lets it"
            ),
            Warning::GitFileRejected => format!(
                "{path} did not take {detail}, which could make git run a program outside; {lift} allows it"
            ),
            Warning::CommandsRemoved => format!(
                "{path} names commands, and the copy that git reads outside is without them"
            ),
            Warning::CheckoutUndone => format!(
                "git would have changed {path}, which is protected, so its checkout was undone; \
                 run that git command outside, or with {lift}"
            ),
            Warning::CheckoutPartlyUndone => format!(
                "git would have changed {path}, which is protected, and its checkout could not be \
                 wholly undone; see `git status`, and run that git command outside, or with {lift}"
            ),
            Warning::EditKept => {
                format!("{path} is protected, so git left your uncommitted change to it in place")
            }
            Warning::LeftOut => format!(
                "protected files such as {path} were left out, as a sparse checkout; to get them, \
                 review them and run `git sparse-checkout disable` there, outside the sandbox"
            ),
            Warning::SearchCutShort => format!(
                "{whole} has too many files to search for links, so it is closed; start in a smaller \
                 folder, or leave out a folder of data with --unprotect"
            ),
            Warning::TooFewWatches => format!(
                "inotify cannot watch all of {whole}, which slows each access to a file; raise \
                 fs.inotify.max_user_watches and max_user_instances, or leave out a folder of data \
                 with --unprotect"
            ),
            Warning::Emptied => format!(
                "the editor and agent settings in packages, such as {path}, were installed empty"
            ),
            Warning::HardLinkCopied => {
                format!("{path} was a hard link to a file elsewhere, and is now a copy")
            }
            Warning::Denied(Denial::Secret) => format!(
                "{path} may hold secrets, so it cannot be made, changed or removed; {lift} allows it"
            ),
            Warning::Denied(Denial::Discarded) => format!(
                "{path} is outside the workspace, and would be thrown away; grant its folder with --write"
            ),
            Warning::Denied(Denial::Unreadable) => format!(
                "a folder or a git configuration above {path} cannot be read, and may name protected files; open it with `chmod u+rX`"
            ),
            Warning::Denied(Denial::HidesLink) => format!(
                "{path} has a protected name that links elsewhere, so it must stay readable and in sight"
            ),
            Warning::Denied(_) => format!(
                "git, an editor or an agent may run {path} outside, so it cannot be made or changed; {lift} allows it"
            ),
        });
    }
}
