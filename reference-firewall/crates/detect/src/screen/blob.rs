//! Payloads in base64: which are binary, and the text inside the others.

use std::sync::LazyLock;

use base64::Engine;
use regex::bytes::Regex;

use super::field_type::FieldType;
use crate::inspect::encoding::{BASE64, compile, standard_symbols};

/// Short lines would let words pass for base64.
static WELL_FORMED: LazyLock<Option<Regex>> =
    LazyLock::new(|| compile(r"^(?:[A-Za-z0-9+/]{60,}\r?\n)*[A-Za-z0-9+/]*={0,2}(?:\r?\n)?$"));
static TEXT_TYPE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    compile(
        r"(?i)^\s*text/|charset=(?:utf|us-|iso)|[/+](?:x-)?(?:(?:nd)?jsonl?|xml|ya?ml|toml|(?:java|ecma|type)script|sql|graphql|sh|shellscript|pem-file|rfc822|www-form-urlencoded)\s*(?:;|$)",
    )
});

/// What a payload's sibling fields declare it to be. If they disagree, the later variant wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PayloadKind {
    Undeclared,
    Binary,
    EncodedText,
    /// A block of this type has no payload.
    Misplaced,
}

pub struct Blob {
    pub text: Vec<u8>,
    charset: Charset,
}

#[derive(Clone, Copy)]
enum Charset {
    /// UTF-8, or another superset of ASCII.
    Bytes,
    Utf16Little,
    Utf16Big,
}

impl PayloadKind {
    pub fn declared(owner: FieldType, label: &[u8]) -> Self {
        match (owner, label) {
            (FieldType::Block, b"image" | b"audio") => Self::Binary,
            (FieldType::Block, _) => Self::Misplaced,
            _ if TEXT_TYPE.as_ref().is_none_or(|text| text.is_match(label)) => Self::EncodedText,
            _ => Self::Binary,
        }
    }
}

pub fn is_base64(payload: &[u8]) -> bool {
    WELL_FORMED.as_ref().is_some_and(|base64| base64.is_match(payload))
}

impl Blob {
    /// Decodes as leniently as clients do, which skip spaces and take either alphabet.
    pub fn decode(payload: &[u8]) -> Option<Self> {
        let mut symbols = standard_symbols(payload);
        let bytes = BASE64.decode(&symbols).ok().or_else(|| {
            symbols.retain(|&symbol| symbol.is_ascii_alphanumeric() || b"+/".contains(&symbol));
            symbols.truncate(symbols.len() - usize::from(symbols.len() % 4 == 1));
            BASE64.decode(&symbols).ok()
        })?;
        let (charset, unit): (_, fn([u8; 2]) -> u16) = match bytes.as_slice() {
            [0xff, 0xfe, ..] => (Charset::Utf16Little, u16::from_le_bytes),
            [0xfe, 0xff, ..] => (Charset::Utf16Big, u16::from_be_bytes),
            _ => return Some(Self { text: bytes, charset: Charset::Bytes }),
        };
        let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(unit).collect();
        // Many readers still treat plain text after a false BOM as plain text.
        Some(match memchr::memchr(0, &bytes) {
            Some(_) => Self { text: String::from_utf16_lossy(&units).into_bytes(), charset },
            None => Self { text: bytes, charset: Charset::Bytes },
        })
    }

    /// Encodes `text` in the same charset as this blob, and then in base64.
    pub fn encode(&self, text: &[u8]) -> Vec<u8> {
        let utf16 = |unit: fn(u16) -> [u8; 2]| {
            BASE64.encode(
                String::from_utf8_lossy(text).encode_utf16().flat_map(unit).collect::<Vec<_>>(),
            )
        };
        match self.charset {
            Charset::Bytes => BASE64.encode(text),
            Charset::Utf16Little => utf16(u16::to_le_bytes),
            Charset::Utf16Big => utf16(u16::to_be_bytes),
        }
        .into_bytes()
    }
}
