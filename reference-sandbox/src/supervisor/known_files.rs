//! Tells which files the host has brought since the last search for links.
//!
//! A link that the search did not see may lead to such a file, so the search is repeated first. Any
//! other file was an ordinary one when the command could have opened it and kept it open.

use std::collections::HashSet;
use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::SystemTime;

use rustix::time::{ClockId, clock_gettime};

use super::Identity;
use super::lookup::identity;

/// To forget a file only costs one more search.
const MAX_REMEMBERED: usize = 2_000_000;

/// Seconds and nanoseconds, by the clock that stamps files.
pub type FileTime = (i64, i64);

/// With the time of birth, since a new file often gets the inode of one just removed.
type Key = (Identity, Option<SystemTime>);

#[derive(Default)]
pub struct KnownFiles {
    /// What the command has made, and the files that it has opened or moved.
    used: HashSet<Key>,
    searched_folders: HashSet<Key>,
}

impl KnownFiles {
    pub fn note_used(&mut self, file: &Metadata) {
        remember(&mut self.used, file);
    }

    pub fn note_searched(&mut self, folder: &Metadata) {
        remember(&mut self.searched_folders, folder);
    }

    pub fn is_used(&self, file: &Metadata) -> bool {
        self.used.contains(&key(file))
    }

    /// Whether the folder is new to the tree. If it was moved in, its files keep their old times.
    pub fn is_new_folder(&mut self, folder: &Path) -> bool {
        folder
            .metadata()
            .is_ok_and(|it| !self.is_used(&it) && remember(&mut self.searched_folders, &it))
    }
}

pub fn file_time_now() -> FileTime {
    let now = clock_gettime(ClockId::RealtimeCoarse);
    (now.tv_sec, now.tv_nsec)
}

pub fn has_changed_since(file: &Metadata, time: FileTime) -> bool {
    (file.ctime(), file.ctime_nsec()) >= time
}

fn remember(known: &mut HashSet<Key>, file: &Metadata) -> bool {
    if known.len() >= MAX_REMEMBERED {
        known.clear();
    }
    known.insert(key(file))
}

fn key(file: &Metadata) -> Key {
    (identity(file), file.created().ok())
}
