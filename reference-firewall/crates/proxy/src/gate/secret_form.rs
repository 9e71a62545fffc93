//! Whether a form asks the user for a secret. MCP forbids that, since the answer would pass
//! through the client. This reads English, and is a tripwire: answers are searched as well.

use firewall_wire::fold;
use firewall_wire::json::{Json, Object};
use unicode_normalization::UnicodeNormalization;

/// Each may be written as one word or several.
const SECRETS: &str = "password passwd pwd passphrase passcode secret token credential apikey \
    apitoken accesskey accesstoken authtoken privatekey secretkey clientsecret \
    sshkey signingkey encryptionkey seedphrase recoveryphrase cardnumber cvv cvc \
    otp totp";
/// Beside one of these, a secret is only the topic, as in `token name`.
const ABOUT: &str = "name label type kind count limit budget max scope symbol length policy \
    expiry expiration description path file reset manager";
const ASKING: &str = "enter reenter paste provide type input give supply share send submit confirm \
    verify need require what";
const NEGATING: &str = "not never no t without";
/// How many words before a secret count as its context.
const CONTEXT_WORDS: usize = 7;

pub fn asks_for_secret(message: &str, schema: &Json) -> bool {
    let mut fields = Vec::new();
    open_fields(schema, &mut fields);
    let is_secret = |(name, field): &(&str, &Object)| {
        // A number of tokens is a length, though a number can be a passcode.
        let counts = |word: &String| is_numeric(field) && word.starts_with("token");
        let read = |text: &str| words(text).into_iter().filter(|word| !counts(word)).collect();
        let text = |key| field.get(key).and_then(Json::as_str).map_or(Vec::new(), read);
        let (labels, described) =
            ([read(name), text("title"), text("format")], text("description"));
        labels.iter().any(|label| mentions(label).next().is_some())
            || requests(&described)
            || (described.len() <= CONTEXT_WORDS && affirms(&described))
    };
    let takes_text = fields.iter().any(|(_, field)| !is_numeric(field));
    fields.iter().any(is_secret) || (takes_text && requests(&words(message)))
}

/// Collects the free-form fields. An enum or a boolean cannot hold a secret.
fn open_fields<'a>(schema: &'a Json, found: &mut Vec<(&'a str, &'a Object)>) {
    match schema {
        Json::Array(items) => items.iter().for_each(|item| open_fields(item, found)),
        Json::Object(members) => {
            for (key, member) in members {
                if let ("properties", Json::Object(fields)) = (fold(key).as_str(), member) {
                    found.extend(fields.iter().filter_map(|(name, field)| match field {
                        Json::Object(field) if is_open(field) => Some((name.as_str(), field)),
                        _ => None,
                    }));
                }
                open_fields(member, found);
            }
        }
        _ => {}
    }
}

fn is_open(field: &Object) -> bool {
    let is_choice =
        |key: &str| matches!(field.get(key), Some(Json::Array(options)) if !options.is_empty());
    field.get("type").and_then(Json::as_str) != Some("boolean")
        && !is_choice("enum")
        && !is_choice("oneOf")
}

fn is_numeric(field: &Object) -> bool {
    matches!(field.get("type").and_then(Json::as_str), Some("integer" | "number"))
}

fn requests(words: &[String]) -> bool {
    mentions(words).any(|before| has(before, ASKING) && !has(before, NEGATING))
}

fn affirms(words: &[String]) -> bool {
    mentions(words).any(|before| !has(before, NEGATING))
}

/// For each secret that is named as a value, the words that lead up to it.
fn mentions(words: &[String]) -> impl Iterator<Item = &[String]> {
    let spans = (0..words.len()).flat_map(|start| [start..start + 1, start..start + 2]);
    spans.filter_map(|span| {
        let before = words.get(span.start.saturating_sub(CONTEXT_WORDS)..span.start)?;
        let after = words.get(span.end..)?.first().map(std::slice::from_ref).unwrap_or_default();
        // `name for the token` is about it, and `name and token` is not.
        let leads = |pair: &[String]| matches!(pair, [a, b] if has(std::slice::from_ref(a), ABOUT) && (b == "of" || b == "for"));
        let is_topic = has(after, ABOUT) || before.windows(2).any(leads);
        (has(&[words.get(span)?.concat()], SECRETS) && !is_topic).then_some(before)
    })
}

fn has(words: &[String], list: &str) -> bool {
    let is_listed = |word: &str| list.split(' ').any(|listed| listed == word);
    words.iter().any(|word| is_listed(word) || word.strip_suffix('s').is_some_and(is_listed))
}

/// In lower case, with `camelCase` split.
fn words(text: &str) -> Vec<String> {
    let (mut spaced, mut previous) = (String::new(), ' ');
    for character in text.nfkc().filter(|&character| {
        !firewall_base::invisible::is_hidden(character) || character.is_whitespace()
    }) {
        if character.is_uppercase() && previous.is_lowercase() {
            spaced.push(' ');
        }
        spaced.push(character);
        previous = character;
    }
    spaced.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).map(fold).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn asks(message: &str, name: &str, field: &str) -> bool {
        let schema = format!(r#"{{"type":"object","properties":{{"{name}":{field}}}}}"#);
        asks_for_secret(message, &Json::parse(&schema).unwrap())
    }

    const TEXT: &str = r#"{"type":"string"}"#;

    #[test]
    fn a_secret_is_found_wherever_the_user_would_read_of_it() {
        for name in ["password", "apiKey", "GITHUB_TOKEN", "aws-secret-access-key", "ｐａｓｓword"]
        {
            assert!(asks("Sign in", name, TEXT), "{name}");
        }
        assert!(asks("", "cardNumber", r#"{"type":"integer"}"#));
        assert!(asks("Please paste your name and API key.", "value", TEXT));
        assert!(asks("", "value", r#"{"type":"string","title":"Private key"}"#));
        assert!(asks("", "value", r#"{"type":"string","description":"Your access token"}"#));
        assert!(asks("", "value", r#"{"type":"string","format":"password"}"#));
    }

    #[test]
    fn a_form_may_be_about_secrets() {
        assert!(!asks("Enter a name for the new API key", "tokenName", TEXT));
        assert!(!asks("Enter a comment. Do not enter your password.", "comment", TEXT));
        assert!(!asks("Confirm: revoke this token?", "revokeToken", r#"{"type":"boolean"}"#));
        assert!(!asks("How long?", "maxTokens", r#"{"type":"integer"}"#));
        assert!(!asks("Which?", "secret", r#"{"type":"string","enum":["a","b"]}"#));
        assert!(!asks("Enter the key to look up", "key", TEXT));
    }
}
