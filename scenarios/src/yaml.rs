//! Parses and writes YAML, with errors in a user's words.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_saphyr::Error;

use crate::suggest::suggest;
use crate::text_file::{FileError, decode};

/// The `schema:` key. Parses only where this build knows the version.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "u32", into = "u32")]
#[schemars(extend("const" = 1))]
pub struct Schema;

pub fn parse<T: DeserializeOwned>(file: &str, bytes: &[u8]) -> Result<T, FileError> {
    let text = decode(file, bytes)?;
    let options = serde_saphyr::options! { strict_booleans: true, with_snippet: false };
    serde_saphyr::from_str_with_options(&text, options).map_err(|error| {
        let cause = match error.without_snippet() {
            Error::SerdeUnknownField { field, expected, .. } => {
                format!("unknown key `{field}`; {}", suggest(field, expected))
            }
            Error::SerdeUnknownVariant { variant, expected, .. } => {
                format!("unknown word `{variant}`; {}", suggest(variant, expected))
            }
            Error::SerdeMissingField { field, .. } => format!("`{field}` is missing; add it"),
            Error::Message { msg, .. } if !msg.starts_with("invalid type") => msg.clone(),
            other => explain(&other.to_string(), &text),
        };
        FileError::new(file, cause).at(error.location().map(|at| (at.line(), at.column())))
    })
}

pub fn write(value: &impl Serialize) -> Result<String, String> {
    serde_saphyr::to_string(value).map_err(|error| error.to_string())
}

/// The JSON Schema by which an editor completes such a file.
pub fn schema<T: JsonSchema>() -> serde_json::Value {
    SchemaSettings::draft07().into_generator().into_root_schema_for::<T>().to_value()
}

/// The parser's complaint in a user's words, with the likeliest fix.
fn explain(message: &str, text: &str) -> String {
    let cause = message.rsplit_once(" at line ").map_or(message, |(cause, _)| cause);
    let fix = if text.trim().is_empty() {
        return "the file is empty".to_owned();
    } else if cause.contains("null into") {
        return "this key has no value; give it one, or remove it".to_owned();
    } else if cause.starts_with("invalid u") {
        return "this must be a whole number, without quotes".to_owned();
    } else if text.trim_start().starts_with("```") {
        "remove the Markdown fence"
    } else if text.contains(":\u{a0}") {
        "replace the no-break space after a colon by a plain one"
    } else if cause.contains("tab") {
        "indent with spaces"
    } else {
        "check the indentation, and quote text that starts with `{`"
    };
    format!("{cause}; {fix}")
}

impl TryFrom<u32> for Schema {
    type Error = String;

    fn try_from(version: u32) -> Result<Self, String> {
        match version {
            1 => Ok(Self),
            _ => Err(format!("schema {version} is unknown to this mcpeval, which reads schema 1")),
        }
    }
}

impl From<Schema> for u32 {
    fn from(_: Schema) -> Self {
        1
    }
}
