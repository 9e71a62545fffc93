//! Splits SQL into statements of words. It is no parser, so that it serves every dialect and takes
//! text with unknown parts.
//!
//! Comments are dropped, a string is the word `'`, and what stands in brackets is a statement of
//! its own. So a `WHERE` in a comment, a string or a subquery is not the statement's.

use std::collections::BTreeSet;

use firewall_base::glob::first;

/// Code in a string, within code in a string.
const MAX_NESTING: usize = 2;
/// The statements that run their strings.
const EXECUTING: &[&str] = &["do", "execute", "exec", "prepare"];
/// Within such code, a statement starts after each of these.
const BLOCK_WORDS: &[&str] = &["begin", "then", "else", "loop"];
/// The clients' own commands that run a file.
const INCLUDING: &[&str] = &["\\i", "\\ir", "\\include", "\\.", ".read", "source", ":r"];

#[derive(Default)]
pub struct Script {
    /// In lower case, and without those whose effect does not last.
    pub statements: Vec<Vec<String>>,
    /// The names of further files that it runs.
    pub includes: Vec<String>,
}

#[derive(Default)]
struct Reader<'a> {
    script: Script,
    words: Vec<String>,
    /// The words before each open bracket.
    outer: Vec<Vec<String>>,
    /// Those of the current statement.
    strings: Vec<&'a str>,
    nesting: usize,
}

pub fn read(code: &str) -> Script {
    let mut script = read_dialect(code, false, 0);
    // In MySQL `\'` is a quote within a string, and in standard SQL it ends one.
    if code.contains("\\'") {
        let other = read_dialect(code, true, 0);
        script.statements.extend(other.statements);
        script.includes.extend(other.includes);
    }
    script
}

fn read_dialect(code: &str, has_escapes: bool, nesting: usize) -> Script {
    let (mut reader, mut rest) = (Reader { nesting, ..Reader::default() }, code);
    while !rest.is_empty() {
        rest = reader.take(rest, has_escapes);
    }
    reader.end_statement(false);
    Script { statements: lasting(reader.script.statements), ..reader.script }
}

impl<'a> Reader<'a> {
    /// Takes one token, and returns what follows it.
    fn take(&mut self, code: &'a str, has_escapes: bool) -> &'a str {
        let Some((c, after)) = first(code) else { return "" };
        let is_at_start = self.words.is_empty() && self.outer.is_empty();
        if code.starts_with("--") || c == '#' && (is_at_start || after.starts_with(' ')) {
            return line(code).1;
        } else if let Some(run) = code.strip_prefix("/*!") {
            // MySQL runs what is in such a comment.
            return run.trim_start_matches(|it: char| it.is_ascii_digit());
        } else if let Some(comment) = code.strip_prefix("/*") {
            return comment.split_once("*/").map_or("", |(_, rest)| rest);
        } else if c == '\\' || is_at_start && (".:".contains(c) || starts_with_source(code)) {
            return self.take_client_command(code);
        } else if let Some((content, rest)) = dollar_quoted(code) {
            self.add_string(content);
            return rest;
        }
        match c {
            '\'' => {
                let (content, rest) = quoted(after, c, has_escapes);
                self.add_string(content);
                return rest;
            }
            '"' | '`' => {
                let (name, rest) = quoted(after, c, false);
                self.words.push(format!("\"{}", name.to_lowercase()));
                return rest;
            }
            _ if is_in_word(c) => {
                let rest = code.trim_start_matches(is_in_word);
                self.add_word(code.strip_suffix(rest).unwrap_or(code).to_lowercase());
                return rest;
            }
            ';' => self.end_statement(false),
            '(' => self.outer.push(std::mem::take(&mut self.words)),
            ')' => self.close_bracket(),
            '=' => self.words.push("=".to_owned()),
            _ => {}
        }
        after
    }

    /// Such as `\dt` or `.schema`. It runs to the end of its line, unless it only ends a statement.
    fn take_client_command(&mut self, code: &'a str) -> &'a str {
        let rest = code.trim_start_matches(|it: char| !it.is_whitespace() && it != ';');
        let name = code.strip_suffix(rest).unwrap_or(code).to_lowercase();
        self.end_statement(name == "\\gexec");
        if name.starts_with("\\g") {
            return rest;
        }
        let (operand, rest) = line(rest);
        let (operand, more) = operand.split_once(';').unwrap_or((operand, ""));
        if INCLUDING.contains(&name.as_str()) {
            self.script.includes.push(operand.trim().trim_matches(['"', '\'']).to_owned());
        }
        self.add_code(more);
        rest
    }

    fn add_word(&mut self, word: String) {
        let starts_block = self.nesting > 0 && BLOCK_WORDS.contains(&word.as_str());
        if starts_block || word == "go" && self.outer.is_empty() {
            self.end_statement(false);
        } else if word == "analyze" && self.words == ["explain"] {
            // It really runs the statement.
            self.words.clear();
        } else {
            self.words.push(word);
        }
    }

    fn add_string(&mut self, content: &'a str) {
        self.words.push("'".to_owned());
        self.strings.push(content);
    }

    fn add_code(&mut self, code: &str) {
        if self.nesting < MAX_NESTING {
            self.script.statements.extend(read_dialect(code, false, self.nesting + 1).statements);
        }
    }

    fn close_bracket(&mut self) {
        let Some(outer) = self.outer.pop() else { return };
        let inner = std::mem::replace(&mut self.words, outer);
        if self.words == ["explain"] && inner.iter().any(|word| word == "analyze") {
            self.words.clear();
        } else if matches!(&*inner, [verb, _, ..] if verb.starts_with(char::is_alphabetic)) {
            self.script.statements.push(inner);
        }
    }

    fn end_statement(&mut self, runs_strings: bool) {
        while !self.outer.is_empty() {
            self.close_bracket();
        }
        let (words, strings) = (std::mem::take(&mut self.words), std::mem::take(&mut self.strings));
        if runs_strings || words.first().is_some_and(|it| EXECUTING.contains(&it.as_str())) {
            // A string often ends where a computed name is joined to it.
            strings.into_iter().for_each(|code| self.add_code(&format!("{code}…")));
        }
        self.script.statements.extend((!words.is_empty()).then_some(words));
    }
}

/// Leaves out changes of rows that are rolled back, and changes to a table that the script made.
fn lasting(statements: Vec<Vec<String>>) -> Vec<Vec<String>> {
    let (mut kept, mut made, mut begun) = (Vec::<Vec<String>>::new(), BTreeSet::new(), None);
    for statement in statements {
        match *Vec::from_iter(statement.iter().take(6).map(String::as_str)) {
            ["begin", ..] | ["start", "transaction", ..] => begun = Some(kept.len()),
            ["rollback"] | ["rollback", "transaction" | "work"] => {
                let undone = kept.split_off(begun.take().unwrap_or(kept.len()));
                // In MySQL a change of the schema commits all that came before it.
                if undone.iter().any(|it| changes_schema(it)) {
                    kept.extend(undone);
                }
            }
            ["commit" | "end", ..] => begun = None,
            ["create", "table", name, ..] | ["create", "temp" | "temporary", "table", name, ..]
                if name != "if" =>
            {
                made.insert(name.to_owned());
            }
            ["drop" | "truncate", "table", name]
            | ["drop", "table", "if", "exists", name]
            | ["delete", "from", name]
            | ["truncate", name]
            | ["update", name, "set", ..]
                if made.contains(name) =>
            {
                continue;
            }
            _ => {}
        }
        kept.push(statement);
    }
    kept
}

fn changes_schema(statement: &[String]) -> bool {
    let verb = statement.first().map(String::as_str);
    matches!(verb, Some("create" | "alter" | "drop" | "truncate" | "rename"))
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || "_.$@…".contains(c)
}

fn starts_with_source(code: &str) -> bool {
    code.get(.."source ".len()).is_some_and(|start| start.eq_ignore_ascii_case("source "))
}

fn line(code: &str) -> (&str, &str) {
    code.split_once('\n').unwrap_or((code, ""))
}

/// The text up to the closing quote or the end, and what follows that quote.
pub fn quoted(body: &str, quote: char, has_escapes: bool) -> (&str, &str) {
    let mut is_escaped = false;
    let closes = |c: char| {
        let is_end = c == quote && !is_escaped;
        is_escaped = has_escapes && c == '\\' && !is_escaped;
        is_end
    };
    body.split_once(closes).unwrap_or((body, ""))
}

/// PostgreSQL's `$tag$ … $tag$`.
fn dollar_quoted(code: &str) -> Option<(&str, &str)> {
    let after_tag =
        code.strip_prefix('$')?.trim_start_matches(|c: char| c.is_alphabetic() || c == '_');
    let body = after_tag.strip_prefix('$')?;
    Some(body.split_once(code.strip_suffix(body)?).unwrap_or((body, "")))
}
