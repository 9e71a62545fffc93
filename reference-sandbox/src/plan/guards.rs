//! The mounts that keep protected paths closed or read-only inside a wider grant.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::files::{Access, Entry, Files, Source};
use crate::error::{Error, Result};
use crate::host::git::View;
use crate::host::protected::{Protected, Rule};
use crate::host::{Host, Kind};
use crate::placeholder::Shape;
use crate::within::Within;

#[derive(Debug, Default)]
pub struct Guards {
    /// A folder comes before whatever lies in it.
    pub covers: Vec<Cover>,
    /// Folders and links that must not be moved or removed, by the grant that holds them.
    pub pins: BTreeMap<PathBuf, BTreeSet<PathBuf>>,
}

#[derive(Debug)]
pub struct Cover {
    pub path: PathBuf,
    pub rule: Rule,
    /// `None` where the command cannot make the path on the host.
    pub placeholder: Option<Shape>,
    pub exists: bool,
    pub is_asked: bool,
}

impl Guards {
    /// Also takes away the grants that lie beneath a protected path.
    pub fn new(host: &Host, files: &mut Files) -> Result<Self> {
        let workspace = &host.workspace.path;
        let mut wanted: Vec<(&Path, &Protected)> = Vec::new();
        for protected in &host.protections.paths {
            let Some(path) = protected.path.as_deref() else { continue };
            let closes_workspace = protected.rule == Rule::Deny && workspace.lies_in(path);
            if protected.is_asked && closes_workspace {
                let cause = format!("cannot deny {}: it holds the workspace", path.display());
                return Err(Error::new(cause).hint("whatever is not granted is closed already"));
            }
            if protected.is_asked && path.lies_in("/proc") {
                let cause =
                    format!("cannot protect {}: the sandbox has its own /proc", path.display());
                return Err(Error::new(cause));
            }
            if protected.is_asked {
                narrow(files, path, protected.rule);
            }
            // A planted link must not close the workspace or the folders above it.
            let is_whole = protected.rule == Rule::ReadOnly && path == workspace;
            if protected.is_asked || is_whole || !workspace.lies_in(path) {
                wanted.push((path, protected));
            }
        }
        wanted.sort_by_key(|(path, protected)| (*path, std::cmp::Reverse(protected.rule)));

        let mut guards = Self::default();
        let mut rules: BTreeMap<&Path, Rule> = BTreeMap::new();
        for (path, protected) in wanted {
            let Some(entry) = files.showing(path) else { continue };
            let &Protected { rule, shape, exists, is_asked, .. } = protected;
            let wider = path.ancestors().filter_map(|above| rules.get(above).copied()).max();
            let reaches_host = entry.changes_host() && wider.is_none();
            let is_needed = match rule {
                _ if wider >= Some(rule) => false,
                // What the command itself makes in an overlay is no secret.
                Rule::Deny => exists || entry.source != Source::Overlay,
                Rule::ReadOnly => {
                    let is_beneath = |at: &Entry| at.changes_host() && at.path.lies_in(path);
                    reaches_host
                        || (is_asked && exists && entry.access == Access::Write)
                        || (exists
                            && !workspace.lies_in(path)
                            && files.entries.iter().any(is_beneath))
                }
                Rule::NewRepository => reaches_host,
            };
            if is_needed {
                let shape = if rule == Rule::NewRepository { Shape::Repository } else { shape };
                let placeholder = (reaches_host && entry.path != path).then_some(shape);
                guards.covers.push(Cover {
                    path: path.into(),
                    rule,
                    placeholder,
                    exists,
                    is_asked,
                });
                rules.insert(path, rule);
            } else if let Some(same) = guards.covers.last_mut().filter(|last| last.path == path) {
                same.is_asked |= is_asked;
            }
        }
        let steps: BTreeSet<&PathBuf> =
            host.protections.paths.iter().flat_map(|protected| &protected.way).collect();
        for step in steps {
            let grant = files.showing(step).filter(|at| at.changes_host() && at.path != *step);
            if let Some(grant) = grant
                && !step.ancestors().any(|above| rules.contains_key(above))
            {
                guards.pins.entry(grant.path.clone()).or_default().insert(step.clone());
            }
        }
        Ok(guards)
    }

    /// What must exist on the host during the run, a folder before whatever lies in it.
    pub fn placeholders(&self) -> Vec<(PathBuf, Shape)> {
        let pins = self.pins.values().flatten().map(|pin| (pin.clone(), Shape::Folder));
        let covers = self.covers.iter().filter_map(|at| Some((at.path.clone(), at.placeholder?)));
        pins.chain(covers).collect::<BTreeMap<_, _>>().into_iter().collect()
    }
}

fn narrow(Files { entries, neighbours, .. }: &mut Files, path: &Path, rule: Rule) {
    let is_beneath = |entry: &Entry| entry.is_from_host() && entry.path.lies_in(path);
    if rule == Rule::Deny {
        entries.retain(|entry| !is_beneath(entry));
        for file in neighbours.iter_mut().filter(|file| file.path.lies_in(path)) {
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
