//! `${NAME}` in a server's settings, so that a secret need not be written there.

use firewall_base::error::{Error, Result};

/// Fills in `${NAME}`, `${env:NAME}` and `${NAME:-DEFAULT}`. A value is not read for more of them.
pub fn expand(text: &str) -> Result<String> {
    expand_with(text, |name| std::env::var(name).ok())
}

fn expand_with(text: &str, value_of: impl Fn(&str) -> Option<String>) -> Result<String> {
    let (mut expanded, mut rest) = (String::new(), text);
    while let Some((before, (inside, after))) =
        rest.split_once("${").and_then(|(before, open)| Some((before, open.split_once('}')?)))
    {
        let (name, default) =
            inside.split_once(":-").map_or((inside, None), |(name, it)| (name, Some(it)));
        let name = if name == "userHome" { "HOME" } else { name.trim_start_matches("env:") };
        let is_name = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        expanded += before;
        if is_name {
            let value = value_of(name).filter(|value| !value.is_empty() || default.is_none());
            expanded += &value.or(default.map(str::to_owned)).ok_or_else(|| {
                Error::new(format!("the variable `{name}` is not set"))
                    .hint(format!("set it, or give a default: ${{{name}:-VALUE}}"))
            })?;
        } else if name.starts_with("input:") {
            return Err(Error::new(format!("only an editor can ask for `{name}`"))
                .hint("use a variable instead: ${NAME}"));
        } else {
            // Such as `${1}` or `${x%.*}`, in a script for a shell.
            expanded += &format!("${{{inside}}}");
        }
        rest = after;
    }
    Ok(expanded + rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_filled_in_once_and_a_missing_one_is_an_error() {
        let expand = |text| expand_with(text, |name| (name == "A").then(|| "${B}".into()));
        assert_eq!(expand("${A} ${env:A} ${B:-x} ${1} $A ${").unwrap(), "${B} ${B} x ${1} $A ${");
        assert!(expand("${B}").is_err() && expand("${input:key}").is_err());
    }
}
