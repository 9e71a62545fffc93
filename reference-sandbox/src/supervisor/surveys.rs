//! Keeps the surveys of the folders above each path that the command touches up to date.
//!
//! A survey may be some milliseconds old. That gives the command nothing: what a new link or
//! setting leads to was an ordinary file until then.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::Identity;
use crate::rules::{GitContext, Lead, Rule, Survey, names};
use crate::within::Within;

/// A survey is checked at most this often, and repeated only after this many times its own cost.
const CHECK_EVERY: Duration = Duration::from_millis(1);
const REST: u32 = 50;

const MAX_FOLDERS: usize = 100_000;

/// A link in a subproject may lead up and aside, so at the first access to a grant the folders
/// nearest its top are surveyed too.
const NEAR_DEPTH: usize = 2;
const NEAR_FOLDERS: usize = 48;
const NEAR_NAMES: usize = 1000;

#[derive(Default)]
pub struct Surveys {
    folders: HashMap<OsString, Kept>,
    /// By the folder that they were found from. They outlast its survey.
    leads: BTreeMap<PathBuf, Vec<Lead>>,
    twins: HashMap<Identity, Rule>,
    entered: Vec<PathBuf>,
}

struct Kept {
    survey: Survey,
    due: Instant,
}

impl Surveys {
    /// Covers the folders above `path`, up to `top`. Says whether one of them hides something.
    pub fn refresh(&mut self, top: &Path, path: &Path, git: &GitContext) -> bool {
        if !self.entered.iter().any(|known| known.as_os_str() == top.as_os_str()) {
            self.entered.push(top.into());
            self.survey_near(top, git);
        }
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

    /// For a folder that has been moved or removed.
    pub fn forget(&mut self, folder: &Path) {
        self.folders.remove(folder.as_os_str());
        self.leads.retain(|origin, _| !origin.lies_in(folder));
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
        self.twins.extend(survey.twins.drain(..));
        if survey.is_blind {
            return;
        }
        match std::mem::take(&mut survey.leads) {
            leads if leads.is_empty() => self.leads.remove(folder),
            leads => self.leads.insert(folder.into(), leads),
        };
    }

    fn survey_near(&mut self, top: &Path, git: &GitContext) {
        let (mut folders, mut room, mut next) = (vec![(top.to_owned(), 0)], NEAR_NAMES, 0);
        while let Some((folder, depth)) = folders.get(next).filter(|_| room > 0).cloned() {
            let mut survey = Survey::new(&folder);
            let entries = survey.folder(git, room);
            self.keep_findings(&folder, &mut survey);
            (room, next) = (room - entries.len(), next + 1);
            for entry in entries.iter().filter(|_| depth < NEAR_DEPTH) {
                let name = entry.file_name();
                let is_own = !name.as_bytes().starts_with(b".")
                    && !names::holds_dependencies(name.as_bytes());
                if is_own
                    && folders.len() < NEAR_FOLDERS
                    && entry.file_type().is_ok_and(|it| it.is_dir())
                {
                    folders.push((entry.path(), depth + 1));
                }
            }
        }
    }
}
