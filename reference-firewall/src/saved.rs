//! Text files in the encodings that editors and shells save them in.

use std::io::Read;
use std::path::Path;

use crate::error::{Context, Error, Result};

/// A file's text, with its line endings as they are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Saved {
    pub text: String,
    encoding: Encoding,
    /// The byte-order mark, or nothing.
    mark: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Encoding {
    Utf8,
    Utf16Little,
    Utf16Big,
}

impl Saved {
    /// Reads UTF-8, or UTF-16 as Windows tools save it.
    pub fn read(path: &Path, max_bytes: usize) -> Result<Self> {
        let mut bytes = Vec::new();
        std::fs::File::open(path)
            .and_then(|file| file.take(max_bytes as u64 + 1).read_to_end(&mut bytes))
            .context(format_args!("cannot read {}", path.display()))?;
        let saved = if bytes.len() > max_bytes {
            Err(Error::new(format!("1:1: the file is larger than {} MiB", max_bytes >> 20)))
        } else {
            Self::decode(bytes)
        };
        saved.map_err(|error| error.prefixed(format_args!("{}:", path.display())))
    }

    /// Other text, as this file would hold it.
    pub fn encode(&self, text: &str) -> Vec<u8> {
        let text = [&self.mark, text].concat();
        match self.encoding {
            Encoding::Utf8 => text.into_bytes(),
            Encoding::Utf16Little => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Encoding::Utf16Big => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }

    pub fn decode(bytes: Vec<u8>) -> Result<Self> {
        let utf16 = |unit: fn([u8; 2]) -> u16| {
            let (pairs, odd) = bytes.as_chunks::<2>();
            let units: Vec<u16> = pairs.iter().copied().map(unit).collect();
            String::from_utf16(&units).ok().filter(|_| odd.is_empty()).ok_or(1)
        };
        let (encoding, text) = match bytes.as_slice() {
            [0xff, 0xfe, ..] | [_, 0, ..] => (Encoding::Utf16Little, utf16(u16::from_le_bytes)),
            [0xfe, 0xff, ..] | [0, _, ..] => (Encoding::Utf16Big, utf16(u16::from_be_bytes)),
            _ => (
                Encoding::Utf8,
                String::from_utf8(bytes).map_err(|error| {
                    let valid = error.as_bytes().iter().take(error.utf8_error().valid_up_to());
                    1 + valid.filter(|&&byte| byte == b'\n').count()
                }),
            ),
        };
        let mut text = text.map_err(|line| {
            Error::new(format!("{line}:1: this line is neither UTF-8 nor UTF-16"))
                .hint("save the file as UTF-8")
        })?;
        let mark = text.len() - text.trim_start_matches('\u{feff}').len();
        Ok(Self { mark: text.drain(..mark).collect(), text, encoding })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_encodings_read_like_clean_text_and_are_written_back() {
        let text = "\u{feff}a: é\r\n";
        let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [text.as_bytes(), &little, &big, &little[2..]] {
            let saved = Saved::decode(bytes.to_vec()).unwrap();
            assert_eq!(saved.text, "a: é\r\n");
            assert_eq!(saved.encode(&saved.text), bytes);
        }
    }
}
