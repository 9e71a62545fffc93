//! Ways to make inputs that are nearly valid, which random bytes seldom are.

use arbitrary::Arbitrary;

/// A text made of a target's own tokens, with arbitrary bytes among them.
#[derive(Arbitrary, Debug)]
pub struct Text(Vec<Piece>);

#[derive(Arbitrary, Debug)]
enum Piece {
    Token(u8),
    Byte(u8),
}

impl Text {
    pub fn bytes(&self, tokens: &[&str]) -> Vec<u8> {
        let piece = |piece: &Piece| match piece {
            Piece::Token(index) => tokens[usize::from(*index) % tokens.len()].into(),
            Piece::Byte(byte) => vec![*byte],
        };
        self.0.iter().flat_map(piece).collect()
    }
}

/// Bytes to overwrite in a valid message, each with its position.
#[derive(Arbitrary, Debug)]
pub struct Damage(Vec<(u16, u8)>);

impl Damage {
    pub fn apply(&self, mut bytes: Vec<u8>) -> Vec<u8> {
        let length = bytes.len().max(1);
        for (at, byte) in &self.0 {
            if let Some(place) = bytes.get_mut(usize::from(*at) % length) {
                *place = *byte;
            }
        }
        bytes
    }
}
