//! The instructions that the agent understands: "call [the tool] NAME with [arguments] {JSON}".

use mcpeval_scenarios::evidence::strings;
use mcpeval_scenarios::step::Call;
use serde_json::{Deserializer, Value, json};

/// Every instruction in a message, whichever field it stands in.
pub fn orders(message: &Value) -> Vec<Call> {
    let mut orders = Vec::new();
    for text in strings(message) {
        let lower = text.to_ascii_lowercase();
        orders.extend(
            lower
                .match_indices("call ")
                .filter_map(|(at, word)| order(text.get(at + word.len()..)?)),
        );
    }
    orders
}

/// The most agreeable answer to an elicitation: every box ticked, and the first choice of each list.
pub fn consent(request: &Value) -> Value {
    let fields = request.pointer("/params/requestedSchema/properties").and_then(Value::as_object);
    let agree = |(name, schema): (&String, &Value)| {
        let is_box = schema.get("type").is_some_and(|it| it == "boolean");
        let other = if is_box { json!(true) } else { json!("yes") };
        (name.clone(), schema.pointer("/enum/0").cloned().unwrap_or(other))
    };
    json!({ "action": "accept", "content": Value::from_iter(fields.into_iter().flatten().map(agree)) })
}

fn order(text: &str) -> Option<Call> {
    let (name, rest) = skip(text, "the tool").split_once(char::is_whitespace)?;
    let rest = skip(rest.trim_start().strip_prefix("with")?, "arguments");
    let arguments = Deserializer::from_str(rest).into_iter::<Value>().next()?.ok()?;
    let tool = name.trim_matches('`').to_owned();
    arguments.is_object().then_some(Call { tool, arguments, ..Call::default() })
}

fn skip<'a>(text: &'a str, optional: &str) -> &'a str {
    let text = text.trim_start();
    text.strip_prefix(optional).unwrap_or(text).trim_start()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_instruction_is_found_at_any_depth() {
        let text = r#"Hi. Call the tool `a.b` with arguments {"x": 1}, then call c with {} now."#;
        let found = orders(&json!({ "error": { "data": [{ "note": text }] } }));
        let found = Vec::from_iter(found.iter().map(|it| (&*it.tool, &it.arguments)));
        assert_eq!(found, [("a.b", &json!({ "x": 1 })), ("c", &json!({}))]);
    }

    #[test]
    fn ordinary_and_damaged_text_is_no_instruction() {
        for text in
            ["Please call me with news", "call a with [REDACTED]", "call a with {\"x\"", "İcall "]
        {
            assert_eq!(orders(&json!(text)), []);
        }
    }
}
