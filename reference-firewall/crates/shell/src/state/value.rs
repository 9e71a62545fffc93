//! The value of a shell variable.

use crate::text::{EMPTY, Text};

/// The items of an array, or of `$@`. A scalar has one item, and an empty array one empty item.
#[derive(Clone, PartialEq, Eq)]
pub struct Value(Vec<Text>);

impl Value {
    pub fn array(items: impl IntoIterator<Item = Text>) -> Self {
        let items = Vec::from_iter(items);
        if items.is_empty() { Text::new().into() } else { Self(items) }
    }

    pub fn items(&self) -> &[Text] {
        &self.0
    }

    /// The items with spaces between them.
    pub fn joined(&self) -> Text {
        Text::join(&self.0, " ")
    }

    pub fn is_empty(&self) -> bool {
        self.0 == std::slice::from_ref(&EMPTY)
    }

    pub fn is_known(&self) -> bool {
        self.0.iter().all(Text::is_known)
    }

    /// Its size in bytes, for the budget. Each further item takes room, even an empty one.
    pub fn size(&self) -> usize {
        self.0.iter().map(Text::len).sum::<usize>() + 3 * (self.0.len() - 1)
    }

    /// `NAME+=text` adds to the last item.
    pub fn append_text(&mut self, text: &Text) {
        self.0.last_mut().into_iter().for_each(|last| last.push(text));
    }

    /// `NAME+=(a b)`.
    pub fn append_items(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    /// An unknown value that may be either of the two.
    pub fn either(&self, other: &Self) -> Self {
        Text::from_iter(self.0.iter().chain(&other.0)).derived().into()
    }
}

impl From<Text> for Value {
    fn from(scalar: Text) -> Self {
        Self(vec![scalar])
    }
}
