//! Holds the place of a protected path that does not exist, since a mount needs something to cover.
//!
//! Removing a placeholder uncovers the path in every sandbox. So each run holds a shared lock on
//! it, and only a run that can take the exclusive lock removes it. It is known by its mode, which
//! it has from its first instant: a killed run leaves nothing that the next cannot recognise.

mod repository;

use std::fs::{self, File, Metadata, TryLockError};
use std::io::{self, Read, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustix::fs::{AtFlags, CWD, Mode, OFlags};
use rustix::io::Errno;

pub use self::repository::{STAGE, is_new_repository, lacks_repository, settle};
use crate::error::{Attempt, Result};
use crate::{console, exact};

/// Sticky, and closed to the group in part: no tool makes such a folder or file.
const FOLDER_MODE: u32 = 0o1745;
const FILE_MODE: u32 = 0o1644;

/// Five seconds in all. An attempt is lost only while another run is removing the placeholder.
const MAX_ATTEMPTS: usize = 2500;
const PAUSE: Duration = Duration::from_millis(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Even for the name of a file: git takes no notice of an empty folder.
    Folder,
    /// For configuration, where git would fail on a folder.
    EmptyFile,
    /// A `commondir` that changes nothing. Git would fail on an empty one.
    SameFolder,
    /// A `.git` with a [`STAGE`] in it.
    Repository,
}

/// The placeholders of one run. They are removed on drop, unless another run needs them.
#[derive(Default)]
pub struct Placeholders {
    locks: Vec<File>,
    paths: Vec<PathBuf>,
}

impl Placeholders {
    /// A folder must come before what lies in it. `leftovers` are only removed.
    pub fn hold(wanted: &[(PathBuf, Shape)], leftovers: &[PathBuf]) -> Result<Self> {
        let mut held = Self { locks: Vec::new(), paths: leftovers.into() };
        for (path, shape) in wanted {
            held.add(path, *shape).to(format_args!("reserve {}", path.display()))?;
        }
        Ok(held)
    }

    pub fn add(&mut self, path: &Path, shape: Shape) -> io::Result<()> {
        self.paths.push(path.into());
        for _ in 0..MAX_ATTEMPTS {
            match self.try_add(path, shape) {
                Err(cause) if cause.kind() == io::ErrorKind::WouldBlock => {
                    std::thread::sleep(PAUSE)
                }
                // What the user cannot make, the command cannot either.
                Err(cause) if is_refusal(&cause) && !is_ours(path.parent()) => return Ok(()),
                Err(cause) if cause.kind() == io::ErrorKind::ReadOnlyFilesystem => return Ok(()),
                outcome => return outcome,
            }
        }
        Err(io::Error::other("another process keeps it locked"))
    }

    fn try_add(&mut self, path: &Path, shape: Shape) -> io::Result<()> {
        let again = || io::Error::from(io::ErrorKind::WouldBlock);
        let place = Place::of(path)?;
        if place.path.symlink_metadata().is_err() {
            place.make(shape)?;
        }
        match place.open() {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Err(again()),
            Err(cause) => return Err(cause),
            Ok(None) => {}
            Ok(Some(file)) => {
                // Some network file systems have no locks. Then nothing can remove it either.
                if let Err(TryLockError::WouldBlock) = file.try_lock_shared() {
                    return Err(again());
                }
                self.locks.push(place.still_holds(&file).then_some(file).ok_or_else(again)?);
            }
        }
        if shape == Shape::Repository {
            Place::of(&path.join(STAGE))?.make_folder(0o777)?;
        }
        Ok(())
    }
}

impl Drop for Placeholders {
    fn drop(&mut self) {
        self.locks.clear();
        self.paths.sort();
        self.paths.dedup();
        for path in self.paths.iter().rev().filter(|path| is_marked_at(path)) {
            if let Err(cause) = release(path) {
                console::warning(format_args!("cannot remove {}: {cause}", path.display()));
            }
        }
    }
}

/// Whether the path is a placeholder with nothing of the user's in it.
pub fn is_vacant(path: &Path) -> bool {
    is_marked_at(path) && fs::read_dir(path).map_or(true, |mut all| all.next().is_none())
}

fn release(path: &Path) -> io::Result<()> {
    let Ok(place) = Place::of(path) else { return Ok(()) };
    let Ok(Some(file)) = place.open() else { return Ok(()) };
    if file.try_lock().is_err() || !place.still_holds(&file) {
        return Ok(());
    }
    let found = file.metadata()?;
    let is_removed = if found.is_dir() {
        if is_new_repository(path) {
            repository::adopt(&descriptor_path(&file), path)?;
        }
        fs::remove_dir(&place.path).is_ok()
    } else {
        let mut text = Vec::new();
        (&file).take(16).read_to_end(&mut text)?;
        let is_unused = text.is_empty() || text == Shape::SameFolder.text();
        is_unused && fs::remove_file(&place.path).is_ok()
    };
    let holds_placeholders = || {
        fs::read_dir(&place.path).is_ok_and(|all| all.flatten().any(|at| is_marked_at(&at.path())))
    };
    if !is_removed && !holds_placeholders() {
        // Somebody has put it to use, so it becomes an ordinary folder or file.
        let group_search = if found.is_dir() { (found.mode() & 0o040) >> 2 } else { 0 };
        rustix::fs::fchmod(&file, Mode::from_raw_mode(found.mode() & 0o6777 | group_search))?;
    }
    Ok(())
}

/// A name in an open folder, so that no link swapped in above it can redirect a change.
struct Place {
    folder: OwnedFd,
    path: PathBuf,
}

impl Place {
    fn of(path: &Path) -> io::Result<Self> {
        let (folder, name) = path.parent().zip(path.file_name()).ok_or(Errno::INVAL)?;
        let folder = exact::open_with(folder, OFlags::PATH | OFlags::DIRECTORY)?;
        Ok(Self { path: descriptor_path(&folder).join(name), folder })
    }

    fn make(&self, shape: Shape) -> io::Result<()> {
        match shape {
            Shape::Folder | Shape::Repository => self.make_folder(FOLDER_MODE),
            Shape::EmptyFile | Shape::SameFolder => self.make_file(shape.text(), FILE_MODE),
        }
    }

    fn make_folder(&self, mode: u32) -> io::Result<()> {
        unless_present(rustix::fs::mkdir(&self.path, Mode::from_raw_mode(mode)))
    }

    /// Whole or not at all where the file system allows, since git may be reading.
    fn make_file(&self, text: &[u8], mode: u32) -> io::Result<()> {
        let (flags, mode) = (OFlags::WRONLY | OFlags::CLOEXEC, Mode::from_raw_mode(mode));
        if let Ok(unnamed) = rustix::fs::openat(&self.folder, ".", flags | OFlags::TMPFILE, mode) {
            let mut file = File::from(unnamed);
            file.write_all(text)?;
            let (from, follow) = (descriptor_path(&file), AtFlags::SYMLINK_FOLLOW);
            return unless_present(rustix::fs::linkat(CWD, from, CWD, &self.path, follow));
        }
        match rustix::fs::open(&self.path, flags | OFlags::CREATE | OFlags::EXCL, mode) {
            Ok(file) => File::from(file).write_all(text),
            failed => unless_present(failed.map(drop)),
        }
    }

    /// `None` if what is there is no placeholder.
    fn open(&self) -> io::Result<Option<File>> {
        if !is_marked(&self.path.symlink_metadata()?) {
            return Ok(None);
        }
        let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        Ok(Some(rustix::fs::open(&self.path, flags, Mode::empty())?.into()))
    }

    fn still_holds(&self, file: &File) -> bool {
        let (named, open) = (self.path.symlink_metadata(), file.metadata());
        named.is_ok_and(|named| open.is_ok_and(|open| open.ino() == named.ino()))
    }
}

impl Shape {
    fn text(self) -> &'static [u8] {
        // With the slash, libgit2 takes it for a relative path too.
        if self == Self::SameFolder { b"./\n" } else { b"" }
    }
}

/// Only bits that no umask adds to count.
fn is_marked(found: &Metadata) -> bool {
    (found.is_dir() && found.mode() & 0o1732 == 0o1700)
        || (found.is_file() && found.mode() & 0o1733 == 0o1600)
}

fn is_marked_at(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| is_marked(&found))
}

fn is_refusal(cause: &io::Error) -> bool {
    matches!(cause.kind(), io::ErrorKind::PermissionDenied | io::ErrorKind::NotFound)
}

/// Whether the nearest folder that exists is the user's, who could then change its mode.
fn is_ours(folder: Option<&Path>) -> bool {
    let found = folder.into_iter().flat_map(Path::ancestors).find_map(|at| at.metadata().ok());
    found.is_none_or(|found| {
        let is_open = found.mode() & 0o002 != 0;
        is_open || found.uid() == rustix::process::geteuid().as_raw()
    })
}

fn unless_present(outcome: rustix::io::Result<()>) -> io::Result<()> {
    Ok(outcome.or_else(|cause| if cause == Errno::EXIST { Ok(()) } else { Err(cause) })?)
}

fn descriptor_path(descriptor: &impl AsRawFd) -> PathBuf {
    format!("/proc/self/fd/{}", descriptor.as_raw_fd()).into()
}
