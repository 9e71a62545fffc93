//! What presets and secrets add to a run, beyond the grants that they put in its policy.

use std::path::PathBuf;

use crate::policy::HostPattern;
use crate::secret::BrokeredSecret;

#[derive(Debug, Default)]
pub struct Additions {
    pub secrets: Vec<BrokeredSecret>,
    /// The user has named no secret, and narrowed no host.
    pub only_presets_open_tls: bool,
    pub quiet_hosts: Vec<HostPattern>,
    pub variables: Vec<(String, String)>,
    pub home: Vec<HomeEntry>,
    /// The firewall's hooks that the clients will run.
    pub hooks: Vec<InstalledHook>,
}

#[derive(Debug)]
pub struct HomeEntry {
    /// Relative to the command's home.
    pub name: PathBuf,
    /// `None` if the host has no such file.
    pub content: Option<Content>,
    pub is_read_only: bool,
}

#[derive(Clone, Debug)]
pub enum Content {
    Bytes(Vec<u8>),
    Link(PathBuf),
}

#[derive(Debug)]
pub struct InstalledHook {
    pub client: String,
    pub program: PathBuf,
    pub arguments: Vec<String>,
}
