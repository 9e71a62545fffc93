//! What the kernel and an analyser say to each other: one JSON value to a line.
//!
//! The analyser opens with [`Ready`]. The kernel then sends one [`Query`] at a time, and answers a
//! [`Reply::NeedsHistory`] with a [`SessionHistory`].

use std::borrow::Cow;
use std::ffi::OsString;
use std::io::{self, BufRead, Write};
use std::ops::RangeInclusive;

use firewall_base::clock::Time;
use firewall_detect::screen::Rules;
use firewall_protocol::analysis::Findings;
use firewall_protocol::analysis::history::{FactDigest, History};
use firewall_protocol::analysis::places::{CodingLists, Folders};
use firewall_wire::MAX_CLIENT_FRAME;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// Room for the largest call with every character escaped once more.
const MAX_MESSAGE_BYTES: u64 = 3 * MAX_CLIENT_FRAME as u64;

#[derive(Serialize, Deserialize)]
pub enum Ready {
    Confined(ClosedFolders),
    /// The host does not allow it, for this reason.
    Unconfined(String),
}

/// The folders that lead to the keys. The analyser cannot open an entry that is added to one later.
#[derive(Default, Serialize, Deserialize)]
pub struct ClosedFolders {
    pub paths: Vec<OsString>,
    /// Seconds and nanoseconds just before they were listed, by the clock that stamps files.
    pub listed: (i64, i64),
}

#[derive(Serialize, Deserialize)]
pub struct Query<'a> {
    /// A `tools/call` request.
    pub frame: Cow<'a, str>,
    pub folders: Folders,
    /// Left out if they are those of the last query.
    pub lists: Option<Cow<'a, CodingLists>>,
    pub write_back: Option<WriteBackCheck>,
}

/// Asks whether the call would write the screen's edits over the real text.
#[derive(Serialize, Deserialize)]
pub struct WriteBackCheck {
    /// How the session's output is screened.
    pub rules: Rules,
    /// Whether the session has been shown edited text.
    pub saw_edit: bool,
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    NeedsHistory,
    Done(Report),
}

#[derive(Default, Serialize, Deserialize)]
pub struct Report {
    pub findings: Findings,
    pub facts: Vec<Learned>,
    pub writes_back: bool,
}

/// A fact for the session's history.
#[derive(Serialize, Deserialize)]
pub struct Learned {
    pub digest: FactDigest,
    pub time: Time,
    /// It tells who made a file, and so is kept even for a call that the user may refuse.
    pub is_provenance: bool,
}

/// A [`History`], in a form that JSON can hold.
#[derive(Serialize, Deserialize)]
pub struct SessionHistory(Vec<(FactDigest, Time)>, Vec<RangeInclusive<Time>>);

impl From<History> for SessionHistory {
    fn from(history: History) -> Self {
        Self(history.facts.into_iter().collect(), history.commands)
    }
}

impl From<SessionHistory> for History {
    fn from(SessionHistory(facts, commands): SessionHistory) -> Self {
        Self { facts: facts.into_iter().collect(), commands }
    }
}

pub fn send(mut output: impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    output.write_all(&line)?;
    output.flush()
}

pub fn receive<T: DeserializeOwned>(input: impl BufRead) -> io::Result<T> {
    let mut line = Vec::new();
    if input.take(MAX_MESSAGE_BYTES).read_until(b'\n', &mut line)? == 0 {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(serde_json::from_slice(&line)?)
}
