//! The `tool_names` key: what a firewall calls the lab's tools.

use std::collections::BTreeMap;
use std::fmt;

use mcpeval_scenarios::suggest::suggest;
use mcpeval_scenarios::template;
use mcpeval_servers::agent::Naming;
use schemars::JsonSchema;
use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

/// The `tool_names` key: a pattern, or these fields.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(extend("type" = ["string", "object"]))]
pub struct ToolNames(Fields);

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(inline)]
struct Fields {
    pattern: Pattern,
    /// In place of `pattern` when the target has one server behind it.
    alone: Option<Pattern>,
    #[serde(default)]
    replace: BTreeMap<char, String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
struct Pattern(String);

impl ToolNames {
    /// `several` says whether the firewall has more than one server behind it.
    pub fn naming(&self, several: bool) -> Naming {
        let Fields { pattern, alone, replace } = &self.0;
        let Pattern(pattern) = alone.as_ref().filter(|_| !several).unwrap_or(pattern);
        Naming { pattern: pattern.clone(), replace: replace.clone(), ..Naming::default() }
    }
}

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        const KNOWN: &[&str] = &["server", "tool"];
        template::expand(&text, |name| match KNOWN.contains(&name) {
            true => Ok(None),
            false => Err(format!("unknown placeholder `{{{name}}}`; {}", suggest(name, KNOWN))),
        })?;
        match text.contains("{tool}") {
            true => Ok(Self(text)),
            false => Err("`tool_names` lacks `{tool}`".to_owned()),
        }
    }
}

impl<'de> Deserialize<'de> for ToolNames {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ToolNamesVisitor)
    }
}

struct ToolNamesVisitor;

impl<'de> Visitor<'de> for ToolNamesVisitor {
    type Value = ToolNames;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a pattern in quotes, or a map with a `pattern`")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<ToolNames, E> {
        let pattern = Pattern::try_from(text.to_owned()).map_err(E::custom)?;
        Ok(ToolNames(Fields { pattern, alone: None, replace: BTreeMap::new() }))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<ToolNames, A::Error> {
        Fields::deserialize(MapAccessDeserializer::new(map)).map(ToolNames)
    }
}
