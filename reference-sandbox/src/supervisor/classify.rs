//! Collects every rule that applies to one resolved path.

use std::ffi::OsStr;
use std::fs::Metadata;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use super::Supervisor;
use super::git::{Format, GitFile};
use super::lookup::identity;
use super::scan_cache::MAX_SEARCHED_NAMES;
use super::warnings::Warning;
use crate::paths::PathExt;
use crate::plan::files::Source;
use crate::rules::{IndirectRule, Pattern, Progress, Rule, names};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Zone {
    /// Landlock or a read-only mount keeps it from change, or it is a device.
    #[default]
    Outside,
    Writable,
    /// It is thrown away at the end, and nobody would expect that.
    Discarded,
}

#[derive(Default)]
pub struct Classification<'a> {
    pub zone: Zone,
    /// The widest grant around it that the host can reach. Git's files are checked in there.
    pub root: Option<&'a Path>,
    pub is_unprotected: bool,
    pub is_denied: bool,
    pub is_read_only: bool,
    /// Whether a rule may be hidden in something that cannot be read.
    pub has_unreadable: bool,
    pub rule: Option<Rule>,
    /// Whether its name is one that holds tokens, even where a stronger rule is in force.
    pub may_hold_tokens: bool,
    /// Whether the rule comes from the top of the user's own tree, and not from a nested one.
    pub is_top_level: bool,
    /// Whether the rule is that of the path's last name.
    pub is_by_last_name: bool,
    /// Whether it is in a folder of downloaded packages.
    pub is_in_package: bool,
    pub git_file: Option<GitFile>,
}

impl Classification<'_> {
    pub fn is_protected(&self) -> bool {
        self.is_denied || self.is_read_only || self.rule.is_some() || self.git_file.is_some()
    }

    /// The format that it is checked in, if it is one of git's checked files.
    pub fn format(&self) -> Option<Format> {
        self.git_file.as_ref()?.format()
    }
}

impl<'a> Supervisor<'a> {
    /// For a name, whatever is there.
    pub(super) fn classify(&mut self, path: &Path, is_folder: bool) -> Classification<'a> {
        self.classify_with(path, is_folder, None)
    }

    /// For a name whose file, if it has one, is about to be moved, replaced or removed.
    pub(super) fn classify_entry(&mut self, path: &Path, is_folder: bool) -> Classification<'a> {
        self.classify_with(path, is_folder, path.symlink_metadata().ok().as_ref())
    }

    fn classify_with(
        &mut self,
        path: &Path,
        is_folder: bool,
        file: Option<&Metadata>,
    ) -> Classification<'a> {
        let protection = &self.plan.protection;
        let entry = self.plan.files.holding(path);
        let is_beside = entry.is_none()
            && protection.surrounding_tree.as_ref().is_some_and(|it| path.is_under(it));
        let mut class = Classification {
            zone: match entry.filter(|entry| entry.is_writable_data()).map(|entry| &entry.source) {
                None => Zone::Outside,
                Some(Source::Scratch) if protection.is_discarded_unexpectedly(path) => {
                    Zone::Discarded
                }
                Some(_) => Zone::Writable,
            },
            root: self.root(path),
            is_denied: is_beside || protection.denied.iter().any(|pattern| pattern.matches(path)),
            is_read_only: protection.read_only.iter().any(|pattern| pattern.matches(path)),
            ..Classification::default()
        };
        let Some(root) = class.root else { return class };
        class.is_unprotected = protection.is_unprotected(path);
        if class.is_unprotected {
            return class;
        }
        class.git_file = self.git_file(root, path);
        if !self.has_name_rules(root) {
            return class;
        }
        self.judge_names(root, path, is_folder, &mut class);
        let top = protection.user_folders.iter().filter(|top| root.is_under(top)).min();
        let top = top.map_or(root, |it| it);
        if !self.is_gits_bookkeeping(path) {
            self.scans.catch_up(protection);
            self.scans.before_use(path, file);
            for tree in [&self.plan.workspace, root, top] {
                if !self.scans.search(tree, protection, MAX_SEARCHED_NAMES) {
                    self.warnings.warn_once(Warning::SearchCutShort, tree, "");
                    class.has_unreadable = true;
                }
            }
        }
        if self.scans.lacks_watches() {
            self.warnings.warn_once(Warning::TooFewWatches, top, "");
        }
        class.has_unreadable |= self.scans.refresh(top, path, &protection.git);
        for indirect in self
            .indirect_rules()
            .filter(|it| it.rule != Rule::NoSymlink && it.pattern.matches(path))
        {
            class.rule = class.rule.max(Some(indirect.rule));
            class.is_top_level |= protection.user_folders.contains(&indirect.origin);
            class.is_in_package &=
                indirect.origin.iter().any(|it| names::holds_dependencies(it.as_bytes()));
        }
        // The host may yet give a protected file another name.
        if let Some(file) = file.filter(|it| !it.is_dir() && !class.is_protected()) {
            self.scans.note_used(file);
        }
        class
    }

    /// For a file that is about to be opened or changed. It may be a hard link to a protected one.
    pub(super) fn classify_file(&mut self, path: &Path, file: &Metadata) -> Classification<'a> {
        let mut class = self.classify_with(path, file.is_dir(), Some(file));
        if file.is_file() && file.nlink() > 1 && class.root.is_some() {
            class.is_denied |= self.scans.is_denied_hard_link(identity(file));
            let rule = self.scans.hard_link_rule(identity(file)).filter(|_| !class.is_unprotected);
            class.rule = class.rule.max(rule);
        }
        class
    }

    /// Whether the default rules by name hold in this root. The scratch folder has only git's.
    pub(super) fn has_name_rules(&self, root: &Path) -> bool {
        self.plan.host_scratch.as_deref() != Some(root)
    }

    /// Whether it is what `git status` opens, which need not wait for the search for links.
    fn is_gits_bookkeeping(&self, path: &Path) -> bool {
        let names = [".git", ".gitignore", ".gitattributes", ".gitmodules"];
        let mut in_git =
            self.plan.protection.git_folders.iter().flat_map(|it| path.strip_prefix(it));
        in_git.any(|rest| rest.iter().next().is_none_or(is_gits_own))
            || (names.iter().any(|name| path.ends_with(name)) && path.is_file())
    }

    pub(super) fn root(&self, path: &Path) -> Option<&'a Path> {
        let mut roots = self.plan.protection.roots.iter().chain(&self.plan.host_scratch);
        roots.find(|root| path.is_under(root)).map(|root| root.as_path())
    }

    pub(super) fn indirect_rules(&self) -> impl Iterator<Item = &IndirectRule> {
        self.plan.protection.indirect_rules.iter().chain(self.scans.indirect_rules())
    }

    /// Whether a symbolic link here would make a protected path lead somewhere else.
    pub(super) fn would_redirect(&self, path: &Path, class: &Classification<'_>) -> bool {
        let protection = &self.plan.protection;
        let mut asked = protection.denied.iter().chain(&protection.read_only);
        let is_at_or_above = |pattern: &Pattern| {
            pattern.progress(path) != Progress::Elsewhere
                && !path.parent().is_some_and(|it| pattern.matches(it))
        };
        let blocks = |indirect: &IndirectRule| match indirect.rule {
            Rule::NoSymlink => is_at_or_above(&indirect.pattern),
            _ => indirect.pattern.passes_through(path),
        };
        let name = path.file_name().unwrap_or_default().as_bytes();
        let has_rules =
            !class.is_unprotected && class.root.is_some_and(|root| self.has_name_rules(root));
        asked.any(|pattern| pattern.passes_through(path))
            || (has_rules
                && (names::as_protected_parent(name).is_some()
                    || self.indirect_rules().any(blocks)))
    }

    fn judge_names(
        &mut self,
        root: &Path,
        path: &Path,
        is_folder: bool,
        class: &mut Classification<'_>,
    ) {
        let whole = path.as_os_str().as_bytes();
        let (above, rest) = whole.split_at(root.as_os_str().len().min(whole.len()));
        let mut folder = root.file_name().unwrap_or_default().as_bytes();
        let (mut end, mut in_git, mut in_refs) = (above.len(), folder == b".git", false);
        for name in rest.split(|byte| *byte == b'/').skip(1) {
            end += 1 + name.len();
            let (here, is_last) =
                (Path::new(OsStr::from_bytes(whole.split_at(end).0)), end == whole.len());
            // A branch may be named `prod.env`, though not `.env`.
            let is_branch = in_refs && !name.starts_with(b".");
            let found = names::rule(folder, name, is_folder || !is_last)
                .filter(|(rule, _)| !is_branch || *rule != Rule::Secret);
            match found {
                _ if names::holds_checkouts(folder, name) && class.rule == Some(Rule::Settings) => {
                    (class.rule, class.is_top_level) = (None, false);
                }
                Some((Rule::Secret, _)) if (is_folder || !is_last) && self.is_python_venv(here) => {
                }
                Some((rule, names)) => {
                    let holder = here.ancestors().nth(names).unwrap_or(root);
                    class.is_top_level |=
                        self.plan.protection.user_folders.iter().any(|own| own == holder);
                    class.is_by_last_name = is_last && class.rule.is_none();
                    class.may_hold_tokens |= rule == Rule::Credentials;
                    class.rule = class.rule.max(Some(rule));
                }
                None => {}
            }
            class.is_in_package |=
                class.rule.is_none() && !is_last && names::holds_dependencies(name);
            in_refs |= in_git && matches!(name, b"refs" | b"logs");
            in_git |= name == b".git";
            folder = name;
        }
    }

    /// Whether the folder is a Python virtual environment, for which `.env` is a common name. It
    /// stays one while it is being removed.
    fn is_python_venv(&mut self, folder: &Path) -> bool {
        let Ok(found) = folder.metadata() else { return false };
        if !self.python_venvs.contains(&identity(&found)) && folder.join("pyvenv.cfg").is_file() {
            self.python_venvs.insert(identity(&found));
        }
        self.python_venvs.contains(&identity(&found))
    }
}

/// Whether git itself keeps an entry of this name in its folder. People keep other files there too.
fn is_gits_own(name: &OsStr) -> bool {
    #[rustfmt::skip]
    const STEMS: &[&str] = &[
        "commondir", "config", "gitdir", "index", "info", "logs", "modules", "objects", "packed-refs",
        "refs", "reftable", "shallow", "sharedindex", "worktrees",
    ];
    let stem = Path::new(name).file_stem().and_then(OsStr::to_str).unwrap_or_default();
    stem.ends_with("HEAD") || STEMS.contains(&stem)
}
