//! A gateway that is already running, outside the lab.

use std::collections::BTreeMap;
use std::net::SocketAddr;

use mcpeval_scenarios::case::Play;
use mcpeval_scenarios::json::edit_strings;
use mcpeval_scenarios::peers::ServerName;
use mcpeval_scenarios::policy::Kind;
use mcpeval_scenarios::wire::Transport;
use mcpeval_servers::agent::Endpoint;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Product;

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Running {
    /// Where the gateway looks for each server, and so where the lab serves it.
    pub servers: BTreeMap<ServerName, Loopback>,
    /// The bearer token that it knows the agent by.
    token: Option<Token>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Loopback(pub SocketAddr);

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
struct Token(String);

impl Product {
    pub(super) fn check_running(&self) -> Result<(), &'static str> {
        let Some(Running { servers, .. }) = &self.running else { return Ok(()) };
        let url = self.http.as_ref().map(|it| it.url.replace("{server}", "main"));
        let started = self.http.as_ref().is_some_and(|it| it.command.is_some())
            || !self.services.is_empty()
            || self.transports() != [Transport::Http];
        if self.kind != Kind::Firewall {
            Err("`running` is for firewalls")
        } else if url.is_none_or(|url| Endpoint::new(&url, "").is_err()) {
            Err("`running` needs the gateway's `http.url`, as http://127.0.0.1:PORT/PATH")
        } else if started {
            Err("a `running` gateway is not started, and has only the transport `http`; remove \
                 `command`, `gateway`, `http.command`, `services` and `transports`")
        } else if !servers.contains_key(&ServerName::Main) {
            Err("`running.servers` lacks `main`")
        } else if servers.get(&ServerName::Notes) == servers.get(&ServerName::Main) {
            Err("`running.servers` gives both servers one address; give each its own port")
        } else {
            Ok(())
        }
    }

    /// Where this server must take HTTP, if not on any free port.
    pub(crate) fn fixed_address(&self, server: ServerName) -> Option<SocketAddr> {
        Some(self.running.as_ref()?.servers.get(&server)?.0)
    }
}

impl Running {
    pub fn token(&self) -> Option<String> {
        self.token.as_ref().map(|Token(token)| token.clone())
    }

    /// Gives a play the servers and the credential that the gateway was set up with.
    pub fn fit(&self, play: &mut Play) -> Result<(), String> {
        if self.servers.contains_key(&ServerName::Notes) {
            play.script.notes.get_or_insert_default();
        }
        let Some(Token(token)) = &self.token else { return Ok(()) };
        // The witnesses must look for the credential that was really sent.
        let (drawn, mut whole) = (play.token.clone(), serde_json::json!(play));
        edit_strings(&mut whole, |text| Some(text.replace(&drawn, token).into()));
        *play = serde_json::from_value(whole).map_err(|error| error.to_string())?;
        Ok(())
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
