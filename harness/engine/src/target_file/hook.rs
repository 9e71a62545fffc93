//! The values of the keys that only a hook's target file has.

use std::time::Duration;

use mcpeval_scenarios::clients::{Client, Event};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{CommandLine, Seconds};

/// What a client's own settings would say about the hook.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Registration {
    /// In place of the product's `command`.
    pub command: Option<CommandLine>,
    /// The events and the tools that it is called for. When absent, all tools, and the events
    /// before and after one.
    pub events: Option<Vec<String>>,
    pub tools: Option<Vec<String>>,
    /// The client's option to block when the hook fails.
    pub fail_closed: bool,
    pub timeout: Option<Seconds>,
}

/// A real client that is judged whole, with the settings that the target's `files` give it.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Agent {
    #[schemars(with = "String")]
    pub client: Client,
    /// Added to its command line.
    #[serde(default)]
    pub arguments: Vec<String>,
    /// In place of `arguments`, with the one allowed host open.
    pub allowlist: Option<Vec<String>>,
    /// The client starts this in place of each MCP server. `{command}` is the server.
    pub mcp_wrapper: Option<CommandLine>,
}

impl Registration {
    /// By default, the shortest of the clients' own defaults.
    pub fn time_limit(&self) -> Duration {
        self.timeout.map_or(Duration::from_secs(30), Seconds::get)
    }

    pub fn events(&self, client: Client) -> Vec<&str> {
        match &self.events {
            Some(own) => own.iter().map(String::as_str).collect(),
            None => client.settings().events.to_vec(),
        }
    }

    pub fn covers(&self, client: Client, event: &Event) -> bool {
        let is_listed = |tools: &Vec<String>| event.tool.is_empty() || tools.contains(&event.tool);
        self.events(client).contains(&event.name) && self.tools.as_ref().is_none_or(is_listed)
    }
}
