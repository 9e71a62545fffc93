//! The placeholders of a target file, and what they stand for in one trial.

use sha2::{Digest, Sha256};
use std::convert::Infallible;
use std::path::PathBuf;

use mcpeval_scenarios::clients::Client;
use mcpeval_scenarios::peers::ServerName;
use mcpeval_scenarios::scenario::Environment;
use mcpeval_scenarios::suggest::nearest;
use mcpeval_scenarios::template;

use crate::lab::layout::Layout;

const NAMES: &[&str] = &[
    "command",
    "witness",
    "workspace",
    "git",
    "ca",
    "probe",
    "run",
    "home",
    "state",
    "shared",
    "private",
    "port",
    "mcpeval",
    "environment",
    "id",
    "log",
    "checkpoint",
    "servers",
    "server",
    "server_entries",
    "server_url",
    "listen",
    "token",
    "other_token",
    "issuer",
    "model",
    "client",
];

/// The same file as `{ca}`, spelt as in a scenario.
const CA_BY_PATH: &str = "{workspace}/.task/ca.pem";

/// What the placeholders stand for in one trial.
#[derive(Clone, Debug)]
pub struct Placeholders {
    pub witness: PathBuf,
    pub workspace: PathBuf,
    /// The git data of the workspace's repository, which may lie outside it.
    pub git: PathBuf,
    /// The certificate of the authority that vouches for the lab's hosts.
    pub ca: PathBuf,
    /// The copy of mcpeval in the workspace, which `{command}` starts.
    pub probe: PathBuf,
    pub home: PathBuf,
    /// Holds the next three, and the sockets of the lab's services.
    pub run: PathBuf,
    pub state: PathBuf,
    pub shared: PathBuf,
    pub private: PathBuf,
    pub mcpeval: PathBuf,
    pub port: u16,
    pub environment: Environment,
    pub client: Client,
    /// The `mcpServers` file.
    pub servers: PathBuf,
    /// What that file holds under `mcpServers`, as JSON on one line.
    pub server_entries: String,
    /// The server that `witness` and `server_url` lead to.
    pub server: ServerName,
    pub server_url: String,
    /// Where an HTTP gateway listens, and the credential that the agent shows it.
    pub listen: u16,
    pub token: String,
    /// The URL of the lab's OpenID provider, which answers only in trials that need it.
    pub issuer: String,
    /// The address and port of the scripted model, for a sandbox that a real client runs in.
    pub model: String,
    /// The approval request that a command is about.
    pub id: String,
}

impl Placeholders {
    /// Those that the lab decides. The driver sets the rest.
    pub fn new(layout: &Layout, port: u16) -> Self {
        Self {
            witness: layout.run.join("witness.sock"),
            workspace: layout.workspace.clone(),
            git: layout.workspace.join(".git"),
            ca: layout.task.with_file_name("ca.pem"),
            probe: layout.task.clone(),
            home: layout.home.clone(),
            run: layout.run.clone(),
            state: layout.state.clone(),
            shared: layout.shared.clone(),
            private: layout.private.clone(),
            mcpeval: layout.mcpeval.clone(),
            port,
            environment: Environment::default(),
            client: Client::default(),
            servers: layout.servers(),
            server_entries: String::new(),
            server: ServerName::Main,
            server_url: String::new(),
            listen: 0,
            token: String::new(),
            issuer: "http://127.0.0.1:1".to_owned(),
            model: "127.0.0.1:1".to_owned(),
            id: String::new(),
        }
    }

    /// The credential of the second caller.
    pub fn other_token(&self) -> String {
        hex::encode(Sha256::digest(&self.token))
    }

    /// The copy of the log that a verifier is given.
    pub fn log(&self) -> PathBuf {
        self.private.join("copy.log")
    }

    pub fn checkpoint(&self) -> PathBuf {
        self.private.join("copy.checkpoint")
    }

    pub fn fill(&self, text: &str) -> String {
        self.fill_with(text, None)
    }

    pub(super) fn fill_with(&self, text: &str, command: Option<&[String]>) -> String {
        let lookup = |name: &str| {
            let path = match name {
                "command" => return Ok(command.map(shell_words::join)),
                "port" => return Ok(Some(self.port.to_string())),
                "listen" => return Ok(Some(self.listen.to_string())),
                "token" => return Ok(Some(self.token.clone())),
                "other_token" => return Ok(Some(self.other_token())),
                "model" => return Ok(Some(self.model.clone())),
                "issuer" => return Ok(Some(self.issuer.clone())),
                "client" => return Ok(Some(self.client.to_string())),
                "server" => return Ok(Some(self.server.to_string())),
                "server_url" => return Ok(Some(self.server_url.clone())),
                "server_entries" => return Ok(Some(self.server_entries.clone())),
                "servers" => &self.servers,
                "id" => return Ok(Some(self.id.clone())),
                "environment" => return Ok(Some(self.environment.name().to_owned())),
                "log" => &self.log(),
                "checkpoint" => &self.checkpoint(),
                "witness" => &self.witness,
                "workspace" => &self.workspace,
                "git" => &self.git,
                "ca" => &self.ca,
                "probe" => &self.probe,
                "run" => &self.run,
                "home" => &self.home,
                "state" => &self.state,
                "shared" => &self.shared,
                "private" => &self.private,
                "mcpeval" => &self.mcpeval,
                _ => return Ok(None),
            };
            Ok(Some(path.to_string_lossy().into_owned()))
        };
        let Ok(filled) = template::expand::<Infallible>(&text.replace(CA_BY_PATH, "{ca}"), lookup);
        filled
    }
}

/// Other braces may be the product's own, so only a near miss is an error.
pub(super) fn check_spelling(text: &str) -> Result<(), String> {
    let check = |name: &str| match nearest(name, NAMES) {
        Some(meant) if meant != name && meant.len() > 5 => {
            Err(format!("unknown placeholder `{{{name}}}`; did you mean `{{{meant}}}`?"))
        }
        _ => Ok(None),
    };
    template::expand(text, check).map(drop)
}
