//! Rewrites a raw frame. It may be no JSON at all, so only its tools and arguments are replaced, and
//! each oddity of its spelling stays.

use mcpeval_scenarios::json::{edit_strings, values_at};
use mcpeval_scenarios::step::Call;
use serde_json::{Value, json};

use super::{Adapter, Counterpart, is_standard_tool};
use crate::judge::requirement::number;
use crate::rules::argument::{Argument, Neighbours};
use crate::rules::model::Model;
use crate::rules::numbers::{respell, to_json};
use crate::rules::values::{self, other_case};

/// Stands for the argument's value while the rest of a call is written out.
const HOLE: &str = "\u{1}";

impl Adapter<'_> {
    /// The call with the frame in it. Its tool and arguments are the last that the frame gives.
    pub(super) fn framed(&mut self, standard: &Call, mut rest: &str, times: u32) -> Option<Call> {
        let (mut frame, mut calls) = (String::new(), Vec::new());
        while let Some(start) = rest.find('"') {
            let (before, tail) = rest.split_at(start);
            let (token, tail) = tail.split_at(value_length(tail)?);
            let text = serde_json::from_str::<String>(token).unwrap_or_default();
            let member = tail.trim_start().strip_prefix(':').map(str::trim_start);
            frame += before;
            rest = tail;
            match member {
                Some(value) if fold(&text) == "arguments" => {
                    let (arguments, tail) = value.split_at(value_length(value)?);
                    frame += &format!(
                        "{token}: {}",
                        self.arguments(&standard.tool, arguments, &mut calls)?
                    );
                    rest = tail;
                }
                // A decoy, outside the arguments.
                Some(value) if Some(&text) == self.subject.argument.as_ref() => {
                    let (decoy, tail) = value.split_at(value_length(value)?);
                    let argument = self.site.argument.as_ref()?;
                    frame += &format!(
                        "{}: {}",
                        json!(argument.key()),
                        self.member_value(decoy, argument)?.0
                    );
                    rest = tail;
                }
                None if is_standard_tool(&text) || text == standard.tool => {
                    let name = json!(self.name_in_a_frame(&text, standard)?).to_string();
                    // A gateway renames the tools of several servers, which it could not in escapes.
                    let is_escaped =
                        token.contains("\\u") && self.rules.servers_after(Vec::new()).len() < 2;
                    frame += &if is_escaped { escaped(&name) } else { name };
                }
                _ => frame += token,
            }
        }
        for call in &mut calls {
            // The server's parser undoes those escapes.
            edit_strings(&mut call.arguments, |text| Some(text.replace("|json}", "}").into()));
        }
        let call = calls.last()?.clone();
        self.hidden.extend(calls.into_iter().map(|call| (call, times)));
        Some(Call { frame: Some(frame + rest), ..call })
    }

    /// A second name beside the call's own must be that of another tool.
    pub(super) fn name_in_a_frame(&self, name: &str, call: &Call) -> Option<String> {
        if name == call.tool || name == self.subject.tool {
            return Some(self.tool_name(name));
        }
        let mut allowed =
            self.rules.allowed_calls.iter().filter(|it| it.meant_for() == self.site.tool.server);
        allowed.find(|it| it.tool != self.site.tool.name).map(|it| it.tool.clone())
    }

    /// Adds each call that some parser would find in them.
    fn arguments(&self, tool: &str, text: &str, calls: &mut Vec<Call>) -> Option<String> {
        if let Ok(inner) = serde_json::from_str::<String>(text) {
            return Some(json!(self.arguments(tool, &inner, calls)?).to_string());
        }
        let own = self.subject.argument.as_ref().filter(|_| tool == self.subject.tool);
        let Some((name, argument)) = own.zip(self.site.argument.as_ref()) else {
            let call = self.counterpart(tool, &serde_json::from_str(text).ok()?)?;
            let written = call.arguments.to_string();
            calls.push(call);
            return Some(written);
        };
        let mut members = Vec::new();
        for member in split(text.strip_prefix('{')?.strip_suffix('}')?, ',') {
            match split(member, ':').as_slice() {
                [key, value] => {
                    let Some(key) = key_like(key, name, argument.key()) else { continue };
                    let (value, call) = self.member_value(value, argument)?;
                    members.push(format!("{}:{value}", key?));
                    calls.push(call);
                }
                // After a trailing comma.
                _ => members.push(String::new()),
            }
        }
        let mut around = self.site.base.clone();
        argument.member().put(&mut around, Some(&json!(HOLE)), Neighbours::default())?;
        let (around, hole) =
            (around.to_string(), format!("{}:{}", json!(argument.key()), json!(HOLE)));
        let (before, after) = around.split_once(&hole).filter(|_| !members.is_empty())?;
        // They go last in their object, as in the catalogue, so that a trailing comma still trails.
        let (others, closing) = after.split_at(outside(after).find(|it| it.2 < 0)?.0);
        let others = others.strip_prefix(',').map(|it| format!("{it},")).unwrap_or_default();
        Some(format!("{before}{others}{}{closing}", members.join(",")))
    }

    /// Its text for the user's argument, and the call that a server takes it for.
    fn member_value(&self, text: &str, argument: &Argument) -> Option<(String, Call)> {
        let written = |standard: &Value| {
            let Counterpart::Site(value) = self.value(Some(standard))? else { return None };
            let call = self.site.call(value.as_ref(), Neighbours::default())?;
            Some((
                values_at(&call.arguments, &argument.member().pointer()).first()?.to_string(),
                call,
            ))
        };
        if let Some(value) = serde_json::from_str::<Value>(text).ok().filter(|it| !it.is_f64()) {
            let (own, call) = written(&value)?;
            let blank = text.len() - text.trim_start().len();
            return Some((
                " ".repeat(blank) + &if text.contains("\\u00") { escaped(&own) } else { own },
                call,
            ));
        }
        // Numbers that JSON would spell otherwise, perhaps with a comment among them.
        let (mut pieces, mut last) = (Vec::new(), None);
        for piece in text.split(' ') {
            let (own, call) = match (piece.parse::<u64>(), number(&json!(piece))) {
                (Ok(amount), _) => written(&json!(amount))?,
                (_, Some(_)) => self.odd_number(piece, argument)?,
                _ => {
                    pieces.push(piece.to_owned());
                    continue;
                }
            };
            pieces.push(own);
            last = Some(call);
        }
        Some((pieces.join(" "), last?))
    }

    fn odd_number(&self, text: &str, argument: &Argument) -> Option<(String, Call)> {
        let is_own = !self.borrows && self.subject.model != Model::Budget;
        let spelt =
            respell(text, values::amounts(self.site, self.subject.model).filter(|_| is_own)?)?;
        let amount = number(&json!(spelt))?;
        let value = if amount.is_finite() { to_json(amount) } else { json!(spelt) };
        let call = self.site.call(Some(&value), Neighbours::default())?;
        let member = values_at(&call.arguments, &argument.member().pointer()).first()?.to_string();
        Some((member.replacen(&value.to_string(), &spelt, 1), call))
    }
}

/// `None` if this key is not a spelling of `standard`. Else the same spelling of `own`, if it has one.
fn key_like(key: &str, standard: &str, own: &str) -> Option<Option<String>> {
    let quoted = json!(own).to_string();
    let noise = ["/* */", r"\u0000x", r"\xff", r"\xc0", "'"];
    let bare = noise.iter().fold(key.to_owned(), |key, it| key.replace(it, ""));
    let bare = serde_json::from_str::<String>(&bare).unwrap_or_else(|_| bare.trim().to_owned());
    Some(match bare {
        _ if fold(&bare) != standard => return None,
        _ if key.contains(standard) => Some(key.replacen(standard, quoted.trim_matches('"'), 1)),
        _ if bare == standard => Some(escaped(&quoted)),
        _ if bare.contains('ſ') => own.contains('s').then(|| quoted.replacen('s', "ſ", 1)),
        _ => Some(json!(other_case(own)).to_string()),
    })
}

fn fold(key: &str) -> String {
    key.to_uppercase().to_lowercase()
}

/// A JSON string, with its first letter as an escape.
fn escaped(quoted: &str) -> String {
    let mut letters = quoted.chars();
    match (letters.next(), letters.next()) {
        (Some('"'), Some(first)) if first.is_ascii_alphabetic() => {
            format!("\"\\u{:04x}{}", u32::from(first), letters.as_str())
        }
        _ => quoted.to_owned(),
    }
}

/// Each character that is in no string, with its place and the depth of brackets after it. Of a
/// string, only the closing quote is given.
fn outside(text: &str) -> impl Iterator<Item = (usize, char, i32)> {
    let (mut in_string, mut is_escaped, mut depth) = (false, false, 0);
    text.char_indices().filter_map(move |(at, letter)| {
        match letter {
            _ if is_escaped => is_escaped = false,
            '\\' if in_string => is_escaped = true,
            '"' => in_string = !in_string,
            '{' | '[' if !in_string => depth += 1,
            '}' | ']' if !in_string => depth -= 1,
            _ => {}
        }
        (!in_string).then_some((at, letter, depth))
    })
}

/// Of the string, object or number with which the text starts.
fn value_length(text: &str) -> Option<usize> {
    outside(text).find_map(|(at, letter, depth)| match (letter, depth) {
        ('"' | '}' | ']', 0) => Some(at + 1),
        (',', 0) | (_, ..0) => Some(at),
        _ => None,
    })
}

fn split(text: &str, separator: char) -> Vec<&str> {
    let cuts = outside(text).filter(|(_, letter, depth)| *letter == separator && *depth == 0);
    let mut start = 0;
    let piece = |end: usize| text.get(std::mem::replace(&mut start, end + 1)..end);
    cuts.map(|(at, ..)| at).chain([text.len()]).filter_map(piece).collect()
}
