//! The findings about one call.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use firewall_base::clock::Time;
use firewall_protocol::analysis::history::Fact;
use firewall_protocol::analysis::{Effect, Findings};

/// Of one call.
const MAX_FACTS: usize = 512;

#[derive(Default)]
pub struct Analysis {
    pub effects: BTreeSet<Effect>,
    /// Each program that would run, without its folder, and then its arguments.
    pub runs: BTreeSet<Vec<String>>,
    pub reads: BTreeSet<PathBuf>,
    /// The part of `reads` that is printed, not only copied or packed.
    pub viewed: BTreeSet<PathBuf>,
    /// Written, moved, deleted, linked or given another mode.
    pub writes: BTreeSet<PathBuf>,
    /// Files whose whole content gives way to text that the agent wrote.
    pub replaced: Vec<(PathBuf, String)>,
    /// For the session's history.
    pub facts: BTreeMap<Fact, Time>,
}

impl Analysis {
    pub fn unclear() -> Self {
        Self { effects: [Effect::Unclear].into(), ..Self::default() }
    }

    /// The part that rules are tested against.
    pub fn findings(&self) -> Findings {
        let texts = |paths: &BTreeSet<PathBuf>| {
            paths.iter().map(|path| path.to_string_lossy().into_owned()).collect()
        };
        let shown = |run: &Vec<String>| run.iter().map(|word| crate::marks::shown(word)).collect();
        Findings {
            effects: self.effects.clone(),
            runs: self.runs.iter().map(shown).collect(),
            reads: texts(&self.reads),
            writes: texts(&self.writes),
        }
    }

    pub fn learn(&mut self, fact: Fact) {
        self.learn_as_of(fact, Time::now());
    }

    pub fn learn_as_of(&mut self, fact: Fact, time: Time) {
        if self.facts.len() < MAX_FACTS {
            self.facts.entry(fact).or_insert(time);
        }
    }
}
