//! Temporary folders and cgroups that are removed even after a run is killed.
//!
//! A run holds an `flock` on each folder that it makes, and the kernel drops the lock when the run
//! dies. So a later run can tell leftovers from folders in use, across PID namespaces too.

use std::fs::{self, DirBuilder, File};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

const PREFIX: &str = "mcpeval-sandbox-";
const NAME_DIGITS: usize = 16;

/// An attempt fails only when another run removes the folder between this one's `mkdir` and
/// `flock`.
const MAX_ATTEMPTS: usize = 100;

/// Removes a folder with whatever it holds.
pub type Remover = fn(&Path) -> io::Result<()>;

/// A folder that is removed on drop, or else by the next run.
#[derive(Debug)]
pub struct LockedDir {
    path: PathBuf,
    remove: Remover,
    _lock: File,
}

impl LockedDir {
    /// Makes the folder, whose name comes from [`unique_name`], and removes leftovers beside it.
    pub fn create(path: PathBuf, remove: Remover) -> io::Result<Self> {
        if let Some(parent) = path.parent() {
            remove_abandoned(parent, remove);
        }
        for _ in 0..MAX_ATTEMPTS {
            match DirBuilder::new().mode(0o700).create(&path) {
                Err(error) if error.kind() != io::ErrorKind::AlreadyExists => return Err(error),
                _ => {}
            }
            if let Some(lock) = lock(&path) {
                return Ok(Self { path, remove, _lock: lock });
            }
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
        Err(io::Error::other("the new folder could not be locked"))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for LockedDir {
    fn drop(&mut self) {
        if let Err(cause) = (self.remove)(&self.path) {
            crate::console::warning(format_args!("cannot remove {}: {cause}", self.path.display()));
        }
    }
}

pub fn unique_name() -> String {
    format!("{PREFIX}{:0NAME_DIGITS$x}", RandomState::new().hash_one(()))
}

fn is_unique_name(name: &str) -> bool {
    name.strip_prefix(PREFIX).is_some_and(|digits| {
        digits.len() == NAME_DIGITS && digits.bytes().all(|digit| digit.is_ascii_hexdigit())
    })
}

fn remove_abandoned(parent: &Path, remove: Remover) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        if entry.file_name().to_str().is_some_and(is_unique_name)
            && let Some(_lock) = lock(&entry.path())
        {
            // What cannot go now is tried again by the next run.
            let _ = remove(&entry.path());
        }
    }
}

/// Locks the folder if it is this user's, nobody holds it, and it is still there afterwards.
fn lock(path: &Path) -> Option<File> {
    let flags = libc::O_DIRECTORY | libc::O_NOFOLLOW;
    let folder = File::options().read(true).custom_flags(flags).open(path).ok()?;
    let held = folder.metadata().ok()?;
    if held.uid() != rustix::process::geteuid().as_raw() {
        return None;
    }
    folder.try_lock().ok()?;
    (fs::symlink_metadata(path).ok()?.ino() == held.ino()).then_some(folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_abandoned_folders_are_removed() {
        let parent = tempfile::tempdir().unwrap();
        let take =
            || LockedDir::create(parent.path().join(unique_name()), |path| fs::remove_dir(path));
        let held = take().unwrap();
        let abandoned = parent.path().join(unique_name());
        let unrelated = parent.path().join("mcpeval-sandbox-notes");
        fs::create_dir(&abandoned).unwrap();
        fs::create_dir(&unrelated).unwrap();

        let dropped = take().unwrap().path().to_owned();
        assert!(held.path().exists() && unrelated.exists());
        assert!(!abandoned.exists() && !dropped.exists());
    }
}
