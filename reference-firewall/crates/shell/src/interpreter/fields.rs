//! The fields that a word is split into while it is expanded.

use crate::state::value::Value;
use crate::text::{Piece, Text};

/// Text is always added to `current`. A field break finishes it and starts another.
#[derive(Default)]
pub struct Fields {
    finished: Vec<Field>,
    current: Field,
}

#[derive(Default)]
struct Field {
    text: Text,
    /// A quoted field is an argument even if it is empty.
    is_quoted: bool,
}

impl Fields {
    pub fn unquoted(text: Text) -> Self {
        Self { finished: Vec::new(), current: Field { text, is_quoted: false } }
    }

    pub fn quoted(text: Text) -> Self {
        Self { finished: Vec::new(), current: Field { text, is_quoted: true } }
    }

    /// A field for each item, split again at the separators. An unknown part is never a separator.
    pub fn split(value: &Value, separators: &str) -> Self {
        let mut fields = Self::default();
        for (at, item) in value.items().iter().enumerate() {
            if at > 0 {
                fields.break_field();
            }
            item.pieces().for_each(|piece| fields.push_split(piece, separators));
        }
        fields
    }

    fn push_split(&mut self, piece: Piece, separators: &str) {
        match piece {
            Piece::Known(known) if !separators.is_empty() => {
                for (at, part) in known.split(|c| separators.contains(c)).enumerate() {
                    if at > 0 {
                        self.break_field();
                    }
                    self.current.text.push(part);
                }
            }
            _ => self.current.text.push(&piece),
        }
    }

    fn break_field(&mut self) {
        self.finished.push(std::mem::take(&mut self.current));
    }

    /// The first field of `other` continues the last one here.
    pub fn append(&mut self, other: Self) {
        for (at, field) in other.into_fields().enumerate() {
            if at > 0 {
                self.break_field();
            }
            self.current.text.push(&field.text);
            self.current.is_quoted |= field.is_quoted;
        }
    }

    /// Their size in bytes, for the budget. Each break takes room too.
    pub fn size(&self) -> usize {
        self.finished.iter().map(|field| field.text.len() + 3).sum::<usize>()
            + self.current.text.len()
    }

    pub fn into_arguments(self) -> impl Iterator<Item = Text> {
        self.into_fields().filter(|it| it.is_quoted || !it.text.is_empty()).map(|field| field.text)
    }

    /// As one text, with a space for each break.
    pub fn into_text(self) -> Text {
        Text::join(self.into_fields().map(|field| field.text), " ")
    }

    fn into_fields(self) -> impl Iterator<Item = Field> {
        self.finished.into_iter().chain([self.current])
    }
}
