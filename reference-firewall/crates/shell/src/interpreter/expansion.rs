//! Word expansion: from a word as it was written to the arguments that it becomes. Globs stay as
//! they are, until a program's model looks the path up.

use brush_parser::ast::Word;
use firewall_protocol::analysis::Effect;

use super::Interpreter;
use super::fields::Fields;
use crate::state::scope::Scope;
use crate::state::value::Value;
use crate::syntax::text_of;
use crate::syntax::word::{self, Quoting, WordPart};
use crate::text::{Piece, Text, text};

const MAX_BRACE_ALTERNATIVES: usize = 256;

impl Interpreter<'_> {
    pub(super) fn expand_fields(&mut self, word: &Word, scope: &mut Scope) -> Vec<Text> {
        let mut waiting = vec![self.word_parts(&text_of(&word.value), Quoting::None)];
        let mut arguments = Vec::new();
        for _ in 0..MAX_BRACE_ALTERNATIVES {
            let Some(parts) = waiting.pop() else { return arguments };
            if let Some(alternatives) = expand_braces(&parts) {
                waiting.extend(alternatives.into_iter().rev());
                continue;
            }
            let fields = self.expand_parts(&expand_tilde(parts, scope), Quoting::None, scope);
            arguments.extend(fields.into_arguments());
        }
        self.world.report(Effect::Unclear);
        arguments
    }

    /// For a word that is not split, such as the value of an assignment or a here-string.
    pub(super) fn expand_unsplit(&mut self, word: &Word, scope: &mut Scope) -> Text {
        let parts = expand_tilde(self.word_parts(&text_of(&word.value), Quoting::None), scope);
        self.expand_to_text(&parts, scope)
    }

    /// For a here-document, and other text in which quotes are ordinary characters.
    pub(super) fn expand_document(&mut self, text: &Text, scope: &mut Scope) -> Text {
        let parts = self.word_parts(text, Quoting::HereDocument);
        self.expand_to_text(&parts, scope)
    }

    pub(super) fn expand_to_text(&mut self, parts: &[WordPart], scope: &mut Scope) -> Text {
        self.expand_parts(parts, Quoting::Double, scope).into_text()
    }

    fn word_parts(&mut self, text: &Text, quoting: Quoting) -> Vec<WordPart> {
        word::split(text, quoting, &mut self.parser).unwrap_or_else(|| {
            self.world.report(Effect::Unclear);
            vec![WordPart::Literal(Text::unknown())]
        })
    }

    fn expand_parts(&mut self, parts: &[WordPart], quoting: Quoting, scope: &mut Scope) -> Fields {
        let mut fields = Fields::default();
        for part in parts {
            let expanded = match part {
                WordPart::Bare(text) => self.bounded(Fields::unquoted(text.clone())),
                WordPart::Literal(text) => self.bounded(Fields::quoted(text.clone())),
                WordPart::Quoted(inner) => {
                    if !is_list(inner) {
                        fields.append(Fields::quoted(Text::new()));
                    }
                    let inner = self.expand_parts(inner, Quoting::Double, scope);
                    self.bounded(inner)
                }
                WordPart::Parameter(parameter) => {
                    let value = self.expand_parameter(parameter, scope);
                    self.split_fields(value, quoting, scope)
                }
                WordPart::Command(code) => {
                    let output = self.substitute_command(code, scope);
                    self.split_fields(output.into(), quoting, scope)
                }
                WordPart::Arithmetic(inner) => {
                    let expression = self.expand_to_text(inner, scope);
                    self.arithmetic(&expression, scope);
                    Fields::unquoted("0".into())
                }
            };
            fields.append(expanded);
        }
        self.bounded(fields)
    }

    fn split_fields(&mut self, value: Value, quoting: Quoting, scope: &Scope) -> Fields {
        if !self.world.reserve(value.size()) {
            return Fields::unquoted(Text::unknown());
        }
        let known = |piece| if let Piece::Known(known) = piece { known } else { "" };
        let assigned = scope.get("IFS");
        let separators = match &assigned {
            _ if quoting != Quoting::None => String::new(),
            Some(separators) => separators.pieces().map(known).collect(),
            None => " \t\n".into(),
        };
        Fields::split(&value, &separators)
    }

    fn bounded(&mut self, fields: Fields) -> Fields {
        if self.world.reserve(fields.size()) { fields } else { Fields::unquoted(Text::unknown()) }
    }

    fn substitute_command(&mut self, code: &Text, scope: &Scope) -> Text {
        let only_reads = code.trim().starts_with("<") && !code.contains_any(&["(", ";", "|"]);
        let code = if only_reads { text!["cat ", code] } else { code.clone() };
        self.capture(|shell| shell.eval(&code, &mut scope.clone())).trim_end_matches("\n")
    }
}

/// Whether it is `"$@"` or an array's items, which make no argument if there are none.
fn is_list(quoted: &[WordPart]) -> bool {
    matches!(quoted, [WordPart::Parameter(it)] if it.name == "@" || !it.index.is_empty())
}

/// Expands a leading `~`, also after `NAME=`. Any user's home counts as the agent's.
fn expand_tilde(mut parts: Vec<WordPart>, scope: &Scope) -> Vec<WordPart> {
    if let Some(WordPart::Bare(text)) = parts.first_mut()
        && let Some((before, after)) = text.masked().split_once('~')
        && (before.is_empty() || before.ends_with('='))
    {
        let (user, rest) = after.split_at(after.find('/').unwrap_or(after.len()));
        let name = match user {
            "+" => "PWD",
            "-" => "OLDPWD",
            _ if user.starts_with(|c: char| !c.is_ascii_alphabetic()) => return parts,
            _ => "HOME",
        };
        *text = text![text.slice(before), scope.text(name), text.slice(rest)];
    }
    parts
}

/// The words that the first `{a,b}` makes. A range stands as its two ends.
fn expand_braces(parts: &[WordPart]) -> Option<Vec<Vec<WordPart>>> {
    let mut open: Vec<Vec<usize>> = Vec::new();
    for (at, part) in parts.iter().enumerate() {
        let WordPart::Bare(text) = part else { continue };
        match text.known() {
            Some("{") => open.push(vec![at]),
            Some(",") => open.last_mut().into_iter().for_each(|it| it.push(at)),
            Some("}") => {
                let Some(mut cuts) = open.pop() else { continue };
                cuts.push(at);
                let spans = cuts.iter().zip(cuts.iter().skip(1));
                let mut members: Vec<Vec<WordPart>> = spans
                    .filter_map(|(from, to)| Some(parts.get(from + 1..*to)?.to_vec()))
                    .collect();
                if let [only] = &*members {
                    let [WordPart::Bare(range)] = &**only else { continue };
                    let mut ends = Vec::from_iter(range.split("..").take(2));
                    if ends.len() < 2 {
                        continue;
                    }
                    ends.dedup();
                    members = ends.into_iter().map(|end| vec![WordPart::Bare(end)]).collect();
                }
                let (before, after) = (parts.get(..*cuts.first()?)?, parts.get(at + 1..)?);
                let kept = members.iter().take(MAX_BRACE_ALTERNATIVES);
                return Some(kept.map(|member| [before, member, after].concat()).collect());
            }
            _ => {}
        }
    }
    None
}
