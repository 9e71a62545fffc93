//! Typed access to an event's objects. A value of the wrong type is an error, never an absence.

use firewall_base::error::{Error, Result};
use firewall_wire::Fault;
use firewall_wire::json::{Json, Object};

#[derive(Clone, Copy)]
pub struct Fields<'a>(pub &'a Object);

impl<'a> Fields<'a> {
    /// A null counts as absent.
    pub fn get(self, key: &str) -> Option<&'a Json> {
        self.0.get(key).filter(|value| **value != Json::Null)
    }

    pub fn first(self, keys: &[&str]) -> Option<&'a Json> {
        keys.iter().find_map(|key| self.get(key))
    }

    pub fn has_any(self, keys: &[&str]) -> bool {
        keys.iter().any(|key| self.0.contains_key(*key))
    }

    pub fn text(self, keys: &[&str]) -> Result<Option<&'a str>> {
        Ok(self.texts(keys)?.into_iter().next())
    }

    /// The string under each of these keys that is present.
    pub fn texts(self, keys: &[&str]) -> Result<Vec<&'a str>> {
        let present = keys.iter().filter_map(|key| Some((key, self.get(key)?)));
        present
            .map(|(key, value)| value.as_str().ok_or_else(|| mistyped(key, "a string")))
            .collect()
    }

    /// Each key may hold one string or a list of them.
    pub fn lists(self, keys: &[&str]) -> Result<Vec<&'a str>> {
        let mut texts = Vec::new();
        for (key, value) in keys.iter().filter_map(|key| Some((key, self.get(key)?))) {
            let items = match value {
                Json::Array(items) => items.as_slice(),
                one => std::slice::from_ref(one),
            };
            for item in items {
                texts.push(
                    item.as_str().ok_or_else(|| mistyped(key, "a string or a list of them"))?,
                );
            }
        }
        Ok(texts)
    }

    pub fn objects(self, key: &str) -> Result<Vec<Self>> {
        let wrong = || mistyped(key, "a list of objects");
        let object = |item: &'a Json| match item {
            Json::Object(object) => Ok(Self(object)),
            _ => Err(wrong()),
        };
        match self.get(key) {
            None => Ok(Vec::new()),
            Some(Json::Array(items)) => items.iter().map(object).collect(),
            Some(_) => Err(wrong()),
        }
    }
}

pub fn malformed(fault: Fault) -> Error {
    Error::new(fault.to_string())
}

pub fn mistyped(key: &str, expected: &str) -> Error {
    Error::new(format!("`{key}` is not {expected}"))
}

pub fn missing(what: &str) -> Error {
    Error::new(format!("it names no {what}"))
}

/// An error if nothing was found.
pub fn required<T>(found: Vec<T>, what: &str) -> Result<Vec<T>> {
    if found.is_empty() { Err(missing(what)) } else { Ok(found) }
}
