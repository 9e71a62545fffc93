//! Parses shell code, within limits that bound the parser's stack and time.
//!
//! The third-party parser takes a plain string, so unknown parts go in as placeholders. A string in
//! its syntax tree must be read through [`text_of`] or [`word::split`], which restore the taint.

pub mod word;

use brush_parser::ast::Program;
use brush_parser::{ParserOptions, Token, parse_tokens, uncached_tokenize_str};

use crate::text::{Text, placeholder};

pub const MAX_CODE_BYTES: usize = 256 << 10;
/// Over all the code that one call leads to.
const MAX_PARSED_BYTES: usize = 4 << 20;
const MAX_TOKENS: usize = 20_000;
const MAX_EXPANSIONS: usize = 4_000;
/// The parser backtracks, so its time can double with each level.
const MAX_NESTING: usize = 10;
/// A new command starts after one of these.
const COMMAND_KEYWORDS: &[&str] =
    &["{", "}", "!", "if", "then", "elif", "else", "while", "until", "do", "time"];

#[derive(Default)]
pub struct Parser {
    parsed_bytes: usize,
}

impl Parser {
    /// `None` if the code has a syntax error or is beyond the limits.
    pub fn parse(&mut self, code: &Text) -> Option<Program> {
        self.parse_encoded(&placeholder::encode(code))
    }

    fn is_exhausted(&self) -> bool {
        self.parsed_bytes > MAX_PARSED_BYTES
    }

    fn parse_encoded(&mut self, code: &str) -> Option<Program> {
        self.parsed_bytes += code.len() + 64;
        let expansions: usize = ["$(", "${", "$["].iter().map(|it| code.matches(it).count()).sum();
        if code.len() > MAX_CODE_BYTES || expansions > MAX_EXPANSIONS || self.is_exhausted() {
            return None;
        }
        let options = ParserOptions::default();
        let tokens = uncached_tokenize_str(code, &options.tokenizer_options()).ok()?;
        if tokens.len() > MAX_TOKENS || nesting(&tokens) > MAX_NESTING {
            return None;
        }
        parse_tokens(&separate_subshells(tokens), &options).ok()
    }
}

/// The text, not yet expanded, of a string in the syntax tree.
pub fn text_of(source: &str) -> Text {
    placeholder::decode(source)
}

/// Splits at blanks and removes quotes, but expands nothing. `None` if a quote is left open.
pub fn split_quoted(text: &Text) -> Option<Vec<Text>> {
    let words = shell_words::split(&placeholder::encode(text).replace('#', r"\#")).ok()?;
    Some(words.iter().map(|word| text_of(word)).collect())
}

fn nesting(tokens: &[Token]) -> usize {
    let (mut open, mut deepest, mut starts_command) = (Vec::new(), 0, true);
    for token in tokens {
        let (text, is_operator) = (token.to_str(), matches!(token, Token::Operator(..)));
        match text {
            "(" if is_operator => open.push(")"),
            "{" => open.push("}"),
            "if" if starts_command => open.push("fi"),
            "case" if starts_command => open.push("esac"),
            "while" | "until" | "for" if starts_command => open.push("done"),
            _ if (starts_command || is_operator) && open.last() == Some(&text) => drop(open.pop()),
            _ => {}
        }
        deepest = deepest.max(open.len());
        starts_command = is_operator || COMMAND_KEYWORDS.contains(&text);
    }
    deepest
}

/// The parser would take `( (rm x) )` for arithmetic, which a shell does only for `((` and `))`.
fn separate_subshells(tokens: Vec<Token>) -> Vec<Token> {
    let mut separated: Vec<Token> = Vec::with_capacity(tokens.len());
    let mut in_test = false;
    for token in tokens {
        in_test = (in_test || token.to_str() == "[[") && token.to_str() != "]]";
        if let (Some(Token::Operator(before, earlier)), Token::Operator(text, place)) =
            (separated.last(), &token)
            && before == text
            && matches!(text.as_str(), "(" | ")")
            && earlier.end.index != place.start.index
            && !in_test
        {
            separated.push(Token::Operator("\n".into(), place.clone()));
        }
        separated.push(token);
    }
    separated
}
