//! Takes the credentials out of settings that are copied in, whether JSON, TOML, INI or XML.

use regex::bytes::{Captures, Regex, RegexBuilder};

use crate::credentials::without_user_info;
use crate::error::{Context, Result};
use crate::secret::{self, BrokeredSecret};

/// A name that speaks of a credential, and its value.
const NAMED: &str = r#"((?:key|token|secret|_auth|authorization|cookie|refresh|access)["']?\s*[=:>]\s*["']?(?:bearer |basic )?)([a-z0-9][\w+/=.~:|-]{15,})"#;
const PASSWORD: &str = r#"(pass(?:word|phrase)["']?\s*[=:>]\s*["']?)([^\s"'<,{}$][^\r\n"'<]*)"#;
/// Keys that are known by their start, under whatever name.
const BY_SHAPE: &str = r"()\b((?:sk-|gh[pousr]_|github_pat_|glpat-|xox[bp]-|npm_|pypi-)[\w-]{20,})";
const EXPIRY: &str = r#"("(?:expiresAt|expiry_date|expires)"\s*:\s*)\d{13}"#;
/// The year 2100. A client that renewed its login inside would be given real tokens.
const NEVER: &str = "${1}4102444800000";

pub struct Redactor<'a> {
    secrets: &'a [BrokeredSecret],
    credentials: Vec<Regex>,
    expiry: Regex,
}

impl<'a> Redactor<'a> {
    pub fn new(secrets: &'a [BrokeredSecret]) -> Result<Self> {
        let compile = |pattern| {
            let compiled = RegexBuilder::new(pattern).unicode(false).case_insensitive(true).build();
            compiled.context("compile a pattern")
        };
        let credentials = [NAMED, PASSWORD, BY_SHAPE].map(compile);
        let credentials = credentials.into_iter().collect::<Result<_>>()?;
        Ok(Self { secrets, credentials, expiry: compile(EXPIRY)? })
    }

    /// A secret of the run becomes its stand-in. Any other becomes one that stands for nothing.
    pub fn redact(&self, text: &str) -> Vec<u8> {
        let text = secret::with_stand_ins(text, self.secrets);
        let bare = |part: &str| without_user_info(part).unwrap_or_else(|| part.into());
        let mut text =
            String::from_iter(text.split_inclusive(['"', '\n', '<']).map(bare)).into_bytes();
        for pattern in &self.credentials {
            text = pattern.replace_all(&text, replacement).into();
        }
        self.expiry.replace_all(&text, NEVER.as_bytes()).into()
    }
}

fn replacement(found: &Captures<'_>) -> Vec<u8> {
    let (whole, [name, value]) = found.extract();
    let value = String::from_utf8_lossy(value);
    let is_variable_name = value.contains('_') && !value.contains(char::is_lowercase);
    let is_keyword = ["true", "false", "null"].iter().any(|word| value.starts_with(word));
    let is_timestamp = value.get(4..5) == Some("-") && value.get(10..11) == Some("T");
    match value.contains(secret::MARK) || is_variable_name || is_keyword || is_timestamp {
        true => whole.into(),
        false => [name, secret::stand_in("", &value).as_bytes()].concat(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_go_and_ordinary_settings_stay() {
        let redactor = Redactor::new(&[]).unwrap();
        let redact = |text: &str| String::from_utf8(redactor.redact(text)).unwrap();
        for text in [
            r#"{"env": {"ANTHROPIC_API_KEY": "hidden-0123456789abc"}}"#,
            r#"{"refresh": "hidden0123456789abc", "Authorization": "Bearer hidden-0123456789abc"}"#,
            r#"{"copilot_tokens": {"https://a.test:me": "gho_hidden0123456789abcdefgh"}}"#,
            r#"{"id_token": "eyJhbGciOiJub25lIn0.e30.hidden"}"#,
            "env = { API_TOKEN = 'hidden-0123456789abc' }",
            "//a.test/:_authToken=hidden-0123456789abc\nregistry=https://me:hidden@a.test/",
            "<password>hidden, !</password>",
        ] {
            assert!(!redact(text).contains("hidden"), "{}", redact(text));
        }
        for text in [
            "env_key = \"AZURE_OPENAI_API_KEY\"\nmodel_max_output_tokens = 4096",
            r#"{"last_refresh": "2026-01-01T00:00:00Z", "apiKey": "{env:KEY}", "askPassword": true}"#,
            "{\"url\":\"https://a.test\",\"mail\":\"me@a.test\"}",
            "<password>${env.PASSWORD}</password>",
        ] {
            assert_eq!(redact(text), text);
        }
    }
}
