//! Reads git's configuration files by git's own grammar.

use std::ops::Range;
use std::path::Path;

use super::Setting;

/// How much of a file is worth reading. Real ones are a few kilobytes.
pub const MAX_BYTES: u64 = 16 << 20;

/// Git's own limit on nested includes.
pub const MAX_INCLUDE_DEPTH: usize = 10;

/// Files that include each other several times would otherwise be read almost without end.
const MAX_INCLUDED_FILES: usize = 1024;

/// One parsed file.
#[derive(Debug)]
pub struct Document {
    /// Its headers, settings and comments, up to the first syntax error.
    pub items: Vec<Item>,
    /// Whether every version of git reads it without an error, and in one way.
    pub is_valid: bool,
}

/// A header, a setting or a comment.
#[derive(Debug)]
pub struct Item {
    /// Its bytes in the file, without the end of its line.
    pub span: Range<usize>,
    /// `None` for a header or a comment.
    pub setting: Option<Setting>,
}

impl Document {
    /// The settings, in the file's order.
    pub fn settings(self) -> Vec<Setting> {
        self.items.into_iter().filter_map(|item| item.setting).collect()
    }
}

/// Parses the text of one file. It does not follow includes.
pub fn parse(text: &[u8]) -> Document {
    let at = if text.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
    let (mut reader, mut items) = (Reader { text, at }, Vec::new());
    let is_complete = reader.items(&mut items).is_some();
    // Some versions of git stop at a key outside any section, and others read on.
    let lacks_section = |item: &Item| item.setting.as_ref().is_some_and(|it| it.section.is_empty());
    // Git would cut a name short at a NUL, and so read another key.
    let is_valid = is_complete && !text.contains(&0) && !items.iter().any(lacks_section);
    Document { items, is_valid }
}

/// The settings of `file` and of the files that it includes, in the order that git applies them.
///
/// `read` gives a file's bytes, or `None` if it has none. Includes are followed whatever their
/// condition, since a command can change the branch or the remote that a condition tests.
pub fn load(
    file: &Path,
    home: Option<&Path>,
    mut read: impl FnMut(&Path) -> Option<Vec<u8>>,
) -> Vec<Setting> {
    let mut open = |file: &Path| {
        let folder = file.parent().unwrap_or(file).to_owned();
        (folder, parse(&read(file).unwrap_or_default()).settings().into_iter())
    };
    let (mut stack, mut settings, mut included) = (vec![open(file)], Vec::new(), 0);
    while let Some((folder, rest)) = stack.last_mut() {
        let Some(setting) = rest.next() else {
            stack.pop();
            continue;
        };
        let path = setting.is_include().then(|| setting.path(folder, home));
        let has_room = stack.len() <= MAX_INCLUDE_DEPTH && included < MAX_INCLUDED_FILES;
        if let Some(path) = path.filter(|_| has_room && !setting.value.is_empty()) {
            included += 1;
            stack.push(open(&path));
        }
        settings.push(setting);
    }
    settings
}

/// The setting in force for a key with no subsection: the last one, as in git.
pub fn last<'a>(settings: &'a [Setting], section: &str, name: &str) -> Option<&'a Setting> {
    settings.iter().rfind(|setting| setting.is(section, name) && setting.subsection.is_none())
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
        let mut header = (String::new(), None);
        while self.at < self.text.len() {
            let (start, mut setting) = (self.at, None);
            match self.next() {
                None => {
                    self.next_line();
                    continue;
                }
                Some(byte) if is_blank(byte) => continue,
                Some(b'#' | b';') => drop(self.take(|_| true)),
                Some(b'[') => header = self.header()?,
                Some(byte) if byte.is_ascii_alphabetic() => {
                    self.at = start;
                    let (section, subsection) = header.clone();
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
    fn a_key_outside_any_section_hides_nothing_after_it() {
        let document = parse(b"a = 1\n[core]\npager = x\n");
        assert!(!document.is_valid);
        assert_eq!(document.settings().last(), Some(&Setting::new("core.pager", "x")));
    }

    #[test]
    fn includes_take_effect_where_they_stand() {
        let read = |file: &Path| {
            let text = match file.to_str()? {
                "/r/config" => "[a]\nb = 1\n[includeIf \"onbranch:x\"]\npath = ~/one\n[a]\nb = 4",
                "/home/one" => "[a]\nb = 2\n[include]\npath = two",
                "/home/two" => "[a]\nb = 3\n[include]\npath = missing",
                _ => return None,
            };
            Some(text.into())
        };
        let settings = load("/r/config".as_ref(), Some("/home".as_ref()), read);
        let values = settings.iter().filter(|it| it.is("a", "b")).map(|it| it.value.as_str());
        assert_eq!(values.collect::<String>(), "1234");
    }

    #[test]
    fn a_file_that_includes_itself_is_read_a_bounded_number_of_times() {
        let mut reads = 0;
        load("/config".as_ref(), None, |_| {
            reads += 1;
            Some("[include]\npath = config\n".repeat(9).into())
        });
        assert_eq!(reads, 1 + MAX_INCLUDED_FILES);
    }
}
