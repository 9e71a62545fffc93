//! Where the agent works, and the policy's lists of paths.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use firewall_base::glob::{is_pattern, matches};
use firewall_base::paths::resolve;

use super::services::ServiceEntry;
use crate::call_context::{CallContext, ContextKey};

/// For a call whose context does not say, such as one of a policy's own tests.
const NOMINAL_WORKSPACE: &str = "/nominal/workspace";
const NOMINAL_HOME: &str = "/nominal/home";

/// Where the agent works, as a call's context spells it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Folders {
    cwd: PathBuf,
    workspace: PathBuf,
    home: PathBuf,
    /// The firewall's policies and state.
    own: Vec<PathBuf>,
}

/// The same, with links followed.
pub struct ResolvedFolders {
    pub cwd: PathBuf,
    pub workspace: PathBuf,
    pub home: PathBuf,
    /// The firewall's policy, state and program.
    pub own: Vec<PathBuf>,
}

/// A policy's `coding` section.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct CodingLists {
    pub protected: PathPatterns,
    pub credentials: PathPatterns,
    pub disposable: PathPatterns,
    pub generated: PathPatterns,
    pub generated_if_ignored: PathPatterns,
    /// Each is a host, and perhaps the start of a path.
    pub registries: Vec<String>,
    pub services: Vec<ServiceEntry>,
}

/// Patterns that cover a path and all beneath it, in any letter case. The last that fits decides.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct PathPatterns(Vec<Pattern>);

#[derive(Clone, Serialize, Deserialize)]
struct Pattern {
    anchor: Anchor,
    parts: Vec<String>,
    is_exception: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
enum Anchor {
    Root,
    Home,
    Workspace,
    Anywhere,
}

impl Folders {
    pub fn of(context: &CallContext) -> Self {
        let cwd = context.path(ContextKey::Cwd);
        let workspace =
            context.path(ContextKey::Workspace).or(cwd).unwrap_or(Path::new(NOMINAL_WORKSPACE));
        let own = [ContextKey::Policy, ContextKey::State].map(|key| context.path(key));
        let own = own.into_iter().flatten().map(PathBuf::from);
        Self {
            cwd: cwd.unwrap_or(workspace).into(),
            workspace: workspace.into(),
            home: context.path(ContextKey::Home).unwrap_or(Path::new(NOMINAL_HOME)).into(),
            own: own.chain(context.proxy_files.iter().cloned()).collect(),
        }
    }

    pub fn resolve(&self) -> ResolvedFolders {
        let own = self.own.iter().cloned().chain(std::env::current_exe().ok()).collect();
        ResolvedFolders::new(&self.cwd, &self.workspace, &self.home, own)
    }
}

impl ResolvedFolders {
    pub fn new(cwd: &Path, workspace: &Path, home: &Path, own: Vec<PathBuf>) -> Self {
        let real = |path: &Path| resolve(path).unwrap_or_else(|| path.to_owned());
        let own = own.iter().map(|path| real(path)).collect();
        Self { cwd: real(cwd), workspace: real(workspace), home: real(home), own }
    }

    /// Whether it is the workspace, the home, or a folder above either.
    pub fn lies_within(&self, path: &Path) -> bool {
        self.workspace.starts_with(path) || self.home.starts_with(path)
    }
}

impl PathPatterns {
    pub fn add(&mut self, text: &str) -> Result<(), &'static str> {
        let excepted = text.strip_prefix('!');
        let text = excepted.unwrap_or(text);
        let anchors = [("/", Anchor::Root), ("~/", Anchor::Home), ("./", Anchor::Workspace)];
        let anchored =
            anchors.iter().find_map(|(start, it)| Some((*it, text.strip_prefix(start)?)));
        let (anchor, rest) = anchored.unwrap_or((Anchor::Anywhere, text));
        let parts = names(Path::new(rest));
        if parts.is_empty() && anchor == Anchor::Anywhere || text.trim() != text {
            return Err("it is empty or padded");
        }
        if text.starts_with(['$', '~']) && anchor != Anchor::Home || text.contains(['{', '\\']) {
            return Err("variables, braces and backslashes are not expanded");
        }
        if parts.iter().any(|part| part == ".." || part == ".") {
            return Err("it has `.` or `..` in it");
        }
        self.0.push(Pattern { anchor, parts, is_exception: excepted.is_some() });
        Ok(())
    }

    pub fn cover(&self, path: &Path, site: &ResolvedFolders) -> bool {
        self.decide(path, site, |anchor| anchor == Anchor::Anywhere) == Some(true)
    }

    /// As `cover`, but a workspace under `/tmp` is not thereby temporary.
    pub fn cover_apart(&self, path: &Path, site: &ResolvedFolders) -> bool {
        self.decide(path, site, |_| true) == Some(true)
    }

    pub fn except(&self, path: &Path, site: &ResolvedFolders) -> bool {
        self.decide(path, site, |_| true) == Some(false)
    }

    /// `None` if no pattern fits.
    fn decide(
        &self,
        path: &Path,
        site: &ResolvedFolders,
        spares_site: impl Fn(Anchor) -> bool,
    ) -> Option<bool> {
        let all = names(path);
        let shared = path.ancestors().find(|above| site.lies_within(above));
        let shared = shared.map_or(0, |above| names(above).len());
        let fitting = self.0.iter().rfind(|pattern| {
            let least = if spares_site(pattern.anchor) { shared + 1 } else { 0 };
            let mut starts = (least..=all.len()).filter_map(|length| all.get(..length));
            starts.any(|start| pattern.fits(&pattern.parts, start, site))
        });
        fitting.map(|pattern| !pattern.is_exception)
    }

    /// Whether a pattern names something in this folder, at most `depth` levels down.
    pub fn lie_in(&self, folder: &Path, depth: usize, site: &ResolvedFolders) -> bool {
        let all = names(folder);
        self.0.iter().filter(|pattern| !pattern.is_exception).any(|pattern| {
            let lengths = pattern.parts.len().saturating_sub(depth).max(1)..pattern.parts.len();
            let mut starts = lengths.filter_map(|length| pattern.parts.get(..length));
            starts
                .any(|start| !start.iter().any(|it| it == "**") && pattern.fits(start, &all, site))
        })
    }

    /// The paths that the patterns without wildcards name in the workspace and the home.
    pub fn instances(&self, site: &ResolvedFolders) -> Vec<PathBuf> {
        let mut found = Vec::new();
        for pattern in self.0.iter().filter(|pattern| !pattern.is_exception) {
            let rest = pattern.parts.join("/");
            let bases =
                pattern.base(site).map_or(vec![&*site.workspace, &site.home], |it| vec![it]);
            found.extend(bases.iter().filter(|_| !is_pattern(&rest)).map(|base| base.join(&rest)));
        }
        found
    }
}

impl Pattern {
    fn base<'a>(&self, site: &'a ResolvedFolders) -> Option<&'a Path> {
        match self.anchor {
            Anchor::Root => Some(Path::new("/")),
            Anchor::Home => Some(&site.home),
            Anchor::Workspace => Some(&site.workspace),
            Anchor::Anywhere => None,
        }
    }

    fn fits(&self, parts: &[String], path: &[String], site: &ResolvedFolders) -> bool {
        if parts.last().zip(path.last()).is_some_and(|(part, name)| !matches(part, name)) {
            return false;
        }
        match self.base(site) {
            Some(base) => path.strip_prefix(&*names(base)).is_some_and(|rest| fit(parts, rest)),
            None => (0..path.len()).filter_map(|at| path.get(at..)).any(|end| fit(parts, end)),
        }
    }
}

fn fit(parts: &[String], path: &[String]) -> bool {
    match (parts.split_first(), path.split_first()) {
        (Some((part, rest)), _) if part == "**" => {
            (0..=path.len()).filter_map(|at| path.get(at..)).any(|end| fit(rest, end))
        }
        (Some((part, rest)), Some((name, deeper))) => matches(part, name) && fit(rest, deeper),
        (part, name) => part.is_none() && name.is_none(),
    }
}

fn names(path: &Path) -> Vec<String> {
    let names = path.iter().filter(|name| *name != "/");
    names.map(|name| name.to_string_lossy().to_lowercase()).collect()
}
