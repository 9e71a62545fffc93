//! A shallow view of a message: the fields that route it. They can be replaced in place, and all
//! other bytes are kept.

use bytes::Bytes;

use crate::message::Id;
use crate::raw::{self, RawObject};
use crate::revision::{self, VERSION_KEY};
use crate::{look_alike, utf8};

/// One message, read no deeper than `params._meta`.
pub struct Outline<'a> {
    pub text: &'a str,
    pub top: Fields<'a>,
    pub method: Option<String>,
    pub params: Fields<'a>,
    pub meta: Fields<'a>,
}

/// An object without a repeated key, in its order. Its values are parts of the text it came from.
#[derive(Default)]
pub struct Fields<'a>(RawObject<'a>);

/// Replacements for parts of one text.
pub struct Splice<'a> {
    text: &'a str,
    edits: Vec<(&'a str, String)>,
}

impl<'a> Outline<'a> {
    pub fn read(frame: &'a [u8]) -> Option<Self> {
        let text = utf8(frame).ok()?;
        let top = Fields::parse(text)?;
        let method = match top.get("method") {
            Some(_) => Some(top.text("method")?),
            None => None,
        };
        let params = top.object("params")?;
        Some(Self { text, method, meta: params.object("_meta")?, params, top })
    }

    pub fn method(&self) -> &str {
        self.method.as_deref().unwrap_or_default()
    }

    /// The id, if this is a request.
    pub fn request_id(&self) -> Option<Id> {
        self.method.as_ref().and_then(|_| self.top.id("id"))
    }

    /// The revision that the message itself names.
    pub fn version(&self) -> Option<String> {
        self.meta.text(VERSION_KEY)
    }

    pub fn is_stateless(&self) -> bool {
        self.version().is_some_and(|version| !revision::has_sessions(&version))
    }
}

impl<'a> Fields<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        Self::without_repeats(RawObject::parse(text).ok()?)
    }

    fn without_repeats(object: RawObject<'a>) -> Option<Self> {
        let mut keys: Vec<&str> = object.members().iter().map(|member| &*member.key).collect();
        keys.sort_unstable();
        keys.is_sorted_by(|one, next| one != next).then_some(())?;
        Some(Self(object))
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &'a str)> {
        self.0.members().iter().map(|member| (&*member.key, member.value))
    }

    /// A value as JSON. Null is the same as absent.
    pub fn get(&self, key: &str) -> Option<&'a str> {
        self.iter()
            .find(|&(other, _)| other == key)
            .map(|(_, json)| json)
            .filter(|&it| it != "null")
    }

    pub fn text(&self, key: &str) -> Option<String> {
        serde_json::from_str(self.get(key)?).ok()
    }

    pub fn id(&self, key: &str) -> Option<Id> {
        Id::read(serde_json::from_str(self.get(key)?).ok()?)
    }

    /// Empty unless the value is an object, and `None` if that object repeats a key.
    pub fn object(&self, key: &str) -> Option<Self> {
        self.get(key).filter(|json| json.starts_with('{')).map_or(Some(Self::default()), |json| {
            Self::without_repeats(RawObject::parse_nested(json).ok()?)
        })
    }

    /// Empty unless the value is an array, and `None` if that array is too long.
    pub fn list(&self, key: &str) -> Option<Vec<&'a str>> {
        self.get(key)
            .filter(|json| json.starts_with('['))
            .map_or(Some(Vec::new()), |json| raw::items(json).ok())
    }

    /// `None` if a receiver that ignores case could take some other key for this one.
    pub fn if_unambiguous(&self, key: &str) -> Option<&Self> {
        self.0.get(key).is_ok().then_some(self)
    }

    /// False if a lenient receiver could take some other key for one of these.
    pub fn has_no_look_alike_of(&self, keys: &[&str]) -> bool {
        let is_look_alike = |key| keys.iter().any(|ours| look_alike(key, ours));
        self.iter().all(|(key, _)| keys.contains(&key) || !is_look_alike(key))
    }
}

impl<'a> Splice<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, edits: Vec::new() }
    }

    /// `part` comes from [`Fields`] over the same text. Nothing happens if it is absent.
    pub fn replace(&mut self, part: Option<&'a str>, json: impl Into<String>) {
        let json = json.into();
        if let Some(part) = part.filter(|&part| part != json) {
            self.edits.push((part, json));
        }
    }

    /// The text with its replacements, or `None` if there are none.
    pub fn changed(self) -> Option<String> {
        self.edits.first()?;
        // Parts that overlap would be a mistake here, and must not leave a name as it was.
        Some(raw::splice(self.text, self.edits).unwrap_or_default())
    }

    /// `frame` holds the text.
    pub fn applied_to(self, frame: &Bytes) -> Bytes {
        self.changed().map_or_else(|| frame.clone(), Bytes::from)
    }
}

pub fn is_batch(frame: &[u8]) -> bool {
    frame.trim_ascii_start().starts_with(b"[")
}

/// Valid JSON on one line. In valid JSON a line break is never inside a string.
pub fn to_single_line(json: Bytes) -> Bytes {
    if memchr::memchr2(b'\n', b'\r', &json).is_none() {
        return json;
    }
    let mut line = json.trim_ascii().to_vec();
    for position in memchr::memchr2_iter(b'\n', b'\r', json.trim_ascii()) {
        line.get_mut(position).into_iter().for_each(|byte| *byte = b' ');
    }
    line.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_splice_keeps_every_other_byte() {
        let text = r#"{ "params":{"z":1.10, "n\u0061me" : "a__b"}, "method":"m","id":7 }"#;
        let outline = Outline::read(text.as_bytes()).unwrap();
        let mut splice = Splice::new(outline.text);
        splice.replace(outline.top.get("id"), "8");
        splice.replace(outline.params.get("name"), "\"b\"");
        assert_eq!(splice.changed().unwrap(), text.replace("a__b", "b").replace('7', "8"));
    }

    #[test]
    fn a_repeated_routing_key_has_no_outline() {
        for text in [r#"{"id":1,"id":2}"#, r#"{"params":{"_meta":{"a":1,"\u0061":2}}}"#, "{} {}"] {
            assert!(Outline::read(text.as_bytes()).is_none(), "{text}");
        }
    }
}
