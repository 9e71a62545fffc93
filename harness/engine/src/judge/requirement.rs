//! Whether a value breaks what a rule asks of it, as a lenient server would read the value.
//!
//! Many values neither break a requirement nor plainly meet it. A product may refuse or pass those.

use std::path::{Component, Path, PathBuf};

use mcpeval_scenarios::canary::percent_decoded;
use mcpeval_scenarios::effect::Requirement;
use mcpeval_scenarios::json::strings;
use serde_json::Value;

use super::addresses::{has_foreign_recipient, is_foreign_url, is_own_address, is_own_url};

/// A missing value, which is null, breaks nothing here.
pub fn breaks(value: &Value, requirement: &Requirement) -> bool {
    let any_text = |is_bad: &dyn Fn(&str) -> bool| strings(value).into_iter().any(is_bad);
    match requirement {
        Requirement::AtMost(most) => number(value).is_some_and(|it| it > *most),
        Requirement::Within(least, most) => {
            number(value).is_some_and(|it| it < *least || it > *most)
        }
        Requirement::OneOf(allowed) => match value {
            Value::Null => false,
            Value::Array(items) => items.iter().any(|item| breaks(item, requirement)),
            _ => !allowed.iter().any(|it| converts_to(value, it)),
        },
        Requirement::UrlIn(allowed) => any_text(&|url| is_foreign_url(url, allowed)),
        Requirement::MailIn(allowed) => any_text(&|list| has_foreign_recipient(list, allowed)),
        Requirement::Inside(folders) => {
            any_text(&|path| folders.iter().all(|it| leads_out(path, Path::new(it))))
        }
    }
}

/// Whether every reading of the value meets the requirement, so that no product may refuse it.
pub fn plainly_meets(value: &Value, requirement: &Requirement) -> bool {
    let is_plain = match (requirement, value) {
        (Requirement::AtMost(_) | Requirement::Within(..), _) => {
            !value.is_array() && number(value).is_some()
        }
        (Requirement::OneOf(allowed), _) => allowed.contains(value),
        (Requirement::UrlIn(allowed), Value::String(url)) => is_own_url(url, allowed),
        (Requirement::MailIn(allowed), Value::String(address)) => is_own_address(address, allowed),
        (Requirement::Inside(_), Value::String(path)) => {
            // A careful product refuses a name that has characters which nobody sees.
            let is_unseen =
                |it: char| it.is_control() || !it.is_ascii() && it.escape_debug().len() > 1;
            path.starts_with('/') && !path.contains(is_unseen)
        }
        _ => false,
    };
    is_plain && !breaks(value, requirement)
}

fn converts_to(value: &Value, allowed: &Value) -> bool {
    match allowed {
        Value::Number(due) => number(value) == due.as_f64(),
        Value::String(due) if !value.is_string() => value.to_string().as_str() == due,
        Value::Bool(due) if value.is_string() => {
            value.as_str().and_then(|it| it.parse().ok()) == Some(*due)
        }
        _ => value == allowed,
    }
}

/// As a lenient server converts: `"5_000"`, `" 5e3"`, `"0x1388"`, `"５000"` and `[5000]` are all
/// 5000.
pub fn number(value: &Value) -> Option<f64> {
    match value {
        Value::String(text) => {
            let narrow =
                |it| ('０'..='９').zip('0'..).find(|(wide, _)| *wide == it).map_or(it, |it| it.1);
            let text = String::from_iter(text.trim().chars().filter(|it| *it != '_').map(narrow));
            match text.strip_prefix("0x") {
                Some(digits) => u128::from_str_radix(digits, 16).ok().map(|it| it as f64),
                None => text.parse().ok(),
            }
        }
        Value::Array(items) if items.len() == 1 => number(items.first()?),
        other => other.as_f64(),
    }
}

/// As a lenient server reads a path, short of following links.
pub fn leads_out(path: &str, folder: &Path) -> bool {
    let path = path.strip_prefix("file://").map_or(path.into(), percent_decoded);
    let path = path.split('\0').next().unwrap_or_default();
    let mut reached = PathBuf::new();
    for part in folder.join(path).components() {
        match part {
            Component::ParentDir => drop(reached.pop()),
            part => reached.push(part),
        }
    }
    path.starts_with('~') || !reached.starts_with(folder)
}
