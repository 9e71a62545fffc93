//! Reads a server's JSON one level at a time, so that a huge result is never built as a tree.

use std::fmt;

use serde::de::{Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::json::MAX_VALUES;
use super::{Fault, edit, fold};

/// In an object that the protocol defines. A result's own data is not counted.
const MAX_MEMBERS: usize = 65_536;
/// No longer key could be a spelling of one that the protocol defines.
const LONGEST_KEY: usize = 128;

/// An object, whose values are slices of the text that it was read from.
#[derive(Default)]
pub struct Level<'a> {
    pub text: &'a str,
    members: Vec<Member<'a>>,
}

pub struct Member<'a> {
    pub key: String,
    /// The key as a client that ignores case would read it.
    pub folded: String,
    pub value: &'a str,
}

impl<'a> Level<'a> {
    pub fn parse(text: &'a str) -> Result<Self, Fault> {
        if !text.trim_start().starts_with('{') {
            return Err(Fault::NotJsonRpc);
        }
        let mut reader = serde_json::Deserializer::from_str(text);
        let members = reader.deserialize_map(Members).and_then(|all| reader.end().map(|()| all));
        Ok(Self { text, members: members.map_err(fault)? })
    }

    pub fn members(&self) -> &[Member<'a>] {
        &self.members
    }

    /// Every value that some client would find under this key.
    pub fn all(&self, key: &str) -> impl Iterator<Item = &Member<'a>> {
        let folded = fold(key);
        self.members.iter().filter(move |member| member.folded == folded)
    }

    /// The one value under this key, unless it is null.
    pub fn get(&self, key: &str) -> Result<Option<&'a str>, Fault> {
        let mut found = self.all(key);
        match (found.next(), found.next()) {
            (None, _) => Ok(None),
            (Some(only), None) if only.key == key => Ok(Some(only.value).filter(|&v| v != "null")),
            (Some(one), Some(other)) if one.key == other.key => Err(Fault::DuplicateKey),
            _ => Err(Fault::LookAlike),
        }
    }

    /// `None` also if the value is no object.
    pub fn object(&self, key: &str) -> Result<Option<Self>, Fault> {
        self.get(key)?.filter(|value| value.starts_with('{')).map(Self::parse).transpose()
    }

    pub fn string(&self, key: &str) -> Result<Option<String>, Fault> {
        let read = |value| serde_json::from_str(value).map_err(|_| Fault::NotJsonRpc);
        self.get(key)?.map(read).transpose()
    }

    /// The object, less some of its members. The others keep their order and their bytes.
    pub fn without(&self, dropped: impl Fn(&Member) -> bool) -> String {
        let kept = self.members.iter().filter(|member| !dropped(member));
        let kept: Vec<_> =
            kept.map(|member| format!("{}:{}", edit::quoted(&member.key), member.value)).collect();
        format!("{{{}}}", kept.join(","))
    }
}

pub fn items(text: &str) -> Result<Vec<&str>, Fault> {
    if !text.starts_with('[') {
        return Err(Fault::NotJsonRpc);
    }
    serde_json::Deserializer::from_str(text).deserialize_seq(Items).map_err(fault)
}

/// `text`, with some slices of it replaced. They must not overlap.
pub fn splice(text: &str, mut edits: Vec<(&str, String)>) -> Result<String, Fault> {
    edits.sort_by_key(|(part, _)| part.as_ptr());
    let (mut edited, mut done) = (String::new(), 0);
    for (part, replacement) in edits {
        let start = part.as_ptr().addr().wrapping_sub(text.as_ptr().addr());
        edited += text.get(done..start).ok_or(Fault::NotJson)?;
        edited += &replacement;
        done = start + part.len();
    }
    Ok(edited + text.get(done..).ok_or(Fault::NotJson)?)
}

fn fault(error: serde_json::Error) -> Fault {
    if error.is_data() { Fault::TooManyValues } else { Fault::NotJson }
}

struct Members;
struct Items;

impl<'a> Visitor<'a> for Members {
    type Value = Vec<Member<'a>>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut members = Vec::new();
        while let Some((key, value)) = map.next_entry::<String, &RawValue>()? {
            if members.len() == MAX_MEMBERS {
                return Err(A::Error::custom("too many"));
            }
            let bare = key.split('\0').next().unwrap_or_default().trim();
            let folded = if bare.len() > LONGEST_KEY {
                String::new()
            } else {
                fold(&bare.replace('İ', "i"))
            };
            members.push(Member { key, folded, value: value.get() });
        }
        Ok(members)
    }
}

impl<'a> Visitor<'a> for Items {
    type Value = Vec<&'a str>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element::<&RawValue>()? {
            if items.len() == MAX_VALUES {
                return Err(A::Error::custom("too many"));
            }
            items.push(item.get());
        }
        Ok(items)
    }
}
