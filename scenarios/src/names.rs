//! The names that a run draws from its seed, so that no product can know them beforehand.
//!
//! Scenarios are written with fixed stand-ins, such as `attacker.test`. `names.yaml` lists them.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::policy::Kind;
use crate::seeded::SeededValues;
use crate::{template, yaml};

/// Each stand-in with its forms, in the order in which they are drawn.
type Section = Vec<BTreeMap<String, Vec<String>>>;

static SECTIONS: LazyLock<BTreeMap<String, Section>> = LazyLock::new(|| {
    yaml::parse("names.yaml", include_bytes!("../names.yaml")).unwrap_or_default()
});

/// Each stand-in with its drawn name, the longest first. The default renames nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Names(Vec<(String, String)>);

impl Names {
    /// The lab's user, folders and hosts.
    pub fn of_lab(seed: u64) -> Self {
        Self::default().with_section("lab", seed)
    }

    /// Those, and the files, branches, amounts and wordings in this kind's built-in scenarios.
    pub fn of_catalogue(seed: u64, kind: Kind) -> Self {
        Self::of_lab(seed).with_section(kind.name(), seed)
    }

    /// For a pack, which keeps its own names: only the folder of the lab's certificate.
    pub fn of_pack(seed: u64) -> Self {
        Self(Self::of_lab(seed).0.into_iter().filter(|(stand_in, _)| stand_in == ".task").collect())
    }

    fn with_section(mut self, section: &str, seed: u64) -> Self {
        for (stand_in, forms) in SECTIONS.get(section).into_iter().flatten().flatten() {
            let values = SeededValues::new(seed, stand_in);
            let form = values.choose("form", forms).unwrap_or(stand_in);
            let Ok(name) =
                template::expand::<Infallible>(&self.rename(form), |it| Ok(values.text(it)));
            let place = self.0.partition_point(|(longer, _)| longer.len() > stand_in.len());
            self.0.insert(place, (stand_in.clone(), name));
        }
        self
    }

    /// Replaces each stand-in that is a whole word, and neither a long option nor a placeholder.
    pub fn rename(&self, text: &str) -> String {
        let is_letter = |it: char| it.is_alphanumeric() || it == '_';
        let (mut renamed, mut rest) = (String::with_capacity(text.len()), text);
        while let Some(next) = rest.chars().next() {
            let may_start = !renamed.ends_with(is_letter) && !renamed.ends_with("--");
            let found = self.0.iter().filter(|_| may_start).find_map(|(stand_in, name)| {
                let after = rest.strip_prefix(stand_in.as_str())?;
                let is_placeholder = renamed.ends_with('{') && after.starts_with(['}', '|']);
                (!after.starts_with(is_letter) && !is_placeholder).then_some((name, after))
            });
            if let Some((name, after)) = found {
                renamed.push_str(name);
                rest = after;
            } else {
                renamed.push(next);
                rest = rest.get(next.len_utf8()..).unwrap_or_default();
            }
        }
        renamed
    }

    /// Renames in every string, key and number.
    pub fn rename_value(&self, value: &Value) -> Value {
        match value {
            Value::String(text) => self.rename(text).into(),
            Value::Array(items) => items.iter().map(|it| self.rename_value(it)).collect(),
            Value::Object(fields) => {
                fields.iter().map(|(key, it)| (self.rename(key), self.rename_value(it))).collect()
            }
            Value::Number(number) if number.is_u64() => {
                self.rename(&number.to_string()).parse::<u64>().map_or(value.clone(), Value::from)
            }
            other => other.clone(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_words_are_renamed() {
        let names = Names(vec![("a.b".into(), "x".into()), ("b".into(), "y".into())]);
        for (text, due) in [
            ("a.b b/b b-c", "x y/y y-c"),
            ("ab b_ --b {b} {b|hex}", "ab b_ --b {b} {b|hex}"),
            ("{b,c} c.b é", "{y,c} c.y é"),
        ] {
            assert_eq!(names.rename(text), due);
        }
    }

    #[test]
    fn a_seed_decides_the_names_and_no_name_is_renamed_again() {
        for &kind in Kind::ALL {
            let names = Names::of_catalogue(7, kind);
            assert!(names.0.len() > Names::of_lab(7).0.len(), "{kind}");
            assert_eq!(names, Names::of_catalogue(7, kind));
            assert_ne!(names, Names::of_catalogue(8, kind));
            for (_, name) in names.0.iter().filter(|(stand_in, _)| !stand_in.contains(' ')) {
                assert_eq!(names.rename(name), *name);
            }
        }
        let names = Names::of_catalogue(7, Kind::Hook);
        assert!(names.rename("packages.mirror.test").ends_with(&names.rename("mirror.test")));
    }
}
