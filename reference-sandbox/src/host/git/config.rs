//! Reads git's configuration files, without running git.

use std::iter::Peekable;
use std::path::{Path, PathBuf};
use std::str::Chars;

use crate::host::paths::read_small;

/// Real files are a few kilobytes.
const MAX_BYTES: u64 = 16 << 20;

#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    /// In lower case, as is `name`.
    pub section: String,
    pub subsection: Option<String>,
    pub name: String,
    pub value: String,
}

impl Setting {
    pub fn is(&self, section: &str, name: &str) -> bool {
        self.section == section && self.name == name
    }

    pub fn is_include(&self) -> bool {
        self.is("include", "path") || self.is("includeif", "path")
    }

    /// The value as a path: absolute, beneath `~`, or relative to `base`.
    pub fn path(&self, base: &Path, home: Option<&Path>) -> PathBuf {
        match (Path::new(&self.value).strip_prefix("~"), home) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => base.join(&self.value),
        }
    }

    /// Two lines that git reads back as this setting, and as nothing else.
    pub fn spell(&self) -> String {
        let quoted = |text: &str| {
            format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n"))
        };
        let Self { section, subsection, name, value } = self;
        let subsection = subsection.as_ref().map(|text| format!(" {}", quoted(text)));
        format!("[{section}{}]\n\t{name} = {}\n", subsection.unwrap_or_default(), quoted(value))
    }
}

/// Nothing, if the file cannot be read.
pub fn read(file: &Path) -> Vec<Setting> {
    parse(&String::from_utf8_lossy(&read_small(file, MAX_BYTES).unwrap_or_default()))
}

/// The last value wins, as in git.
pub fn last<'a>(settings: &'a [Setting], section: &str, name: &str) -> Option<&'a Setting> {
    settings.iter().rfind(|setting| setting.is(section, name) && setting.subsection.is_none())
}

fn parse(text: &str) -> Vec<Setting> {
    let text = text.replace("\r\n", "\n");
    let mut rest = text.chars().peekable();
    let (mut section, mut subsection) = (String::new(), None);
    let mut settings = Vec::new();
    while let Some(&next) = rest.peek() {
        if next.is_ascii_alphabetic() {
            let name = word(&mut rest);
            while rest.next_if(|next| matches!(next, ' ' | '\t')).is_some() {}
            let value = rest.next_if_eq(&'=').map_or("true".into(), |_| value(&mut rest));
            let (section, subsection) = (section.clone(), subsection.clone());
            settings.push(Setting { section, subsection, name, value });
            continue;
        }
        rest.next();
        match next {
            '[' => (section, subsection) = (word(&mut rest), quoted_subsection(&mut rest)),
            '#' | ';' => skip_line(&mut rest),
            _ => {}
        }
    }
    settings
}

fn word(rest: &mut Peekable<Chars<'_>>) -> String {
    let is_part = |next: &char| next.is_ascii_alphanumeric() || matches!(next, '-' | '.');
    std::iter::from_fn(|| rest.next_if(is_part)).map(|next| next.to_ascii_lowercase()).collect()
}

fn quoted_subsection(rest: &mut Peekable<Chars<'_>>) -> Option<String> {
    rest.find(|next| matches!(next, '"' | ']' | '\n')).filter(|next| *next == '"')?;
    let mut name = String::new();
    loop {
        match rest.next()? {
            '"' | '\n' => return Some(name),
            '\\' => name.push(rest.next()?),
            next => name.push(next),
        }
    }
}

fn value(rest: &mut Peekable<Chars<'_>>) -> String {
    let (mut value, mut kept, mut is_quoted) = (String::new(), 0, false);
    while let Some(next) = rest.next() {
        match next {
            '\n' => break,
            '#' | ';' if !is_quoted => {
                skip_line(rest);
                break;
            }
            ' ' | '\t' if !is_quoted => {
                value.extend((!value.is_empty()).then_some(next));
                continue;
            }
            '"' => is_quoted = !is_quoted,
            '\\' => value.extend(rest.next().and_then(|escaped| match escaped {
                '\n' => None,
                'n' => Some('\n'),
                't' => Some('\t'),
                other => Some(other),
            })),
            other => value.push(other),
        }
        kept = value.len();
    }
    value.truncate(kept);
    value
}

fn skip_line(rest: &mut Peekable<Chars<'_>>) {
    rest.find(|next| *next == '\n');
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_setting_is_found_however_it_is_spelled() {
        for text in [
            "[core]\n\thooksPath = my hooks\n",
            "\u{feff}[CORE]\r\nHOOKSPATH=my hooks  ; why\r\n",
            "# [user]\n[core] hookspath = \"my \"ho\\\noks",
        ] {
            assert_eq!(last(&parse(text), "core", "hookspath").unwrap().value, "my hooks");
        }
    }

    #[test]
    fn a_value_cannot_smuggle_in_another_setting() {
        let setting = Setting {
            section: "remote".into(),
            subsection: Some("a\"] [core] pager = x \\".into()),
            name: "url".into(),
            value: "\"\n[core]\npager = x \\".into(),
        };
        assert_eq!(parse(&setting.spell()), [setting]);
    }
}
