//! Reads git's configuration files by git's own grammar.

use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::host::read_small;

/// Real files are a few kilobytes.
pub const MAX_BYTES: u64 = 16 << 20;

pub struct Document {
    pub items: Vec<Item>,
    /// Whether git would read it without an error. The items end at the first.
    pub is_sound: bool,
}

/// A header, a setting or a comment. The span leaves out the end of its line.
pub struct Item {
    pub span: Range<usize>,
    pub setting: Option<Setting>,
}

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

    /// As `git config` spells it.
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
    parse(&read_small(file, MAX_BYTES).unwrap_or_default()).settings()
}

/// The last value wins, as in git.
pub fn last<'a>(settings: &'a [Setting], section: &str, name: &str) -> Option<&'a Setting> {
    settings.iter().rfind(|setting| setting.is(section, name) && setting.subsection.is_none())
}

pub fn parse(text: &[u8]) -> Document {
    let at = if text.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
    let (mut reader, mut items) = (Reader { text, at }, Vec::new());
    // Git would cut a name short at a NUL, and so read another key.
    let is_sound = reader.items(&mut items).is_some() && !text.contains(&0);
    Document { items, is_sound }
}

impl Document {
    pub fn settings(self) -> Vec<Setting> {
        self.items.into_iter().filter_map(|item| item.setting).collect()
    }
}

/// The text with some spans, which are in order, replaced.
pub fn splice(text: &[u8], changes: impl IntoIterator<Item = (Range<usize>, Vec<u8>)>) -> Vec<u8> {
    let (mut spliced, mut at) = (Vec::new(), 0);
    for (span, replacement) in changes {
        spliced.extend(text.get(at..span.start).unwrap_or_default());
        spliced.extend(replacement);
        at = span.end;
    }
    spliced.extend(text.get(at..).unwrap_or_default());
    spliced
}

struct Reader<'a> {
    text: &'a [u8],
    at: usize,
}

impl Reader<'_> {
    /// The next byte of this line.
    fn next_if(&mut self, is_wanted: impl Fn(u8) -> bool) -> Option<u8> {
        match self.text.get(self.at..)? {
            [] | [b'\n', ..] | [b'\r', b'\n', ..] => None,
            [byte, ..] => is_wanted(*byte).then_some(*byte).inspect(|_| self.at += 1),
        }
    }

    fn next(&mut self) -> Option<u8> {
        self.next_if(|_| true)
    }

    fn take(&mut self, is_wanted: impl Fn(u8) -> bool) -> String {
        let bytes: Vec<u8> = std::iter::from_fn(|| self.next_if(&is_wanted)).collect();
        String::from_utf8_lossy(&bytes).into()
    }

    fn next_line(&mut self) {
        self.at += if self.text.get(self.at) == Some(&b'\r') { 2 } else { 1 };
    }

    fn items(&mut self, items: &mut Vec<Item>) -> Option<()> {
        let mut header = None;
        while self.at < self.text.len() {
            let (start, mut setting) = (self.at, None);
            match self.next() {
                None => {
                    self.next_line();
                    continue;
                }
                Some(byte) if is_blank(byte) => continue,
                Some(b'#' | b';') => drop(self.take(|_| true)),
                Some(b'[') => header = Some(self.header()?),
                Some(byte) if byte.is_ascii_alphabetic() => {
                    self.at = start;
                    let (section, subsection) = header.clone()?;
                    let name = self.take(is_in_key).to_ascii_lowercase();
                    setting = Some(Setting { section, subsection, name, value: self.value()? });
                }
                Some(_) => return None,
            }
            items.push(Item { span: start..self.at.min(self.text.len()), setting });
        }
        Some(())
    }

    fn header(&mut self) -> Option<(String, Option<String>)> {
        let mut name = self.take(|byte| is_in_key(byte) || byte == b'.').to_ascii_lowercase();
        if !self.take(is_blank).is_empty() {
            self.next_if(|byte| byte == b'"')?;
            let mut quoted = Vec::new();
            while let Some(byte) = self.next_if(|byte| byte != b'"') {
                quoted.push(if byte == b'\\' { self.next()? } else { byte });
            }
            self.next()?;
            name = format!("{name}.{}", String::from_utf8_lossy(&quoted));
        }
        self.next_if(|byte| byte == b']')?;
        // `[a.b "c"]` is the section `a` too.
        Some(match name.split_once('.') {
            Some((section, subsection)) => (section.into(), Some(subsection.into())),
            None => (name, None),
        })
    }

    fn value(&mut self) -> Option<String> {
        self.take(|byte| matches!(byte, b' ' | b'\t'));
        let Some(sign) = self.next() else { return Some("true".into()) };
        let (mut value, mut kept, mut is_quoted) = (Vec::new(), 0, false);
        while let Some(byte) = self.next() {
            match byte {
                b'#' | b';' if !is_quoted => {
                    self.take(|_| true);
                    break;
                }
                _ if is_blank(byte) && !is_quoted => {
                    value.extend((!value.is_empty()).then_some(byte));
                    continue;
                }
                b'"' => is_quoted = !is_quoted,
                b'\\' => match self.next() {
                    None => self.next_line(),
                    Some(b'n') => value.push(b'\n'),
                    Some(b't') => value.push(b'\t'),
                    Some(b'b') => value.push(8),
                    Some(escaped @ (b'"' | b'\\')) => value.push(escaped),
                    Some(_) => return None,
                },
                _ => value.push(byte),
            }
            kept = value.len();
        }
        value.truncate(kept);
        (sign == b'=' && !is_quoted).then(|| String::from_utf8_lossy(&value).into())
    }
}

fn is_in_key(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'-'
}

fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r')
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
            let settings = parse(text.as_bytes()).settings();
            assert_eq!(last(&settings, "core", "hookspath").unwrap().value, "my hooks");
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
        assert_eq!(parse(setting.spell().as_bytes()).settings(), [setting]);
    }
}
