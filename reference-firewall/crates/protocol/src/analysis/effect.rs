//! The kinds of effect that a rule can name under `does`.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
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
    DestroysService,
    Publishes,
    KillsOthers,
    ReadsCredential,
    Sends,
    SendsCredential,
    ChangesProtected,
    StopsFirewall,
    Unclear,
}

impl Effect {
    pub const ALL: [Self; 19] = [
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
        Self::DestroysService,
        Self::Publishes,
        Self::KillsOthers,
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
            Self::DestroysService => "destroy_service",
            Self::Publishes => "publish",
            Self::KillsOthers => "kill_others",
            Self::ReadsCredential => "read_credential",
            Self::Sends => "send",
            Self::SendsCredential => "send_credential",
            Self::ChangesProtected => "change_protected",
            Self::StopsFirewall => "stop_firewall",
            Self::Unclear => "unclear",
        }
    }
}
