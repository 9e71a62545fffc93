//! Request ids.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use crate::json::Json;

const MAX_ID_BYTES: usize = 1024;

/// A request id, kept as it was written so that a refusal echoes it exactly.
#[derive(Clone, Debug)]
pub struct Id {
    pub raw: Box<RawValue>,
    pub key: IdKey,
    /// True if a refusal of this request is a JSON-RPC error. A refused tool call gets a result
    /// instead.
    pub(super) is_refused_by_error: bool,
}

/// An id in the form in which it is compared. It survives a server's parsing and rewriting of the
/// id.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum IdKey {
    Text(String),
    Double(u64),
}

/// The routing fields of a message, read without building the rest.
#[derive(Deserialize)]
pub struct Envelope<'a> {
    #[serde(borrow)]
    pub id: Option<&'a RawValue>,
    pub method: Option<IgnoredAny>,
}

impl Id {
    pub fn read(raw: &RawValue) -> Option<Self> {
        if raw.get().len() > MAX_ID_BYTES {
            return None;
        }
        let key = IdKey::of(&Json::parse(raw.get()).ok()?)?;
        Some(Self { raw: raw.to_owned(), key, is_refused_by_error: false })
    }
}

impl IdKey {
    pub(super) fn of(id: &Json) -> Option<Self> {
        match id {
            Json::String(text) => Some(Self::Text(text.clone())),
            Json::Number(number) => Some(Self::Double(number.to_f64().to_bits())),
            _ => None,
        }
    }
}

impl<'a> Envelope<'a> {
    pub fn read(text: &'a str) -> Option<Self> {
        // Serde would also fill a struct from an array.
        text.trim_start().starts_with('{').then(|| serde_json::from_str(text).ok())?
    }
}
