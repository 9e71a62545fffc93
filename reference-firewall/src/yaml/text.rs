//! Text files, as people save them.

use std::io::Read;
use std::path::Path;

use crate::error::{Context, Error, Result};

const MAX_FILE_BYTES: usize = 4 << 20;

/// Reads a text file in UTF-8, or in UTF-16 as Windows tools save it.
pub fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
        .context(format_args!("cannot read {}", path.display()))?;
    decode(&bytes).map_err(|error| in_file(error, path))
}

/// Names the file in an error that begins with a line and column.
pub fn in_file(error: Error, path: &Path) -> Error {
    error.prefixed(format_args!("{}:", path.display()))
}

fn decode(bytes: &[u8]) -> Result<String> {
    if bytes.len() > MAX_FILE_BYTES {
        return Err(Error::new(format!(
            "1:1: the file is larger than {} MiB",
            MAX_FILE_BYTES >> 20
        )));
    }
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        let (pairs, odd) = bytes.as_chunks::<2>();
        let units: Vec<u16> = pairs.iter().copied().map(unit).collect();
        String::from_utf16(&units).ok().filter(|_| odd.is_empty()).ok_or(1)
    };
    let text = match bytes {
        [0xff, 0xfe, ..] | [_, 0, ..] => utf16(u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, _, ..] => utf16(u16::from_be_bytes),
        _ => String::from_utf8(bytes.to_vec()).map_err(|error| {
            let valid = bytes.iter().take(error.utf8_error().valid_up_to());
            1 + valid.filter(|&&byte| byte == b'\n').count()
        }),
    };
    let text = text.map_err(|line| {
        Error::new(format!("{line}:1: this line is neither UTF-8 nor UTF-16"))
            .hint("save the file as UTF-8")
    })?;
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_encodings_read_like_clean_text() {
        let saved = "\u{feff}a: é\r\n";
        let little: Vec<u8> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = saved.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [saved.as_bytes(), &little, &big, &little[2..]] {
            assert_eq!(decode(bytes).unwrap(), "a: é\n");
        }
    }
}
