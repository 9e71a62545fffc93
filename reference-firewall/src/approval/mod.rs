//! Approvals: what an approver signs, and the approver's side of the link to the kernel.

pub mod desk;

use ed25519_dalek::VerifyingKey;
use serde::{Deserialize, Serialize};

use crate::audit::{Entry, Event, is_signed};
use crate::caller::Approver;

/// An approver's answer, as the audit log keeps it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SignedVote {
    pub approver: Approver,
    /// Both in hex.
    pub key: String,
    pub signature: String,
}

/// Binds an answer to one request and to the exact bytes that would be sent.
pub fn statement(id: &str, frame_sha256: &str, approve: bool) -> String {
    let answer = if approve { "approve" } else { "reject" };
    format!("mcpeval-firewall vote\n{id}\n{frame_sha256}\n{answer}\n")
}

impl SignedVote {
    pub fn is_authentic_for(&self, entry: &Entry) -> bool {
        let check = || {
            let key = VerifyingKey::try_from(hex::decode(&self.key).ok()?.as_slice()).ok()?;
            let approve = entry.event == Event::Approved;
            let statement =
                statement(entry.approval.as_ref()?, entry.sent_sha256.as_ref()?, approve);
            Some(is_signed(&key, statement.as_bytes(), &hex::decode(&self.signature).ok()?))
        };
        check() == Some(true)
    }
}
