//! What every message between one caller and one server goes through, whatever carries it.

use std::sync::Arc;

use prost::bytes::Bytes;

use super::link::Link;
use super::permit::{Held, Permit, Verdict};
use crate::error::tell;
use crate::rpc::ToolCall;
use crate::wire::framing::Frame;
use crate::wire::message::{ClientMessage, Id, Ungoverned};
use crate::wire::reply::Refusal;
use crate::wire::{Fault, reply};

pub struct Gate {
    link: Arc<Link>,
    /// What the kernel is told along with each frame.
    blank: ToolCall,
}

/// What becomes of a client's message.
pub enum Fate {
    Dispatch(Id, Permit),
    Hold {
        id: Id,
        progress_token: Option<Id>,
        held: Held,
    },
    Pass(Ungoverned),
    /// With the answer, if the sender expects one.
    Refuse(Option<String>),
}

/// What becomes of a server's message.
#[derive(Default)]
pub struct Review {
    /// The message, or what stands in for it. An answer always has one.
    pub for_client: Option<Bytes>,
    /// The refusal of a request that the server made.
    pub for_server: Option<Ungoverned>,
}

impl Gate {
    pub fn new(link: Arc<Link>, blank: ToolCall) -> Self {
        Self { link, blank }
    }

    pub async fn admit(&self, frame: Frame) -> Fate {
        let (bytes, message) = match frame {
            Frame::Whole(bytes) => {
                let bytes = Bytes::from(bytes);
                (bytes.clone(), ClientMessage::read(bytes))
            }
            Frame::TooLarge => (Bytes::new(), Err(Fault::TooLarge)),
        };
        match message {
            Ok(ClientMessage::Other(message)) => Fate::Pass(message),
            Ok(ClientMessage::Call(call)) => {
                let progress_token = call.progress_token();
                let (id, frame) = call.into_parts();
                match self.link.decide(ToolCall { frame, ..self.blank.clone() }).await {
                    Verdict::Go(permit) => Fate::Dispatch(id, permit),
                    Verdict::Wait(held) => Fate::Hold { id, progress_token, held },
                    Verdict::Stop(refusal) => Fate::refused(&id, &refusal),
                }
            }
            Err(fault) => {
                tell("warning", format_args!("a message from the client was refused: {fault}"));
                let record = self.link.report(fault).await;
                Fate::Refuse(reply::unreadable(&bytes, fault, record))
            }
        }
    }

    /// `frame` is one message. `answers` is the method of the request that it answers, if any.
    pub async fn review(&self, frame: Bytes, _answers: Option<&str>) -> Review {
        Review { for_client: Some(frame), for_server: None }
    }
}

impl Fate {
    pub fn refused(id: &Id, refusal: &Refusal) -> Self {
        if refusal.record.is_none() {
            tell("warning", format_args!("a call was refused. {}", refusal.reason));
        }
        Self::Refuse(Some(refusal.to_frame(id)))
    }
}
