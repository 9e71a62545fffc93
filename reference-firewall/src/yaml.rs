//! YAML files as a tree that remembers where each value was written, and how it was spelled.
//!
//! Deserialising with serde would round large numbers before the policy saw them.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::io::Read;
use std::path::Path;

use serde_saphyr::granit_parser::{Event, Marker, Parser, ScalarStyle};

use crate::error::{Context, Error, Result};

pub const MAX_FILE_BYTES: usize = 4 << 20;
const MAX_DEPTH: usize = 32;
/// The tree's size with aliases expanded, so that a small file cannot unfold without end.
const MAX_TREE_BYTES: usize = 64 << 20;

#[derive(Clone, Debug)]
pub struct Node {
    line: usize,
    column: usize,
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

/// Reads a text file in UTF-8, or in UTF-16 as Windows tools save it.
pub fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
        .context(format_args!("cannot read {}", path.display()))?;
    decode(&bytes).map_err(|error| in_file(error, path))
}

/// Names the file in an error that begins with a line and column.
pub fn in_file(error: Error, path: &Path) -> Error {
    error.prefixed(format_args!("{}:", path.display()))
}

fn decode(bytes: &[u8]) -> Result<String> {
    if bytes.len() > MAX_FILE_BYTES {
        return Err(Error::new(format!(
            "1:1: the file is larger than {} MiB",
            MAX_FILE_BYTES >> 20
        )));
    }
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        let (pairs, odd) = bytes.as_chunks::<2>();
        let units: Vec<u16> = pairs.iter().copied().map(unit).collect();
        String::from_utf16(&units).ok().filter(|_| odd.is_empty()).ok_or(1)
    };
    let text = match bytes {
        [0xff, 0xfe, ..] | [_, 0, ..] => utf16(u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, _, ..] => utf16(u16::from_be_bytes),
        _ => String::from_utf8(bytes.to_vec()).map_err(|error| {
            let valid = bytes.iter().take(error.utf8_error().valid_up_to());
            1 + valid.filter(|&&byte| byte == b'\n').count()
        }),
    };
    let text = text.map_err(|line| {
        Error::new(format!("{line}:1: this line is neither UTF-8 nor UTF-16"))
            .hint("save the file as UTF-8")
    })?;
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}

pub fn parse(text: &str) -> Result<Node> {
    // A parser may take a NUL for the end of the file, and so drop the rules after it.
    if let Some(line) = text.lines().position(|line| line.contains('\0')) {
        return Err(Error::new(format!("{}:1: this line holds a NUL character", line + 1)));
    }
    let mut tree = Tree::default();
    for event in Parser::new_from_str(text) {
        let (event, span) = event.map_err(|error| {
            at(error.marker(), Value::Plain(String::new()))
                .error(format_args!("invalid YAML: {}", error.info()))
                .hint(likely_fix(text, error.marker().line()))
        })?;
        tree.accept(event, &span.start)?;
    }
    tree.root.ok_or_else(|| Error::new("1:1: the file is empty"))
}

/// Pasted text fails in ways that the parser's own message does not explain.
fn likely_fix(text: &str, line: usize) -> &'static str {
    let nearby = || text.lines().skip(line.saturating_sub(2)).take(2);
    if text.lines().any(|line| line.starts_with("```")) {
        "remove the Markdown fence (```)"
    } else if nearby().any(|line| line.contains(|c: char| c.is_whitespace() && !c.is_ascii())) {
        "there is a no-break space on or just before this line; retype it as a plain space"
    } else if nearby().any(|line| line.contains('\t')) {
        "indent with spaces, not tabs"
    } else {
        "check the indentation, and quote any value that starts with `*` or `@` or holds `: `"
    }
}

fn at(marker: &Marker, value: Value) -> Node {
    Node { line: marker.line(), column: marker.col() + 1, value }
}

#[derive(Default)]
struct Tree {
    open: Vec<Collection>,
    /// Each anchored node, with its size.
    anchors: HashMap<usize, (Node, usize)>,
    size: usize,
    root: Option<Node>,
}

struct Collection {
    node: Node,
    children: Vec<Node>,
    anchor: usize,
    size_before: usize,
}

impl Tree {
    fn accept(&mut self, event: Event, start: &Marker) -> Result<()> {
        let here = at(start, Value::Plain(String::new()));
        let size_before = self.size;
        match event {
            Event::Scalar { tag: Some(_), .. }
            | Event::SequenceStart { tag: Some(_), .. }
            | Event::MappingStart { tag: Some(_), .. } => Err(here
                .error("YAML tags are not supported")
                .hint("quote a value that starts with `!`")),
            Event::Scalar { value, style, anchor_id, .. } => {
                self.size += value.len();
                let value = match style {
                    ScalarStyle::Plain { .. } => Value::Plain(value.into_owned()),
                    _ => Value::Quoted(value.into_owned()),
                };
                self.add(at(start, value), anchor_id, size_before)
            }
            Event::Alias { anchor_id, .. } => {
                let anchored = self.anchors.get(&anchor_id).cloned();
                let (node, size) =
                    anchored.ok_or_else(|| here.error("this alias refers to itself"))?;
                self.size += size;
                self.add(node, 0, size_before)
            }
            Event::SequenceStart { anchor_id, .. } => {
                self.begin(at(start, Value::List(Vec::new())), anchor_id)
            }
            Event::MappingStart { anchor_id, .. } => {
                self.begin(at(start, Value::Map(Vec::new())), anchor_id)
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => self.end(),
            _ => Ok(()),
        }
    }

    fn begin(&mut self, node: Node, anchor: usize) -> Result<()> {
        if self.open.len() >= MAX_DEPTH {
            return Err(node.error(format_args!("nested more than {MAX_DEPTH} levels deep")));
        }
        self.open.push(Collection { node, children: Vec::new(), anchor, size_before: self.size });
        Ok(())
    }

    fn end(&mut self) -> Result<()> {
        let Some(Collection { mut node, children, anchor, size_before }) = self.open.pop() else {
            return Ok(());
        };
        node.value = match node.value {
            Value::Map(_) => Value::Map(pair_up(children)?),
            _ => Value::List(children),
        };
        self.add(node, anchor, size_before)
    }

    fn add(&mut self, node: Node, anchor: usize, size_before: usize) -> Result<()> {
        self.size += size_of::<Node>();
        if self.size > MAX_TREE_BYTES {
            return Err(node.error("the file is too large once its aliases are expanded"));
        }
        if anchor != 0 {
            self.anchors.insert(anchor, (node.clone(), self.size - size_before));
        }
        match (self.open.last_mut(), &self.root) {
            (Some(parent), _) => parent.children.push(node),
            (None, _) if node.is_null() => {}
            (None, None) => self.root = Some(node),
            (None, Some(_)) => {
                return Err(node
                    .error("a second YAML document starts here")
                    .hint("remove the `---`"));
            }
        }
        Ok(())
    }
}

fn pair_up(children: Vec<Node>) -> Result<Vec<(Node, Node)>> {
    let mut seen = HashSet::new();
    let mut entries = Vec::new();
    let mut children = children.into_iter();
    while let (Some(key), Some(value)) = (children.next(), children.next()) {
        let name = key.text()?;
        if !seen.insert(name.to_owned()) {
            return Err(key.error(format_args!("`{name}` is given twice")).hint("merge the two"));
        }
        entries.push((key, value));
    }
    Ok(entries)
}

impl Node {
    pub fn error(&self, cause: impl Display) -> Error {
        Error::new(format!("{}:{}: {cause}", self.line, self.column))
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

pub fn suggest(word: &str, known: &[&str]) -> String {
    let likeness = |other: &str| strsim::jaro_winkler(&word.to_lowercase(), &other.to_lowercase());
    match known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(nearest) if likeness(nearest) > 0.8 => format!("did you mean `{nearest}`?"),
        _ => format!("expected one of: {}", known.join(", ")),
    }
}

impl<'a> Fields<'a> {
    pub fn get(&self, name: &str) -> Option<&'a Node> {
        let entry = self.entries.iter().find(|(key, _)| key.text().is_ok_and(|key| key == name));
        entry.map(|(_, value)| value)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_encodings_read_like_clean_text() {
        let saved = "\u{feff}a: é\r\n";
        let little: Vec<u8> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = saved.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [saved.as_bytes(), &little, &big, &little[2..]] {
            assert_eq!(decode(bytes).unwrap(), "a: é\n");
        }
    }

    #[test]
    fn aliases_cannot_unfold_without_end() {
        let mut text = String::from("k0: &a0 [x, x]\n");
        for level in 1..40 {
            text += &format!("k{level}: &a{level} [*a{0}, *a{0}]\n", level - 1);
        }
        assert!(parse(&text).unwrap_err().to_string().contains("too large"));
    }
}
