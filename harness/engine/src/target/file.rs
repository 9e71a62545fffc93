//! The target file: how to set one product up, start it, and read what it keeps.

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
use serde_json::{Map, Value};

use super::names::ToolNames;
use super::running::Running;
use super::{Line, Places, Registration, Wrapper};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Product {
    #[serde(default)]
    schema: Schema,
    pub name: String,
    pub kind: Kind,
    #[serde(default)]
    pub about: String,
    /// How to get the product; shown when it is missing.
    pub install: Option<String>,
    pub(crate) version: Option<Line>,
    /// Starts `{command}`, unless the product is a hook.
    pub(crate) command: Option<Line>,
    pub(super) clients: Option<BTreeMap<Client, Option<Registration>>>,
    /// A sandbox's command with the one allowed host open.
    pub(crate) allowlist: Option<Wrapper>,
    /// On stdio, in front of all the servers at once.
    pub(crate) gateway: Option<Line>,
    pub(crate) http: Option<Http>,
    pub(crate) running: Option<Running>,
    /// How a server on HTTP is written in `{servers}` and `{server_entries}`.
    pub(crate) http_entry: Option<Map<String, Value>>,
    pub(super) tool_names: Option<ToolNames>,
    pub(super) transports: Option<Vec<Transport>>,
    pub(super) revisions: Option<Vec<Revision>>,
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
    pub(crate) setup: Vec<Line>,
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

/// The one key that is read again if the product turns out to be no hook.
#[derive(Deserialize)]
struct Wrapping {
    #[serde(rename = "command")]
    _command: Option<Wrapper>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Http {
    /// Listens on `{listen}`, with the services' rights.
    pub command: Option<Line>,
    pub url: String,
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
    pub command: Line,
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
pub struct Policy {
    pub path: LabPath,
    /// A policy, in the product's language, that allows everything.
    pub permissive: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Audit {
    /// The log's file, or a folder of them.
    pub path: LabPath,
    /// Prints the log, a record to a line. Without it, the files are read as text.
    pub read: Option<Line>,
    /// Exits with 0 if `{log}`, a copy of what was read, is genuine and whole.
    pub verify: Option<Line>,
    /// Prints what `verify` gets as `{checkpoint}`.
    pub checkpoint: Option<Line>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Approvals {
    /// Prints the requests that are waiting.
    pub list: Line,
    /// Rule on request `{id}` as a member of `finance-oncall`.
    pub approve: Line,
    pub reject: Line,
    /// Approves it as someone who is not in that pool.
    pub outsider: Option<Line>,
    pub expire_after: Option<Seconds>,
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

impl Product {
    pub(super) fn new(name: &str, kind: Kind, command: Line) -> Self {
        Self {
            schema: Schema,
            name: name.to_owned(),
            kind,
            about: String::new(),
            install: None,
            version: None,
            command: Some(command),
            clients: None,
            allowlist: None,
            gateway: None,
            http: None,
            running: None,
            http_entry: None,
            tool_names: None,
            transports: None,
            revisions: None,
            embedded: false,
            env: BTreeMap::new(),
            expose: Vec::new(),
            files: BTreeMap::new(),
            setup: Vec::new(),
            services: Vec::new(),
            policy: None,
            keys: Vec::new(),
            audit: None,
            approvals: None,
            needs: Vec::new(),
            lacks: BTreeMap::new(),
            deadlines: Deadlines::default(),
        }
    }

    /// No target at all.
    pub(crate) fn nothing(kind: Kind) -> Self {
        let http = Some(Http { command: None, url: "{server_url}".to_owned() });
        Self { http, allowlist: Some(Wrapper::bare()), ..Self::new("", kind, Wrapper::bare().0) }
    }

    /// No target, for its baselines. A host on which it needs more time gives them that too.
    pub(crate) fn absent(&self) -> Self {
        Self { deadlines: self.deadlines.longest(Deadlines::default()), ..Self::nothing(self.kind) }
    }

    pub(crate) fn is_absent(&self) -> bool {
        self.name.is_empty()
    }

    /// `beside` reads a file that lies next to the target file.
    pub(super) fn parse(
        file: &str,
        bytes: &[u8],
        beside: impl Fn(&str) -> Result<Vec<u8>, FileError>,
    ) -> Result<Self, FileError> {
        let mut product: Self = yaml::parse(file, bytes)?;
        for content in product.files.values_mut() {
            if let Content::From(name) = content {
                *content = Content::Text(text_file::decode(name, &beside(name)?)?);
            }
        }
        if product.is_absent() {
            return Err(FileError::new(file, "`name` is empty"));
        }
        if product.kind != Kind::Hook {
            yaml::parse::<Wrapping>(file, bytes)?;
        }
        product.check_running().map_err(|cause| FileError::new(file, cause))?;
        let checked = product.check_hooks().and_then(|()| product.check_wires());
        checked.map_err(|cause| FileError::new(file, cause))?;
        Ok(product)
    }

    /// The name that selects it with this project's products of the other kinds; or else its own.
    pub fn family(&self) -> &str {
        let stem = self.name.strip_suffix(&format!("-{}", self.kind));
        stem.filter(|stem| ["reference", "none"].contains(stem)).unwrap_or(&self.name)
    }

    /// Whether any of its commands, files or variables holds this text.
    pub(crate) fn mentions(&self, text: &str) -> bool {
        serde_json::json!(self).to_string().contains(text)
    }

    /// Every command.
    pub(crate) fn lines(&mut self) -> Vec<&mut Line> {
        let mut lines = Vec::from_iter(&mut self.command);
        lines.extend(self.allowlist.iter_mut().map(|it| &mut it.0));
        let registrations = self.clients.iter_mut().flat_map(BTreeMap::values_mut).flatten();
        lines.extend(registrations.flat_map(|it| &mut it.command));
        lines.extend(
            self.gateway.iter_mut().chain(self.http.iter_mut().flat_map(|it| &mut it.command)),
        );
        lines.extend(self.version.iter_mut().chain(&mut self.setup));
        lines.extend(self.services.iter_mut().map(|service| &mut service.command));
        if let Some(Audit { read, verify, checkpoint, .. }) = &mut self.audit {
            lines.extend([read, verify, checkpoint].into_iter().flatten());
        }
        if let Some(Approvals { list, approve, reject, outsider, .. }) = &mut self.approvals {
            lines.extend([list, approve, reject].into_iter().chain(outsider));
        }
        lines
    }

    /// Reads relative paths from `folder`.
    pub(super) fn anchor(&mut self, folder: &Path) {
        self.lines().into_iter().for_each(|line| line.anchor(folder));
        self.expose.iter_mut().for_each(|path| *path = folder.join(&path));
    }
}

impl LabPath {
    pub fn at(&self, places: &Places) -> PathBuf {
        places.fill(&self.0).into()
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
    pub(super) fn longest(self, other: Self) -> Self {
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
