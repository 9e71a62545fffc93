//! Text files, as people save them.

use std::path::Path;

use crate::error::{Error, Result};
use crate::saved::Saved;

const MAX_FILE_BYTES: usize = 4 << 20;

/// Reads a text file, whatever its encoding and line endings.
pub fn read_text(path: &Path) -> Result<String> {
    Ok(Saved::read(path, MAX_FILE_BYTES)?.text.replace("\r\n", "\n").replace('\r', "\n"))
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
