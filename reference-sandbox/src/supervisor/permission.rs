//! Decides whether the command may make, change or remove what is at a path.

use std::io;
use std::path::Path;

use rustix::io::Errno;

use super::Supervisor;
use super::caller::Caller;
use super::classify::{Classification, Zone};
use super::warnings::Warning;
use crate::paths::PathExt;
use crate::rules::Rule;

#[derive(Clone, Copy, PartialEq)]
pub enum Operation {
    /// Create a file with `open`.
    MakeFile,
    MakeFolder,
    MakeLink,
    /// Create a pipe, a socket, or a hard link to a file that exists.
    MakeOther,
    Write {
        reads: bool,
    },
    /// Change its mode, owner, times or attributes.
    SetMetadata,
    Remove,
    RemoveLink,
    RemoveFolder,
    MoveAway,
    /// Make a hard link to it.
    Link,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Denial {
    /// The user gave `--deny` or `--read-only`.
    UserRule,
    Discarded,
    Unreadable,
    Secret,
    Settings,
    Git,
    /// A later run would not find a link in the folder, and so not protect its target.
    HidesLink,
}

#[derive(PartialEq)]
pub enum Decision {
    Granted,
    /// The path is for Landlock to judge.
    LeftToLandlock,
    /// Git is checking a protected file out. It is told that all went well, and the file stays.
    Withheld,
    /// A downloaded package comes with editor or agent settings. They are installed empty, since a
    /// refusal would fail the whole install.
    Emptied,
}

/// The programs that install packages. Any other can claim to be one, and gains nothing.
const INSTALLERS: &[&str] = &["node", "nodejs", "pnpm", "yarn", "bun", "deno", "uv"];

impl Operation {
    fn makes(self) -> bool {
        matches!(self, Self::MakeFile | Self::MakeFolder | Self::MakeLink | Self::MakeOther)
    }

    pub fn removes(self) -> bool {
        matches!(self, Self::Remove | Self::RemoveLink | Self::RemoveFolder)
    }
}

impl Supervisor<'_> {
    pub(super) fn authorize(
        &mut self,
        caller: Caller,
        path: &Path,
        class: &Classification<'_>,
        operation: Operation,
    ) -> io::Result<Decision> {
        let is_outside = class.zone == Zone::Outside;
        let reason = if is_outside { None } else { self.denial_reason(path, class, operation) };
        // What git removes now, it may not be allowed to write anew.
        let may_be_withheld = is_outside
            || reason.is_some()
            || (operation.removes() && class.rule > Some(Rule::Credentials));
        if may_be_withheld && self.withhold(caller, path, class, operation) {
            return Ok(Decision::Withheld);
        }
        let is_installing = reason == Some(Denial::Settings)
            && class.is_in_package
            && INSTALLERS.iter().any(|name| caller.runs(name));
        match reason {
            Some(_)
                if is_installing
                    && class.git_file.is_none()
                    && operation == Operation::MakeFolder =>
            {
                self.guard_new_git_folder(path, class, operation).map(|()| Decision::Granted)
            }
            Some(_) if is_installing && class.git_file.is_none() && is_empty(path, operation) => {
                self.guard_new_git_folder(path, class, operation)?;
                self.warnings.warn_once(Warning::Emptied, path, "");
                Ok(Decision::Emptied)
            }
            Some(reason) => Err(self.deny(path, reason, operation)),
            None if is_outside => Ok(Decision::LeftToLandlock),
            None if operation.makes() => {
                self.guard_new_git_folder(path, class, operation).map(|()| Decision::Granted)
            }
            None => Ok(Decision::Granted),
        }
    }

    /// The error for a denied operation. `EEXIST` and `ENOENT` take precedence, since `mkdir -p`
    /// and `rm -f` rely on them.
    pub(super) fn deny(&mut self, path: &Path, reason: Denial, operation: Operation) -> io::Error {
        match path.symlink_metadata() {
            Ok(_) if operation.makes() => return Errno::EXIST.into(),
            Err(cause) if !operation.makes() => return cause,
            _ => self.warnings.deny(reason, path),
        }
        if reason == Denial::Discarded { Errno::ROFS.into() } else { Errno::ACCESS.into() }
    }

    pub(super) fn denial_reason(
        &mut self,
        path: &Path,
        class: &Classification<'_>,
        operation: Operation,
    ) -> Option<Denial> {
        if class.is_denied || class.is_read_only {
            return Some(Denial::UserRule);
        } else if class.zone == Zone::Discarded {
            return Some(Denial::Discarded);
        } else if class.has_unreadable && operation != Operation::SetMetadata {
            return Some(Denial::Unreadable);
        }
        let protection = &self.plan.protection;
        let belongs_to_package = class.is_in_package
            && !matches!(
                operation,
                Operation::Write { reads: true }
                    | Operation::MoveAway
                    | Operation::Link
                    | Operation::MakeLink
            );
        let reason = match class.rule {
            None | Some(Rule::NoSymlink) => None,
            _ if operation == Operation::RemoveFolder => None,
            _ if operation == Operation::MakeFolder
                && protection.unprotected.iter().any(|it| it.is_under(path)) =>
            {
                None
            }
            Some(Rule::Secret | Rule::Credentials) if belongs_to_package => None,
            Some(Rule::Secret) if operation == Operation::MakeFolder && class.is_by_last_name => {
                None
            }
            Some(Rule::Secret) => Some(Denial::Secret),
            // The host may yet put some in, and another name or a descriptor would show them.
            Some(Rule::Credentials)
                if matches!(operation, Operation::Link | Operation::Write { reads: true }) =>
            {
                Some(Denial::Secret)
            }
            Some(Rule::Credentials) => (operation != Operation::SetMetadata
                && self.has_credentials(path))
            .then_some(Denial::Secret),
            // A nested project can be removed whole.
            Some(Rule::Settings | Rule::GitInclude)
                if operation.removes() && !class.is_top_level =>
            {
                None
            }
            Some(Rule::Settings) if operation == Operation::SetMetadata && class.is_in_package => {
                None
            }
            Some(Rule::Settings | Rule::GitInclude) => Some(Denial::Settings),
        };
        let redirects = match operation {
            Operation::MakeLink => self.would_redirect(path, class),
            Operation::RemoveLink => self.leads_to_own(path),
            _ => false,
        };
        let is_barred =
            class.git_file.as_ref().is_some_and(|it| !self.git_allows(path, it, operation))
                || (operation == Operation::MakeLink && self.is_link_in_git_data(path, class));
        reason.or(is_barred.then_some(Denial::Git)).or(redirects.then_some(Denial::Settings))
    }

    /// Whether the link here leads to something that would lose its protection without it.
    fn leads_to_own(&self, link: &Path) -> bool {
        let protection = &self.plan.protection;
        let own = self.indirect_rules().filter(|indirect| match indirect.rule {
            Rule::NoSymlink => false,
            rule => {
                !protection.is_unprotected(link)
                    && (rule == Rule::Secret || protection.user_folders.contains(&indirect.origin))
            }
        });
        let asked = protection.denied.iter().chain(&protection.read_only);
        asked
            .chain(own.map(|indirect| &indirect.pattern))
            .any(|pattern| pattern.base().is_under(link))
    }
}

/// Whether the operation opens a file that has no text yet.
fn is_empty(path: &Path, operation: Operation) -> bool {
    operation == Operation::MakeFile
        || (matches!(operation, Operation::Write { .. })
            && path.symlink_metadata().is_ok_and(|it| it.len() == 0))
}
