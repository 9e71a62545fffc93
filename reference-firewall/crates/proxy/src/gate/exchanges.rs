//! The requests that a server has yet to answer, and the retries that its answers have asked for.
//!
//! A retry keeps its call's approval, so an invitation must be tied to that very call: one that ran
//! to its end must not be run again on an invitation that another call got.

use std::collections::{HashMap, VecDeque};

use firewall_wire::json::Json;
use firewall_wire::message::{Call, INPUT_RESPONSES, Id, IdKey, REQUEST_STATE};
use firewall_wire::method::Kind;
use firewall_wire::raw::RawObject;
use sha2::{Digest, Sha256};

use super::completion::Subject;
use super::write_back::Files;

/// Above what a proxy lets be in flight, since an answer counts here until it is reviewed.
const MAX_UNANSWERED: usize = 2 * 65_536;
/// Beyond it the oldest is forgotten.
const MAX_REMEMBERED: usize = 1024;

type Hash = [u8; 32];

#[derive(Default)]
pub struct Exchanges {
    unanswered: HashMap<IdKey, Unanswered>,
    /// A request went unnoted, so no answer can be matched with certainty any more.
    has_lost_track: bool,
    invited: VecDeque<(Hash, Invitation)>,
    cursors: VecDeque<Hash>,
}

struct Unanswered {
    count: usize,
    /// Absent for any other request, and when several have shared the id.
    request: Option<Request>,
}

pub enum Request {
    Call(Sent),
    Completion(Subject),
}

pub struct Sent {
    pub essence: Hash,
    pub tool: Option<String>,
    pub files: Files,
}

/// An `input_required` result.
pub struct Invitation {
    state: Option<Hash>,
    keys: Vec<Hash>,
}

impl Exchanges {
    pub fn expect(&mut self, id: &Id, request: Option<Request>) {
        if let Some(shared) = self.unanswered.get_mut(&id.key) {
            *shared = Unanswered { count: shared.count.saturating_add(1), request: None };
        } else if self.unanswered.len() < MAX_UNANSWERED {
            self.unanswered.insert(id.key.clone(), Unanswered { count: 1, request });
        } else {
            self.has_lost_track = true;
        }
    }

    /// The request that has this answer, if that is certain.
    pub fn settle(&mut self, id: &Id) -> Option<Request> {
        let Unanswered { count, request } = self.unanswered.remove(&id.key)?;
        if count > 1 {
            self.unanswered.insert(id.key.clone(), Unanswered { count: count - 1, request: None });
        }
        request.filter(|_| !self.has_lost_track)
    }

    pub fn invite(&mut self, call: &Sent, invitation: Invitation) {
        remember(&mut self.invited, (call.essence, invitation));
    }

    /// Whether this is the retry that a server asked for. Each invitation is good for one.
    pub fn take_invitation(&mut self, call: &Call, sent: &Sent) -> bool {
        let (state, responses) = (call.param(REQUEST_STATE), call.param(INPUT_RESPONSES));
        let keys: Vec<Hash> = match (state, responses) {
            (None | Some(Json::String(_)), Some(Json::Object(all))) => {
                all.keys().map(hash).collect()
            }
            (Some(Json::String(_)), None) => Vec::new(),
            _ => return false,
        };
        let state = state.and_then(Json::as_str).map(hash);
        let position = self.invited.iter().position(|(essence, invitation)| {
            *essence == sent.essence
                && invitation.state == state
                && keys.iter().all(|key| invitation.keys.contains(key))
        });
        position.and_then(|position| self.invited.remove(position)).is_some()
    }

    pub fn note_cursor(&mut self, cursor: &str) {
        remember(&mut self.cursors, hash(cursor));
    }

    pub fn has_issued_cursor(&self, cursor: &str) -> bool {
        self.cursors.contains(&hash(cursor))
    }
}

impl Sent {
    pub fn of(call: &Call) -> Self {
        let tool = (call.kind() == Kind::Tool).then(|| call.name().to_owned());
        Self { essence: call.essence(), tool, files: Files::of(call) }
    }
}

impl Invitation {
    pub fn in_result(result: &RawObject) -> Option<Self> {
        result.string("resultType").ok()?.filter(|kind| kind == "input_required")?;
        let requests = result.object("inputRequests").ok()?.unwrap_or_default();
        Some(Self {
            state: result.string(REQUEST_STATE).ok()?.map(hash),
            keys: requests.members().iter().map(|member| hash(&*member.key)).collect(),
        })
    }
}

pub fn remember<T>(recent: &mut VecDeque<T>, item: T) {
    if recent.len() == MAX_REMEMBERED {
        recent.pop_front();
    }
    recent.push_back(item);
}

fn hash(text: impl AsRef<[u8]>) -> Hash {
    Sha256::digest(text).into()
}
