//! A gateway that is already running, outside the lab.

use mcpeval_scenarios::case::TrialSpec;
use mcpeval_scenarios::peers::ServerName;
use mcpeval_scenarios::wire::Transport;
use mcpeval_servers::agent::Endpoint;
use std::collections::BTreeSet;

use super::Firewall;
use crate::target_file::{Installation, Running, Token};

impl Firewall {
    pub(super) fn check_running(&self, installation: &Installation) -> Result<(), &'static str> {
        let Some(Running { servers, .. }) = &self.running else { return Ok(()) };
        let url = self.http.as_ref().map(|it| it.url.replace("{server}", "main"));
        let started = self.http.as_ref().is_some_and(|it| it.command.is_some())
            || !installation.services.is_empty()
            || self.transports() != [Transport::Http];
        if url.is_none_or(|url| Endpoint::new(&url, "").is_err()) {
            Err("`running` needs the gateway's `http.url`, as http://127.0.0.1:PORT/PATH")
        } else if started {
            Err("a `running` gateway is not started, and has only the transport `http`; remove \
                 `command`, `gateway`, `http.command`, `services` and `transports`")
        } else if servers.keys().all(|name| *name == ServerName::Notes) && !self.registers_servers()
        {
            Err("`running.servers` lacks `main`, and no `admin.register` command names a server")
        } else if BTreeSet::from_iter(servers.values().map(|it| it.0)).len() < servers.len() {
            Err("`running.servers` gives two servers one address; give each its own port")
        } else {
            Ok(())
        }
    }

    /// Gives a trial the servers and the credential that the gateway was set up with.
    pub fn fit_to_running(&self, spec: &mut TrialSpec) -> Result<(), String> {
        let Some(Running { servers, token }) = &self.running else { return Ok(()) };
        if servers.contains_key(&ServerName::Notes) && !self.registers_servers() {
            spec.script.notes.get_or_insert_default();
        }
        let Some(Token(token)) = token else { return Ok(()) };
        *spec = Self::with_token(spec, &spec.token, token).map_err(|error| error.to_string())?;
        Ok(())
    }
}
