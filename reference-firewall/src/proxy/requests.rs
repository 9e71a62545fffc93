//! From client to server. Calls are decided side by side, and messages leave in the order they came.

use std::io;
use std::sync::Arc;

use prost::bytes::Bytes;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};
use tokio::task::JoinHandle;

use super::client::{Client, Lifetime, MAX_IN_FLIGHT};
use super::link::{Link, Permit};
use super::upstream::ServerInput;
use crate::error::tell;
use crate::wire::framing::{Frame, Frames};
use crate::wire::message::{ClientMessage, Id, Role, Ungoverned};
use crate::wire::{Fault, MAX_CLIENT_FRAME, reply};

/// The most bytes of messages held at once. Beyond it the client's input is not read.
const MAX_HELD_BYTES: usize = 2 * MAX_CLIENT_FRAME;

/// A message that has its place in line, while its fate is worked out.
pub struct Queued {
    fate: JoinHandle<Fate>,
    _room: OwnedSemaphorePermit,
}

enum Fate {
    Dispatch(Id, Permit),
    Pass(Ungoverned),
    /// With the answer, if the sender expects one.
    Refuse(Option<String>),
}

/// Reads the client's input to its end.
pub async fn read(link: Arc<Link>, queue: mpsc::Sender<Queued>) {
    let mut frames = Frames::new(tokio::io::stdin(), MAX_CLIENT_FRAME);
    let held = Arc::new(Semaphore::new(MAX_HELD_BYTES));
    while let Ok(Some(frame)) = frames.next().await {
        let size = match &frame {
            Frame::Whole(bytes) => u32::try_from(bytes.len()).unwrap_or(u32::MAX),
            Frame::TooLarge => 0,
        };
        let Ok(room) = Arc::clone(&held).acquire_many_owned(size).await else { return };
        let Ok(place) = queue.reserve().await else { return };
        place.send(Queued { fate: tokio::spawn(fate_of(frame, Arc::clone(&link))), _room: room });
    }
}

/// Acts on each queued message in turn. Fails only when the client can no longer be written to.
pub async fn carry_out(
    queue: &mut mpsc::Receiver<Queued>,
    server: &mut ServerInput,
    client: &Client,
) -> io::Result<()> {
    while let Some(queued) = queue.recv().await {
        let fate = queued.fate.await?;
        let request = match &fate {
            Fate::Dispatch(id, _) => Some((id, Lifetime::UntilAnswered)),
            Fate::Pass(message) => match message.role() {
                Role::Request(id) => Some((id, Lifetime::UntilAnswered)),
                Role::Subscription(id) => Some((id, Lifetime::OpenEnded)),
                Role::Cancellation(key) => {
                    client.settle(key);
                    None
                }
                Role::Notice => None,
            },
            Fate::Refuse(_) => None,
        };
        if let Some((id, lifetime)) = request
            && !client.expect(id, lifetime)
        {
            let why = format!(
                "The server has {MAX_IN_FLIGHT} requests unanswered, so this one was not sent."
            );
            client.send(reply::failure(id, &why).as_bytes()).await?;
            continue;
        }
        let request = request.map(|(id, _)| id.clone());
        let written = match fate {
            Fate::Dispatch(_, permit) => server.dispatch(permit).await,
            Fate::Pass(message) => server.pass(&message).await,
            Fate::Refuse(Some(answer)) => Ok(client.send(answer.as_bytes()).await?),
            Fate::Refuse(None) => Ok(()),
        };
        if let (Err(_), Some(id)) = (written, request)
            && client.settle(&id.key)
        {
            client
                .send(reply::failure(&id, "The server is no longer reading requests.").as_bytes())
                .await?;
        }
    }
    Ok(())
}

async fn fate_of(frame: Frame, link: Arc<Link>) -> Fate {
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
            let (id, frame) = call.into_parts();
            match link.decide(frame).await {
                Ok(permit) => Fate::Dispatch(id, permit),
                Err(refusal) => Fate::Refuse(Some(refusal.to_frame(&id))),
            }
        }
        Err(fault) => {
            tell("warning", format_args!("a message from the client was refused: {fault}"));
            let record = link.report(fault).await;
            Fate::Refuse(reply::unreadable(&bytes, fault, record))
        }
    }
}
