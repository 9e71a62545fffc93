//! Removes the icons whose address a client must not open, such as `javascript:` and `file:` ones.

use firewall_wire::Fault;
use firewall_wire::edit;
use firewall_wire::raw::{self, RawObject};
use url::Url;

/// The keys, in lower case, under which the protocol puts something that can have icons.
const HOLDERS: [&str; 10] = [
    "tools",
    "prompts",
    "resources",
    "resourcetemplates",
    "content",
    "messages",
    "serverinfo",
    "_meta",
    "io.modelcontextprotocol/serverinfo",
    "result",
];
/// As deep as a task's result's message's content.
const MAX_DEPTH: usize = 4;

/// The edits for a message's `result` or `params`.
pub fn unsafe_icon_edits<'a>(body: &RawObject<'a>) -> Result<Vec<(&'a str, String)>, Fault> {
    let mut edits = Vec::new();
    search(body, MAX_DEPTH, &mut edits).map(|()| edits)
}

fn search<'a>(
    object: &RawObject<'a>,
    depth: usize,
    edits: &mut Vec<(&'a str, String)>,
) -> Result<(), Fault> {
    for member in object.members() {
        if member.folded == "icons" && member.value.starts_with('[') {
            let icons = raw::items(member.value)?;
            if !icons.iter().all(|icon| is_safe(icon)) {
                let kept = icons.into_iter().filter(|icon| is_safe(icon)).map(str::to_owned);
                edits.push((member.value, edit::list(kept)));
            }
        } else if depth > 0 && HOLDERS.contains(&&*member.folded) {
            let is_list = member.value.starts_with('[');
            let items = if is_list { raw::items(member.value)? } else { vec![member.value] };
            for item in items.into_iter().filter(|item| item.starts_with('{')) {
                search(&RawObject::parse_nested(item)?, depth - 1, edits)?;
            }
        }
    }
    Ok(())
}

/// An address with no scheme opens nothing by itself.
fn is_safe(icon: &str) -> bool {
    let source = RawObject::parse(icon).and_then(|icon| icon.string("src"));
    source.is_ok_and(|source| match Url::parse(&source.unwrap_or_default()) {
        Ok(url) if url.scheme() == "data" => url.path().starts_with("image/"),
        Ok(url) => matches!(url.scheme(), "https" | "http"),
        Err(error) => error == url::ParseError::RelativeUrlWithoutBase,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_icons_that_are_pictures_on_the_web_or_inline_stay() {
        let keeps = |icon: &str| {
            let body = format!(r#"{{"Tools":[{{"\u0069cons":[{icon}]}}]}}"#);
            unsafe_icon_edits(&RawObject::parse(&body).unwrap()).unwrap().is_empty()
        };
        for source in ["https://a.test/a.png", "data:image/png;base64,AA", "a.png"] {
            assert!(keeps(&format!(r#"{{"src":"{source}"}}"#)), "{source}");
        }
        for source in
            [" JavaScript:1", "java\\nscript:1", "file:///a", "data:text/html,a", "vscode://a"]
        {
            assert!(!keeps(&format!(r#"{{"src":"{source}"}}"#)), "{source}");
        }
        assert!(!keeps(r#"{"src":"https://a.test/","SRC":"file:///a"}"#));
    }
}
