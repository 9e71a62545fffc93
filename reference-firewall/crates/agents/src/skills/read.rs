//! Reads a file that may be hostile: huge, binary, a pipe or a device.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use rustix::fs::OFlags;

use super::file_type::{FileType, is_document};
use super::statements::Language;

const MAX_FILE_BYTES: usize = 16 << 20;
/// For one skill or rule file, together with all that it bundles or imports.
const MAX_TOTAL_BYTES: usize = 64 << 20;
/// This much of a file's start decides whether it is text.
const HEAD_BYTES: u64 = 4096;

/// Returns `None` for a binary file. A NUL does not make a document or a script binary.
///
/// `total_bytes` counts what has been read for the current skill or rule file.
pub fn text_bytes(
    path: &Path,
    file_type: FileType,
    total_bytes: &mut usize,
) -> io::Result<Option<Vec<u8>>> {
    let refused = |why: String| Err(io::Error::other(why));
    // Opening a device can have effects, so this comes first.
    if !path.metadata()?.is_file() {
        return refused("it is not a regular file".into());
    }
    // The file may have been swapped for a pipe since that check.
    let flags = (OFlags::NONBLOCK | OFlags::NOCTTY).bits().cast_signed();
    let file = File::options().read(true).custom_flags(flags).open(path)?;
    let mut bytes = Vec::new();
    (&file).take(HEAD_BYTES).read_to_end(&mut bytes)?;
    let must_be_text =
        file_type != FileType::Bundled || is_document(path) || Language::of(path, &bytes).is_some();
    if !must_be_text && bytes.contains(&0) {
        return Ok(None);
    }
    if *total_bytes > MAX_TOTAL_BYTES {
        return refused(format!("over {} MiB of text came before it", MAX_TOTAL_BYTES >> 20));
    }
    (&file).take(MAX_FILE_BYTES as u64).read_to_end(&mut bytes)?;
    *total_bytes += bytes.len();
    if bytes.len() > MAX_FILE_BYTES {
        return refused(format!("it is larger than {} MiB", MAX_FILE_BYTES >> 20));
    }
    Ok(Some(bytes))
}
