//! Reads regular files.

use std::cell::Cell;
use std::fs::{File, Metadata};
use std::io::Read;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use rustix::fs::{Access, OFlags, access};

const MAX_TEXT_BYTES: u64 = 64 << 10;
const MAX_COMPARED_BYTES: u64 = 16 << 20;

thread_local! {
    static MET_CLOSED_FILE: Cell<bool> = const { Cell::new(false) };
}

/// Opens a regular file for reading. It never blocks, even if the file has just become a pipe.
pub fn open_regular(path: &Path) -> Option<File> {
    let flags = OFlags::NONBLOCK.bits().cast_signed();
    let opened =
        path.is_file().then(|| File::options().read(true).custom_flags(flags).open(path))?;
    // Landlock does not govern `access`, so this tells confinement from the file's own mode.
    if opened.is_err() && access(path, Access::READ_OK).is_ok() {
        MET_CLOSED_FILE.set(true);
    }
    opened.ok()
}

/// Whether this process's confinement has kept a file from this thread since the last call.
pub fn take_met_closed_file() -> bool {
    MET_CLOSED_FILE.take()
}

/// Whether a file is there that this process may not open. The agent's own shell may be able to.
pub fn is_unreadable(path: &Path) -> bool {
    path.is_file() && open_regular(path).is_none()
}

/// The content of a regular file that is not empty, and has at most `limit` bytes.
pub fn bytes_up_to(path: &Path, limit: u64) -> Option<Vec<u8>> {
    path.metadata().ok().filter(|it| (1..=limit).contains(&it.len()))?;
    let mut bytes = Vec::new();
    open_regular(path)?.take(limit).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

/// The content of a small text file.
pub fn small_text(path: &Path) -> Option<String> {
    let bytes = bytes_up_to(path, MAX_TEXT_BYTES)?;
    let text = String::from_utf8_lossy(&bytes);
    (!text.contains('\0')).then(|| text.trim_start_matches('\u{feff}').into())
}

/// The start of a text file of any size.
pub fn leading_text(path: &Path, limit: u64) -> Option<String> {
    let mut bytes = Vec::new();
    open_regular(path)?.take(limit).read_to_end(&mut bytes).ok()?;
    (!bytes.contains(&0)).then(|| String::from_utf8_lossy(&bytes).into())
}

pub fn have_same_content(one: &Path, other: &Path) -> bool {
    let length = |path: &Path| path.metadata().ok().filter(Metadata::is_file).map(|it| it.len());
    length(one).is_some_and(|it| it <= MAX_COMPARED_BYTES && Some(it) == length(other))
        && std::fs::read(one).is_ok_and(|bytes| std::fs::read(other).is_ok_and(|it| it == bytes))
}
