//! The files of git's that the command may write, though never directly.
//!
//! It writes into a draft in memory, while the file on the disk stays empty or as it was. The draft
//! is checked and published when its lock is renamed, or when it is closed. So a run that is killed
//! at any moment leaves nothing unchecked.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, Mode, OFlags};
use rustix::io::Errno;
use rustix::process::Pid;

use super::checkout::Checkout;
use super::{Control, Format};
use crate::git::credentials::Known;
use crate::git::index::{self, Hash, Index};
use crate::git::{config, harmless, sequencer};
use crate::rules::Route;
use crate::supervisor::caller::Caller;
use crate::supervisor::lookup::{Entry, identity, is, open_exactly};
use crate::supervisor::notices::Topic;
use crate::supervisor::permission::Reason;
use crate::supervisor::read::handed;
use crate::supervisor::stand_ins::in_memory;
use crate::supervisor::{Outcome, Supervisor};

/// Of each kind, at once. A hundred submodules in parallel need fewer.
const MAX_DRAFTS: usize = 512;

const NEW: OFlags = OFlags::WRONLY.union(OFlags::CREATE).union(OFlags::EXCL);

#[derive(Default)]
pub struct Drafts {
    pub credentials: Known,
    pub(super) locks: HashMap<PathBuf, Lock>,
    /// Those written in place. Each of the command's descriptors has a lock on its draft.
    open: HashMap<PathBuf, (Control, File)>,
    /// The command's own text of a file that the host has without its commands, and that file.
    versions: HashMap<PathBuf, (File, Vec<u8>)>,
    /// By git folder, the protected files that this run has marked in its index.
    pub(super) skipped: HashMap<PathBuf, BTreeSet<PathBuf>>,
    /// Protected files that lack the markers of a conflict.
    pub(super) conflicts: HashSet<PathBuf>,
}

pub(super) struct Lock {
    /// It stays empty until the checked text is written to it.
    real: File,
    draft: File,
    pub holder: Pid,
    /// For the lock of an index.
    pub checkout: Option<Checkout>,
}

impl Lock {
    /// Git takes the lock's time for that of its index.
    pub fn touch(&self) {
        let _ = self.real.set_modified(std::time::SystemTime::now());
    }
}

impl Drafts {
    pub fn is_own_lock(&self, path: &Path) -> bool {
        self.locks.get(path).is_some_and(|lock| is_at(&lock.real, path))
    }

    pub fn is_in_conflict(&self, path: &Path) -> bool {
        self.conflicts.contains(path)
    }

    /// For a file that has been removed.
    pub fn abandon(&mut self, path: &Path) {
        self.locks.remove(path);
        self.skipped.retain(|folder, _| folder.join("index") != path);
        self.open.remove(path);
        self.versions.remove(path);
    }
}

impl Supervisor<'_> {
    pub(in crate::supervisor) fn start_draft(
        &mut self,
        caller: Caller,
        path: &Path,
        control: Control,
        flags: OFlags,
        mode: Mode,
    ) -> Outcome {
        self.drafts.locks.retain(|path, lock| is_at(&lock.real, path));
        if self.drafts.locks.len().max(self.drafts.open.len()) >= MAX_DRAFTS {
            return Err(Errno::NFILE.into());
        }
        let (holder, real) = (self.callers.process(caller)?, open_exactly(path, NEW, mode)?);
        if control.is_lock {
            let checkout = path.ends_with("index.lock").then(Checkout::default);
            self.drafts
                .locks
                .insert(path.into(), Lock { real, draft: in_memory(b"")?, holder, checkout });
            return self.open_lock(path, flags);
        }
        self.continue_draft(path, control, &real, flags | OFlags::TRUNC)
    }

    pub(in crate::supervisor) fn continue_draft(
        &mut self,
        path: &Path,
        control: Control,
        real: &File,
        flags: OFlags,
    ) -> Outcome {
        if control.is_lock {
            return self.open_lock(path, flags);
        }
        let draft = match self.drafts.open.remove(path) {
            Some((_, draft)) => draft,
            None if self.drafts.open.len() >= MAX_DRAFTS => return Err(Errno::NFILE.into()),
            None if flags.contains(OFlags::TRUNC) => in_memory(b"")?,
            None => {
                let own = self.own_version(path, real, OFlags::RDONLY)?;
                in_memory(&self.text_of(own.as_ref().unwrap_or(real))?)?
            }
        };
        let copy = self.proc.reopen(&draft, flags - OFlags::DIRECT);
        self.drafts.open.insert(path.into(), (control, draft));
        let copy = copy?;
        copy.try_lock_shared()?;
        Ok(handed(copy, flags))
    }

    fn open_lock(&self, path: &Path, flags: OFlags) -> Outcome {
        let lock = self.drafts.locks.get(path).ok_or(Errno::ACCESS)?;
        Ok(handed(self.proc.reopen(&lock.draft, flags - OFlags::DIRECT)?, flags))
    }

    /// What the command wrote at this path, if the disk has something else.
    pub(in crate::supervisor) fn own_version(
        &self,
        path: &Path,
        real: &File,
        flags: OFlags,
    ) -> io::Result<Option<File>> {
        let Drafts { locks, open, versions, .. } = &self.drafts;
        let is_it = |file: &File| is_at(file, path) && is_at(real, path);
        let lock = locks.get(path).filter(|lock| is_it(&lock.real)).map(|lock| &lock.draft);
        match (lock.or(open.get(path).map(|(_, draft)| draft)), versions.get(path)) {
            (Some(draft), _) => self.proc.reopen(draft, flags).map(Some),
            (None, Some((file, text))) if is_it(file) => {
                self.proc.reopen(&in_memory(text)?, flags).map(Some)
            }
            _ => Ok(None),
        }
    }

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
        let replaces_config =
            control.format() == Some(Format::Config) && to.symlink_metadata().is_ok();
        if replaces_config || is_foreign_lock || !from.kind()?.is_file() {
            self.notices.refusal(Reason::Git, to);
            return Err(Errno::ACCESS.into());
        }
        let source = open_exactly(&from.path, OFlags::PATH, Mode::empty())?;
        if self.standing_of(&from.path, &source.metadata()?).rule.is_some() {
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
        let old = if control.format() == Some(Format::Index) {
            Vec::new()
        } else {
            read_existing(&file)?
        };
        let mut checked = self.check(&file, control, &old, &text)?;
        let lock = self.drafts.locks.get_mut(path).ok_or(Errno::ACCESS)?;
        if let Some(checkout) = lock.checkout.take() {
            checked = self.finish_checkout(checkout, &control.folder, checked)?;
        }
        // Until here the lock was the command's, for git to remove after a refusal.
        let mut real = self.drafts.locks.remove(path).ok_or(Errno::ACCESS)?.real;
        real.write_all(&checked)?;
        // Git trusts what it knows of a file only if it wrote the index later.
        real.set_modified(written)?;
        Ok((real, checked, text))
    }

    pub(in crate::supervisor) fn publish_closed_drafts(&mut self) {
        if self.drafts.open.is_empty() {
            return;
        }
        let closed =
            self.drafts.open.extract_if(|_, (_, draft)| draft.try_lock().is_ok()).collect();
        self.publish_drafts(closed);
    }

    fn publish_drafts(&mut self, drafts: HashMap<PathBuf, (Control, File)>) {
        for (path, (control, draft)) in drafts {
            if let Err(cause) = self.publish_draft(&path, &control, &draft) {
                crate::console::warning(format_args!("cannot write {}: {cause}", path.display()));
            }
        }
    }

    pub(in crate::supervisor) fn finish_drafts(&mut self) {
        // The command's processes may not have closed their files yet.
        let open = std::mem::take(&mut self.drafts.open);
        self.publish_drafts(open);
        self.drafts.locks.clear();
        if let Some((path, _)) =
            self.drafts.versions.iter().find(|(path, (file, _))| is_at(file, path))
        {
            self.notices.tell(Topic::Defused, path, "");
        }
    }

    fn publish_draft(&mut self, path: &Path, control: &Control, draft: &File) -> io::Result<()> {
        let (text, old) = (self.text_of(draft)?, read_existing(path)?);
        let checked = match self.check(path, control, &old, &text) {
            // The writer has been told that all went well, so the rest is kept.
            Err(_) if control.format() == Some(Format::Config) && old.is_empty() => {
                let allowed = self.allowed_worktrees(control, &[&text]);
                harmless::defuse(&text, &|value| allowed.iter().any(|it| it == value))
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
    fn publish(&mut self, path: &Path, checked: &[u8], own: Vec<u8>, mode: u32) -> io::Result<()> {
        let mut file = open_exactly(&lock_of(path), NEW, Mode::RUSR | Mode::WUSR)?;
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
            None | Some(Format::Index) => {}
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
            Format::Index => Index::vet(new.into(), Hash::of(&control.folder))
                .ok_or_else(|| "a damaged index, or a name outside the working tree".into()),
            _ if new.len() as u64 > config::MAX_BYTES => return Err(Errno::FBIG.into()),
            Format::Config => {
                let whole = self.drafts.credentials.restore(old, new);
                self.config_objection(control, old, &whole).map_or(Ok(whole), Err)
            }
            Format::Todo => Ok(sequencer::defuse_todo(old, new)),
            Format::Strategy => Ok(sequencer::defuse_strategy(old, new)),
            Format::Options => Ok(sequencer::defuse_options(old, new)),
        };
        checked.map_err(|cause: String| {
            self.notices.tell(Topic::Rejected, path, cause);
            Errno::ACCESS.into()
        })
    }

    fn config_objection(&mut self, control: &Control, old: &[u8], new: &[u8]) -> Option<String> {
        let allowed = self.allowed_worktrees(control, &[old, new]);
        harmless::objection(old, new, &|value| allowed.iter().any(|it| it == value))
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
    fn text_of(&self, file: &File) -> io::Result<Vec<u8>> {
        read_whole(self.proc.reopen(file, OFlags::NONBLOCK)?)
    }
}

fn read_existing(path: &Path) -> io::Result<Vec<u8>> {
    match open_exactly(path, OFlags::NONBLOCK | OFlags::NOCTTY, Mode::empty()) {
        Err(cause) if is(&cause, Errno::NOENT) => Ok(Vec::new()),
        file => read_whole(file?),
    }
}

fn read_whole(file: File) -> io::Result<Vec<u8>> {
    let mut text = Vec::with_capacity(file.metadata()?.len().min(index::MAX_BYTES) as usize + 1);
    file.take(index::MAX_BYTES + 1).read_to_end(&mut text)?;
    if text.len() as u64 > index::MAX_BYTES { Err(Errno::FBIG.into()) } else { Ok(text) }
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

fn is_at(file: &File, path: &Path) -> bool {
    let named = path.symlink_metadata().map(|it| identity(&it));
    named.is_ok_and(|named| file.metadata().is_ok_and(|open| identity(&open) == named))
}
