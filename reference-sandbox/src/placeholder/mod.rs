//! Holds the place of a protected path that does not exist, since a mount needs something to cover.
//!
//! Removing a placeholder uncovers the path in every sandbox. So each run holds a shared lock on
//! it, and only a run that can take the exclusive lock removes it. It is known by its mode, which
//! it has from its first instant: a killed run leaves nothing that the next cannot recognise.

mod place;
mod remains;
mod repository;

use std::fs::{self, File, TryLockError};
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustix::fs::{AtFlags, FileType, Mode};

use self::place::{Place, descriptor_path};
use self::remains::Remains;
pub use self::repository::{STAGE, is_new_repository, lacks_repository, settle};
use crate::console;
use crate::error::{Attempt, Result};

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
        if place.look().is_err() {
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
        let mut remains = Remains::default();
        for path in self.paths.iter().rev() {
            if let Err(cause) = release(path, &mut remains) {
                console::warning(format_args!("cannot remove {}: {cause}", path.display()));
            }
        }
    }
}

/// Whether the path is a placeholder with nothing of the user's in it.
pub fn is_vacant(path: &Path) -> bool {
    is_marked_at(path) && fs::read_dir(path).map_or(true, |mut all| all.next().is_none())
}

fn release(path: &Path, remains: &mut Remains) -> io::Result<()> {
    let Ok(place) = Place::of(path) else { return Ok(()) };
    let Ok(Some(file)) = place.open() else { return Ok(()) };
    if file.try_lock().is_err() || !place.still_holds(&file) {
        return Ok(());
    }
    let found = file.metadata()?;
    let is_removed = if found.is_dir() {
        if is_new_repository(path) {
            repository::adopt(&descriptor_path(&file), path, remains)?;
        }
        place.remove(AtFlags::REMOVEDIR)
    } else {
        let mut text = Vec::new();
        (&file).take(16).read_to_end(&mut text)?;
        let is_unused = text.is_empty() || text == Shape::SameFolder.text();
        is_unused && place.remove(AtFlags::empty())
    };
    let holds_placeholders = || {
        let entries = fs::read_dir(descriptor_path(&file));
        entries.is_ok_and(|all| all.flatten().any(|at| is_marked_at(&at.path())))
    };
    if is_removed {
        remains.add(file);
    } else if !holds_placeholders() {
        // Somebody has put it to use, so it becomes an ordinary folder or file.
        let group_search = if found.is_dir() { (found.mode() & 0o040) >> 2 } else { 0 };
        rustix::fs::fchmod(&file, Mode::from_raw_mode(found.mode() & 0o6777 | group_search))?;
    }
    Ok(())
}

impl Shape {
    fn text(self) -> &'static [u8] {
        // With the slash, libgit2 takes it for a relative path too.
        if self == Self::SameFolder { b"./\n" } else { b"" }
    }
}

/// Only bits that no umask adds to count.
fn is_marked(mode: u32) -> bool {
    match FileType::from_raw_mode(mode) {
        FileType::Directory => mode & 0o1732 == 0o1700,
        FileType::RegularFile => mode & 0o1733 == 0o1600,
        _ => false,
    }
}

fn is_marked_at(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| is_marked(found.mode()))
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
