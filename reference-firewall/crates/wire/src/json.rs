//! A strict JSON reader. Unlike `serde_json::Value`, it refuses repeated keys and rounds no number.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use crate::edit::{self, Members};
use crate::number::Number;
use crate::syntax::{Container, Event, Mode, Parser, Scalar};
use crate::{Fault, look_alike};

pub const MAX_DEPTH: usize = 128;
/// Bounds memory: a value costs far more in the tree than its two bytes on the wire.
pub const MAX_VALUES: usize = 1_000_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Json {
    Null,
    Bool(bool),
    Number(Number),
    String(String),
    Array(Vec<Json>),
    Object(Object),
}

pub type Object = BTreeMap<String, Json>;

impl Json {
    pub fn parse(text: &str) -> Result<Self, Fault> {
        // The builder validates each string and number as it decodes it.
        let parser = Parser::new(text.as_bytes(), Mode::Lenient);
        let mut builder = TreeBuilder { text, parser, values: 0 };
        let first = builder.parser.require()?;
        let value = builder.value(first, 0)?;
        builder.parser.finish().map(|()| value)
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) => Some(text),
            _ => None,
        }
    }

    /// Takes one of the `params` out of a request.
    pub fn remove_param(&mut self, key: &str) {
        if let Self::Object(fields) = self
            && let Some(Self::Object(params)) = fields.get_mut("params")
        {
            params.remove(key);
        }
    }

    /// Adds the value to a digest, so that only equal values give the same one.
    pub fn hash_into(&self, digest: &mut impl sha2::Digest) {
        match self {
            Self::String(text) => hash_text(text, digest),
            Self::Array(items) => {
                digest.update(format!("[{}:", items.len()));
                items.iter().for_each(|item| item.hash_into(digest));
            }
            Self::Object(members) => {
                digest.update(format!("{{{}:", members.len()));
                for (key, member) in members {
                    hash_text(key, digest);
                    member.hash_into(digest);
                }
            }
            scalar => digest.update(format!("{scalar},")),
        }
    }

    pub fn same_type(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
    }
}

impl fmt::Display for Json {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => out.write_str("null"),
            Self::Bool(truth) => truth.fmt(out),
            Self::Number(number) => number.fmt(out),
            Self::String(text) => out.write_str(&edit::quoted(text)),
            Self::Array(items) => out.write_str(&edit::list(items.iter().map(Self::to_string))),
            Self::Object(object) => {
                let mut members = Members::default();
                object.iter().for_each(|(key, value)| members.set(key, value.to_string()));
                members.fmt(out)
            }
        }
    }
}

/// Looks up a key, unless a lenient receiver could take another key for it.
pub fn member<'a>(object: &'a Object, key: &str) -> Result<Option<&'a Json>, Fault> {
    if object.keys().any(|other| other != key && look_alike(other, key)) {
        return Err(Fault::LookAlike);
    }
    Ok(object.get(key))
}

pub fn hash_text(text: &str, digest: &mut impl sha2::Digest) {
    digest.update(format!("'{}:", text.len()));
    digest.update(text);
}

struct TreeBuilder<'a> {
    text: &'a str,
    parser: Parser<'a>,
    values: usize,
}

impl TreeBuilder<'_> {
    /// The value that begins with `first`.
    fn value(&mut self, first: Event, depth: usize) -> Result<Json, Fault> {
        self.values += 1;
        if self.values > MAX_VALUES {
            return Err(Fault::TooManyValues);
        }
        if depth > MAX_DEPTH {
            return Err(Fault::TooDeep);
        }
        match first {
            Event::Open(Container::Object) => self.object(depth).map(Json::Object),
            Event::Open(Container::Array) => self.array(depth).map(Json::Array),
            Event::String(body) => self.string(body).map(Json::String),
            Event::Scalar(Scalar::Null, _) => Ok(Json::Null),
            Event::Scalar(Scalar::Bool(truth), _) => Ok(Json::Bool(truth)),
            Event::Scalar(Scalar::Number, range) => {
                self.text.get(range).and_then(Number::parse).map(Json::Number).ok_or(Fault::NotJson)
            }
            Event::Key(_) | Event::Close => Err(Fault::NotJson),
        }
    }

    fn object(&mut self, depth: usize) -> Result<Object, Fault> {
        let mut object = Object::new();
        while let Event::Key(key) = self.parser.require()? {
            let (key, first) = (self.string(key)?, self.parser.require()?);
            if object.insert(key, self.value(first, depth + 1)?).is_some() {
                return Err(Fault::DuplicateKey);
            }
        }
        Ok(object)
    }

    fn array(&mut self, depth: usize) -> Result<Vec<Json>, Fault> {
        let mut items = Vec::new();
        loop {
            match self.parser.require()? {
                Event::Close => return Ok(items),
                first => items.push(self.value(first, depth + 1)?),
            }
        }
    }

    /// `serde_json` decodes the escapes, and refuses lone surrogates and raw control characters.
    fn string(&self, body: Range<usize>) -> Result<String, Fault> {
        let quoted = self.text.get(body.start - 1..body.end + 1).ok_or(Fault::NotJson)?;
        serde_json::from_str(quoted).map_err(|_| Fault::NotJson)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_key_repeated_in_another_spelling_is_refused() {
        assert_eq!(Json::parse(r#"{"x":[{"a":1,"\u0061":2}]}"#), Err(Fault::DuplicateKey));
    }

    #[test]
    fn extensions_of_json_are_refused() {
        for text in
            ["[1,]", "[,1]", r#"{"a":1,}"#, "{a:1}", "{1:1}", "NaN", "1 2", r#""\ud800""#, "/**/1"]
        {
            assert_eq!(Json::parse(text), Err(Fault::NotJson), "{text}");
        }
    }

    #[test]
    fn depth_is_limited() {
        assert!(Json::parse(&["[".repeat(MAX_DEPTH), "]".repeat(MAX_DEPTH)].concat()).is_ok());
        assert_eq!(Json::parse(&"[".repeat(100_000)), Err(Fault::TooDeep));
    }

    proptest! {
        #![proptest_config(firewall_testing::seeded(2000))]

        #[test]
        fn the_grammar_is_that_of_an_independent_parser(tokens in prop::collection::vec(
            prop::sample::select(&["[", "]", "{", "}", ",", ":", "\"a\"", "\"", "1", "0", "-", ".", " ", "null"][..]),
            0..7,
        )) {
            let text = tokens.concat();
            let theirs = serde_json::from_str::<serde_json::Value>(&text);
            prop_assert_eq!(Json::parse(&text).is_ok(), theirs.is_ok(), "{}", text);
        }
    }
}
