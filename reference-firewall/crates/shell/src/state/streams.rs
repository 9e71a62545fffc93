//! The standard input and output of the command that is being walked, and its exit status.

use crate::syntax::MAX_CODE_BYTES;
use crate::text::{Text, text};

#[derive(Default)]
pub struct Streams {
    pub input: Text,
    /// What a pipe, a file or a substitution has received. `None` while output goes to the agent.
    pub captured: Option<Text>,
}

/// Whether a command would succeed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Succeeds,
    Unknown,
    /// It is a `cd` to a folder that is not there.
    FailedCd,
}

impl Streams {
    pub fn is_captured(&self) -> bool {
        self.captured.is_some()
    }

    /// Of output that grows too long, only the taint is kept.
    pub fn append(&mut self, text: &Text) {
        let Some(output) = &mut self.captured else { return };
        if output.len() + text.len() > MAX_CODE_BYTES {
            *output = text![output.derived(), text.derived()];
        } else {
            output.push(text);
        }
    }
}
