//! Splits one object or array into slices of its text, without decoding the values.

use std::borrow::Cow;

use super::{Container, Event, Mode, Parser};
use crate::Fault;

/// What `member` makes of each key and value of an object, in order and with any repeats. It gets
/// `None` for a key that has a lone surrogate, and may return `None` to refuse the object.
pub fn members<'a, T>(
    text: &'a str,
    mode: Mode,
    limit: usize,
    member: impl Fn(Option<Cow<'a, str>>, &'a str) -> Option<T>,
) -> Result<Vec<T>, Fault> {
    split(text, Container::Object, mode, limit, |parser| {
        let Event::Key(key) = parser.require()? else { return Ok(None) };
        let key = text.get(key.start - 1..key.end + 1).and_then(decode_key);
        let value = parser.skip_value()?.and_then(|value| text.get(value));
        value.and_then(|value| member(key, value)).map(Some).ok_or(Fault::NotJson)
    })
}

/// The items of an array.
pub fn items(text: &str, limit: usize) -> Result<Vec<&str>, Fault> {
    split(text, Container::Array, Mode::Strict, limit, |parser| {
        Ok(parser.skip_value()?.and_then(|item| text.get(item)))
    })
}

/// `next` reads one part, or returns `None` at the closing bracket.
fn split<T>(
    text: &str,
    container: Container,
    mode: Mode,
    limit: usize,
    next: impl Fn(&mut Parser) -> Result<Option<T>, Fault>,
) -> Result<Vec<T>, Fault> {
    let mut parser = Parser::new(text.as_bytes(), mode);
    if parser.read() != Ok(Some(Event::Open(container))) {
        return Err(Fault::NotJsonRpc);
    }
    let mut parts = Vec::new();
    while let Some(part) = next(&mut parser)? {
        if parts.len() == limit {
            return Err(Fault::TooManyValues);
        }
        parts.push(part);
    }
    parser.finish().map(|()| parts)
}

fn decode_key(quoted: &str) -> Option<Cow<'_, str>> {
    match quoted.contains('\\') {
        true => serde_json::from_str(quoted).ok().map(Cow::Owned),
        false => quoted.get(1..quoted.len() - 1).map(Cow::Borrowed),
    }
}
