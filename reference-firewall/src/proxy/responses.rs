//! From server to client. Messages pass unchanged, but a server answers only what it was asked.

use std::borrow::Cow;
use std::io;

use tokio::process::ChildStdout;

use super::client::{Awaited, Client};
use crate::error::tell;
use crate::wire::framing::{Frame, Frames};
use crate::wire::message::{Envelope, Id};
use crate::wire::{MAX_SERVER_FRAME, reply};

/// A server that floods its output with rubbish must not also flood the log.
const MAX_WARNINGS: usize = 20;

/// Relays the server's output to its end. Fails only when the client can no longer be written to.
pub async fn relay(output: ChildStdout, client: &Client) -> io::Result<()> {
    let mut frames = Frames::new(output, MAX_SERVER_FRAME);
    let mut warnings = 0..MAX_WARNINGS;
    while let Ok(Some(frame)) = frames.next().await {
        let dropped = match frame {
            Frame::Whole(bytes) => forward(&bytes, client).await?,
            Frame::TooLarge => {
                // Which request it answered cannot be known without reading it.
                let why = format!(
                    "The server sent a message larger than {} MiB.",
                    MAX_SERVER_FRAME >> 20
                );
                client.fail_all(&why).await?;
                Some("is too large")
            }
        };
        if let Some(why) = dropped
            && warnings.next().is_some()
        {
            tell("warning", format_args!("dropped a line from the server that {why}"));
        }
    }
    Ok(())
}

/// Says why, if the frame was dropped.
async fn forward(frame: &[u8], client: &Client) -> io::Result<Option<&'static str>> {
    let text = String::from_utf8_lossy(frame);
    let Some(envelope) = Envelope::read(&text) else {
        return Ok(Some("is not one JSON-RPC message"));
    };
    let mut answered = None;
    if let (None, Some(raw)) = (envelope.method, envelope.id) {
        // Otherwise a server could tell the agent that a refused call had succeeded.
        answered = Id::read(raw).and_then(|id| client.settle(&id.key));
        if answered.is_none() {
            return Ok(Some("answers no request in flight"));
        }
    }
    if matches!(text, Cow::Owned(_)) || text.trim_end_matches('\r').contains('\r') {
        if let Some(Awaited { id, .. }) = answered {
            client
                .send(
                    reply::failure(&id, "The server's answer was not one line of UTF-8.")
                        .as_bytes(),
                )
                .await?;
        }
        return Ok(Some("is not one line of UTF-8"));
    }
    let amended = answered.and_then(|awaited| awaited.amendment?.added_to(&text));
    client.send(amended.as_ref().map_or(frame, String::as_bytes)).await?;
    Ok(None)
}
