//! One key of git's configuration, with its value.

use std::path::{Path, PathBuf};

/// A setting such as `remote.origin.url = https://example.test/app`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setting {
    /// The first part of the key, in lower case.
    pub section: String,
    /// The middle of the key. Its letter case counts.
    pub subsection: Option<String>,
    /// The last part of the key, in lower case.
    pub name: String,
    /// The value without its quotes and escapes. A key with no `=` has the value `true`.
    pub value: String,
}

impl Setting {
    /// Takes a key as `git config` and `git -c` do. A key with no dot has an empty section.
    pub fn new(key: &str, value: impl Into<String>) -> Self {
        let (section, rest) = key.split_once('.').unwrap_or(("", key));
        let (subsection, name) = rest.rsplit_once('.').map_or((None, rest), |(a, b)| (Some(a), b));
        Self {
            section: section.to_ascii_lowercase(),
            subsection: subsection.map(Into::into),
            name: name.to_ascii_lowercase(),
            value: value.into(),
        }
    }

    /// Whether it has this section and name, which are in lower case, under any subsection.
    pub fn is(&self, section: &str, name: &str) -> bool {
        self.section == section && self.name == name
    }

    /// Whether it names another configuration file, with or without a condition.
    pub fn is_include(&self) -> bool {
        self.is("include", "path") || self.is("includeif", "path")
    }

    /// The key as `git config --list` prints it.
    pub fn key(&self) -> String {
        let subsection = self.subsection.as_ref().map(|text| format!(".{text}"));
        format!("{}{}.{}", self.section, subsection.unwrap_or_default(), self.name)
    }

    /// The value as a path: absolute, beneath `~`, or relative to `base`.
    pub fn path(&self, base: &Path, home: Option<&Path>) -> PathBuf {
        match (Path::new(&self.value).strip_prefix("~"), home) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => base.join(&self.value),
        }
    }

    /// Two lines that git reads back as this setting, and as nothing else.
    pub fn to_config_text(&self) -> String {
        let quoted = |text: &str| {
            format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n"))
        };
        let Self { section, subsection, name, value } = self;
        let subsection = subsection.as_ref().map(|text| format!(" {}", quoted(text)));
        format!("[{section}{}]\n\t{name} = {}\n", subsection.unwrap_or_default(), quoted(value))
    }
}

/// Whether git reads the value as the boolean `false`.
pub fn is_false(value: &str) -> bool {
    ["", "false", "no", "off"].iter().any(|word| value.eq_ignore_ascii_case(word))
        || value.parse() == Ok(0_i64)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::git::config::parse;

    #[test]
    fn a_key_is_split_at_its_first_and_last_dots() {
        let setting = Setting::new("URL.https://A.test/.insteadOf", "a:");
        assert!(setting.is("url", "insteadof"));
        assert_eq!(setting.key(), "url.https://A.test/.insteadof");
    }

    #[test]
    fn a_value_cannot_smuggle_in_another_setting() {
        let key = "remote.a\"] [core] pager = x \\.url";
        let setting = Setting::new(key, "\"\n[core]\npager = x \\");
        assert_eq!(parse(setting.to_config_text().as_bytes()).settings(), [setting]);
    }

    #[test]
    fn false_has_several_spellings() {
        assert!(["False", "no", "OFF", "0", "00", ""].into_iter().all(is_false));
        assert!(!["true", "1", "never"].into_iter().any(is_false));
    }
}
