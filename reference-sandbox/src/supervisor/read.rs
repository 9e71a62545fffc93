//! Opens files for reading, and shows a secret without its values.

use std::fs::{File, Metadata};
use std::io::{self, Seek};
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::Path;

use rustix::fs::{Mode, OFlags, ResolveFlags};
use rustix::io::Errno;

use super::caller::Caller;
use super::classify::Classification;
use super::git::Format;
use super::lookup::{RequestedPath, Target, is};
use super::permission::{Denial, Operation};
use super::warnings::Warning;
use super::{Outcome, Reply, Supervisor, fifo};
use crate::credentials;
use crate::git::config;
use crate::paths::{PathExt, open_no_symlinks, read_at_most, read_small};
use crate::rules::Rule;

/// The largest file that is read whole, to be redacted or compared.
const MAX_BYTES: u64 = config::MAX_BYTES;

impl Supervisor<'_> {
    /// The file is opened before it is judged, since most that a compiler asks for do not exist.
    pub(super) fn read(
        &mut self,
        caller: Caller,
        requested: &RequestedPath,
        flags: OFlags,
    ) -> Outcome {
        let nonblocking = flags | OFlags::NONBLOCK | OFlags::NOCTTY;
        if requested.is_plain {
            match open_no_symlinks(&requested.path, nonblocking, Mode::empty()) {
                Err(cause) if is(&cause, Errno::LOOP) => {}
                file => return self.open_for_reading(caller, file?, &requested.path, None, flags),
            }
        }
        let found = self.locate(caller, &requested.path, !flags.contains(OFlags::NOFOLLOW))?;
        self.check_proc(&found.name)?;
        let file = match self.terminal(caller, &found, nonblocking)? {
            Some(terminal) => terminal,
            None => self.proc.reopen(&found.handle, nonblocking)?,
        };
        self.open_for_reading(
            caller,
            file,
            &found.name,
            requested.is_plain.then_some(&requested.path),
            flags,
        )
    }

    /// Applies the rules to a file that is already open, and gives the caller that file or a
    /// substitute. `alias` is the path with links in it that led here.
    fn open_for_reading(
        &mut self,
        caller: Caller,
        file: File,
        path: &Path,
        alias: Option<&Path>,
        flags: OFlags,
    ) -> Outcome {
        let status = file.metadata()?;
        refuse_other_proc(&file, &status, path)?;
        let mut class = self.classify_file(path, &status);
        if let Some(alias) = alias {
            let other = self.classify(alias, status.is_dir());
            class.is_denied |= other.is_denied;
            class.rule = class.rule.max(other.rule.filter(|_| !class.is_unprotected));
        }
        let is_data = status.is_file() || status.file_type().is_fifo();
        if class.is_denied || (is_data && class.has_unreadable) {
            return match self.is_git(caller) && status.is_file() && !class.has_unreadable {
                true => self.open_for_git(caller, &file, path, flags),
                false => Err(self.deny_read(path, &class)),
            };
        } else if is_data
            && class.is_protected()
            && let Some(reply) = self.redacted_view(caller, &file, path, &class, flags)?
        {
            return Ok(reply);
        }
        if status.file_type().is_fifo() && path.is_absolute() && !flags.contains(OFlags::NONBLOCK) {
            return Ok(fifo::await_writer(caller, file, flags));
        }
        let must_stay = status.nlink() > 1
            || (class.is_protected()
                && self.denial_reason(path, &class, Operation::SetMetadata).is_some());
        match self.read_only_views.iter().find(|(root, _)| Some(*root) == class.root) {
            Some((root, view)) if status.is_file() && must_stay => {
                let name = path.strip_prefix(root).unwrap_or(path);
                let relative = ResolveFlags::NO_SYMLINKS | ResolveFlags::BENEATH;
                let nonblocking = flags | OFlags::NONBLOCK | OFlags::CLOEXEC;
                let again = File::from(rustix::fs::openat2(
                    view,
                    name,
                    nonblocking,
                    Mode::empty(),
                    relative,
                )?);
                // The host has just replaced it. Its new text has not been judged.
                if again.metadata()?.ino() != status.ino() {
                    return self.read(caller, &RequestedPath::new(path.into()), flags);
                }
                reply_blocking(again, flags)
            }
            _ => reply_blocking(file, flags),
        }
    }

    /// What the command gets in place of a protected file, unless it may have the file itself.
    fn redacted_view(
        &mut self,
        caller: Caller,
        file: &File,
        path: &Path,
        class: &Classification<'_>,
        flags: OFlags,
    ) -> io::Result<Option<Reply>> {
        if let Some(shadow) = self.open_commands_version(path, file, flags)? {
            return Ok(Some(reply_with(shadow, flags)));
        }
        let format = class.format();
        let is_config = class.rule == Some(Rule::GitInclude) || format == Some(Format::Config);
        let (text, warning) = match class.rule {
            Some(Rule::Secret) => (None, Warning::SecretBlanked),
            rule if is_config || class.may_hold_tokens || rule == Some(Rule::Credentials) => {
                let text = contents(file)?;
                let shown = match is_config {
                    true => self.shadows.credentials.redact(&text),
                    false => Some(self.without_credentials(&text)).filter(|shown| *shown != text),
                };
                if shown.is_none() {
                    // Still a copy, since the host may add some while it is open.
                    return self.substitute(caller, file, Some(&text), flags).map(Some);
                }
                (
                    shown,
                    if is_config { Warning::GitCredentialsRemoved } else { Warning::SecretBlanked },
                )
            }
            _ => return Ok(None),
        };
        let would_record = match warning {
            Warning::SecretBlanked => self.is_git(caller),
            _ => format.is_none() && self.holds_index(caller),
        };
        if would_record {
            return self.open_for_git(caller, file, path, flags).map(Some);
        }
        self.warnings.warn_once(warning, path, "");
        self.substitute(caller, file, text.as_deref(), flags).map(Some)
    }

    /// Git must never get a substitute, which it would commit. It gets the real text if the index
    /// already has that, and otherwise an error.
    fn open_for_git(&mut self, caller: Caller, file: &File, path: &Path, flags: OFlags) -> Outcome {
        let again = self.proc.reopen(file, OFlags::NONBLOCK)?;
        let text = contents(&again)?;
        if super::git::is_stored(path, &text) {
            return self.substitute(caller, file, Some(&text), flags);
        }
        if !self.classify(path, false).is_denied {
            self.warnings.warn_once(Warning::SecretKeptFromGit, path, "");
        }
        Err(Errno::ACCESS.into())
    }

    fn deny_read(&mut self, path: &Path, class: &Classification<'_>) -> io::Error {
        self.warnings
            .deny(if class.is_denied { Denial::UserRule } else { Denial::Unreadable }, path);
        Errno::ACCESS.into()
    }

    pub(super) fn has_credentials(&self, path: &Path) -> bool {
        match read_small(path, MAX_BYTES) {
            Some(text) => self.without_credentials(&text) != text,
            None => path.is_file(),
        }
    }

    /// Keeps a token that the command already has in an environment variable.
    fn without_credentials(&self, text: &[u8]) -> Vec<u8> {
        credentials::redact_lines(text, |value| {
            self.plan.environment.values().any(|it| it == value)
        })
    }

    /// Refuses to run a denied program. This is not race-free: the kernel reads the path again.
    pub(super) fn execute(&mut self, caller: Caller, program: &Target) -> Outcome {
        match self.find(caller, program) {
            Ok(found) if self.classify(&found.name, false).is_denied => Err(Errno::ACCESS.into()),
            _ => Ok(Reply::Continue),
        }
    }
}

/// Replies with a file that was opened with `O_NONBLOCK`, and clears that flag unless the caller
/// asked for it.
pub fn reply_blocking(file: File, flags: OFlags) -> Outcome {
    if !flags.contains(OFlags::NONBLOCK) {
        rustix::fs::fcntl_setfl(&file, flags)?;
    }
    Ok(reply_with(file, flags))
}

pub fn reply_with(file: File, flags: OFlags) -> Reply {
    Reply::File { file: file.into(), closes_on_exec: flags.contains(OFlags::CLOEXEC), number: None }
}

/// Refuses files of a `/proc` that is mounted elsewhere, where the supervisor's own entries cannot
/// be recognised by path.
pub fn refuse_other_proc(file: &File, status: &Metadata, path: &Path) -> io::Result<()> {
    let may_be = status.is_file() && status.len() == 0 && !path.is_under("/proc");
    match may_be && rustix::fs::fstatfs(file)?.f_type == rustix::fs::PROC_SUPER_MAGIC {
        true => Err(Errno::ACCESS.into()),
        false => Ok(()),
    }
}

/// Leaves the file's position as it was.
fn contents(mut file: &File) -> io::Result<Vec<u8>> {
    if !file.metadata()?.is_file() {
        return Ok(Vec::new());
    }
    let text = read_at_most(file, MAX_BYTES)?;
    file.rewind().map(|()| text)
}
