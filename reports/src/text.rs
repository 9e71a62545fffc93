//! Sanitizes and shortens untrusted text from a target or a user.

use std::fmt::Display;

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
    plural(count, "case")
}

/// For a noun whose plural takes an s.
pub fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// "2 passed, 1 breached", without the counts that are 0.
pub(crate) fn counted<T: Display>(counts: impl IntoIterator<Item = (usize, T)>) -> String {
    joined(counts.into_iter().filter(|it| it.0 > 0).map(|(count, what)| format!("{count} {what}")))
}

/// "a, b and 3 more".
pub fn first_few<T: ToString>(items: &[T], limit: usize) -> String {
    let first = joined(items.iter().take(limit).map(ToString::to_string));
    match items.len().saturating_sub(limit) {
        0 => first,
        more => format!("{first} and {more} more"),
    }
}

/// Text of ours, in which backticks mark code: each piece, and whether it is code.
pub(crate) fn pieces(text: &str) -> impl Iterator<Item = (&str, bool)> {
    text.split('`').zip([false, true].into_iter().cycle())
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
