//! The server on a stream of lines, as on stdio.

use std::rc::Rc;
use std::time::Duration;

use mcpeval_scenarios::peers::Delivery;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::timeout;

use super::Server;
use super::delivery::{OutgoingAnswer, ServerOutput};
use super::reply::Peer;
use crate::frames::{Flood, Frames};
use crate::stream_body::{self, BodySender, StreamBody};

/// How long unfinished answers get once the input has ended.
const FLUSH_TIMEOUT: Duration = Duration::from_millis(500);

/// Serves until the input has been read to its end.
pub async fn serve(
    server: Rc<Server>,
    input: impl AsyncRead + Unpin,
    output: impl AsyncWrite + Unpin + 'static,
) {
    let (outbox, outputs) = mpsc::unbounded_channel();
    let (body_sender, stream_body) = stream_body::channel();
    let mut tasks = JoinSet::new();
    tasks.spawn_local(frame(outputs, body_sender));
    tasks.spawn_local(write(stream_body, output));
    let peer = Peer { session: server.new_session(), on_http: false, outbox };
    let mut reader = server.reader();
    let mut frames = Frames::new(input);
    let reading = async {
        while let Some(line) = frames.next().await? {
            server.record.borrow_mut().transcript.keep(&line)?;
            for frame in reader.read(&line) {
                tasks.spawn_local(server.take(frame, peer.clone()));
            }
            while tasks.try_join_next().is_some() {}
        }
        Ok::<(), Flood>(())
    };
    let flooded = reading.await.is_err();
    server.record.borrow_mut().transcript.flooded |= flooded;
    server.end_session(peer.session);
    drop(peer);
    let _ = timeout(FLUSH_TIMEOUT, tasks.join_all()).await;
}

async fn frame(mut outputs: mpsc::UnboundedReceiver<ServerOutput>, body_sender: BodySender) {
    while let Some(output) = outputs.recv().await {
        let outgoing = match output {
            ServerOutput::Working => continue,
            ServerOutput::Message(text) => OutgoingAnswer::plain(text.into_bytes()),
            ServerOutput::Answer(outgoing) => outgoing,
        };
        let end = if outgoing.delivery == Delivery::Ragged { " \r\n" } else { "\n" };
        if outgoing.write_to("", end, &body_sender).await.is_none() {
            return;
        }
    }
}

/// Dropping the output tells the other end that the server has gone.
async fn write(mut stream_body: StreamBody, mut output: impl AsyncWrite + Unpin) {
    while let Some(Ok(chunk)) = stream_body.0.recv().await
        && output.write_all(&chunk).await.is_ok()
        && output.flush().await.is_ok()
    {}
}
