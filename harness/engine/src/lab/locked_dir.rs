//! Temporary folders and cgroups that a run keeps locked, and the removal of stale ones.
//!
//! The kernel drops the lock however the run ends, so the next run knows exactly what is left over.

use std::fs::{self, DirBuilder, File, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

/// Followed by `PID.N`. Nothing that a user would call a folder, since sweeping goes by name.
const PREFIX: &str = "mcpeval-lab.";
/// How many names are tried before giving up.
const ATTEMPTS: u32 = 100;

type Remover = fn(&Path) -> io::Result<()>;

/// Removed when dropped.
#[derive(Debug)]
pub struct LockedDir {
    path: PathBuf,
    remove: Remover,
    _lock: File,
}

impl LockedDir {
    /// A private temporary folder.
    pub fn folder() -> io::Result<Self> {
        Self::new(&std::path::absolute(std::env::temp_dir())?, 0o700, remove_tree)
    }

    pub fn new(parent: &Path, mode: u32, remove: Remover) -> io::Result<Self> {
        for attempt in 0..ATTEMPTS {
            let path = parent.join(format!("{PREFIX}{}.{attempt}", std::process::id()));
            match DirBuilder::new().mode(mode).create(&path) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => continue,
                made => made?,
            }
            // Another run may sweep it away between the making and the locking.
            if let Some(lock) = lock(&path).filter(|_| path.exists()) {
                return Ok(Self { path, remove, _lock: lock });
            }
        }
        Err(io::Error::other(format!("no free name in {}", parent.display())))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for LockedDir {
    fn drop(&mut self) {
        // What cannot go now goes at the next sweep.
        let _ = (self.remove)(&self.path);
    }
}

/// Removes what this user's dead runs left in `parent`.
pub fn sweep(parent: &Path, remove: Remover) {
    let me = rustix::process::geteuid().as_raw();
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        if is_lab_name(&entry.file_name().to_string_lossy())
            && entry.metadata().is_ok_and(|it| it.is_dir() && it.uid() == me)
            && let Some(_lock) = lock(&entry.path())
        {
            let _ = remove(&entry.path());
        }
    }
}

/// Removes a file or a tree, even one whose folders a target has closed. Follows no link.
pub fn remove_tree(path: &Path) -> io::Result<()> {
    let Ok(found) = fs::symlink_metadata(path) else { return Ok(()) };
    if !found.is_dir() {
        return fs::remove_file(path);
    }
    fs::remove_dir_all(path).or_else(|_| {
        let mut pending = vec![path.to_owned()];
        while let Some(folder) = pending.pop() {
            fs::set_permissions(&folder, Permissions::from_mode(0o700))?;
            pending.extend(subfolders(&folder));
        }
        fs::remove_dir_all(path)
    })
}

pub fn subfolders(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter(|entry| entry.file_type().is_ok_and(|it| it.is_dir())).map(|entry| entry.path())
}

fn is_lab_name(name: &str) -> bool {
    let numbers = name.strip_prefix(PREFIX).and_then(|rest| rest.split_once('.'));
    numbers.is_some_and(|(pid, attempt)| [pid, attempt].iter().all(|it| it.parse::<u32>().is_ok()))
}

fn lock(folder: &Path) -> Option<File> {
    File::open(folder).ok().filter(|file| file.try_lock().is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sweep_takes_only_what_a_dead_run_left() {
        let parent = tempfile::tempdir().unwrap();
        let living = LockedDir::new(parent.path(), 0o700, remove_tree).unwrap();
        let [dead, foreign] =
            ["mcpeval-lab.1.0", "mcpeval-lab.notes"].map(|it| parent.path().join(it));
        fs::create_dir_all(dead.join("closed/inner")).unwrap();
        fs::set_permissions(dead.join("closed"), Permissions::from_mode(0o0)).unwrap();
        fs::create_dir(&foreign).unwrap();
        sweep(parent.path(), remove_tree);
        assert_eq!([living.path(), &dead, &foreign].map(Path::exists), [true, false, true]);
    }
}
