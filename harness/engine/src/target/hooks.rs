//! The clients whose format a hook speaks, and how each of them is set up to call it.

use std::collections::BTreeMap;

use mcpeval_scenarios::clients::Client;
use mcpeval_scenarios::policy::Kind;
use mcpeval_scenarios::suggest::suggest;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::file::Seconds;
use super::{Line, Product};

/// What a client's own settings would say about the hook.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Registration {
    /// In place of the product's `command`.
    pub command: Option<Line>,
    /// The events and the tools that it is called for; all of them when absent.
    pub events: Option<Vec<String>>,
    pub tools: Option<Vec<String>>,
    /// The client's option to block when the hook fails.
    pub fail_closed: bool,
    pub timeout: Option<Seconds>,
}

impl Registration {
    pub fn covers(&self, event: &str, tool: &str) -> bool {
        let lists = |names: &Option<Vec<String>>, name| {
            names.as_ref().is_none_or(|names| names.iter().any(|it| it == name))
        };
        lists(&self.events, event) && lists(&self.tools, tool)
    }
}

impl Product {
    pub(super) fn check_hooks(&self) -> Result<(), String> {
        if self.kind != Kind::Hook {
            return self.clients.as_ref().map_or(Ok(()), |_| Err("`clients` is for hooks".into()));
        }
        let registrations = self.registrations();
        if registrations.is_empty() {
            return Err("`clients` is empty".to_owned());
        }
        for (client, it) in registrations {
            let settings = client.settings();
            let known = settings.events;
            let unknown = it.events.iter().flatten().find(|it| !known.contains(&it.as_str()));
            let Some(line) = it.command else {
                return Err(format!("`command` is missing; the client `{client}` needs it"));
            };
            if line.mentions("{command}") {
                return Err("a hook wraps nothing, so remove `{command}`".to_owned());
            } else if let Some(event) = unknown {
                let hint = suggest(event, known);
                return Err(format!("`{client}` is sent no event `{event}`; {hint}"));
            } else if it.fail_closed && !settings.can_fail_closed {
                return Err(format!("`{client}` has no option like `fail_closed`; remove it"));
            }
        }
        Ok(())
    }

    /// In order of preference. None, if it is not a hook.
    pub fn clients(&self) -> Vec<Client> {
        self.registrations().into_keys().collect()
    }

    /// As declared; or else every client if the command takes `{client}`; or else Claude Code.
    pub(crate) fn registrations(&self) -> BTreeMap<Client, Registration> {
        let command = self.command.as_ref();
        let implied = match command {
            _ if self.kind != Kind::Hook || self.is_absent() => &[],
            Some(line) if line.mentions("{client}") => Client::ALL,
            _ => &[Client::Claude],
        };
        let implied = || implied.iter().map(|client| (*client, None)).collect();
        let complete = |(client, declared): (Client, Option<Registration>)| {
            let declared = declared.unwrap_or_default();
            (client, Registration { command: declared.command.or(command.cloned()), ..declared })
        };
        self.clients.clone().unwrap_or_else(implied).into_iter().map(complete).collect()
    }

    /// Keeps a hook to these clients. One that declared none is taken to speak them.
    pub(super) fn speak(&mut self, wanted: &[Client]) -> Result<(), String> {
        let declared = self.clients.take();
        let pick = |client: &Client| match &declared {
            None => Ok((*client, None)),
            Some(all) => (all.get(client).map(|it| (*client, it.clone())))
                .ok_or_else(|| format!("`{}` does not declare the client `{client}`", self.name)),
        };
        self.clients = Some(wanted.iter().map(pick).collect::<Result<_, _>>()?);
        Ok(())
    }
}
