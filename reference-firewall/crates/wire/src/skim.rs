//! Checks JSON and finds where its values end, without reading them.
//!
//! It accepts what `serde_json` accepts as a raw value, half a surrogate pair included. It differs
//! in passing over a string a block at a time, and a large result is nearly all string.

use crate::simd::{BLOCK, Block};

/// Each method is `None` where the text is not JSON.
pub struct Skim<'a> {
    rest: &'a str,
    longest: Checked<'a>,
}

/// A string that has been checked, with its quotes. It is known again by where it lies in memory.
#[derive(Clone, Copy, Default)]
pub struct Checked<'a>(&'a [u8]);

impl<'a> Skim<'a> {
    pub fn new(text: &'a str, checked: Checked<'a>) -> Self {
        Self { rest: text, longest: checked }
    }

    /// Spares the next skim of the same text most of its work.
    pub fn longest(&self) -> Checked<'a> {
        self.longest
    }

    /// Takes this bracket, comma or colon if it comes next.
    pub fn take(&mut self, sign: char) -> bool {
        self.skip_space();
        self.rest.strip_prefix(sign).map(|rest| self.rest = rest).is_some()
    }

    pub fn is_done(&mut self) -> bool {
        self.skip_space();
        self.rest.is_empty()
    }

    /// The next value, as it is written.
    pub fn value(&mut self) -> Option<&'a str> {
        self.skip_space();
        let start = self.rest;
        // What closes each open value. It takes less memory than the text that opened them.
        let mut open = Vec::<u8>::new();
        loop {
            let closer = [('{', b'}'), ('[', b']')].into_iter().find(|(sign, _)| self.take(*sign));
            match closer {
                Some((_, closer)) if !self.take(closer.into()) => open.push(closer),
                _ => {
                    if closer.is_none() {
                        self.scalar()?;
                    }
                    while let Some(&closer) = open.last().filter(|_| !self.take(',')) {
                        self.take(closer.into()).then(|| open.pop())?;
                    }
                }
            }
            match open.last() {
                None => return start.get(..start.len() - self.rest.len()),
                Some(b'}') => drop(self.key()?),
                Some(_) => {}
            }
        }
    }

    /// The next key, with its quotes. The colon after it is taken too.
    pub fn key(&mut self) -> Option<&'a str> {
        self.skip_space();
        let key = self.advance(string_length(self.rest.as_bytes())?)?;
        self.take(':').then_some(key)
    }

    fn scalar(&mut self) -> Option<&'a str> {
        let length = match self.rest.as_bytes() {
            string @ [b'"', ..] => self.check(string)?,
            [b't', b'r', b'u', b'e', ..] | [b'n', b'u', b'l', b'l', ..] => 4,
            [b'f', b'a', b'l', b's', b'e', ..] => 5,
            number => number.len() - after_number(number)?.len(),
        };
        self.advance(length)
    }

    /// The length of the string that `text` starts with.
    fn check(&mut self, text: &'a [u8]) -> Option<usize> {
        let Checked(longest) = self.longest;
        if !longest.is_empty() && longest.as_ptr() == text.as_ptr() {
            return Some(longest.len());
        }
        let length = string_length(text)?;
        if length > longest.len() {
            self.longest = Checked(text.get(..length)?);
        }
        Some(length)
    }

    fn advance(&mut self, length: usize) -> Option<&'a str> {
        let (taken, rest) = self.rest.split_at_checked(length)?;
        self.rest = rest;
        Some(taken)
    }

    fn skip_space(&mut self) {
        let spaces =
            self.rest.bytes().take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r' | b'\n'));
        self.advance(spaces.count());
    }
}

/// Of the string that `text` starts with, quotes included.
fn string_length(text: &[u8]) -> Option<usize> {
    let mut rest = text.strip_prefix(b"\"")?;
    loop {
        // The padding is a control character, so a string that never ends is refused.
        let block = Block::of(rest, 0);
        let mut stops = (block.is(b'"') | block.is(b'\\') | block.within(0, 0x1f)).bits();
        let mut passed = BLOCK;
        while stops != 0 {
            let at = stops.trailing_zeros() as usize;
            match rest.get(at..)? {
                [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => {}
                [b'\\', b'u', a, b, c, d, ..]
                    if [*a, *b, *c, *d].iter().all(u8::is_ascii_hexdigit) => {}
                [b'"', after @ ..] => return Some(text.len() - after.len()),
                _ => return None,
            }
            // The byte after a backslash is no stop, even in the next block.
            stops &= !(0b11 << at);
            passed = BLOCK.max(at + 2);
        }
        rest = rest.get(passed..)?;
    }
}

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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;
    use serde_json::value::RawValue;

    use super::*;

    fn assert_agreed(text: &str) {
        let mut skim = Skim::new(text, Checked::default());
        let ours = skim.value().filter(|_| skim.is_done());
        let mut again = Skim::new(text, skim.longest());
        assert_eq!(again.value().filter(|_| again.is_done()), ours, "{text}");
        let theirs = serde_json::from_str::<&RawValue>(text).ok().map(RawValue::get);
        assert_eq!(ours, theirs, "{text}");
    }

    /// Every text of up to this many pieces.
    fn assert_all_agreed(start: &str, pieces: &[&str], most: usize) {
        assert_agreed(start);
        for piece in pieces.iter().filter(|_| most > 0) {
            assert_all_agreed(&[start, piece].concat(), pieces, most - 1);
        }
    }

    #[test]
    fn short_texts_read_as_in_an_independent_parser() {
        assert_all_agreed("", &["[", "]", "{", "}", ",", "\"a\":", "1"], 6);
        assert_all_agreed("", &["-", "+", "0", "1", ".", "e", "E"], 5);
        let words = ["true", "false", "null", "nul", " ", "\t\r\n", "\x0c", "[", "]", ":", "\"\""];
        assert_all_agreed("", &words, 4);
    }

    #[test]
    fn every_escape_reads_so_at_every_place_in_a_block() {
        let others =
            ["\\ud800", "\\u00g0", "\\u00", "\\\\\\\"", "\\\\\"", "\\é", "é"].map(String::from);
        let bytes = (0..128).map(char::from).flat_map(|it| [format!("{it}"), format!("\\{it}")]);
        for piece in bytes.chain(others) {
            for before in (0..3).chain(BLOCK - 7..BLOCK + 2).map(|count| "x".repeat(count)) {
                for end in ["", "\"", "\\n\""] {
                    assert_agreed(&format!("\"{before}{piece}{end}"));
                }
            }
        }
    }

    proptest! {
        #![proptest_config(firewall_testing::seeded(2000))]

        #[test]
        fn so_does_a_document_with_one_piece_changed(
            at in 0..64usize,
            cut in 0..3usize,
            piece in select(&["", "[", "]", "{", "}", ",", ":", "\"", "\\", " ", "1", "{}", "\"k\":"][..]),
        ) {
            let mut text = r#" {"a": [1, {"b": "c\"d", "e": []}, -2.5e3], "f": {"g": {}, "h": null}} "#.to_owned();
            text.replace_range(at..at + cut, piece);
            assert_agreed(&text);
        }
    }
}
