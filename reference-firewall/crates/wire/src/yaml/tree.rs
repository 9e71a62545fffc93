//! From the parser's events to a tree.

use std::collections::{HashMap, HashSet};

use firewall_base::error::{Error, Result};
use granit_parser::{Event, Marker, Parser, ScalarStyle};

use super::{Node, Position, Value};

const MAX_DEPTH: usize = 32;
/// The limit on the tree's size with aliases expanded, which stops a "billion laughs" file.
const MAX_TREE_BYTES: usize = 64 << 20;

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
    Node { position: Position { line: marker.line(), column: marker.col() + 1 }, value }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn aliases_cannot_unfold_without_end() {
        let mut text = String::from("k0: &a0 [x, x]\n");
        for level in 1..40 {
            text += &format!("k{level}: &a{level} [*a{0}, *a{0}]\n", level - 1);
        }
        assert!(parse(&text).unwrap_err().to_string().contains("too large"));
    }
}
