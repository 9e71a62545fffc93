//! Reads the names in a git index, and what git last saw of each file.

use std::ffi::OsStr;
use std::fs::Metadata;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};
use std::time::UNIX_EPOCH;

use crate::host::paths::read_small;

/// About two million files.
const MAX_BYTES: u64 = 256 << 20;
const MAX_NAME_BYTES: usize = 4096;

const EXTENDED: u16 = 0x4000;

/// The numbers are the low halves of the file's own.
pub struct Tracked {
    /// From the top of the working tree.
    pub name: PathBuf,
    changed: u32,
    modified: (u32, u32),
    inode: u32,
    size: u32,
}

impl Tracked {
    /// Whether git saw this very file, though perhaps with other contents.
    pub fn is(&self, file: &Metadata) -> bool {
        let born = file.created().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        // An inode number is used again once its file is gone.
        let born = born.map_or(file.ctime() as u32, |time| time.as_secs() as u32);
        self.inode == file.ino() as u32 && born <= self.changed
    }

    /// A command can forge an index, but not these numbers of a file that it has never seen.
    pub fn is_unchanged(&self, file: &Metadata) -> bool {
        self.is(file)
            && self.size == file.size() as u32
            && self.modified == (file.mtime() as u32, file.mtime_nsec() as u32)
    }
}

/// The entries up to the first that is malformed.
pub fn read(file: &Path, hash_bytes: usize) -> Vec<Tracked> {
    let bytes = read_small(file, MAX_BYTES).unwrap_or_default();
    let Some(mut rest) = bytes.strip_prefix(b"DIRC") else { return Vec::new() };
    let (Some(version), Some(count)) = (number(&mut rest), number(&mut rest)) else {
        return Vec::new();
    };
    let mut name = Vec::new();
    (0..count)
        .map_while(|_| entry(&mut rest, &mut name, version, hash_bytes))
        .filter(|entry| entry.name.components().all(|part| matches!(part, Component::Normal(_))))
        .collect()
}

fn entry(rest: &mut &[u8], name: &mut Vec<u8>, version: u32, hash_bytes: usize) -> Option<Tracked> {
    let before = rest.len();
    let mut fields = [0; 10];
    for field in &mut fields {
        *field = number(rest)?;
    }
    let [changed, _, seconds, nanoseconds, _, inode, _, _, _, size] = fields;
    rest.split_off(..hash_bytes)?;
    if u16::from_be_bytes(rest.split_off(..2)?.try_into().ok()?) & EXTENDED != 0 {
        rest.split_off(..2)?;
    }
    // Version 4 spells a name as a change to the end of the one before, and has no padding.
    let kept = if version == 4 { name.len().checked_sub(varying_number(rest)?)? } else { 0 };
    name.truncate(kept);
    let length = rest.iter().position(|byte| *byte == 0)?;
    name.extend(rest.split_off(..length)?);
    let padding = if version == 4 { 1 } else { 8 - (before - rest.len()) % 8 };
    rest.split_off(..padding)?;
    let name = (name.len() <= MAX_NAME_BYTES).then(|| OsStr::from_bytes(name).into())?;
    Some(Tracked { name, changed, modified: (seconds, nanoseconds), inode, size })
}

fn number(rest: &mut &[u8]) -> Option<u32> {
    Some(u32::from_be_bytes(rest.split_off(..4)?.try_into().ok()?))
}

fn varying_number(rest: &mut &[u8]) -> Option<usize> {
    let mut value = 0_usize;
    loop {
        let byte = *rest.split_off_first()?;
        value |= usize::from(byte & 0x7f);
        if byte & 0x80 == 0 {
            return Some(value);
        }
        value = value.checked_add(1)?.checked_mul(0x80)?;
    }
}
