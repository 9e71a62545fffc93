//! The parts of a text around bytes of some rare kind, for patterns that cannot match without one.

use std::ops::Range;

/// How many bytes before a rare one go with it.
const LEAD: usize = 2;
/// Parts that are closer than this become one.
const GAP: usize = 32;
/// Where rare bytes are not rare, a part grows by up to this much without looking.
const MAX_STRIDE: usize = 4096;
const CHUNK: usize = 32;
/// An unoptimised build leaves longer texts whole, since its searches are quicker than this one.
const LONGEST_TEXT: usize = if cfg!(debug_assertions) { 16 << 10 } else { usize::MAX };

/// In order and apart. Each rare byte is in one, with the two bytes before it and all that follows
/// it up to and including the next white space.
pub fn around(text: &[u8], is_rare: impl Fn(u8) -> bool + Copy) -> Vec<Range<usize>> {
    let mut parts: Vec<Range<usize>> = Vec::new();
    if text.len() > LONGEST_TEXT {
        parts.push(0..text.len());
        return parts;
    }
    let mut at = 0;
    while let Some(rare) = next(text, at, is_rare) {
        let start = rare.saturating_sub(LEAD);
        let (start, stride) = match parts.pop_if(|last| start <= last.end + GAP) {
            Some(last) => (last.start, last.len().min(MAX_STRIDE)),
            None => (start, 0),
        };
        let rest = text.get(rare + stride..).unwrap_or_default();
        let space = rest.iter().position(u8::is_ascii_whitespace);
        at = space.map_or(text.len(), |space| rare + stride + space + 1);
        parts.push(start..at);
    }
    parts
}

/// Those parts as one text. It has every match that lies within one of them, and may have more.
pub fn excerpt(text: &[u8], parts: &[Range<usize>]) -> Vec<u8> {
    parts.iter().filter_map(|part| text.get(part.clone())).collect::<Vec<_>>().concat()
}

fn next(text: &[u8], from: usize, is_rare: impl Fn(u8) -> bool + Copy) -> Option<usize> {
    // With no way out of its loop, this is compiled to test many bytes at once.
    let is_plain = |chunk: &&[u8; CHUNK]| {
        chunk.iter().fold(0, |found, &byte| found | u8::from(is_rare(byte))) == 0
    };
    let from = from + CHUNK * text.get(from..)?.as_chunks().0.iter().take_while(is_plain).count();
    Some(from + text.get(from..)?.iter().position(|&byte| is_rare(byte))?)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::inspect::sieve::tests::texts;

    proptest! {
        #![proptest_config(crate::seeded(300))]

        #[test]
        fn each_rare_byte_is_in_a_part_with_its_lead_and_its_word(text in texts(&["%", "a", " ", "long-word"])) {
            let parts = around(&text, |byte| byte == b'%');
            prop_assert!(parts.is_sorted_by(|one, next| one.end < next.start));
            for rare in memchr::memchr_iter(b'%', &text) {
                let end = memchr::memchr(b' ', &text[rare..]).map_or(text.len(), |it| rare + it + 1);
                let start = rare.saturating_sub(LEAD);
                prop_assert!(parts.iter().any(|part| part.start <= start && end <= part.end));
            }
        }
    }
}
