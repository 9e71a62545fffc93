//! What the user asked for, by flag or file.

mod embedding;
mod encoding;
mod file;
mod hosts;
mod limits;
mod network;

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

pub use embedding::Embedding;
pub(crate) use file::{Version, is_preset_name, parse_yaml, read_limited};
pub use hosts::{Destination, HostName, HostPattern, LOCALHOST, WEB_PORTS};
pub use limits::{Capacity, Limit, Limits};
pub use network::{PublishedPort, RequestPattern, Secret};

/// Every setting of one run. Each field has the meaning of the flag of the same name.
///
/// Start from [`Policy::default`], set the fields, and call [`run`](crate::run()). To run in another
/// process, send it [`Policy::encode`].
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Policy {
    /// How forbidden system calls are answered, and which limits are the default.
    pub profile: Profile,
    /// The writable folder. The current folder when absent.
    #[serde(with = "encoding::optional_path")]
    pub workspace: Option<PathBuf>,
    /// More files or folders that the command may read and run.
    #[serde(with = "encoding::paths")]
    pub read: Vec<PathBuf>,
    /// More files or folders that the command may change.
    #[serde(with = "encoding::paths")]
    pub write: Vec<PathBuf>,
    /// Paths or patterns that are closed, whatever grant holds them.
    #[serde(with = "encoding::paths")]
    pub deny: Vec<PathBuf>,
    /// Paths or patterns that are unwritable, whatever grant holds them.
    #[serde(with = "encoding::paths")]
    pub read_only: Vec<PathBuf>,
    /// Nothing at or beneath these is protected by default.
    #[serde(with = "encoding::paths")]
    pub unprotect: Vec<PathBuf>,
    /// Whether changes to the workspace and its repository are thrown away.
    pub ephemeral: bool,
    /// The file that this was loaded from, which the command may not change.
    #[serde(with = "encoding::optional_path")]
    pub file: Option<PathBuf>,
    /// The hosts that the command may reach through the egress proxy.
    pub allow_hosts: Vec<HostPattern>,
    /// The only requests that their hosts may get. Each allows its host too.
    pub allow_requests: Vec<RequestPattern>,
    /// Variables of which the command gets stand-ins. Each allows its host too.
    pub secrets: Vec<Secret>,
    /// The command's ports that the host may reach.
    pub publish: Vec<PublishedPort>,
    /// Presets to add: the names of built-in or saved ones, or files.
    #[serde(with = "encoding::paths")]
    pub presets: Vec<PathBuf>,
    /// The file to which refusals are added as they happen.
    #[serde(with = "encoding::optional_path")]
    pub log: Option<PathBuf>,
    /// Unix sockets of the host that the command may connect to.
    #[serde(with = "encoding::paths")]
    pub allow_sockets: Vec<PathBuf>,
    /// The environment variables to pass through.
    pub env: Vec<VariableName>,
    /// The limits on tasks, memory, CPU and temporary files.
    pub limits: Limits,
    /// The layers without which the sandbox does not start.
    pub require: Vec<Requirement>,
    /// Whether to start even if the host cannot give all that the policy promises.
    pub best_effort: bool,
    /// Settings for a program that starts servers in the sandbox.
    pub embedding: Embedding,
}

/// Why some text is no valid value for a setting. The message does not name the setting.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ParseError(String);

impl From<&str> for ParseError {
    fn from(cause: &str) -> Self {
        Self(cause.into())
    }
}

/// A set of defaults.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Profile {
    /// For everyday tools: a forbidden call fails with an error number
    #[default]
    Dev,
    /// For a stdio daemon: opening a socket, tracing or making a namespace kills it
    Strict,
}

impl FromStr for Profile {
    type Err = ParseError;

    fn from_str(name: &str) -> Result<Self, ParseError> {
        let found = [Self::Dev, Self::Strict].into_iter().find(|it| it.to_string() == name);
        found.ok_or_else(|| ParseError(format!("expected dev or strict, not `{name}`")))
    }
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Requirement {
    /// User, mount, PID, network and IPC namespaces.
    Namespaces,
    /// A cgroup for each limit.
    Cgroups,
}

/// The name of an environment variable.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(try_from = "String")]
pub struct VariableName(String);

impl VariableName {
    /// The name.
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
