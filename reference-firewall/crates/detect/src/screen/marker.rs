//! The tag that follows each of the screen's edits. It reveals a write-back: a call that would save
//! edited text over the real text.
//!
//! A tag has a checksum, so any proxy or hook recognises another's tags without shared state.
//! Source code and manuals that only mention a marker have no valid tag, and can be written.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;

use memchr::memmem;

const PREFIX: &str = "fw-";

/// Four random hex digits for the process, and four of checksum.
pub type Tag = [u8; 8];

/// For whoever was shown an edit, or tried to write one back.
pub const ADVICE: &str = "The firewall's markers stand in place of text that is still there. To change \
    that file or document, edit only the lines that you mean to, with an edit tool or `sed -i`, and \
    keep the markers out of the new text. If that cannot be done, ask the user to make the change.";

static PROCESS_TAG: LazyLock<String> = LazyLock::new(|| {
    let random = format!("{:04x}", RandomState::new().hash_one(()) & 0xffff);
    format!("[{PREFIX}{random}{}]", check(random.as_bytes()))
});

/// This process's tag, in its brackets.
pub fn tag() -> &'static str {
    &PROCESS_TAG
}

/// The brackets are not looked for, since a shell command may escape them.
pub fn tags_in(text: &[u8]) -> BTreeSet<Tag> {
    let found = memmem::find_iter(text, PREFIX)
        .filter_map(|at| text.get(at + PREFIX.len()..)?.first_chunk());
    let is_valid = |tag: &&Tag| {
        let (random, checked) = tag.split_at(4);
        check(random).as_bytes() == checked
    };
    found.filter(is_valid).copied().collect()
}

fn check(random: &[u8]) -> String {
    format!("{:04x}", crc32fast::hash(random) & 0xffff)
}
