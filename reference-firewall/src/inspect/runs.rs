//! Finds the runs of a text that could be ASCII in another encoding.

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use regex::bytes::Regex;

use super::encoding::compile;
use super::sieve::Sieve;

/// How much goes with a stretch of ASCII, whose edges fall inside groups.
const MARGIN: usize = 128;

/// A run of encoded text, and the parts of it that are worth decoding.
pub struct Run {
    pub whole: Range<usize>,
    pub parts: Vec<Range<usize>>,
}

/// Runs too short to hold the shortest credential are left alone.
struct Encoding {
    /// What every run has in it.
    core: String,
    whole: String,
    /// A stretch that decodes to ASCII, which digests and binary data do not.
    ascii: Option<String>,
    /// What no run has in it.
    is_fence: fn(&u8) -> bool,
    /// `whole` and `ascii`, once some text has had the core.
    compiled: OnceLock<Option<(Regex, Option<Regex>)>>,
}

static ENCODINGS: LazyLock<[Encoding; 3]> = LazyLock::new(|| {
    // In base64, the top bits of three bytes fall in the first three symbols of a group.
    let group = ["[A-Za-f]", "[A-HQ-Xg-nw-z0-3]", "[ABEFIJMNQRUVYZcdghklopstwx014589]", r"[\w+/-]"]
        .map(|symbol| format!(r"{symbol}(?:\r?\n)?"))
        .concat();
    let (head, tail) = (r"(?:[\w+/-]{16,}\r?\n)*[\w+/-]*", r"(?:[\w+/-]|\r?\n[\w+/-]{4})*=*");
    let gap = r"(?:[ :]|\r?\n)?";
    let pair = format!("[02-7][0-9a-fA-F]{gap}");
    let word = r#"[^\s"'<>(),;\x80-\xff]*"#;
    let escape = r"(?:(?:%|\\u00|\\x)[0-7][0-9a-fA-F]|\x00)";
    [
        Encoding {
            core: format!("(?:{group}){{5}}"),
            whole: format!("{head}(?:{group}){{5}}{tail}"),
            ascii: Some(format!("(?:{group}){{5,}}")),
            is_fence: |byte| !byte.is_ascii_alphanumeric() && !b"_+/-=\r\n".contains(byte),
            compiled: OnceLock::new(),
        },
        Encoding {
            core: format!("(?:{pair}){{20}}"),
            whole: format!("(?:{pair}){{20}}(?:{gap}[0-9a-fA-F]{{2}})*"),
            ascii: Some(format!("(?:{pair}){{20,}}")),
            is_fence: |byte| !byte.is_ascii_hexdigit() && !b" :\r\n".contains(byte),
            compiled: OnceLock::new(),
        },
        Encoding {
            core: escape.to_owned(),
            whole: format!("{word}{escape}{word}"),
            ascii: None,
            is_fence: |byte| byte.is_ascii_whitespace() || *byte == b'"',
            compiled: OnceLock::new(),
        },
    ]
});
static SIEVE: LazyLock<Option<Sieve>> =
    LazyLock::new(|| Sieve::new(&ENCODINGS.each_ref().map(|encoding| &encoding.core)));

/// They may overlap.
pub fn encoded_runs(text: &[u8]) -> Option<impl Iterator<Item = Run>> {
    let catch = SIEVE.as_ref()?.sift(text);
    let caught = ENCODINGS.iter().enumerate().filter(|(position, _)| catch.has(*position));
    let searches = caught.map(|(position, encoding)| {
        encoding.runs(text, catch.stretches(position, text, encoding.is_fence))
    });
    Some(searches.collect::<Option<Vec<_>>>()?.into_iter().flatten())
}

impl Encoding {
    fn runs(
        &'static self,
        text: &[u8],
        stretches: Vec<Range<usize>>,
    ) -> Option<impl Iterator<Item = Run>> {
        let compiled = self.compiled.get_or_init(|| match &self.ascii {
            Some(ascii) => Some((compile(&self.whole)?, Some(compile(ascii)?))),
            None => Some((compile(&self.whole)?, None)),
        });
        let (runs, ascii) = compiled.as_ref()?;
        Some(stretches.into_iter().flat_map(move |stretch| {
            runs.find_iter(text.get(stretch.clone()).unwrap_or_default()).map(move |run| {
                let whole = stretch.start + run.start()..stretch.start + run.end();
                let parts = match ascii.as_ref().filter(|_| run.len() > 4 * MARGIN) {
                    Some(ascii) => legible(run.as_bytes(), whole.start, ascii),
                    None => vec![whole.clone()],
                };
                Run { whole, parts }
            })
        }))
    }
}

/// Megabytes of binary data have a few stretches of ASCII by chance, and only those are decoded.
fn legible(run: &[u8], offset: usize, ascii: &Regex) -> Vec<Range<usize>> {
    let mut parts: Vec<Range<usize>> = Vec::new();
    for stretch in ascii.find_iter(run) {
        let start = offset + stretch.start().saturating_sub(MARGIN);
        let end = offset + run.len().min(stretch.end() + MARGIN);
        match parts.last_mut() {
            Some(last) if last.end >= start => last.end = end,
            _ => parts.push(start..end),
        }
    }
    parts
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::inspect::sieve::tests::texts;

    proptest! {
        #![proptest_config(crate::seeded(500))]

        #[test]
        fn sifting_first_changes_no_run(text in texts(&[
            "c29tZSBwbGFpbiB0ZXh0", "c29tZSBw", "9999999999999999999999999999999999999999999999999999999999999999",
            "736f6d6520706c61696e", "73 6f:6d 65 20 70 6c 61 69 6e ", "ff ff ff ff ff ff ff ff ff ff ff ff ff ff ",
            "%41", "\\x41", "\0", "\n", "\r\n", "=", "+/_-", " ", "\"", ".:?!@#$^&*[]{}|~`.:?!@#$^&*[]{}|~`",
        ])) {
            let whole = || std::iter::once(0..text.len()).collect();
            let plain = ENCODINGS.iter().flat_map(|encoding| encoding.runs(&text, whole()).unwrap());
            let places = |Run { whole, parts }| (whole, parts);
            let sifted: Vec<_> = encoded_runs(&text).unwrap().map(places).collect();
            prop_assert_eq!(sifted, plain.map(places).collect::<Vec<_>>());
        }
    }
}
