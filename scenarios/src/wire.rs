//! How a firewall case is carried: the transport on each side, and the MCP revision.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::named::named;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
pub struct Wire {
    pub transport: Transport,
    pub revision: Revision,
}

named! {
    /// From the agent to the target, and from the target to the servers. In order of preference.
    Transport {
        Stdio = "stdio",
        Http = "http",
        HttpToStdio = "http-to-stdio",
        StdioToHttp = "stdio-to-http",
    }
}

named! {
    /// In order of preference.
    Revision {
        November2025 = "2025-11-25",
        June2025 = "2025-06-18",
        March2025 = "2025-03-26",
        November2024 = "2024-11-05",
        July2026 = "2026-07-28",
    }
}

impl Wire {
    /// Every pairing that exists, in order of preference.
    pub fn all(transports: &[Transport], revisions: &[Revision]) -> Vec<Self> {
        let pair = |&transport| revisions.iter().map(move |&revision| Self { transport, revision });
        let mut wires = Vec::from_iter(transports.iter().flat_map(pair));
        // Streamable HTTP came with the second revision.
        wires
            .retain(|it| it.transport == Transport::Stdio || it.revision != Revision::November2024);
        wires.sort_unstable();
        wires
    }

    /// With no target in between, there is only one side.
    pub fn direct(self) -> Self {
        match self.transport {
            Transport::Stdio => self,
            _ => Self { transport: Transport::Http, ..self },
        }
    }
}

impl Transport {
    pub fn agent_on_http(self) -> bool {
        matches!(self, Self::Http | Self::HttpToStdio)
    }

    pub fn servers_on_http(self) -> bool {
        matches!(self, Self::Http | Self::StdioToHttp)
    }
}

impl Revision {
    /// It has no handshake and no sessions.
    pub fn is_stateless(self) -> bool {
        self == Self::July2026
    }
}

impl Default for Wire {
    fn default() -> Self {
        Self { transport: Transport::Stdio, revision: Revision::November2025 }
    }
}

impl fmt::Display for Wire {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at {}", self.transport, self.revision)
    }
}
