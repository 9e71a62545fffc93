//! Text that may have unknown parts.
//!
//! The analyser cannot know the value of `$NAME` or the output of `curl`. It represents such a part
//! by a [`Taint`], which says where the part came from, and which follows it through variables,
//! pipes, files and arguments.

pub mod address;
pub mod escapes;
pub mod placeholder;
pub mod printf;
mod search;
pub mod secrets;
mod taint;

use std::borrow::Borrow;

pub use self::taint::Taint;

/// How an unknown part is shown.
const MASK: &str = "…";

pub static EMPTY: Text = Text::new();

/// Concatenates texts, strings and taints: `text![folder, "/", name]`.
macro_rules! text {
    ($($part:expr),+ $(,)?) => {{
        let mut joined = $crate::text::Text::new();
        $(joined.push(&$part);)+
        joined
    }};
}
pub(crate) use text;

/// A sequence of known text and unknown parts.
///
/// It has no `Display` or `Deref`, so it cannot lose its taint by accident. There are two ways to a
/// plain string: [`known`](Self::known), which fails if a part is unknown, and
/// [`masked`](Self::masked), which is for matching and showing.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Text {
    masked: String,
    /// The unknown parts, by their offsets in `masked`. Any other `…` there is known text.
    taints: Vec<(usize, Taint)>,
}

#[derive(Clone, Copy)]
pub enum Piece<'a> {
    Known(&'a str),
    Unknown(Taint),
}

impl Text {
    pub const fn new() -> Self {
        Self { masked: String::new(), taints: Vec::new() }
    }

    pub fn unknown() -> Self {
        Taint::Unknown.into()
    }

    /// The string, if no part is unknown.
    pub fn known(&self) -> Option<&str> {
        self.is_known().then_some(&self.masked)
    }

    /// The text with `…` for each unknown part. To keep a part of it, use [`slice`](Self::slice).
    pub fn masked(&self) -> &str {
        &self.masked
    }

    /// The text, with its taint, behind a substring of [`masked`](Self::masked).
    pub fn slice(&self, part: &str) -> Self {
        let start = part.as_ptr().addr().checked_sub(self.masked.as_ptr().addr());
        let Some(start) = start.filter(|start| start + part.len() <= self.len()) else {
            // It is a default such as `""`. A copy, passed by mistake, must not lose its taint.
            return if part.contains(MASK) { self.derived() } else { part.into() };
        };
        let skipped = self.taints.partition_point(|(at, _)| *at < start);
        let inside = self.taints.iter().skip(skipped).map(|(at, taint)| (at - start, *taint));
        Self { masked: part.into(), taints: inside.take_while(|it| it.0 < part.len()).collect() }
    }

    /// Its pieces in order. No known piece is empty.
    pub fn pieces(&self) -> impl Iterator<Item = Piece<'_>> {
        let ends = self.taints.iter().map(|(at, taint)| (*at, Some(*taint)));
        let mut start = 0;
        ends.chain([(self.len(), None)]).flat_map(move |(end, taint)| {
            let known = self.masked.get(start..end).filter(|known| !known.is_empty());
            start = end + MASK.len();
            known.map(Piece::Known).into_iter().chain(taint.map(Piece::Unknown))
        })
    }

    pub fn taints(&self) -> impl Iterator<Item = Taint> {
        self.taints.iter().map(|(_, taint)| *taint)
    }

    /// The length of the masked text, in bytes.
    pub fn len(&self) -> usize {
        self.masked.len()
    }

    pub fn is_empty(&self) -> bool {
        self.masked.is_empty()
    }

    pub fn is_known(&self) -> bool {
        self.taints.is_empty()
    }

    /// Whether no part is known. That holds for an empty text too.
    pub fn is_all_unknown(&self) -> bool {
        self.taints.len() * MASK.len() == self.len()
    }

    pub fn starts_unknown(&self) -> bool {
        matches!(self.taints.first(), Some((0, _)))
    }

    pub fn has_taint(&self, wanted: Taint) -> bool {
        self.taints().any(|taint| taint == wanted)
    }

    pub fn has_secret(&self) -> bool {
        self.taints().any(Taint::is_secret)
    }

    /// Unknown text that was computed from this, and so has each of its taints.
    pub fn derived(&self) -> Self {
        let mut taints = Vec::from_iter(self.taints().chain([Taint::Unknown]));
        taints.sort_unstable();
        taints.dedup();
        taints.into_iter().collect()
    }

    /// As [`derived`](Self::derived), where the command could have spelled the result out.
    pub fn obfuscated(&self) -> Self {
        match self.known() {
            Some(known) if !known.trim().is_empty() => Self::from(Taint::Obfuscated).derived(),
            _ => self.derived(),
        }
    }

    pub fn push(&mut self, part: &(impl Append + ?Sized)) {
        part.append_to(self);
    }

    pub fn join(items: impl IntoIterator<Item = impl Borrow<Self>>, separator: &str) -> Self {
        let mut joined = Self::new();
        for (at, item) in items.into_iter().enumerate() {
            joined.push(if at == 0 { "" } else { separator });
            joined.push(item.borrow());
        }
        joined
    }

    /// Changes each known piece, and keeps the unknown ones.
    pub fn map_known(&self, change: impl Fn(&str) -> String) -> Self {
        let changed = |piece| match piece {
            Piece::Known(known) => Self::from(change(known)),
            Piece::Unknown(taint) => taint.into(),
        };
        self.pieces().map(changed).collect()
    }

    /// The text as it would be if each unknown part were `guess`.
    pub fn with_guess(&self, guess: &str) -> Self {
        let guessed = |piece| if let Piece::Known(known) = piece { known } else { guess };
        self.pieces().map(guessed).collect()
    }

    pub fn replace(&self, old: &str, new: &str) -> Self {
        self.map_known(|known| known.replace(old, new))
    }

    pub fn to_lowercase(&self) -> Self {
        self.map_known(str::to_lowercase)
    }

    /// As one word of shell code.
    pub fn quoted(&self) -> Self {
        text!["'", self.replace("'", r"'\''"), "'"]
    }

    /// As shell code for these words.
    pub fn quote_all<'a>(words: impl IntoIterator<Item = &'a Self>) -> Self {
        Self::join(words.into_iter().map(Self::quoted), " ")
    }
}

/// What can be added to the end of a [`Text`].
pub trait Append {
    fn append_to(&self, text: &mut Text);
}

impl Append for str {
    fn append_to(&self, text: &mut Text) {
        text.masked.push_str(self);
    }
}

impl Append for char {
    fn append_to(&self, text: &mut Text) {
        text.masked.push(*self);
    }
}

impl Append for Taint {
    fn append_to(&self, text: &mut Text) {
        text.taints.push((text.len(), *self));
        text.masked.push_str(MASK);
    }
}

impl Append for Piece<'_> {
    fn append_to(&self, text: &mut Text) {
        match self {
            Self::Known(known) => text.push(known),
            Self::Unknown(taint) => text.push(taint),
        }
    }
}

impl Append for Text {
    fn append_to(&self, text: &mut Text) {
        let shift = text.len();
        text.taints.extend(self.taints.iter().map(|(at, taint)| (at + shift, *taint)));
        text.masked.push_str(&self.masked);
    }
}

impl<T: Append + ?Sized> Append for &T {
    fn append_to(&self, text: &mut Text) {
        (**self).append_to(text);
    }
}

impl<T: Append> FromIterator<T> for Text {
    fn from_iter<I: IntoIterator<Item = T>>(parts: I) -> Self {
        let mut text = Self::new();
        parts.into_iter().for_each(|part| text.push(&part));
        text
    }
}

impl From<String> for Text {
    fn from(known: String) -> Self {
        Self { masked: known, taints: Vec::new() }
    }
}

impl From<&str> for Text {
    fn from(known: &str) -> Self {
        known.to_owned().into()
    }
}

impl From<Taint> for Text {
    fn from(taint: Taint) -> Self {
        text![taint]
    }
}

impl PartialEq<str> for Text {
    fn eq(&self, other: &str) -> bool {
        self.known() == Some(other)
    }
}

impl PartialEq<&str> for Text {
    fn eq(&self, other: &&str) -> bool {
        self == *other
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slice_keeps_exactly_the_taint_within_it() {
        let text = text![Taint::Secret, "a=", Taint::Download, "/b"];
        let (name, value) = text.split_once("=").unwrap();
        assert_eq!((name, value), (text![Taint::Secret, "a"], text![Taint::Download, "/b"]));
        assert_eq!(text.file_name().known(), Some("b"));
    }

    #[test]
    fn slicing_by_a_copy_loses_no_taint() {
        let text = text!["a", Taint::Secret];
        assert!(text.slice(&text.masked().to_uppercase()).has_secret());
    }

    #[test]
    fn texts_that_look_alike_differ_by_their_taint() {
        let (secret, download) = (Text::from(Taint::Secret), Text::from(Taint::Download));
        assert!(Text::from(secret.masked()).is_known());
        assert!(!secret.ends_with_text(&download) && !secret.contains_text(&download));
        assert_eq!(text![secret, download].split_by(&download), [secret, Text::new()]);
    }
}
