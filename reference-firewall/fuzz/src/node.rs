//! JSON as `serde_json` reads it, with repeated keys kept and no number rounded.

use serde_json::value::RawValue;

#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    /// Any other scalar as it was written, or a string with a lone surrogate.
    Raw(String),
    Text(String),
    List(Vec<Node>),
    Object(Vec<(String, Node)>),
}

/// As a reader that ignores case, and ends a string at a NUL, would take it.
pub fn folded(text: &str) -> String {
    text.split('\0').next().unwrap_or_default().to_uppercase().to_lowercase()
}

impl Node {
    pub fn read(json: impl AsRef<[u8]>) -> Option<Self> {
        let json = std::str::from_utf8(json.as_ref()).ok()?;
        serde_json::from_str::<&RawValue>(json).ok()?;
        Self::take(&mut &*json)
    }

    /// The next value of valid JSON, or `None` at the end of a list or object.
    fn take(rest: &mut &str) -> Option<Self> {
        *rest = rest.trim_start_matches([' ', '\t', '\r', '\n', ',', ':']);
        let (first, after) = rest.split_at(1);
        if matches!(first, "[" | "{" | "]" | "}") {
            *rest = after;
        }
        let mut values = std::iter::from_fn(|| Self::take(rest));
        match first {
            "]" | "}" => None,
            "[" => Some(Self::List(values.collect())),
            "{" => {
                let member = || match values.next()? {
                    Self::Text(key) | Self::Raw(key) => Some((key, values.next()?)),
                    _ => None,
                };
                Some(Self::Object(std::iter::from_fn(member).collect()))
            }
            _ => {
                let mut scalars = serde_json::Deserializer::from_str(rest).into_iter::<&RawValue>();
                let json = scalars.next()?.unwrap().get();
                *rest = &rest[json.len()..];
                Some(serde_json::from_str(json).map_or_else(|_| Self::Raw(json.into()), Self::Text))
            }
        }
    }

    pub fn members(&self) -> &[(String, Self)] {
        if let Self::Object(members) = self { members } else { &[] }
    }

    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// The last value at each step, as most readers take it. Null is the same as absent.
    pub fn at(&self, path: &[&str]) -> Option<&Self> {
        let found = path.iter().try_fold(self, |node, step| {
            node.members().iter().rfind(|(key, _)| key == step).map(|(_, value)| value)
        });
        found.filter(|found| !found.is_null())
    }

    pub fn at_mut(&mut self, path: &[&str]) -> Option<&mut Self> {
        path.iter().try_fold(self, |node, step| match node {
            Self::Object(members) => {
                members.iter_mut().rfind(|(key, _)| key == step).map(|(_, value)| value)
            }
            _ => None,
        })
    }

    /// Every value that some reader would find there: first or last, and in any case.
    pub fn readings(&self, path: &[&str]) -> Vec<&Self> {
        let found = path.iter().fold(vec![self], |nodes, step| {
            let members = nodes.into_iter().flat_map(Self::members);
            members.filter(|(key, _)| folded(key) == folded(step)).map(|it| &it.1).collect()
        });
        found.into_iter().filter(|found| !found.is_null()).collect()
    }

    pub fn remove(&mut self, parent: &[&str], key: &str) {
        if let Some(Self::Object(members)) = self.at_mut(parent) {
            members.retain(|(other, _)| other != key);
        }
    }

    pub fn repeats_a_key(&self) -> bool {
        let members = self.members();
        let mut keys = std::collections::HashSet::new();
        members.iter().any(|(key, value)| !keys.insert(key) || value.repeats_a_key())
            || self.items().iter().any(Self::repeats_a_key)
    }

    pub fn sorted(mut self) -> Self {
        self.visit(&mut |node| {
            if let Self::Object(members) = node {
                members.sort_by(|a, b| a.0.cmp(&b.0));
            }
        });
        self
    }

    /// Children first, so that what `mutate` adds is not visited.
    pub fn visit(&mut self, mutate: &mut impl FnMut(&mut Self)) {
        match self {
            Self::List(items) => items.iter_mut().for_each(|item| item.visit(mutate)),
            Self::Object(members) => members.iter_mut().for_each(|(_, value)| value.visit(mutate)),
            Self::Raw(_) | Self::Text(_) => {}
        }
        mutate(self);
    }

    fn is_null(&self) -> bool {
        matches!(self, Self::Raw(raw) if raw == "null")
    }
}
