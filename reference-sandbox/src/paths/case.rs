//! Compares names as a case-insensitive file system does.

use std::borrow::Cow;

/// Whether a file system that ignores case would take the name for this one.
pub fn is_same_name(name: &[u8], known: &str) -> bool {
    fold_case(name).eq_ignore_ascii_case(known.as_bytes())
}

/// Folds the non-ASCII part of a name as such a file system does: `ſ` is `s`, `ﬁ` is `fi`, and
/// invisible characters are skipped. An ASCII name is returned as it is.
pub fn fold_case(name: &[u8]) -> Cow<'_, [u8]> {
    let Some(text) = (!name.is_ascii()).then(|| str::from_utf8(name).ok()).flatten() else {
        return name.into();
    };
    let is_seen = |it: &char| {
        !matches!(u32::from(*it),
            0xad | 0x34f | 0x180b..=0x180f | 0x200b..=0x200f | 0x202a..=0x202e | 0x2060..=0x206f
            | 0xfe00..=0xfe0f | 0xfeff | 0xe0000..=0xe0fff)
    };
    let letters = text.chars().filter(is_seen).flat_map(char::to_uppercase);
    letters.flat_map(char::to_lowercase).collect::<String>().into_bytes().into()
}
