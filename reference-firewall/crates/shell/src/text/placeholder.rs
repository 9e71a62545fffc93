//! Passes tainted text through code that takes only plain strings: the parsers of shell code and of
//! git's configuration, and the standard library's paths.
//!
//! Each taint is written as one of Unicode's noncharacters, which have no meaning to a parser and
//! name no real file. The table that maps them is private to this file.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use super::{Piece, Taint, Text};

const PLACEHOLDERS: RangeInclusive<char> = '\u{fdd0}'..='\u{fdef}';

fn table() -> impl Iterator<Item = (char, Taint)> {
    PLACEHOLDERS.zip(Taint::all())
}

fn is_placeholder(c: char) -> bool {
    PLACEHOLDERS.contains(&c)
}

/// A noncharacter in known text becomes U+FFFD, so input cannot forge a taint.
pub fn encode(text: &Text) -> String {
    let mut encoded = String::with_capacity(text.len());
    for piece in text.pieces() {
        match piece {
            Piece::Known(known) if known.is_ascii() => encoded += known,
            Piece::Known(known) => encoded += &known.replace(is_placeholder, "\u{fffd}"),
            Piece::Unknown(taint) => {
                encoded.extend(table().find(|it| it.1 == taint).map(|it| it.0))
            }
        }
    }
    encoded
}

pub fn decode(encoded: &str) -> Text {
    if encoded.is_ascii() {
        return encoded.into();
    }
    let mut text = Text::new();
    encoded.chars().for_each(|c| push_decoded(&mut text, c));
    text
}

pub fn push_decoded(text: &mut Text, c: char) {
    if is_placeholder(c) {
        text.push(&table().find(|it| it.0 == c).map_or(Taint::Unknown, |it| it.1));
    } else {
        text.push(&c);
    }
}

impl Text {
    pub fn to_path(&self) -> PathBuf {
        encode(self).into()
    }

    pub fn from_path(path: &Path) -> Self {
        decode(&path.to_string_lossy())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::text;

    #[test]
    fn every_taint_survives_a_round_trip() {
        let text: Text = Taint::all().map(|taint| text!["é…", taint]).collect();
        assert_eq!(decode(&encode(&text)), text);
    }

    #[test]
    fn known_text_cannot_forge_a_taint() {
        assert!(decode(&encode(&PLACEHOLDERS.collect())).is_known());
    }
}
