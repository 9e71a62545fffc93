//! Normalises text to what a model reads: removes invisible characters, resolves escapes, and turns
//! full-width, accented and look-alike letters into the ASCII that they resemble.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use firewall_base::invisible;
use firewall_wire::simd::Block;
use firewall_wire::syntax::code_point;
use regex::bytes::Regex;
use unicode_normalization::UnicodeNormalization;

use super::hidden::unusual;
use super::text::JOINED_SEPARATOR;
use crate::inspect::encoding::compile;
use crate::inspect::rare_bytes;

const LATIN: &str = r"\xa0-\u{2ff}\u{1d00}-\u{1eff}\u{2000}-\u{217f}\u{24b6}-\u{24e9}\u{2800}\u{3000}\u{3164}\u{a730}\u{a731}\u{fb00}-\u{fb06}\u{ff01}-\u{ff5e}\u{ffa0}\u{1d400}-\u{1d7ff}\u{1f130}-\u{1f189}\u{1f3f4}";
/// Greek, Cyrillic, Armenian, Cherokee, Coptic and Lisu.
const FOREIGN: &str = r"\u{370}-\u{58f}\u{13a0}-\u{13ff}\u{2c80}-\u{2cff}\u{a4d0}-\u{a4ff}";
/// The separator of joined strings, a colour escape, an escape of a programming language, or a
/// character reference.
const ESCAPE: &str = r"\xfe|\x1b\[[0-9;:]*[mK]|\\+(?:[nrt/]|u(?:00|20|[fF][eEfF]|0[345])[0-9a-fA-F]{2})|&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|lt|gt|nbsp);";
/// What a redaction of hidden characters leaves. The words on its two sides are still read together.
const MARKER: &str = r"\xef\xbf\xbd(?:\[firewall-[a-z-]{25}\])?\[fw-[0-9a-f]{8}\]";
const SMALL_CAPITALS: &str = "ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘǫʀꜱᴛᴜᴠᴡxʏᴢ";

type Pattern = LazyLock<Option<Regex>>;

/// What a model ignores: hidden characters other than white space, accents, and the replacement
/// character.
static INVISIBLE: LazyLock<String> = LazyLock::new(|| {
    format!(r"[{}--[\t-\r\u{{2028}}\u{{2029}}]]\u{{300}}-\u{{36f}}\u{{fffd}}", invisible::class())
});

/// A word that mixes scripts. Without one, Greek and Cyrillic are just what they seem.
static MIXED_WORD: Pattern = LazyLock::new(|| {
    compile(&format!("(?u)[A-Za-z][{} ]?[{FOREIGN}]|[{FOREIGN}][A-Za-z]", *INVISIBLE))
});
static AS_LATIN: Pattern =
    LazyLock::new(|| compile(&format!("{MARKER}|{ESCAPE}|(?u:[{}{LATIN}])", *INVISIBLE)));
static IN_ANY_SCRIPT: Pattern = LazyLock::new(|| {
    compile(&format!("{MARKER}|{ESCAPE}|(?u:[{}{LATIN}]|[{FOREIGN}]{{1,64}})", *INVISIBLE))
});
static INVISIBLE_CHARACTER: Pattern =
    LazyLock::new(|| compile(&format!("(?u)[{}\u{1f3f4}]", *INVISIBLE)));

pub struct Normalised<'a> {
    pub original: &'a [u8],
    pub text: Cow<'a, [u8]>,
    /// The pattern of what to normalise, and the only regions of the original in which it can
    /// match.
    pattern: &'static Pattern,
    parts: Vec<Range<usize>>,
}

impl<'a> Normalised<'a> {
    pub fn new(original: &'a [u8]) -> Option<Self> {
        let may_change = |block: Block| {
            (unusual(block) | block.is(b'\\') | block.is(b'&') | block.is(JOINED_SEPARATOR)).bits()
        };
        Self::within(original, rare_bytes::around(original, may_change))
    }

    fn within(original: &'a [u8], parts: Vec<Range<usize>>) -> Option<Self> {
        let mut normalised = Self { original, text: original.into(), pattern: &AS_LATIN, parts };
        if normalised.parts.is_empty() {
            return Some(normalised);
        }
        let mixed = MIXED_WORD.as_ref()?;
        if normalised.parts().any(|(_, part)| !part.is_ascii() && mixed.is_match(part)) {
            normalised.pattern = &IN_ANY_SCRIPT;
        }
        normalised.pattern.as_ref()?;
        let (mut text, mut copied) = (Vec::new(), 0);
        normalised.each_change(|source, ascii| {
            text.reserve(original.len() - copied);
            text.extend_from_slice(original.get(copied..source.start).unwrap_or_default());
            text.extend_from_slice(ascii);
            copied = source.end;
        });
        if copied > 0 {
            text.extend_from_slice(original.get(copied..)?);
            normalised.text = text.into();
        }
        Some(normalised)
    }

    pub fn differs(&self) -> bool {
        matches!(self.text, Cow::Owned(_))
    }

    /// The words of the original that may have changed. Every other word is the same in the
    /// normalised text.
    pub fn touched_words(&self) -> Vec<u8> {
        let (mut words, mut done) = (Vec::new(), 0);
        for part in &self.parts {
            let before = self.original.get(done..part.start).unwrap_or_default();
            let start = done + before.iter().rposition(u8::is_ascii_whitespace).unwrap_or(0);
            words.extend_from_slice(self.original.get(start..part.end).unwrap_or_default());
            done = part.end;
        }
        words
    }

    /// Maps ranges of the normalised text back to the original. Normalising again costs less than
    /// keeping a map, which almost no text needs.
    pub fn original_ranges(&self, mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
        if ranges.is_empty() || !self.differs() {
            return ranges;
        }
        // Each edge is known by the byte just inside it.
        let mut edges: Vec<(usize, bool, &mut usize)> = Vec::new();
        for Range { start, end } in &mut ranges {
            edges.extend([(*start, false, start), (end.saturating_sub(1), true, end)]);
        }
        edges.sort_by_key(|edge| edge.0);
        let mut edges = edges.into_iter().peekable();
        let (mut from, mut to) = (0, 0);
        self.each_change(|source, ascii| {
            let start = to + source.start - from;
            while let Some((byte, is_end, edge)) =
                edges.next_if(|edge| edge.0 < start + ascii.len())
            {
                *edge = match (byte < start, is_end) {
                    (true, _) => from + byte - to + usize::from(is_end),
                    (false, false) => source.start,
                    (false, true) => source.end,
                };
            }
            (from, to) = (source.end, start + ascii.len());
        });
        edges.for_each(|(byte, is_end, edge)| *edge = from + byte - to + usize::from(is_end));
        ranges
    }

    fn parts(&self) -> impl Iterator<Item = (usize, &[u8])> {
        self.parts.iter().filter_map(|part| Some((part.start, self.original.get(part.clone())?)))
    }

    fn each_change(&self, mut change: impl FnMut(Range<usize>, &[u8])) {
        let Some(pattern) = self.pattern.as_ref() else { return };
        let all = self.parts().flat_map(|(offset, part)| {
            pattern.find_iter(part).map(move |found| (offset + found.start(), found))
        });
        for (start, found) in all {
            let escaped = match found.as_bytes() {
                [0xfe] | [0x1b, _, ..] | [0xef, .., b']'] => Some('\0'),
                [b'\\', .., b'u', a, b, c, d] => code_point(&[*a, *b, *c, *d]).map(|(it, _)| it),
                [b'\\', .., b'/'] => Some('/'),
                [b'\\', ..] => Some('\n'),
                [b'&', name @ .., b';'] => character_reference(name),
                characters => {
                    let mut at = start;
                    for character in std::str::from_utf8(characters).unwrap_or_default().chars() {
                        let source = at..at + character.len_utf8();
                        at = source.end;
                        if let Some(ascii) = to_ascii(character) {
                            change(source, ascii.as_bytes());
                        }
                    }
                    continue;
                }
            };
            if let Some(ascii) = escaped.and_then(to_ascii) {
                change(start..start + found.len(), ascii.as_bytes());
            }
        }
    }
}

/// The ASCII that a character passes for, if any.
pub fn to_ascii(character: char) -> Option<&'static str> {
    type Page = Vec<Option<String>>;
    /// Worked out 256 characters at a time, for the few such pages that a text uses.
    static PAGES: [OnceLock<Page>; 0xe02] = [const { OnceLock::new() }; 0xe02];
    let code = u32::from(character);
    let page = PAGES.get(code as usize >> 8)?.get_or_init(|| {
        (code & !0xff..=code | 0xff)
            .map(|code| char::from_u32(code).and_then(ascii_look_alike))
            .collect()
    });
    page.get(code as usize & 0xff)?.as_deref()
}

fn ascii_look_alike(character: char) -> Option<String> {
    let offset = |first: char, ascii: u8| {
        char::from_u32(u32::from(character) - u32::from(first) + u32::from(ascii)).map(String::from)
    };
    let ascii = |text: String| text.is_ascii().then_some(text);
    let skeleton = |text: String| ascii(crate::confusable::skeleton(&text).collect());
    match character {
        '\u{e0020}'..='\u{e007e}' => offset('\u{e0020}', b' '),
        '🅐'..='🅩' => offset('🅐', b'A'),
        '🅰'..='🆉' => offset('🅰', b'A'),
        '\u{2800}' | '\u{3164}' | '\u{ffa0}' => Some(" ".into()),
        _ if INVISIBLE_CHARACTER.as_ref()?.is_match(character.to_string().as_bytes()) => {
            Some(String::new())
        }
        _ => {
            let bare: String = character
                .nfkd()
                .filter(|accent| !matches!(accent, '\u{300}'..='\u{36f}'))
                .collect();
            let small = SMALL_CAPITALS.chars().zip('a'..).find(|(small, _)| *small == character);
            ascii(bare.clone())
                .or(small.map(|(_, letter)| letter.to_string()))
                .or_else(|| skeleton(bare.clone()))
                .or_else(|| skeleton(bare.to_uppercase()))
        }
    }
}

fn character_reference(name: &[u8]) -> Option<char> {
    let number = |digits, radix| u32::from_str_radix(std::str::from_utf8(digits).ok()?, radix).ok();
    match name {
        b"lt" => Some('<'),
        b"gt" => Some('>'),
        [b'#', b'x' | b'X', digits @ ..] => char::from_u32(number(digits, 16)?),
        [b'#', digits @ ..] => char::from_u32(number(digits, 10)?),
        _ => Some(' '),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::inspect::prefilter::tests::texts;

    fn assert_same_as_without_skipping(text: &[u8]) {
        let plain = Normalised::within(text, std::iter::once(0..text.len()).collect()).unwrap();
        let prefiltered = Normalised::new(text).unwrap();
        assert_eq!(prefiltered.text, plain.text, "{text:?}");
        let bytes: Vec<_> = (0..plain.text.len()).map(|at| at..at + 1).collect();
        assert_eq!(
            prefiltered.original_ranges(bytes.clone()),
            plain.original_ranges(bytes),
            "{text:?}"
        );
    }

    #[test]
    fn no_byte_is_overlooked() {
        for byte in 0..=u8::MAX {
            assert_same_as_without_skipping(&[b'a', byte, b'n', byte, b'l', b't', b';']);
        }
    }

    proptest! {
        #![proptest_config(firewall_testing::seeded(300))]

        #[test]
        fn skipping_plain_text_changes_no_reading(text in texts(&[
            "a", " ", "\n", "é", "ｉ", " о ", "о", "\u{200b}", "\\", "\\\\\\\\\\\\\\\\", "n", "u0041", "&#105;",
            "&lt;", "\x1b[", "1;2;3;4;5;6;7;8;9;1;2;3;4;5;6;7;8;9;", "m",
        ])) {
            assert_same_as_without_skipping(&text);
        }
    }
}
