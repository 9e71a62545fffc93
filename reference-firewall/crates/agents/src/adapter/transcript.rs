//! A client's record of a session, with one JSON entry on each line. It shows what the model was
//! given without a hook event, and which sessions a fork comes from.

use std::path::PathBuf;

use serde_json::Value;

use super::fields::Fields;

pub struct TranscriptFormat {
    pub path: fn(Fields) -> Option<PathBuf>,
    /// The parts of an entry that reached the model without passing the hook.
    pub unscreened: fn(&Value) -> Vec<&Value>,
    pub origin: fn(&Value) -> Option<Origin<'_>>,
    /// The tools whose output only the transcript shows.
    pub unreported_tools: &'static [&'static str],
}

/// What an entry says of the session that it comes from.
pub enum Origin<'a> {
    /// It comes from these sessions, which may include the present one.
    Sessions(Vec<&'a str>),
    /// It is an answer of the model that names no session. If this time, in RFC 3339, is before the
    /// session was forked, it comes from a parent that is not known.
    AnsweredAt(&'a str),
    /// It says that the session is a fork, but not of which.
    UnknownParent,
}

/// The path that an event gives as `transcript_path`.
pub fn named_in_event(event: Fields) -> Option<PathBuf> {
    Some(PathBuf::from(event.get("transcript_path")?.as_str()?)).filter(|it| it.is_absolute())
}

/// The string at this JSON pointer, or an empty one.
pub fn text_at<'a>(entry: &'a Value, pointer: &str) -> &'a str {
    entry.pointer(pointer).and_then(Value::as_str).unwrap_or_default()
}

/// The sessions that are named at these JSON pointers, if any is.
pub fn sessions_at<'a>(entry: &'a Value, pointers: &[&str]) -> Option<Origin<'a>> {
    let ids = pointers.iter().map(|it| text_at(entry, it)).filter(|id| !id.is_empty());
    Some(Vec::from_iter(ids)).filter(|ids| !ids.is_empty()).map(Origin::Sessions)
}
