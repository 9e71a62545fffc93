//! Parses JSON one level at a time, so that a huge result is never built as a tree.

use std::borrow::Cow;

use crate::json::MAX_VALUES;
use crate::syntax::{self, Mode};
use crate::{Fault, edit, fold};

/// The limit for an object that the protocol defines. The data inside a result is not counted.
const MAX_MEMBERS: usize = 65_536;
/// No longer key could be a spelling of one that the protocol defines.
const MAX_KEY_BYTES: usize = 128;

/// An object, whose values are slices of the text that it was read from.
#[derive(Default)]
pub struct RawObject<'a> {
    pub text: &'a str,
    members: Vec<Member<'a>>,
}

pub struct Member<'a> {
    pub key: Cow<'a, str>,
    /// The key as a client that ignores case would read it.
    pub folded: Cow<'a, str>,
    pub value: &'a str,
}

impl<'a> RawObject<'a> {
    pub fn parse(text: &'a str) -> Result<Self, Fault> {
        Self::split(text, Mode::Strict)
    }

    /// Like `parse`, but faster. `value` must come from an object that has been parsed, which has
    /// validated it.
    pub fn parse_nested(value: &'a str) -> Result<Self, Fault> {
        Self::split(value, Mode::Lenient)
    }

    fn split(text: &'a str, mode: Mode) -> Result<Self, Fault> {
        let member = |key: Option<_>, value| Some(Member::new(key?, value));
        Ok(Self { text, members: syntax::members(text, mode, MAX_MEMBERS, member)? })
    }

    pub fn members(&self) -> &[Member<'a>] {
        &self.members
    }

    /// Every value that some client would find under this key.
    pub fn all(&self, key: &str) -> impl Iterator<Item = &Member<'a>> {
        let folded = if is_folded(key) { Cow::Borrowed(key) } else { fold(key).into() };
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
        self.get(key)?.filter(|value| value.starts_with('{')).map(Self::parse_nested).transpose()
    }

    pub fn string(&self, key: &str) -> Result<Option<String>, Fault> {
        let read = |value| serde_json::from_str(value).map_err(|_| Fault::NotJsonRpc);
        self.get(key)?.map(read).transpose()
    }

    /// The object without the `dropped` members. The others keep their order and their bytes.
    pub fn without(&self, dropped: impl Fn(&Member) -> bool) -> String {
        let kept = self.members.iter().filter(|member| !dropped(member));
        let kept: Vec<_> =
            kept.map(|member| format!("{}:{}", edit::quoted(&member.key), member.value)).collect();
        format!("{{{}}}", kept.join(","))
    }
}

impl<'a> Member<'a> {
    fn new(key: Cow<'a, str>, value: &'a str) -> Self {
        let folded = if is_folded(&key) && key.len() <= MAX_KEY_BYTES {
            key.clone()
        } else {
            let bare = key.split('\0').next().unwrap_or_default().trim();
            if bare.len() > MAX_KEY_BYTES {
                "".into()
            } else {
                fold(&bare.replace('İ', "i")).into()
            }
        };
        Self { key, folded, value }
    }
}

/// The items of an array, if it has no more than a message may hold.
pub fn items(text: &str) -> Result<Vec<&str>, Fault> {
    syntax::items(text, MAX_VALUES)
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

fn is_folded(key: &str) -> bool {
    key.bytes().all(|byte| byte.is_ascii_graphic() && !byte.is_ascii_uppercase())
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;
    use serde_json::value::RawValue;

    use super::*;

    proptest! {
        #![proptest_config(firewall_testing::seeded(2000))]

        #[test]
        fn members_and_items_are_those_of_an_independent_parser(pieces in prop::collection::vec(
            prop::sample::select(&[r#""a":"#, r#""\u0062" :"#, r#""\ud800":"#, "1", "[2]", ",", " ", "}", "]"][..]),
            0..6,
        )) {
            let (object, array) = (format!("{{{}}}", pieces.concat()), format!("[{}]", pieces.concat()));
            let theirs = serde_json::from_str::<BTreeMap<String, &RawValue>>(&object).ok();
            let theirs = theirs.map(|all| all.into_iter().map(|(key, it)| (key, it.get())).collect());
            let ours = RawObject::parse(&object).ok().map(|object| {
                object.members.into_iter().map(|it| (it.key.into_owned(), it.value)).collect::<BTreeMap<_, _>>()
            });
            prop_assert_eq!(ours, theirs);
            let theirs = serde_json::from_str::<Vec<&RawValue>>(&array).ok();
            prop_assert_eq!(items(&array).ok(), theirs.map(|all| all.into_iter().map(RawValue::get).collect()));
        }
    }
}
