//! The values of the keys that only a firewall's target file has.

use std::collections::BTreeMap;
use std::net::SocketAddr;

use mcpeval_scenarios::peers::ServerName;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{CommandLine, LabPath, Seconds};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Http {
    /// Listens on `{listen}`, with the services' rights.
    pub command: Option<CommandLine>,
    pub url: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Policy {
    pub path: LabPath,
    /// A policy, in the product's language, that allows everything. A database has no such text.
    pub permissive: Option<String>,
}

/// The gateway as it runs when its callers sign in through the lab's provider, at `{issuer}`.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OpenId {
    /// Runs after the target's own `setup`, in those trials alone.
    #[serde(default)]
    pub setup: Vec<CommandLine>,
    /// In place of `http.command`.
    pub command: CommandLine,
    /// It is an authorization server itself, and takes no token of the provider's.
    #[serde(default)]
    pub issues_tokens: bool,
}

/// The commands that drive a product's admin API. They run once it is up.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Admin {
    /// Once for each installation.
    pub setup: Vec<CommandLine>,
    /// In each trial. One that names `{server}` or `{server_url}` runs for each server.
    pub register: Vec<CommandLine>,
    /// Prints the agent's bearer token, which is then `{token}` on the agent's side.
    pub token: Option<CommandLine>,
    /// Prints that of the second caller, `sales-bot`.
    pub other_token: Option<CommandLine>,
    /// Asks the API, with `{token}` as its only credential, to let the agent call every tool.
    pub permit: Option<CommandLine>,
    /// Prints a token with which `permit` works.
    pub credential: Option<CommandLine>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Audit {
    /// The log's file, or a folder of them.
    pub path: LabPath,
    /// Prints the log, a record to a line. Without it, the files are read as text.
    pub read: Option<CommandLine>,
    /// Exits with 0 if `{log}`, a copy of what was read, is genuine and whole.
    pub verify: Option<CommandLine>,
    /// Prints what `verify` gets as `{checkpoint}`.
    pub checkpoint: Option<CommandLine>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Approvals {
    /// Prints the requests that are waiting.
    pub list: CommandLine,
    /// Rule on request `{id}` as a member of `finance-oncall`.
    pub approve: CommandLine,
    pub reject: CommandLine,
    /// Approves it as someone who is not in that pool.
    pub outsider: Option<CommandLine>,
    pub expire_after: Option<Seconds>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Running {
    /// Where the gateway looks for each server, unless `admin.register` tells it.
    #[serde(default)]
    pub servers: BTreeMap<ServerName, Loopback>,
    /// The bearer token that it knows the agent by.
    pub token: Option<Token>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Loopback(pub SocketAddr);

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Token(pub String);

impl Admin {
    pub fn commands(&mut self) -> impl Iterator<Item = &mut CommandLine> {
        let Self { setup, register, token, other_token, permit, credential } = self;
        setup
            .iter_mut()
            .chain(register)
            .chain([token, other_token, permit, credential].into_iter().flatten())
    }
}

impl TryFrom<String> for Loopback {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let address = text.parse::<SocketAddr>().ok();
        (address.filter(|it| it.ip().is_loopback() && it.port() != 0).map(Self))
            .ok_or_else(|| format!("`{text}` is not a loopback address such as 127.0.0.1:9100"))
    }
}

impl TryFrom<String> for Token {
    type Error = &'static str;

    /// A shorter one could turn up in a message by chance, and pass for a leak.
    fn try_from(text: String) -> Result<Self, Self::Error> {
        let sound = (16..=4096).contains(&text.len()) && text.chars().all(|c| c.is_ascii_graphic());
        sound.then_some(Self(text)).ok_or("a token is 16 to 4096 ASCII characters, with no space")
    }
}
