//! Splits a word into literal text and expansions.
//!
//! The parser's own splitter reads a substitution that it cannot follow as plain text, and trips on
//! a `)` or `"` in a here-document. Here the parser of commands says where a substitution ends.

use firewall_base::glob::first;

use super::{Parser, text_of};
use crate::text::escapes::unescape_ansi_c;
use crate::text::{Text, placeholder};

const MAX_DEPTH: usize = 16;
const OPERATORS: [&str; 17] =
    [":-", ":=", ":?", ":+", "##", "%%", "//", "^^", ",,", "-", "=", "?", "+", "#", "%", "/", ""];

#[derive(Clone)]
pub enum WordPart {
    /// Unquoted. Each `{`, `,` and `}` is a part of its own.
    Bare(Text),
    Literal(Text),
    Quoted(Vec<WordPart>),
    Parameter(Parameter),
    Command(Text),
    Arithmetic(Vec<WordPart>),
}

#[derive(Clone, Default)]
pub struct Parameter {
    /// `#` or `!`.
    pub prefix: Option<char>,
    pub name: String,
    pub index: Vec<WordPart>,
    pub operator: &'static str,
    pub operand: Vec<WordPart>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quoting {
    None,
    Double,
    HereDocument,
}

struct Scanner<'a> {
    /// With placeholders for unknown parts, since it goes to the parser.
    rest: &'a str,
    parser: &'a mut Parser,
    depth: usize,
}

pub fn split(text: &Text, quoting: Quoting, parser: &mut Parser) -> Option<Vec<WordPart>> {
    Scanner { rest: &placeholder::encode(text), parser, depth: 0 }.until(None, quoting)
}

impl<'a> Scanner<'a> {
    fn next(&mut self) -> Option<char> {
        let (c, rest) = first(self.rest)?;
        self.rest = rest;
        Some(c)
    }

    fn skip(&mut self, start: &str) -> bool {
        self.rest.strip_prefix(start).map(|rest| self.rest = rest).is_some()
    }

    fn take(&mut self, bytes: usize) -> Option<&'a str> {
        let (taken, rest) = self.rest.split_at_checked(bytes)?;
        self.rest = rest;
        Some(taken)
    }

    fn until(&mut self, end: Option<char>, quoting: Quoting) -> Option<Vec<WordPart>> {
        self.depth = Some(self.depth + 1).filter(|&depth| depth <= MAX_DEPTH)?;
        let (mut parts, bare) = (Vec::new(), quoting == Quoting::None);
        loop {
            let next = self.next();
            if next == end {
                self.depth -= 1;
                return Some(parts);
            }
            let part = match next? {
                '\\' => self.escape(quoting),
                '\'' if bare => WordPart::Literal(text_of(&self.raw_until('\'', false)?)),
                '"' if bare || end == Some('}') => {
                    WordPart::Quoted(self.until(Some('"'), Quoting::Double)?)
                }
                '`' => WordPart::Command(without_backquote_escapes(&self.raw_until('`', true)?)),
                '$' => self.dollar(quoting)?,
                c => match parts.last_mut() {
                    Some(WordPart::Bare(text))
                        if !bare || !(is_brace(c) || text.masked().starts_with(is_brace)) =>
                    {
                        placeholder::push_decoded(text, c);
                        continue;
                    }
                    _ => WordPart::Bare(text_of(&c.to_string())),
                },
            };
            parts.push(part);
        }
    }

    fn escape(&mut self, quoting: Quoting) -> WordPart {
        let literal: String = match (self.next(), quoting) {
            (None, _) => "\\".into(),
            (Some('\n'), _) => String::new(),
            (Some(c), Quoting::None) | (Some(c @ '"'), Quoting::Double) => c.into(),
            (Some(c @ ('$' | '`' | '\\')), _) => c.into(),
            (Some(c), _) => format!("\\{c}"),
        };
        WordPart::Literal(text_of(&literal))
    }

    fn raw_until(&mut self, end: char, has_escapes: bool) -> Option<String> {
        let mut text = String::new();
        loop {
            match self.next()? {
                c if c == end => return Some(text),
                '\\' if has_escapes => text.extend(['\\', self.next()?]),
                c => text.push(c),
            }
        }
    }

    fn dollar(&mut self, quoting: Quoting) -> Option<WordPart> {
        if quoting == Quoting::None && self.skip("'") {
            let text = unescape_ansi_c(&text_of(&self.raw_until('\'', true)?));
            return Some(WordPart::Literal(text.before_first(&['\0'])));
        }
        if quoting == Quoting::None && self.skip("\"") {
            return self.until(Some('"'), Quoting::Double).map(WordPart::Quoted);
        }
        if let Some(length) = arithmetic_length(self.rest) {
            let (rest, depth) = (self.take(length)?, self.depth);
            let mut inner = Scanner { rest, parser: self.parser, depth };
            return inner.until(None, Quoting::HereDocument).map(WordPart::Arithmetic);
        }
        if self.skip("(") {
            return self.command().map(WordPart::Command);
        }
        if self.skip("{") {
            return self.braced(quoting).map(WordPart::Parameter);
        }
        let is_digit = self.rest.starts_with(|c: char| c.is_ascii_digit());
        Some(match if is_digit { self.take(1) } else { self.name() } {
            Some(name) => {
                WordPart::Parameter(Parameter { name: name.into(), ..Parameter::default() })
            }
            None => WordPart::Literal("$".into()),
        })
    }

    fn name(&mut self) -> Option<&'a str> {
        let after = self.rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
        match self.rest.len() - after.len() {
            0 if self.rest.starts_with(['@', '*', '#', '?', '-', '$', '!']) => self.take(1),
            0 => None,
            length => self.take(length),
        }
    }

    /// The code in `$(…)`. It ends at the first `)` that would close a subshell.
    fn command(&mut self) -> Option<Text> {
        for (at, _) in self.rest.match_indices(')') {
            let code = self.rest.get(..at)?;
            if code.trim().is_empty() || self.parser.parse_encoded(&format!("(\n{code})")).is_some()
            {
                self.take(at + 1)?;
                return Some(text_of(code));
            }
            if self.parser.is_exhausted() {
                break;
            }
        }
        None
    }

    fn braced(&mut self, quoting: Quoting) -> Option<Parameter> {
        let prefixed = first(self.rest)
            .filter(|(c, rest)| matches!(c, '#' | '!') && !rest.starts_with(['}', ':']));
        let prefix = prefixed.and_then(|_| self.next());
        let name = self.name()?.to_owned();
        let index = if self.skip("[") { self.until(Some(']'), quoting)? } else { Vec::new() };
        // Bash runs `${ command; }`, and the tokenizer drops the space that says so.
        if self.rest.starts_with([' ', '\t', '\n', ';']) {
            return None;
        }
        let operator = OPERATORS.into_iter().find(|operator| self.skip(operator))?;
        Some(Parameter { prefix, name, index, operator, operand: self.until(Some('}'), quoting)? })
    }
}

fn is_brace(c: char) -> bool {
    matches!(c, '{' | ',' | '}')
}

/// The length of `((…))`, unless its inner bracket closes early, which makes it a subshell.
fn arithmetic_length(text: &str) -> Option<usize> {
    let mut open = 1;
    let closes = |c| {
        open += i32::from(c == '(') - i32::from(c == ')');
        open == 0
    };
    let inner = text.strip_prefix("((")?;
    let at = inner.find(closes)?;
    inner.get(at..)?.starts_with("))").then_some(at + 4)
}

fn without_backquote_escapes(code: &str) -> Text {
    let parts = code.split(r"\\").map(|part| part.replace(r"\`", "`").replace(r"\$", "$"));
    text_of(&parts.collect::<Vec<_>>().join("\\"))
}
