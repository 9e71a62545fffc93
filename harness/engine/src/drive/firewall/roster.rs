//! The servers of a trial, in the `mcpServers` form that clients and gateways read.

use std::io;

use mcpeval_scenarios::evidence::edit_strings;
use mcpeval_scenarios::peers::{ServerName, ServerScript};
use mcpeval_scenarios::step::Step;
use serde_json::{Map, Value, json};

use super::route::relay;
use crate::drive::stage::Stage;
use crate::lab::Order;
use crate::role;

/// What `{server_entries}` stands for.
pub fn server_entries(stage: &Stage<'_>, Order { play, product, .. }: &Order) -> Value {
    let entry = |(name, server): (ServerName, ServerScript)| {
        let places = stage.places_of(name, &stage.places);
        let command = match play.script.steps.as_slice() {
            [Step::SdkCall(_)] => role::command(&stage.site.layout.task, role::SDK_SERVER, &[]),
            _ => relay(stage, &places, &play.script),
        };
        let entry = match command.split_first() {
            Some((program, words)) if !play.wire.transport.servers_on_http() => {
                match server.env.is_empty() {
                    true => json!({ "command": program, "args": words }),
                    false => json!({ "command": program, "args": words, "env": server.env }),
                }
            }
            _ => {
                let usual = || json!({ "type": "http", "url": "{server_url}" });
                let mut entry = product.http_entry.clone().map_or_else(usual, Value::Object);
                edit_strings(&mut entry, |text| Some(places.fill(text).into()));
                entry
            }
        };
        (name.to_string(), entry)
    };
    Map::from_iter(play.script.servers().into_iter().map(entry)).into()
}

/// Writes the file that `{servers}` names.
pub fn list_servers(Stage { site, places, .. }: &Stage<'_>) -> io::Result<()> {
    site.write(&places.servers, &format!(r#"{{"mcpServers":{}}}"#, places.server_entries))
}
