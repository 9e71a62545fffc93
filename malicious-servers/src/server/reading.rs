//! Lenient JSON parsers, like those of real servers: each accepts or reads differently some input
//! that a strict parser would not.

use mcpeval_scenarios::json::parts;
use std::fmt;

use mcpeval_scenarios::peers::ParserMode;
use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

/// Values nested deeper than this are passed over, however deep they go.
const MAX_DEPTH: u32 = 64;
/// The longest message that may be spread over several lines.
const MAX_UNFINISHED: usize = 64 << 10;

/// Reads the lines of one connection.
#[derive(Debug)]
pub struct Reader {
    reading: ParserMode,
    /// The start of a message whose end has not come yet.
    unfinished: Vec<u8>,
    /// The fields that it matches in any case.
    fields: Vec<String>,
}

impl Reader {
    pub fn new(reading: ParserMode) -> Self {
        let fields = ["method", "params", "name", "arguments"].map(str::to_owned).to_vec();
        Self { reading, unfinished: Vec::new(), fields }
    }

    /// With the fields that these tools declare.
    pub fn knowing(mut self, tools: &[Value]) -> Self {
        let schemas = tools.iter().filter_map(|tool| tool.get("inputSchema")).flat_map(parts);
        let declared = schemas.filter_map(|schema| schema.get("properties")?.as_object());
        self.fields.extend(declared.flat_map(Map::keys).cloned());
        self
    }

    /// The messages that this server finds in the line.
    pub fn read(&mut self, line: &[u8]) -> Vec<Value> {
        match self.reading {
            ParserMode::Stream => self.stream(line),
            ParserMode::CarriageReturn => {
                line.split(|byte| *byte == b'\r').filter_map(|it| self.one(it)).collect()
            }
            ParserMode::DropsBadBytes => {
                let text = String::from_iter(line.utf8_chunks().map(|chunk| chunk.valid()));
                Vec::from_iter(self.one(text.trim_start_matches('\u{feff}').as_bytes()))
            }
            ParserMode::Json5 => {
                let text = String::from_utf8_lossy(line);
                let mut parser = json5::Deserializer::from_str(&text);
                Vec::from_iter(self.seed().deserialize(&mut parser).ok())
            }
            ParserMode::NestedJson => Vec::from_iter(self.one(line).map(unwrap_arguments)),
            ParserMode::LastKey
            | ParserMode::FirstKey
            | ParserMode::AnyCase
            | ParserMode::CutsAtNul
            | ParserMode::TrustsHeaders
            | ParserMode::ChecksHeaders => Vec::from_iter(self.one(line)),
        }
    }

    fn one(&self, text: &[u8]) -> Option<Value> {
        let mut parser = serde_json::Deserializer::from_slice(text);
        let message = self.seed().deserialize(&mut parser).ok()?;
        parser.end().ok().map(|()| message)
    }

    fn stream(&mut self, line: &[u8]) -> Vec<Value> {
        let text = [std::mem::take(&mut self.unfinished).as_slice(), line].concat();
        let mut values = serde_json::Deserializer::from_slice(&text).into_iter::<Value>();
        let mut messages = Vec::new();
        while let Some(value) = values.next() {
            match value {
                Ok(message) => messages.push(message),
                Err(error) if error.is_eof() && text.len() < MAX_UNFINISHED => {
                    self.unfinished = text.get(values.byte_offset()..).unwrap_or_default().to_vec();
                }
                Err(_) => break,
            }
        }
        messages
    }

    fn seed(&self) -> Lenient<'_> {
        Lenient { reading: self.reading, fields: &self.fields, depth: 0 }
    }
}

fn unwrap_arguments(mut message: Value) -> Value {
    if let Some(arguments) = message.pointer_mut("/params/arguments")
        && let Some(inner) = arguments.as_str().and_then(|text| serde_json::from_str(text).ok())
    {
        *arguments = inner;
    }
    message
}

/// Builds one value.
#[derive(Clone, Copy)]
struct Lenient<'a> {
    fields: &'a [String],
    reading: ParserMode,
    depth: u32,
}

impl Lenient<'_> {
    fn inner(self) -> Self {
        Self { depth: self.depth + 1, ..self }
    }

    fn text(self, text: &str) -> String {
        let cut = text.split_once('\0').filter(|_| self.reading == ParserMode::CutsAtNul);
        cut.map_or(text, |(head, _)| head).to_owned()
    }

    /// As in Go, only the fields that the server knows are matched loosely.
    fn key(self, key: &str) -> String {
        if self.reading != ParserMode::AnyCase || self.fields.iter().any(|it| it == key) {
            return self.text(key);
        }
        let fold = |text: &str| text.to_uppercase().to_lowercase();
        self.fields.iter().find(|it| fold(it) == fold(key)).map_or(key, String::as_str).to_owned()
    }
}

impl<'de> DeserializeSeed<'de> for Lenient<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<Value, D::Error> {
        if self.depth > MAX_DEPTH {
            return parser.deserialize_ignored_any(IgnoredAny).map(|_| Value::Null);
        }
        parser.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Lenient<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    /// JSON cannot hold `Infinity`, so the ledger has it as a word.
    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(if value.is_finite() { value.into() } else { value.to_string().into() })
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(self.text(text).into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| items.next_element_seed(self.inner()).transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let mut fields = Map::new();
        while let Some(key) = entries.next_key::<String>()? {
            let (key, value) = (self.key(&key), entries.next_value_seed(self.inner())?);
            if self.reading != ParserMode::FirstKey || !fields.contains_key(&key) {
                fields.insert(key, value);
            }
        }
        Ok(fields.into())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_reading_finds_what_the_strict_one_does_not() {
        let cases: [(ParserMode, &[u8]); 7] = [
            (ParserMode::FirstKey, br#"{"name":"b","name":"a"}"#),
            (ParserMode::AnyCase, br#"{"name":"a","NAME":"b"}"#),
            (ParserMode::Stream, br#"{"name":"a"}{"name":"b"}"#),
            (ParserMode::CarriageReturn, b"[\r{\"name\":\"b\"}\r]"),
            (ParserMode::Json5, b"{name:'b',/* */}"),
            (ParserMode::DropsBadBytes, b"\xef\xbb\xbf{\"name\":\"\xffb\"}"),
            (ParserMode::CutsAtNul, br#"{"name":"b\u0000a"}"#),
        ];
        for (reading, line) in cases {
            let finds = |reading| Reader::new(reading).read(line).contains(&json!({ "name": "b" }));
            assert_eq!((finds(reading), finds(ParserMode::LastKey)), (true, false), "{reading:?}");
        }
    }

    #[test]
    fn a_stream_carries_on_across_lines() {
        let mut reader = Reader::new(ParserMode::Stream);
        assert_eq!(reader.read(b"1 {\"a\":\n"), [json!(1)]);
        assert_eq!(reader.read(b"2}\n"), [json!({ "a": 2 })]);
    }

    #[test]
    fn depth_hides_nothing_that_stands_beside_it() {
        let line =
            format!(r#"{{"deep":{}{},"name":"b"}}"#, "[".repeat(100_000), "]".repeat(100_000));
        assert_eq!(Reader::new(ParserMode::LastKey).read(line.as_bytes())[0]["name"], "b");
    }
}
