//! Finds the regions around rare bytes, so that a pattern which needs such a byte can skip the rest
//! of a text.

use std::ops::Range;

use firewall_wire::simd::{BLOCK, Block};

/// How many bytes before a rare byte are included.
const LEAD: usize = 2;
/// Parts that are closer than this become one.
const GAP: usize = 32;
/// Where rare bytes are not rare, a part grows by up to this much without looking.
const MAX_STRIDE: usize = 4096;

/// The regions are sorted and disjoint. Each rare byte is in one, together with the two bytes
/// before it and everything up to and including the next white space. `rare` must not select a
/// space.
pub fn around(text: &[u8], rare: impl Fn(Block) -> u64) -> Vec<Range<usize>> {
    let mut parts: Vec<Range<usize>> = Vec::new();
    let mut at = 0;
    while let Some(rare) = next(text, at, &rare) {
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

fn next(text: &[u8], mut at: usize, rare: impl Fn(Block) -> u64) -> Option<usize> {
    loop {
        match rare(Block::of(text.get(at..)?, b' ')) {
            0 => at += BLOCK,
            bits => return Some(at + bits.trailing_zeros() as usize),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::inspect::prefilter::tests::texts;

    proptest! {
        #![proptest_config(firewall_testing::seeded(300))]

        #[test]
        fn each_rare_byte_is_in_a_part_with_its_lead_and_its_word(text in texts(&["%", "a", " ", "long-word"])) {
            let parts = around(&text, |block| block.is(b'%').bits());
            prop_assert!(parts.is_sorted_by(|one, next| one.end < next.start));
            for rare in memchr::memchr_iter(b'%', &text) {
                let end = memchr::memchr(b' ', &text[rare..]).map_or(text.len(), |it| rare + it + 1);
                let start = rare.saturating_sub(LEAD);
                prop_assert!(parts.iter().any(|part| part.start <= start && end <= part.end));
            }
        }
    }
}
