//! Taint that the kernel has yet to learn of: a session's model has read something that the kernel
//! did not see, which the protocol calls a `Gap`.
//!
//! The kernel may be unreachable at that moment, so the hook leaves a note, and reports it with the
//! session's next request.

use std::collections::BTreeSet;

use firewall_base::error::Result;
use firewall_protocol::rpc::Gap;
use firewall_wire::json::Json;

use super::folders::Folders;
use super::transcript::Unread;
use super::{session, session_notes};
use crate::adapter::event::{Event, Stage};

const GAPS: [Gap; 2] = [Gap::Fork, Gap::UnscreenedOutput];
/// A session that names more parents than this counts as a fork of an unknown one.
const MAX_PARENTS: usize = 64;

/// What the kernel must be told before it decides a session's next call.
#[derive(Default)]
pub(super) struct Pending {
    pub gaps: BTreeSet<Gap>,
    /// With `Gap::Fork`: the sessions that it comes from, or none if they are not all known.
    pub parents: Vec<String>,
    pub unread: Unread,
    /// The notes that this was made from.
    notes: Vec<String>,
}

/// Records the taint that this event causes, if any. `has_failed` says that the hook could not
/// finish checking it.
pub fn record(event: &Event, has_failed: bool) -> Result<()> {
    let gap = match event.stage {
        Stage::SessionStart if says_it_is_a_fork(event) => Gap::Fork,
        _ if has_failed && event.output_may_bypass_hook() => Gap::UnscreenedOutput,
        _ => return Ok(()),
    };
    session_notes::write(&note(&session::id(event, &Folders::of(event)?), gap), "")
}

impl Pending {
    pub fn load(event: &Event, session: &str) -> Self {
        let mut gaps = recorded(session);
        let notes = gaps.iter().map(|gap| note(session, *gap)).collect();
        let unread =
            Unread::of(event, session, session_notes::written_at(&note(session, Gap::Fork)));
        // A parent that has made no call since it was forked has not inherited anything yet.
        let inherited = BTreeSet::from_iter(unread.parents.iter().flat_map(|it| recorded(it)));
        let knows_parents = !unread.has_unknown_parent
            && !inherited.contains(&Gap::Fork)
            && unread.parents.len() <= MAX_PARENTS;
        let is_fork =
            says_it_is_a_fork(event) || unread.has_unknown_parent || !unread.parents.is_empty();
        gaps.extend(inherited);
        gaps.extend(is_fork.then_some(Gap::Fork));
        gaps.extend(unread.is_incomplete.then_some(Gap::UnscreenedOutput));
        let parents = unread.parents.iter().filter(|_| knows_parents).cloned().collect();
        Self { gaps, parents, unread, notes }
    }

    /// Call this once the kernel has been told.
    pub fn clear(self) {
        self.notes.iter().for_each(|note| session_notes::remove(note));
        self.unread.mark_as_read();
    }
}

fn says_it_is_a_fork(event: &Event) -> bool {
    event.fields().get("source").and_then(Json::as_str) == Some("fork")
}

fn recorded(session: &str) -> BTreeSet<Gap> {
    GAPS.into_iter()
        .filter(|gap| session_notes::written_at(&note(session, *gap)).is_some())
        .collect()
}

fn note(session: &str, gap: Gap) -> String {
    format!("{}-{session}", gap.as_str_name())
}
