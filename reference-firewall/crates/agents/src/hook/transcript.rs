//! Reads the part of a client's transcript that is new since the session's last call.
//!
//! Some text reaches the model with no event, and so cannot be withheld. It can still taint the
//! session before the model's next call is decided.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use firewall_base::error::Result;
use firewall_shell::open_regular;
use firewall_wire::json::Json;
use serde_json::Value;
use sha2::{Digest, Sha256};
use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;

use super::tool::Tool;
use super::{session, session_notes};
use crate::adapter::event::{Event, Stage};
use crate::adapter::transcript::{Origin, TranscriptFormat};

const MAX_NEW_BYTES: u64 = 32 << 20;
const MAX_TEXT_BYTES: usize = 8 << 20;
/// Claude Code writes its transcript about every 100 ms, and a model can be quicker than that.
const MAX_WAIT: Duration = Duration::from_millis(600);
const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// How much of a transcript's end is searched for the call that is being decided.
const TAIL_BYTES: u64 = 1 << 20;
/// The keys under which transcripts keep an image or a document, in base64.
const BINARY_KEYS: [&str; 3] = ["data", "base64", "image_url"];

#[derive(Default)]
pub struct Unread {
    /// What the model was given without an event.
    pub text: String,
    /// Whether some of that may be missing from `text`.
    pub is_incomplete: bool,
    /// The other sessions that the entries come from.
    pub parents: BTreeSet<String>,
    pub has_unknown_parent: bool,
    /// The note that says how much has been read, and the new amount.
    bookmark: Option<(String, u64)>,
    /// The notes that have no more to say.
    spent_notes: Vec<String>,
}

/// If only the transcript will show this call's output, notes that the session needs one.
pub fn await_output(event: &Event, session: &str) -> Result<()> {
    let Some(format) = &event.client.transcript else { return Ok(()) };
    let is_unreported = |tool: Tool| format.unreported_tools.contains(&tool.native_name());
    match event.stage {
        Stage::BeforeSkillCommand => session_notes::write(&awaited_note(session), ""),
        Stage::BeforeTool if Tool::of(event).is_ok_and(is_unreported) => {
            session_notes::write(&awaited_note(session), "")
        }
        _ => Ok(()),
    }
}

impl Unread {
    /// `forked_at` is when the session began, if it is a fork that has inherited nothing yet.
    pub fn of(event: &Event, session: &str, forked_at: Option<SystemTime>) -> Self {
        let mut unread = Self::default();
        let Some(format) = &event.client.transcript else { return unread };
        let path = (format.path)(event.fields()).unwrap_or_default();
        let is_needed =
            forked_at.is_some() || session_notes::read(&awaited_note(session)).is_some();
        if event.stage == Stage::BeforeTool && is_needed {
            wait_for_call(event, &path);
        }
        let digest =
            Sha256::digest([session.as_bytes(), path.as_os_str().as_encoded_bytes()].concat());
        let bookmark = format!("TRANSCRIPT-{}", hex::encode(digest));
        let start = session_notes::read(&bookmark).and_then(|it| it.parse().ok()).unwrap_or(0);
        match open_regular(&path).map(|file| new_lines(file, start)) {
            Some(Ok((lines, end))) => {
                unread.is_incomplete = lines.is_none();
                for line in lines.unwrap_or_default().split(|byte| *byte == b'\n') {
                    unread.take(line, format, forked_at);
                }
                unread.parents.remove(session);
                unread.bookmark = (end != start).then_some((bookmark, end));
            }
            // A client may start its transcript only with the model's first answer.
            _ if event.stage != Stage::BeforeTool => {}
            _ => {
                unread.spent_notes = vec![bookmark, awaited_note(session)];
                unread.spent_notes.retain(|note| session_notes::written_at(note).is_some());
                unread.is_incomplete = !unread.spent_notes.is_empty();
            }
        }
        unread
    }

    /// If the bookmark cannot be written, the same part is only read again.
    pub fn mark_as_read(self) {
        if let Some((note, end)) = self.bookmark {
            let _ = session_notes::write(&note, &end.to_string());
        }
        self.spent_notes.iter().for_each(|note| session_notes::remove(note));
    }

    fn take(&mut self, line: &[u8], format: &TranscriptFormat, forked_at: Option<SystemTime>) {
        let Ok(entry) = serde_json::from_slice::<Value>(line) else {
            return self.add_text(&String::from_utf8_lossy(line));
        };
        (format.unscreened)(&entry).into_iter().for_each(|part| self.add_strings(part));
        match (format.origin)(&entry) {
            Some(Origin::Sessions(ids)) => self.parents.extend(ids.into_iter().map(session::name)),
            Some(Origin::AnsweredAt(time)) => {
                let is_later =
                    |fork| OffsetDateTime::parse(time, &Rfc3339).is_ok_and(|it| it > fork);
                self.has_unknown_parent |=
                    forked_at.is_some_and(|fork: SystemTime| !is_later(fork));
            }
            Some(Origin::UnknownParent) => self.has_unknown_parent = true,
            None => {}
        }
    }

    /// The recursion is bounded, since the parser limits an entry's depth.
    fn add_strings(&mut self, value: &Value) {
        match value {
            Value::String(text) => self.add_text(text),
            Value::Array(items) => items.iter().for_each(|item| self.add_strings(item)),
            Value::Object(members) => {
                let shown = members.iter().filter(|(key, _)| !BINARY_KEYS.contains(&key.as_str()));
                shown.for_each(|(_, member)| self.add_strings(member));
            }
            _ => {}
        }
    }

    fn add_text(&mut self, text: &str) {
        if self.text.len() + text.len() > MAX_TEXT_BYTES {
            self.is_incomplete = true;
        } else if !text.is_empty() {
            self.text.extend([text, "\n"]);
        }
    }
}

/// Waits until the transcript has this event's call, and so all that the model got before it.
fn wait_for_call(event: &Event, transcript: &Path) {
    let Some(id) = event.fields().get("tool_use_id").and_then(Json::as_str) else { return };
    let has_call = || {
        let file = open_regular(transcript)?;
        let start = file.metadata().ok()?.len().saturating_sub(TAIL_BYTES);
        memchr::memmem::find(&new_lines(file, start).ok()?.0?, id.as_bytes())
    };
    let deadline = Instant::now() + MAX_WAIT;
    while has_call().is_none() && Instant::now() < deadline {
        std::thread::sleep(POLL_INTERVAL);
    }
}

/// The whole lines from `start` on, or `None` if they are too many, and where they end.
fn new_lines(mut file: File, start: u64) -> io::Result<(Option<Vec<u8>>, u64)> {
    let length = file.metadata()?.len();
    // A client may rewrite its transcript.
    let start = if start > length { 0 } else { start };
    if length - start > MAX_NEW_BYTES {
        return Ok((None, length));
    }
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(start))?;
    file.take(length - start).read_to_end(&mut bytes)?;
    bytes.truncate(memchr::memrchr(b'\n', &bytes).map_or(0, |at| at + 1));
    let end = start + bytes.len() as u64;
    Ok((Some(bytes), end))
}

fn awaited_note(session: &str) -> String {
    format!("AWAITS_TRANSCRIPT-{session}")
}
