//! Undoes one layer of the encodings that text is commonly carried in.

use std::sync::LazyLock;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use regex::bytes::{Regex, RegexBuilder};

pub const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// Runs too short to hold the shortest credential are left alone.
struct Patterns {
    escape: Regex,
    base64: Regex,
    word: Regex,
    hex: Regex,
}

static PATTERNS: LazyLock<Option<Patterns>> = LazyLock::new(|| {
    Some(Patterns {
        escape: compile(r"\\(?:u00|x)[0-9a-fA-F]{2}|\\[nrt/]|\x00+")?,
        base64: compile(r"[A-Za-z0-9+/_\r\n-]{24,}")?,
        word: compile(r"[A-Za-z0-9]{24,}")?,
        hex: compile(r"(?:[0-9a-fA-F][ :\r\n]?){40,}")?,
    })
});

pub fn compile(pattern: &str) -> Option<Regex> {
    RegexBuilder::new(pattern).unicode(false).build().ok()
}

/// The possible decodings of `text`: one for each kind of encoding that it appears to use.
pub fn decodings(text: &[u8]) -> Option<Vec<Vec<u8>>> {
    let patterns = PATTERNS.as_ref()?;
    let mut decodings =
        vec![from_base64(text, patterns), from_hex(text, patterns), unescaped(text, patterns)];
    decodings.retain(|decoding| !decoding.is_empty() && decoding != text);
    Some(decodings)
}

/// Percent and backslash escapes, and the NULs of ASCII written as UTF-16.
fn unescaped(text: &[u8], patterns: &Patterns) -> Vec<u8> {
    let text: std::borrow::Cow<[u8]> = match memchr::memchr(b'%', text) {
        Some(_) => percent_encoding::percent_decode(text).into(),
        None => text.into(),
    };
    let (mut plain, mut copied) = (Vec::with_capacity(text.len()), 0);
    for escape in patterns.escape.find_iter(&text) {
        plain.extend_from_slice(text.get(copied..escape.start()).unwrap_or_default());
        copied = escape.end();
        match escape.as_bytes() {
            [0, ..] => {}
            b"\\/" => plain.push(b'/'),
            [_, _, .., high, low] => plain.extend(hex::decode([*high, *low]).unwrap_or_default()),
            _ => plain.push(b'\n'),
        }
    }
    plain.extend_from_slice(text.get(copied..).unwrap_or_default());
    plain
}

fn from_base64(text: &[u8], patterns: &Patterns) -> Vec<u8> {
    let mut decoded = Vec::new();
    let mut decode = |symbols: &[u8]| {
        let usable = symbols.len() - usize::from(symbols.len() % 4 == 1);
        if BASE64.decode_vec(symbols.get(..usable).unwrap_or_default(), &mut decoded).is_ok() {
            decoded.push(b'\t');
        }
    };
    for run in patterns.base64.find_iter(text).map(|run| run.as_bytes()) {
        let symbols = standard_symbols(run);
        // Text before the encoded part, such as a URL's path, shifts where its groups begin.
        (0..4).filter_map(|shift| symbols.get(shift..)).for_each(&mut decode);
        // That text also decodes to noise, which would hide where a token starts.
        let words = patterns.word.find_iter(run).filter(|word| word.len() < run.len());
        words.for_each(|word| decode(word.as_bytes()));
    }
    decoded
}

/// Base64 without its line breaks, in the standard alphabet.
pub fn standard_symbols(run: &[u8]) -> Vec<u8> {
    let mut symbols = Vec::with_capacity(run.len());
    let mut start = 0;
    for end in memchr::memchr2_iter(b'\r', b'\n', run).chain([run.len()]) {
        symbols.extend_from_slice(run.get(start..end).unwrap_or_default());
        start = end + 1;
    }
    for offset in memchr::memchr2_iter(b'-', b'_', &symbols).collect::<Vec<_>>() {
        if let Some(symbol) = symbols.get_mut(offset) {
            *symbol = if *symbol == b'-' { b'+' } else { b'/' };
        }
    }
    symbols
}

fn from_hex(text: &[u8], patterns: &Patterns) -> Vec<u8> {
    let mut decoded = Vec::new();
    for run in patterns.hex.find_iter(text) {
        // Any one byte over and over, such as the base64 of zeros, is no credential.
        let mut rest = run.as_bytes();
        if rest.get(2..) == rest.get(..rest.len() - 2) {
            continue;
        }
        // Each digit ends a byte in one of two alignments, and begins a byte in the other.
        let (mut ending, mut beginning, mut byte) = (Vec::new(), Vec::new(), None);
        while let [digit, after @ ..] = rest {
            rest = after;
            let value = match digit {
                b'0'..=b'9' => *digit - b'0',
                b'a'..=b'f' | b'A'..=b'F' => (*digit | 0x20) - b'a' + 10,
                _ => continue,
            };
            if let Some(high) = byte {
                ending.push(high << 4 | value);
                (ending, beginning) = (beginning, ending);
            }
            byte = Some(value);
        }
        for decoding in [ending, beginning] {
            decoded.extend_from_slice(&decoding);
            decoded.push(b'\t');
        }
    }
    decoded
}
