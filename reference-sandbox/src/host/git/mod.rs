//! The repository that the workspace belongs to, whose data may lie outside it.

pub mod settings;

use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::git::index::{Entry, Hash, Index};
use crate::git::{config, pointer};
use crate::paths::{Kind, PathExt, Resolved, open_link_handle};
use crate::rules::names;

/// How many tracked files around the workspace are shown. Each costs a mount, so a larger
/// repository is better opened with `--read`.
const MAX_SIBLINGS: usize = 5000;

#[derive(Debug, Default)]
pub enum Git {
    #[default]
    Absent,
    Found(Repository),
    /// `.git` names this folder, and nothing there vouches for the workspace.
    Unverified(PathBuf),
}

#[derive(Debug)]
pub struct Repository {
    /// The top of the working tree: the workspace, or a folder above it.
    pub top: PathBuf,
    /// The folder with the objects and branches, which holds a linked worktree's own data too.
    pub data: Resolved,
    /// `.git`, where that is a file.
    pub pointer: Option<Resolved>,
    /// Tracked files outside the workspace, which git would otherwise take for deleted. `None` when
    /// there are too many.
    pub siblings: Option<Vec<Sibling>>,
    /// The `.git` files of linked worktrees. Git prunes a worktree whose file it cannot find.
    pub worktrees: Vec<PathBuf>,
}

#[derive(Clone, Debug)]
pub struct Sibling {
    pub path: PathBuf,
    pub view: View,
}

#[derive(Clone, Debug)]
pub enum View {
    /// Unchanged since git stored it, so the command could read it from the repository anyway.
    Contents,
    /// Changed, secret or a submodule.
    NameOnly(Kind),
    Link(PathBuf),
}

impl Git {
    pub fn find(workspace: &Path, homes: &[Resolved]) -> Self {
        // A repository of the whole home holds the home's secrets.
        let holds_home = |path: &Path| homes.iter().any(|home| home.path.is_under(path));
        for top in workspace.ancestors().take_while(|top| !holds_home(top)) {
            let entry = top.join(".git");
            let Some(own) = folder_of(&entry).filter(|own| own.path.join("HEAD").exists()) else {
                continue;
            };
            let user = rustix::process::geteuid().as_raw();
            let is_ours = fs::metadata(&own.path).is_ok_and(|found| found.uid() == user);
            let path = own.path.clone();
            return match Repository::verify(workspace, top, own) {
                Some(found) if is_ours && !holds_home(&found.data.path) => Self::Found(found),
                _ => Self::Unverified(path),
            };
        }
        Self::Absent
    }

    pub fn repository(&self) -> Option<&Repository> {
        match self {
            Self::Found(repository) => Some(repository),
            Self::Absent | Self::Unverified(_) => None,
        }
    }
}

impl Repository {
    /// An earlier command could have written a `.git` file, link or `commondir`, so none of them
    /// is believed: the proof must lie in the folder that would be opened.
    fn verify(workspace: &Path, top: &Path, own: Resolved) -> Option<Self> {
        let leads_to = |path: PathBuf, goal: &Path| path.canonicalize().is_ok_and(|at| at == goal);
        let entry = top.join(".git");
        let shared = own.path.parent().filter(|list| list.ends_with("worktrees"));
        let shared = shared.and_then(Path::parent).filter(|_| own.path.join("gitdir").exists());
        let data = shared.unwrap_or(&own.path).to_owned();
        if !data.join("objects").is_dir() || !data.join("HEAD").is_file() {
            return None;
        }
        let settings = crate::git::read_config(&data.join("config"));
        let value = |section, name| Some(config::last(&settings, section, name)?.value.as_str());
        let index = own.path.join("index");
        let tracked = std::cell::LazyCell::new(|| Index::read(&own.path, Hash::of(&data)));

        let is_verified = if own.path == entry {
            true
        } else if shared.is_some() {
            pointer(&own.path.join("gitdir"), "").is_some_and(|back| leads_to(back, &entry))
        } else if let Some(worktree) = value("core", "worktree") {
            leads_to(data.join(worktree), top)
        } else if index.exists() {
            // A separate git folder does not name its working tree, but its index knows the files.
            tracked
                .iter()
                .any(|file| inspect(top, file.name()).is_some_and(|found| file.is(&found)))
        } else {
            value("core", "bare") == Some("false") && !data.ends_with(".git") && is_unused(&data)
        };
        if !is_verified {
            return None;
        }
        let linked = fs::read_dir(data.join("worktrees")).into_iter().flatten().flatten();
        Some(Self {
            top: top.into(),
            pointer: Resolved::new(&entry).ok().filter(|file| file.kind == Kind::File),
            siblings: match workspace == top {
                true => Some(Vec::new()),
                false => siblings(workspace, top, &tracked),
            },
            worktrees: linked
                .take(MAX_SIBLINGS)
                .filter_map(|worktree| pointer(&worktree.path().join("gitdir"), ""))
                .filter_map(|file| file.canonicalize().ok())
                .filter(|file| file.ends_with(".git"))
                .collect(),
            data: Resolved { path: data, ..own },
        })
    }
}

/// The folder that a `.git` entry is, links to or names.
fn folder_of(entry: &Path) -> Option<Resolved> {
    let named = pointer(entry, "gitdir: ");
    Resolved::new(named.as_deref().unwrap_or(entry)).ok().filter(|own| own.kind == Kind::Folder)
}

fn is_unused(data: &Path) -> bool {
    let is_empty = |folder: PathBuf| fs::read_dir(folder).is_ok_and(|mut all| all.next().is_none());
    fs::read_dir(data.join("objects")).is_ok_and(|all| all.flatten().all(|at| is_empty(at.path())))
}

/// Follows no link, which could lead into another working tree.
fn inspect(top: &Path, name: &Path) -> Option<fs::Metadata> {
    open_link_handle(&top.join(name)).ok()?.metadata().ok()
}

fn siblings(workspace: &Path, top: &Path, tracked: &[Entry]) -> Option<Vec<Sibling>> {
    let inside = workspace.strip_prefix(top).ok()?;
    let mut outside: Vec<&Entry> =
        tracked.iter().filter(|file| !file.name().starts_with(inside)).collect();
    // One guess at each file's numbers.
    outside.sort_by_key(|file| file.name());
    outside.dedup_by_key(|file| file.name());
    let sibling = |file: &&Entry| {
        let (path, found) = (top.join(file.name()), inspect(top, file.name())?);
        let is_open = file.is_unchanged(&found) && !names::is_secret(path.file_name()?.as_bytes());
        let view = match found.file_type() {
            kind if kind.is_dir() && workspace.is_under(&path) => return None,
            kind if kind.is_dir() => View::NameOnly(Kind::Folder),
            kind if kind.is_symlink() && is_open => View::Link(fs::read_link(&path).ok()?),
            kind if kind.is_file() && is_open => View::Contents,
            _ => View::NameOnly(Kind::File),
        };
        Some(Sibling { path, view })
    };
    (outside.len() <= MAX_SIBLINGS).then(|| outside.iter().filter_map(sibling).collect())
}
