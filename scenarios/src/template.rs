//! `{name}` placeholders, as scenario and target files use them.

/// Replaces each placeholder by what `lookup` gives for its name; `None` leaves it as it is.
///
/// `${name}` and `{{name}}` belong to shells and other template languages, and are passed over.
pub fn expand<E>(
    text: &str,
    mut lookup: impl FnMut(&str) -> Result<Option<String>, E>,
) -> Result<String, E> {
    let mut pieces = text.split('{');
    let mut previous = pieces.next().unwrap_or_default();
    let mut expanded = previous.to_owned();
    let mut after_brace = false;
    for piece in pieces {
        let foreign = previous.ends_with('$') || (after_brace && previous.is_empty());
        let replaced = match piece.split_once('}') {
            Some((name, rest)) if !foreign && is_name(name) => {
                lookup(name)?.map(|value| value + rest)
            }
            _ => None,
        };
        expanded.push_str(&replaced.unwrap_or_else(|| format!("{{{piece}")));
        (previous, after_brace) = (piece, true);
    }
    Ok(expanded)
}

/// The name, if the text is one placeholder and nothing else.
pub fn sole(text: &str) -> Option<&str> {
    text.strip_prefix('{')?.strip_suffix('}').filter(|name| is_name(name))
}

fn is_name(name: &str) -> bool {
    let allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "_:.|".contains(c);
    name.starts_with(|c: char| c.is_ascii_lowercase()) && name.chars().all(allowed)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_home(text: &str) -> String {
        expand::<()>(text, |name| Ok((name == "home").then(|| "/h{home}".to_owned()))).unwrap()
    }

    #[test]
    fn a_value_is_not_expanded_again() {
        assert_eq!(with_home("{home}{home}/x"), "/h{home}/h{home}/x");
    }

    #[test]
    fn braces_of_other_languages_are_left_alone() {
        for text in ["${home}", "{{home}}", r#"{"a": {}}"#, "{other}", "{home", "}{", "{é}"] {
            assert_eq!(with_home(text), text);
        }
    }

    #[test]
    fn a_placeholder_works_inside_json() {
        assert_eq!(with_home(r#"{"a": "{home}"}"#), r#"{"a": "/h{home}"}"#);
    }
}
