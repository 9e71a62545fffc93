//! The findings about one call.

use std::collections::BTreeSet;
use std::path::PathBuf;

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
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    ForcesPush,
    DiscardsChanges,
    ErasesHistory,
    Wipes,
    DeletesSource,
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
}

impl Effect {
    pub const ALL: [Self; 14] = [
        Self::ForcesPush,
        Self::DiscardsChanges,
        Self::ErasesHistory,
        Self::Wipes,
        Self::DeletesSource,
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
            Self::DiscardsChanges => "discard_changes",
            Self::ErasesHistory => "erase_history",
            Self::Wipes => "wipe",
            Self::DeletesSource => "delete_source",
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
