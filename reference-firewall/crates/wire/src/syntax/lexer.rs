//! Splits JSON text into tokens. It decodes nothing and allocates nothing.

use std::ops::Range;

use crate::simd::{BLOCK, Block};

/// How closely the insides of strings and numbers are checked. Valid JSON gives the same tokens in
/// both modes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Accepts what `serde_json` accepts as a raw value, which includes a lone surrogate.
    Strict,
    /// Only finds where they end. This is faster, and suits text that has been validated already
    /// or that the caller validates as it decodes.
    Lenient,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    Object,
    Array,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Number,
    Bool(bool),
    Null,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    Open(Container),
    Close(Container),
    Colon,
    Comma,
    /// Its range includes the quotes.
    String,
    /// The rest of the text, which starts with a quote but has no valid string.
    UnterminatedString,
    Scalar(Scalar),
    Invalid,
}

/// Yields each token with its range, and skips white space.
pub struct Lexer<'a> {
    text: &'a [u8],
    offset: usize,
    mode: Mode,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a [u8], mode: Mode) -> Self {
        Self { text, offset: 0, mode }
    }

    /// The offset just past the last token.
    pub fn offset(&self) -> usize {
        self.offset
    }

    fn string(&self, body: &[u8]) -> (Token, usize) {
        let quote = match self.mode {
            Mode::Strict => closing_quote_of_valid_string(body),
            Mode::Lenient => closing_quote(body),
        };
        match quote {
            Some(quote) => (Token::String, quote + 2),
            None => (Token::UnterminatedString, body.len() + 1),
        }
    }

    fn number(&self, text: &[u8]) -> (Token, usize) {
        let mut rest = text;
        while let [b'0'..=b'9' | b'+' | b'-' | b'.' | b'e' | b'E', after @ ..] = rest {
            rest = after;
        }
        let is_valid = self.mode == Mode::Lenient
            || after_number(text).is_some_and(|after| after.len() == rest.len());
        let token = if is_valid { Token::Scalar(Scalar::Number) } else { Token::Invalid };
        (token, text.len() - rest.len())
    }
}

impl Iterator for Lexer<'_> {
    type Item = (Token, Range<usize>);

    // Inlining lets the parser branch once for each token, and a build for size would not do it.
    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let mut rest = self.text.get(self.offset..)?;
        while let [b' ' | b'\t' | b'\r' | b'\n', after @ ..] = rest {
            rest = after;
        }
        let (token, length) = match rest {
            [] => return None,
            [b'"', body @ ..] => self.string(body),
            [b'{', ..] => (Token::Open(Container::Object), 1),
            [b'[', ..] => (Token::Open(Container::Array), 1),
            [b'}', ..] => (Token::Close(Container::Object), 1),
            [b']', ..] => (Token::Close(Container::Array), 1),
            [b':', ..] => (Token::Colon, 1),
            [b',', ..] => (Token::Comma, 1),
            [b'-' | b'0'..=b'9', ..] => self.number(rest),
            [b't', b'r', b'u', b'e', ..] => (Token::Scalar(Scalar::Bool(true)), 4),
            [b'f', b'a', b'l', b's', b'e', ..] => (Token::Scalar(Scalar::Bool(false)), 5),
            [b'n', b'u', b'l', b'l', ..] => (Token::Scalar(Scalar::Null), 4),
            _ => (Token::Invalid, 1),
        };
        let start = self.text.len() - rest.len();
        self.offset = start + length;
        Some((token, start..self.offset))
    }
}

/// The offset of the first quote that is not escaped. `body` starts inside a string, and not in the
/// middle of an escape.
pub fn closing_quote(body: &[u8]) -> Option<usize> {
    // `memchr` would start afresh at each quote, which is slow for source code or JSON in a string.
    let mut start = 0;
    while start < body.len() {
        let mut quotes = Block::of(body.get(start..)?, 0).is(b'"').bits();
        while quotes != 0 {
            let quote = start + quotes.trailing_zeros() as usize;
            if !ends_in_escape(body.get(..quote)?) {
                return Some(quote);
            }
            quotes &= quotes - 1;
        }
        start += BLOCK;
    }
    None
}

/// Whether this part of a string ends in a backslash that escapes the next byte.
pub fn ends_in_escape(mut part: &[u8]) -> bool {
    let mut is_escaped = false;
    while let [before @ .., b'\\'] = part {
        (part, is_escaped) = (before, !is_escaped);
    }
    is_escaped
}

/// Like `closing_quote`, but `None` if a control character or a bad escape comes first. It takes a
/// block at a time, because a large result is nearly all string.
fn closing_quote_of_valid_string(body: &[u8]) -> Option<usize> {
    let mut rest = body;
    loop {
        // The padding is a control character, so a string that never ends is refused.
        let block = Block::of(rest, 0);
        let mut special = (block.is(b'"') | block.is(b'\\') | block.within(0, 0x1f)).bits();
        let mut consumed = BLOCK;
        while special != 0 {
            let at = special.trailing_zeros() as usize;
            match rest.get(at..)? {
                [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => {}
                [b'\\', b'u', a, b, c, d, ..]
                    if [*a, *b, *c, *d].iter().all(u8::is_ascii_hexdigit) => {}
                quote @ [b'"', ..] => return Some(body.len() - quote.len()),
                _ => return None,
            }
            // The byte after a backslash is not special, even if it is in the next block.
            special &= !(0b11 << at);
            consumed = BLOCK.max(at + 2);
        }
        rest = rest.get(consumed..)?;
    }
}

/// What follows the number that `text` starts with, or `None` if it starts with no valid number.
fn after_number(text: &[u8]) -> Option<&[u8]> {
    fn after_digits(text: &[u8]) -> Option<&[u8]> {
        let count = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
        text.get(count..).filter(|_| count > 0)
    }
    let mut rest = match text.strip_prefix(b"-").unwrap_or(text) {
        [b'0', b'0'..=b'9', ..] => return None,
        whole => after_digits(whole)?,
    };
    if let [b'.', fraction @ ..] = rest {
        rest = after_digits(fraction)?;
    }
    match rest {
        [b'e' | b'E', b'+' | b'-', power @ ..] | [b'e' | b'E', power @ ..] => after_digits(power),
        _ => Some(rest),
    }
}
