//! Undoes one layer of the encodings that text is commonly carried in.

use std::sync::LazyLock;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use regex::bytes::{Captures, Regex, RegexBuilder};

const BASE64: GeneralPurpose = GeneralPurpose::new(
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
        escape: compile(r"\\(?:u00|x)([0-9a-fA-F]{2})|\\[nrt/]|\x00")?,
        base64: compile(r"[A-Za-z0-9+/_\r\n-]{24,}")?,
        word: compile(r"[A-Za-z0-9]{24,}")?,
        hex: compile(r"(?:[0-9a-fA-F][ :\r\n]?){40,}")?,
    })
});

pub fn compile(pattern: &str) -> Option<Regex> {
    RegexBuilder::new(pattern).unicode(false).build().ok()
}

/// What `text` could be an encoding of: one reading for each kind of encoding that it shows.
pub fn decodings(text: &[u8]) -> Option<Vec<Vec<u8>>> {
    let patterns = PATTERNS.as_ref()?;
    let mut readings =
        vec![from_base64(text, patterns), from_hex(text, patterns), unescaped(text, patterns)];
    readings.retain(|reading| !reading.is_empty() && reading != text);
    Some(readings)
}

/// Percent and backslash escapes, and the NULs of ASCII written as UTF-16.
fn unescaped(text: &[u8], patterns: &Patterns) -> Vec<u8> {
    let text: std::borrow::Cow<[u8]> = percent_encoding::percent_decode(text).into();
    let replace = |found: &Captures| match (found.get(1), found.get(0).map(|all| all.as_bytes())) {
        (Some(digits), _) => hex::decode(digits.as_bytes()).unwrap_or_default(),
        (None, Some(b"\0")) => Vec::new(),
        (None, Some(b"\\/")) => vec![b'/'],
        (None, _) => vec![b'\n'],
    };
    patterns.escape.replace_all(&text, replace).into_owned()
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
        let mut symbols = run.to_vec();
        symbols.retain(|byte| !matches!(byte, b'\r' | b'\n'));
        for symbol in &mut symbols {
            *symbol = match *symbol {
                b'-' => b'+',
                b'_' => b'/',
                other => other,
            };
        }
        // Text before the encoded part, such as a URL's path, shifts where its groups begin.
        (0..4).filter_map(|shift| symbols.get(shift..)).for_each(&mut decode);
        // That text also decodes to noise, which would hide where a token starts.
        let words = patterns.word.find_iter(run).filter(|word| word.len() < run.len());
        words.for_each(|word| decode(word.as_bytes()));
    }
    decoded
}

fn from_hex(text: &[u8], patterns: &Patterns) -> Vec<u8> {
    let mut decoded = Vec::new();
    for run in patterns.hex.find_iter(text) {
        let digits: Vec<u8> =
            run.as_bytes().iter().copied().filter(u8::is_ascii_hexdigit).collect();
        for digits in (0..2).filter_map(|shift| digits.get(shift..)) {
            let even = digits.as_chunks::<2>().0.as_flattened();
            decoded.extend(hex::decode(even).unwrap_or_default());
            decoded.push(b'\t');
        }
    }
    decoded
}
