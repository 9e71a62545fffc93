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
    Withheld,
    Kept,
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
            Topic::Withheld => format!(
                "git's version of {path} was not written, since the file is protected. Git now skips \
                 each such file, which `git ls-files -v` marks h or S. To take one, run outside: \
                 git update-index --force-remove FILE && git checkout HEAD FILE"
            ),
            Topic::Kept => format!(
                "{path} is protected, so git could not remove it. It is now listed in git's info/exclude"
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
            Topic::Refusal(_) => format!(
                "git, an editor or an agent may run {path} outside, so it cannot be made or changed; {lift} allows it"
            ),
        });
    }
}
