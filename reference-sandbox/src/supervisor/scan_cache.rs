//! Finds what protected names link to, and keeps that up to date.
//!
//! The folders above each path that the command touches are checked at each access. The whole tree
//! is searched when the command first touches a file in it, and that access waits.
//!
//! From then on each access first takes in what the [`Watcher`] has seen. It sees nothing that
//! happens beneath an overlay or on another machine. So the search is also repeated now and then,
//! and before the command gets a file that the host has brought since.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::ffi::{OsStr, OsString};
use std::fs::{DirEntry, Metadata};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::Identity;
use super::known_files::{FileTime, KnownFiles, file_time_now, has_changed_since};
use super::lookup::identity;
use super::watcher::{Change, Watcher};
use crate::paths::PathExt;
use crate::plan::protection::Protection;
use crate::rules::{GitContext, IndirectRule, Rule, Scan, names};

/// A scan is checked at most this often, and repeated only after this many times its own cost.
const CHECK_EVERY: Duration = Duration::from_millis(1);
const REST_FACTOR: u32 = 50;

const MAX_FOLDERS: usize = 100_000;

/// The same for the search of a whole tree.
const SEARCH_EVERY: Duration = Duration::from_secs(1);
const SEARCH_REST_FACTOR: u32 = 200;

/// Bounds how long an access waits. A larger tree is closed.
pub const MAX_SEARCHED_NAMES: usize = 5_000_000;

#[derive(Default)]
pub struct ScanCache {
    folders: HashMap<OsString, CachedScan>,
    /// The rules found so far, by the folder that was scanned. They outlast its cached scan.
    indirect_rules: BTreeMap<PathBuf, Vec<IndirectRule>>,
    hard_links: HashMap<Identity, Rule>,
    denied_hard_links: HashSet<Identity>,
    /// The folders that hold a protected or denied file with other hard links.
    hard_link_origins: BTreeSet<PathBuf>,
    searched: Vec<Search>,
    known: KnownFiles,
    watcher: Watcher,
}

struct Search {
    top: PathBuf,
    started: FileTime,
    due: Instant,
    is_whole: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Descent {
    Everywhere,
    IntoNewFolders,
}

struct CachedScan {
    scan: Scan,
    due: Instant,
}

impl ScanCache {
    /// Scans the folders above `path`, up to `top`, where needed. Says whether one of them has
    /// something unreadable.
    pub fn refresh(&mut self, top: &Path, path: &Path, git: &GitContext) -> bool {
        let (now, mut has_unreadable) = (Instant::now(), false);
        let length = top.as_os_str().len();
        for folder in path.ancestors().skip(1).take_while(|it| it.as_os_str().len() >= length) {
            match self.folders.get_mut(folder.as_os_str()) {
                Some(cached) if now < cached.due => has_unreadable |= cached.scan.has_unreadable,
                Some(cached) if cached.scan.is_current() => {
                    cached.due = now + CHECK_EVERY.max(now.elapsed() * REST_FACTOR);
                    has_unreadable |= cached.scan.has_unreadable;
                }
                _ => has_unreadable |= self.scan(folder, git),
            }
        }
        has_unreadable
    }

    /// Searches the tree, unless that was done lately. Says whether `room` names were enough.
    pub fn search(&mut self, top: &Path, protection: &Protection, room: usize) -> bool {
        let now = Instant::now();
        let is_it = |known: &Search| known.top.as_os_str() == top.as_os_str();
        if let Some(last) = self.searched.iter().find(|it| is_it(it) && now < it.due) {
            return last.is_whole;
        }
        let started = file_time_now();
        let is_whole = self.walk(top, protection, room, Descent::Everywhere);
        self.searched.retain(|known| !is_it(known));
        let due = Instant::now() + SEARCH_EVERY.max(now.elapsed() * SEARCH_REST_FACTOR);
        self.searched.push(Search { top: top.into(), started, due, is_whole });
        is_whole
    }

    /// Scans again each searched folder in which a change may have made a link.
    pub fn catch_up(&mut self, protection: &Protection) {
        let mut stale = BTreeSet::new();
        for change in self.watcher.changes() {
            match change {
                Change::Unknown => self.searched.clear(),
                Change::Stale(folder) => drop(stale.insert(folder)),
                Change::Added { path, is_folder } => {
                    let is_on_the_way = |it: &&IndirectRule| it.pattern.base().is_under(&path);
                    stale.extend(
                        self.indirect_rules().filter(is_on_the_way).map(|it| it.origin.clone()),
                    );
                    if Scan::may_read(&path) || protection.denied.iter().any(|it| it.matches(&path))
                    {
                        stale.extend(path.parent().map(Into::into));
                    }
                    if is_folder && is_searched(&path, protection) {
                        stale.insert(path);
                    }
                }
            }
        }
        for folder in stale {
            if !self.walk(&folder, protection, MAX_SEARCHED_NAMES, Descent::IntoNewFolders) {
                self.searched.clear();
            }
        }
    }

    pub fn lacks_watches(&self) -> bool {
        self.watcher.is_polling()
    }

    /// Says whether `room` names were enough.
    fn walk(
        &mut self,
        top: &Path,
        protection: &Protection,
        mut room: usize,
        descent: Descent,
    ) -> bool {
        let mut waiting = VecDeque::from([top.to_owned()]);
        while room > 0 {
            let Some(folder) = waiting.pop_front() else { break };
            if protection.is_unprotected(&folder) && !protection.has_denials {
                continue;
            }
            let is_new = self.watcher.watch_folder(&folder);
            if !is_new && descent == Descent::IntoNewFolders && folder != top {
                continue;
            }
            if let Ok(found) = folder.metadata() {
                self.known.note_searched(&found);
            }
            let entries = loop {
                let mut scan = Scan::new(&folder);
                let entries = scan.folder(&protection.git, room);
                if !protection.is_unprotected(&folder) {
                    self.keep_findings(&folder, &mut scan);
                }
                if !self.watcher.watch_sources(&folder, scan) {
                    break entries;
                }
            };
            room -= entries.len();
            for entry in entries {
                if entry.file_type().is_ok_and(|it| it.is_dir()) {
                    waiting.extend(Some(entry.path()).filter(|it| is_searched(it, protection)));
                } else if protection.has_denials
                    && protection.denied.iter().any(|pattern| pattern.matches(&entry.path()))
                    && let Some(file) = entry.metadata().ok().filter(|it| it.nlink() > 1)
                {
                    self.denied_hard_links.insert(identity(&file));
                    self.hard_link_origins.insert(folder.clone());
                }
            }
        }
        room > 0
    }

    /// Has the trees searched again, if the host has since brought or changed this file, or brought
    /// its folder. `file` is `None` for one that may be about to be made.
    pub fn before_use(&mut self, path: &Path, file: Option<&Metadata>) {
        if file.is_some_and(|it| it.is_dir() || self.known.is_used(it)) {
            return;
        }
        let folder = path.parent().filter(|it| !it.iter().any(is_never_searched));
        if file
            .is_some_and(|file| self.searched.iter().any(|it| has_changed_since(file, it.started)))
            || folder.is_some_and(|it| self.known.is_new_folder(it))
        {
            self.searched.clear();
        }
    }

    /// The same for a folder of the host's, whose move would take its files away from a new link.
    pub fn before_move(&mut self, path: &Path) {
        let is_hosts = |found: Metadata| found.is_dir() && !self.known.is_used(&found);
        if !path.iter().any(is_never_searched) && path.symlink_metadata().is_ok_and(is_hosts) {
            self.searched.clear();
        }
    }

    /// Notes an ordinary file that the command has been given, and so could have kept open.
    pub fn note_used(&mut self, file: &Metadata) {
        self.known.note_used(file);
    }

    /// Notes a file or folder that the command has made.
    pub fn note_made(&mut self, file: std::io::Result<Metadata>) {
        if let Ok(file) = file {
            self.known.note_used(&file);
        }
    }

    /// Whether a protected name in the folder, at any depth, protects something outside it.
    pub fn has_link_beneath(&self, folder: &Path) -> bool {
        let leads_out = |indirect: &IndirectRule| {
            indirect.rule != Rule::NoSymlink
                && indirect.origin.is_under(folder)
                && indirect.pattern.as_literal().is_some_and(|target| !target.is_under(folder))
        };
        self.indirect_rules().any(leads_out)
            || self.hard_link_origins.iter().any(|it| it.is_under(folder))
    }

    /// Whether the entry is another name for a secret or a denied file.
    pub fn is_closed_hard_link(&self, entry: &DirEntry) -> bool {
        let is_closed = |file| {
            self.is_denied_hard_link(file) || self.hard_link_rule(file) == Some(Rule::Secret)
        };
        !self.hard_link_origins.is_empty()
            && entry.metadata().is_ok_and(|it| it.nlink() > 1 && is_closed(identity(&it)))
    }

    /// Whether this is another name for a denied file.
    pub fn is_denied_hard_link(&self, file: Identity) -> bool {
        self.denied_hard_links.contains(&file)
    }

    pub fn indirect_rules(&self) -> impl Iterator<Item = &IndirectRule> {
        self.indirect_rules.values().flatten()
    }

    /// The rule of a protected file that this is another name for.
    pub fn hard_link_rule(&self, file: Identity) -> Option<Rule> {
        self.hard_links.get(&file).copied()
    }

    /// Drops the cached scans, after the command has changed something that a scan reads.
    pub fn expire(&mut self) {
        self.folders.clear();
    }

    /// Forgets a folder that has been removed. Says whether anything had been found in it.
    pub fn forget(&mut self, folder: &Path) -> bool {
        let before = self.indirect_rules.len() + self.hard_link_origins.len();
        self.folders.remove(folder.as_os_str());
        self.indirect_rules.retain(|origin, _| !origin.is_under(folder));
        self.hard_link_origins.retain(|origin| !origin.is_under(folder));
        self.indirect_rules.len() + self.hard_link_origins.len() < before
    }

    /// Forgets both ends of a folder's move, and has the tree searched again if a rule came from
    /// there.
    pub fn note_move(&mut self, folders: [&Path; 2]) {
        if folders.map(|folder| self.forget(folder)).contains(&true) {
            self.searched.clear();
        }
        self.expire();
    }

    fn scan(&mut self, folder: &Path, git: &GitContext) -> bool {
        let (started, mut scan) = (Instant::now(), Scan::new(folder));
        scan.folder(git, usize::MAX);
        self.keep_findings(folder, &mut scan);
        if self.folders.len() >= MAX_FOLDERS {
            self.expire();
        }
        let has_unreadable = scan.has_unreadable;
        // A command that opens the folder again should not have to wait.
        let rest = if has_unreadable {
            Duration::ZERO
        } else {
            CHECK_EVERY.max(started.elapsed() * REST_FACTOR)
        };
        self.folders.insert(folder.into(), CachedScan { scan, due: Instant::now() + rest });
        has_unreadable
    }

    fn keep_findings(&mut self, folder: &Path, scan: &mut Scan) {
        for (file, rule) in scan.hard_links.drain(..) {
            self.hard_links
                .entry(file)
                .and_modify(|known| *known = rule.max(*known))
                .or_insert(rule);
            // Any other name of a settings file gets a copy before it is changed.
            self.hard_link_origins.extend((rule != Rule::Settings).then(|| folder.into()));
        }
        match std::mem::take(&mut scan.indirect_rules) {
            // What was found while all could be read is the fuller list.
            _ if scan.has_unreadable && self.indirect_rules.contains_key(folder) => {}
            indirect_rules if indirect_rules.is_empty() => drop(self.indirect_rules.remove(folder)),
            indirect_rules => drop(self.indirect_rules.insert(folder.into(), indirect_rules)),
        }
    }
}

/// Another grant has a search of its own.
fn is_searched(folder: &Path, protection: &Protection) -> bool {
    !folder.file_name().is_some_and(is_never_searched)
        && !protection.roots.iter().any(|it| it == folder)
}

/// Git's data has a scan of its own, and the settings in a package are not the user's.
fn is_never_searched(folder: &OsStr) -> bool {
    folder == ".git" || names::holds_dependencies(folder.as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_link_is_found_with_watches_and_without() {
        for watcher in [Watcher::default(), Watcher::without_watches()] {
            let (top, protection) = (tempfile::tempdir().unwrap(), Protection::default());
            std::fs::create_dir(top.path().join("a")).unwrap();
            let mut cache = ScanCache { watcher, ..ScanCache::default() };
            assert!(cache.search(top.path(), &protection, 100));
            for (folder, target) in [("a", "one"), ("a/new/deep", "two")] {
                let (folder, target) = (top.path().join(folder), top.path().join(target));
                std::fs::create_dir_all(&folder).unwrap();
                std::os::unix::fs::symlink(&target, folder.join(".vscode")).unwrap();
                cache.catch_up(&protection);
                assert!(cache.indirect_rules().any(|it| it.pattern.matches(&target)));
            }
        }
    }

    #[test]
    fn a_search_that_is_cut_short_says_so_each_time_until_the_data_is_left_out() {
        let top = tempfile::tempdir().unwrap();
        for name in ["a", "b", "c"] {
            std::fs::create_dir_all(top.path().join("data").join(name)).unwrap();
        }
        let (mut cache, mut protection) = (ScanCache::default(), Protection::default());
        assert!(!cache.search(top.path(), &protection, 3));
        assert!(!cache.search(top.path(), &protection, 3));
        protection.unprotected.push(top.path().join("data"));
        assert!(ScanCache::default().search(top.path(), &protection, 3));
    }
}
