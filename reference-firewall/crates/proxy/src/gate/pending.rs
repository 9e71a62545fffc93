//! The requests that a server has yet to answer, and the retries that its answers have asked for.
//!
//! A retry keeps its call's approval, so an `input_required` result must be tied to that very call.
//! A call that has completed must not run again because another call got such a result.

use std::collections::{HashMap, VecDeque};

use firewall_wire::json::Json;
use firewall_wire::message::{Call, INPUT_RESPONSES, Id, IdKey, REQUEST_STATE};
use firewall_wire::method::Kind;
use firewall_wire::raw::RawObject;
use sha2::{Digest, Sha256};

use super::completion::CompletionTarget;
use super::write_back::CallFiles;

/// Above what a proxy lets be in flight, since an answer counts here until it is reviewed.
const MAX_UNANSWERED: usize = 2 * 65_536;
/// Beyond it the oldest is forgotten.
const MAX_REMEMBERED: usize = 1024;

type Hash = [u8; 32];

#[derive(Default)]
pub struct PendingRequests {
    unanswered: HashMap<IdKey, Unanswered>,
    /// The table overflowed, so no answer can be matched with certainty any more.
    has_lost_track: bool,
    retries: VecDeque<(Hash, InputRequired)>,
    cursors: VecDeque<Hash>,
}

struct Unanswered {
    count: usize,
    /// Absent for any other request, and when several have shared the id.
    request: Option<Request>,
}

pub enum Request {
    Call(SentCall),
    Completion(CompletionTarget),
}

pub struct SentCall {
    pub fingerprint: Hash,
    pub tool: Option<String>,
    pub files: CallFiles,
}

/// An `input_required` result.
pub struct InputRequired {
    state: Option<Hash>,
    keys: Vec<Hash>,
}

impl PendingRequests {
    pub fn insert(&mut self, id: &Id, request: Option<Request>) {
        if let Some(shared) = self.unanswered.get_mut(&id.key) {
            *shared = Unanswered { count: shared.count.saturating_add(1), request: None };
        } else if self.unanswered.len() < MAX_UNANSWERED {
            self.unanswered.insert(id.key.clone(), Unanswered { count: 1, request });
        } else {
            self.has_lost_track = true;
        }
    }

    /// Removes the request with this id, and returns it if the match is certain.
    pub fn remove(&mut self, id: &Id) -> Option<Request> {
        let Unanswered { count, request } = self.unanswered.remove(&id.key)?;
        if count > 1 {
            self.unanswered.insert(id.key.clone(), Unanswered { count: count - 1, request: None });
        }
        request.filter(|_| !self.has_lost_track)
    }

    pub fn allow_retry(&mut self, call: &SentCall, input_required: InputRequired) {
        push_bounded(&mut self.retries, (call.fingerprint, input_required));
    }

    /// Whether this is the retry that a server asked for. Each `input_required` result allows one
    /// retry.
    pub fn take_retry(&mut self, call: &Call, sent: &SentCall) -> bool {
        let (state, responses) = (call.param(REQUEST_STATE), call.param(INPUT_RESPONSES));
        let keys: Vec<Hash> = match (state, responses) {
            (None | Some(Json::String(_)), Some(Json::Object(all))) => {
                all.keys().map(hash).collect()
            }
            (Some(Json::String(_)), None) => Vec::new(),
            _ => return false,
        };
        let state = state.and_then(Json::as_str).map(hash);
        let position = self.retries.iter().position(|(fingerprint, input_required)| {
            *fingerprint == sent.fingerprint
                && input_required.state == state
                && keys.iter().all(|key| input_required.keys.contains(key))
        });
        position.and_then(|position| self.retries.remove(position)).is_some()
    }

    pub fn note_cursor(&mut self, cursor: &str) {
        push_bounded(&mut self.cursors, hash(cursor));
    }

    pub fn has_issued_cursor(&self, cursor: &str) -> bool {
        self.cursors.contains(&hash(cursor))
    }
}

impl SentCall {
    pub fn of(call: &Call) -> Self {
        let tool = (call.kind() == Kind::Tool).then(|| call.name().to_owned());
        Self { fingerprint: call.fingerprint(), tool, files: CallFiles::of(call) }
    }
}

impl InputRequired {
    pub fn in_result(result: &RawObject) -> Option<Self> {
        result.string("resultType").ok()?.filter(|kind| kind == "input_required")?;
        let requests = result.object("inputRequests").ok()?.unwrap_or_default();
        Some(Self {
            state: result.string(REQUEST_STATE).ok()?.map(hash),
            keys: requests.members().iter().map(|member| hash(&*member.key)).collect(),
        })
    }
}

pub fn push_bounded<T>(recent: &mut VecDeque<T>, item: T) {
    if recent.len() == MAX_REMEMBERED {
        recent.pop_front();
    }
    recent.push_back(item);
}

fn hash(text: impl AsRef<[u8]>) -> Hash {
    Sha256::digest(text).into()
}
