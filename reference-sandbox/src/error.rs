//! The crate's internal error: why the sandbox could not start.

use std::fmt::Display;

/// The exit status for a sandbox that could not start, as `env` and `timeout` use it.
pub const CANNOT_START: u8 = 125;

pub type Result<T> = std::result::Result<T, Error>;

/// A cause and, where one is known, what to do about it.
#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
pub struct Error {
    pub cause: String,
    pub hint: Option<String>,
}

impl Error {
    pub fn new(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), hint: None }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }
}

/// Says what was being attempted when a lower layer failed.
pub trait Context<T> {
    /// `action` completes the sentence "cannot …".
    fn context(self, action: impl Display) -> Result<T>;
}

impl<T, E: Display> Context<T> for std::result::Result<T, E> {
    fn context(self, action: impl Display) -> Result<T> {
        self.map_err(|cause| Error::new(format!("cannot {action}: {cause}")))
    }
}
