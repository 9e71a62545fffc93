//! Reads and rewrites a git index.

use std::ffi::OsStr;
use std::fs::Metadata;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::UNIX_EPOCH;

use sha1::{Digest, Sha1};
use sha2::Sha256;

use super::config;
use crate::paths::{fold_case, read_small};

/// About two million files.
pub const MAX_BYTES: u64 = 256 << 20;
const MAX_NAME_BYTES: usize = 1 << 14;

const EXTENDED: u16 = 0x4000;
const STAGE: u16 = 0x3000;
const NAME_LENGTH: u16 = 0xfff;
const SKIP_WORKTREE: u16 = 0x4000;

/// Extensions that give offsets from which git reads entries. They could lead it past the entries
/// that were checked.
const OFFSET_EXTENSIONS: [&[u8]; 2] = [b"EOIE", b"IEOT"];
const EOIE_BYTES: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub enum Hash {
    Sha1,
    Sha256,
}

pub struct Index {
    pub entries: Vec<Entry>,
    hash: Hash,
    /// Each extension with its header. `None` if the file is malformed before its end.
    extensions: Option<Vec<Vec<u8>>>,
}

#[derive(Clone)]
pub struct Entry {
    /// The low halves of: change time, modification time (each in two parts), device, inode, mode,
    /// user, group and size.
    status: [u32; 10],
    pub id: Vec<u8>,
    flags: u16,
    extended_flags: u16,
    name: Vec<u8>,
}

impl Hash {
    /// The hash function of the repository that this git folder belongs to.
    pub fn of(folder: &Path) -> Self {
        let settings = crate::git::read_config(&super::common_folder(folder).join("config"));
        let format = config::last(&settings, "extensions", "objectformat");
        if format.is_some_and(|it| it.value == "sha256") { Self::Sha256 } else { Self::Sha1 }
    }

    pub fn of_blob(self, content: &[u8]) -> Vec<u8> {
        self.digest(&[format!("blob {}\0", content.len()).as_bytes(), content].concat())
    }

    fn digest(self, bytes: &[u8]) -> Vec<u8> {
        match self {
            Self::Sha1 => Sha1::digest(bytes).to_vec(),
            Self::Sha256 => Sha256::digest(bytes).to_vec(),
        }
    }

    fn bytes(self) -> usize {
        if self == Self::Sha1 { 20 } else { 32 }
    }
}

impl Index {
    /// The entries of a git folder's index that name a place in the working tree.
    pub fn read(folder: &Path, hash: Hash) -> Vec<Entry> {
        let bytes = read_small(&folder.join("index"), MAX_BYTES).unwrap_or_default();
        let mut entries = Self::parse(&bytes, hash).entries;
        entries.retain(|entry| !entry.name.is_empty() && !entry.escapes());
        entries
    }

    /// Parses the entries, up to the first that is malformed.
    pub fn parse(mut rest: &[u8], hash: Hash) -> Self {
        let mut index = Self { entries: Vec::new(), hash, extensions: None };
        index.extensions = index.fill(&mut rest).and_then(|()| extensions(rest, hash));
        index
    }

    fn fill(&mut self, rest: &mut &[u8]) -> Option<()> {
        *rest = rest.strip_prefix(b"DIRC")?;
        let (version, count) = (number(rest).filter(|it| (2..=4).contains(it))?, number(rest)?);
        // Version 4 can spell a long name in a few bytes.
        let mut room = MAX_BYTES;
        for _ in 0..count {
            let before = self.entries.last().map(|entry| entry.name.as_slice());
            let entry = entry(rest, before, version, self.hash)?;
            room = room.checked_sub(entry.name.len() as u64)?;
            self.entries.push(entry);
        }
        Some(())
    }

    /// `None` if the host's git, on checking the files out, could be made to write in `.git` or
    /// outside the working tree. Git checks a name when it is added, and never again.
    pub fn validate(bytes: Vec<u8>, hash: Hash) -> Option<Vec<u8>> {
        let index = Self::parse(&bytes, hash);
        let has_offsets =
            |extension: &Vec<u8>| OFFSET_EXTENSIONS.iter().any(|it| extension.starts_with(it));
        let any_has_offsets = index.extensions.as_ref()?.iter().any(has_offsets);
        let bytes = if any_has_offsets { index.write()? } else { bytes };
        // The command could change the repository's hash later, and so how the entries are read.
        let other = if hash == Hash::Sha1 { Hash::Sha256 } else { Hash::Sha1 };
        let is_text = |entry: &&Entry| entry.name.len() > 3 && entry.name.is_ascii();
        let ends_in_offsets = [hash, other].iter().any(|hash| {
            let start = bytes.len().checked_sub(hash.bytes() + EOIE_BYTES);
            start.and_then(|start| bytes.get(start..)).is_some_and(|it| it.starts_with(b"EOIE\0"))
        });
        let misread = Self::parse(&bytes, other).entries;
        let escapes =
            index.entries.iter().chain(misread.iter().filter(is_text)).any(Entry::escapes);
        (!escapes && !ends_in_offsets).then_some(bytes)
    }

    /// Whether most entries are in another file.
    pub fn is_split(&self) -> bool {
        self.extensions.iter().flatten().any(|extension| extension.starts_with(b"link"))
    }

    /// Serialises the index in version 3, which git turns back into 2 where that will do.
    pub fn write(&self) -> Option<Vec<u8>> {
        let mut bytes = b"DIRC\0\0\0\x03".to_vec();
        bytes.extend(u32::try_from(self.entries.len()).ok()?.to_be_bytes());
        for entry in &self.entries {
            let start = bytes.len();
            bytes.extend(entry.status.iter().flat_map(|field| field.to_be_bytes()));
            bytes.extend(&entry.id);
            let length = u16::try_from(entry.name.len()).ok()?.min(NAME_LENGTH);
            let flags = entry.flags & !(EXTENDED | NAME_LENGTH) | length;
            match entry.extended_flags {
                0 => bytes.extend(flags.to_be_bytes()),
                more => bytes.extend([flags | EXTENDED, more].map(u16::to_be_bytes).concat()),
            }
            bytes.extend(&entry.name);
            bytes.resize(bytes.len() + 8 - (bytes.len() - start) % 8, 0);
        }
        let is_kept =
            |extension: &&Vec<u8>| !OFFSET_EXTENSIONS.iter().any(|it| extension.starts_with(it));
        bytes.extend(self.extensions.as_ref()?.iter().filter(is_kept).flatten());
        bytes.extend(self.hash.digest(&bytes));
        Some(bytes)
    }
}

impl Entry {
    /// The entry's path, from the top of the working tree.
    pub fn name(&self) -> &Path {
        Path::new(OsStr::from_bytes(&self.name))
    }

    pub fn is_executable(&self) -> bool {
        self.mode() & 0o100 != 0
    }

    pub fn is_symlink(&self) -> bool {
        self.mode() & libc::S_IFMT == libc::S_IFLNK
    }

    pub fn has_same_content(&self, other: &Self) -> bool {
        self.id == other.id && self.mode() == other.mode()
    }

    pub fn skips_worktree(&self) -> bool {
        self.extended_flags & SKIP_WORKTREE != 0
    }

    pub fn set_skip_worktree(&mut self) {
        self.extended_flags |= SKIP_WORKTREE;
    }

    pub fn is_in_conflict(&self) -> bool {
        self.flags & STAGE != 0
    }

    /// Whether git saw this very file, though perhaps with other contents.
    pub fn is(&self, file: &Metadata) -> bool {
        let [changed, _, _, _, _, inode, ..] = self.status;
        let born = file.created().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        // An inode number is used again once its file is gone.
        let born = born.map_or(file.ctime() as u32, |time| time.as_secs() as u32);
        inode == file.ino() as u32 && born <= changed
    }

    /// Whether the file is as git last saw it. A command can forge an index, but cannot know the
    /// inode and times of a file that it has never seen.
    pub fn is_unchanged(&self, file: &Metadata) -> bool {
        let [_, _, seconds, nanoseconds, .., size] = self.status;
        self.is(file)
            && size == file.size() as u32
            && (seconds, nanoseconds) == (file.mtime() as u32, file.mtime_nsec() as u32)
    }

    /// Tells git that this file has the entry's content. With none, git must compare the two.
    pub fn set_status(&mut self, file: Option<&Metadata>) {
        let mode = self.mode();
        self.status = file.map_or([0, 0, 0, 0, 0, 0, mode, 0, 0, 0], |it| {
            let [a, b, c, d] = [it.ctime(), it.ctime_nsec(), it.mtime(), it.mtime_nsec()];
            let [device, inode, size] = [it.dev(), it.ino(), it.size()].map(|number| number as u32);
            [a as u32, b as u32, c as u32, d as u32, device, inode, mode, it.uid(), it.gid(), size]
        });
    }

    fn mode(&self) -> u32 {
        let [.., mode, _, _, _] = self.status;
        mode
    }

    fn escapes(&self) -> bool {
        let is_barred =
            |part: &[u8]| part == b".." || fold_case(part).eq_ignore_ascii_case(b".git");
        self.name.starts_with(b"/") || self.name.split(|byte| *byte == b'/').any(is_barred)
    }
}

/// Parses one entry as git does: the name has the length in the flags, whatever bytes that takes
/// in.
fn entry(rest: &mut &[u8], before: Option<&[u8]>, version: u32, hash: Hash) -> Option<Entry> {
    let (start, mut status) = (rest.len(), [0; 10]);
    for field in &mut status {
        *field = number(rest)?;
    }
    let id = rest.split_off(..hash.bytes())?.to_vec();
    let mut short = || Some(u16::from_be_bytes(rest.split_off(..2)?.try_into().ok()?));
    let flags = short()?;
    let extended_flags = if flags & EXTENDED == 0 { 0 } else { short()? };
    // Version 4 spells a name as a change to the end of the one before, and has no padding.
    let mut name = Vec::new();
    if version == 4 {
        let cut = varint(rest)?;
        if let Some(before) = before {
            name.extend(before.get(..before.len().checked_sub(cut)?)?);
        }
    }
    let length = match flags & NAME_LENGTH {
        NAME_LENGTH => rest.iter().position(|byte| *byte == 0)?,
        whole => usize::from(whole).checked_sub(name.len())?,
    };
    name.extend(rest.split_off(..length)?);
    let padding = if version == 4 { 1 } else { 8 - (start - rest.len()) % 8 };
    let is_ended = rest.split_off(..padding)?.first() == Some(&0);
    let is_sound = is_ended && !name.contains(&0) && name.len() <= MAX_NAME_BYTES;
    is_sound.then_some(Entry { status, id, flags, extended_flags, name })
}

fn extensions(mut rest: &[u8], hash: Hash) -> Option<Vec<Vec<u8>>> {
    let mut found = Vec::new();
    while rest.len() != hash.bytes() {
        let size = number(&mut rest.get(4..)?)? as usize;
        found.push(rest.split_off(..size.checked_add(8)?)?.to_vec());
    }
    Some(found)
}

fn number(rest: &mut &[u8]) -> Option<u32> {
    Some(u32::from_be_bytes(rest.split_off(..4)?.try_into().ok()?))
}

fn varint(rest: &mut &[u8]) -> Option<usize> {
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

#[cfg(test)]
mod tests {
    use super::*;

    fn listing(name: &[u8], hash: Hash) -> Vec<u8> {
        let (id, name) = (hash.of_blob(name), name.to_vec());
        let entry = Entry { status: [1; 10], id, flags: 0, extended_flags: 0, name };
        Index { entries: vec![entry], hash, extensions: Some(Vec::new()) }.write().unwrap()
    }

    #[test]
    fn a_name_that_leads_out_of_the_working_tree_is_refused() {
        for hash in [Hash::Sha1, Hash::Sha256] {
            let passes =
                |name: &str| Index::validate(listing(name.as_bytes(), hash), hash).is_some();
            assert!(["a", "a/.gitignore", "a..b/c", "sparse/"].into_iter().all(passes));
            assert!(
                ![".git/hooks/a", "a/.GIT/config", "../a", "/a", "a\0"].into_iter().any(passes)
            );
        }
    }

    #[test]
    fn so_is_one_that_does_so_under_the_other_hash() {
        let bytes = listing(b"0123456789\x0f\xff.git/hooks/a", Hash::Sha1);
        assert_eq!(Index::parse(&bytes, Hash::Sha256).entries[0].name, b".git/hooks/a");
        assert!(Index::validate(bytes, Hash::Sha1).is_none());
    }
}
