//! Finds the id of a message that is too large to keep, so that its sender can be answered. The
//! message is scanned as it streams past, because some clients write the id last.

use std::time::Duration;

use crate::id::Id;
use crate::outline::Outline;
use crate::syntax::lexer::{Lexer, Mode, Token, closing_quote, ends_in_escape};

/// Far more than the top-level members of a request need.
const MAX_ENVELOPE_BYTES: usize = 64 << 10;
/// More than the longest id. A longer string is kept as an empty one.
const MAX_STRING_BYTES: usize = 2048;
/// How much of a message is scanned for its id.
pub const MAX_READ_BYTES: usize = 1 << 30;
/// How long a message is scanned for. A client that stalls is then answered without its id.
pub const READ_DEADLINE: Duration = Duration::from_secs(5);

/// Keeps a message's top level and empties each nested value: `{"method":"m","params":{},"id":7}`.
#[derive(Default)]
pub struct EnvelopeScanner {
    envelope: Vec<u8>,
    depth: usize,
    /// A string that the last chunk ended in.
    partial: Option<PartialString>,
}

#[derive(Default)]
struct PartialString {
    /// From its opening quote, up to one byte more than `MAX_STRING_BYTES`.
    text: Vec<u8>,
    is_in_escape: bool,
}

impl EnvelopeScanner {
    /// A number or a literal that is cut between chunks is copied in pieces, which join up again.
    pub fn feed(&mut self, chunk: &[u8]) {
        let rest = self.continue_string(chunk);
        for (token, range) in Lexer::new(rest, Mode::Lenient) {
            let text = rest.get(range).unwrap_or_default();
            match token {
                Token::Open(_) => {
                    self.keep(text);
                    self.depth += 1;
                }
                Token::Close(_) => {
                    self.depth = self.depth.saturating_sub(1);
                    self.keep(text);
                }
                Token::String => self.keep_string(text),
                Token::UnterminatedString => {
                    let partial = self.partial.insert(PartialString::default());
                    partial.push(text);
                    partial.is_in_escape = ends_in_escape(text);
                }
                _ => self.keep(text),
            }
        }
    }

    /// `None` unless the message was a request, and has been fed to its end.
    pub fn request_id(&self) -> Option<Id> {
        Outline::read(&self.envelope).filter(|_| self.partial.is_none())?.request_id()
    }

    /// Consumes the part of `chunk` that belongs to the partial string, and returns the rest.
    fn continue_string<'a>(&mut self, chunk: &'a [u8]) -> &'a [u8] {
        let Some(mut partial) = self.partial.take_if(|_| !chunk.is_empty()) else { return chunk };
        let (escaped, body) = chunk.split_at(usize::from(partial.is_in_escape));
        let Some(quote) = closing_quote(body) else {
            partial.push(chunk);
            partial.is_in_escape = ends_in_escape(body);
            self.partial = Some(partial);
            return &[];
        };
        let (end, rest) = chunk.split_at(escaped.len() + quote + 1);
        partial.push(end);
        self.keep_string(&partial.text);
        rest
    }

    fn keep_string(&mut self, quoted: &[u8]) {
        self.keep(if quoted.len() > MAX_STRING_BYTES { b"\"\"" } else { quoted });
    }

    fn keep(&mut self, text: &[u8]) {
        if self.depth <= 1 {
            extend_up_to(&mut self.envelope, text, MAX_ENVELOPE_BYTES);
        }
    }
}

impl PartialString {
    fn push(&mut self, part: &[u8]) {
        extend_up_to(&mut self.text, part, MAX_STRING_BYTES + 1);
    }
}

fn extend_up_to(buffer: &mut Vec<u8>, bytes: &[u8], limit: usize) {
    buffer.extend_from_slice(bytes.get(..limit.saturating_sub(buffer.len())).unwrap_or(bytes));
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scan(message: &str, chunk_bytes: usize) -> EnvelopeScanner {
        let mut scanner = EnvelopeScanner::default();
        message.as_bytes().chunks(chunk_bytes).for_each(|chunk| scanner.feed(chunk));
        scanner
    }

    #[test]
    fn only_the_top_level_is_kept_however_the_message_is_cut() {
        let long = r#"\"}]\\"#.repeat(1000);
        let message =
            format!(r#"{{"a": "{long}", "params": {{"id": 1, "b": ["{long}"]}}, "id": "x\"y"}}"#);
        for size in (1..9).chain([message.len()]) {
            assert_eq!(scan(&message, size).envelope, br#"{"a":"","params":{},"id":"x\"y"}"#);
        }
    }

    #[test]
    fn an_id_is_found_after_literals_that_are_cut() {
        let message = r#"{"method":"m", "a":false, "b":null, "params":[["\\"]], "id":-12.5e3}"#;
        for size in 1..message.len() {
            assert_eq!(scan(message, size).request_id().unwrap().raw.get(), "-12.5e3");
        }
    }

    #[test]
    fn memory_is_bounded() {
        let scanner = scan(&format!("[{}\"{}", "1,".repeat(50_000), "x".repeat(50_000)), 1000);
        assert_eq!(scanner.envelope.len(), MAX_ENVELOPE_BYTES);
        assert_eq!(scanner.partial.unwrap().text.len(), MAX_STRING_BYTES + 1);
    }
}
