//! The file system as the call would have left it so far: its own changes, laid over the real disk.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use firewall_base::paths::{resolve, without_dots};

use super::scope::Scope;
use crate::disk::read::small_text;
use crate::text::Text;

const MAX_PATH_BYTES: usize = 4096;
const MAX_PATH_DEPTH: usize = 64;

#[derive(Default)]
pub struct FileSystem {
    /// The content of each file that the call has written.
    pub files: BTreeMap<PathBuf, Text>,
    /// The links that it has made, with their targets.
    pub links: BTreeMap<PathBuf, PathBuf>,
    /// Copies of programs and links to them, with the programs' original names.
    pub renamed_programs: BTreeMap<PathBuf, Text>,
    pub new_folders: BTreeSet<PathBuf>,
    pub move_sources: BTreeSet<PathBuf>,
    pub move_targets: BTreeSet<PathBuf>,
    /// The targets of those moves that carried work with no other copy.
    pub moved_work: BTreeSet<PathBuf>,
    /// Files that now have a copy elsewhere.
    pub backed_up: BTreeSet<PathBuf>,
    /// Files that were named to a program whose output was captured, and so may have been read.
    pub possibly_read: BTreeSet<PathBuf>,
    /// The known content of the real files that were read.
    pub read_contents: BTreeMap<PathBuf, Text>,
    /// The code that is being walked runs only if these do not exist.
    pub assumed_absent: Vec<PathBuf>,
    /// The policy's protected paths that exist on the real disk. They are looked for only once.
    pub protected_on_disk: OnceCell<Vec<PathBuf>>,
}

impl FileSystem {
    /// The absolute path, with the links in its folders followed, but not one in its last name.
    pub fn path(&self, text: &Text, scope: &Scope) -> PathBuf {
        let cwd = scope.cwd.to_path();
        let mut path = cwd.join(text.to_path());
        for (link, target) in [("/proc/self/cwd", &*cwd), ("/proc/self/root", Path::new("/"))] {
            path = path.strip_prefix(link).map_or(path.clone(), |rest| target.join(rest));
        }
        if is_too_long(&path) {
            path = without_dots(&path);
            if is_too_long(&path) {
                return cwd.join(Text::unknown().to_path());
            }
        }
        let is_folder = text.ends_with("/") || text.ends_with("/.");
        match path.parent().zip(path.file_name()).filter(|_| !is_folder) {
            Some((parent, name)) => self.follow_links(parent).join(name),
            None => self.follow_links(&path),
        }
    }

    /// The absolute path, with every link followed.
    pub fn real_path(&self, text: &Text, scope: &Scope) -> PathBuf {
        self.follow_links(&self.path(text, scope))
    }

    pub fn follow_links(&self, path: &Path) -> PathBuf {
        let real = |path: &Path| resolve(path).unwrap_or_else(|| without_dots(path));
        let through = |path: PathBuf, (link, target): (&PathBuf, &PathBuf)| {
            path.strip_prefix(link).map_or(path.clone(), |rest| real(&target.join(rest)))
        };
        // Twice, since one new link may lead to another.
        self.links.iter().chain(&self.links).fold(real(path), through)
    }

    /// What the call wrote there. A file in a copied folder has the folder's secrets.
    pub fn written(&self, path: &Path) -> Option<Text> {
        let path = self.follow_links(path);
        let above = path.ancestors().skip(1).find_map(|folder| self.files.get(folder));
        self.files.get(&path).cloned().or(above.filter(|it| it.has_secret()).map(Text::derived))
    }

    /// What the call wrote there, or else the content of a small text file on disk.
    pub fn content(&self, path: &Path) -> Option<Text> {
        self.written(path).or_else(|| small_text(path).map(Text::from))
    }

    pub fn is_folder(&self, text: &Text, scope: &Scope) -> bool {
        let path = self.path(text, scope);
        text.ends_with("/") || path.is_dir() || self.new_folders.contains(&path)
    }

    pub fn is_in_new_folder(&self, path: &Path) -> bool {
        self.new_folders.iter().any(|new| path.starts_with(new))
    }
}

fn is_too_long(path: &Path) -> bool {
    path.as_os_str().len() > MAX_PATH_BYTES || path.iter().count() > MAX_PATH_DEPTH
}
