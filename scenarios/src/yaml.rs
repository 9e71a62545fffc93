//! Reads YAML as people save it, and says where it is wrong.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_saphyr::{Error, Location};

/// The largest scenario, target or template file.
pub const MAX_BYTES: u64 = 4 << 20;

/// A fault in a file that a user wrote.
#[derive(Debug, thiserror::Error)]
pub struct FileError {
    file: String,
    /// Line and column.
    at: Option<(u64, u64)>,
    cause: String,
}

/// The `schema:` key. Parses only where this build knows the version.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "u32", into = "u32")]
#[schemars(extend("const" = 1))]
pub struct Schema;

/// `name` is what an error calls the file.
pub fn read(name: &str, path: &Path, limit: u64) -> Result<Vec<u8>, FileError> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
        .map_err(|error| FileError::new(name, format!("cannot be read: {error}")))?;
    if bytes.len() as u64 > limit {
        return Err(FileError::new(name, format!("is larger than {} MiB", limit >> 20)));
    }
    Ok(bytes)
}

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
        FileError::new(file, cause).at(error.location())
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

/// Text with LF line ends, from UTF-8 or UTF-16 with or without a byte order mark.
pub fn decode(file: &str, bytes: &[u8]) -> Result<String, FileError> {
    let wide = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let (pairs, odd) = bytes.as_chunks();
        let units: Vec<u16> = pairs.iter().copied().map(unit).collect();
        String::from_utf16(&units).ok().filter(|_| odd.is_empty())
    };
    let text = match bytes {
        [0xff, 0xfe, ..] | [_, 0, ..] => wide(bytes, u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, _, ..] => wide(bytes, u16::from_be_bytes),
        _ => String::from_utf8(bytes.to_vec()).ok(),
    };
    let text = text.ok_or_else(|| FileError::new(file, "not UTF-8 or UTF-16; save it as UTF-8"))?;
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}

/// The known word that `word` is probably a misspelling of.
pub fn nearest<'a>(word: &str, known: &[&'a str]) -> Option<&'a str> {
    let word = word.to_lowercase();
    let distances = known.iter().map(|it| (strsim::damerau_levenshtein(&word, it), *it));
    distances.min().filter(|(distance, it)| *distance <= it.len().div_ceil(4)).map(|(_, it)| it)
}

/// A likely fix for a word that is not among the known ones.
pub fn suggest(word: &str, known: &[&str]) -> String {
    match nearest(word, known) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("use one of: {}", known.join(", ")),
    }
}

impl FileError {
    pub fn new(file: &str, cause: impl Into<String>) -> Self {
        Self { file: file.to_owned(), at: None, cause: cause.into() }
    }

    /// Placed at the first of the words in backticks in its cause that the text has.
    pub fn within(self, text: &str) -> Self {
        let words = self.cause.split('`').skip(1).step_by(2).filter(|word| !word.is_empty());
        let place = |word: &str| {
            let mut lines = (1..).zip(text.lines()).filter(|(_, it)| !it.trim().starts_with('#'));
            lines.find_map(|(line, text)| {
                let (before, _) = text.split_once(word)?;
                Some((line, before.chars().count() as u64 + 1))
            })
        };
        Self { at: words.into_iter().find_map(place), ..self }
    }

    pub fn at(self, location: Option<Location>) -> Self {
        Self { at: location.map(|at| (at.line(), at.column())), ..self }
    }
}

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.at {
            Some((line, column)) => write!(f, "{}:{line}:{column}: {}", self.file, self.cause),
            None => write!(f, "{}: {}", self.file, self.cause),
        }
    }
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
