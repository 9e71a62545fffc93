//! Tells which searched folders must be scanned again, by inotify.
//!
//! The kernel queues an event before the call that caused it returns. So a link that the host has
//! made is known at the command's next access.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ffi::{OsStr, OsString};
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use rustix::io::Errno;

use crate::rules::Scan;

const USERS_LIMIT: &str = "/proc/sys/fs/inotify/max_user_watches";

#[derive(Default)]
pub struct Watcher {
    /// Made at the first search. The number is how many watches it may have.
    inotify: Option<Result<(OwnedFd, usize), Errno>>,
    watches: HashMap<i32, Watch>,
    /// Folders that got no watch. What their scans read is checked at each access instead.
    polled: BTreeMap<PathBuf, Scan>,
}

#[derive(Default)]
struct Watch {
    /// Its path, if it is a folder of the searched tree.
    folder: Option<PathBuf>,
    /// The other folders whose scans read it, each with the one name in it that matters.
    readers: BTreeSet<(PathBuf, Option<OsString>)>,
}

pub enum Change {
    /// A name has appeared in a searched folder.
    Added { path: PathBuf, is_folder: bool },
    /// Something that this folder's scan read has changed.
    Stale(PathBuf),
    /// Events were lost.
    Unknown,
}

impl Watcher {
    /// To be called before the folder is listed. Says whether it is new under this path.
    pub fn watch_folder(&mut self, folder: &Path) -> bool {
        match self.watch(folder) {
            Ok(Some(watch)) => watch.folder.replace(folder.into()).as_deref() != Some(folder),
            _ => !self.polled.contains_key(folder),
        }
    }

    /// Watches all else that the scan of `folder` read. Says whether any of that is new, and so
    /// may have changed unseen.
    pub fn watch_sources(&mut self, folder: &Path, scan: Scan) -> bool {
        let (mut is_new, mut is_watched) = (false, self.watch(folder).is_ok());
        for source in scan.sources().filter(|it| *it != folder) {
            let by_name = source.parent().map(|above| (above, source.file_name()));
            for (path, name) in by_name.into_iter().chain([(source, None)]) {
                match self.watch(path) {
                    Ok(Some(it)) => {
                        is_new |= it.readers.insert((folder.into(), name.map(Into::into)))
                    }
                    Ok(None) => {}
                    Err(_) => is_watched = false,
                }
            }
        }
        if is_watched {
            self.polled.remove(folder);
        } else {
            self.polled.insert(folder.into(), scan);
        }
        is_new
    }

    /// Whether the user has too few watches left, which slows each access.
    pub fn is_polling(&self) -> bool {
        !self.polled.is_empty()
    }

    /// What has happened since the last call.
    pub fn changes(&mut self) -> Vec<Change> {
        let stale = self.polled.iter().filter(|(_, scan)| !scan.is_current());
        let mut changes = Vec::from_iter(stale.map(|(folder, _)| Change::Stale(folder.clone())));
        let Some(Ok((inotify, _))) = &self.inotify else { return changes };
        let mut buffer = [MaybeUninit::uninit(); 4096];
        let mut events = inotify::Reader::new(inotify, &mut buffer);
        while let Ok(event) = events.next() {
            if event.events().contains(ReadFlags::QUEUE_OVERFLOW) {
                changes.push(Change::Unknown);
            } else if event.events().contains(ReadFlags::IGNORED) {
                self.watches.remove(&event.wd());
            } else if let Some(Watch { folder, readers }) = self.watches.get(&event.wd()) {
                let name = event.file_name().map(|it| OsStr::from_bytes(it.to_bytes()));
                let told =
                    readers.iter().filter(|(_, own)| own.is_none() || own.as_deref() == name);
                changes.extend(told.map(|(reader, _)| Change::Stale(reader.clone())));
                changes.extend(folder.as_ref().zip(name).map(|(folder, name)| Change::Added {
                    path: folder.join(name),
                    is_folder: event.events().contains(ReadFlags::ISDIR),
                }));
            }
        }
        changes
    }

    /// `None` if there is nothing to read at the path. It fails if no watch is left.
    fn watch(&mut self, path: &Path) -> Result<Option<&mut Watch>, Errno> {
        let (inotify, limit) = self.inotify.get_or_insert_with(open).as_ref().map_err(|it| *it)?;
        let names = WatchFlags::CREATE | WatchFlags::MOVED_TO | WatchFlags::ONLYDIR;
        let added = match inotify::add_watch(inotify, path, names) {
            Err(Errno::NOTDIR) => inotify::add_watch(inotify, path, WatchFlags::MODIFY),
            added => added,
        };
        match added {
            Ok(number) if self.watches.len() < *limit || self.watches.contains_key(&number) => {
                Ok(Some(self.watches.entry(number).or_default()))
            }
            Ok(number) => inotify::remove_watch(inotify, number).and(Err(Errno::NOSPC)),
            Err(cause @ (Errno::NOSPC | Errno::NOMEM)) => Err(cause),
            Err(_) => Ok(None),
        }
    }

    #[cfg(test)]
    pub fn without_watches() -> Self {
        Self { inotify: Some(Err(Errno::MFILE)), ..Self::default() }
    }
}

/// Half of the user's watches are left for editors, and for the command's own dev servers.
fn open() -> Result<(OwnedFd, usize), Errno> {
    let all = std::fs::read_to_string(USERS_LIMIT).ok().and_then(|it| it.trim().parse().ok());
    let inotify = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)?;
    Ok((inotify, all.unwrap_or(usize::MAX) / 2))
}
