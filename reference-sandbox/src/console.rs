//! Messages for the user. Standard output belongs to the command, so they go to standard error.

use std::fmt::Display;
use std::io::{self, Write};

use crate::error::Error;

pub fn error(error: &Error) {
    line("error", &error.cause);
    if let Some(hint) = &error.hint {
        line("hint", hint);
    }
}

pub fn warning(text: impl Display) {
    line("warning", &text.to_string());
}

fn line(level: &str, text: &str) {
    let line = format!("mcpeval-sandbox: {level}: {}\n", printable(text));
    // With standard error gone there is nobody left to tell.
    let _ = io::stderr().write_all(line.as_bytes());
}

/// Spells out control and invisible characters, so that a file name cannot drive the terminal.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\\' | '\'' | '"' => shown.push(character),
            _ => shown.extend(character.escape_debug()),
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::printable;

    #[test]
    fn control_characters_are_spelled_out_and_letters_are_not() {
        assert_eq!(printable("é'\x1b[2J\n\u{202e}"), r"é'\u{1b}[2J\n\u{202e}");
    }
}
