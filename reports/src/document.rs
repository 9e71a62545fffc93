//! Headings, lists and tables, for a terminal or as Markdown. All that they hold is plain text.

use crate::terminal;
use crate::text::sanitize;

#[derive(Debug, Default)]
pub struct Document(Vec<Block>);

#[derive(Debug)]
pub(crate) enum Block {
    /// With its level.
    Heading(usize, String),
    Paragraph(String),
    List(Vec<String>),
    /// The first row is the header.
    Table(Vec<Vec<String>>),
    Verbatim(Vec<String>),
}

impl Document {
    pub(crate) fn add(&mut self, block: Block) {
        let empty = match &block {
            Block::List(lines) | Block::Verbatim(lines) => lines.is_empty(),
            Block::Table(rows) => rows.len() < 2,
            Block::Heading(_, text) | Block::Paragraph(text) => text.is_empty(),
        };
        self.0.extend((!empty).then_some(block));
    }

    pub fn terminal(&self) -> String {
        self.each(|block| match block {
            Block::Heading(_, text) | Block::Paragraph(text) => sanitize(text),
            Block::List(lines) | Block::Verbatim(lines) => {
                each_line(lines, |line| format!("  {}", sanitize(line)))
            }
            Block::Table(rows) => terminal::table(rows.clone()).to_string(),
        })
    }

    pub fn markdown(&self) -> String {
        self.each(|block| match block {
            Block::Heading(level, text) => format!("{} {}", "#".repeat(*level), prose(text)),
            Block::Paragraph(text) => prose(text),
            Block::List(items) => each_line(items, |item| format!("- {}", prose(item))),
            Block::Table(rows) => {
                // Readers disagree on what an escaped bar is after a backslash.
                let cell = |text: &String| prose(&text.replace('|', "¦"));
                let row = |row: &Vec<String>| {
                    format!("| {} |", Vec::from_iter(row.iter().map(cell)).join(" | "))
                };
                let mut lines = Vec::from_iter(rows.iter().map(row));
                lines.insert(1, "|---".repeat(rows.first().map_or(0, Vec::len)) + "|");
                lines.join("\n")
            }
            Block::Verbatim(lines) => {
                let text = each_line(lines, |line| sanitize(line));
                let fence = "`".repeat(longest_backticks(&text).max(2) + 1);
                format!("{fence}text\n{text}\n{fence}")
            }
        })
    }

    fn each(&self, show: impl Fn(&Block) -> String) -> String {
        Vec::from_iter(self.0.iter().map(show)).join("\n\n") + "\n"
    }
}

fn each_line(lines: &[String], show: impl Fn(&String) -> String) -> String {
    Vec::from_iter(lines.iter().map(show)).join("\n")
}

/// A word that could be markup goes in a code span. A backslash would not do: it stops neither a
/// forge's mentions nor its links.
fn prose(text: &str) -> String {
    let word = |word: &str| {
        let plain = |c: char| !c.is_ascii() || c.is_alphanumeric() || ",.;'\"()/%-?".contains(c);
        let body = word.strip_suffix(':').unwrap_or(word);
        let is_plain = body.chars().all(plain) && !word.to_lowercase().contains("www.");
        if is_plain && !word.starts_with("--") {
            return word.to_owned();
        }
        let ticks = "`".repeat(longest_backticks(word) + 1);
        let pad = if ticks.len() > 1 { " " } else { "" };
        format!("{ticks}{pad}{word}{pad}{ticks}")
    };
    Vec::from_iter(sanitize(text).split(' ').filter(|it| !it.is_empty()).map(word)).join(" ")
}

fn longest_backticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_could_be_markup_a_link_or_a_mention_becomes_code() {
        assert_eq!(
            prose("Plain: 3/4 (so), <b> @all #1 [a](b) http://a.test www.a.test `x\n#"),
            r"Plain: 3/4 (so), `<b>` `@all` `#1` `[a](b)` `http://a.test` `www.a.test` `` `x\n# ``"
        );
    }

    #[test]
    fn text_ends_neither_a_fence_nor_a_cell() {
        let document = Document(vec![
            Block::Verbatim(vec!["````".to_owned()]),
            Block::Table(vec![vec!["a".to_owned()], vec!["b|c".to_owned()]]),
        ]);
        assert_eq!(document.markdown(), "`````text\n````\n`````\n\n| a |\n|---|\n| b¦c |\n");
    }
}
