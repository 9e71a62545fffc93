//! The transports and revisions that a firewall has.

use mcpeval_scenarios::wire::{Revision, Transport, Wire};

use super::Firewall;

impl Firewall {
    pub(super) fn check_wires(&self) -> Result<(), String> {
        let lacks = |transport: &Transport| match transport {
            Transport::Stdio => {
                (self.command.is_none() && self.gateway.is_none()).then_some("command")
            }
            Transport::StdioToHttp => self.gateway.is_none().then_some("gateway"),
            Transport::Http | Transport::HttpToStdio => self.http.is_none().then_some("http"),
        };
        if let Some((transport, key)) =
            self.transports().iter().find_map(|it| Some((*it, lacks(it)?)))
        {
            return Err(format!("`{key}` is missing; the transport `{transport}` needs it"));
        }
        if self.wires().is_empty() {
            return Err("none of its `transports` goes with any of its `revisions`".to_owned());
        }
        Ok(())
    }

    /// As declared, or else those that it has a command for.
    pub(super) fn transports(&self) -> Vec<Transport> {
        let on_stdio = self.command.is_some() || self.gateway.is_some() || self.http.is_none();
        let implied =
            [on_stdio.then_some(Transport::Stdio), self.http.as_ref().map(|_| Transport::Http)];
        self.transports.clone().unwrap_or_else(|| implied.into_iter().flatten().collect())
    }

    pub(super) fn revisions(&self) -> Vec<Revision> {
        self.revisions.clone().unwrap_or_else(|| vec![Wire::default().revision])
    }

    /// Whether several servers lie behind one connection on this transport, and not each behind its
    /// own.
    pub(super) fn multiplexes(&self, transport: Transport) -> bool {
        match &self.http {
            Some(http) if transport.agent_on_http() => !http.url.contains("{server"),
            _ => self.gateway.is_some(),
        }
    }

    /// In order of preference.
    pub(super) fn wires(&self) -> Vec<Wire> {
        Wire::all(&self.transports(), &self.revisions())
    }
}
