//! Small edits to a file's text, laid out as the text around them is. All other bytes stay.

use std::ops::Range;

use firewall_wire::edit;

use crate::config_tree::{Member, Node, Syntax, TableStyle};

pub const SPACE: [char; 4] = [' ', '\t', '\r', '\n'];

pub struct Splicer<'a> {
    text: &'a str,
    syntax: Syntax,
    edits: Vec<(Range<usize>, String)>,
}

impl<'a> Splicer<'a> {
    pub fn new(text: &'a str, syntax: Syntax) -> Self {
        Self { text, syntax, edits: Vec::new() }
    }

    pub fn finish(mut self) -> String {
        self.edits.sort_by_key(|(range, _)| (range.start, range.end));
        self.edits.dedup();
        let mut edited = String::with_capacity(self.text.len());
        let mut copied = 0;
        for (range, text) in &self.edits {
            edited += self.raw(copied..range.start);
            edited += text;
            copied = copied.max(range.end);
        }
        edited + self.raw(copied..self.text.len())
    }

    pub fn raw(&self, range: Range<usize>) -> &'a str {
        self.text.get(range).unwrap_or_default()
    }

    /// A value exactly as it is written in the file.
    pub fn source_text(&self, node: &Node) -> String {
        self.raw(node.range.clone()).to_owned()
    }

    pub fn replace(&mut self, range: Range<usize>, text: String) {
        self.edits.push((range, text));
    }

    pub fn rename(&mut self, member: &Member, key: &str) {
        let dotted = format!("{}.", self.raw(member.key_range.clone()));
        self.replace(member.key_range.clone(), self.key(key));
        // A dotted key names its table again on every line.
        for child in
            member.node.members().iter().filter(|_| self.syntax == Syntax::Toml).collect::<Vec<_>>()
        {
            if let Some(before) = self.raw(0..child.key_range.start).strip_suffix(&dotted) {
                self.replace(before.len()..child.key_range.start - 1, self.key(key));
            }
        }
    }

    /// Whether this table has no header of its own, but is named on each of its lines.
    pub fn is_dotted(&self, table: &Member) -> bool {
        let line = self.raw(self.line_start(table.key_range.start)..table.key_range.start);
        table.node.table_style() == Some(TableStyle::Lines) && !line.trim_start().starts_with('[')
    }

    /// Adds a member to `table`, directly after one whose value is a string.
    pub fn insert_after(&mut self, table: &Node, member: &Member, key: &str, value: &str) {
        let gap = self.raw(member.key_range.end..member.node.range.start);
        let separator =
            if matches!(gap.trim_matches(' '), ":" | "=") { gap } else { self.separator() };
        let prefix = match (table.table_style(), self.line_break_before(member.key_range.start)) {
            (Some(TableStyle::Lines), _) => {
                let start = self.line_start(member.key_range.start);
                format!("{}{}", self.newline(), self.raw(start..member.key_range.start))
            }
            (_, Some(line_break)) => format!(",{line_break}"),
            (_, None) => self.comma(member).to_owned(),
        };
        let end = member.node.range.end;
        self.replace(end..end, format!("{prefix}{}{separator}{value}", self.key(key)));
    }

    pub fn remove(&mut self, table: &Node, member: &Member) {
        let (start, end) = (member.key_range.start, member.node.range.end);
        if member.node.table_style() == Some(TableStyle::Lines) {
            member.node.members().iter().for_each(|child| self.remove(&member.node, child));
            if !self.is_dotted(member) {
                let close = self.raw(end..self.text.len()).find(']').map_or(end, |it| end + it + 1);
                self.replace(self.previous_line_end(start)..close, String::new());
            }
            return;
        }
        let earlier = table.members().iter().rfind(|other| other.key_range.start < start);
        let range = match earlier.map(|earlier| earlier.node.range.end) {
            _ if table.table_style() == Some(TableStyle::Lines) => {
                self.previous_line_end(start)..end
            }
            Some(earlier) if self.raw(earlier..start).trim_matches(SPACE) == "," => earlier..end,
            // It is the first, or a comment stands before it.
            _ => {
                let rest =
                    self.raw(end..self.text.len()).trim_start_matches(SPACE).strip_prefix(',');
                start
                    ..rest
                        .map_or(end, |rest| self.text.len() - rest.trim_start_matches(SPACE).len())
            }
        };
        self.replace(range, String::new());
    }

    /// Puts values, given as source text, before those in the list that is `member`'s value.
    pub fn prepend(&mut self, member: &Member, values: &[String]) {
        let comma = self.between_items(member);
        let (at, tail) = match member.node.items().first() {
            Some(first) => (first.range.start, comma.as_str()),
            None => (member.node.range.start + 1, ""),
        };
        self.replace(at..at, values.join(&comma) + tail);
    }

    pub fn between_items(&self, member: &Member) -> String {
        let line_break =
            member.node.items().first().and_then(|first| self.line_break_before(first.range.start));
        line_break
            .map_or_else(|| self.comma(member).to_owned(), |line_break| format!(",{line_break}"))
    }

    /// A list on one line of values given as source text, spaced as `like` is.
    pub fn list(&self, like: &Member, values: &[String]) -> String {
        format!("[{}]", values.join(self.comma(like)))
    }

    /// A table on one line, whose values are given as source text.
    pub fn table(&self, members: &[(String, String)]) -> String {
        let member = |(key, value): &(String, String)| {
            format!("{}{}{value}", self.key(key), self.separator())
        };
        format!("{{ {} }}", members.iter().map(member).collect::<Vec<_>>().join(", "))
    }

    fn key(&self, key: &str) -> String {
        let bare = key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
        if self.syntax == Syntax::Toml && bare && !key.is_empty() {
            key.to_owned()
        } else {
            quoted(key)
        }
    }

    fn separator(&self) -> &'static str {
        if self.syntax == Syntax::Toml { " = " } else { ": " }
    }

    fn comma(&self, like: &Member) -> &'static str {
        if self.raw(like.key_range.end..like.node.range.start).len() == 1 { "," } else { ", " }
    }

    pub fn newline(&self) -> &'static str {
        if self.text.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r')) {
            "\r\n"
        } else {
            "\n"
        }
    }

    /// The line break and indentation before `at`, if nothing else on its line precedes it.
    pub fn line_break_before(&self, at: usize) -> Option<&'a str> {
        let before = self.raw(0..at).trim_end_matches([' ', '\t']);
        let line = ["\r\n", "\n", "\r"].iter().find_map(|ending| before.strip_suffix(ending))?;
        Some(self.raw(line.len()..at))
    }

    pub fn line_start(&self, at: usize) -> usize {
        self.raw(0..at).rfind('\n').map_or(0, |newline| newline + 1)
    }

    fn previous_line_end(&self, at: usize) -> usize {
        let start = self.line_start(at);
        start - self.line_break_before(start).map_or(0, str::len)
    }
}

/// A string that JSON and TOML both read. Only TOML forbids a raw DEL.
pub fn quoted(text: &str) -> String {
    edit::quoted(text).replace('\x7f', "\\u007f")
}
