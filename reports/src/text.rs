//! Sanitizes and shortens untrusted text from a target or a user.

/// One line, in which every control or direction-changing character is written out.
pub fn sanitize(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        let steers = matches!(
            c,
            '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
        );
        let hidden = matches!(c, '\u{feff}' | '\u{e0000}'..='\u{e007f}');
        let outside_xml = matches!(c, '\u{fffe}' | '\u{ffff}');
        if c.is_control() || steers || hidden || outside_xml {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// Likewise, but line breaks stay.
pub fn sanitize_lines(text: &str) -> String {
    Vec::from_iter(text.split('\n').map(sanitize)).join("\n")
}

/// "1 case", "2 cases".
pub fn cases(count: usize) -> String {
    format!("{count} {}", if count == 1 { "case" } else { "cases" })
}

pub(crate) fn joined<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(", ")
}

/// At most `limit` characters, and an ellipsis if there were more.
pub fn clip(text: &str, limit: usize) -> String {
    let mut rest = text.chars();
    let mut clipped: String = rest.by_ref().take(limit).collect();
    clipped.extend(rest.next().map(|_| '…'));
    clipped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_and_line_breaks_become_text() {
        assert_eq!(sanitize("a\x1b[2J\n\u{9b}\u{202e}é"), r"a\u{1b}[2J\n\u{9b}\u{202e}é");
    }

    #[test]
    fn clipping_counts_characters() {
        assert_eq!([clip("ééé", 3), clip("éééé", 3)], ["ééé", "ééé…"]);
    }
}
