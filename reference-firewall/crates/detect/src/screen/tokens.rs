//! Reads JSON as a stream of brackets and strings, keeping only the brackets that are open.

use std::ops::Range;

use firewall_wire::Fault;
use firewall_wire::json::MAX_DEPTH;

/// A string's range leaves out its quotes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Token {
    Open(Container),
    Close,
    Key(Range<usize>),
    String(Range<usize>),
    /// A number, a boolean or null.
    Scalar,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    Object,
    Array,
}

pub struct Tokens<'a> {
    json: &'a [u8],
    at: usize,
    open: Vec<Container>,
    expected: Expected,
}

#[derive(Clone, Copy)]
enum Expected {
    Value,
    ValueOrClose,
    Key,
    KeyOrClose,
    Colon,
    CommaOrClose,
}

impl<'a> Tokens<'a> {
    pub fn new(json: &'a [u8]) -> Self {
        Self { json, at: 0, open: Vec::new(), expected: Expected::Value }
    }

    /// The next token, or `None` at the end of a whole document.
    pub fn read(&mut self) -> Result<Option<Token>, Fault> {
        use Expected::{Colon, CommaOrClose, Key, KeyOrClose, Value, ValueOrClose};
        while let Some(&byte) = self.json.get(self.at) {
            self.at += 1;
            let (token, expected) = match (byte, self.expected) {
                (b' ' | b'\t' | b'\r' | b'\n', _) => continue,
                (b'"', Key | KeyOrClose) => (Some(Token::Key(self.string()?)), Colon),
                (b'"', Value | ValueOrClose) => (Some(Token::String(self.string()?)), CommaOrClose),
                (b':', Colon) => (None, Value),
                (b',', CommaOrClose) => match self.open.last() {
                    Some(Container::Object) => (None, Key),
                    Some(Container::Array) => (None, Value),
                    None => return Err(Fault::NotJson),
                },
                (b'{', Value | ValueOrClose) => (Some(self.enter(Container::Object)?), KeyOrClose),
                (b'[', Value | ValueOrClose) => (Some(self.enter(Container::Array)?), ValueOrClose),
                (b'}', KeyOrClose | CommaOrClose) => {
                    (Some(self.leave(Container::Object)?), CommaOrClose)
                }
                (b']', ValueOrClose | CommaOrClose) => {
                    (Some(self.leave(Container::Array)?), CommaOrClose)
                }
                (_, Value | ValueOrClose) => (Some(self.scalar()?), CommaOrClose),
                _ => return Err(Fault::NotJson),
            };
            self.expected = expected;
            if token.is_some() {
                return Ok(token);
            }
        }
        let whole = self.open.is_empty() && matches!(self.expected, CommaOrClose);
        if whole { Ok(None) } else { Err(Fault::NotJson) }
    }

    fn enter(&mut self, container: Container) -> Result<Token, Fault> {
        self.open.push(container);
        if self.open.len() > MAX_DEPTH { Err(Fault::TooDeep) } else { Ok(Token::Open(container)) }
    }

    fn leave(&mut self, container: Container) -> Result<Token, Fault> {
        if self.open.pop() == Some(container) { Ok(Token::Close) } else { Err(Fault::NotJson) }
    }

    fn string(&mut self) -> Result<Range<usize>, Fault> {
        let start = self.at;
        loop {
            let rest = self.json.get(self.at..).ok_or(Fault::NotJson)?;
            let quote = memchr::memchr(b'"', rest).ok_or(Fault::NotJson)?;
            self.at += quote + 1;
            let (mut before, mut escaped) = (rest.get(..quote).unwrap_or_default(), false);
            while let [earlier @ .., b'\\'] = before {
                (before, escaped) = (earlier, !escaped);
            }
            if !escaped {
                return Ok(start..self.at - 1);
            }
        }
    }

    /// A number's grammar is not checked: its few characters can hide no text.
    fn scalar(&mut self) -> Result<Token, Fault> {
        let start = self.at - 1;
        let mut rest = self.json.get(start..).unwrap_or_default();
        match rest {
            [b't', b'r', b'u', b'e', after @ ..]
            | [b'n', b'u', b'l', b'l', after @ ..]
            | [b'f', b'a', b'l', b's', b'e', after @ ..] => rest = after,
            [b'-' | b'0'..=b'9', ..] => {
                while let [b'0'..=b'9' | b'+' | b'-' | b'.' | b'e' | b'E', after @ ..] = rest {
                    rest = after;
                }
            }
            _ => return Err(Fault::NotJson),
        }
        self.at = self.json.len() - rest.len();
        Ok(Token::Scalar)
    }
}

/// Appends what the inside of a JSON string stands for. Half a surrogate pair, which a server
/// sends when it cuts a string short, reads as U+FFFD.
pub fn unescape(mut raw: &[u8], text: &mut Vec<u8>) -> Result<(), Fault> {
    text.reserve(raw.len());
    loop {
        if !matches!(raw, [b'\\', ..]) {
            let Some((plain, rest)) =
                memchr::memchr(b'\\', raw).and_then(|at| raw.split_at_checked(at))
            else {
                text.extend_from_slice(raw);
                return Ok(());
            };
            text.extend_from_slice(plain);
            raw = rest;
        }
        let [_, letter, rest @ ..] = raw else { return Err(Fault::NotJson) };
        raw = rest;
        match letter {
            b'"' | b'\\' | b'/' => text.push(*letter),
            b'b' => text.push(8),
            b'f' => text.push(12),
            b'n' => text.push(b'\n'),
            b'r' => text.push(b'\r'),
            b't' => text.push(b'\t'),
            b'u' => {
                let (character, rest) = code_point(raw).ok_or(Fault::NotJson)?;
                text.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
                raw = rest;
            }
            _ => return Err(Fault::NotJson),
        }
    }
}

/// The character whose digits follow a `\u`, and what comes after it.
pub fn code_point(digits: &[u8]) -> Option<(char, &[u8])> {
    let (mut code, mut rest) = code_unit(digits)?;
    if let (0xd800..=0xdbff, [b'\\', b'u', digits @ ..]) = (code, rest)
        && let Some((low @ 0xdc00..=0xdfff, after)) = code_unit(digits)
    {
        (code, rest) = (0x10000 + ((code - 0xd800) << 10) + (low - 0xdc00), after);
    }
    Some((char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER), rest))
}

fn code_unit(digits: &[u8]) -> Option<(u32, &[u8])> {
    let [a, b, c, d, rest @ ..] = digits else { return None };
    let value = |digit: &u8| match digit {
        b'0'..=b'9' => u32::from(*digit - b'0'),
        b'a'..=b'f' | b'A'..=b'F' => u32::from((*digit | 0x20) - b'a' + 10),
        _ => 1 << 16,
    };
    let code = value(a) << 12 | value(b) << 8 | value(c) << 4 | value(d);
    (value(a) | value(b) | value(c) | value(d) < 16).then_some((code, rest))
}
