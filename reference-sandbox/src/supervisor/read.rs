//! Opens files for reading, and shows a secret without its values.

use std::fs::{File, Metadata};
use std::io::{self, Seek};
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::Path;

use rustix::fs::{Mode, OFlags, ResolveFlags};
use rustix::io::Errno;

use super::caller::Caller;
use super::git::Format;
use super::lookup::{Spelled, Subject, is};
use super::notices::Topic;
use super::permission::{Act, Reason};
use super::standing::Standing;
use super::{Outcome, Reply, Supervisor, fifo};
use crate::credentials;
use crate::git::config;
use crate::paths::{PathExt, open_no_symlinks, read_at_most, read_small};
use crate::rules::Rule;

/// Of a file that is read in order to be redacted or compared.
const MAX_BYTES: u64 = config::MAX_BYTES;

impl Supervisor<'_> {
    /// The file is opened before it is judged, since most that a compiler asks for do not exist.
    pub(super) fn read(&mut self, caller: Caller, spelled: &Spelled, flags: OFlags) -> Outcome {
        let prompt = flags | OFlags::NONBLOCK | OFlags::NOCTTY;
        if spelled.is_plain {
            match open_no_symlinks(&spelled.path, prompt, Mode::empty()) {
                Err(cause) if is(&cause, Errno::LOOP) => {}
                file => return self.show(caller, file?, &spelled.path, None, flags),
            }
        }
        let found = self.locate(caller, &spelled.path, !flags.contains(OFlags::NOFOLLOW))?;
        self.check_proc(&found.name)?;
        let file = match self.terminal(caller, &found, prompt)? {
            Some(terminal) => terminal,
            None => self.proc.reopen(&found.handle, prompt)?,
        };
        self.show(caller, file, &found.name, spelled.is_plain.then_some(&spelled.path), flags)
    }

    /// `alias` is the path with links in it that led here.
    fn show(
        &mut self,
        caller: Caller,
        file: File,
        path: &Path,
        alias: Option<&Path>,
        flags: OFlags,
    ) -> Outcome {
        let status = file.metadata()?;
        refuse_other_proc(&file, &status, path)?;
        let mut standing = self.standing_of(path, &status);
        if let Some(alias) = alias {
            let other = self.standing(alias, status.is_dir());
            standing.is_denied |= other.is_denied;
            standing.rule = standing.rule.max(other.rule.filter(|_| !standing.is_lifted));
        }
        let is_data = status.is_file() || status.file_type().is_fifo();
        if standing.is_denied || (is_data && standing.is_blind) {
            return match self.is_git(caller) && status.is_file() && !standing.is_blind {
                true => self.show_to_git(caller, &file, path, flags),
                false => Err(self.refusal_to_read(path, &standing)),
            };
        } else if is_data
            && standing.is_protected()
            && let Some(reply) = self.substitute(caller, &file, path, &standing, flags)?
        {
            return Ok(reply);
        }
        if status.file_type().is_fifo() && path.is_absolute() && !flags.contains(OFlags::NONBLOCK) {
            return Ok(fifo::await_writer(caller, file, flags));
        }
        let must_stay = status.nlink() > 1
            || (standing.is_protected() && self.objection(path, &standing, Act::Alter).is_some());
        match self.read_only_views.iter().find(|(root, _)| Some(*root) == standing.root) {
            Some((root, view)) if status.is_file() && must_stay => {
                let name = path.strip_prefix(root).unwrap_or(path);
                let within = ResolveFlags::NO_SYMLINKS | ResolveFlags::BENEATH;
                let prompt = flags | OFlags::NONBLOCK | OFlags::CLOEXEC;
                let again =
                    File::from(rustix::fs::openat2(view, name, prompt, Mode::empty(), within)?);
                // The host has just replaced it. Its new text has not been judged.
                if again.metadata()?.ino() != status.ino() {
                    return self.read(caller, &Spelled::new(path.into()), flags);
                }
                hand_over(again, flags)
            }
            _ => hand_over(file, flags),
        }
    }

    /// What the command gets in place of a protected file, unless it may have the file itself.
    fn substitute(
        &mut self,
        caller: Caller,
        file: &File,
        path: &Path,
        standing: &Standing<'_>,
        flags: OFlags,
    ) -> io::Result<Option<Reply>> {
        if let Some(draft) = self.own_version(path, file, flags)? {
            return Ok(Some(handed(draft, flags)));
        }
        let format = standing.format();
        let is_config = standing.rule == Some(Rule::GitInclude) || format == Some(Format::Config);
        let (text, topic) = match standing.rule {
            Some(Rule::Secret) => (None, Topic::Blanked),
            rule if is_config || standing.may_hold_tokens || rule == Some(Rule::Credentials) => {
                let text = contents(file)?;
                let shown = match is_config {
                    true => self.drafts.credentials.redact(&text),
                    false => Some(self.without_credentials(&text)).filter(|shown| *shown != text),
                };
                if shown.is_none() {
                    // Still a copy, since the host may add some while it is open.
                    return self.stand_in(caller, file, Some(&text), flags).map(Some);
                }
                (shown, if is_config { Topic::GitCredentials } else { Topic::Blanked })
            }
            _ => return Ok(None),
        };
        let would_record = match topic {
            Topic::Blanked => self.is_git(caller),
            _ => format.is_none() && self.holds_index(caller),
        };
        if would_record {
            return self.show_to_git(caller, file, path, flags).map(Some);
        }
        self.notices.tell(topic, path, "");
        self.stand_in(caller, file, text.as_deref(), flags).map(Some)
    }

    /// Git would commit a stand-in. It gets the real text if it has that stored, and else an error.
    fn show_to_git(&mut self, caller: Caller, file: &File, path: &Path, flags: OFlags) -> Outcome {
        let again = self.proc.reopen(file, OFlags::NONBLOCK)?;
        let text = contents(&again)?;
        if super::git::is_stored(path, &text) {
            return self.stand_in(caller, file, Some(&text), flags);
        }
        if !self.standing(path, false).is_denied {
            self.notices.tell(Topic::Unrecorded, path, "");
        }
        Err(Errno::ACCESS.into())
    }

    fn refusal_to_read(&mut self, path: &Path, standing: &Standing<'_>) -> io::Error {
        self.notices.refusal(if standing.is_denied { Reason::Asked } else { Reason::Blind }, path);
        Errno::ACCESS.into()
    }

    pub(super) fn has_credentials(&self, path: &Path) -> bool {
        match read_small(path, MAX_BYTES) {
            Some(text) => self.without_credentials(&text) != text,
            None => path.is_file(),
        }
    }

    /// What the command has in a variable already is no secret from it.
    fn without_credentials(&self, text: &[u8]) -> Vec<u8> {
        credentials::redact_lines(text, |value| {
            self.plan.environment.values().any(|it| it == value)
        })
    }

    /// A courtesy only: the kernel reads the path again.
    pub(super) fn execute(&mut self, caller: Caller, program: &Subject) -> Outcome {
        match self.find(caller, program) {
            Ok(found) if self.standing(&found.name, false).is_denied => Err(Errno::ACCESS.into()),
            _ => Ok(Reply::Continue),
        }
    }
}

/// Takes a file that was opened without waiting.
pub fn hand_over(file: File, flags: OFlags) -> Outcome {
    if !flags.contains(OFlags::NONBLOCK) {
        rustix::fs::fcntl_setfl(&file, flags)?;
    }
    Ok(handed(file, flags))
}

pub fn handed(file: File, flags: OFlags) -> Reply {
    Reply::File { file: file.into(), closes_on_exec: flags.contains(OFlags::CLOEXEC), number: None }
}

/// In a second mount of `/proc`, nothing tells the supervisor's own memory from the command's.
pub fn refuse_other_proc(file: &File, status: &Metadata, path: &Path) -> io::Result<()> {
    let may_be = status.is_file() && status.len() == 0 && !path.lies_in("/proc");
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
