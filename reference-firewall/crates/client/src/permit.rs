//! What a ruling entitles an enforcer to do.

use std::time::Duration;

use bytes::Bytes;
use firewall_base::decision::Decision;
use firewall_base::error::Error;
use firewall_protocol::rpc::Ruling;
use firewall_wire::reply::{Amendment, Refusal};
use sha2::{Digest, Sha256};

/// Proof that the authenticated kernel allowed exactly this frame, and recorded that it did.
/// It cannot be cloned, so one decision dispatches one call.
pub struct Permit {
    frame: Bytes,
    record: u64,
    amendment: Option<Amendment>,
}

/// A call that waits for approval.
#[derive(Clone)]
pub struct Held {
    pub id: String,
    pub reason: String,
    pub(super) expires_in: Duration,
    pub(super) frame: Bytes,
}

pub enum Verdict {
    Go(Permit),
    Wait(Held),
    Stop(Refusal),
}

impl Permit {
    /// What the agent must be told, if the frame is not the one that it sent.
    pub fn amendment(&self) -> Option<&Amendment> {
        self.amendment.as_ref()
    }

    pub fn record(&self) -> u64 {
        self.record
    }

    pub fn into_frame(self) -> Bytes {
        self.frame
    }
}

impl Verdict {
    pub(super) fn of(ruling: Ruling, frame: Bytes) -> Self {
        let decision = Decision::from(ruling.decision());
        let Ruling { rule, reason, record, frame_sha256, rewritten_frame, changes, hold, .. } =
            ruling;
        if record == 0
            || (decision != Decision::Deny && frame_sha256 != Sha256::digest(&frame).as_slice())
        {
            return Self::Stop(undecided(&Error::new(
                "its answer was not a recorded decision on this call",
            )));
        }
        match (decision, hold) {
            (Decision::Allow | Decision::AllowWithConstraints, _) => {
                let amendment = Amendment { decision, rule, record, changes };
                let amendment = rewritten_frame.is_some().then_some(amendment);
                Self::Go(Permit { frame: rewritten_frame.unwrap_or(frame), record, amendment })
            }
            (Decision::RequireApproval, Some(hold)) => {
                let expires_in = Duration::from_millis(hold.expires_in_ms);
                Self::Wait(Held { id: hold.id, reason, expires_in, frame })
            }
            _ => Self::Stop(Refusal { decision, rule, record: Some(record), reason }),
        }
    }
}

pub fn undecided(error: &Error) -> Refusal {
    Refusal::unrecorded(format!(
        "The policy kernel gave no decision: {error}. Try again later, or tell the user."
    ))
}

#[cfg(test)]
mod tests {
    use firewall_protocol::rpc;

    use super::*;

    #[test]
    fn only_a_recorded_allowance_of_this_frame_is_a_permit() {
        let frame = Bytes::from_static(b"frame");
        let allowed = Ruling {
            decision: rpc::Decision::Allow.into(),
            record: 1,
            frame_sha256: Sha256::digest(&frame).to_vec(),
            ..Ruling::default()
        };
        assert!(matches!(Verdict::of(allowed.clone(), frame.clone()), Verdict::Go(_)));
        for wrong_answer in [
            Ruling::default(),
            Ruling { record: 0, ..allowed.clone() },
            Ruling { decision: 99, ..allowed.clone() },
            Ruling { decision: rpc::Decision::RequireApproval.into(), ..allowed.clone() },
            Ruling { frame_sha256: Sha256::digest(b"other").to_vec(), ..allowed.clone() },
        ] {
            assert!(matches!(Verdict::of(wrong_answer, frame.clone()), Verdict::Stop(_)));
        }
    }
}
