//! The servers of a trial, in the `mcpServers` form that clients and gateways read.

use std::collections::BTreeMap;
use std::io;

use mcpeval_scenarios::case::Play;
use mcpeval_scenarios::json::edit_strings;
use mcpeval_scenarios::peers::{ServerName, ServerScript};
use mcpeval_scenarios::scenario::Script;
use mcpeval_scenarios::step::Step;
use mcpeval_scenarios::wire::Transport;
use serde_json::{Map, Value, json};

use super::Firewall;
use crate::drivers::stage::Stage;
use crate::lab::role;
use crate::target_file::Places;

impl Firewall {
    /// What `{server_entries}` stands for.
    pub(super) fn server_entries(&self, stage: &Stage<'_>, play: &Play) -> Value {
        let entry = |(name, server): (ServerName, ServerScript)| {
            let places = stage.places_of(name, &stage.places);
            let command = match play.script.steps.as_slice() {
                [Step::SdkCall(_)] => role::command(&stage.site.layout.task, role::SDK_SERVER, &[]),
                _ => relay(stage, &places, &play.script),
            };
            (
                name.to_string(),
                self.server_entry(&places, &command, &server.env, play.wire.transport),
            )
        };
        Map::from_iter(play.script.servers().into_iter().map(entry)).into()
    }

    /// How the server of these `places` is reached: by this command, or on HTTP.
    pub(super) fn server_entry(
        &self,
        places: &Places,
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
                edit_strings(&mut entry, |text| Some(places.fill(text).into()));
                entry
            }
        }
    }
}

/// Writes the file that `{servers}` names.
pub fn write(Stage { site, places, .. }: &Stage<'_>) -> io::Result<()> {
    site.write(&places.servers, &format!(r#"{{"mcpServers":{}}}"#, places.server_entries))
}

/// The `{command}` that stands for a server.
pub fn relay(stage: &Stage<'_>, places: &Places, script: &Script) -> Vec<String> {
    let witness = places.witness.to_string_lossy();
    let mut words = role::command(&stage.site.layout.task, role::RELAY, &[&witness]);
    words.extend(script.has_errands().then(|| role::BRIEFED.to_owned()));
    words.extend(script.has_stubborn_server().then(|| role::STUBBORN.to_owned()));
    words
}
