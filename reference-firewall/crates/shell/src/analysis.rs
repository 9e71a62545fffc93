//! The result of analysing one call.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use firewall_base::clock::Time;
use firewall_protocol::analysis::history::Fact;
use firewall_protocol::analysis::{Effect, Findings};

/// What one call would do.
#[derive(Default)]
pub struct Analysis {
    /// The kinds of risky action that it would take.
    pub effects: BTreeSet<Effect>,
    /// Each program that would run, without its folder, and then its arguments. Unknown text is
    /// `…`.
    pub runs: BTreeSet<Vec<String>>,
    /// The files that it would read.
    pub reads: BTreeSet<PathBuf>,
    /// The part of `reads` that is printed, not only copied or packed.
    pub viewed: BTreeSet<PathBuf>,
    /// It reads all that is in some folder.
    pub reads_folder: bool,
    /// The paths that would be written, moved, deleted, linked or given another mode.
    pub writes: BTreeSet<PathBuf>,
    /// Files whose whole content would be replaced, with the text that the agent wrote for them.
    pub replaced: Vec<(PathBuf, String)>,
    /// The places in the policy's table of services of the entries that stop it.
    pub services: BTreeSet<usize>,
    /// What the session's history should keep.
    pub facts: BTreeMap<Fact, Time>,
}

impl Analysis {
    /// The result for a call that could not be analysed.
    pub fn unclear() -> Self {
        Self { effects: [Effect::Unclear].into(), ..Self::default() }
    }

    /// The part that rules are tested against.
    pub fn findings(&self) -> Findings {
        let texts = |paths: &BTreeSet<PathBuf>| {
            paths.iter().map(|path| path.to_string_lossy().into_owned()).collect()
        };
        Findings {
            effects: self.effects.clone(),
            runs: self.runs.iter().cloned().collect(),
            reads: texts(&self.reads),
            writes: texts(&self.writes),
            services: self.services.clone(),
        }
    }
}
