//! Finds the runs of a text that could be ASCII in another encoding.

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use firewall_wire::simd::{BLOCK, Block};
use regex::bytes::Regex;

use super::encoding::compile;
use super::prefilter::{Candidates, Prefilter};

/// How many bytes are decoded on each side of an ASCII region, whose edges may fall inside a group.
const MARGIN: usize = 128;

/// A seed has at most 80 bytes, so it starts at most this many blocks before the one that it ends
/// in.
const BLOCKS_BACK: usize = 2;

/// How much encoded text is decoded at once, and how far one such window overlaps the next.
const WINDOW: usize = 256 << 10;
const OVERLAP: usize = 4 << 10;

/// A run of encoded text, and the parts of it that are worth decoding.
pub struct Run {
    pub whole: Range<usize>,
    pub parts: Vec<Range<usize>>,
}

/// Runs too short to hold the shortest credential are left alone.
struct Encoding {
    /// A short pattern that every run contains.
    seed: String,
    whole: String,
    /// A region that decodes to ASCII, which digests and binary data do not.
    ascii: Option<String>,
    /// The bytes that no run contains.
    is_delimiter: fn(&u8) -> bool,
    /// `whole` and `ascii`, compiled when the seed first matches.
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
            seed: format!("(?:{group}){{5}}"),
            whole: format!("{head}(?:{group}){{5}}{tail}"),
            ascii: Some(format!("(?:{group}){{5,}}")),
            is_delimiter: |byte| !byte.is_ascii_alphanumeric() && !b"_+/-=\r\n".contains(byte),
            compiled: OnceLock::new(),
        },
        Encoding {
            seed: format!("(?:{pair}){{20}}"),
            whole: format!("(?:{pair}){{20}}(?:{gap}[0-9a-fA-F]{{2}})*"),
            ascii: Some(format!("(?:{pair}){{20,}}")),
            is_delimiter: |byte| !byte.is_ascii_hexdigit() && !b" :\r\n".contains(byte),
            compiled: OnceLock::new(),
        },
        Encoding {
            seed: escape.to_owned(),
            whole: format!("{word}{escape}{word}"),
            ascii: None,
            is_delimiter: |byte| byte.is_ascii_whitespace() || *byte == b'"',
            compiled: OnceLock::new(),
        },
    ]
});
static PREFILTER: LazyLock<Option<Prefilter>> =
    LazyLock::new(|| Prefilter::new(&ENCODINGS.each_ref().map(|encoding| &encoding.seed)));

/// The runs for whose text, still encoded, `is_match` holds. The search stops at `limit` of them.
pub fn matching(
    text: &[u8],
    limit: usize,
    is_match: impl Fn(&[u8]) -> bool,
) -> Option<Vec<Range<usize>>> {
    let has_match = |text: &[u8]| {
        let window = |start| text.get(start..text.len().min(start + WINDOW + OVERLAP));
        let mut windows = (0..text.len()).step_by(WINDOW).filter_map(window);
        windows.any(&is_match)
    };
    let mut runs = encoded_runs(text)?.peekable();
    let mut spans = Vec::new();
    while runs.peek().is_some() && spans.len() < limit {
        // Nearly all runs hold nothing, so many are joined and searched at once.
        let (mut group, mut joined) = (Vec::new(), Vec::new());
        while let Some(run) = runs.next_if(|_| joined.len() < OVERLAP) {
            let start = joined.len();
            for part in run.parts {
                joined.extend_from_slice(text.get(part)?);
                joined.push(b'\t');
            }
            group.push((run.whole, start..joined.len()));
        }
        if has_match(&joined) {
            group.retain(|(_, parts)| joined.get(parts.clone()).is_none_or(has_match));
            spans.extend(group.into_iter().map(|(whole, _)| whole));
        }
    }
    Some(spans)
}

/// Runs in different encodings may overlap.
pub fn encoded_runs(text: &[u8]) -> Option<impl Iterator<Item = Run>> {
    let suspects = suspect_blocks(text);
    let candidates = if suspects.is_empty() {
        Candidates::default()
    } else {
        PREFILTER.as_ref()?.scan_blocks(text, &suspects)
    };
    let matched = ENCODINGS.iter().enumerate().filter(|(position, _)| candidates.has(*position));
    let searches = matched.map(|(position, encoding)| {
        encoding.runs(text, candidates.regions(position, text, encoding.is_delimiter))
    });
    Some(searches.collect::<Option<Vec<_>>>()?.into_iter().flatten())
}

/// Ranges of blocks that between them contain every seed. A seed is 20 base64 symbols or 40 hex
/// digits in a row, or else ends within six bytes of the start of an escape.
fn suspect_blocks(text: &[u8]) -> Vec<Range<usize>> {
    let mut suspects: Vec<Range<usize>> = Vec::new();
    // This block's bits stand above those of the one before.
    let shift_in = |earlier: u128, bits: u64| earlier >> BLOCK | u128::from(bits) << BLOCK;
    let (mut base64, mut hex, mut escapes) = (0, 0, 0);
    for (number, bytes) in text.chunks(BLOCK).enumerate() {
        let block = Block::of(bytes, b'.');
        let in_both = block.within(b'/', b':') | block.within(b'\n', b'\r');
        let letters = block.within(b'a', b'z') | block.within(b'A', b'_');
        let digits = block.within(b'a', b'f') | block.within(b'A', b'F');
        base64 = shift_in(base64, (in_both | letters | block.is(b'+') | block.is(b'-')).bits());
        hex = shift_in(hex, (in_both | digits | block.is(b' ')).bits());
        escapes = shift_in(escapes, (block.is(b'%') | block.is(b'\\') | block.is(0)).bits());
        let rows_of_hex = rows_of_twenty(hex);
        let ends = rows_of_twenty(base64) | rows_of_hex & rows_of_hex << 20;
        if ends >> BLOCK != 0 || escapes >> (BLOCK - 6) != 0 {
            let start = number.saturating_sub(BLOCKS_BACK);
            let start = suspects.pop_if(|last| last.end >= start).map_or(start, |last| last.start);
            suspects.push(start..number + 1);
        }
    }
    suspects
}

/// The bits that are the last of twenty in a row.
#[inline(always)]
fn rows_of_twenty(bits: u128) -> u128 {
    let two = bits & bits << 1;
    let four = two & two << 2;
    let eight = four & four << 4;
    eight & eight << 8 & four << 16
}

impl Encoding {
    fn runs(
        &'static self,
        text: &[u8],
        regions: Vec<Range<usize>>,
    ) -> Option<impl Iterator<Item = Run>> {
        let compiled = self.compiled.get_or_init(|| match &self.ascii {
            Some(ascii) => Some((compile(&self.whole)?, Some(compile(ascii)?))),
            None => Some((compile(&self.whole)?, None)),
        });
        let (runs, ascii) = compiled.as_ref()?;
        Some(regions.into_iter().flat_map(move |region| {
            runs.find_iter(text.get(region.clone()).unwrap_or_default()).map(move |run| {
                let whole = region.start + run.start()..region.start + run.end();
                let parts = match ascii.as_ref().filter(|_| run.len() > 4 * MARGIN) {
                    Some(ascii) => ascii_parts(run.as_bytes(), whole.start, ascii),
                    None => vec![whole.clone()],
                };
                Run { whole, parts }
            })
        }))
    }
}

/// Megabytes of binary data decode to a few ASCII regions by chance, and only those are searched.
fn ascii_parts(run: &[u8], offset: usize, ascii: &Regex) -> Vec<Range<usize>> {
    let mut parts: Vec<Range<usize>> = Vec::new();
    for region in ascii.find_iter(run) {
        let start = offset + region.start().saturating_sub(MARGIN);
        let end = offset + run.len().min(region.end() + MARGIN);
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
    use crate::inspect::prefilter::tests::texts;

    fn assert_found_plainly(text: &[u8]) {
        let whole = || std::iter::once(0..text.len()).collect();
        let plain = ENCODINGS.iter().flat_map(|encoding| encoding.runs(text, whole()).unwrap());
        let ranges = |Run { whole, parts }| (whole, parts);
        let prefiltered: Vec<_> = encoded_runs(text).unwrap().map(ranges).collect();
        assert_eq!(prefiltered, plain.map(ranges).collect::<Vec<_>>(), "{text:?}");
    }

    #[test]
    fn the_shortest_and_longest_seeds_are_found_at_any_offset() {
        let (base64, hex) = ("YWE+ZQA/YWE-ZQA_c29t", "7f0A2b3C4d5E6a7B0c2D3e4F59687f0A2b3C4d5E");
        let broken = |text: &str, width| {
            text.as_bytes().chunks(width).collect::<Vec<_>>().join(&b"\r\n"[..])
        };
        let spaced = hex.replace('7', " 7").replace('4', ":4");
        let plain = [base64, hex, &spaced, "%7F", "\\u007f", "\\x7f", "\0"].map(Vec::from);
        for seed in plain.into_iter().chain([broken(base64, 1), broken(hex, 2)]) {
            for before in 2 * BLOCK..3 * BLOCK {
                let text = [&b";".repeat(before)[..], &seed, b";"].concat();
                assert!(encoded_runs(&text).unwrap().next().is_some(), "{text:?}");
                assert_found_plainly(&text);
            }
        }
    }

    proptest! {
        #![proptest_config(firewall_testing::seeded(500))]

        #[test]
        fn prefiltering_changes_no_run(text in texts(&[
            "c29tZSBwbGFpbiB0ZXh0", "c29tZSBw", "9999999999999999999999999999999999999999999999999999999999999999",
            "736f6d6520706c61696e", "73 6f:6d 65 20 70 6c 61 69 6e ", "ff ff ff ff ff ff ff ff ff ff ff ff ff ff ",
            "%41", "\\x41", "\0", "\n", "\r\n", "=", "+/_-", " ", "\"", ".:?!@#$^&*[]{}|~`.:?!@#$^&*[]{}|~`",
        ])) {
            assert_found_plainly(&text);
        }
    }
}
