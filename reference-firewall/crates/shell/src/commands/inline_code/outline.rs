//! Code in another language with its strings taken out, so that calls can be told from text.

use firewall_base::glob::first;
use regex::bytes::Regex;

use super::JAVASCRIPT;
use crate::text::escapes::unescape;
use crate::text::secrets::taint_of_variable;
use crate::text::{Taint, Text, text};

/// In the code, a string stands as its number between two of these.
const STRING: char = '\u{1}';
const MAX_ARGUMENT_BYTES: usize = 512;
/// The methods that give the whole environment.
const WHOLE_ENVIRONMENT: &[&str] = &["items", "copy", "to_h"];

pub struct Outline {
    /// It is only searched for calls, so its unknown parts are masked.
    pub code: String,
    pub strings: Vec<Text>,
}

impl Outline {
    pub fn of(source: &Text, language: &str) -> Self {
        let comment = if JAVASCRIPT.contains(&language) { "//" } else { "# " };
        let mut outline = Self { code: String::new(), strings: Vec::new() };
        let mut rest = source.masked();
        while let Some((c, after)) = first(rest) {
            if rest.starts_with(comment) {
                rest = rest.trim_start_matches(|c| c != '\n');
                continue;
            }
            let quotes = ["'''", "\"\"\"", "'", "\"", "`"];
            let quote = quotes.into_iter().find(|quote| rest.starts_with(quote));
            let operator = quote_operator(&outline.code, rest, language);
            let found = quote.and_then(|quote| string(rest, quote));
            let Some((content, beyond)) = found.or_else(|| delimited(operator?.1)) else {
                outline.code.push(if c == STRING { ' ' } else { c });
                rest = after;
                continue;
            };
            let runs = c == '`' && matches!(language, "perl" | "ruby" | "php")
                || operator.is_some_and(|(name, _)| name.ends_with('x'));
            let (before, after) = if runs { ("system(", ")") } else { ("", "") };
            outline.code += &format!("{before}{STRING}{}{STRING}{after}", outline.strings.len());
            outline.strings.push(unescape(&source.slice(content)));
            rest = beyond;
        }
        outline
    }

    pub fn has(&self, call: &Regex) -> bool {
        call.is_match(self.code.as_bytes())
    }

    pub fn mentions(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.code.contains(word))
    }

    /// The code between the brackets of each such call.
    pub fn arguments<'a>(&'a self, call: &'a Regex) -> impl Iterator<Item = &'a str> {
        let called = call.find_iter(self.code.as_bytes()).filter_map(|found| {
            let rest = self.code.get(found.end()..)?;
            let is_call = found.as_bytes().ends_with(b"(")
                || rest.starts_with([STRING, '$', '<'])
                || rest.starts_with("glob");
            is_call.then_some(rest)
        });
        called.map(|rest| {
            let mut open = 1;
            let end = rest.char_indices().take(MAX_ARGUMENT_BYTES).find(|&(_, c)| {
                open += i32::from(c == '(') - i32::from(c == ')');
                open == 0 || c == ';'
            });
            end.and_then(|(at, _)| rest.get(..at)).or(rest.lines().next()).unwrap_or_default()
        })
    }

    pub fn strings_in<'a>(&'a self, code: &'a str) -> impl Iterator<Item = &'a Text> {
        let numbers = code.split(STRING).skip(1).step_by(2);
        numbers.filter_map(|number| self.strings.get(number.parse::<usize>().ok()?))
    }

    /// The path that a call's first argument makes, directly or through one variable.
    pub fn path(&self, arguments: &str, home: &Regex) -> Option<Text> {
        let name = arguments.split(',').next().unwrap_or_default().trim();
        let assigned = [" = ", "="].iter().find_map(|sign| {
            let is_name =
                !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_$".contains(c));
            let (_, value) = self.code.rsplit_once(&format!("{name}{sign}")).filter(|_| is_name)?;
            value.split(['\n', ';']).next()
        });
        let code = assigned.unwrap_or(if name.contains('(') { arguments } else { name });
        let parts = Vec::from_iter(self.strings_in(code).filter(|part| *part != "HOME"));
        if home.is_match(code.as_bytes()) || self.strings_in(code).any(|part| part == "HOME") {
            Some(text!["~/", Text::join(parts, "/")])
        } else if code.contains("mkdtemp") || code.contains("tmpdir") {
            Some("/tmp/made".into())
        } else {
            (!parts.is_empty()).then(|| Text::join(parts, "/"))
        }
    }

    /// The taint of the environment variables that it reads.
    pub fn environment(&self, access: &Regex) -> Text {
        let read = access.find_iter(self.code.as_bytes()).filter_map(|found| {
            let rest = self.code.get(found.end()..)?;
            let bare = rest.split(|c: char| !c.is_alphanumeric() && c != '_').next()?;
            let name = if rest.starts_with(STRING) {
                self.strings_in(rest).next()?.masked()
            } else {
                bare
            };
            let is_whole = name.is_empty() || WHOLE_ENVIRONMENT.contains(&name);
            Some(if is_whole { Taint::Secret } else { taint_of_variable(name) })
        });
        read.collect()
    }
}

/// The string that starts here, and what follows it.
fn string<'a>(source: &'a str, quote: &str) -> Option<(&'a str, &'a str)> {
    let body = source.strip_prefix(quote)?;
    let mut chars = body.char_indices();
    while let Some((at, c)) = chars.next() {
        match body.get(at..)?.strip_prefix(quote) {
            Some(rest) => return Some((body.get(..at)?, rest)),
            None if c == '\\' => drop(chars.next()),
            None if c == '\n' && matches!(quote, "'" | "\"") => break,
            None => {}
        }
    }
    None
}

/// The name of a quote such as Perl's `qx(…)` or Ruby's `%q[…]` that starts here, and what follows
/// it.
fn quote_operator<'a>(
    before: &str,
    source: &'a str,
    language: &str,
) -> Option<(&'static str, &'a str)> {
    let is_within_name = before.ends_with(|c: char| c.is_alphanumeric() || "_$@%".contains(c));
    let names: &[&str] = match language {
        "perl" if !is_within_name => &["qx", "qq", "q"],
        "ruby" => &["%x", "%q", "%Q"],
        _ => &[],
    };
    let mut found = names.iter().filter_map(|name| Some((*name, source.strip_prefix(name)?)));
    let (name, rest) = found.next()?;
    // A `q` before any other sign is more often part of a pattern.
    (name.ends_with('x') || rest.starts_with(['(', '[', '{'])).then(|| (name, rest.trim_start()))
}

/// The text from a delimiter to its partner or the end, and what follows it. Brackets nest.
pub fn delimited(source: &str) -> Option<(&str, &str)> {
    let (open, body) =
        first(source).filter(|(c, _)| c.is_ascii_punctuation() && !"_=)}".contains(*c))?;
    let pairs = [('(', ')'), ('[', ']'), ('{', '}'), ('<', '>')];
    let close = pairs.iter().find(|pair| pair.0 == open).map_or(open, |pair| pair.1);
    let (mut chars, mut depth) = (body.char_indices(), 0_usize);
    while let Some((at, c)) = chars.next() {
        match c {
            '\\' => drop(chars.next()),
            _ if c == close && depth == 0 => return Some((body.get(..at)?, body.get(at + 1..)?)),
            _ if c == close => depth -= 1,
            _ if c == open => depth += 1,
            _ => {}
        }
    }
    Some((body, ""))
}
