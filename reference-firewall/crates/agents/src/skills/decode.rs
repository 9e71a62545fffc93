//! The texts that a file's bytes could be read as.
//!
//! Most clients read every file as UTF-8, and carry on past invalid bytes. Some honour a byte-order
//! mark (BOM), and some guess UTF-16 from a NUL in the first character. An attacker chooses the
//! bytes, so the scanner checks each of these texts instead of choosing one.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::pattern::Pattern;

/// UTF-16 text has no such run, since it has a NUL beside every ASCII character.
static ASCII_RUN: Pattern = Pattern::new(&["[ -~]{32}"]);

pub struct Decoding {
    pub text: String,
    /// This is the UTF-8 decoding of a file that appears to be real UTF-16. Its control characters
    /// and syntax errors come from the decoding, so they are not reported. All else is.
    pub is_garbled: bool,
}

pub fn decodings(bytes: &[u8]) -> Vec<Decoding> {
    let decode = |encoding: &'static Encoding| {
        let (text, is_malformed) = encoding.decode_without_bom_handling(bytes);
        let text = text.trim_start_matches('\u{feff}').to_owned();
        (Decoding { text, is_garbled: false }, is_malformed)
    };
    let (utf8, _) = decode(UTF_8);
    let (utf16, is_malformed) = match bytes {
        [0xff, 0xfe, ..] | [_, 0, ..] => decode(UTF_16LE),
        [0xfe, 0xff, ..] | [0, _, ..] => decode(UTF_16BE),
        _ => return vec![utf8],
    };
    let is_garbled = !is_malformed && bytes.contains(&0) && !ASCII_RUN.is_match(bytes);
    vec![utf16, Decoding { is_garbled, ..utf8 }]
}
