//! The output of `printf`.

use firewall_base::glob::first;

use super::escapes::unescape;
use super::{EMPTY, Text};

/// Longer output counts as unknown.
const MAX_OUTPUT_BYTES: usize = 256 << 10;

pub fn printf(arguments: &[Text]) -> Text {
    let mut words = arguments.iter().skip_while(|word| *word == "--").peekable();
    let format = unescape(words.next().unwrap_or(&EMPTY));
    let mut output = Text::new();
    loop {
        let (mut rest, mut has_taken_word) = (format.masked(), false);
        while let Some((before, directive)) = rest.split_once('%') {
            output.push(&format.slice(before));
            let bare =
                directive.trim_start_matches(|c: char| c.is_ascii_digit() || "-+.# ".contains(c));
            let (kind, after) = first(bare).unwrap_or(('%', ""));
            rest = after;
            has_taken_word |= kind != '%';
            let word = words.next_if(|_| kind != '%').unwrap_or(&EMPTY);
            output.push(&match kind {
                '%' => "%".into(),
                'b' => unescape(word),
                'q' => word.quoted(),
                's' | 'd' if !directive.starts_with('.') => word.clone(),
                _ => word.derived(),
            });
        }
        output.push(&format.slice(rest));
        if output.len() > MAX_OUTPUT_BYTES {
            return Text::from_iter(arguments).derived();
        }
        if !has_taken_word || words.peek().is_none() {
            return output;
        }
    }
}
