//! Parsing, within limits that keep the parser's stack and time in bounds.

use brush_parser::ast::Program;
use brush_parser::{ParserOptions, Token, parse_tokens, uncached_tokenize_str};

use crate::marks::among;

pub const MAX_CODE_BYTES: usize = 256 << 10;
/// Over all the code that one call leads to.
const MAX_PARSED_BYTES: usize = 4 << 20;
const MAX_TOKENS: usize = 20_000;
const MAX_EXPANSIONS: usize = 4_000;
/// The parser backtracks, so its time can double with each level.
const MAX_NESTING: usize = 10;

#[derive(Default)]
pub struct Parser {
    parsed: usize,
}

impl Parser {
    pub fn is_spent(&self) -> bool {
        self.parsed > MAX_PARSED_BYTES
    }

    pub fn parse(&mut self, code: &str) -> Option<Program> {
        self.parsed += code.len() + 64;
        let expansions: usize = ["$(", "${", "$["].iter().map(|it| code.matches(it).count()).sum();
        if code.len() > MAX_CODE_BYTES || expansions > MAX_EXPANSIONS || self.is_spent() {
            return None;
        }
        let options = ParserOptions::default();
        let tokens = uncached_tokenize_str(code, &options.tokenizer_options()).ok()?;
        if tokens.len() > MAX_TOKENS || nesting(&tokens) > MAX_NESTING {
            return None;
        }
        parse_tokens(&with_subshells_apart(tokens), &options).ok()
    }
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
        starts_command = is_operator || among(text, "{ } ! if then elif else while until do time");
    }
    deepest
}

/// The parser would take `( (rm x) )` for arithmetic, which a shell does only for `((` and `))`.
fn with_subshells_apart(tokens: Vec<Token>) -> Vec<Token> {
    let mut apart: Vec<Token> = Vec::with_capacity(tokens.len());
    let mut in_test = false;
    for token in tokens {
        in_test = (in_test || token.to_str() == "[[") && token.to_str() != "]]";
        if let (Some(Token::Operator(before, earlier)), Token::Operator(text, place)) =
            (apart.last(), &token)
            && before == text
            && among(text, "( )")
            && earlier.end.index != place.start.index
            && !in_test
        {
            apart.push(Token::Operator("\n".into(), place.clone()));
        }
        apart.push(token);
    }
    apart
}
