//! From client to server. Calls are decided side by side, and messages leave in the order they came.

use std::io;
use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};
use tokio::task::JoinHandle;
use tokio::time::MissedTickBehavior;

use super::client::{Awaited, Client, Lifetime, MAX_IN_FLIGHT};
use super::holds::{Holds, PROGRESS_INTERVAL};
use super::upstream::ServerInput;
use crate::enforcer::gate::{Fate, Gate};
use crate::wire::framing::{Frame, Frames};
use crate::wire::message::Role;
use crate::wire::{MAX_CLIENT_FRAME, reply};

/// The most bytes of messages held at once. Beyond it the client's input is not read.
const MAX_HELD_BYTES: usize = 2 * MAX_CLIENT_FRAME;

/// A message that has its place in line, while its fate is worked out.
pub struct Queued {
    fate: JoinHandle<Fate>,
    _room: OwnedSemaphorePermit,
}

/// Reads the client's input to its end.
pub async fn read(gate: Arc<Gate>, queue: mpsc::Sender<Queued>) {
    let mut frames = Frames::new(tokio::io::stdin(), MAX_CLIENT_FRAME);
    let held = Arc::new(Semaphore::new(MAX_HELD_BYTES));
    while let Ok(Some(frame)) = frames.next().await {
        let size = match &frame {
            Frame::Whole(bytes) => u32::try_from(bytes.len()).unwrap_or(u32::MAX),
            Frame::TooLarge => 0,
        };
        let Ok(room) = Arc::clone(&held).acquire_many_owned(size).await else { return };
        let Ok(place) = queue.reserve().await else { return };
        let gate = Arc::clone(&gate);
        place.send(Queued {
            fate: tokio::spawn(async move { gate.admit(frame).await }),
            _room: room,
        });
    }
}

/// Acts on each queued message in turn, and on each held call when its wait ends. Fails only when
/// the client can no longer be written to.
pub async fn carry_out(
    queue: &mut mpsc::Receiver<Queued>,
    holds: &mut Holds,
    server: &mut ServerInput,
    client: &Client,
) -> io::Result<()> {
    let mut progress = tokio::time::interval(PROGRESS_INTERVAL);
    progress.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        tokio::select! {
            queued = queue.recv() => {
                let Some(queued) = queued else { return Ok(()) };
                act(queued.fate.await?, holds, server, client).await?;
            }
            Some(ended) = holds.next() => {
                // A cancellation that has been read already must win.
                for _ in 0..queue.len() {
                    let Ok(queued) = queue.try_recv() else { break };
                    act(queued.fate.await?, holds, server, client).await?;
                }
                let fate = match holds.claim(ended) {
                    Some((id, Ok(permit))) => Fate::Dispatch(id, permit),
                    Some((id, Err(refusal))) => Fate::refused(&id, &refusal),
                    None => continue,
                };
                act(fate, holds, server, client).await?;
            }
            _ = progress.tick(), if !holds.is_empty() => holds.report_progress(client).await?,
        }
    }
}

async fn act(
    fate: Fate,
    holds: &mut Holds,
    server: &mut ServerInput,
    client: &Client,
) -> io::Result<()> {
    match fate {
        Fate::Dispatch(id, permit) => {
            let amendment = permit.amendment().cloned();
            let awaited = Awaited { id, lifetime: Lifetime::UntilAnswered, amendment };
            request(awaited, server.dispatch(permit), client).await
        }
        Fate::Hold { id, progress_token, held } => {
            holds.add(id, progress_token, held, client).await
        }
        Fate::Refuse(Some(answer)) => client.send(answer.as_bytes()).await,
        Fate::Refuse(None) => Ok(()),
        Fate::Pass(message) => {
            let (id, lifetime) = match message.role() {
                Role::Request(id) => (id.clone(), Lifetime::UntilAnswered),
                Role::Subscription(id) => (id.clone(), Lifetime::OpenEnded),
                Role::Cancellation(key) if holds.cancel(key) => return Ok(()),
                role => {
                    if let Role::Cancellation(key) = role {
                        client.settle(key);
                    }
                    // Nobody waits for an answer, so nobody is told of a failure.
                    let _ = server.pass(&message).await;
                    return Ok(());
                }
            };
            request(Awaited { id, lifetime, amendment: None }, server.pass(&message), client).await
        }
    }
}

/// Runs `write` once the answer is expected, or tells the client why none will come.
async fn request(
    awaited: Awaited,
    write: impl Future<Output = io::Result<()>>,
    client: &Client,
) -> io::Result<()> {
    let id = awaited.id.clone();
    let why = if !client.expect(awaited) {
        format!("The server has {MAX_IN_FLIGHT} requests unanswered, so this one was not sent.")
    } else if write.await.is_err() && client.settle(&id.key).is_some() {
        "The server is no longer reading requests.".into()
    } else {
        return Ok(());
    };
    client.send(reply::failure(&id, &why).as_bytes()).await
}
