//! Failures that end a command, and safe writing to the terminal.

use std::fmt::Display;
use std::io::Write;

use crate::invisible::is_hidden;

pub type Result<T> = std::result::Result<T, Error>;

/// A cause, and apart from it a likely fix.
#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
pub struct Error {
    cause: String,
    hint: Option<String>,
}

impl Error {
    pub fn new(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), hint: None }
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    pub fn or_hint(self, hint: impl Into<String>) -> Self {
        if self.hint.is_some() { self } else { self.hint(hint) }
    }

    /// Puts a place, such as a file name, directly before the cause.
    pub fn prefixed(mut self, place: impl Display) -> Self {
        self.cause = format!("{place}{}", self.cause);
        self
    }

    pub fn report(&self) {
        log_line("error", &self.cause);
        if let Some(hint) = &self.hint {
            log_line("hint", hint);
        }
    }
}

/// Says what was being done when a lower layer failed.
pub trait Context<T> {
    fn context(self, doing: impl Display) -> Result<T>;
}

impl<T, E: std::error::Error> Context<T> for std::result::Result<T, E> {
    fn context(self, doing: impl Display) -> Result<T> {
        self.map_err(|error| {
            // Transport errors say nothing useful until their innermost source.
            let mut root: &dyn std::error::Error = &error;
            while let Some(source) = root.source() {
                root = source;
            }
            Error::new(format!("{doing}: {root}"))
        })
    }
}

/// Logs one labelled line: through `tracing` if that has a subscriber, and otherwise as plain text on
/// stderr. A closed stderr is no reason to stop deciding.
pub fn log_line(label: &str, text: impl Display) {
    let text = printable(&text.to_string());
    match label {
        _ if !tracing::enabled!(tracing::Level::ERROR) => {
            let _ = std::io::stderr().write_all(format!("{label}: {text}\n").as_bytes());
        }
        "error" => tracing::error!(kind = label, "{text}"),
        "warning" => tracing::warn!(kind = label, "{text}"),
        _ => tracing::info!(kind = label, "{text}"),
    }
}

/// Escapes whatever could drive a terminal or hide from a reader.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if is_hidden(character) {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}
