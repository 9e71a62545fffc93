//! Finds the calls of a coding agent that would write the screen's edits over the real text.

use std::io::Read;
use std::path::Path;

use memchr::memmem;

use super::hearing::Hearing;
use crate::caller::Caller;
use crate::error::Result;
use crate::screen::marker::tags_in;
use crate::screen::{self, Rules};
use crate::shell::history::Fact;
use crate::shell::{Conduct, open_regular};
use crate::wire::MAX_CLIENT_FRAME;
use crate::wire::message::Call;

impl Hearing {
    /// Whether the call holds a marker that none of its files has already, or replaces a whole file
    /// and leaves out text that the screen keeps from the session.
    pub(super) fn would_write_back(
        &self,
        call: &Call,
        conduct: &Conduct,
        session: &Caller,
        rules: Rules,
    ) -> Result<bool> {
        let mut tags = tags_in(call.text().as_bytes());
        for path in conduct.writes.iter().chain(&conduct.reads) {
            if !tags.is_empty() {
                tags = &tags - &tags_in(&content(path));
            }
        }
        if !tags.is_empty() {
            return Ok(true);
        }
        if conduct.replaced.is_empty()
            || !self.court.transact(|books| books.remembers(session, &Fact::SawEdit))?
        {
            return Ok(false);
        }
        Ok(conduct.replaced.iter().any(|(path, text)| {
            let old = content(path);
            screen::edited_parts(&old, rules)
                .any(|part| memmem::find(text.as_bytes(), part).is_none())
        }))
    }
}

/// As much of a regular file as a tool could have shown. Nothing for any other.
fn content(path: &Path) -> Vec<u8> {
    let mut bytes = Vec::new();
    if let Some(file) = open_regular(path) {
        let _ = file.take(MAX_CLIENT_FRAME as u64).read_to_end(&mut bytes);
    }
    bytes
}
