//! Admits or refuses each message from the client.

use bytes::Bytes;
use firewall_base::error::log_line;
use firewall_client::permit::{Held, Permit};
use firewall_wire::Fault;
use firewall_wire::compose::{self, INVALID_REQUEST};
use firewall_wire::message::{ClientMessage, Id, OtherMessage, Role};
use firewall_wire::reply::{self, Refusal};

use super::Gate;

/// What the proxy must do with a client's message.
pub enum Admission {
    /// Send this call.
    Dispatch(Id, Permit),
    /// Wait for this call to be approved.
    Hold { id: Id, progress_token: Option<Id>, held: Held },
    /// Send this message, which is not a call. It may be a replacement for the client's own.
    Pass(OtherMessage),
    /// Send nothing to the server. The client gets this answer, if it expects one.
    Refuse(Option<String>),
}

impl Gate {
    pub async fn admit(&self, frame: Bytes) -> Admission {
        self.admit_traced(frame, None).await
    }

    pub async fn admit_traced(&self, frame: Bytes, traceparent: Option<String>) -> Admission {
        let admission = match ClientMessage::read(frame.clone()) {
            Ok(ClientMessage::Call(call)) => Ok(self.admit_call(call, traceparent).await),
            Ok(ClientMessage::Other(message)) => self.admit_other(message).await,
            Err(fault) => Err(fault),
        };
        match admission {
            Ok(admission) => admission,
            Err(fault) => {
                let record = self.report_fault(fault).await;
                Admission::Refuse(reply::unreadable(&frame, fault, record))
            }
        }
    }

    /// Records a message that was too large to keep, and returns the answer to it.
    pub async fn refuse_oversize(&self, id: Option<&Id>) -> Bytes {
        let fault = Fault::TooLarge;
        self.report_fault(fault).await;
        compose::error(id, INVALID_REQUEST, &format!("The message was refused: {fault}."))
    }

    /// Returns the number of the audit record, if the kernel made one.
    async fn report_fault(&self, fault: Fault) -> Option<u64> {
        log_line("warning", format_args!("a message from the client was refused: {fault}"));
        self.link.report(fault).await
    }
}

impl Admission {
    pub fn refused(id: &Id, refusal: &Refusal) -> Self {
        if refusal.record.is_none() {
            log_line("warning", format_args!("a call was refused. {}", refusal.reason));
        }
        Self::Refuse(Some(refusal.to_frame(id)))
    }

    /// The id of the request that the server will have to answer, if there is one.
    pub(super) fn pending_id(&self) -> Option<&Id> {
        match self {
            Self::Dispatch(id, _) | Self::Hold { id, .. } => Some(id),
            Self::Pass(message) => match message.role() {
                Role::Request(id) | Role::Subscription(id) => Some(id),
                Role::OneWay | Role::Cancellation(_) => None,
            },
            Self::Refuse(_) => None,
        }
    }
}
