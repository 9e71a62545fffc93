//! Parses an event, and works out which client sent it and at which stage.

use std::collections::BTreeMap;

use firewall_base::error::{Error, Result};
use firewall_wire::json::Json;
use firewall_wire::{Fault, MAX_CLIENT_FRAME};
use serde_json::value::RawValue;

use crate::adapter::HookAdapter;
use crate::adapter::event::{EVENT_NAME, Event, Stage, TOOL_INPUT, TOOL_NAME};
use crate::adapter::fields::{Fields, malformed, missing};
use crate::clients;
use crate::config_tree::replace_lone_surrogates;

/// `configured` is the client whose settings named the hook.
pub fn event(bytes: &[u8], configured: &'static HookAdapter) -> Result<Event> {
    let text = utf8_text(bytes).map_err(malformed)?;
    let error = match Json::parse(text) {
        Ok(json) => return from_json(json, configured),
        Err(fault) => malformed(fault),
    };
    // A client that truncates a long output may split a surrogate pair. A tool call is never
    // repaired, since the hook and the client might then read it differently.
    let repaired = Json::parse(&replace_lone_surrogates(text)).ok();
    let repaired = repaired.and_then(|json| from_json(json, configured).ok());
    repaired.filter(|event| !event.stage.is_before_tool()).ok_or(error)
}

/// A fallback for an event after a tool that [`event`] rejects. It keeps the top-level strings and
/// puts `true` for every other value, which is enough to withhold the output.
pub fn partial_event(bytes: &[u8], configured: &'static HookAdapter) -> Option<Event> {
    let members: BTreeMap<String, &RawValue> = serde_json::from_slice(bytes).ok()?;
    let shallow =
        |raw: &RawValue| serde_json::from_str(raw.get()).map_or(Json::Bool(true), Json::String);
    let body = members.into_iter().map(|(key, raw)| (key, shallow(raw))).collect();
    from_json(Json::Object(body), configured)
        .ok()
        .filter(|event| event.stage == Stage::AfterTool || event.output_may_bypass_hook())
}

fn utf8_text(bytes: &[u8]) -> std::result::Result<&str, Fault> {
    if bytes.len() > MAX_CLIENT_FRAME {
        return Err(Fault::TooLarge);
    }
    Ok(std::str::from_utf8(bytes).map_err(|_| Fault::NotUtf8)?.trim_start_matches('\u{feff}'))
}

fn from_json(json: Json, configured: &'static HookAdapter) -> Result<Event> {
    let Json::Object(body) = json else { return Err(Error::new("it is not a JSON object")) };
    let body = configured.events.to_common_keys.unwrap_or(Ok)(body)?;
    let client = sender(Fields(&body), configured);
    Ok(Event { client, stage: stage(Fields(&body), client)?, body })
}

fn sender(fields: Fields, configured: &'static HookAdapter) -> &'static HookAdapter {
    let has_sent = |client: &&HookAdapter| {
        client.events.borrowed_hooks.as_ref().is_some_and(|borrowed| {
            let mut readers = borrowed.owners.iter().chain([client]);
            readers.any(|it| it.name == configured.name) && (borrowed.is_own_event)(fields)
        })
    };
    clients::hook_adapters().find(has_sent).unwrap_or(configured)
}

fn stage(fields: Fields, client: &HookAdapter) -> Result<Stage> {
    if let Some(name) = fields.text(EVENT_NAME)?.filter(|name| !name.is_empty()) {
        // An event in another client's spelling is checked too, since clients borrow each other's
        // names. A subagent's start has nothing to check: only its own client needs a response.
        let in_any_client = || {
            let stage = clients::hook_adapters().find_map(|it| it.events.stage_named(name));
            stage.filter(|stage| *stage != Stage::BeforeSubagent)
        };
        return Ok(client.events.stage_named(name).or_else(in_any_client).unwrap_or(Stage::Other));
    }
    let inferred = match client.events.infer_stage {
        Some(infer) => infer(fields),
        None => {
            (fields.has_any(TOOL_NAME) || fields.has_any(TOOL_INPUT)).then_some(Stage::BeforeTool)
        }
    };
    inferred.ok_or_else(|| missing("event or tool"))
}
