//! Lists of names and globs, for tools and callers.

use globset::{GlobBuilder, GlobMatcher};

use super::condition::Truth;
use crate::error::{Result, is_hidden};
pub use crate::wire::fold;
use crate::yaml::{Node, Value};

pub struct Names(Vec<Pattern>);

enum Pattern {
    Literal(String),
    Glob { exact: GlobMatcher, folded: GlobMatcher },
}

impl Names {
    pub fn load(node: &Node) -> Result<Self> {
        node.each(Pattern::load).map(Self)
    }

    /// A match in another case is unclear, so that `Delete` neither dodges a rule that forbids
    /// `delete` nor gains from one that allows it.
    pub fn contain(&self, name: &str) -> Truth {
        let loose = fold(name);
        let truths = self.0.iter().map(|pattern| match pattern {
            Pattern::Literal(literal) if literal == name => Truth::Yes,
            Pattern::Literal(literal) if fold(literal) == loose => Truth::Unclear,
            Pattern::Glob { exact, .. } if exact.is_match(name) => Truth::Yes,
            Pattern::Glob { folded, .. } if folded.is_match(&loose) => Truth::Unclear,
            _ => Truth::No,
        });
        Truth::any(truths)
    }

    pub fn has_all(&self) -> bool {
        self.0.iter().any(|pattern| match pattern {
            Pattern::Glob { exact, .. } => exact.glob().glob().bytes().all(|byte| byte == b'*'),
            Pattern::Literal(_) => false,
        })
    }

    /// The names as written, unless there is a glob among them.
    pub fn exact(&self) -> Option<Vec<&str>> {
        self.0.iter().map(Pattern::literal).collect()
    }

    /// Every name, folded, unless there is a glob among them.
    pub fn literals(&self) -> Option<Vec<String>> {
        Some(self.exact()?.into_iter().map(fold).collect())
    }
}

impl Pattern {
    fn literal(&self) -> Option<&str> {
        match self {
            Self::Literal(name) => Some(name),
            Self::Glob { .. } => None,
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
            return Ok(Self::Literal(text.to_owned()));
        }
        let compile = |glob: &str| match GlobBuilder::new(glob).build() {
            Ok(glob) => Ok(glob.compile_matcher()),
            Err(error) => Err(node.error(format_args!("invalid glob: {}", error.kind()))),
        };
        Ok(Self::Glob { exact: compile(text)?, folded: compile(&fold(text))? })
    }
}
