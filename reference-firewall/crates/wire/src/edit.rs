//! Edits JSON one level at a time, so that every value left alone keeps its exact bytes.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use crate::syntax::{self, Mode};

/// An object whose values are still text.
#[derive(Default)]
pub struct Members<'a>(BTreeMap<String, Cow<'a, str>>);

impl<'a> Members<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let member = |key: Option<Cow<str>>, value: &'a str| Some((key?.into(), value.into()));
        let members = syntax::members(text, Mode::Strict, usize::MAX, member).ok()?;
        Some(Self(members.into_iter().collect()))
    }

    /// A missing or null object is an empty one.
    pub fn parse_optional(text: Option<&'a str>) -> Option<Self> {
        text.filter(|&text| text != "null").map_or(Some(Self::default()), Self::parse)
    }

    pub fn keys(&self) -> impl Iterator<Item = &String> {
        self.0.keys()
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(|value| &**value)
    }

    pub fn set(&mut self, key: &str, json: String) {
        self.0.insert(key.to_owned(), json.into());
    }

    pub fn remove(&mut self, key: &str) -> Option<Cow<'a, str>> {
        self.0.remove(key)
    }
}

impl fmt::Display for Members<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("{")?;
        for (position, (key, value)) in self.0.iter().enumerate() {
            write!(out, "{}{}:{value}", if position == 0 { "" } else { "," }, quoted(key))?;
        }
        out.write_str("}")
    }
}

pub fn items(text: &str) -> Option<Vec<&str>> {
    syntax::items(text, usize::MAX).ok()
}

pub fn list(items: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", items.into_iter().collect::<Vec<_>>().join(","))
}

pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// The same JSON, with every character that a reader could miss written as an escape.
pub fn visible(json: &str) -> String {
    let mut shown = String::with_capacity(json.len());
    for character in json.chars() {
        let unprintable = !character.is_ascii() && character.escape_debug().len() > 1;
        if character.is_ascii_whitespace() {
            // Inside a string, JSON allows only the space unescaped.
            shown.push(' ');
        } else if unprintable || firewall_base::invisible::is_hidden(character) {
            for unit in character.encode_utf16(&mut [0; 2]) {
                shown += &format!("\\u{unit:04x}");
            }
        } else {
            shown.push(character);
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(firewall_testing::seeded(300))]

        #[test]
        fn visible_json_means_the_same_and_hides_nothing(text in prop::collection::vec(any::<char>(), 0..20)) {
            let text = String::from_iter(text);
            let shown = visible(&format!("\t{}\r", quoted(&text)));
            prop_assert!(!shown.contains(firewall_base::invisible::is_hidden));
            prop_assert_eq!(serde_json::from_str::<String>(&shown).unwrap(), text);
        }
    }
}
