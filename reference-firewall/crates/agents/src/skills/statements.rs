//! Splits a script into statements, and separates their code from comments and messages.

use std::path::Path;

use super::pattern::Pattern;

/// A bracket or a quote that stays open for longer is taken to have been misread.
const MAX_STATEMENT_BYTES: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// A Unix shell, PowerShell, a batch file or a makefile.
    Shell,
    /// Python, JavaScript, Ruby and the like.
    Program,
}

#[derive(Default)]
pub struct Statement {
    pub at: usize,
    /// On one line, and without comments.
    pub text: String,
    /// The same without the strings that are sentences.
    pub code_only: String,
}

static SHELL_NAME: Pattern = Pattern::new(&[
    r"(?i)\.(?:(?:ba|z|k|da|fi)?sh|command|ps1|psm1|bat|cmd|mk)$|^(?:makefile|justfile)$",
]);
static PROGRAM_NAME: Pattern = Pattern::new(&[r"(?i)\.(?:pyw?|[cm]?[jt]s|rb|pl|php|lua|go|rs)$"]);
static SHELL_SHEBANG: Pattern = Pattern::new(&[r"^#![^\n]*\b(?:ba|z|k|da|fi|pw)?sh\b"]);
/// A string that comes after this is run.
static RUNS_NEXT: Pattern =
    Pattern::new(&[r"(?i)(?:\s-\w*[ce]|\s-command|\s/c|\beval|\btrap|\biex)\s+$"]);
static PIPED_OR_REDIRECTED: Pattern = Pattern::new(&[r"^\s*(?:\|[^|]|>>?\s*[^&\s])"]);
/// A here-document that is only printed.
static PRINTED_HEREDOC: Pattern =
    Pattern::new(&[r#"^\s*cat\s*(?:1?>&2\s*)?<<-?\s*["']?(\w+)["']?\s*(?:1?>&2\s*)?$"#]);

impl Language {
    pub fn of(path: &Path, start: &[u8]) -> Option<Self> {
        let name = path.file_name()?.as_encoded_bytes();
        if SHELL_SHEBANG.is_match(start) || SHELL_NAME.is_match(name) {
            Some(Self::Shell)
        } else {
            (start.starts_with(b"#!") || PROGRAM_NAME.is_match(name)).then_some(Self::Program)
        }
    }
}

pub fn statements(text: &str, language: Language) -> Vec<Statement> {
    let mut all = Vec::new();
    let mut statement = Statement::default();
    let (mut rest, mut depth) = (text, 0_usize);
    while let Some(character) = rest.chars().next() {
        if statement.text.is_empty() {
            statement.at = text.len() - rest.len();
        }
        let after_space = statement.text.chars().next_back().is_none_or(char::is_whitespace);
        let is_program = language == Language::Program;
        let length = match character {
            '#' if after_space => rest.find('\n').unwrap_or(rest.len()),
            '/' if is_program && after_space && rest.starts_with("//") => {
                rest.find('\n').unwrap_or(rest.len())
            }
            '/' if is_program && after_space && rest.starts_with("/*") => {
                rest.find("*/").map_or(rest.len(), |end| end + 2)
            }
            '\\' if rest.starts_with("\\\n") || rest.starts_with("\\\r\n") => {
                rest.find('\n').map_or(1, |end| end + 1)
            }
            '\\' => statement.keep(rest, 1 + rest.chars().nth(1).map_or(0, char::len_utf8)),
            '"' | '\'' => statement.string(rest, language),
            '`' if is_program => statement.string(rest, language),
            '\n' if statement.continues(depth) => statement.keep(" ", 1),
            '\n' => {
                let end = PRINTED_HEREDOC.captures(&statement.text).next().map(|(_, end)| end);
                let body = end.map_or(1, |end| {
                    let lines = rest.split_inclusive('\n').take_while(|line| line.trim() != end);
                    lines.map(str::len).sum::<usize>().max(1)
                });
                all.push(std::mem::take(&mut statement));
                depth = 0;
                body
            }
            _ => {
                match character {
                    '(' | '[' if is_program => depth += 1,
                    ')' | ']' => depth = depth.saturating_sub(1),
                    _ => {}
                }
                statement.keep(rest, character.len_utf8())
            }
        };
        rest = rest.get(length..).unwrap_or_default();
    }
    all.push(statement);
    all
}

impl Statement {
    fn keep(&mut self, rest: &str, length: usize) -> usize {
        let kept = rest.get(..length).unwrap_or(rest);
        self.text += kept;
        self.code_only += kept;
        length
    }

    fn continues(&self, depth: usize) -> bool {
        self.text.len() < MAX_STATEMENT_BYTES && (depth > 0 || self.text.trim_end().ends_with('|'))
    }

    /// Takes the string that `rest` begins with, or only its quote if it is never closed.
    fn string(&mut self, rest: &str, language: Language) -> usize {
        let triple = ["\"\"\"", "'''"].into_iter().find(|it| rest.starts_with(it));
        let quote = triple.filter(|_| language == Language::Program).or(rest.get(..1));
        let quote = quote.unwrap_or_default().as_bytes();
        let spans_lines = language == Language::Shell || quote.len() > 1 || quote == b"`";
        let escapes = language == Language::Program || quote == b"\"";
        let (mut at, most) = (quote.len(), MAX_STATEMENT_BYTES * quote.len().pow(2));
        let (string, after) = loop {
            match rest.as_bytes().get(at..).filter(|_| at < most) {
                Some(here) if here.starts_with(quote) => break rest.split_at(at + quote.len()),
                Some([b'\\', ..]) if escapes => at += 2,
                Some([byte, ..]) if *byte != b'\n' || spans_lines => at += 1,
                _ => return self.keep(rest, 1),
            }
        };
        let is_run = || {
            language == Language::Shell
                && (quote == b"\"" && string.contains("$(")
                    || RUNS_NEXT.is_match(&self.text)
                    || PIPED_OR_REDIRECTED.is_match(after))
        };
        let string_on_a_line = string.replace('\n', ";");
        self.code_only +=
            if !string.contains(' ') || is_run() { &string_on_a_line } else { "\"\"" };
        self.text += &string_on_a_line;
        string.len()
    }
}
