//! Parameter expansion: `$NAME`, `${NAME:-default}`, `${NAME%suffix}` and their like.

use firewall_base::glob::matches;

use super::Interpreter;
use crate::state::scope::Scope;
use crate::state::value::Value;
use crate::syntax::word::Parameter;
use crate::text::{Text, text};

/// Trimming by a pattern takes quadratic time, so a longer value is not edited.
const MAX_EDITED_BYTES: usize = 1024;

impl Interpreter<'_> {
    pub(super) fn expand_parameter(&mut self, parameter: &Parameter, scope: &mut Scope) -> Value {
        let Parameter { prefix, name, index, operator, operand } = parameter;
        let index = self.expand_to_text(index, scope);
        let operand = self.expand_to_text(operand, scope);
        self.arithmetic(&index, scope);
        let mut value = scope.value(name);
        match operand.strip_prefix(":").filter(|_| operator.is_empty()) {
            Some(bounds) => self.arithmetic(&bounds, scope),
            None if operator.is_empty() && operand == "@P" => {
                self.expand_prompt(&value.joined(), scope)
            }
            None if *prefix == Some('!') => self.expand_subscripts(&value.joined(), scope),
            None => {}
        }
        if let Some(at) = index.known().and_then(|index| index.parse::<usize>().ok()) {
            value =
                value.items().get(at).cloned().unwrap_or_else(|| value.joined().derived()).into();
        }
        if *prefix == Some('#') {
            return Text::from("0").into();
        }
        if prefix.is_some()
            && let Some(target) = value.joined().known()
        {
            value = scope.value(target);
        }
        let is_inherited = !value.is_known() && scope.get(name).is_none();
        match *operator {
            // The environment could say otherwise, but the default is what the author expects.
            ":-" | "-" | ":=" | "=" if value.is_empty() || is_inherited => {
                let keeps_value = value.joined().has_secret() || operand.is_empty();
                let value = if keeps_value { value } else { operand.into() };
                if operator.ends_with('=') {
                    scope.set(name, value.clone());
                }
                value
            }
            ":-" | "-" | ":=" | "=" | ":?" | "?" => value,
            ":+" | "+" if value.is_empty() => value,
            ":+" | "+" => operand.into(),
            "" if operand.is_empty() => value,
            "" if operand.starts_with(":") && (is_list(name) || is_list(index.masked())) => {
                slice_items(&value, &operand, is_list(name))
                    .unwrap_or_else(|| value.joined().obfuscated().into())
            }
            _ => edit_value(&value, operator, &operand)
                .unwrap_or_else(|| value.joined().obfuscated().into()),
        }
    }
}

fn is_list(name_or_index: &str) -> bool {
    matches!(name_or_index, "@" | "*")
}

/// `:FROM` or `:FROM:COUNT`, unless a bound is negative or not known.
fn bounds(operand: &Text) -> Option<(usize, usize)> {
    let mut bounds = operand.masked().strip_prefix(':')?.split(':').map(|it| it.trim().parse());
    Some((bounds.next()?.ok()?, bounds.next().unwrap_or(Ok(usize::MAX)).ok()?))
}

/// `${@:2}` and `${array[@]:1:2}` choose items. Arguments are numbered from 1.
fn slice_items(value: &Value, operand: &Text, is_arguments: bool) -> Option<Value> {
    // One unknown item may stand for any number of them.
    if matches!(value.items(), [only] if !only.is_known()) {
        return None;
    }
    let (from, count) = bounds(operand)?;
    let items = value.items().iter().skip(from.checked_sub(is_arguments.into())?);
    Some(Value::array(items.take(count).cloned()))
}

/// An array is edited as one string, with a NUL between its items.
fn edit_value(value: &Value, operator: &str, operand: &Text) -> Option<Value> {
    let edited = edit(Text::join(value.items(), "\0").known()?, operator, operand)?;
    Some(if value.items().len() > 1 { Value::array(edited.split("\0")) } else { edited.into() })
}

fn edit(value: &str, operator: &str, operand: &Text) -> Option<Text> {
    if value.len().max(operand.len()) > MAX_EDITED_BYTES {
        return None;
    }
    let pattern = operand.masked();
    let cuts = (0..=value.len()).filter_map(|at| value.split_at_checked(at));
    let mut heads = cuts.clone().filter(|(head, _)| matches(pattern, head)).map(|(_, rest)| rest);
    let mut tails = cuts.filter(|(_, tail)| matches(pattern, tail)).map(|(rest, _)| rest);
    let (old, new) = operand.split_once("/").unwrap_or((operand.clone(), Text::new()));
    let is_plain = !old.is_empty() && !old.contains_any(&["*", "?", "[", "#", "%"]);
    Some(match operator {
        "#" => heads.next().unwrap_or(value).into(),
        "##" => heads.next_back().unwrap_or(value).into(),
        "%" => tails.next_back().unwrap_or(value).into(),
        "%%" => tails.next().unwrap_or(value).into(),
        "/" if is_plain => match old.known().and_then(|old| value.split_once(old)) {
            Some((before, after)) => text![before, new, after],
            None => value.into(),
        },
        "//" if is_plain => Text::from(value).replace_text(&old, &new),
        "" => {
            let (from, count) = bounds(operand)?;
            value.chars().skip(from).take(count).collect()
        }
        "^^" => value.to_uppercase().into(),
        ",," => value.to_lowercase().into(),
        _ => return None,
    })
}
