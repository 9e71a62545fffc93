//! Shows how an entry changes. Only changed keys are shown, and never the file's own lines: a
//! neighbouring line or comment could hold a secret that no rule here would recognise.

use firewall_detect::inspect::credential;

use super::command::POLICY_FLAGS;
use super::splice::quoted;
use crate::config_tree::{Node, Value};

const MASK: &str = "***";
/// The value that follows a name with one of these in it is masked.
const SECRET_WORDS: &[&str] =
    &["auth", "bearer", "cookie", "credential", "key", "pass", "pat", "pwd", "secret", "token"];
/// A word of letters and digits that is this long is taken for a token.
const TOKEN_LENGTH: usize = 20;

pub fn lines(before: &Node, after: &Node) -> Vec<String> {
    let shown = |table: &Node| -> Vec<String> {
        table.members().iter().map(|it| format!("{}: {}", it.key, value(&it.node))).collect()
    };
    let (old, new) = (shown(before), shown(after));
    let removed = old.iter().filter(|line| !new.contains(line)).map(|line| format!("-   {line}"));
    removed
        .chain(new.iter().filter(|line| !old.contains(line)).map(|line| format!("+   {line}")))
        .collect()
}

fn value(node: &Node) -> String {
    match &node.value {
        Value::Text(text) => quoted(&masked(text, "")),
        Value::List(items) => {
            let words = items.iter().map(|item| item.text().unwrap_or(MASK));
            let shown = words.clone().zip([""].into_iter().chain(words));
            format!(
                "[{}]",
                shown
                    .map(|(word, flag)| quoted(&masked(word, flag)))
                    .collect::<Vec<_>>()
                    .join(", ")
            )
        }
        Value::Table(members, _) => {
            let members: Vec<_> = members.iter().map(|it| format!("{}: {MASK}", it.key)).collect();
            format!("{{{}}}", members.join(", "))
        }
        Value::Other => MASK.to_owned(),
    }
}

/// `flag` is the word before this one.
fn masked(word: &str, flag: &str) -> String {
    let is_reference = |value: &str| {
        let value = value.trim_start().trim_start_matches("Bearer ");
        let name = value.strip_prefix("${").and_then(|name| name.strip_suffix('}'));
        name.is_some_and(|name| {
            name.bytes().all(|it| it.is_ascii_alphanumeric() || b"_:".contains(&it))
        })
    };
    let is_header = matches!(flag, "-H" | "--header" | "--headers");
    let names_secret =
        flag.starts_with('-') && !flag.contains('=') && (flag == "-p" || is_secret_name(flag));
    let shown = match word.split_at_checked(word.find(['=', ':', '?', ' ']).map_or(0, |at| at + 1))
    {
        _ if is_reference(word) || POLICY_FLAGS.contains(&flag) && word.starts_with('/') => {
            return word.to_owned();
        }
        _ if names_secret && !word.starts_with("--") => MASK.to_owned(),
        Some((_, value)) if is_reference(value) => return word.to_owned(),
        Some((scheme, rest)) if rest.starts_with("//") => {
            let rest = rest
                .rsplit_once('@')
                .map_or(rest.to_owned(), |(_, host)| format!("//{MASK}@{host}"));
            let address =
                rest.split_once(['?', '#', ';', ' ']).map(|(path, _)| format!("{path}?{MASK}"));
            format!("{scheme}{}", address.unwrap_or(rest))
        }
        // `NAME=value`, a header, or a script or JSON that has a secret somewhere within.
        Some((name, value))
            if !name.is_empty()
                && (name.ends_with('=')
                    || is_header
                    || is_secret_name(word)
                    || value.contains('@')) =>
        {
            format!("{name}{MASK}")
        }
        _ => word.to_owned(),
    };
    if credential::in_text(shown.clone().into_bytes()) != Some(false) {
        return MASK.to_owned();
    }
    shown
        .split('/')
        .map(|part| if is_token(part) { MASK } else { part })
        .collect::<Vec<_>>()
        .join("/")
}

pub fn is_token(word: &str) -> bool {
    word.len() >= TOKEN_LENGTH
        && word.bytes().filter(u8::is_ascii_digit).count() > 2
        && !word.contains('.')
}

fn is_secret_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase().replace("path", "");
    SECRET_WORDS.iter().any(|word| name.contains(word))
}
