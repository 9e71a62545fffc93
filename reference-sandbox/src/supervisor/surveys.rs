//! Finds what protected names link to, and keeps that up to date.
//!
//! The folders above each path that the command touches are checked at each access. The whole tree
//! is searched when the command first touches a file in it, and that access waits.
//!
//! A finding may be out of date for a while. That gives the command nothing: what a new link or
//! setting leads to was an ordinary file until then.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::Identity;
use super::lookup::identity;
use crate::paths::PathExt;
use crate::plan::protection::Protection;
use crate::rules::{GitContext, Lead, Rule, Survey, names};

/// A survey is checked at most this often, and repeated only after this many times its own cost.
const CHECK_EVERY: Duration = Duration::from_millis(1);
const REST: u32 = 50;

const MAX_FOLDERS: usize = 100_000;

/// The same for the search of a whole tree.
const SEARCH_EVERY: Duration = Duration::from_secs(1);
const SEARCH_REST: u32 = 200;

/// The search takes about a second for this many names.
const MAX_SEARCHED_NAMES: usize = 2_000_000;

#[derive(Default)]
pub struct Surveys {
    folders: HashMap<OsString, Kept>,
    /// By the folder that they were found from. They outlast its survey.
    leads: BTreeMap<PathBuf, Vec<Lead>>,
    twins: HashMap<Identity, Rule>,
    denied_twins: HashSet<Identity>,
    /// The folders in which those two kinds of file were found.
    twin_origins: BTreeSet<PathBuf>,
    /// Each tree that has been searched, and when it is due again.
    searched: Vec<(PathBuf, Instant)>,
}

struct Kept {
    survey: Survey,
    due: Instant,
}

impl Surveys {
    /// Covers the folders above `path`, up to `top`. Says whether one of them hides something.
    pub fn refresh(&mut self, top: &Path, path: &Path, git: &GitContext) -> bool {
        let (now, mut is_blind) = (Instant::now(), false);
        let length = top.as_os_str().len();
        for folder in path.ancestors().skip(1).take_while(|it| it.as_os_str().len() >= length) {
            match self.folders.get_mut(folder.as_os_str()) {
                Some(kept) if now < kept.due => is_blind |= kept.survey.is_blind,
                Some(kept) if kept.survey.is_current() => {
                    kept.due = now + CHECK_EVERY.max(now.elapsed() * REST);
                    is_blind |= kept.survey.is_blind;
                }
                _ => is_blind |= self.survey(folder, git),
            }
        }
        is_blind
    }

    /// Searches the tree, unless that was done lately. Fails with the first folder that it left out.
    pub fn search(&mut self, top: &Path, protection: &Protection) -> Result<(), PathBuf> {
        let started = Instant::now();
        let is_it = |known: &Path| known.as_os_str() == top.as_os_str();
        if self.searched.iter().any(|(known, due)| is_it(known) && started < *due) {
            return Ok(());
        }
        let (mut waiting, mut room) = (VecDeque::from([top.to_owned()]), MAX_SEARCHED_NAMES);
        while room > 0 {
            let Some(folder) = waiting.pop_front() else { break };
            if protection.is_lifted(&folder) && !protection.has_denials {
                continue;
            }
            let mut survey = Survey::new(&folder);
            let entries = survey.folder(&protection.git, room);
            if !protection.is_lifted(&folder) {
                self.keep_findings(&folder, &mut survey);
            }
            room -= entries.len();
            for entry in entries {
                if entry.file_type().is_ok_and(|it| it.is_dir()) {
                    let (name, path) = (entry.file_name(), entry.path());
                    let is_skipped = name == ".git"
                        || names::holds_dependencies(name.as_bytes())
                        || protection.roots.contains(&path);
                    waiting.extend((!is_skipped).then_some(path));
                } else if protection.has_denials
                    && protection.denied.iter().any(|pattern| pattern.matches(&entry.path()))
                    && let Some(file) = entry.metadata().ok().filter(|it| it.nlink() > 1)
                {
                    self.denied_twins.insert(identity(&file));
                    self.twin_origins.insert(folder.clone());
                }
            }
        }
        self.searched.retain(|(known, _)| !is_it(known));
        let rest = SEARCH_EVERY.max(started.elapsed() * SEARCH_REST);
        self.searched.push((top.into(), Instant::now() + rest));
        waiting.pop_front().map_or(Ok(()), Err)
    }

    /// Whether a protected name in the folder, at any depth, protects something outside it.
    pub fn has_link_beneath(&self, folder: &Path) -> bool {
        let leads_out = |lead: &Lead| {
            lead.rule != Rule::Unlinked
                && lead.origin.lies_in(folder)
                && lead.pattern.as_literal().is_some_and(|target| !target.lies_in(folder))
        };
        self.leads().any(leads_out) || self.twin_origins.iter().any(|it| it.lies_in(folder))
    }

    /// Whether this is another name for a denied file.
    pub fn is_denied_twin(&self, file: Identity) -> bool {
        self.denied_twins.contains(&file)
    }

    pub fn leads(&self) -> impl Iterator<Item = &Lead> {
        self.leads.values().flatten()
    }

    /// The rule of a protected file that this is another name for.
    pub fn twin(&self, file: Identity) -> Option<Rule> {
        self.twins.get(&file).copied()
    }

    /// For when the command itself has changed what a survey reads.
    pub fn expire(&mut self) {
        self.folders.clear();
    }

    /// For a folder that has been removed. Says whether anything had been found in it.
    pub fn forget(&mut self, folder: &Path) -> bool {
        let before = self.leads.len() + self.twin_origins.len();
        self.folders.remove(folder.as_os_str());
        self.leads.retain(|origin, _| !origin.lies_in(folder));
        self.twin_origins.retain(|origin| !origin.lies_in(folder));
        self.leads.len() + self.twin_origins.len() < before
    }

    /// For the two ends of a folder's move.
    pub fn note_move(&mut self, folders: [&Path; 2]) {
        if folders.map(|folder| self.forget(folder)).contains(&true) {
            self.searched.clear();
        }
        self.expire();
    }

    fn survey(&mut self, folder: &Path, git: &GitContext) -> bool {
        let (started, mut survey) = (Instant::now(), Survey::new(folder));
        survey.folder(git, usize::MAX);
        self.keep_findings(folder, &mut survey);
        if self.folders.len() >= MAX_FOLDERS {
            self.expire();
        }
        let is_blind = survey.is_blind;
        // A command that opens the folder again should not have to wait.
        let rest =
            if is_blind { Duration::ZERO } else { CHECK_EVERY.max(started.elapsed() * REST) };
        self.folders.insert(folder.into(), Kept { survey, due: Instant::now() + rest });
        is_blind
    }

    fn keep_findings(&mut self, folder: &Path, survey: &mut Survey) {
        for (file, rule) in survey.twins.drain(..) {
            self.twins.entry(file).and_modify(|known| *known = rule.max(*known)).or_insert(rule);
            // Any other name of a settings file gets a copy before it is changed.
            self.twin_origins.extend((rule != Rule::Settings).then(|| folder.into()));
        }
        match std::mem::take(&mut survey.leads) {
            // What was found while all could be read is the fuller list.
            _ if survey.is_blind && self.leads.contains_key(folder) => {}
            leads if leads.is_empty() => drop(self.leads.remove(folder)),
            leads => drop(self.leads.insert(folder.into(), leads)),
        }
    }
}
