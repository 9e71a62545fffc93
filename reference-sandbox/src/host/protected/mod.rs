//! Finds the paths that stay closed or read-only although a grant holds them.

mod names;
mod repositories;
mod route;
mod search;

use std::collections::BTreeSet;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{self, Path, PathBuf};

use rustix::fs::Access;

pub use self::names::is_secret;
use self::route::Route;
use self::search::Search;
use super::git::Repository;
use crate::error::{Attempt, Result};
use crate::placeholder::{self, Shape};
use crate::policy::Policy;
use crate::within::Within;

/// Each costs a mount, and the kernel allows 100,000.
pub const MAX_PATHS: usize = 20_000;

#[derive(Debug, Default)]
pub struct Protections {
    pub paths: Vec<Protected>,
    /// Placeholders that a killed run may have left.
    pub leftovers: Vec<PathBuf>,
    /// Whether the search gave up.
    pub is_partial: bool,
    /// A folder of the user's that cannot be searched. A command could have closed it, to hide
    /// what is there from this run.
    pub closed: Option<PathBuf>,
}

#[derive(Clone, Debug)]
pub struct Protected {
    /// Absolute, and free of links. `None` when the way leads to a device or round in a circle.
    pub path: Option<PathBuf>,
    /// Every folder and link on the way. Replacing one would give the name another meaning.
    pub way: Vec<PathBuf>,
    pub rule: Rule,
    /// What holds the place while nothing else does.
    pub shape: Shape,
    /// Whether something other than a placeholder is there.
    pub exists: bool,
    /// By flag or file, and not by default.
    pub is_asked: bool,
}

/// From the weakest to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rule {
    /// There is no `.git` yet. The command gets one that the host's git does not see.
    NewRepository,
    ReadOnly,
    Deny,
}

impl Protections {
    /// `credentials` are files of toolchains that a wider grant may hold.
    pub fn find(
        policy: &Policy,
        workspace: &Path,
        home: Option<&Path>,
        repository: Option<&Repository>,
        credentials: &[PathBuf],
    ) -> Result<Self> {
        let absolute = |path: &PathBuf| {
            path::absolute(path).to(format_args!("use the path {}", path.display()))
        };
        let mut finder = Finder { home, ..Finder::default() };
        for path in &policy.unprotect {
            finder.lifted.extend(Route::entry(&absolute(path)?));
        }
        for (paths, rule) in [(&policy.deny, Rule::Deny), (&policy.read_only, Rule::ReadOnly)] {
            for path in paths {
                finder.add(&absolute(path)?, rule, Shape::Folder, true);
            }
        }
        // The command could otherwise choose the policy of its next run.
        if let Some(file) = policy.file.as_ref().filter(|file| file.is_file()) {
            finder.protect(&absolute(file)?, Rule::ReadOnly);
        }
        for file in credentials {
            finder.protect(file, Rule::Deny);
        }
        for (name, rule) in names::RESERVED {
            if !names::is_virtual_environment(&workspace.join(name)) {
                finder.protect(&workspace.join(name), *rule);
            }
        }
        if placeholder::lacks_repository(&workspace.join(".git")) {
            finder.protect(&workspace.join(".git"), Rule::NewRepository);
        } else {
            finder.working_tree(workspace);
        }
        // With these, git takes the workspace itself for a git folder.
        let has = |name| workspace.join(name).exists();
        if has("HEAD") && (has("commondir") || (has("objects") && has("refs"))) {
            finder.git_folder(workspace, workspace);
        }
        if let Some(Repository { top, data, .. }) = repository {
            finder.working_tree(top);
            finder.git_folder(&data.path, top);
        }
        finder.search(workspace);
        finder.follow_aliases(workspace);
        finder.found.is_partial |= finder.search.is_spent();
        Ok(finder.found)
    }
}

#[derive(Default)]
struct Finder<'a> {
    home: Option<&'a Path>,
    lifted: Vec<PathBuf>,
    found: Protections,
    search: Search,
    /// Git's folders and files, each with the working tree that it was read for.
    visited: BTreeSet<(PathBuf, PathBuf)>,
}

impl Finder<'_> {
    fn protect(&mut self, path: &Path, rule: Rule) {
        self.add(path, rule, Shape::Folder, false);
    }

    fn add(&mut self, path: &Path, rule: Rule, shape: Shape, is_asked: bool) {
        if !is_asked && self.is_lifted(path) {
            return;
        }
        if !is_asked && self.found.paths.len() >= MAX_PATHS {
            self.found.is_partial = true;
            return;
        }
        let Route { end, way, exists, is_blocked } = Route::to(path);
        // A link to `/dev/null` switches a file off. It does not make the device a secret.
        let is_device =
            |end: &PathBuf| end.metadata().is_ok_and(|at| at.file_type().is_char_device());
        let end = end.filter(|end| is_asked || !is_device(end));
        if let Some(end) = end.as_ref().filter(|_| is_blocked && shape == Shape::EmptyFile) {
            self.note_if_closed(end);
        }
        let rule = if is_blocked { Rule::ReadOnly } else { rule };
        let exists = exists && !end.as_deref().is_some_and(placeholder::is_vacant);
        self.found.paths.push(Protected { path: end, way, rule, shape, exists, is_asked });
    }

    fn note_if_closed(&mut self, folder: &Path) {
        let is_denied = |at: &Protected| {
            at.rule == Rule::Deny
                && at.is_asked
                && at.path.as_ref().is_some_and(|at| folder.lies_in(at))
        };
        let is_open = rustix::fs::access(folder, Access::READ_OK | Access::EXEC_OK).is_ok();
        if folder.is_dir()
            && !is_open
            && route::is_own(folder)
            && !self.found.paths.iter().any(is_denied)
        {
            self.found.closed.get_or_insert(folder.into());
        }
    }

    fn is_lifted(&self, path: &Path) -> bool {
        self.lifted.iter().any(|lifted| path.lies_in(lifted))
    }

    fn search(&mut self, workspace: &Path) {
        let mut walk = self.search.walk(workspace, search::MAX_DEPTH);
        while let Some(folder) = walk.next(&mut self.search) {
            let Some(entries) = folder.entries else {
                self.note_if_closed(&folder.path);
                self.protect(&folder.path, Rule::Deny);
                continue;
            };
            if entries.is_empty() && placeholder::is_vacant(&folder.path) {
                // A killed run may have made the folders above it too.
                let chain = folder.path.ancestors().take_while(|above| *above != workspace);
                self.found.leftovers.extend(chain.map(PathBuf::from));
            }
            for entry in entries {
                let name = entry.file_name();
                if name.eq_ignore_ascii_case(".git") {
                    self.dot_git(&entry.path(), workspace);
                } else if let Some(rule) = names::rule(&folder.path, &name) {
                    self.protect(&entry.path(), rule);
                    if rule == Rule::ReadOnly {
                        walk.enter(&entry, folder.depth);
                    }
                } else if !names::is_generated(&name)
                    && (self.lifted.is_empty() || !self.is_lifted(&entry.path()))
                {
                    walk.enter(&entry, folder.depth);
                }
            }
        }
    }

    /// Protects what a link in a protected folder leads to, as `hooks/pre-commit` often does, and
    /// the other names of a protected file.
    fn follow_aliases(&mut self, workspace: &Path) {
        let mut shared = Vec::new();
        let mut seen = BTreeSet::new();
        let mut next = 0;
        while let Some(Protected { path, rule, is_asked, .. }) = self.found.paths.get(next).cloned()
        {
            next += 1;
            let Some(path) = path.filter(|path| !workspace.lies_in(path)) else { continue };
            // What a link leads to outside is not worth a search that a planted link could aim.
            let is_near = is_asked || path.lies_in(workspace) || path.ends_with("hooks");
            if rule == Rule::NewRepository || !is_near || !seen.insert((path.clone(), rule)) {
                continue;
            }
            let depth = if is_asked { search::MAX_DEPTH } else { search::MAX_SETTINGS_DEPTH };
            for (file, found) in self.search.files(&path, depth) {
                if found.is_symlink() && !is_asked && rule == Rule::ReadOnly {
                    self.protect(&file, rule);
                } else if found.is_file() && found.nlink() > 1 {
                    shared.push(((found.dev(), found.ino()), (rule, is_asked)));
                }
            }
        }
        // Sorted, so that the strongest rule for a file comes last and is kept.
        shared.sort();
        let shared: std::collections::BTreeMap<_, _> = shared.into_iter().collect();
        if !shared.is_empty() {
            for (file, found) in self.search.files(workspace, usize::MAX) {
                if let Some((rule, is_asked)) = shared.get(&(found.dev(), found.ino())) {
                    self.add(&file, *rule, Shape::Folder, *is_asked);
                }
            }
        }
    }
}
