//! The paths that are denied, read-only or protected by default inside a wider grant.

use std::path::{Path, PathBuf};

use super::files::{Access, Entry, Files, Source, TEMPORARY};
use crate::error::{Error, Result};
use crate::host::Host;
use crate::host::git::View;
use crate::paths::{Kind, PathExt};
use crate::rules::{GitContext, IndirectRule, Pattern};

/// Folders of the home in which many programs keep their caches.
const SHARED: &[&str] = &["", ".cache", ".config", ".local", ".local/share", ".local/state"];

/// Go keeps its downloads here. Other programs' caches are in hidden folders.
const VISIBLE_CACHE: &str = "go";

#[derive(Debug, Default)]
pub struct Protection {
    /// The grants in which the default rules hold. A folder comes before whatever lies in it.
    pub roots: Vec<PathBuf>,
    /// The user's own working trees and git folders, whose hooks and settings cannot be removed.
    pub user_folders: Vec<PathBuf>,
    /// The git folders among those.
    pub git_folders: Vec<PathBuf>,
    pub unprotected: Vec<PathBuf>,
    pub denied: Vec<Pattern>,
    pub read_only: Vec<Pattern>,
    /// Whether the user denied something, which may be a folder or a program.
    pub has_denials: bool,
    /// Denied paths in read-only grants. A mount hides their sizes and names too.
    pub masks: Vec<PathBuf>,
    /// Without namespaces, the working tree around the workspace. Git may read what it has stored.
    pub surrounding_tree: Option<PathBuf>,
    pub indirect_rules: Vec<IndirectRule>,
    pub git: GitContext,
    /// The command's home, if it is thrown away.
    home: Option<PathBuf>,
    /// Folders of the private root that lie above a grant, and so look like the host's.
    surroundings: Vec<PathBuf>,
}

impl Protection {
    /// Also takes away the grants that lie beneath a denied or read-only path.
    pub fn new(host: &Host, files: &mut Files, home: Option<&Path>) -> Result<Self> {
        let (user, workspace) = (&host.protected_paths, &host.workspace.path);
        let is_guarded = |entry: &&Entry| match entry.source {
            Source::Host { kind, .. } => entry.access == Access::Write && kind != Kind::Device,
            _ => entry.source == Source::Overlay,
        };
        let roots = files.entries.iter().filter(is_guarded).map(|it| it.path.clone()).collect();
        for (patterns, is_denied) in [(&user.denied, true), (&user.read_only, false)] {
            for pattern in patterns {
                if is_denied && pattern.matches(workspace) {
                    let cause = format!("cannot deny {pattern}: it holds the workspace");
                    return Err(Error::new(cause).hint("whatever is not granted is closed already"));
                }
                if pattern.base().is_under("/proc") {
                    let cause = format!("cannot protect {pattern}: the sandbox has its own /proc");
                    return Err(Error::new(cause));
                }
                narrow(files, pattern, is_denied);
            }
        }
        let grants = || [workspace].into_iter().chain(host.write.iter().map(|grant| &grant.path));
        let repository = host.git.repository();
        let mut own: Vec<PathBuf> = grants().chain(repository.map(|it| &it.top)).cloned().collect();
        let mut git_folders: Vec<PathBuf> = own.iter().map(|top| top.join(".git")).collect();
        git_folders.extend(repository.map(|it| it.data.path.clone()));
        own.extend(git_folders.clone());

        let is_shared = |folder: &Path| {
            TEMPORARY.iter().any(|it| Path::new(it).is_under(folder))
                || home.is_some_and(|home| SHARED.iter().any(|name| folder == home.join(name)))
        };
        let is_in_temporary = |folder: &&Path| {
            folder.parent().is_some_and(|it| TEMPORARY.iter().any(|top| it == Path::new(top)))
        };
        let near = workspace.parent().into_iter().chain(repository.map(|it| it.top.as_path()));
        let far = grants().filter_map(|grant| grant.ancestors().find(is_in_temporary));
        let surroundings = near.chain(far).filter(|it| host.has_namespaces() && !is_shared(it));

        let can_mask = |path: &&PathBuf| {
            host.has_namespaces() && files.showing(path).is_some_and(|it| it.access == Access::Read)
        };
        let mut masks: Vec<PathBuf> = user.present.iter().filter(can_mask).cloned().collect();
        masks.sort();
        masks.dedup_by(|inner, outer| inner.is_under(outer));
        let withheld = user.withheld.iter().map(|file| Pattern::literal(file.clone(), false));
        Ok(Self {
            roots,
            user_folders: own,
            git_folders,
            unprotected: user.unprotected.clone(),
            denied: user.denied.iter().cloned().chain(withheld).collect(),
            read_only: user.read_only.clone(),
            has_denials: !user.denied.is_empty(),
            masks,
            surrounding_tree: repository
                .map(|it| it.top.clone())
                .filter(|top| top != workspace && !host.has_namespaces()),
            indirect_rules: user.indirect_rules.clone(),
            git: user.git.clone(),
            home: home.map(Into::into),
            surroundings: surroundings.map(Into::into).collect(),
        })
    }

    pub fn is_unprotected(&self, path: &Path) -> bool {
        self.unprotected.iter().any(|unprotected| path.is_under(unprotected))
    }

    /// Whether any rule holds anywhere that the command can write.
    pub fn has_rules(&self) -> bool {
        self.has_denials
            || !self.read_only.is_empty()
            || !self.roots.iter().all(|root| self.is_unprotected(root))
    }

    /// Whether a write to this path would be thrown away, although the path does not look
    /// temporary.
    pub fn is_discarded_unexpectedly(&self, path: &Path) -> bool {
        let mut around = self.surroundings.iter().filter(|folder| path.is_under(folder));
        let in_home = self.home.as_ref().and_then(|it| Some((it, path.strip_prefix(it).ok()?)));
        let Some((home, rest)) = in_home else { return around.next().is_some() };
        let is_cache = rest
            .iter()
            .next()
            .is_none_or(|name| name.as_encoded_bytes().starts_with(b".") || name == VISIBLE_CACHE);
        !is_cache || around.any(|folder| folder.is_under(home))
    }
}

fn narrow(Files { entries, siblings, .. }: &mut Files, pattern: &Pattern, is_denied: bool) {
    let is_beneath = |entry: &Entry| entry.is_from_host() && pattern.matches(&entry.path);
    if is_denied {
        entries.retain(|entry| !is_beneath(entry));
        for file in siblings.iter_mut().filter(|file| pattern.matches(&file.path)) {
            if matches!(file.view, View::Contents) {
                file.view = View::NameOnly(Kind::File);
            }
        }
    }
    for entry in entries.iter_mut().filter(|entry| is_beneath(entry)) {
        entry.access = Access::Read;
        if matches!(entry.source, Source::Overlay | Source::Cache) {
            entry.source = Source::Host { path: entry.path.clone(), kind: Kind::Folder };
        }
    }
}
