//! Checks what the command wrote for one of git's files, and puts it on the disk.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, Mode, OFlags};
use rustix::io::Errno;

use super::drafts::{MAX_DRAFTS, NEW, is_at};
use super::{Control, Format};
use crate::git::index::{self, Hash, Index};
use crate::git::{config, harmless, sequencer};
use crate::paths::{Route, open_handle, open_no_symlinks, read_at_most};
use crate::supervisor::Supervisor;
use crate::supervisor::caller::Caller;
use crate::supervisor::lookup::{Entry, is};
use crate::supervisor::notices::Topic;
use crate::supervisor::permission::Reason;
use crate::supervisor::stand_ins::in_memory;

impl Supervisor<'_> {
    /// Stands in for renaming a file to the name of a checked one.
    pub(in crate::supervisor) fn replace_git_file(
        &mut self,
        from: &Entry,
        to: &Path,
        control: &Control,
    ) -> io::Result<()> {
        if from.path == lock_of(to) && self.drafts.is_own_lock(&from.path) {
            let (file, checked, text) = self.fill_lock(&from.path, control)?;
            rename_lock(to)?;
            self.note_published(to, control.format(), file, &checked, text);
            return Ok(());
        }
        let is_foreign_lock = control.is_lock && !self.drafts.is_own_lock(to);
        // The user's own is changed only under its lock, so that no change of the host's is lost.
        let replaces_config = control.format() == Some(Format::Config)
            && self.plan.protection.own.contains(&control.folder)
            && to.symlink_metadata().is_ok();
        if replaces_config || is_foreign_lock || !from.kind()?.is_file() {
            self.notices.refusal(Reason::Git, to);
            return Err(Errno::ACCESS.into());
        }
        let source = open_handle(&from.path)?;
        let standing = self.standing_of(&from.path, &source.metadata()?);
        if standing.rule.is_some() || standing.is_denied {
            return Err(Errno::ACCESS.into());
        }
        let text = self.text_of(&source)?;
        match self.drafts.locks.get_mut(to) {
            Some(lock) if control.is_lock => lock.draft = in_memory(&text)?,
            _ => {
                let checked = self.check(to, control, &read_existing(to)?, &text)?;
                self.publish(to, &checked, text, source.metadata()?.mode())?;
            }
        }
        Ok(rustix::fs::unlinkat(&from.folder, &from.name, AtFlags::empty())?)
    }

    /// `git stash` fills the lock of the index, and then gives it a name of its own.
    pub(in crate::supervisor) fn move_index_lock(
        &mut self,
        from: &Entry,
        to: &Entry,
        control: &Control,
    ) -> io::Result<()> {
        self.fill_lock(&from.path, control)?;
        Ok(rustix::fs::renameat(&from.folder, &from.name, &to.folder, &to.name)?)
    }

    /// Writes the checked draft into the real lock. Returns that, its text, and the draft's.
    fn fill_lock(
        &mut self,
        path: &Path,
        control: &Control,
    ) -> io::Result<(File, Vec<u8>, Vec<u8>)> {
        let lock = self.drafts.locks.get(path).ok_or(Errno::ACCESS)?;
        let (text, written) = (self.text_of(&lock.draft)?, lock.draft.metadata()?.modified()?);
        let file = path.with_extension("");
        let old = if matches!(control.format(), Some(Format::Index | Format::StashIndex)) {
            Vec::new()
        } else {
            read_existing(&file)?
        };
        let mut checked = self.check(&file, control, &old, &text)?;
        let lock = self.drafts.locks.get_mut(path).ok_or(Errno::ACCESS)?;
        if let Some(checkout) = lock.checkout.take() {
            checked = self.finish_checkout(checkout, &control.folder, checked)?;
        } else if control.format() == Some(Format::StashIndex) {
            let git = Caller(lock.holder.as_raw_pid().cast_unsigned());
            checked = self.without_protected_edits(git, &control.folder, checked)?;
        }
        // Until here the lock was the command's, for git to remove after a refusal.
        let mut real = self.drafts.locks.remove(path).ok_or(Errno::ACCESS)?.real;
        real.write_all(&checked)?;
        // Git trusts what it knows of a file only if it wrote the index later.
        real.set_modified(written)?;
        Ok((real, checked, text))
    }

    pub(super) fn publish_draft(
        &mut self,
        path: &Path,
        control: &Control,
        draft: &File,
    ) -> io::Result<()> {
        let (text, old) = (self.text_of(draft)?, read_existing(path)?);
        let checked = match self.check(path, control, &old, &text) {
            // The writer has been told that all went well, so the rest is kept.
            Err(_) if control.format() == Some(Format::Config) && old.is_empty() => {
                let allowed = self.allowed_worktrees(control, &[&text]);
                harmless::strip_risky(&text, &|value| allowed.iter().any(|it| it == value))
            }
            checked => checked?,
        };
        let text = if control.format() == Some(Format::Config) { checked.clone() } else { text };
        self.publish(path, &checked, text, path.symlink_metadata()?.mode())
    }

    /// Writes a file anew, if the command could have written it so. Says whether it could.
    pub(super) fn renew(&mut self, path: &Path, control: &Control) -> io::Result<bool> {
        let text = read_existing(path)?;
        let is_plain = match control.format() {
            Some(Format::Config) => self.config_objection(control, b"", &text).is_none(),
            _ => self.check(path, control, b"", &text).is_ok_and(|checked| checked == text),
        };
        if is_plain {
            self.publish(path, &text, text.clone(), path.symlink_metadata()?.mode())?;
        }
        Ok(is_plain)
    }

    /// Replaces a file as git does, through its lock.
    pub(super) fn publish(
        &mut self,
        path: &Path,
        checked: &[u8],
        own: Vec<u8>,
        mode: u32,
    ) -> io::Result<()> {
        let mut file = open_no_symlinks(&lock_of(path), NEW, Mode::RUSR | Mode::WUSR)?;
        let written = file
            .write_all(checked)
            .and_then(|()| file.set_permissions(PermissionsExt::from_mode(mode & 0o777)));
        if let Err(cause) = written.and_then(|()| rename_lock(path)) {
            let lock = Entry::at(&lock_of(path))?;
            let _ = rustix::fs::unlinkat(&lock.folder, &lock.name, AtFlags::empty());
            return Err(cause);
        }
        let format = self.root(path).and_then(|root| self.control(root, path)?.format());
        self.note_published(path, format, file, checked, own);
        Ok(())
    }

    fn note_published(
        &mut self,
        path: &Path,
        format: Option<Format>,
        file: File,
        checked: &[u8],
        own: Vec<u8>,
    ) {
        self.drafts.versions.retain(|known, (file, _)| known != path && is_at(file, known));
        match format {
            Some(Format::Config) => self.surveys.expire(),
            None | Some(Format::Index | Format::StashIndex | Format::RerereList) => {}
            Some(_) if checked == own || self.drafts.versions.len() >= MAX_DRAFTS => {}
            Some(_) => drop(self.drafts.versions.insert(path.into(), (file, own))),
        }
    }

    /// The text that the host may have in place of `new`.
    fn check(
        &mut self,
        path: &Path,
        control: &Control,
        old: &[u8],
        new: &[u8],
    ) -> io::Result<Vec<u8>> {
        let checked = match control.format().ok_or(Errno::INVAL)? {
            Format::Index | Format::StashIndex => Index::vet(new.into(), Hash::of(&control.folder))
                .ok_or_else(|| "a damaged index, or a name outside the working tree".into()),
            _ if new.len() as u64 > config::MAX_BYTES => return Err(Errno::FBIG.into()),
            Format::Config if self.ends_sparse_checkout(control, new) => {
                Err("the end of a sparse checkout that lacks protected files".into())
            }
            Format::Config => {
                let whole = self.drafts.credentials.restore(old, new);
                self.config_objection(control, old, &whole).map_or(Ok(whole), Err)
            }
            Format::Todo => Ok(sequencer::defuse_todo(old, new)),
            Format::Strategy => Ok(sequencer::defuse_strategy(old, new)),
            Format::Options => Ok(sequencer::defuse_options(old, new)),
            Format::ApplyOptions => Ok(sequencer::defuse_apply_options(old, new)),
            // Git reads and writes each listed file wherever its name, or a link, leads by then.
            Format::RerereList => Ok(Vec::new()),
        };
        checked.map_err(|cause: String| {
            self.notices.tell(Topic::Rejected, path, cause);
            Errno::ACCESS.into()
        })
    }

    fn config_objection(&mut self, control: &Control, old: &[u8], new: &[u8]) -> Option<String> {
        let allowed = self.allowed_worktrees(control, &[old, new]);
        harmless::forbidden_change(old, new, &|value| allowed.iter().any(|it| it == value))
    }

    fn allowed_worktrees(&mut self, control: &Control, texts: &[&[u8]]) -> Vec<String> {
        let settings = texts.iter().flat_map(|text| config::parse(text).settings());
        let values = settings.filter(|it| it.is("core", "worktree")).map(|it| it.value);
        let is_real = Route::to(&control.folder).spellings.is_empty();
        values
            .take(MAX_DRAFTS)
            .filter(|it| is_real && self.may_be_worktree(&control.folder, it))
            .collect()
    }

    /// A copy, which the command can no longer change.
    pub(super) fn text_of(&self, file: &File) -> io::Result<Vec<u8>> {
        read_at_most(&self.proc.reopen(file, OFlags::NONBLOCK)?, index::MAX_BYTES)
    }
}

pub(super) fn read_existing(path: &Path) -> io::Result<Vec<u8>> {
    match open_no_symlinks(path, OFlags::NONBLOCK | OFlags::NOCTTY, Mode::empty()) {
        Err(cause) if is(&cause, Errno::NOENT) => Ok(Vec::new()),
        file => read_at_most(&file?, index::MAX_BYTES),
    }
}

fn lock_of(path: &Path) -> PathBuf {
    let mut lock = path.as_os_str().to_owned();
    lock.push(".lock");
    lock.into()
}

fn rename_lock(path: &Path) -> io::Result<()> {
    let Entry { folder, name, .. } = Entry::at(path)?;
    Ok(rustix::fs::renameat(&folder, lock_of(name.as_ref()), &folder, name)?)
}
