//! An approver's signed vote, and its check against the record that holds it.

use ed25519_dalek::VerifyingKey;
use firewall_protocol::caller::Approver;
use firewall_protocol::vote::statement;
use serde::{Deserialize, Serialize};

use crate::audit::{Entry, Event, is_signed};

/// An approver's answer, as the audit log keeps it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SignedVote {
    pub approver: Approver,
    /// Both in hex.
    pub key: String,
    pub signature: String,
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
