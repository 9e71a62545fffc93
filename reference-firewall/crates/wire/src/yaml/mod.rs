//! YAML files as a tree that remembers where each value was written, and how it was spelled.
//!
//! Deserialising with serde would round large numbers before the policy saw them.

mod scalar;
mod tree;

use std::fmt::{self, Display};

use firewall_base::error::{Error, Result};
use firewall_base::suggest::suggest;

pub use self::scalar::{NUMBER_HINT, duration};
pub use self::tree::parse;

/// A line and a column, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub position: Position,
    pub value: Value,
}

#[derive(Clone, Debug)]
pub enum Value {
    /// Unquoted, and so perhaps a number, a boolean or null.
    Plain(String),
    Quoted(String),
    List(Vec<Node>),
    Map(Vec<(Node, Node)>),
}

/// A mapping whose keys are all known.
pub struct Fields<'a> {
    node: &'a Node,
    entries: &'a [(Node, Node)],
}

impl Node {
    pub fn error(&self, cause: impl Display) -> Error {
        Error::new(format!("{}: {cause}", self.position))
    }

    pub fn is_null(&self) -> bool {
        matches!(&self.value, Value::Plain(text) if matches!(&**text, "" | "~" | "null" | "Null" | "NULL"))
    }

    pub fn text(&self) -> Result<&str> {
        match &self.value {
            _ if self.is_null() => Err(self.error("a value is missing here")),
            // Read literally, these would make a rule that silently never matches.
            Value::Plain(text) if text.starts_with(['“', '”', '‘', '’', '„']) => {
                Err(self.error("these are typographic quotes").hint("use straight quotes"))
            }
            Value::Plain(text) if text.trim() != text => Err(self
                .error("a no-break or other unusual space is next to this value")
                .hint("retype it")),
            Value::Plain(text) | Value::Quoted(text) => Ok(text),
            Value::List(_) => Err(self.error("expected a single value, found a list")),
            Value::Map(_) => Err(self.error("expected a single value, found a mapping")),
        }
    }

    /// A list, or one value that stands for a list of one.
    pub fn items(&self) -> &[Node] {
        match &self.value {
            Value::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    pub fn each<T>(&self, read: impl Fn(&Node) -> Result<T>) -> Result<Vec<T>> {
        self.items().iter().map(read).collect()
    }

    pub fn entries(&self) -> Result<&[(Node, Node)]> {
        match &self.value {
            Value::Map(entries) => Ok(entries),
            _ => Err(self.error("expected a mapping of `key: value`")),
        }
    }

    pub fn fields(&self, known: &[&str]) -> Result<Fields<'_>> {
        let entries = self.entries()?;
        for (key, _) in entries {
            if !known.contains(&key.text()?) {
                return Err(key.unknown("key", known));
            }
        }
        Ok(Fields { node: self, entries })
    }

    /// The error for a word that is not one of `known`, with the nearest as a suggestion.
    pub fn unknown(&self, what: &str, known: &[&str]) -> Error {
        let word = self.text().unwrap_or_default();
        self.error(format_args!("unknown {what} `{word}`")).hint(suggest(word, known))
    }
}

impl Display for Position {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}", self.line, self.column)
    }
}

/// On one line, for messages.
impl Display for Node {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.value {
            Value::Plain(text) => out.write_str(text),
            Value::Quoted(text) => write!(out, "{text:?}"),
            Value::List(items) => {
                let items: Vec<_> = items.iter().map(Node::to_string).collect();
                write!(out, "[{}]", items.join(", "))
            }
            Value::Map(entries) => {
                let entries: Vec<_> =
                    entries.iter().map(|(key, value)| format!("{key}: {value}")).collect();
                write!(out, "{{{}}}", entries.join(", "))
            }
        }
    }
}

impl<'a> Fields<'a> {
    pub fn get(&self, name: &str) -> Option<&'a Node> {
        let entry = self.entries.iter().find(|(key, _)| key.text().is_ok_and(|key| key == name));
        entry.map(|(_, value)| value)
    }

    /// What an optional key holds.
    pub fn read<T>(&self, name: &str, read: impl Fn(&Node) -> Result<T>) -> Result<Option<T>> {
        self.get(name).map(read).transpose()
    }

    /// What an optional list holds.
    pub fn list<T>(&self, name: &str, read: impl Fn(&Node) -> Result<T>) -> Result<Vec<T>> {
        self.get(name).map_or(Ok(Vec::new()), |node| node.each(read))
    }

    pub fn require(&self, name: &str) -> Result<&'a Node> {
        self.get(name).ok_or_else(|| self.node.error(format_args!("`{name}` is missing")))
    }

    /// Every format here is at version 1, which is also what no `version` means.
    pub fn check_version(&self) -> Result<()> {
        match self.get("version") {
            Some(version) if version.text()? != "1" => {
                Err(version.error("unsupported version").hint("this program reads `version: 1`"))
            }
            _ => Ok(()),
        }
    }
}
