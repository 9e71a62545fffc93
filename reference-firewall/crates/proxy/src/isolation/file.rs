//! The file of `proxy --isolation`: what each server's sandbox allows.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use firewall_base::error::{Context, Result};
use firewall_protocol::caller::checked_name;
use firewall_wire::yaml::{self, Node, Value};
use mcpeval_sandbox::{HostPattern, Limit, Limits, ParseError, Profile, RequestPattern, Secret};

use crate::config::variables::expand;

const KEYS: [&str; 11] = [
    "workspace",
    "read",
    "write",
    "allow_hosts",
    "allow_requests",
    "secrets",
    "sockets",
    "env",
    "profile",
    "limits",
    "isolate",
];

#[derive(Default)]
pub struct Isolation {
    default: ServerSettings,
    servers: BTreeMap<String, ServerSettings>,
}

/// Its paths are absolute.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ServerSettings {
    pub is_exempt: bool,
    pub workspace: Option<PathBuf>,
    pub read: Vec<PathBuf>,
    pub write: Vec<PathBuf>,
    pub sockets: Vec<PathBuf>,
    pub allow_hosts: Vec<HostPattern>,
    pub allow_requests: Vec<RequestPattern>,
    pub secrets: Vec<Secret>,
    pub env: BTreeMap<String, Variable>,
    pub profile: Profile,
    pub limits: Limits,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Variable {
    /// The proxy's own, if it has one.
    Passed,
    /// As written. It is filled in only for a server that is served.
    Set(String),
}

impl Isolation {
    pub fn read(path: &Path) -> Result<Self> {
        let absolute = std::path::absolute(path).context("cannot find the isolation file")?;
        let folder = absolute.parent().unwrap_or(&absolute);
        firewall_base::text_file::read_with(path, |text, _| Self::parse(text, folder))
    }

    fn parse(text: &str, folder: &Path) -> Result<Self> {
        let root = yaml::parse(text)?;
        let fields = root.fields(&["version", "default", "servers"])?;
        fields
            .require("version")
            .map_err(|error| error.hint("start the file with `version: 1`"))?;
        fields.check_version()?;
        let given = |key| fields.get(key).filter(|node| !node.is_null());
        let default = given("default").map(|node| ServerSettings::default().with(node, folder));
        let default = default.transpose()?.unwrap_or_default();
        if let Some(node) = given("default").filter(|_| default.is_exempt) {
            return Err(node
                .error("`default` cannot switch isolation off")
                .hint("give `isolate: false` to each server that is to go without"));
        }
        let mut servers = BTreeMap::new();
        for (name, node) in given("servers").map(Node::entries).transpose()?.unwrap_or_default() {
            let name = checked_name("server", name.text()?).map_err(|error| name.error(error))?;
            servers.insert(name, default.clone().with(node, folder)?);
        }
        Ok(Self { default, servers })
    }

    pub fn settings(&self, server: Option<&str>) -> &ServerSettings {
        server.and_then(|name| self.servers.get(name)).unwrap_or(&self.default)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.servers.keys().map(String::as_str)
    }

    pub fn workspaces(&self) -> impl Iterator<Item = &PathBuf> {
        self.servers
            .values()
            .chain([&self.default])
            .filter_map(|settings| settings.workspace.as_ref())
    }
}

impl ServerSettings {
    /// The values of `env`.
    pub fn variables(&self) -> Result<BTreeMap<String, OsString>> {
        let mut variables = BTreeMap::new();
        for (name, variable) in &self.env {
            let value = match variable {
                Variable::Passed => std::env::var_os(name),
                Variable::Set(text) => Some(expand(text)?.into()),
            };
            variables.extend(value.map(|value| (name.clone(), value)));
        }
        Ok(variables)
    }

    /// Lists grow, and single values are replaced.
    fn with(mut self, node: &Node, folder: &Path) -> Result<Self> {
        if node.is_null() {
            return Ok(self);
        }
        let fields = node.fields(&KEYS)?;
        let path = |node: &Node| path(node, folder);
        self.is_exempt = fields.read("isolate", Node::boolean)? == Some(false);
        self.workspace = fields.read("workspace", path)?.or(self.workspace);
        self.read.extend(fields.list("read", path)?);
        self.write.extend(fields.list("write", path)?);
        self.sockets.extend(fields.list("sockets", path)?);
        self.allow_hosts.extend(fields.list("allow_hosts", |it| parsed(it, "--allow-host"))?);
        self.allow_requests
            .extend(fields.list("allow_requests", |it| parsed(it, "--allow-request"))?);
        self.secrets.extend(fields.list("secrets", |it| parsed(it, "--secret"))?);
        self.env.extend(fields.read("env", variables)?.into_iter().flatten());
        if let Some(node) = fields.get("limits") {
            set_limits(&mut self.limits, node)?;
        }
        self.profile = fields.read("profile", profile)?.unwrap_or(self.profile);
        Ok(self)
    }
}

/// Absolute, beneath `~`, or relative to the file.
fn path(node: &Node, folder: &Path) -> Result<PathBuf> {
    let text = expand(node.text()?).map_err(|error| node.error(error))?;
    // An empty path would grant the file's whole folder.
    if text.is_empty() {
        return Err(node.error("expected a path"));
    }
    match Path::new(&text).strip_prefix("~") {
        Ok(below) => {
            Ok(std::env::home_dir().ok_or_else(|| node.error("HOME is not set"))?.join(below))
        }
        Err(_) => Ok(folder.join(&text)),
    }
}

/// A value that is written as for the sandbox's flag.
fn parsed<T: FromStr<Err = ParseError>>(node: &Node, flag: &str) -> Result<T> {
    node.text()?.parse().map_err(|cause| node.error(format_args!("cannot use {flag}: {cause}")))
}

fn profile(node: &Node) -> Result<Profile> {
    let profile = node.text().ok().and_then(|name| name.parse().ok());
    profile.ok_or_else(|| node.unknown("profile", &["dev", "strict"]))
}

/// The sandbox checks at its start whether the limits agree with each other.
fn set_limits(limits: &mut Limits, node: &Node) -> Result<()> {
    let keys = Limit::ALL.map(|limit| limit.to_string());
    let fields = node.fields(&keys.each_ref().map(String::as_str))?;
    for (limit, key) in Limit::ALL.into_iter().zip(&keys) {
        if let Some(value) = fields.get(key) {
            limits.set(limit, value.text()?).map_err(|cause| value.error(cause))?;
        }
    }
    Ok(())
}

/// A list of names, or a mapping of names to values.
fn variables(node: &Node) -> Result<Vec<(String, Variable)>> {
    let name = |node: &Node| match node.text()? {
        // The error does not repeat it, since `NAME=value` may hold a secret.
        name if name.is_empty() || name.contains(['=', '*', ' ', '\0']) => Err(node
            .error("expected one variable's name, such as API_TOKEN")
            .hint("to set a value, make `env` a mapping of `NAME: value`")),
        name => Ok(name.to_owned()),
    };
    match &node.value {
        Value::Map(entries) => entries
            .iter()
            .map(|(key, value)| Ok((name(key)?, Variable::Set(value.text()?.into()))))
            .collect(),
        _ => node.each(|item| Ok((name(item)?, Variable::Passed))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(text: &str) -> Result<Isolation> {
        Isolation::parse(text, Path::new("/conf"))
    }

    #[test]
    fn a_servers_entry_adds_to_the_default() {
        let isolation = parsed(
            "version: 1\ndefault: {read: [a], env: [A], limits: {memory: 2GiB, tasks: 9}}\nservers:\n  \
             one: {read: /b, env: {B: c}, limits: {memory: 3GiB}}\n  two: {isolate: false}\n  three:\n",
        )
        .unwrap();
        let one = isolation.settings(Some("one"));
        assert_eq!(one.read, ["/conf/a", "/b"].map(PathBuf::from));
        assert_eq!(one.env.keys().collect::<Vec<_>>(), ["A", "B"]);
        let mut limits = Limits::default();
        limits.set(Limit::Memory, "3GiB").and(limits.set(Limit::Tasks, "9")).unwrap();
        assert_eq!(one.limits, limits);
        assert!(isolation.settings(Some("two")).is_exempt && !one.is_exempt);
        assert_eq!(isolation.settings(Some("three")), isolation.settings(None));
    }

    #[test]
    fn mistakes_are_named_and_placed() {
        let causes = [
            "default: {}",
            "version: 2",
            "version: 1\ndefault: {isolate: false}",
            "version: 1\ndefault: {reed: [a]}",
            "version: 1\ndefault: {write: ['']}",
            "version: 1\ndefault: {env: [A=secret]}",
            "version: 1\ndefault: {profile: lax}",
            "version: 1\nservers: {a/b: {}}",
            "version: 1\nservers: {a: {allow_hosts: ['https://a.test/']}}",
            "version: 1\nservers: {a: {limits: {memory: lots}}}",
        ]
        .map(|text| parsed(text).err().unwrap().to_string());
        insta::assert_snapshot!(causes.join("\n"));
    }
}
