//! Messages that start out valid and are then mutated, so that most get past the first checks.

use arbitrary::Arbitrary;

use crate::node::Node;
use crate::text::{Spelling, Text, pick};

/// Each mutation can double a message.
const MAX_MUTATIONS: usize = 10;
const SPACES: &[&str] = &["", "", "", "", "", " ", "\t", "\n", "\r", "\r\n", "\u{a0}"];
#[rustfmt::skip]
const SCALARS: &[&str] = &[
    "null", "true", "false", "0", "-0", "1.0", "1.10", "1E2", "101", "-5e-1", "9007199254740993",
    "1e400", "1e-400", "1e99999999999999999999", "01", "1.", "NaN", r#""\ud800""#, r#""\udc00a""#,
    r#""\ud83d\ude00""#, r#""\/\b""#,
];

#[derive(Arbitrary, Debug)]
pub struct Message {
    sample: u8,
    space: u8,
    /// Every this many characters, one is written as an escape. Most values mean none.
    escapes: u8,
    /// Each with the number of the node that it is made at.
    mutations: Vec<(u8, Mutation)>,
    splices: Option<Vec<Splice>>,
}

#[derive(Arbitrary, Debug)]
enum Mutation {
    Replace(Tree),
    /// Sets a string, or adds a member or an item.
    Put(Text, Tree),
    Respell(Spelling),
    RespellKey(u8, Spelling),
    /// Gives a member a twin, perhaps spelt otherwise and with another value.
    Repeat(u8, Option<Spelling>, Option<Tree>),
    Remove(u8),
    Reverse,
    Nest(u8),
}

#[derive(Arbitrary, Debug)]
enum Tree {
    Text(Text),
    Scalar(u8),
    Number(i64, Option<u32>, Option<i16>),
    List(Vec<Tree>),
    Object(Vec<(Text, Tree)>),
}

#[derive(Arbitrary, Debug)]
struct Splice {
    at: u16,
    removed: u8,
    inserted: Vec<u8>,
}

impl Message {
    /// One of the samples, mutated.
    pub fn write(&self, samples: &[&str]) -> Vec<u8> {
        let mut root = Node::read(pick(samples, self.sample)).unwrap();
        for (target, mutation) in self.mutations.iter().take(MAX_MUTATIONS) {
            let mut count = 0;
            root.visit(&mut |_| count += 1);
            let mut left = usize::from(*target) % count + 1;
            root.visit(&mut |node| {
                left = left.wrapping_sub(1);
                if left == 0 {
                    mutation.apply(node);
                }
            });
        }
        let mut json = String::new();
        self.write_node(&root, &mut json);
        let mut bytes = json.into_bytes();
        for Splice { at, removed, inserted } in self.splices.iter().flatten() {
            let start = usize::from(*at) % (bytes.len() + 1);
            let end = bytes.len().min(start + usize::from(removed % 8));
            bytes.splice(start..end, inserted.iter().copied());
        }
        bytes
    }

    fn write_node(&self, node: &Node, json: &mut String) {
        let space = pick(SPACES, self.space);
        *json += space;
        match node {
            Node::Raw(raw) => *json += raw,
            Node::Text(text) => self.write_text(text, json),
            Node::List(items) => {
                json.push('[');
                for (position, item) in items.iter().enumerate() {
                    json.extend((position > 0).then_some(','));
                    self.write_node(item, json);
                }
                json.push(']');
            }
            Node::Object(members) => {
                json.push('{');
                for (position, (key, value)) in members.iter().enumerate() {
                    json.extend((position > 0).then_some(','));
                    self.write_text(key, json);
                    json.push(':');
                    self.write_node(value, json);
                }
                json.push('}');
            }
        }
        *json += space;
    }

    fn write_text(&self, text: &str, json: &mut String) {
        json.push('"');
        for character in text.chars() {
            let is_chosen =
                self.escapes < 32 && json.len().checked_rem(self.escapes.into()) == Some(0);
            match character {
                '"' | '\\' if !is_chosen => json.extend(['\\', character]),
                ' '.. if !is_chosen => json.push(character),
                _ => json.extend(
                    character.encode_utf16(&mut [0; 2]).iter().map(|it| format!("\\u{it:04x}")),
                ),
            }
        }
        json.push('"');
    }
}

impl Mutation {
    fn apply(&self, node: &mut Node) {
        let count = node.members().len().max(1);
        let nth = |index: &u8| usize::from(*index) % count;
        match (self, node) {
            (Self::Replace(tree), node) => *node = tree.build(),
            (Self::Put(key, tree), Node::Object(members)) => {
                members.push((key.write(), tree.build()))
            }
            (Self::Put(_, tree), Node::List(items)) => items.push(tree.build()),
            (Self::Put(text, _), node) => *node = Node::Text(text.write()),
            (Self::Respell(spelling), Node::Text(text)) => *text = spelling.of(text),
            (Self::Reverse, Node::Object(members)) => members.reverse(),
            (Self::Repeat(..), Node::List(items)) => items.extend(items.first().cloned()),
            (Self::Nest(depth), node) => {
                // Depth is slow to check, so only a few values ask for it: those around the limit.
                for _ in 0..if matches!(depth, 123..=126) { *depth } else { 1 } {
                    *node = Node::List(vec![std::mem::replace(node, Node::List(Vec::new()))]);
                }
            }
            (_, Node::Object(members)) if members.is_empty() => {}
            (Self::Remove(index), Node::Object(members)) => drop(members.remove(nth(index))),
            (Self::RespellKey(index, spelling), Node::Object(members)) => {
                members[nth(index)].0 = spelling.of(&members[nth(index)].0);
            }
            (Self::Repeat(index, spelling, tree), Node::Object(members)) => {
                let (key, value) = members[nth(index)].clone();
                let key = spelling.as_ref().map_or(key.clone(), |spelling| spelling.of(&key));
                members.push((key, tree.as_ref().map_or(value, Tree::build)));
            }
            _ => {}
        }
    }
}

impl Tree {
    fn build(&self) -> Node {
        match self {
            Self::Text(text) => Node::Text(text.write()),
            Self::Scalar(index) => Node::Raw(pick(SCALARS, *index).into()),
            Self::Number(whole, fraction, power) => {
                let fraction = fraction.map(|it| format!(".{it}")).unwrap_or_default();
                let power = power.map(|it| format!("e{it}")).unwrap_or_default();
                Node::Raw(format!("{whole}{fraction}{power}"))
            }
            Self::List(items) => Node::List(items.iter().map(Self::build).collect()),
            Self::Object(members) => Node::Object(
                members.iter().map(|(key, value)| (key.write(), value.build())).collect(),
            ),
        }
    }
}
