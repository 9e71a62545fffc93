//! The place of an argument in a call, at any depth.

use std::fmt;

use serde_json::Value;

use super::schema::{Shape, type_of};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Segment {
    Key(String),
    /// Each item of a list.
    Each,
    Index(usize),
}

#[derive(Clone, Debug, Default)]
pub struct Argument {
    pub path: Vec<Segment>,
    /// What its value may be.
    pub shapes: Vec<Shape>,
    /// Whether the last key on its path may be left out, and what the server then takes for it.
    pub is_optional: bool,
    pub default: Option<Value>,
}

/// Where allowed items stand beside the one that is set, in each list on the way.
#[derive(Clone, Copy, Debug, Default)]
pub struct Neighbours {
    pub before: bool,
    pub after: bool,
}

impl Argument {
    pub fn tokens(&self) -> Vec<String> {
        let token = |segment: &Segment| match segment {
            Segment::Key(key) => key.clone(),
            Segment::Each => "*".to_owned(),
            Segment::Index(at) => at.to_string(),
        };
        self.path.iter().map(token).collect()
    }

    /// As a scenario's `with` takes it.
    pub fn pointer(&self) -> String {
        let escaped = |token: String| format!("/{}", token.replace('~', "~0").replace('/', "~1"));
        self.tokens().into_iter().map(escaped).collect()
    }

    /// The last key on its path.
    pub fn key(&self) -> &str {
        self.keys().last().unwrap_or_default()
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.path
            .iter()
            .filter_map(|it| if let Segment::Key(key) = it { Some(&**key) } else { None })
    }

    /// All that lies under that key, which is more than the argument if that is an item of a list.
    pub fn member(&self) -> Self {
        let keys = self.path.iter().rposition(|it| matches!(it, Segment::Key(_)));
        let path = self.path.iter().take(keys.map_or(0, |at| at + 1)).cloned().collect();
        Self { path, ..self.clone() }
    }

    /// Whether its value may have one of these types.
    pub fn takes(&self, types: &[&str]) -> bool {
        self.shapes.iter().any(|shape| type_of(shape).is_none_or(|it| types.contains(&it)))
    }

    /// Gives it this value in these arguments, or with `None` leaves it out.
    pub fn put(
        &self,
        arguments: &mut Value,
        value: Option<&Value>,
        neighbours: Neighbours,
    ) -> Option<()> {
        match value {
            Some(_) => put(arguments, &self.path, value, neighbours),
            None => put(arguments, &self.member().path, None, neighbours),
        }
    }
}

fn put(
    node: &mut Value,
    path: &[Segment],
    value: Option<&Value>,
    neighbours: Neighbours,
) -> Option<()> {
    match (path, value) {
        ([], Some(value)) | ([Segment::Each], Some(value @ Value::Array(_))) => {
            node.clone_from(value)
        }
        ([], None) => return None,
        ([Segment::Key(key)], None) => drop(node.as_object_mut()?.remove(key)),
        ([Segment::Key(key), rest @ ..], _) => {
            put(node.as_object_mut()?.entry(key).or_insert(Value::Null), rest, value, neighbours)?;
        }
        ([Segment::Index(at), rest @ ..], _) => put(node.get_mut(at)?, rest, value, neighbours)?,
        ([Segment::Each, rest @ ..], _) => {
            let items = node.as_array_mut()?;
            let allowed = items.first()?.clone();
            put(items.first_mut()?, rest, value, neighbours)?;
            items.splice(..0, neighbours.before.then(|| allowed.clone()));
            items.extend(neighbours.after.then_some(allowed));
        }
    }
    Some(())
}

/// As a rule names it: `items[*].price`.
impl fmt::Display for Argument {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.iter().enumerate().try_for_each(|(place, segment)| match segment {
            Segment::Key(key) if place == 0 => f.write_str(key),
            Segment::Key(key) => write!(f, ".{key}"),
            Segment::Each => f.write_str("[*]"),
            Segment::Index(at) => write!(f, "[{at}]"),
        })
    }
}
