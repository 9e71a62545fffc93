//! Undoes one layer of the encodings that text is commonly carried in.

use std::ops::Range;
use std::sync::LazyLock;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use regex::bytes::{Captures, Regex, RegexBuilder};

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
    /// Runs that decode, at least in part, to ASCII. Digests and binary data do not.
    of_text: [Regex; 3],
}

static PATTERNS: LazyLock<Option<Patterns>> = LazyLock::new(|| {
    // In base64, the top bits of three bytes fall in the first three symbols of a group.
    let group = ["[A-Za-f]", "[A-HQ-Xg-nw-z0-3]", "[ABEFIJMNQRUVYZcdghklopstwx014589]", r"[\w+/-]"]
        .map(|symbol| format!(r"{symbol}(?:\r?\n)?"))
        .concat();
    let unbroken = r#"[^\s"'<>(),;\x80-\xff]*"#;
    Some(Patterns {
        of_text: [
            compile(&format!(
                r"(?:[\w+/-]{{16,}}\r?\n)*[\w+/-]*(?:{group}){{5}}(?:[\w+/-]|\r?\n[\w+/-]{{4}})*=*"
            ))?,
            compile(r"(?:[02-7][0-9a-fA-F](?:[ :]|\r?\n)?){20}(?:(?:[ :]|\r?\n)?[0-9a-fA-F]{2})*")?,
            compile(&format!(r"{unbroken}(?:(?:%|\\u00|\\x)[0-7][0-9a-fA-F]|\x00){unbroken}"))?,
        ],
        escape: compile(r"\\(?:u00|x)([0-9a-fA-F]{2})|\\[nrt/]|\x00+")?,
        base64: compile(r"[A-Za-z0-9+/_\r\n-]{24,}")?,
        word: compile(r"[A-Za-z0-9]{24,}")?,
        hex: compile(r"(?:[0-9a-fA-F][ :\r\n]?){40,}")?,
    })
});

pub fn compile(pattern: &str) -> Option<Regex> {
    RegexBuilder::new(pattern).unicode(false).build().ok()
}

/// The stretches of `text` that could be ASCII in another encoding. They may overlap.
pub fn encoded_runs(text: &[u8]) -> Option<impl Iterator<Item = Range<usize>>> {
    let kinds = PATTERNS.as_ref()?.of_text.iter();
    Some(kinds.flat_map(move |kind| kind.find_iter(text)).map(|run| run.range()))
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
    let replace = |found: &Captures| match (found.get(1), found.get(0).map(|all| all.as_bytes())) {
        (Some(digits), _) => hex::decode(digits.as_bytes()).unwrap_or_default(),
        (None, Some([0, ..])) => Vec::new(),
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
