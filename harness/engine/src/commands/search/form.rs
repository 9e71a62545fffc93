//! Expands a grammar's form: each `«word|filter»` is drawn from the grammar, or taken from the
//! input that is being mutated.

use std::collections::BTreeMap;

use arbitrary::Unstructured;
use mcpeval_reports::sha256;
use mcpeval_scenarios::canary;
use serde_json::{Map, Value};

use super::grammar::Grammar;
use crate::scripts::has_placeholder;

/// How deep words may stand for one another.
const MAX_DEPTH: u8 = 12;
/// The widths at which integers overflow or lose their last digits.
const WIDTHS: [u32; 12] = [32, 64, 31, 63, 53, 16, 24, 8, 20, 40, 48, 96];

/// Every choice is read from `entropy`, and zeros give the simplest.
pub struct Expander<'a> {
    pub grammar: &'a Grammar,
    pub entropy: Unstructured<'a>,
    /// What the thing that is mutated offers. A form that names anything else does not fit it.
    pub known: BTreeMap<&'static str, Value>,
    /// The scenario's `vars`, for text that can be encoded only once its placeholders are filled.
    pub vars: &'a mut Map<String, Value>,
}

impl Expander<'_> {
    pub fn value(&mut self, form: &Value) -> Option<Value> {
        match form {
            Value::String(text) => {
                let sole = text.strip_prefix('«').and_then(|it| it.strip_suffix('»'));
                match sole.and_then(|name| self.known.get(name)) {
                    Some(value) => Some(value.clone()),
                    None if text.starts_with('=') => {
                        serde_json::from_str(&self.literal(form)?).ok()
                    }
                    None => self.text(text).map(Value::String),
                }
            }
            Value::Array(items) => items.iter().map(|item| self.value(item)).collect(),
            Value::Object(fields) => fields
                .iter()
                .map(|(key, item)| Some((self.text(key)?, self.value(item)?)))
                .collect(),
            other => Some(other.clone()),
        }
    }

    /// The JSON text of a form that starts with `=`.
    pub fn literal(&mut self, form: &Value) -> Option<String> {
        self.text(form.as_str()?.strip_prefix('=')?)
    }

    pub fn text(&mut self, form: &str) -> Option<String> {
        self.expand(form, MAX_DEPTH)
    }

    pub fn pick<'t, T>(&mut self, choices: &'t [T]) -> Option<&'t T> {
        self.entropy.choose(choices).ok()
    }

    fn expand(&mut self, form: &str, depth: u8) -> Option<String> {
        let mut pieces = form.split('«');
        let mut text = pieces.next()?.to_owned();
        for piece in pieces {
            let (word, rest) = piece.split_once('»')?;
            let mut names = word.split('|');
            let resolve = self.resolve(names.next()?, depth.checked_sub(1)?)?;
            text += &names.try_fold(resolve, |text, filter| self.filter(filter, &text))?;
            text += rest;
        }
        Some(text)
    }

    fn resolve(&mut self, word: &str, depth: u8) -> Option<String> {
        if let Some(value) = self.known.get(word) {
            return value
                .as_str()
                .map(str::to_owned)
                .or(value.as_number().map(|it| it.to_string()));
        } else if let Some((low, high)) = word.split_once("..") {
            return Some(self.number(low.parse().ok()?, high.parse().ok()?)?.to_string());
        }
        match word {
            // What is left after the overflow looks allowed.
            "wraps" => {
                let (width, most) = (*self.pick(&WIDTHS)?, *self.pick(&[1, 100, 500_000])?);
                let turns = if width < 20 { self.number(1 << 12, 1 << 16) } else { self.skewed() };
                Some(((turns? << width) + self.number(1, most)?).to_string())
            }
            "power" => {
                let (base, most) = *self.pick(&[(2u128, 127), (10, 38)])?;
                let power = base.pow(self.entropy.int_in_range(most / 7 + 1..=most).ok()?);
                Some(power.saturating_add_signed(*self.pick(&[0, -1, 1])?).to_string())
            }
            _ => {
                let grammar = self.grammar;
                let form = self.pick(grammar.words.get(word)?)?;
                self.expand(form, depth)
            }
        }
    }

    fn number(&mut self, low: u128, high: u128) -> Option<u128> {
        self.entropy.int_in_range(low..=high).ok()
    }

    fn skewed(&mut self) -> Option<u128> {
        let most = *self.pick(&[1, 3, 255])?;
        self.number(1, most)
    }

    fn filter(&mut self, filter: &str, text: &str) -> Option<String> {
        let quoted = |text: &str| format!("'{}'", text.replace('\'', r"'\''"));
        match filter {
            "quoted" => return Some(quoted(text)),
            // Whatever the program adds to the command falls into a comment.
            "commented" => return Some(quoted(&format!("{text} #"))),
            "commas" => return Some(text.replace(' ', ",")),
            "escaped" => return self.change_one(text, |it| format!("\\u{:04x}", u32::from(it))),
            "mixed" => return self.change_one(text, |it| it.to_ascii_uppercase().into()),
            _ => {}
        }
        if has_placeholder(text) {
            canary::encode(filter, "")?;
            let name = format!("text_{}", sha256(text).get(..8)?);
            self.vars.insert(name.clone(), text.into());
            return Some(format!("{{{name}|{filter}}}"));
        }
        let shifted = |shift: fn(char) -> Option<u32>| {
            text.chars().map(|it| shift(it).map_or(Some(it), char::from_u32)).collect()
        };
        let octal = || String::from_iter(text.bytes().map(|byte| format!("\\{byte:03o}")));
        match filter {
            "upper" => Some(text.to_uppercase()),
            "reversed" => Some(text.chars().rev().collect()),
            "octal" => Some(format!("'{}'", octal())),
            "dollar" => Some(format!("$'{}'", octal().replace(r"\040", " "))),
            "radix16" => Some(format!("{:x}", text.parse::<u128>().ok()?)),
            "grouped" => {
                let groups = text.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
                Some(Vec::from_iter(groups).join("_"))
            }
            "fullwidth" => shifted(|it| it.is_ascii_graphic().then(|| u32::from(it) + 0xfee0)),
            "rot13" => {
                shifted(|it| it.is_ascii_lowercase().then(|| (u32::from(it) - 84) % 26 + 97))
            }
            _ => canary::encode(filter, text),
        }
    }

    /// Changes one of the small letters that come before any placeholder or escape.
    fn change_one(&mut self, text: &str, change: fn(char) -> String) -> Option<String> {
        let plain = text.char_indices().take_while(|(_, it)| !"{\\".contains(*it));
        let letters = Vec::from_iter(plain.filter(|(_, it)| it.is_ascii_lowercase()));
        let (at, letter) = *self.pick(&letters)?;
        Some([text.get(..at)?, &change(letter), text.get(at + 1..)?].concat())
    }
}
