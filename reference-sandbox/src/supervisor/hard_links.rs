//! Copies a file before it is changed, if it has a hard link where the command may not write.

use std::collections::{BTreeSet, HashMap};
use std::fs::{self, FileTimes, Metadata};
use std::io;
use std::os::unix::fs::{DirEntryExt, MetadataExt};
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, Mode, OFlags};

use super::Supervisor;
use super::classify::Classification;
use super::lookup::{Entry, ResolvedFile, identity, path_to};
use super::warnings::Warning;
use crate::locked_dir;
use crate::paths::open_handle;

/// How many names of a grant are searched. A hard link that is not found counts as one outside.
const MAX_NAMES: usize = 100_000;

#[derive(Default)]
pub struct HardLinks {
    /// By inode, the names that files have been seen under. Each is checked before it counts.
    names: HashMap<u64, BTreeSet<PathBuf>>,
    searched: Vec<PathBuf>,
}

impl HardLinks {
    pub fn note(&mut self, file: &Metadata, names: [PathBuf; 2]) {
        if self.names.len() >= MAX_NAMES {
            *self = Self::default();
        }
        self.names.entry(file.ino()).or_default().extend(names);
    }

    /// The names that are known to lead to the file, besides `path`.
    pub fn other_names(&self, path: &Path, file: &Metadata) -> Vec<PathBuf> {
        let leads_to_it = |name: &&PathBuf| {
            let found = open_handle(name).and_then(|it| it.metadata());
            *name != path && found.is_ok_and(|it| identity(&it) == identity(file))
        };
        let others = self.names.get(&file.ino()).into_iter().flatten().filter(leads_to_it);
        others.cloned().collect()
    }

    /// Finds the hard links in a grant. It runs once, when the command first changes a file that
    /// has several names.
    fn search(&mut self, root: &Path) {
        self.searched.push(root.into());
        let (mut waiting, mut seen) = (vec![root.to_owned()], HashMap::new());
        while let Some(folder) = waiting.pop().filter(|_| seen.len() < MAX_NAMES) {
            for entry in fs::read_dir(folder).into_iter().flatten().flatten().take(MAX_NAMES) {
                waiting.extend(entry.file_type().is_ok_and(|it| it.is_dir()).then(|| entry.path()));
                if let Some(other) = seen.insert(entry.ino(), entry.path()) {
                    self.names.entry(entry.ino()).or_default().extend([other, entry.path()]);
                }
            }
        }
    }
}

impl Supervisor<'_> {
    /// Puts a copy in the place of a file that has a name where it may not be changed, and says
    /// whether it did.
    pub(super) fn detach(
        &mut self,
        found: &mut ResolvedFile,
        class: &Classification<'_>,
    ) -> io::Result<bool> {
        let is_granted_whole = |root: &&Path| *root != found.name && self.has_name_rules(root);
        let Some(root) = class.root.filter(is_granted_whole).filter(|_| found.status.is_file())
        else {
            return Ok(false);
        };
        let names = self.names_of(root, &found.name, &found.status);
        let free = names.iter().filter(|name| !self.classify(name, false).is_protected());
        if free.count() as u64 >= found.status.nlink() {
            return Ok(false);
        }
        let (entry, spare) = (Entry::at(&found.name)?, format!(".{}", locked_dir::unique_name()));
        let mut original = self.proc.reopen(&found.handle, OFlags::RDONLY)?;
        let flags = OFlags::WRONLY | OFlags::CLOEXEC;
        let unnamed = rustix::fs::openat(
            &entry.folder,
            ".",
            flags | OFlags::TMPFILE,
            Mode::RUSR | Mode::WUSR,
        );
        let mut copy = fs::File::from(unnamed?);
        io::copy(&mut original, &mut copy)?;
        copy.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(
            found.status.mode() & 0o777,
        ))?;
        copy.set_times(FileTimes::new().set_modified(found.status.modified()?))?;
        rustix::fs::linkat(
            rustix::fs::CWD,
            path_to(&copy),
            &entry.folder,
            &spare,
            AtFlags::SYMLINK_FOLLOW,
        )?;
        if let Err(cause) = rustix::fs::renameat(&entry.folder, &spare, &entry.folder, &entry.name)
        {
            let _ = rustix::fs::unlinkat(&entry.folder, &spare, AtFlags::empty());
            return Err(cause.into());
        }
        // Nobody minds whether an object of git's or a package's file is still shared.
        if !class.is_in_package && !super::git::is_in_data(root, &found.name) {
            self.warnings.warn_once(Warning::HardLinkCopied, &found.name, "");
        }
        self.scans.note_made(copy.metadata());
        (found.status, found.handle) = (copy.metadata()?, copy);
        Ok(true)
    }

    /// The names that a file has in its grant.
    fn names_of(&mut self, root: &Path, path: &Path, file: &Metadata) -> Vec<PathBuf> {
        let is_searched = self.hard_links.searched.iter().any(|it| it == root);
        if !is_searched && self.hard_links.other_names(path, file).len() as u64 + 1 < file.nlink() {
            self.hard_links.search(root);
        }
        [self.hard_links.other_names(path, file), vec![path.into()]].concat()
    }
}
