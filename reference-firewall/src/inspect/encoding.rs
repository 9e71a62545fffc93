//! Undoes one layer of the encodings that text is commonly carried in.

use std::ops::Range;
use std::sync::LazyLock;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use regex::bytes::{Match, Regex, RegexBuilder};

pub const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// How much goes with a stretch of ASCII, whose edges fall inside groups.
const MARGIN: usize = 128;

/// Runs too short to hold the shortest credential are left alone.
struct Patterns {
    escape: Regex,
    base64: Regex,
    word: Regex,
    hex: Regex,
    /// Stretches that decode to ASCII, which digests and binary data do not.
    ascii_in_base64: Regex,
    ascii_in_hex: Regex,
    /// Whole runs that have such a stretch, and whole words that have an escape.
    base64_run: Regex,
    hex_run: Regex,
    escaped_word: Regex,
}

/// A run of encoded text, and the parts of it that are worth decoding.
pub struct Run {
    pub whole: Range<usize>,
    pub parts: Vec<Range<usize>>,
}

static PATTERNS: LazyLock<Option<Patterns>> = LazyLock::new(|| {
    // In base64, the top bits of three bytes fall in the first three symbols of a group.
    let group = ["[A-Za-f]", "[A-HQ-Xg-nw-z0-3]", "[ABEFIJMNQRUVYZcdghklopstwx014589]", r"[\w+/-]"]
        .map(|symbol| format!(r"{symbol}(?:\r?\n)?"))
        .concat();
    let gap = r"(?:[ :]|\r?\n)?";
    let pair = format!("[02-7][0-9a-fA-F]{gap}");
    let word = r#"[^\s"'<>(),;\x80-\xff]*"#;
    let (head, tail) = (r"(?:[\w+/-]{16,}\r?\n)*[\w+/-]*", r"(?:[\w+/-]|\r?\n[\w+/-]{4})*=*");
    Some(Patterns {
        escape: compile(r"\\(?:u00|x)[0-9a-fA-F]{2}|\\[nrt/]|\x00+")?,
        base64: compile(r"[A-Za-z0-9+/_\r\n-]{24,}")?,
        word: compile(r"[A-Za-z0-9]{24,}")?,
        hex: compile(r"(?:[0-9a-fA-F][ :\r\n]?){40,}")?,
        ascii_in_base64: compile(&format!("(?:{group}){{5,}}"))?,
        ascii_in_hex: compile(&format!("(?:{pair}){{20,}}"))?,
        base64_run: compile(&format!("{head}(?:{group}){{5}}{tail}"))?,
        hex_run: compile(&format!("(?:{pair}){{20}}(?:{gap}[0-9a-fA-F]{{2}})*"))?,
        escaped_word: compile(&format!(r"{word}(?:(?:%|\\u00|\\x)[0-7][0-9a-fA-F]|\x00){word}"))?,
    })
});

pub fn compile(pattern: &str) -> Option<Regex> {
    RegexBuilder::new(pattern).unicode(false).build().ok()
}

/// The runs of `text` that could be ASCII in another encoding. They may overlap.
pub fn encoded_runs(text: &[u8]) -> Option<impl Iterator<Item = Run>> {
    let patterns = PATTERNS.as_ref()?;
    let kinds = [
        (&patterns.base64_run, Some(&patterns.ascii_in_base64)),
        (&patterns.hex_run, Some(&patterns.ascii_in_hex)),
        (&patterns.escaped_word, None),
    ];
    Some(kinds.into_iter().flat_map(move |(runs, ascii)| {
        runs.find_iter(text).map(move |run| {
            let ascii = ascii.filter(|_| run.len() > 4 * MARGIN);
            let parts = ascii.map_or_else(|| vec![run.range()], |ascii| legible(run, ascii));
            Run { whole: run.range(), parts }
        })
    }))
}

/// Megabytes of binary data have a few stretches of ASCII by chance, and only those are decoded.
fn legible(run: Match, ascii: &Regex) -> Vec<Range<usize>> {
    let mut parts: Vec<Range<usize>> = Vec::new();
    for stretch in ascii.find_iter(run.as_bytes()) {
        let start = run.start() + stretch.start().saturating_sub(MARGIN);
        let end = run.end().min(run.start() + stretch.end() + MARGIN);
        match parts.last_mut() {
            Some(last) if last.end >= start => last.end = end,
            _ => parts.push(start..end),
        }
    }
    parts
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
    for place in memchr::memchr2_iter(b'-', b'_', &symbols).collect::<Vec<_>>() {
        if let Some(symbol) = symbols.get_mut(place) {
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
        // Each digit ends a byte in one of two readings, and begins a byte in the other.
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
        for reading in [ending, beginning] {
            decoded.extend_from_slice(&reading);
            decoded.push(b'\t');
        }
    }
    decoded
}
