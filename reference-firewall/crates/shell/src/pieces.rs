//! Splits a word into text and expansions.
//!
//! The parser's own splitter reads a substitution that it cannot follow as plain text, and trips on
//! a `)` or `"` in a here-document. Here the parser of commands says where a substitution ends.

use firewall_base::glob::first;

use crate::syntax::Parser;

const MAX_DEPTH: usize = 16;
const OPERATORS: [&str; 17] =
    [":-", ":=", ":?", ":+", "##", "%%", "//", "^^", ",,", "-", "=", "?", "+", "#", "%", "/", ""];

#[derive(Clone)]
pub enum Piece {
    /// Unquoted. Each `{`, `,` and `}` is a piece of its own.
    Bare(String),
    Literal(String),
    Quoted(Vec<Piece>),
    Parameter(Parameter),
    Command(String),
    Arithmetic(Vec<Piece>),
}

#[derive(Clone, Default)]
pub struct Parameter {
    /// `#` or `!`.
    pub prefix: Option<char>,
    pub name: String,
    pub index: Vec<Piece>,
    pub operator: &'static str,
    pub operand: Vec<Piece>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quoting {
    None,
    Double,
    Document,
}

struct Scanner<'a> {
    rest: &'a str,
    parser: &'a mut Parser,
    depth: usize,
}

pub fn split(text: &str, quoting: Quoting, parser: &mut Parser) -> Option<Vec<Piece>> {
    Scanner { rest: text, parser, depth: 0 }.until(None, quoting)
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

    fn until(&mut self, end: Option<char>, quoting: Quoting) -> Option<Vec<Piece>> {
        self.depth = Some(self.depth + 1).filter(|&depth| depth <= MAX_DEPTH)?;
        let (mut pieces, bare) = (Vec::new(), quoting == Quoting::None);
        loop {
            let next = self.next();
            if next == end {
                self.depth -= 1;
                return Some(pieces);
            }
            let piece = match next? {
                '\\' => self.escape(quoting),
                '\'' if bare => Piece::Literal(self.raw_until('\'', false)?),
                '"' if bare || end == Some('}') => {
                    Piece::Quoted(self.until(Some('"'), Quoting::Double)?)
                }
                '`' => Piece::Command(without_backquote_escapes(&self.raw_until('`', true)?)),
                '$' => self.dollar(quoting)?,
                c => match pieces.last_mut() {
                    Some(Piece::Bare(text))
                        if !bare || !(is_brace(c) || text.starts_with(is_brace)) =>
                    {
                        text.push(c);
                        continue;
                    }
                    _ => Piece::Bare(c.into()),
                },
            };
            pieces.push(piece);
        }
    }

    fn escape(&mut self, quoting: Quoting) -> Piece {
        Piece::Literal(match (self.next(), quoting) {
            (None, _) => "\\".into(),
            (Some('\n'), _) => String::new(),
            (Some(c), Quoting::None) | (Some(c @ '"'), Quoting::Double) => c.into(),
            (Some(c @ ('$' | '`' | '\\')), _) => c.into(),
            (Some(c), _) => format!("\\{c}"),
        })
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

    fn dollar(&mut self, quoting: Quoting) -> Option<Piece> {
        if quoting == Quoting::None && self.skip("'") {
            let text = decoded(&self.raw_until('\'', true)?);
            return Some(Piece::Literal(text.split('\0').next().unwrap_or_default().into()));
        }
        if quoting == Quoting::None && self.skip("\"") {
            return self.until(Some('"'), Quoting::Double).map(Piece::Quoted);
        }
        if let Some(length) = arithmetic_length(self.rest) {
            let (rest, depth) = (self.take(length)?, self.depth);
            let mut inner = Scanner { rest, parser: self.parser, depth };
            return inner.until(None, Quoting::Document).map(Piece::Arithmetic);
        }
        if self.skip("(") {
            return self.command().map(Piece::Command);
        }
        if self.skip("{") {
            return self.braced(quoting).map(Piece::Parameter);
        }
        let is_digit = self.rest.starts_with(|c: char| c.is_ascii_digit());
        Some(match if is_digit { self.take(1) } else { self.name() } {
            Some(name) => Piece::Parameter(Parameter { name: name.into(), ..Parameter::default() }),
            None => Piece::Literal("$".into()),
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

    /// It ends at the first `)` that would close a subshell.
    fn command(&mut self) -> Option<String> {
        for (at, _) in self.rest.match_indices(')') {
            let code = self.rest.get(..at)?;
            if code.trim().is_empty() || self.parser.parse(&format!("(\n{code})")).is_some() {
                self.take(at + 1)?;
                return Some(code.to_owned());
            }
            if self.parser.is_spent() {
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

/// Of `((…))`, unless its inner bracket closes early, which makes it a subshell.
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

fn without_backquote_escapes(code: &str) -> String {
    let parts = code.split(r"\\").map(|part| part.replace(r"\`", "`").replace(r"\$", "$"));
    parts.collect::<Vec<_>>().join("\\")
}

/// The escapes of `printf` and `echo -e`. A NUL parts items there, as a line's end does.
pub fn unescaped(text: &str) -> String {
    decoded(text).replace('\0', "\n")
}

fn decoded(text: &str) -> String {
    let (mut plain, mut rest) = (String::new(), text);
    while let Some((before, escape)) = rest.split_once('\\') {
        plain.push_str(before);
        let Some((c, after)) = first(escape) else { return plain };
        let (digits, radix, most) = match c {
            'x' => (after, 16, 2),
            'u' => (after, 16, 4),
            'U' => (after, 16, 8),
            '0' if after.starts_with('1') => (after, 8, 3),
            _ => (escape, 8, 3),
        };
        let length = digits.chars().take(most).take_while(|c| c.is_digit(radix)).count();
        let (number, beyond) = digits.split_at_checked(length).unwrap_or_default();
        let coded = u32::from_str_radix(number, radix).ok().and_then(char::from_u32);
        rest = if coded.is_some() { beyond } else { after };
        match (coded, c) {
            (None, 'n') => plain.push('\n'),
            (Some(coded), _) => plain.push_str(&crate::marks::cleaned(&coded.to_string())),
            (None, 't') => plain.push('\t'),
            (None, '\\' | '\'' | '"') => plain.push(c),
            (None, _) => plain.extend(['\\', c]),
        }
    }
    plain + rest
}
