//! The HTTP headers that mirror parts of a stateless request. A load balancer may route by them, so
//! they must always agree with the body.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use hyper::header::{HeaderMap, HeaderName, HeaderValue};
use std::collections::HashSet;

use crate::json::Json;
use crate::number::Number;
use crate::outline::Outline;
use crate::trace;

pub const VERSION: HeaderName = HeaderName::from_static("mcp-protocol-version");
const METHOD: HeaderName = HeaderName::from_static("mcp-method");
const NAME: HeaderName = HeaderName::from_static("mcp-name");
const ANNOTATION: &str = "x-mcp-header";
const PARAMETER_PREFIX: &str = "mcp-param-";
const ENCODED: (&str, &str) = ("=?base64?", "?=");
const MAX_PARAMETERS: usize = 64;
/// A header's name and the path to its argument, together.
const MAX_PARAMETER_BYTES: usize = 512;

/// An argument that a tool's schema annotates with `x-mcp-header`.
#[derive(Clone, Debug)]
pub struct Parameter {
    header: HeaderName,
    path: Vec<String>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("Header mismatch: the {0} header is missing, malformed, or differs from the body.")]
pub struct Mismatch(HeaderName);

/// Whether a header that the body calls for may be left out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    Required,
    Optional,
}

pub fn parameters_in(input_schema: &Json) -> Vec<Parameter> {
    let mut found = Vec::new();
    collect(input_schema, &mut Vec::new(), &mut found);
    found
}

/// Whether each `x-mcp-header` is a token of its own, on a string, integer or boolean that only
/// `properties` lead to. The specification has a client drop a tool with any other.
pub fn has_valid_annotations(input_schema: &Json) -> bool {
    check_annotations(input_schema, true, &mut HashSet::new())
}

fn check_annotations(schema: &Json, is_reachable: bool, seen: &mut HashSet<HeaderName>) -> bool {
    let members = match schema {
        Json::Object(members) => members,
        Json::Array(all) => return all.iter().all(|it| check_annotations(it, false, seen)),
        _ => return true,
    };
    members.iter().all(|(key, value)| match (key.as_str(), value) {
        (ANNOTATION, name) => {
            let kind = members.get("type").and_then(Json::as_str);
            let header = name.as_str().and_then(|name| HeaderName::try_from(name).ok());
            is_reachable
                && matches!(kind, Some("string" | "integer" | "boolean"))
                && header.is_some_and(|header| seen.insert(header))
        }
        // These hold data, in which the annotation's key means nothing.
        ("const" | "default" | "enum" | "examples", _) => true,
        (
            "properties" | "patternProperties" | "dependentSchemas" | "$defs" | "definitions",
            Json::Object(named),
        ) => named
            .values()
            .all(|it| check_annotations(it, is_reachable && key == "properties", seen)),
        _ => check_annotations(value, false, seen),
    })
}

/// The headers for a request that is about to be sent.
pub fn headers_for(request: &Outline, parameters: &[Parameter]) -> HeaderMap {
    let fixed = [(METHOD, request.method.clone()), (NAME, name_of(request))];
    let arguments = parameters.iter().map(|parameter| {
        (parameter.header.clone(), parameter.value_in(request).and_then(|value| as_text(&value)))
    });
    let present = |(header, text): (_, Option<String>)| Some((header, encode(&text?)?));
    fixed.into_iter().chain(arguments).filter_map(present).collect()
}

pub fn check(headers: &HeaderMap, message: &Outline, presence: Presence) -> Result<(), Mismatch> {
    // These two are never encoded, and a router would use them exactly as written.
    for (header, text) in [(VERSION, message.version()), (METHOD, message.method.clone())] {
        let Some(text) = text else { continue };
        if headers.get(&header).is_some_and(|value| value != text.as_str()) {
            return Err(Mismatch(header));
        }
        check_header(headers, &header, Some(Json::String(text)), presence)?;
    }
    let name = name_of(message).map(Json::String);
    name.map_or(Ok(()), |name| check_header(headers, &NAME, Some(name), presence))
}

pub fn check_parameters(
    headers: &HeaderMap,
    call: &Outline,
    parameters: &[Parameter],
) -> Result<(), Mismatch> {
    let presence = if call.is_stateless() { Presence::Required } else { Presence::Optional };
    parameters.iter().try_for_each(|parameter| {
        check_header(headers, &parameter.header, parameter.value_in(call), presence)
    })
}

/// Only the headers that mirror arguments, or the trace context of `_meta`.
pub fn only_mirrors(headers: &HeaderMap) -> HeaderMap {
    let is_mirror = |name: &str| {
        name.starts_with(PARAMETER_PREFIX) || [trace::PARENT, trace::STATE].contains(&name)
    };
    let repeated = headers.iter().filter(|(name, _)| is_mirror(name.as_str()));
    repeated.map(|(name, value)| (name.clone(), value.clone())).collect()
}

impl Parameter {
    fn value_in(&self, call: &Outline) -> Option<Json> {
        let (last, parents) = self.path.split_last()?;
        let arguments = call.params.object("arguments")?;
        let parent = parents.iter().try_fold(arguments, |object, key| object.object(key))?;
        Json::parse(parent.get(last).filter(|json| !json.starts_with(['{', '[']))?).ok()
    }
}

fn collect(schema: &Json, path: &mut Vec<String>, found: &mut Vec<Parameter>) {
    let Json::Object(schema) = schema else { return };
    if let Some(name) = schema.get(ANNOTATION).and_then(Json::as_str)
        && let Ok(header) = HeaderName::try_from(format!("{PARAMETER_PREFIX}{name}"))
        && !name.is_empty()
        && name.len() + path.iter().map(|key| key.len() + size_of::<String>()).sum::<usize>()
            <= MAX_PARAMETER_BYTES
        && found.len() < MAX_PARAMETERS
        && found.iter().all(|other| other.header != header)
    {
        found.push(Parameter { header, path: path.clone() });
    }
    let Some(Json::Object(properties)) = schema.get("properties") else { return };
    for (key, property) in properties {
        path.push(key.clone());
        collect(property, path, found);
        path.pop();
    }
}

fn name_of(message: &Outline) -> Option<String> {
    message.params.text(match message.method() {
        "tools/call" | "prompts/get" => "name",
        "resources/read" => "uri",
        "tasks/get" | "tasks/update" | "tasks/cancel" => "taskId",
        _ => return None,
    })
}

fn check_header(
    headers: &HeaderMap,
    header: &HeaderName,
    value: Option<Json>,
    presence: Presence,
) -> Result<(), Mismatch> {
    let mut given = headers.get_all(header).iter();
    let agrees = match (given.next(), given.next(), value) {
        (None, _, value) => value.is_none() || presence == Presence::Optional,
        (Some(given), None, Some(value)) => decode(given).is_some_and(|text| {
            let same_number = Number::parse(&text).map(Json::Number).as_ref() == Some(&value);
            same_number || as_text(&value) == Some(text)
        }),
        _ => false,
    };
    agrees.then_some(()).ok_or_else(|| Mismatch(header.clone()))
}

fn as_text(value: &Json) -> Option<String> {
    match value {
        Json::String(text) => Some(text.clone()),
        Json::Number(number) => {
            Some(number.to_i128().map_or_else(|| number.to_string(), |whole| whole.to_string()))
        }
        Json::Bool(truth) => Some(truth.to_string()),
        _ => None,
    }
}

fn encode(text: &str) -> Option<HeaderValue> {
    let (prefix, suffix) = ENCODED;
    let plain = text.bytes().all(|byte| byte == b' ' || byte.is_ascii_graphic())
        && text.trim() == text
        && !(text.starts_with(prefix) && text.ends_with(suffix));
    let encoded = || format!("{prefix}{}{suffix}", BASE64.encode(text));
    HeaderValue::try_from(if plain { text.to_owned() } else { encoded() }).ok()
}

fn decode(value: &HeaderValue) -> Option<String> {
    let text = value.to_str().ok()?;
    match text.strip_prefix(ENCODED.0).and_then(|rest| rest.strip_suffix(ENCODED.1)) {
        Some(encoded) => String::from_utf8(BASE64.decode(encoded).ok()?).ok(),
        None => Some(text.to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(firewall_testing::seeded(300))]

        #[test]
        fn any_text_stays_one_header_and_comes_back(text in "(=\\?base64\\?)?(?s:.){0,12}(\\?=)?") {
            prop_assert_eq!(decode(&encode(&text).unwrap()), Some(text));
        }
    }
}
