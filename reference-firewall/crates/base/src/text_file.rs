//! Reads the text files that users write: UTF-8, or UTF-16 with a byte-order mark (BOM).

use std::io::Read;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::error::{Context, Error, Result};

const MAX_SETTINGS_BYTES: usize = 4 << 20;

/// A file's text, with its line endings as they are, and what is needed to write it back.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextFile {
    pub text: String,
    /// The encoding that the file's BOM names, if it has one.
    bom: Option<&'static Encoding>,
}

impl TextFile {
    pub fn read(path: &Path, max_bytes: usize) -> Result<Self> {
        let mut bytes = Vec::new();
        std::fs::File::open(path)
            .and_then(|file| file.take(max_bytes as u64 + 1).read_to_end(&mut bytes))
            .context(format_args!("cannot read {}", path.display()))?;
        let file = if bytes.len() > max_bytes {
            Err(Error::new(format!("1:1: the file is larger than {} MiB", max_bytes >> 20)))
        } else {
            Self::decode(&bytes)
        };
        file.map_err(|error| in_file(error, path))
    }

    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let (text, _, is_malformed) = UTF_8.decode(bytes);
        let is_bad = |it: char| it == '\0' || is_malformed && it == char::REPLACEMENT_CHARACTER;
        if let Some(before) = text.split('\n').position(|line| line.contains(is_bad)) {
            return Err(Error::new(format!("{}:1: this line is not UTF-8 text", before + 1))
                .hint("save the file as UTF-8"));
        }
        let bom = Encoding::for_bom(bytes).map(|(encoding, _)| encoding);
        Ok(Self { text: text.into_owned(), bom })
    }

    /// Other text, in this file's encoding.
    pub fn encode(&self, text: &str) -> Vec<u8> {
        let Some(encoding) = self.bom else { return text.into() };
        let text = format!("\u{feff}{text}");
        if encoding == UTF_16LE {
            text.encode_utf16().flat_map(u16::to_le_bytes).collect()
        } else if encoding == UTF_16BE {
            text.encode_utf16().flat_map(u16::to_be_bytes).collect()
        } else {
            text.into_bytes()
        }
    }
}

/// Reads a policy, a key or a file of settings, with every line ending turned into LF.
pub fn read_text(path: &Path) -> Result<String> {
    Ok(TextFile::read(path, MAX_SETTINGS_BYTES)?.text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// Parses a file's text, given the folder that its paths are relative to.
pub fn read_with<T>(path: &Path, parse: impl FnOnce(&str, &Path) -> Result<T>) -> Result<T> {
    let folder = path.parent().unwrap_or(Path::new("."));
    parse(&read_text(path)?, folder).map_err(|error| in_file(error, path))
}

/// Names the file in an error that begins with a line and column.
pub fn in_file(error: Error, path: &Path) -> Error {
    error.prefixed(format_args!("{}:", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "\u{feff}a: é\r\n";

    fn utf16(unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
        TEXT.encode_utf16().flat_map(unit).collect()
    }

    #[test]
    fn windows_encodings_read_like_clean_text_and_are_written_back() {
        let (little, big) = (utf16(u16::to_le_bytes), utf16(u16::to_be_bytes));
        for bytes in [TEXT.as_bytes(), &TEXT.as_bytes()[3..], &little, &big] {
            let file = TextFile::decode(bytes).unwrap();
            assert_eq!(file.text, "a: é\r\n");
            assert_eq!(file.encode(&file.text), bytes);
        }
    }

    #[test]
    fn another_encoding_is_an_error_at_its_first_bad_line() {
        for (bytes, line) in [(&b"a\ncaf\xe9"[..], 2), (b"a\0:\0", 1)] {
            let error = TextFile::decode(bytes).unwrap_err().to_string();
            assert_eq!(error, format!("{line}:1: this line is not UTF-8 text"));
        }
    }
}
