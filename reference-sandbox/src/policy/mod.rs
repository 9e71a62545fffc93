//! What the user asked for, by flag or file.

mod embedding;
mod file;
mod hosts;
mod limits;

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub use embedding::Embedding;
pub use hosts::{Destination, HostName, HostPattern};
pub use limits::{Capacity, Limit, Limits};

/// Everything that the user can choose.
#[derive(Debug, Default, PartialEq)]
pub struct Policy {
    pub profile: Profile,
    /// The current folder when absent.
    pub workspace: Option<PathBuf>,
    pub read: Vec<PathBuf>,
    pub write: Vec<PathBuf>,
    /// Closed, whatever grant holds them.
    pub deny: Vec<PathBuf>,
    /// Unwritable, whatever grant holds them.
    pub read_only: Vec<PathBuf>,
    /// Nothing at or beneath these is protected by default.
    pub unprotect: Vec<PathBuf>,
    /// Whether changes to the workspace and its repository are thrown away.
    pub ephemeral: bool,
    /// The file that this was loaded from, which the command may not change.
    pub file: Option<PathBuf>,
    pub allow_hosts: Vec<HostPattern>,
    /// Unix sockets of the host that the command may connect to.
    pub allow_sockets: Vec<PathBuf>,
    pub env: Vec<VariableName>,
    pub limits: Limits,
    pub require: Vec<Requirement>,
    pub best_effort: bool,
    pub embedding: Embedding,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Profile {
    /// For everyday tools: a forbidden call fails with an error number
    #[default]
    Dev,
    /// For a stdio daemon: opening a socket, tracing or making a namespace kills it
    Strict,
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Dev => "dev",
            Self::Strict => "strict",
        })
    }
}

/// A layer whose absence is an error instead of a warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Requirement {
    Namespaces,
    Cgroups,
}

/// The name of an environment variable.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct VariableName(String);

impl VariableName {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for VariableName {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        if name.is_empty() || name.contains(['=', '\0', '*', ' ']) {
            return Err(
                "expected one variable's name, such as API_TOKEN, with no value or pattern",
            );
        }
        Ok(Self(name))
    }
}
