//! Lists of names and globs, for tools and callers.

use std::borrow::Cow;

use globset::{GlobBuilder, GlobMatcher};

use super::condition::Truth;
use crate::error::{Result, is_hidden};
pub use crate::wire::fold;
use crate::yaml::{Node, Value};

pub struct Names(Vec<Pattern>);

enum Pattern {
    Literal { exact: String, folded: String },
    Glob { exact: GlobMatcher, folded: GlobMatcher },
}

/// What a folded name must be, or start with, to have any chance of matching a pattern.
#[derive(PartialEq, Eq, Hash)]
pub enum Key {
    Name(String),
    Stem(String),
}

impl Names {
    pub fn load(node: &Node) -> Result<Self> {
        node.each(Pattern::load).map(Self)
    }

    /// A match in another case is unclear, so that `Delete` neither dodges a rule that forbids
    /// `delete` nor gains from one that allows it.
    pub fn contain(&self, name: &str) -> Truth {
        // Nearly every name is its own loose form.
        let is_loose = name.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase());
        let loose = if is_loose { Cow::Borrowed(name) } else { Cow::Owned(fold(name)) };
        let truths = self.0.iter().map(|pattern| match pattern {
            Pattern::Literal { exact, .. } if exact == name => Truth::Yes,
            Pattern::Literal { folded, .. } if *folded == loose => Truth::Unclear,
            Pattern::Glob { exact, .. } if exact.is_match(name) => Truth::Yes,
            Pattern::Glob { folded, .. } if folded.is_match(&*loose) => Truth::Unclear,
            _ => Truth::No,
        });
        Truth::any(truths)
    }

    pub fn has_all(&self) -> bool {
        self.0.iter().any(|pattern| match pattern {
            Pattern::Glob { exact, .. } => exact.glob().glob().bytes().all(|byte| byte == b'*'),
            Pattern::Literal { .. } => false,
        })
    }

    /// The names as written, unless there is a glob among them.
    pub fn exact(&self) -> Option<Vec<&str>> {
        self.0.iter().map(Pattern::literal).collect()
    }

    pub fn keys(&self) -> Vec<Key> {
        self.0.iter().map(Pattern::key).collect()
    }
}

impl Key {
    pub const ANY: Self = Self::Stem(String::new());

    pub fn text(&self) -> &str {
        let (Self::Name(text) | Self::Stem(text)) = self;
        text
    }
}

impl Pattern {
    fn literal(&self) -> Option<&str> {
        match self {
            Self::Literal { exact, .. } => Some(exact),
            Self::Glob { .. } => None,
        }
    }

    fn key(&self) -> Key {
        // These mean only themselves in a glob, and fold in the same way whatever follows them.
        let is_plain = |it: &char| it.is_ascii_alphanumeric() || "._-:@".contains(*it);
        match self {
            Self::Literal { folded, .. } => Key::Name(folded.clone()),
            Self::Glob { exact, .. } => Key::Stem(fold(
                &exact.glob().glob().chars().take_while(is_plain).collect::<String>(),
            )),
        }
    }

    fn load(node: &Node) -> Result<Self> {
        let text = node.text()?;
        if text.is_empty() || text.trim() != text || text.contains(is_hidden) {
            return Err(node.error(format_args!(
                "the name `{text}` is empty, padded or holds a hidden character"
            )));
        }
        if matches!(node.value, Value::Plain(_))
            && !text.contains('{')
            && text.contains([' ', ',', '|'])
        {
            return Err(node
                .error(format_args!("`{text}` looks like several names"))
                .hint("write a list as `[a, b]`, or quote it if it is one name"));
        }
        if !text.contains(['*', '?', '[', '{']) {
            return Ok(Self::Literal { exact: text.to_owned(), folded: fold(text) });
        }
        let compile = |glob: &str| match GlobBuilder::new(glob).build() {
            Ok(glob) => Ok(glob.compile_matcher()),
            Err(error) => Err(node.error(format_args!("invalid glob: {}", error.kind()))),
        };
        Ok(Self::Glob { exact: compile(text)?, folded: compile(&fold(text))? })
    }
}
