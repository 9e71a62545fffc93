//! Lets git check out a commit that has another version of a protected file.
//!
//! Git cannot undo half a checkout. If one write failed, it would go on, take the old file for a
//! change of the user's, and commit that. So the process that holds the index's lock is told that
//! its write worked, and in the index that it then publishes, the file is marked to be skipped.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{self, Write};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rustix::fs::{AtFlags, Mode, OFlags};
use rustix::io::Errno;

use super::drafts::Lock;
use super::folders::{is_in_data, is_telltale};
use crate::git::index::{Hash, Index};
use crate::git::{common_folder, config, ignore_line, pointer};
use crate::host::read_small;
use crate::supervisor::Supervisor;
use crate::supervisor::caller::Caller;
use crate::supervisor::lookup::{Entry, open_exactly};
use crate::supervisor::notices::Topic;
use crate::supervisor::permission::Act;
use crate::supervisor::standing::{Standing, Zone};

const MAX_FILES: usize = 100_000;

/// Before each line that is added to `info/exclude`.
const REMARK: &str = "# Protected from a sandboxed git, which would have removed it\n";

#[derive(Default)]
pub struct Checkout {
    /// Each with whether git wrote it, or only removed it.
    files: BTreeMap<PathBuf, bool>,
    /// Empty, and there only until the lock goes, since git looks for what it has made.
    folders: Vec<PathBuf>,
}

impl Drop for Checkout {
    fn drop(&mut self) {
        self.folders.drain(..).rev().for_each(|folder| drop(remove(&folder, AtFlags::REMOVEDIR)));
    }
}

impl Supervisor<'_> {
    /// Whether the caller may record what it reads. Any program can claim to be git, and gains nothing.
    pub(in crate::supervisor) fn is_git(&mut self, caller: Caller) -> bool {
        caller.runs("git") || self.holds_index(caller)
    }

    pub(in crate::supervisor) fn holds_index(&mut self, caller: Caller) -> bool {
        self.checkout(caller).is_some()
    }

    fn checkout(&mut self, caller: Caller) -> Option<&mut Checkout> {
        if self.drafts.locks.is_empty() {
            return None;
        }
        let process = self.callers.process(caller).ok()?;
        self.drafts
            .locks
            .values_mut()
            .filter(|it| it.holder == process)
            .find_map(|it| it.checkout.as_mut())
    }

    /// Says whether the act is part of a checkout, and is to be taken for done.
    pub(in crate::supervisor) fn withhold(
        &mut self,
        caller: Caller,
        path: &Path,
        standing: &Standing<'_>,
        act: Act,
    ) -> bool {
        let is_outside = standing.zone == Zone::Outside;
        let is_in_tree = self.holds_index(caller)
            && standing.control.is_none()
            && (!is_outside || self.plan.protection.own.iter().any(|top| path.starts_with(top)))
            && !is_in_data(Path::new("/"), path)
            && working_tree(path).is_some();
        let Some(checkout) =
            self.checkout(caller).filter(|it| is_in_tree && it.files.len() < MAX_FILES)
        else {
            return false;
        };
        let is_written = match act {
            Act::Remove | Act::RemoveLink => false,
            Act::MakeFile | Act::MakeLink | Act::Write { .. } | Act::MakeFolder => true,
            _ => return false,
        };
        if act == Act::MakeFolder || (act == Act::MakeLink && path.symlink_metadata().is_err()) {
            let make = |it: Entry| Ok(rustix::fs::mkdirat(&it.folder, &it.name, Mode::RWXU)?);
            let name = path.file_name().unwrap_or_default();
            if is_telltale(name.as_encoded_bytes()) || Entry::at(path).and_then(make).is_err() {
                return false;
            }
            checkout.folders.push(path.into());
        }
        if act != Act::MakeFolder {
            checkout.files.insert(path.into(), is_written);
        }
        if is_written && path.symlink_metadata().is_ok_and(|file| outwait(&file)) {
            self.drafts.locks.values().for_each(Lock::touch);
        }
        true
    }

    /// The index, with each file marked that is not as git believes.
    pub(super) fn finish_checkout(
        &mut self,
        mut checkout: Checkout,
        folder: &Path,
        bytes: Vec<u8>,
    ) -> io::Result<Vec<u8>> {
        let mut files = std::mem::take(&mut checkout.files);
        drop(checkout);
        // A git that writes its index twice does not read the marks back.
        let earlier = self.drafts.skipped.remove(folder).unwrap_or_default();
        let Some(top) = files
            .keys()
            .chain(&earlier)
            .next()
            .and_then(|file| working_tree(file))
            .map(PathBuf::from)
        else {
            return Ok(bytes);
        };
        let hash = Hash::of(folder);
        let mut index = Index::parse(&bytes, hash);
        if index.is_split() {
            self.notices.tell(
                Topic::Rejected,
                &folder.join("index"),
                "a split index that hides a protected file's change",
            );
            return Err(Errno::ACCESS.into());
        }
        let mut excluded = Exclusions::read(folder);
        let mut tracked = BTreeSet::new();
        for entry in &mut index.entries {
            let path = top.join(entry.name());
            if !files.get(&path).copied().unwrap_or_else(|| earlier.contains(&path)) {
                continue;
            }
            excluded.remove(entry.name());
            tracked.insert(path.clone());
            if entry.is_in_conflict() {
                self.drafts.conflicts.insert(path.clone());
                self.drafts.skipped.entry(folder.into()).or_default().insert(path.clone());
                self.notices.tell(Topic::Withheld, &path, "");
                continue;
            }
            let file = path.symlink_metadata().ok();
            let text = fs::read_link(&path).map(|it| it.into_os_string().into_vec()).ok();
            let text = text.or_else(|| read_small(&path, config::MAX_BYTES));
            let is_same = text.is_some_and(|text| hash.of_blob(&text) == entry.id)
                && file.as_ref().is_some_and(|it| {
                    it.is_symlink() || (it.mode() & 0o100 != 0) == entry.is_executable()
                });
            entry.settle(file.as_ref(), !is_same);
            self.drafts.conflicts.remove(&path);
            if !is_same {
                self.drafts.skipped.entry(folder.into()).or_default().insert(path.clone());
                self.notices.tell(Topic::Withheld, &path, "");
            }
        }
        files.retain(|path, _| !tracked.contains(path));
        for (path, is_written) in files {
            let (Ok(name), Ok(found)) = (path.strip_prefix(&top), path.symlink_metadata()) else {
                continue;
            };
            let standing = self.standing(&path, false);
            let act = if found.is_symlink() { Act::RemoveLink } else { Act::Remove };
            if is_written {
                self.notices.tell(Topic::Withheld, &path, "");
            } else if standing.zone != Zone::Outside
                && self.objection(&path, &standing, act).is_none()
            {
                remove(&path, AtFlags::empty())?;
                let above = path.ancestors().skip(1).take_while(|it| *it != top);
                let _ = above.into_iter().try_for_each(|it| remove(it, AtFlags::REMOVEDIR));
            } else if index.entries.iter().all(|entry| entry.name() != name) {
                excluded.add(name);
                self.notices.tell(Topic::Kept, &path, "");
            }
        }
        if excluded.is_changed && !self.standing(&excluded.file, false).is_protected() {
            excluded.save()?;
        }
        Ok(index.write().and_then(|bytes| Index::vet(bytes, hash)).ok_or(Errno::INVAL)?)
    }
}

/// Whether git has this very text as the file's, so that the command can read it from there anyway.
pub fn is_stored(path: &Path, text: &[u8]) -> bool {
    let Some(top) = working_tree(path) else { return false };
    let folder = pointer(&top.join(".git"), "gitdir: ").unwrap_or(top.join(".git"));
    let hash = Hash::of(&folder);
    let id = hash.of_blob(text);
    Index::read(&folder, hash).iter().any(|entry| entry.id == id && top.join(entry.name()) == path)
}

/// Git reads a file again, and finds it changed, unless the index is from a later second.
fn outwait(file: &fs::Metadata) -> bool {
    const CLOCK_STEP: Duration = Duration::from_millis(20);
    let next_second =
        UNIX_EPOCH + Duration::from_secs(file.mtime().unsigned_abs() + 1) + CLOCK_STEP;
    let left = next_second.duration_since(SystemTime::now()).ok();
    left.filter(|left| *left <= Duration::from_secs(1) + CLOCK_STEP)
        .map(std::thread::sleep)
        .is_some()
}

fn working_tree(file: &Path) -> Option<&Path> {
    file.ancestors().skip(1).find(|folder| folder.join(".git").symlink_metadata().is_ok())
}

fn remove(path: &Path, flags: AtFlags) -> io::Result<()> {
    let entry = Entry::at(path)?;
    Ok(rustix::fs::unlinkat(&entry.folder, &entry.name, flags)?)
}

/// The repository's own ignore list. It keeps `git add .` from a file that this branch lacks.
struct Exclusions {
    file: PathBuf,
    text: Vec<u8>,
    is_changed: bool,
}

impl Exclusions {
    fn read(folder: &Path) -> Self {
        let common = common_folder(folder);
        let file = common.canonicalize().unwrap_or(common).join("info/exclude");
        Self {
            text: read_small(&file, config::MAX_BYTES).unwrap_or_default(),
            file,
            is_changed: false,
        }
    }

    fn add(&mut self, name: &Path) {
        self.remove(name);
        self.text.extend((!self.text.is_empty() && !self.text.ends_with(b"\n")).then_some(b'\n'));
        self.text.extend([REMARK, &ignore_line(name)].concat().bytes());
        self.is_changed = true;
    }

    fn remove(&mut self, name: &Path) {
        let lines = [REMARK, &ignore_line(name)].concat();
        if let Some(at) = self.text.windows(lines.len()).position(|it| it == lines.as_bytes()) {
            self.text.drain(at..at + lines.len());
            self.is_changed = true;
        }
    }

    /// Through a new file, since the old one may have another name.
    fn save(&self) -> io::Result<()> {
        let info = Entry::at(self.file.parent().ok_or(Errno::INVAL)?)?;
        let _ = rustix::fs::mkdirat(&info.folder, &info.name, Mode::from_raw_mode(0o777));
        let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL;
        open_exactly(&self.file.with_extension("lock"), flags, Mode::from_raw_mode(0o666))?
            .write_all(&self.text)?;
        let Entry { folder, name, .. } = Entry::at(&self.file)?;
        Ok(rustix::fs::renameat(&folder, "exclude.lock", &folder, name)?)
    }
}
