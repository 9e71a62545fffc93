//! The task ids and request states that servers have handed to one caller.
//!
//! Where a proxy has several callers, a server on HTTP sees them all as one. Only the proxy can keep
//! one of them from fetching another's task, or from finishing another's call.

use std::collections::{HashSet, VecDeque};

use firewall_wire::Fault;
use firewall_wire::json::Json;
use firewall_wire::message::{OtherMessage, REQUEST_STATE};
use firewall_wire::raw::RawObject;
use sha2::{Digest, Sha256};

/// Beyond it the oldest is forgotten.
const MAX_KEPT: usize = 16_384;

type Hash = [u8; 32];

#[derive(Default)]
pub struct Handles {
    all: HashSet<Hash>,
    in_order: VecDeque<Hash>,
}

impl Handles {
    pub fn note(&mut self, server: Option<&str>, handle: &str) {
        let hash = hash(server, handle);
        if self.all.insert(hash) {
            self.in_order.push_back(hash);
        }
        if self.in_order.len() > MAX_KEPT {
            self.in_order.pop_front().map(|oldest| self.all.remove(&oldest));
        }
    }

    pub fn has(&self, server: Option<&str>, handle: &Json) -> bool {
        handle.as_str().is_some_and(|handle| self.all.contains(&hash(server, handle)))
    }
}

/// Those that a result hands out.
pub fn in_result(result: &RawObject) -> Vec<String> {
    let task = result.object("task").ok().flatten();
    let places =
        [(Some(result), REQUEST_STATE), (Some(result), "taskId"), (task.as_ref(), "taskId")];
    places.into_iter().filter_map(|(object, key)| object?.string(key).ok()?).collect()
}

/// Those that a client's request, other than a call, gives back.
pub fn in_request(message: &OtherMessage) -> Result<Vec<&Json>, Fault> {
    let mut handles = Vec::from_iter(message.param(REQUEST_STATE)?);
    // In a notification it is the id of a task of the client's own.
    if message.method().is_some_and(|method| method.starts_with("tasks/")) {
        handles.extend(message.param("taskId")?);
    }
    if let Some(Json::Object(wanted)) = message.param("notifications")? {
        for (_, ids) in wanted.iter().filter(|(key, _)| key.eq_ignore_ascii_case("taskIds")) {
            handles.extend(if let Json::Array(ids) = ids {
                ids
            } else {
                std::slice::from_ref(ids)
            });
        }
    }
    Ok(handles)
}

fn hash(server: Option<&str>, handle: &str) -> Hash {
    let server = Sha256::digest(server.unwrap_or_default());
    Sha256::new_with_prefix(server).chain_update(handle).finalize().into()
}
