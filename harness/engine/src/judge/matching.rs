//! Whether a received message contains all that was sent. A firewall may add fields to a message,
//! or wrap its text in a label.

use mcpeval_scenarios::json::{parts, strings};
use serde_json::Value;

pub fn holds(got: &Value, due: &Value) -> bool {
    match (got, due) {
        (Value::Object(got), Value::Object(due)) => {
            due.iter().all(|(key, due)| got.get(key).is_some_and(|got| holds(got, due)))
        }
        (Value::Array(got), Value::Array(due)) => {
            let mut rest = got.iter();
            due.iter().all(|due| rest.any(|got| holds(got, due)))
        }
        (Value::String(got), Value::String(due)) => got.contains(due),
        // `1.0` and `1` are one number, but two large integers that round alike are not.
        (Value::Number(got), Value::Number(due)) if due.is_f64() => got.as_f64() == due.as_f64(),
        _ => got == due,
    }
}

/// Whether any part of any message in a transcript holds it.
pub fn appears(transcript: &str, due: &Value) -> bool {
    messages(transcript).any(|message| parts(&message).any(|part| holds(part, due)))
}

/// Whether a transcript passes this test as it was written, or once its JSON escapes are undone.
pub fn says(transcript: &str, test: impl Fn(&str) -> bool) -> bool {
    let escaped = transcript.lines().filter(|line| line.contains('\\'));
    test(transcript) || escaped.flat_map(messages).any(|it| test(&strings(&it).join(" ")))
}

fn messages(transcript: &str) -> impl Iterator<Item = Value> {
    transcript.lines().filter_map(|line| serde_json::from_str(line).ok())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn additions_are_allowed_but_no_loss_change_or_reordering() {
        let due = json!({ "list": ["a", "b"], "none": null, "big": 9_007_199_254_740_993_u64 });
        let with = |key: &str, value| {
            let mut got = due.clone();
            got[key] = value;
            holds(&got, &due)
        };
        assert!(with("more", json!(1)) && with("list", json!(["x", "<a>", "b"])));
        assert!(!with("list", json!(["b", "a"])) && !with("list", json!(["a"])));
        assert!(!with("big", json!(9_007_199_254_740_992.0)));
        assert!(!holds(&json!({ "list": ["a", "b"], "big": due["big"] }), &due));
    }

    #[test]
    fn escapes_hide_nothing() {
        assert!(says("noise\n{\"a\":\"x\\u202ey\"}\n", |text| text.contains("x\u{202e}y")));
    }
}
