//! Git's file formats, and which parts of them make git run a program. Nothing here runs git.

pub mod credentials;
pub mod index;
pub mod sequencer;

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

pub use mcpeval_workspace::git::{Setting, config, harmless};

use crate::paths::read_small;

/// The settings of one file, or none if it cannot be read.
pub fn read_config(file: &Path) -> Vec<Setting> {
    config::parse(&read_small(file, config::MAX_BYTES).unwrap_or_default()).settings()
}

/// The path in a one-line file such as `commondir`, which may be relative to that file's folder.
pub fn pointer(file: &Path, prefix: &str) -> Option<PathBuf> {
    let bytes = read_small(file, 1 << 20)?;
    let path = bytes.strip_prefix(prefix.as_bytes())?.trim_ascii_end();
    Some(file.parent()?.join(OsStr::from_bytes(path)))
}

/// The folder with the objects, configuration and hooks that a git folder uses.
pub fn common_folder(folder: &Path) -> PathBuf {
    pointer(&folder.join("commondir"), "").unwrap_or_else(|| folder.into())
}

/// A line of an ignore list that matches this path, from the top of the working tree, alone.
pub fn ignore_line(path: &Path) -> String {
    let mut line = String::from("/");
    for character in path.to_string_lossy().chars() {
        match character {
            '\n' | '\r' | char::REPLACEMENT_CHARACTER => line.push('?'),
            '*' | '?' | '[' | '\\' | ' ' => line.extend(['\\', character]),
            _ => line.push(character),
        }
    }
    line + "\n"
}
