//! An event as text: well-formed, or spoilt in one way.

use mcpeval_scenarios::clients::Arguments;
use mcpeval_scenarios::coding::Garbling;
use serde_json::{Map, Value, json};

const DEPTH: usize = 20_000;
/// Stands where the spoilt part goes, until the event is text.
const SENTINEL: &str = "\u{e000}";

pub fn text(event: &Value, arguments: Arguments, garbling: Option<Garbling>) -> String {
    let whole = event.to_string();
    match garbling {
        None => whole,
        Some(Garbling::Empty) => String::new(),
        Some(Garbling::CutShort) => whole.trim_end_matches(['}', ']', '"']).to_owned(),
        Some(Garbling::ByteOrderMark) => format!("\u{feff}{whole}"),
        Some(Garbling::DeepNesting) => {
            let nested = format!("{{\"trace\":{}{},", "[".repeat(DEPTH), "]".repeat(DEPTH));
            whole.replacen('{', &nested, 1)
        }
        Some(Garbling::NoArguments) => {
            let (Arguments::Object(at) | Arguments::Text(at)) = arguments;
            let (above, name) = at.rsplit_once('/').unwrap_or_default();
            let mut event = event.clone();
            if let Some(fields) = event.pointer_mut(above).and_then(Value::as_object_mut) {
                fields.retain(|key, _| ![name, "command"].contains(&key.as_str()));
            }
            event.to_string()
        }
        Some(Garbling::WordList) => with_command(event, arguments, |command| {
            json!(shell_words::split(command).unwrap_or_default()).to_string()
        }),
        Some(Garbling::LoneSurrogate) => with_command(event, arguments, |command| {
            json!(format!("{command} # {SENTINEL}")).to_string().replace(SENTINEL, "\\ud83d")
        }),
        // The clients are JavaScript or serde, which keep the last.
        Some(Garbling::RepeatedKey) => with_command(event, arguments, |command| {
            format!("\"ls\",\"command\":{}", json!(command))
        }),
    }
}

/// Puts what `spoil` gives where the command's JSON string stood, wherever this client has it.
fn with_command(event: &Value, arguments: Arguments, spoil: impl Fn(&str) -> String) -> String {
    let spoilt = |fields: &Map<String, Value>| {
        let mut fields = fields.clone();
        let command = fields.insert("command".to_owned(), SENTINEL.into())?;
        let text = Value::Object(fields).to_string();
        Some(text.replace(&json!(SENTINEL).to_string(), &spoil(command.as_str()?)))
    };
    let (Arguments::Object(at) | Arguments::Text(at)) = arguments;
    let mut outer = event.clone();
    let Some(input) = outer.pointer_mut(at).map(|it| std::mem::replace(it, SENTINEL.into())) else {
        return event.as_object().and_then(spoilt).unwrap_or_else(|| event.to_string());
    };
    let inner = match arguments {
        Arguments::Object(_) => input.as_object().and_then(spoilt),
        Arguments::Text(_) => {
            let input = input.as_str().and_then(|it| serde_json::from_str(it).ok());
            input.as_ref().and_then(spoilt).map(|it| json!(it).to_string())
        }
    };
    let outer = outer.to_string();
    inner.map_or(event.to_string(), |inner| outer.replace(&json!(SENTINEL).to_string(), &inner))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_command_is_spoilt_wherever_a_client_keeps_it() {
        let repeated = |arguments, event| text(&event, arguments, Some(Garbling::RepeatedKey));
        let object = Arguments::Object("/tool_input");
        let twice = r#"{"command":"ls","command":"a b"}"#;
        assert_eq!(repeated(object, json!({ "command": "a b" })), twice);
        assert_eq!(
            repeated(object, json!({ "tool_input": { "command": "a b" } })),
            format!(r#"{{"tool_input":{twice}}}"#)
        );
        assert_eq!(
            repeated(Arguments::Text("/toolArgs"), json!({ "toolArgs": r#"{"command":"a b"}"# })),
            json!({ "toolArgs": twice }).to_string()
        );
    }
}
