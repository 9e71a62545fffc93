//! Text files, as people save them.

use std::path::Path;

use crate::error::{Error, Result};
use crate::saved::Saved;

const MAX_FILE_BYTES: usize = 4 << 20;

/// Reads a text file, whatever its encoding and line endings.
pub fn read_text(path: &Path) -> Result<String> {
    Ok(Saved::read(path, MAX_FILE_BYTES)?.text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// Names the file in an error that begins with a line and column.
pub fn in_file(error: Error, path: &Path) -> Error {
    error.prefixed(format_args!("{}:", path.display()))
}
