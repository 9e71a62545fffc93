//! Checks a shadow copy of one of git's files, and writes it to the disk.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, Mode, OFlags};
use rustix::io::Errno;

use super::shadow::{MAX_SHADOWS, NEW, is_at};
use super::{Format, GitFile};
use crate::git::index::{self, Hash, Index};
use crate::git::{config, harmless, sequencer};
use crate::paths::{SymlinkChain, open_handle, open_no_symlinks, read_at_most};
use crate::supervisor::Supervisor;
use crate::supervisor::caller::Caller;
use crate::supervisor::lookup::{Entry, is};
use crate::supervisor::permission::Denial;
use crate::supervisor::substitutes::in_memory;
use crate::supervisor::warnings::Warning;

impl Supervisor<'_> {
    /// Handles a rename onto one of git's checked files.
    pub(in crate::supervisor) fn replace_git_file(
        &mut self,
        from: &Entry,
        to: &Path,
        git_file: &GitFile,
    ) -> io::Result<()> {
        if from.path == lock_of(to) && self.shadows.is_own_lock(&from.path) {
            let (file, checked, text) = self.fill_lock(&from.path, git_file)?;
            rename_lock(to)?;
            self.note_written(to, git_file.format(), file, &checked, text);
            return Ok(());
        }
        let is_foreign_lock = git_file.is_lock && !self.shadows.is_own_lock(to);
        // The user's own is changed only under its lock, so that no change of the host's is lost.
        let replaces_config = git_file.format() == Some(Format::Config)
            && self.plan.protection.user_folders.contains(&git_file.folder)
            && to.symlink_metadata().is_ok();
        if replaces_config || is_foreign_lock || !from.kind()?.is_file() {
            self.warnings.deny(Denial::Git, to);
            return Err(Errno::ACCESS.into());
        }
        let source = open_handle(&from.path)?;
        let class = self.classify_file(&from.path, &source.metadata()?);
        if class.rule.is_some() || class.is_denied {
            return Err(Errno::ACCESS.into());
        }
        let text = self.text_of(&source)?;
        match self.shadows.locks.get_mut(to) {
            Some(lock) if git_file.is_lock => lock.shadow = in_memory(&text)?,
            _ => {
                let checked = self.check(to, git_file, &read_existing(to)?, &text)?;
                self.write_back(to, &checked, text, source.metadata()?.mode())?;
            }
        }
        Ok(rustix::fs::unlinkat(&from.folder, &from.name, AtFlags::empty())?)
    }

    /// `git stash` fills the lock of the index, and then gives it a name of its own.
    pub(in crate::supervisor) fn move_index_lock(
        &mut self,
        from: &Entry,
        to: &Entry,
        git_file: &GitFile,
    ) -> io::Result<()> {
        self.fill_lock(&from.path, git_file)?;
        Ok(rustix::fs::renameat(&from.folder, &from.name, &to.folder, &to.name)?)
    }

    /// Writes the checked shadow copy into the real lock file. Returns that file, the checked text,
    /// and the text that the command wrote.
    fn fill_lock(
        &mut self,
        path: &Path,
        git_file: &GitFile,
    ) -> io::Result<(File, Vec<u8>, Vec<u8>)> {
        let lock = self.shadows.locks.get(path).ok_or(Errno::ACCESS)?;
        let (text, written) = (self.text_of(&lock.shadow)?, lock.shadow.metadata()?.modified()?);
        let file = path.with_extension("");
        let old = if matches!(git_file.format(), Some(Format::Index | Format::StashIndex)) {
            Vec::new()
        } else {
            read_existing(&file)?
        };
        let mut checked = self.check(&file, git_file, &old, &text)?;
        let lock = self.shadows.locks.get_mut(path).ok_or(Errno::ACCESS)?;
        if let Some(checkout) = lock.checkout.take() {
            checked = self.finish_checkout(checkout, &git_file.folder, checked)?;
        } else if git_file.format() == Some(Format::StashIndex) {
            let git = Caller(lock.holder.as_raw_pid().cast_unsigned());
            checked = self.without_protected_edits(git, &git_file.folder, checked)?;
        }
        // Until here the lock was the command's, for git to remove after a refusal.
        let mut real = self.shadows.locks.remove(path).ok_or(Errno::ACCESS)?.real;
        real.write_all(&checked)?;
        // Git trusts what it knows of a file only if it wrote the index later.
        real.set_modified(written)?;
        Ok((real, checked, text))
    }

    pub(super) fn write_back_shadow(
        &mut self,
        path: &Path,
        git_file: &GitFile,
        shadow: &File,
    ) -> io::Result<()> {
        let (text, old) = (self.text_of(shadow)?, read_existing(path)?);
        let checked = match self.check(path, git_file, &old, &text) {
            // The writer has been told that all went well, so the rest is kept.
            Err(_) if git_file.format() == Some(Format::Config) && old.is_empty() => {
                let allowed = self.allowed_worktrees(git_file, &[&text]);
                harmless::strip_risky(&text, &|value| allowed.iter().any(|it| it == value))
            }
            checked => checked?,
        };
        let text = if git_file.format() == Some(Format::Config) { checked.clone() } else { text };
        self.write_back(path, &checked, text, path.symlink_metadata()?.mode())
    }

    /// Writes a file anew, if the command could have written it so. Says whether it could.
    pub(super) fn rewrite_if_safe(&mut self, path: &Path, git_file: &GitFile) -> io::Result<bool> {
        let text = read_existing(path)?;
        let is_plain = match git_file.format() {
            Some(Format::Config) => self.config_rejection(git_file, b"", &text).is_none(),
            _ => self.check(path, git_file, b"", &text).is_ok_and(|checked| checked == text),
        };
        if is_plain {
            self.write_back(path, &text, text.clone(), path.symlink_metadata()?.mode())?;
        }
        Ok(is_plain)
    }

    /// Replaces a file as git does, through its lock.
    pub(super) fn write_back(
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
        let format = self.root(path).and_then(|root| self.git_file(root, path)?.format());
        self.note_written(path, format, file, checked, own);
        Ok(())
    }

    fn note_written(
        &mut self,
        path: &Path,
        format: Option<Format>,
        file: File,
        checked: &[u8],
        own: Vec<u8>,
    ) {
        self.shadows.versions.retain(|known, (file, _)| known != path && is_at(file, known));
        match format {
            Some(Format::Config) => self.scans.expire(),
            None | Some(Format::Index | Format::StashIndex | Format::RerereList) => {}
            Some(_) if checked == own || self.shadows.versions.len() >= MAX_SHADOWS => {}
            Some(_) => drop(self.shadows.versions.insert(path.into(), (file, own))),
        }
    }

    /// Checks or sanitises `new`, and returns the text that may go on the disk.
    fn check(
        &mut self,
        path: &Path,
        git_file: &GitFile,
        old: &[u8],
        new: &[u8],
    ) -> io::Result<Vec<u8>> {
        let checked = match git_file.format().ok_or(Errno::INVAL)? {
            Format::Index | Format::StashIndex => {
                Index::validate(new.into(), Hash::of(&git_file.folder))
                    .ok_or_else(|| "a damaged index, or a name outside the working tree".into())
            }
            _ if new.len() as u64 > config::MAX_BYTES => return Err(Errno::FBIG.into()),
            Format::Config if self.ends_sparse_checkout(git_file, new) => {
                Err("the end of a sparse checkout that lacks protected files".into())
            }
            Format::Config => {
                let whole = self.shadows.credentials.restore(old, new);
                self.config_rejection(git_file, old, &whole).map_or(Ok(whole), Err)
            }
            Format::Todo => Ok(sequencer::sanitize_todo(old, new)),
            Format::Strategy => Ok(sequencer::sanitize_strategy(old, new)),
            Format::Options => Ok(sequencer::sanitize_options(old, new)),
            Format::ApplyOptions => Ok(sequencer::sanitize_apply_options(old, new)),
            // Git reads and writes each listed file wherever its name, or a link, leads by then.
            Format::RerereList => Ok(Vec::new()),
        };
        checked.map_err(|cause: String| {
            self.warnings.warn_once(Warning::GitFileRejected, path, cause);
            Errno::ACCESS.into()
        })
    }

    fn config_rejection(&mut self, git_file: &GitFile, old: &[u8], new: &[u8]) -> Option<String> {
        let allowed = self.allowed_worktrees(git_file, &[old, new]);
        harmless::forbidden_change(old, new, &|value| allowed.iter().any(|it| it == value))
    }

    fn allowed_worktrees(&mut self, git_file: &GitFile, texts: &[&[u8]]) -> Vec<String> {
        let settings = texts.iter().flat_map(|text| config::parse(text).settings());
        let values = settings.filter(|it| it.is("core", "worktree")).map(|it| it.value);
        let is_real = SymlinkChain::follow(&git_file.folder).aliases.is_empty();
        values
            .take(MAX_SHADOWS)
            .filter(|it| is_real && self.may_be_worktree(&git_file.folder, it))
            .collect()
    }

    /// A snapshot of the file's content, which the command can no longer change.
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
