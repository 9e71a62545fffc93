//! Compares 64 bytes of a text at once, with SIMD instructions.

use std::ops::BitOr;

use wide::u8x16;

pub const BLOCK: usize = 64;

#[derive(Clone, Copy)]
pub struct Block([u8x16; 4]);

/// The bytes of a block that passed a comparison.
#[derive(Clone, Copy)]
pub struct ByteMask([u8x16; 4]);

// Each is a few instructions, which a build for size would put behind a call.
impl Block {
    /// The start of `text`, filled up with `padding` if it is short.
    #[inline(always)]
    pub fn of(text: &[u8], padding: u8) -> Self {
        let mut padded;
        let bytes = match text.first_chunk::<BLOCK>() {
            Some(bytes) => bytes,
            None => {
                padded = [padding; BLOCK];
                padded.split_at_mut(text.len()).0.copy_from_slice(text);
                &padded
            }
        };
        match *bytes.as_chunks().0 {
            [a, b, c, d] => Self([u8x16::new(a), u8x16::new(b), u8x16::new(c), u8x16::new(d)]),
            _ => Self([u8x16::splat(padding); 4]),
        }
    }

    #[inline(always)]
    pub fn is(self, byte: u8) -> ByteMask {
        let (Self([a, b, c, d]), byte) = (self, u8x16::splat(byte));
        ByteMask([a.simd_eq(byte), b.simd_eq(byte), c.simd_eq(byte), d.simd_eq(byte)])
    }

    /// Both ends are included.
    #[inline(always)]
    pub fn within(self, low: u8, high: u8) -> ByteMask {
        let (Self([a, b, c, d]), span) = (self, u8x16::splat(high - low));
        let low = u8x16::splat(low);
        let beyond = [
            (a - low).saturating_sub(span),
            (b - low).saturating_sub(span),
            (c - low).saturating_sub(span),
            (d - low).saturating_sub(span),
        ];
        Self(beyond).is(0)
    }
}

impl ByteMask {
    /// One bit for each byte. The first byte is the lowest bit.
    #[inline(always)]
    pub fn bits(self) -> u64 {
        let Self([a, b, c, d]) = self;
        u64::from(a.to_bitmask() | b.to_bitmask() << 16)
            | u64::from(c.to_bitmask() | d.to_bitmask() << 16) << 32
    }
}

impl BitOr for ByteMask {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, Self([e, f, g, h]): Self) -> Self {
        let Self([a, b, c, d]) = self;
        Self([a | e, b | f, c | g, d | h])
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(firewall_testing::seeded(300))]

        #[test]
        fn each_bit_is_the_test_of_its_byte(
            text in prop::collection::vec(any::<u8>(), 0..80),
            [one, low, high, padding] in any::<[u8; 4]>(),
        ) {
            let (block, (low, high)) = (Block::of(&text, padding), (low.min(high), low.max(high)));
            let bits = (block.is(one) | block.within(low, high)).bits();
            for at in 0..BLOCK {
                let byte = *text.get(at).unwrap_or(&padding);
                prop_assert_eq!(bits >> at & 1 == 1, byte == one || (low..=high).contains(&byte));
            }
        }
    }
}
