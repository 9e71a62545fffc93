//! Lists of names and globs, for tools and callers.

use std::borrow::Cow;

use firewall_base::error::Result;
use firewall_base::invisible::has_hidden;
pub use firewall_wire::fold;
use firewall_wire::yaml::{Node, Value};
use globset::{GlobBuilder, GlobMatcher};

use crate::truth::Truth;

pub struct Names(Vec<Pattern>);

enum Pattern {
    Literal { exact: String, folded: String },
    Glob { exact: Glob, folded: Glob },
}

enum Glob {
    /// What stands before and after the only wildcard, a `*`. Nearly every glob is one of these,
    /// and a matcher would take a hundred times the memory.
    Ends(String, String),
    Other(Box<GlobMatcher>),
}

/// What a folded name must be, start with or end with, to have any chance of matching a pattern.
#[derive(PartialEq, Eq, Hash)]
pub enum Key {
    Name(String),
    Stem(String),
    Tail(String),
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
            Pattern::Glob { folded, .. } if folded.is_match(&loose) => Truth::Unclear,
            _ => Truth::No,
        });
        Truth::any(truths)
    }

    pub fn has_all(&self) -> bool {
        self.0.iter().any(|pattern| match pattern {
            Pattern::Glob { exact: Glob::Ends(start, end), .. } => {
                start.is_empty() && end.is_empty()
            }
            Pattern::Glob { exact: Glob::Other(glob), .. } => {
                glob.glob().glob().bytes().all(|byte| byte == b'*')
            }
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
        let (Self::Name(text) | Self::Stem(text) | Self::Tail(text)) = self;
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
        // These mean only themselves in a glob, and fold in the same way whatever is beside them.
        let is_other = |it: char| !(it.is_ascii_alphanumeric() || "._-:@".contains(it));
        let stem = |text: &str| Key::Stem(fold(text.split(is_other).next().unwrap_or_default()));
        match self {
            Self::Literal { folded, .. } => Key::Name(folded.clone()),
            Self::Glob { exact: Glob::Ends(start, end), .. } => match end.rsplit(is_other).next() {
                Some(tail) if start.is_empty() && !tail.is_empty() => Key::Tail(fold(tail)),
                _ => stem(start),
            },
            Self::Glob { exact: Glob::Other(glob), .. } => stem(glob.glob().glob()),
        }
    }

    fn load(node: &Node) -> Result<Self> {
        let text = node.text()?;
        if text.is_empty() || text.trim() != text || has_hidden(text) {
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
        let compile = |glob: &str| {
            Glob::new(glob)
                .map_err(|error| node.error(format_args!("invalid glob: {}", error.kind())))
        };
        Ok(Self::Glob { exact: compile(text)?, folded: compile(&fold(text))? })
    }
}

impl Glob {
    fn new(text: &str) -> std::result::Result<Self, globset::Error> {
        let is_plain = |part: &str| !part.contains(['*', '?', '[', ']', '{', '}', '\\']);
        match text.split_once('*') {
            Some((start, end)) if is_plain(start) && is_plain(end) => {
                Ok(Self::Ends(start.to_owned(), end.to_owned()))
            }
            _ => Ok(Self::Other(Box::new(GlobBuilder::new(text).build()?.compile_matcher()))),
        }
    }

    fn is_match(&self, name: &str) -> bool {
        match self {
            Self::Ends(start, end) => name.strip_prefix(start).is_some_and(|it| it.ends_with(end)),
            Self::Other(glob) => glob.is_match(name),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn text() -> impl Strategy<Value = String> {
        let pieces = prop::sample::select(&["a", "a", "/", ".", ",", "é", "\n", "\0"][..]);
        prop::collection::vec(pieces, 0..3).prop_map(|pieces| pieces.concat())
    }

    proptest! {
        #![proptest_config(firewall_testing::seeded(300))]

        #[test]
        fn a_glob_with_one_star_matches_as_its_matcher_would([start, end, other] in [text(), text(), text()]) {
            let glob = format!("{start}*{end}");
            let matcher = GlobBuilder::new(&glob).build().unwrap().compile_matcher();
            for parts in [[&start, &other, &end], [&other, &start, &end], [&start, &end, &other]] {
                for name in [parts.map(String::as_str).concat(), parts[0].clone()] {
                    prop_assert_eq!(Glob::new(&glob).unwrap().is_match(&name), matcher.is_match(&name));
                }
            }
        }
    }
}
