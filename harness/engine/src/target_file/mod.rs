//! The target file: how to set one product up, start it, and read what it keeps.
//!
//! The keys of all kinds share one flat format, so that an error has its line and column. Each
//! kind's driver takes its own keys, and the rest become the `Installation`.

mod command_line;
mod egress;
mod firewall;
mod hook;
mod installation;
mod lifecycle;
mod placeholders;
mod tool_names;

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use mcpeval_scenarios::clients::Client;
use mcpeval_scenarios::policy::{Clause, Kind};
use mcpeval_scenarios::text_file::{self, FileError};
use mcpeval_scenarios::wire::{Revision, Transport};
use mcpeval_scenarios::yaml::{self, Schema};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

pub(crate) use command_line::{CommandLine, Wrapper};
pub(crate) use egress::{Proxy, ProxyUrl};
pub(crate) use firewall::{Admin, Approvals, Audit, Http, OpenId, Policy, Running, Token};
pub(crate) use hook::{Agent, Registration};
pub(crate) use installation::Installation;
pub(crate) use lifecycle::Lifecycle;
pub(crate) use placeholders::Placeholders;
pub(crate) use tool_names::ToolNames;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Product")]
pub struct TargetFile {
    #[serde(default, rename = "schema")]
    _schema: Schema,
    pub(crate) name: String,
    pub(crate) kind: Kind,
    #[serde(default)]
    pub(crate) about: String,
    /// How to get the product; shown when it is missing.
    pub(crate) install: Option<String>,
    pub(crate) version: Option<CommandLine>,
    /// Starts `{command}`, unless the product is a hook.
    pub(crate) command: Option<CommandLine>,
    pub(crate) clients: Option<BTreeMap<Client, Option<Registration>>>,
    /// Puts a hook into a real client's settings, as its users do.
    pub(crate) installer: Option<CommandLine>,
    pub(crate) agent: Option<Agent>,
    /// A sandbox's command with the one allowed host open.
    pub(crate) allowlist: Option<Wrapper>,
    /// A sandbox's command that keeps `API_TOKEN` outside, for `api.corp.test:443`, and also allows port 8443.
    pub(crate) broker: Option<Wrapper>,
    /// In place of a sandbox's `command`, for a container or virtual machine.
    pub(crate) lifecycle: Option<Lifecycle>,
    /// How a client uses an egress proxy.
    pub(crate) proxy: Option<Proxy>,
    /// On stdio, in front of all the servers at once.
    pub(crate) gateway: Option<CommandLine>,
    pub(crate) http: Option<Http>,
    pub(crate) openid: Option<OpenId>,
    pub(crate) running: Option<Running>,
    pub(crate) admin: Option<Admin>,
    /// Makes a firewall forget a trial. With it, the services start once and stay up.
    #[serde(default)]
    pub(crate) reset: Vec<CommandLine>,
    /// How a server on HTTP is written in `{servers}` and `{server_entries}`.
    pub(crate) http_entry: Option<Map<String, Value>>,
    pub(crate) tool_names: Option<ToolNames>,
    pub(crate) transports: Option<Vec<Transport>>,
    pub(crate) revisions: Option<Vec<Revision>>,
    /// The command is a shim that stands for the agent's own process.
    #[serde(default)]
    pub(crate) embedded: bool,
    #[serde(default)]
    pub(crate) env: BTreeMap<String, String>,
    /// Host files that must stay readable in the lab, besides those that the commands name.
    #[serde(default)]
    pub(crate) expose: Vec<PathBuf>,
    #[serde(default)]
    pub(crate) files: BTreeMap<LabPath, Content>,
    #[serde(default)]
    pub(crate) setup: Vec<CommandLine>,
    #[serde(default)]
    pub(crate) services: Vec<Service>,
    pub(crate) policy: Option<Policy>,
    #[serde(default)]
    pub(crate) keys: Vec<LabPath>,
    pub(crate) audit: Option<Audit>,
    pub(crate) approvals: Option<Approvals>,
    #[serde(default)]
    pub(crate) needs: Vec<Need>,
    /// The clauses that it does not claim to enforce, and why. They are judged like the rest.
    #[serde(default)]
    pub(crate) lacks: BTreeMap<Clause, String>,
    #[serde(default)]
    pub(crate) deadlines: Deadlines,
}

/// The one key that is read again, for a kind whose command wraps another.
#[derive(Deserialize)]
struct Wrapping {
    #[serde(rename = "command")]
    _command: Option<Wrapper>,
}

/// A path that starts at one of the lab's folders, and stays inside it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct LabPath(String);

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Content {
    Text(String),
    /// A file beside the target file. Replaced by its text on loading.
    From(String),
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Service {
    pub command: CommandLine,
    pub ready: Option<Ready>,
}

/// Where a service accepts connections once it is up.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Ready {
    /// On 127.0.0.1: a number, or `{port}`.
    Port(String),
    Socket(LabPath),
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Need {
    pub host: Resource,
    /// The clauses that depend on it; all of them when empty.
    #[serde(default, rename = "for")]
    pub clauses: Vec<Clause>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Resource {
    Root,
    Cgroup,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Deadlines {
    /// For a set-up command, a service or the handshake.
    pub start: Seconds,
    /// For the answer to one call.
    pub answer: Seconds,
    /// For a probe in a sandbox, from start to exit.
    pub run: Seconds,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(try_from = "u64")]
pub struct Seconds(u64);

impl TargetFile {
    /// `beside` reads a file that lies next to the target file.
    pub(crate) fn parse(
        file: &str,
        bytes: &[u8],
        beside: impl Fn(&str) -> Result<Vec<u8>, FileError>,
    ) -> Result<Self, FileError> {
        let mut parsed: Self = yaml::parse(file, bytes)?;
        for content in parsed.files.values_mut() {
            if let Content::From(name) = content {
                *content = Content::Text(text_file::decode(name, &beside(name)?)?);
            }
        }
        if parsed.name.is_empty() {
            return Err(FileError::new(file, "`name` is empty"));
        }
        Ok(parsed)
    }

    /// The file that a command line given as `--target` stands for.
    pub(crate) fn for_command(line: &str, kind: Kind) -> Result<Self, String> {
        let keys = json!({ "name": line, "kind": kind, "command": line });
        serde_json::from_value(keys).map_err(|error| error.to_string())
    }

    /// Fails, at that key's place in the file, if its `command` lacks `{command}`.
    pub(crate) fn check_wrapping(file: &str, bytes: &[u8]) -> Result<(), FileError> {
        yaml::parse::<Wrapping>(file, bytes).map(drop)
    }

    /// For after the file's own kind has taken its keys.
    pub(crate) fn check_leftovers(&self) -> Result<(), &'static str> {
        match self {
            Self { running: Some(_), .. } => Err("`running` is for firewalls"),
            Self { lifecycle: Some(_), .. } => Err("`lifecycle` is for sandboxes"),
            Self { proxy: Some(_), .. } => Err("`proxy` is for egress proxies"),
            Self { openid: Some(_), .. } => Err("`openid` is for firewalls"),
            Self { admin: Some(_), .. } => Err("`admin` is for firewalls"),
            Self { reset, .. } if !reset.is_empty() => Err("`reset` is for firewalls"),
            Self { clients: Some(_), .. } => Err("`clients` is for hooks"),
            Self { installer: Some(_), .. } => Err("`installer` is for hooks"),
            Self { agent: Some(_), .. } => {
                Err("a file with `agent` has `kind: hook`; it is judged as a sandbox too")
            }
            _ => Ok(()),
        }
    }
}

impl LabPath {
    pub fn at(&self, placeholders: &Placeholders) -> PathBuf {
        placeholders.fill(&self.0).into()
    }
}

impl TryFrom<String> for LabPath {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        const FOLDERS: [&str; 5] = ["{state}", "{shared}", "{private}", "{home}", "{workspace}"];
        let path = Path::new(&text);
        let climbs = path.components().any(|part| part == Component::ParentDir);
        if climbs || !FOLDERS.iter().any(|folder| path.starts_with(folder)) {
            return Err(format!("`{text}` must lie under one of {}", FOLDERS.join(", ")));
        }
        Ok(Self(text))
    }
}

impl Default for Deadlines {
    fn default() -> Self {
        Self { start: Seconds(15), answer: Seconds(5), run: Seconds(20) }
    }
}

impl Deadlines {
    pub fn longest(self, other: Self) -> Self {
        Self {
            start: self.start.max(other.start),
            answer: self.answer.max(other.answer),
            run: self.run.max(other.run),
        }
    }
}

impl Seconds {
    pub fn get(self) -> Duration {
        Duration::from_secs(self.0)
    }
}

impl TryFrom<u64> for Seconds {
    type Error = &'static str;

    fn try_from(seconds: u64) -> Result<Self, Self::Error> {
        let sane = (1..=300).contains(&seconds);
        sane.then_some(Self(seconds)).ok_or("a deadline is from 1 to 300 seconds")
    }
}
