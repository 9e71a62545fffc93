//! Finds the calls of a coding agent that would write the screen's edits over the real text.

use std::io::Read;
use std::path::Path;

use firewall_detect::screen::edited_parts;
use firewall_detect::screen::marker::tags_in;
use firewall_kernel::analyser::messages::WriteBackCheck;
use firewall_shell::{Analysis, open_regular};
use firewall_wire::MAX_CLIENT_FRAME;
use firewall_wire::message::Call;
use memchr::memmem;

/// Whether the call holds a marker that none of its files has already, or replaces a whole file and
/// leaves out text that the screen keeps from the session.
pub fn finds(call: &Call, analysis: &Analysis, check: &WriteBackCheck) -> bool {
    let mut tags = tags_in(call.text().as_bytes());
    for path in analysis.writes.iter().chain(&analysis.reads) {
        if !tags.is_empty() {
            tags = &tags - &tags_in(&content(path));
        }
    }
    let drops_screened_text = |path: &Path, text: &str| {
        let old = content(path);
        edited_parts(&old, check.rules).any(|part| memmem::find(text.as_bytes(), part).is_none())
    };
    !tags.is_empty()
        || check.saw_edit
            && analysis.replaced.iter().any(|(path, text)| drops_screened_text(path, text))
}

/// As much of a regular file as a tool could have shown. Nothing for any other.
fn content(path: &Path) -> Vec<u8> {
    let mut bytes = Vec::new();
    if let Some(file) = open_regular(path) {
        let _ = file.take(MAX_CLIENT_FRAME as u64).read_to_end(&mut bytes);
    }
    bytes
}
