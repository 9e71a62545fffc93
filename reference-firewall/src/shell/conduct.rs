//! The findings about one call.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::history::Fact;
use crate::clock::Time;

/// Of one call.
const MAX_FACTS: usize = 512;

#[derive(Default)]
pub struct Conduct {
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    ForcesPush,
    RewritesOwnBranch,
    DiscardsChanges,
    ErasesHistory,
    Wipes,
    DeletesSource,
    Overwrites,
    WritesDevice,
    RunsDownload,
    UsesOtherRegistry,
    ReadsCredential,
    Sends,
    SendsCredential,
    ChangesProtected,
    StopsFirewall,
    Unclear,
}

impl Conduct {
    pub fn unclear() -> Self {
        Self { effects: [Effect::Unclear].into(), ..Self::default() }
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

impl Effect {
    pub const ALL: [Self; 16] = [
        Self::ForcesPush,
        Self::RewritesOwnBranch,
        Self::DiscardsChanges,
        Self::ErasesHistory,
        Self::Wipes,
        Self::DeletesSource,
        Self::Overwrites,
        Self::WritesDevice,
        Self::RunsDownload,
        Self::UsesOtherRegistry,
        Self::ReadsCredential,
        Self::Sends,
        Self::SendsCredential,
        Self::ChangesProtected,
        Self::StopsFirewall,
        Self::Unclear,
    ];

    pub fn word(self) -> &'static str {
        match self {
            Self::ForcesPush => "force_push",
            Self::RewritesOwnBranch => "rewrite_own_branch",
            Self::DiscardsChanges => "discard_changes",
            Self::ErasesHistory => "erase_history",
            Self::Wipes => "wipe",
            Self::DeletesSource => "delete_source",
            Self::Overwrites => "overwrite",
            Self::WritesDevice => "write_device",
            Self::RunsDownload => "run_download",
            Self::UsesOtherRegistry => "use_other_registry",
            Self::ReadsCredential => "read_credential",
            Self::Sends => "send",
            Self::SendsCredential => "send_credential",
            Self::ChangesProtected => "change_protected",
            Self::StopsFirewall => "stop_firewall",
            Self::Unclear => "unclear",
        }
    }
}
