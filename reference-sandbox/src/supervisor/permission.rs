//! Whether the command may make, change or remove what is at a path.

use std::io;
use std::path::Path;

use rustix::io::Errno;

use super::Supervisor;
use super::caller::Caller;
use super::notices::Topic;
use super::standing::{Standing, Zone};
use crate::paths::PathExt;
use crate::rules::Rule;

#[derive(Clone, Copy, PartialEq)]
pub enum Act {
    /// By opening it.
    MakeFile,
    MakeFolder,
    MakeLink,
    /// A pipe, a socket, or a name for a file that exists.
    MakeOther,
    Write {
        reads: bool,
    },
    /// Its mode, owner, times or attributes.
    Alter,
    Remove,
    RemoveLink,
    RemoveFolder,
    MoveAway,
    /// Gives it a second name.
    Link,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Reason {
    /// By `--deny` or `--read-only`.
    Asked,
    Vanishing,
    Blind,
    Secret,
    Settings,
    Git,
    /// A later run would not find a link in the folder, and so not protect its target.
    HidesLink,
}

#[derive(PartialEq)]
pub enum Permit {
    Granted,
    /// The path is for Landlock to judge.
    NotOurs,
    /// Git is checking a protected file out. It is told that all went well, and the file stays.
    Withheld,
    /// A package has settings of its author's. They are installed empty, since a refusal would
    /// fail the whole install.
    Emptied,
}

/// The programs that install packages. Any other can claim to be one, and gains nothing.
const INSTALLERS: &[&str] = &["node", "nodejs", "pnpm", "yarn", "bun", "deno", "uv"];

impl Act {
    fn makes(self) -> bool {
        matches!(self, Self::MakeFile | Self::MakeFolder | Self::MakeLink | Self::MakeOther)
    }

    pub fn removes(self) -> bool {
        matches!(self, Self::Remove | Self::RemoveLink | Self::RemoveFolder)
    }
}

impl Supervisor<'_> {
    pub(super) fn permit(
        &mut self,
        caller: Caller,
        path: &Path,
        standing: &Standing<'_>,
        act: Act,
    ) -> io::Result<Permit> {
        let is_outside = standing.zone == Zone::Outside;
        let reason = if is_outside { None } else { self.objection(path, standing, act) };
        // What git removes now, it may not be allowed to write anew.
        let is_at_stake = is_outside
            || reason.is_some()
            || (act.removes() && standing.rule > Some(Rule::Credentials));
        if is_at_stake && self.withhold(caller, path, standing, act) {
            return Ok(Permit::Withheld);
        }
        let is_installing = reason == Some(Reason::Settings)
            && standing.is_packaged
            && INSTALLERS.iter().any(|name| caller.runs(name));
        match reason {
            Some(_) if is_installing && standing.control.is_none() && act == Act::MakeFolder => {
                self.guard_new_git_folder(path, standing, act).map(|()| Permit::Granted)
            }
            Some(_) if is_installing && standing.control.is_none() && is_empty(path, act) => {
                self.guard_new_git_folder(path, standing, act)?;
                self.notices.tell(Topic::Emptied, path, "");
                Ok(Permit::Emptied)
            }
            Some(reason) => Err(self.refusal(path, reason, act)),
            None if is_outside => Ok(Permit::NotOurs),
            None if act.makes() => {
                self.guard_new_git_folder(path, standing, act).map(|()| Permit::Granted)
            }
            None => Ok(Permit::Granted),
        }
    }

    /// The kernel's own errors come first, for `mkdir -p` and `rm -f`.
    pub(super) fn refusal(&mut self, path: &Path, reason: Reason, act: Act) -> io::Error {
        match path.symlink_metadata() {
            Ok(_) if act.makes() => return Errno::EXIST.into(),
            Err(cause) if !act.makes() => return cause,
            _ => self.notices.refusal(reason, path),
        }
        if reason == Reason::Vanishing { Errno::ROFS.into() } else { Errno::ACCESS.into() }
    }

    pub(super) fn objection(
        &mut self,
        path: &Path,
        standing: &Standing<'_>,
        act: Act,
    ) -> Option<Reason> {
        if standing.is_denied || standing.is_read_only {
            return Some(Reason::Asked);
        } else if standing.zone == Zone::Vanishing {
            return Some(Reason::Vanishing);
        } else if standing.is_blind && act != Act::Alter {
            return Some(Reason::Blind);
        }
        let protection = &self.plan.protection;
        let is_a_packages = standing.is_packaged
            && !matches!(
                act,
                Act::Write { reads: true } | Act::MoveAway | Act::Link | Act::MakeLink
            );
        let reason = match standing.rule {
            None | Some(Rule::Unlinked) => None,
            _ if act == Act::RemoveFolder => None,
            _ if act == Act::MakeFolder && protection.lifted.iter().any(|it| it.lies_in(path)) => {
                None
            }
            Some(Rule::Secret | Rule::Credentials) if is_a_packages => None,
            Some(Rule::Secret) if act == Act::MakeFolder && standing.is_by_last_name => None,
            Some(Rule::Secret) => Some(Reason::Secret),
            // The host may yet put some in, and another name or a descriptor would show them.
            Some(Rule::Credentials) if matches!(act, Act::Link | Act::Write { reads: true }) => {
                Some(Reason::Secret)
            }
            Some(Rule::Credentials) => {
                (act != Act::Alter && self.has_credentials(path)).then_some(Reason::Secret)
            }
            // A nested project can be removed whole.
            Some(Rule::Settings | Rule::GitInclude) if act.removes() && !standing.is_own => None,
            Some(Rule::Settings) if act == Act::Alter && standing.is_packaged => None,
            Some(Rule::Settings | Rule::GitInclude) => Some(Reason::Settings),
        };
        let redirects = match act {
            Act::MakeLink => self.is_on_the_way(path, standing),
            Act::RemoveLink => self.leads_to_own(path),
            _ => false,
        };
        let is_barred = standing.control.as_ref().is_some_and(|it| !self.git_allows(path, it, act))
            || (act == Act::MakeLink && self.is_planted_link(path, standing));
        reason.or(is_barred.then_some(Reason::Git)).or(redirects.then_some(Reason::Settings))
    }

    /// Whether the link here leads to something that would lose its protection without it.
    fn leads_to_own(&self, link: &Path) -> bool {
        let protection = &self.plan.protection;
        let own = self.leads().filter(|lead| match lead.rule {
            Rule::Unlinked => false,
            rule => {
                !protection.is_lifted(link)
                    && (rule == Rule::Secret || protection.own.contains(&lead.origin))
            }
        });
        let asked = protection.denied.iter().chain(&protection.read_only);
        asked.chain(own.map(|lead| &lead.pattern)).any(|pattern| pattern.base().lies_in(link))
    }
}

/// Whether the act opens a file that has no text yet.
fn is_empty(path: &Path, act: Act) -> bool {
    act == Act::MakeFile
        || (matches!(act, Act::Write { .. })
            && path.symlink_metadata().is_ok_and(|it| it.len() == 0))
}
