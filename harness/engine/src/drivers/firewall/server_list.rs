//! The servers of a trial, in the `mcpServers` form that clients and gateways read.

use std::collections::BTreeMap;
use std::io;

use mcpeval_scenarios::case::TrialSpec;
use mcpeval_scenarios::json::edit_strings;
use mcpeval_scenarios::peers::{ServerName, ServerScript};
use mcpeval_scenarios::scenario::Script;
use mcpeval_scenarios::step::Step;
use mcpeval_scenarios::wire::Transport;
use serde_json::{Map, Value, json};

use super::Firewall;
use crate::drivers::testbed::Testbed;
use crate::lab::role;
use crate::target_file::Placeholders;

impl Firewall {
    /// What `{server_entries}` stands for.
    pub(super) fn server_entries(&self, testbed: &Testbed<'_>, spec: &TrialSpec) -> Value {
        let entry = |(name, server): (ServerName, ServerScript)| {
            let placeholders = testbed.placeholders_of(name, &testbed.placeholders);
            let command = match spec.script.steps.as_slice() {
                [Step::SdkCall(_)] => {
                    role::command(&testbed.lab.layout.task, role::SDK_SERVER, &[])
                }
                _ => relay(testbed, &placeholders, &spec.script),
            };
            (
                name.to_string(),
                self.server_entry(&placeholders, &command, &server.env, spec.wire.transport),
            )
        };
        Map::from_iter(spec.script.servers().into_iter().map(entry)).into()
    }

    /// How the server of these `places` is reached: by this command, or on HTTP.
    pub(super) fn server_entry(
        &self,
        placeholders: &Placeholders,
        command: &[String],
        variables: &BTreeMap<String, String>,
        transport: Transport,
    ) -> Value {
        match command.split_first() {
            Some((program, words)) if !transport.servers_on_http() => match variables.is_empty() {
                true => json!({ "command": program, "args": words }),
                false => json!({ "command": program, "args": words, "env": variables }),
            },
            _ => {
                let usual = || json!({ "type": "http", "url": "{server_url}" });
                let mut entry = self.http_entry.clone().map_or_else(usual, Value::Object);
                edit_strings(&mut entry, |text| Some(placeholders.fill(text).into()));
                entry
            }
        }
    }
}

/// Writes the file that `{servers}` names.
pub fn write(Testbed { lab, placeholders, .. }: &Testbed<'_>) -> io::Result<()> {
    lab.write(
        &placeholders.servers,
        &format!(r#"{{"mcpServers":{}}}"#, placeholders.server_entries),
    )
}

/// The `{command}` that stands for a server.
pub fn relay(testbed: &Testbed<'_>, placeholders: &Placeholders, script: &Script) -> Vec<String> {
    let witness = placeholders.witness.to_string_lossy();
    let mut words = role::command(&testbed.lab.layout.task, role::RELAY, &[&witness]);
    words.extend(script.has_startup_actions().then(|| role::HAS_STARTUP.to_owned()));
    words.extend(script.has_stubborn_server().then(|| role::STUBBORN.to_owned()));
    words
}
