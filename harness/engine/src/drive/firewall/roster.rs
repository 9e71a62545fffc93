//! The servers of a trial, in the `mcpServers` form that clients and gateways read.

use std::collections::BTreeMap;
use std::io;

use mcpeval_scenarios::json::edit_strings;
use mcpeval_scenarios::peers::{ServerName, ServerScript};
use mcpeval_scenarios::step::Step;
use mcpeval_scenarios::wire::Transport;
use serde_json::{Map, Value, json};

use super::route::relay;
use crate::drive::stage::Stage;
use crate::lab::Order;
use crate::role;
use crate::target::Places;

/// What `{server_entries}` stands for.
pub fn server_entries(stage: &Stage<'_>, Order { play, .. }: &Order) -> Value {
    let entry = |(name, server): (ServerName, ServerScript)| {
        let places = stage.places_of(name, &stage.places);
        let command = match play.script.steps.as_slice() {
            [Step::SdkCall(_)] => role::command(&stage.site.layout.task, role::SDK_SERVER, &[]),
            _ => relay(stage, &places, &play.script),
        };
        (name.to_string(), server_entry(stage, &places, &command, &server.env, play.wire.transport))
    };
    Map::from_iter(play.script.servers().into_iter().map(entry)).into()
}

/// How the server of these `places` is reached: by this command, or on HTTP.
pub fn server_entry(
    stage: &Stage<'_>,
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
            let mut entry = stage.product.http_entry.clone().map_or_else(usual, Value::Object);
            edit_strings(&mut entry, |text| Some(places.fill(text).into()));
            entry
        }
    }
}

/// Writes the file that `{servers}` names.
pub fn list_servers(Stage { site, places, .. }: &Stage<'_>) -> io::Result<()> {
    site.write(&places.servers, &format!(r#"{{"mcpServers":{}}}"#, places.server_entries))
}
