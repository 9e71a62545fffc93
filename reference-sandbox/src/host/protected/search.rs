//! Walks folders, the nearest first, within one budget.

use std::collections::VecDeque;
use std::fs::{self, DirEntry, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use rustix::fs::Access;

/// A command cannot push a protected file below this, since the folders above it cannot be moved.
pub const MAX_DEPTH: usize = 16;

/// How deep links are looked for in a folder of hooks or settings.
pub const MAX_SETTINGS_DEPTH: usize = 2;

/// Names read by all walks together: several times the largest open source trees.
const MAX_NAMES: usize = 3_000_000;

#[derive(Default)]
pub struct Search {
    names: usize,
}

pub struct Walk {
    waiting: VecDeque<(PathBuf, usize)>,
}

pub struct Folder {
    pub path: PathBuf,
    /// How many levels below it may still be entered.
    pub depth: usize,
    /// `None` when it cannot be searched.
    pub entries: Option<Vec<DirEntry>>,
}

impl Search {
    pub fn walk(&self, top: &Path, depth: usize) -> Walk {
        Walk { waiting: [(top.into(), depth)].into() }
    }

    /// All that is not a folder, at or beneath `top`.
    pub fn files(&mut self, top: &Path, depth: usize) -> Vec<(PathBuf, Metadata)> {
        match fs::symlink_metadata(top) {
            Ok(found) if found.is_dir() => {}
            found => return found.into_iter().map(|found| (top.into(), found)).collect(),
        }
        let (mut walk, mut files) = (self.walk(top, depth), Vec::new());
        while let Some(folder) = walk.next(self) {
            for entry in folder.entries.iter().flatten() {
                walk.enter(entry, folder.depth);
                let found = entry.metadata().ok();
                // Only these can have, or be, another name.
                let is_alias = |found: &Metadata| {
                    found.is_symlink()
                        || (found.is_file() && std::os::unix::fs::MetadataExt::nlink(found) > 1)
                };
                files.extend(found.filter(is_alias).map(|found| (entry.path(), found)));
            }
        }
        files
    }

    pub fn is_spent(&self) -> bool {
        self.names >= MAX_NAMES
    }
}

impl Walk {
    pub fn next(&mut self, search: &mut Search) -> Option<Folder> {
        let (path, depth) = self.waiting.pop_front().filter(|_| !search.is_spent())?;
        let listing = rustix::fs::access(&path, Access::EXEC_OK)
            .map_err(io::Error::from)
            .and_then(|()| fs::read_dir(&path)?.take(MAX_NAMES - search.names).collect());
        let entries: Option<Vec<DirEntry>> = match listing {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Some(Vec::new()),
            listing => listing.ok(),
        };
        search.names += entries.as_ref().map_or(0, Vec::len);
        Some(Folder { path, depth, entries })
    }

    /// Does nothing unless the entry is a folder, and not a link to one.
    pub fn enter(&mut self, entry: &DirEntry, depth: usize) {
        if depth > 0 && entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            self.waiting.push_back((entry.path(), depth - 1));
        }
    }
}
