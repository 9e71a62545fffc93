//! The id under which the kernel keeps a session's taint.

use firewall_protocol::caller::checked_name;
use firewall_wire::json::Json;
use sha2::{Digest, Sha256};

use super::folders::Folders;
use crate::adapter::event::{Event, SESSION_ID};

/// Room for a UUID. A longer id is replaced by its digest.
const MAX_ID_BYTES: usize = 40;

/// If the client sends no id, all sessions in a workspace count as one.
pub fn id(event: &Event, folders: &Folders) -> String {
    let id = event.fields().first(SESSION_ID);
    let workspace = folders.workspace(&folders.cwd).to_string_lossy();
    name(id.and_then(Json::as_str).filter(|id| !id.is_empty()).unwrap_or(&workspace))
}

/// The same, from the client's own id for a session.
pub fn name(id: &str) -> String {
    checked_name("session", id)
        .ok()
        .filter(|id| id.len() <= MAX_ID_BYTES)
        .unwrap_or_else(|| hex::encode(Sha256::digest(id)).chars().take(MAX_ID_BYTES).collect())
}
