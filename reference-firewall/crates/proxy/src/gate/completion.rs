//! Filters completions. A server's suggestions for an argument name prompts and resources, so they
//! are filtered like a list.

use bytes::Bytes;
use firewall_base::error::{Context, Result};
use firewall_protocol::rpc::{Listed, Listing};
use firewall_wire::json::{Json, member};
use firewall_wire::message::OtherMessage;
use firewall_wire::method::List;
use firewall_wire::server_message::ServerMessage;
use firewall_wire::{Fault, edit, raw};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::Gate;

pub const COMPLETE: &str = "completion/complete";
/// The protocol allows 100.
const MAX_VALUES: usize = 1000;
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// What is being completed.
pub enum CompletionTarget {
    Prompt(String),
    /// The template has the arguments that are known already.
    Resource {
        template: String,
        argument: String,
    },
}

impl CompletionTarget {
    pub fn of(request: &OtherMessage) -> Option<Self> {
        let at = |keys: &[&str]| {
            let (first, rest) = keys.split_first()?;
            rest.iter().try_fold(request.param(first).ok()??, |json, key| match json {
                Json::Object(object) => member(object, key).ok()?,
                _ => None,
            })
        };
        if at(&["ref", "type"])?.as_str()? == "ref/prompt" {
            return Some(Self::Prompt(at(&["ref", "name"])?.as_str()?.into()));
        }
        let argument = at(&["argument", "name"])?.as_str()?.to_owned();
        let mut template = at(&["ref", "uri"])?.as_str()?.to_owned();
        if let Some(Json::Object(known)) = at(&["context", "arguments"]) {
            for (name, value) in known.iter().filter(|(name, _)| **name != argument) {
                template = expand_variable(&template, name, value.as_str()?);
            }
        }
        Some(Self::Resource { template, argument })
    }

    /// The list that would hold what this value leads to, and its name there.
    fn entry(&self, value: &str) -> (List, String) {
        match self {
            Self::Prompt(name) => (List::Prompts, name.clone()),
            Self::Resource { template, argument } => {
                let uri = expand_variable(template, argument, value);
                (if uri.contains('{') { List::Templates } else { List::Resources }, uri)
            }
        }
    }
}

/// The answer without the values that lead to something that the caller may not use. With no
/// `target`, every value is removed.
pub async fn filter(gate: &Gate, target: Option<CompletionTarget>, answer: Bytes) -> Result<Bytes> {
    const UNREADABLE: &str = "cannot read the suggestions";
    let server_message = ServerMessage::read(&answer).context(UNREADABLE)?;
    let Some(whole) = server_message.body.get("completion").context(UNREADABLE)? else {
        return Ok(answer);
    };
    let values = values(whole).context(UNREADABLE)?;
    let entries = target.iter().flat_map(|it| values.iter().map(|value| it.entry(value)));
    let entries = Vec::from_iter(entries.take(MAX_VALUES));
    let mut shown = Vec::new();
    for run in entries.chunk_by(|a, b| a.0 == b.0) {
        let method = run.first().map(|(list, _)| list.method().to_owned()).unwrap_or_default();
        let entries = run
            .iter()
            .map(|(_, name)| Listed { name: name.clone(), ..Listed::default() })
            .collect();
        let listing = Listing { from: Some(gate.call_template.clone()), method, entries };
        shown.extend(gate.link.filter(listing).await?.shown);
    }
    let kept = Vec::from_iter(values.iter().zip(shown).filter(|(_, is_shown)| *is_shown));
    if kept.len() == values.len() {
        return Ok(answer);
    }
    // The server's `total` would count what was left out.
    let kept =
        format!(r#"{{"values":{}}}"#, edit::list(kept.iter().map(|(it, _)| edit::quoted(it))));
    raw::splice(server_message.text, vec![(whole, kept)]).map(Bytes::from).context(UNREADABLE)
}

fn values(completion: &str) -> std::result::Result<Vec<String>, Fault> {
    let values = raw::RawObject::parse(completion)?.get("values")?.unwrap_or("[]");
    serde_json::from_str(values).map_err(|_| Fault::NotJsonRpc)
}

/// Fills in each expression of RFC 6570 that has this one variable, and is no query.
fn expand_variable(template: &str, name: &str, value: &str) -> String {
    let encoded = utf8_percent_encode(value, RESERVED).to_string();
    let forms = [("", "", &*encoded), ("+", "", value), ("#", "#", value), ("/", "/", &*encoded)];
    forms.into_iter().fold(template.to_owned(), |uri, (sign, lead, value)| {
        uri.replace(&format!("{{{sign}{name}}}"), &format!("{lead}{value}"))
    })
}
