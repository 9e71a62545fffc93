//! Every rule that holds for one real path.

use std::fs::Metadata;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use super::Supervisor;
use super::git::{Control, Format};
use super::lookup::identity;
use super::notices::Topic;
use crate::paths::PathExt;
use crate::plan::files::Source;
use crate::rules::{Lead, Pattern, Progress, Rule, names};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Zone {
    /// Landlock or a read-only mount keeps it from change, or it is a device.
    #[default]
    Outside,
    Writable,
    /// It is thrown away at the end, and nobody would expect that.
    Vanishing,
}

#[derive(Default)]
pub struct Standing<'a> {
    pub zone: Zone,
    /// The widest grant around it that the host can reach. Git's files are checked in there.
    pub root: Option<&'a Path>,
    pub is_lifted: bool,
    pub is_denied: bool,
    pub is_read_only: bool,
    /// Whether a rule may be hidden in something that cannot be read.
    pub is_blind: bool,
    pub rule: Option<Rule>,
    /// Whether its name is one that holds tokens, even where a stronger rule is in force.
    pub may_hold_tokens: bool,
    /// Whether the rule comes from the top of the user's own tree, and not from a nested one.
    pub is_own: bool,
    /// Whether the rule is that of the path's last name.
    pub is_by_last_name: bool,
    /// Whether it is in a folder of downloaded packages.
    pub is_packaged: bool,
    pub control: Option<Control>,
}

impl Standing<'_> {
    pub fn is_protected(&self) -> bool {
        self.is_denied || self.is_read_only || self.rule.is_some() || self.control.is_some()
    }

    /// The format that it is checked in, if it is one of git's checked files.
    pub fn format(&self) -> Option<Format> {
        self.control.as_ref()?.format()
    }
}

impl<'a> Supervisor<'a> {
    pub(super) fn standing(&mut self, path: &Path, is_folder: bool) -> Standing<'a> {
        let protection = &self.plan.protection;
        let entry = self.plan.files.holding(path);
        let is_beside = entry.is_none()
            && protection.surrounding_tree.as_ref().is_some_and(|it| path.lies_in(it));
        let mut standing = Standing {
            zone: match entry.filter(|entry| entry.holds_data()).map(|entry| &entry.source) {
                None => Zone::Outside,
                Some(Source::Scratch) if protection.would_vanish(path) => Zone::Vanishing,
                Some(_) => Zone::Writable,
            },
            root: self.root(path),
            is_denied: is_beside || protection.denied.iter().any(|pattern| pattern.matches(path)),
            is_read_only: protection.read_only.iter().any(|pattern| pattern.matches(path)),
            ..Standing::default()
        };
        let Some(root) = standing.root else { return standing };
        standing.is_lifted = protection.is_lifted(path);
        if standing.is_lifted {
            return standing;
        }
        standing.control = self.control(root, path);
        if !self.has_name_rules(root) {
            return standing;
        }
        self.judge_names(root, path, is_folder, &mut standing);
        let top = protection.own.iter().filter(|top| root.lies_in(top)).min();
        let top = top.map_or(root, |it| it);
        if !self.is_gits_bookkeeping(path) {
            for tree in [&self.plan.workspace, root, top] {
                if let Err(folder) = self.surveys.search(tree, protection) {
                    self.notices.tell(Topic::SearchCutShort, &folder, "");
                }
            }
        }
        standing.is_blind = self.surveys.refresh(top, path, &protection.git);
        for lead in self.leads().filter(|it| it.rule != Rule::Unlinked && it.pattern.matches(path))
        {
            standing.rule = standing.rule.max(Some(lead.rule));
            standing.is_own |= protection.own.contains(&lead.origin);
            standing.is_packaged &=
                lead.origin.iter().any(|it| names::holds_dependencies(it.as_bytes()));
        }
        standing
    }

    /// Also knows a protected file by its other names.
    pub(super) fn standing_of(&mut self, path: &Path, file: &Metadata) -> Standing<'a> {
        let mut standing = self.standing(path, file.is_dir());
        if file.is_file() && file.nlink() > 1 && standing.root.is_some() {
            standing.is_denied |= self.surveys.is_denied_twin(identity(file));
            let rule = self.surveys.twin(identity(file)).filter(|_| !standing.is_lifted);
            standing.rule = standing.rule.max(rule);
        }
        standing
    }

    /// Whether the default rules by name hold in this root. The scratch folder has only git's.
    pub(super) fn has_name_rules(&self, root: &Path) -> bool {
        self.plan.host_scratch.as_deref() != Some(root)
    }

    /// Whether it is what `git status` opens, which need not wait for the search for links.
    fn is_gits_bookkeeping(&self, path: &Path) -> bool {
        let names = [".git", ".gitignore", ".gitattributes", ".gitmodules"];
        self.plan.protection.git_folders.iter().any(|folder| path.lies_in(folder))
            || (names.iter().any(|name| path.ends_with(name)) && path.is_file())
    }

    pub(super) fn root(&self, path: &Path) -> Option<&'a Path> {
        let mut roots = self.plan.protection.roots.iter().chain(&self.plan.host_scratch);
        roots.find(|root| path.lies_in(root)).map(|root| root.as_path())
    }

    pub(super) fn leads(&self) -> impl Iterator<Item = &Lead> {
        self.plan.protection.leads.iter().chain(self.surveys.leads())
    }

    /// Whether a link here would give protected names another meaning.
    pub(super) fn is_on_the_way(&self, path: &Path, standing: &Standing<'_>) -> bool {
        let protection = &self.plan.protection;
        let mut asked = protection.denied.iter().chain(&protection.read_only);
        let is_at_or_above = |pattern: &Pattern| {
            pattern.progress(path) != Progress::Elsewhere
                && !path.parent().is_some_and(|it| pattern.matches(it))
        };
        let blocks = |lead: &Lead| match lead.rule {
            Rule::Unlinked => is_at_or_above(&lead.pattern),
            _ => lead.pattern.passes_through(path),
        };
        let name = path.file_name().unwrap_or_default().as_bytes();
        let has_rules =
            !standing.is_lifted && standing.root.is_some_and(|root| self.has_name_rules(root));
        asked.any(|pattern| pattern.passes_through(path))
            || (has_rules && (names::as_special_folder(name).is_some() || self.leads().any(blocks)))
    }

    fn judge_names(
        &mut self,
        root: &Path,
        path: &Path,
        is_folder: bool,
        standing: &mut Standing<'_>,
    ) {
        let whole = path.as_os_str().as_bytes();
        let (above, rest) = whole.split_at(root.as_os_str().len().min(whole.len()));
        let mut folder = root.file_name().unwrap_or_default().as_bytes();
        let (mut end, mut in_git, mut in_refs) = (above.len(), folder == b".git", false);
        for name in rest.split(|byte| *byte == b'/').skip(1) {
            end += 1 + name.len();
            let (here, is_last) =
                (Path::new(std::ffi::OsStr::from_bytes(whole.split_at(end).0)), end == whole.len());
            // A branch may be named `prod.env`, though not `.env`.
            let is_branch = in_refs && !name.starts_with(b".");
            let found = names::rule(folder, name, is_folder || !is_last)
                .filter(|(rule, _)| !is_branch || *rule != Rule::Secret);
            match found {
                _ if names::holds_checkouts(folder, name)
                    && standing.rule == Some(Rule::Settings) =>
                {
                    (standing.rule, standing.is_own) = (None, false);
                }
                Some((Rule::Secret, _)) if (is_folder || !is_last) && self.is_environment(here) => {
                }
                Some((rule, names)) => {
                    let holder = here.ancestors().nth(names).unwrap_or(root);
                    standing.is_own |= self.plan.protection.own.iter().any(|own| own == holder);
                    standing.is_by_last_name = is_last && standing.rule.is_none();
                    standing.may_hold_tokens |= rule == Rule::Credentials;
                    standing.rule = standing.rule.max(Some(rule));
                }
                None => {}
            }
            standing.is_packaged |=
                standing.rule.is_none() && !is_last && names::holds_dependencies(name);
            in_refs |= in_git && matches!(name, b"refs" | b"logs");
            in_git |= name == b".git";
            folder = name;
        }
    }

    /// `.env` is also a common name for one of Python's. It stays one while it is being removed.
    fn is_environment(&mut self, folder: &Path) -> bool {
        let Ok(found) = folder.metadata() else { return false };
        if !self.environments.contains(&identity(&found)) && folder.join("pyvenv.cfg").is_file() {
            self.environments.insert(identity(&found));
        }
        self.environments.contains(&identity(&found))
    }
}
