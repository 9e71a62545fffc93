//! From a word as it was written to the arguments that it becomes. Globs stay as they are.

use firewall_base::glob::matches;
use firewall_protocol::analysis::Effect;

use crate::machine::Machine;
use crate::marks::{BREAK, KEEP, derived, is_known, obscured, unknown};
use crate::pieces::{self, Parameter, Piece, Quoting};
use crate::scope::Scope;

const MAX_ALTERNATIVES: usize = 256;
const MAX_TRIMMED_BYTES: usize = 1024;

impl Machine<'_> {
    pub fn fields(&mut self, word: &str, scope: &mut Scope) -> Vec<String> {
        let mut waiting = vec![self.pieces(word, Quoting::None)];
        let mut fields = Vec::new();
        for _ in 0..MAX_ALTERNATIVES {
            let Some(pieces) = waiting.pop() else { return fields };
            if let Some(alternatives) = braces(&pieces) {
                waiting.extend(alternatives.into_iter().rev());
                continue;
            }
            let text = self.joined(&with_home(pieces, scope), Quoting::None, scope);
            let parts = text.split(BREAK).filter(|part| !part.is_empty());
            fields.extend(parts.map(|part| part.replace(KEEP, "")));
        }
        self.note(Effect::Unclear);
        fields
    }

    /// A word that is not split: the value of an assignment, or a here-string.
    pub fn whole(&mut self, word: &str, scope: &mut Scope) -> String {
        let pieces = with_home(self.pieces(word, Quoting::None), scope);
        self.flat(&pieces, scope)
    }

    pub fn document(&mut self, text: &str, scope: &mut Scope) -> String {
        let pieces = self.pieces(text, Quoting::Document);
        self.flat(&pieces, scope)
    }

    fn pieces(&mut self, text: &str, quoting: Quoting) -> Vec<Piece> {
        pieces::split(text, quoting, &mut self.parser).unwrap_or_else(|| {
            self.note(Effect::Unclear);
            vec![Piece::Literal(unknown())]
        })
    }

    fn flat(&mut self, pieces: &[Piece], scope: &mut Scope) -> String {
        self.joined(pieces, Quoting::Double, scope).replace(KEEP, "").replace(BREAK, " ")
    }

    fn joined(&mut self, pieces: &[Piece], quoting: Quoting, scope: &mut Scope) -> String {
        let mut text = String::new();
        for piece in pieces {
            let made = match piece {
                Piece::Bare(part) => part.clone(),
                Piece::Literal(part) => format!("{KEEP}{part}"),
                Piece::Quoted(inner) => {
                    let made = self.joined(inner, Quoting::Double, scope);
                    let is_list = matches!(&**inner, [Piece::Parameter(it)] if it.name == "@" || !it.index.is_empty());
                    if is_list { made } else { format!("{KEEP}{made}") }
                }
                Piece::Parameter(parameter) => self.parameter(parameter, scope),
                Piece::Command(code) => self.substitution(code, scope),
                Piece::Arithmetic(inner) => {
                    let sum = self.flat(inner, scope);
                    self.arithmetic(&sum, scope);
                    "0".into()
                }
            };
            let made = self.bounded(made);
            if quoting == Quoting::None && matches!(piece, Piece::Parameter(_) | Piece::Command(_))
            {
                let separators = scope.get("IFS").unwrap_or(" \t\n");
                text.extend(made.chars().map(|c| if separators.contains(c) { BREAK } else { c }));
            } else {
                text.push_str(&made);
            }
        }
        self.bounded(text)
    }

    fn substitution(&mut self, code: &str, scope: &Scope) -> String {
        let bare_read = code.trim_start().starts_with('<') && !code.contains(['(', ';', '|']);
        let code = if bare_read { format!("cat {code}") } else { code.to_owned() };
        let printed = self.capture(|machine| machine.code(&code, &mut scope.clone()));
        printed.trim_end_matches('\n').to_owned()
    }

    fn parameter(&mut self, parameter: &Parameter, scope: &mut Scope) -> String {
        let Parameter { prefix, name, index, operator, operand } = parameter;
        let (index, operand) = (self.flat(index, scope), self.flat(operand, scope));
        self.arithmetic(&index, scope);
        let mut value = scope.value(name);
        match operand.strip_prefix(':').filter(|_| operator.is_empty()) {
            Some(bounds) => self.arithmetic(bounds, scope),
            None if operator.is_empty() && operand == "@P" => self.prompt(&value, scope),
            None if *prefix == Some('!') => self.subscripts(&value, scope),
            None => {}
        }
        if let Ok(at) = index.parse() {
            value = value.split(BREAK).nth(at).map_or_else(|| derived(&value), str::to_owned);
        }
        match prefix {
            Some('#') => return "0".into(),
            Some(_) if is_known(&value) => value = scope.value(&value),
            _ => {}
        }
        let is_inherited = scope.get(name).is_none() && !is_known(&value);
        match *operator {
            // The environment could say otherwise, but the default is what the author expects.
            ":-" | "-" | ":=" | "=" if value.is_empty() || is_inherited => {
                let is_secret = crate::marks::holds_secret(&value);
                let value = if is_secret || operand.is_empty() { value } else { operand };
                if operator.ends_with('=') {
                    scope.set(name, value.clone());
                }
                value
            }
            ":-" | "-" | ":=" | "=" | ":?" | "?" => value,
            ":+" | "+" if value.is_empty() => value,
            ":+" | "+" => operand,
            "" if operand.is_empty() => value,
            _ => edited(&value, operator, &operand).unwrap_or_else(|| obscured(&value)),
        }
    }
}

fn edited(value: &str, operator: &str, operand: &str) -> Option<String> {
    if !is_known(value) || value.len().max(operand.len()) > MAX_TRIMMED_BYTES {
        return None;
    }
    let cuts = (0..=value.len()).filter_map(|at| value.split_at_checked(at));
    let mut heads = cuts.clone().filter(|(head, _)| matches(operand, head)).map(|(_, rest)| rest);
    let mut tails = cuts.filter(|(_, tail)| matches(operand, tail)).map(|(rest, _)| rest);
    let (old, new) = operand.split_once('/').unwrap_or((operand, ""));
    let is_plain = !old.is_empty() && !old.contains(['*', '?', '[', '#', '%']);
    Some(match operator {
        "#" => heads.next().unwrap_or(value).into(),
        "##" => heads.next_back().unwrap_or(value).into(),
        "%" => tails.next_back().unwrap_or(value).into(),
        "%%" => tails.next().unwrap_or(value).into(),
        "/" if is_plain => value.replacen(old, new, 1),
        "//" if is_plain => value.replace(old, new),
        "" => {
            let mut bounds = operand.strip_prefix(':')?.split(':').map(|it| it.trim().parse());
            let (from, count) =
                (bounds.next()?.ok()?, bounds.next().unwrap_or(Ok(usize::MAX)).ok()?);
            value.chars().skip(from).take(count).collect()
        }
        "^^" => value.to_uppercase(),
        ",," => value.to_lowercase(),
        _ => return None,
    })
}

/// Expands a leading `~`, also after `NAME=`. Any user's home counts as the agent's.
fn with_home(mut pieces: Vec<Piece>, scope: &Scope) -> Vec<Piece> {
    if let Some(Piece::Bare(text)) = pieces.first_mut()
        && let Some((before, after)) = text.split_once('~')
        && (before.is_empty() || before.ends_with('='))
    {
        let (user, rest) = after.split_at_checked(after.find('/').unwrap_or(after.len())).unzip();
        let name = match user {
            Some("+") => "PWD",
            Some("-") => "OLDPWD",
            Some(user) if user.starts_with(|c: char| !c.is_ascii_alphabetic()) => return pieces,
            _ => "HOME",
        };
        *text = format!("{before}{}{}", scope.value(name), rest.unwrap_or_default());
    }
    pieces
}

/// The words that the first `{a,b}` makes. A range stands as its two ends.
fn braces(pieces: &[Piece]) -> Option<Vec<Vec<Piece>>> {
    let mut open: Vec<Vec<usize>> = Vec::new();
    for (at, piece) in pieces.iter().enumerate() {
        match piece {
            Piece::Bare(text) if text == "{" => open.push(vec![at]),
            Piece::Bare(text) if text == "," => {
                open.last_mut().into_iter().for_each(|it| it.push(at))
            }
            Piece::Bare(text) if text == "}" => {
                let Some(mut cuts) = open.pop() else { continue };
                cuts.push(at);
                let spans = cuts.iter().zip(cuts.iter().skip(1));
                let mut members: Vec<Vec<Piece>> = spans
                    .filter_map(|(from, to)| Some(pieces.get(from + 1..*to)?.to_vec()))
                    .collect();
                if let [only] = &*members {
                    let [Piece::Bare(range)] = &**only else { continue };
                    let mut ends: Vec<_> = range.split("..").take(2).collect();
                    if ends.len() < 2 {
                        continue;
                    }
                    ends.dedup();
                    members = ends.into_iter().map(|end| vec![Piece::Bare(end.into())]).collect();
                }
                let (before, after) = (pieces.get(..*cuts.first()?)?, pieces.get(at + 1..)?);
                let kept = members.iter().take(MAX_ALTERNATIVES);
                return Some(kept.map(|member| [before, member, after].concat()).collect());
            }
            _ => {}
        }
    }
    None
}
