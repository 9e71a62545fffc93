//! Scans one folder for what its protected names protect indirectly: the targets of symbolic
//! links, other hard links, and the files that a repository's configuration names.

use std::collections::BTreeSet;
use std::fs::{self, DirEntry, Metadata};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rustix::fs::Access;

use super::{Pattern, Rule, names};
use crate::paths::{PathExt, SymlinkChain, is_same_name};
use mcpeval_workspace::git::Setting;

/// How deep, and among how many names, links are looked for in a folder of hooks or settings.
const SETTINGS_DEPTH: usize = 32;
const MAX_SETTINGS_NAMES: usize = 20_000;

/// A file's times may be this coarse, and so hide a change that follows another.
const CLOCK_STEP: Duration = Duration::from_millis(20);

/// An inode, and its time of change.
type ChangeStamp = (u64, i64, i64);

/// A path that is protected because a protected name leads there.
#[derive(Clone, Debug)]
pub struct IndirectRule {
    pub pattern: Pattern,
    pub rule: Rule,
    /// The folder that was scanned.
    pub origin: PathBuf,
}

/// What git knows besides a repository's own files.
#[derive(Clone, Debug, Default)]
pub struct GitContext {
    pub home: Option<PathBuf>,
    /// The user's and the system's settings that name files.
    pub settings: Vec<Setting>,
}

#[derive(Debug, Default)]
pub struct Scan {
    pub indirect_rules: Vec<IndirectRule>,
    /// Protected files with a second name, by device and inode.
    pub hard_links: Vec<((u64, u64), Rule)>,
    /// Whether something of the user's could not be read. A command could have closed it, to hide
    /// what it names.
    pub has_unreadable: bool,
    pub(super) origin: PathBuf,
    pub(super) visited: BTreeSet<PathBuf>,
    /// All that was read.
    sources: Vec<(PathBuf, Option<ChangeStamp>)>,
    has_recent_change: bool,
}

impl Scan {
    pub fn new(origin: &Path) -> Self {
        Self { origin: origin.into(), ..Self::default() }
    }

    /// Looks at no more than `limit` entries of the folder, and returns them.
    pub fn folder(&mut self, git: &GitContext, limit: usize) -> Vec<DirEntry> {
        let folder = self.origin.clone();
        let own_name = folder.file_name().unwrap_or_default().as_bytes();
        let entries = self.list(&folder, limit);
        let mut parts_of_bare = 0;
        for entry in &entries {
            let (name, is_folder) = (entry.file_name(), is_folder(entry));
            let name = name.as_bytes();
            if let Some((rule, _)) = names::rule(own_name, name, is_folder) {
                if rule != Rule::Secret || !entry.path().join("pyvenv.cfg").exists() {
                    self.protected(&entry.path(), rule);
                }
            } else if is_same_name(name, ".git") {
                self.working_tree(&folder, git);
            } else if let Some(special) = names::as_protected_parent(name) {
                self.track(&entry.path());
                for (inner, rule) in names::names_under(special) {
                    match is_folder {
                        true => self.protected(&entry.path().join(inner), rule),
                        false => self.protect_target(&entry.path().join(inner), rule),
                    }
                }
            }
            parts_of_bare += usize::from(matches!(name, b"objects" | b"refs"));
        }
        if parts_of_bare == 2 && !is_same_name(own_name, ".git") {
            self.git_folder(&folder, &folder, git);
        }
        entries
    }

    /// Whether the scan of a folder looks at such an entry of it.
    pub fn may_read(entry: &Path) -> bool {
        let [name, folder] = [Some(entry), entry.parent()]
            .map(|it| it.and_then(Path::file_name).unwrap_or_default().as_bytes());
        names::rule(folder, name, false).is_some()
            || names::as_protected_parent(name).is_some()
            || is_same_name(name, ".git")
            || matches!(name, b"objects" | b"refs")
    }

    /// The files and folders that were read, or looked for.
    pub fn sources(&self) -> impl Iterator<Item = &Path> {
        self.sources.iter().map(|(path, _)| path.as_path())
    }

    /// Whether a new scan would find the same.
    pub fn is_current(&self) -> bool {
        !self.has_recent_change
            && self.sources.iter().all(|(path, was)| fs::metadata(path).ok().map(stamp) == *was)
    }

    /// Protects a path that has no rule by its name, and all that it leads to.
    pub fn protect_target(&mut self, path: &Path, rule: Rule) {
        let route = SymlinkChain::follow(path);
        // A link to `/dev/null` switches a file off, and one to the folder above protects nothing.
        let is_apart = |end: &PathBuf| !end.is_under("/dev") && !self.origin.is_under(end);
        let end = route.end.filter(is_apart);
        let is_new = end.as_ref().is_some_and(|end| self.visited.insert(end.clone()));
        for path in end.iter().cloned().chain(route.aliases) {
            self.add(Pattern::literal(path, true), rule);
        }
        if let Some(end) = end.filter(|_| is_new && rule != Rule::NoSymlink) {
            self.protected(&end, rule);
        }
    }

    pub(super) fn add(&mut self, pattern: Pattern, rule: Rule) {
        self.indirect_rules.push(IndirectRule { pattern, rule, origin: self.origin.clone() });
    }

    /// Finds the other names of a path that is protected already.
    pub(super) fn protected(&mut self, top: &Path, rule: Rule) {
        let (mut waiting, mut room) = (vec![(top.to_owned(), SETTINGS_DEPTH)], MAX_SETTINGS_NAMES);
        while let Some((path, depth)) = waiting.pop() {
            let Ok(found) = fs::symlink_metadata(&path) else { continue };
            if found.is_symlink() {
                self.protect_target(&path, rule);
            } else if found.is_file() && found.nlink() > 1 {
                self.hard_links.push(((found.dev(), found.ino()), rule));
            } else if found.is_dir() && depth > 0 {
                let entries = self.list(&path, room);
                room -= entries.len();
                let folder = path.file_name().unwrap_or_default().as_bytes();
                // Only a secret's hard links matter: no file is changed through another name.
                let may_lead = |entry: &&DirEntry| {
                    (rule == Rule::Secret || entry.file_type().is_ok_and(|kind| !kind.is_file()))
                        && !names::holds_checkouts(folder, entry.file_name().as_bytes())
                        && !names::holds_dependencies(entry.file_name().as_bytes())
                };
                waiting.extend(entries.iter().filter(may_lead).map(|it| (it.path(), depth - 1)));
            }
        }
    }

    pub(super) fn list(&mut self, folder: &Path, limit: usize) -> Vec<DirEntry> {
        if !self.track(folder) {
            return Vec::new();
        }
        match fs::read_dir(folder) {
            Ok(entries) => entries.flatten().take(limit).collect(),
            Err(_) => Vec::new(),
        }
    }

    /// Records that the scan depends on this path, and says whether there is anything to read.
    pub(super) fn track(&mut self, path: &Path) -> bool {
        let found = fs::metadata(path).ok();
        self.sources.push((path.into(), found.clone().map(stamp)));
        let Some(found) = found else { return false };
        let changed = Duration::new(found.ctime().unsigned_abs(), found.ctime_nsec() as u32);
        let age = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH + changed);
        self.has_recent_change |= age.is_ok_and(|age| age < CLOCK_STEP);
        let (needed, rights) = match found.is_dir() {
            true => (0o500, Access::READ_OK | Access::EXEC_OK),
            false => (0o400, Access::READ_OK),
        };
        self.has_unreadable |= found.mode() & needed != needed
            && found.uid() == rustix::process::geteuid().as_raw()
            && rustix::fs::accessat(rustix::fs::CWD, path, rights, rustix::fs::AtFlags::EACCESS)
                .is_err();
        true
    }
}

pub(super) fn is_folder(entry: &DirEntry) -> bool {
    entry.file_type().is_ok_and(|kind| kind.is_dir())
}

fn stamp(found: Metadata) -> ChangeStamp {
    (found.ino(), found.ctime(), found.ctime_nsec())
}
