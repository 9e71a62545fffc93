//! Tells the user, once for each kind, what a rule did and which flag lifts it.

use std::collections::HashSet;
use std::fmt::Display;
use std::path::Path;

use super::permission::Reason;
use crate::console;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Topic {
    Refusal(Reason),
    Blanked,
    GitCredentials,
    Unrecorded,
    Rejected,
    Defused,
    CheckoutUndone,
    CheckoutPartlyUndone,
    EditKept,
    LeftOut,
    SearchCutShort,
    Detached,
    Emptied,
}

pub struct Notices<'a> {
    start: &'a Path,
    told: HashSet<Topic>,
}

impl<'a> Notices<'a> {
    /// Paths are shown from the folder in which the command starts.
    pub fn new(start: &'a Path) -> Self {
        Self { start, told: HashSet::new() }
    }

    pub fn refusal(&mut self, reason: Reason, path: &Path) {
        if reason != Reason::Asked {
            self.tell(Topic::Refusal(reason), path, "");
        }
    }

    /// `detail` is the cause of a rejection.
    pub fn tell(&mut self, topic: Topic, path: &Path, detail: impl Display) {
        if !self.told.insert(topic) {
            return;
        }
        let path = path.strip_prefix(self.start).unwrap_or(path).display();
        let lift = format_args!("--unprotect {path}");
        console::warning(match topic {
            Topic::Blanked => format!(
                "{path} may hold secrets, so the command read it without them; {lift} gives them"
            ),
            Topic::GitCredentials => {
                format!("{path} was read without its credentials; {lift} gives them")
            }
            Topic::Unrecorded => format!(
                "git may not read {path}, which may hold secrets that it has not stored; {lift} lets it"
            ),
            Topic::Rejected => format!(
                "{path} did not take {detail}, which could make git run a program outside; {lift} allows it"
            ),
            Topic::Defused => format!(
                "{path} names commands, and the copy that git reads outside is without them"
            ),
            Topic::CheckoutUndone => format!(
                "git would have changed {path}, which is protected, so its checkout was undone; \
                 run that git command outside, or with {lift}"
            ),
            Topic::CheckoutPartlyUndone => format!(
                "git would have changed {path}, which is protected, and its checkout could not be \
                 wholly undone; see `git status`, and run that git command outside, or with {lift}"
            ),
            Topic::EditKept => {
                format!("{path} is protected, so git left your uncommitted change to it in place")
            }
            Topic::LeftOut => format!(
                "protected files such as {path} were left out, as a sparse checkout; to get them, \
                 review them and run `git sparse-checkout disable` there, outside the sandbox"
            ),
            Topic::SearchCutShort => format!(
                "a writable folder has too many files to search for links; what a protected name \
                 at or after {path} links to may be open, unless --read-only or --deny names it"
            ),
            Topic::Emptied => format!(
                "the editor and agent settings in packages, such as {path}, were installed empty"
            ),
            Topic::Detached => {
                format!("{path} was a hard link to a file elsewhere, and is now a copy")
            }
            Topic::Refusal(Reason::Secret) => format!(
                "{path} may hold secrets, so it cannot be made, changed or removed; {lift} allows it"
            ),
            Topic::Refusal(Reason::Vanishing) => format!(
                "{path} is outside the workspace, and would be thrown away; grant its folder with --write"
            ),
            Topic::Refusal(Reason::Blind) => format!(
                "a folder or a git configuration above {path} cannot be read, and may name protected files; open it with `chmod u+rX`"
            ),
            Topic::Refusal(Reason::HidesLink) => format!(
                "{path} has a protected name that links elsewhere, so it must stay readable and in sight"
            ),
            Topic::Refusal(_) => format!(
                "git, an editor or an agent may run {path} outside, so it cannot be made or changed; {lift} allows it"
            ),
        });
    }
}
