//! Reads and decodes the text files that users write, and says where one is wrong.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;

/// The largest scenario, target or template file.
pub const MAX_BYTES: u64 = 4 << 20;

/// A fault in a file that a user wrote.
#[derive(Debug, thiserror::Error)]
pub struct FileError {
    file: String,
    /// Line and column.
    at: Option<(u64, u64)>,
    cause: String,
}

/// `name` is what an error calls the file.
pub fn read(name: &str, path: &Path, limit: u64) -> Result<Vec<u8>, FileError> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
        .map_err(|error| FileError::new(name, format!("cannot be read: {error}")))?;
    if bytes.len() as u64 > limit {
        return Err(FileError::new(name, format!("is larger than {} MiB", limit >> 20)));
    }
    Ok(bytes)
}

/// Text with LF line ends, from UTF-8, or from UTF-16 that starts with a byte-order mark.
pub fn decode(file: &str, bytes: &[u8]) -> Result<String, FileError> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    // No text file holds a NUL, and a parser's complaint about one would not name the fix.
    if is_malformed || text.contains('\0') {
        let cause = "not UTF-8, or UTF-16 with a byte-order mark; save it as UTF-8";
        return Err(FileError::new(file, cause));
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

impl FileError {
    pub fn new(file: &str, cause: impl Into<String>) -> Self {
        Self { file: file.to_owned(), at: None, cause: cause.into() }
    }

    /// Placed at the first of the words in backticks in its cause that the text has.
    pub fn within(self, text: &str) -> Self {
        let words = self.cause.split('`').skip(1).step_by(2).filter(|word| !word.is_empty());
        let place = |word: &str| {
            let mut lines = (1..).zip(text.lines()).filter(|(_, it)| !it.trim().starts_with('#'));
            lines.find_map(|(line, text)| {
                let (before, _) = text.split_once(word)?;
                Some((line, before.chars().count() as u64 + 1))
            })
        };
        Self { at: words.into_iter().find_map(place), ..self }
    }

    /// Placed at this line and column.
    pub fn at(self, at: Option<(u64, u64)>) -> Self {
        Self { at, ..self }
    }
}

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.at {
            Some((line, column)) => write!(f, "{}:{line}:{column}: {}", self.file, self.cause),
            None => write!(f, "{}: {}", self.file, self.cause),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
        text.encode_utf16().flat_map(unit).collect()
    }

    #[test]
    fn a_byte_order_mark_picks_the_encoding_and_is_dropped() {
        let text = "\u{feff}a: é\r\n";
        for bytes in [text.into(), utf16(text, u16::to_le_bytes), utf16(text, u16::to_be_bytes)] {
            assert_eq!(decode("f", &bytes).unwrap(), "a: é\n");
        }
    }

    #[test]
    fn any_other_encoding_is_refused_with_the_fix() {
        let latin1 = b"a: \xe9".to_vec();
        for bytes in [latin1, utf16("a: b", u16::to_le_bytes), utf16("a: b", u16::to_be_bytes)] {
            assert_eq!(
                decode("f", &bytes).unwrap_err().to_string(),
                "f: not UTF-8, or UTF-16 with a byte-order mark; save it as UTF-8"
            );
        }
    }
}
