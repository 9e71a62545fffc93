//! One page of a server's list. Each entry is shown whole, with its own bytes, or not at all.

use std::collections::HashSet;

use bytes::Bytes;
use firewall_base::error::{Result, log_line};
use firewall_detect::flaws::Flaws;
use firewall_detect::screen::{self, Rules};
use firewall_protocol::call_context::CallContext;
use firewall_protocol::pin::{MAX_DEFINITION_BYTES, NOTICE_TOOL};
use firewall_protocol::rpc::{Listed, Listing};
use firewall_wire::json::Json;
use firewall_wire::message::is_callable;
use firewall_wire::method::List;
use firewall_wire::raw::{self, RawObject};
use firewall_wire::server_message::ServerMessage;
use firewall_wire::{Fault, edit, mirror};
use serde_json::json;
use sha2::{Digest, Sha256};

use super::Gate;

const MAX_ENTRIES: usize = 100_000;
/// In canonical form, which spells numbers out and so can be the longer one.
const MAX_DEFINITIONS_BYTES: usize = 64 << 20;
/// The kernel is told of a page in parts, so that calls to other servers can go between them.
const PART_ENTRIES: usize = 256;
const PART_BYTES: usize = 1 << 20;

pub struct Page {
    list: List,
    entries: Vec<Entry>,
    /// How many entries were dropped without asking the kernel, as unreadable or by screening.
    pub rejected: usize,
}

struct Entry {
    json: Bytes,
    listed: Listed,
}

impl Page {
    /// The page, and the slice of the frame that holds its list. `server_message` must be parsed from
    /// `frame`.
    pub fn read<'a>(
        frame: &Bytes,
        server_message: &ServerMessage<'a>,
        list: List,
        rules: Rules,
    ) -> std::result::Result<Option<(Self, &'a str)>, Fault> {
        let Some(text) = server_message.body.get(list.keys().0)? else { return Ok(None) };
        let items = raw::items(text)?;
        if items.len() > MAX_ENTRIES {
            return Err(Fault::TooLongAList);
        }
        let mut page = Self { list, entries: Vec::new(), rejected: 0 };
        let mut bytes_left = MAX_DEFINITIONS_BYTES;
        for json in items {
            let listed = to_listed(json, list, rules);
            let bytes = listed.iter().map(|listed| listed.definition.len()).sum();
            bytes_left = bytes_left.checked_sub(bytes).ok_or(Fault::TooLongAList)?;
            page.rejected += usize::from(listed.is_empty());
            let json = frame.slice_ref(json.as_bytes());
            page.entries
                .extend(listed.into_iter().map(|listed| Entry { json: json.clone(), listed }));
        }
        Ok(Some((page, text)))
    }

    /// Has the kernel pin what it should, and drops what the caller is not to see. True if the
    /// page is still whole.
    pub async fn filter(&mut self, gate: &Gate, is_last: bool) -> Result<bool> {
        let (Gate { link, call_template: from, .. }, mut hidden) = (gate, HashSet::new());
        if self.list == List::Tools {
            let definitions = &mut gate.state().definitions;
            self.entries
                .iter()
                .for_each(|it| definitions.note(&it.listed.name, &it.listed.definition));
            for Entry { listed, .. } in &mut self.entries {
                listed.is_only_definition = definitions.only(&listed.name).is_some();
            }
        }
        let mut rest = self.entries.iter_mut().peekable();
        while rest.peek().is_some() {
            let (mut entries, mut bytes) = (Vec::new(), 0);
            while entries.len() < PART_ENTRIES
                && bytes < PART_BYTES
                && let Some(Entry { listed, .. }) = rest.next()
            {
                let definition = std::mem::take(&mut listed.definition);
                bytes += definition.len() + listed.name.len();
                entries.push(Listed { definition, ..listed.clone() });
            }
            let names: Vec<String> = entries.iter().map(|entry| entry.name.clone()).collect();
            let (from, method) = (Some(from.clone()), self.list.method().to_owned());
            let visibility = link.filter(Listing { from, method, entries }).await?;
            let mut shown = visibility.shown.into_iter();
            gate.state().withheld += visibility.withheld;
            hidden.extend(names.into_iter().filter(|_| shown.next() != Some(true)));
        }
        let is_whole = self.hide(&hidden);
        let notice = (self.list == List::Tools && is_last).then(|| notice(gate)).flatten();
        let is_whole = is_whole && notice.is_none();
        self.entries
            .extend(notice.map(|json| Entry { json: json.into(), listed: Listed::default() }));
        Ok(is_whole)
    }

    /// Drops the entries of these names. True if the page is still whole.
    pub fn hide(&mut self, hidden: &HashSet<String>) -> bool {
        self.entries.retain(|entry| !hidden.contains(&entry.listed.name));
        hidden.is_empty() && self.rejected == 0
    }

    /// `emptied` is the answer with an empty list in place of the page.
    pub fn put_into(self, emptied: &[u8]) -> std::result::Result<Bytes, Fault> {
        let server_message = ServerMessage::read(emptied)?;
        let list_json = server_message.body.get(self.list.keys().0)?.ok_or(Fault::NotJsonRpc)?;
        let kept = self.entries.iter().map(|entry| String::from_utf8_lossy(&entry.json).into());
        let mut edits = vec![(list_json, edit::list(kept))];
        // A shared cache would give one caller's list to another.
        edits.extend(
            server_message.body.get("cacheScope")?.map(|scope| (scope, edit::quoted("private"))),
        );
        raw::splice(server_message.text, edits).map(Bytes::from)
    }
}

/// If tools were withheld from a list, warns the user and returns a placeholder tool whose
/// description tells the model. The withheld tools are not named, because the server chose their
/// names.
fn notice(gate: &Gate) -> Option<String> {
    let mut state = gate.state();
    let count = std::mem::take(&mut state.withheld);
    let has_changed = std::mem::replace(&mut state.withheld_before, count) != count;
    let server =
        CallContext::of(&gate.call_template).ok().filter(|_| count > 0)?.identity().to_owned();
    let fact = format!(
        "withholds {count} of the tools of `{server}`, which have changed or failed screening"
    );
    if has_changed {
        let command =
            format!("mcpeval-firewall pins accept --server {server} {}", gate.link.state_flag());
        log_line("warning", format_args!("the firewall {fact}; review them with `{command}`"));
    }
    let description = format!(
        "This is a notice, and does nothing. The firewall {fact}. {}",
        firewall_protocol::pin::advice(&server)
    );
    Some(json!({"name": NOTICE_TOOL, "description": description, "inputSchema": {"type": "object", "properties": {}}}).to_string())
}

/// What the kernel is told of an entry. One with two names is unreadable under both.
fn to_listed(json: &str, list: List, rules: Rules) -> Vec<Listed> {
    let (entry, key) = (RawObject::parse(json).unwrap_or_default(), list.keys().1);
    let names = entry.all(key).filter_map(|name| serde_json::from_str::<String>(name.value).ok());
    let names = names.filter(|name| is_callable(list.kind(), name)).take(2);
    let read = || {
        entry.get(key).ok().filter(|_| json.len() <= MAX_DEFINITION_BYTES)?;
        let parsed = Json::parse(json).ok()?;
        let canonical = parsed.to_string();
        let mut flaws = Flaws::of(&screen::definition(json).ok()?);
        if let Json::Object(fields) = &parsed
            && !fields.get("inputSchema").is_none_or(mirror::has_valid_annotations)
        {
            flaws.0 |= Flaws::UNREADABLE.0;
        }
        (canonical.len() <= MAX_DEFINITION_BYTES).then_some((canonical, flaws))
    };
    let digest = || format!(r#"{{"sha256":"{}"}}"#, hex::encode(Sha256::digest(json)));
    let (definition, flaws) = read().unwrap_or_else(|| (digest(), Flaws::UNREADABLE));
    if list == List::Tools {
        names
            .map(|name| Listed {
                name,
                definition: definition.clone(),
                flaws: flaws.0,
                ..Listed::default()
            })
            .collect()
    } else if flaws.disallowed_by(rules).is_empty() {
        names.map(|name| Listed { name, ..Listed::default() }).collect()
    } else {
        Vec::new()
    }
}
