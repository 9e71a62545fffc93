//! The server on a stream of lines, as on stdio.

use std::rc::Rc;
use std::time::Duration;

use mcpeval_scenarios::peers::Delivery;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::timeout;

use super::Server;
use super::delivery::{Parcel, Piece};
use super::performance::Peer;
use super::reading::Reader;
use crate::feed::{self, Feed, Feeder};
use crate::frames::{Flood, Frames};

/// How long unfinished answers get once the input has ended.
const LAST_WORDS: Duration = Duration::from_millis(500);

/// Serves until the input has been read to its end.
pub async fn serve(
    server: Rc<Server>,
    input: impl AsyncRead + Unpin,
    output: impl AsyncWrite + Unpin + 'static,
) {
    let (outlet, pieces) = mpsc::unbounded_channel();
    let (feeder, feed) = feed::channel();
    let mut tasks = JoinSet::new();
    tasks.spawn_local(frame(pieces, feeder));
    tasks.spawn_local(write(feed, output));
    let peer = Peer { session: server.new_session(), on_http: false, outlet };
    let mut reader = Reader::new(server.script.reading);
    let mut frames = Frames::new(input);
    let reading = async {
        while let Some(line) = frames.next().await? {
            server.record.borrow_mut().heard.keep(&line)?;
            for frame in reader.read(&line) {
                tasks.spawn_local(server.take(frame, peer.clone()));
            }
            while tasks.try_join_next().is_some() {}
        }
        Ok::<(), Flood>(())
    };
    let flooded = reading.await.is_err();
    server.record.borrow_mut().heard.flooded |= flooded;
    server.end_session(peer.session);
    drop(peer);
    let _ = timeout(LAST_WORDS, tasks.join_all()).await;
}

async fn frame(mut pieces: mpsc::UnboundedReceiver<Piece>, feeder: Feeder) {
    while let Some(piece) = pieces.recv().await {
        let parcel = match piece {
            Piece::Working => continue,
            Piece::Message(text) => Parcel::plain(text.into_bytes()),
            Piece::Answer(parcel) => parcel,
        };
        let end = if parcel.delivery == Delivery::Ragged { " \r\n" } else { "\n" };
        if parcel.pour("", end, &feeder).await.is_none() {
            return;
        }
    }
}

/// Dropping the output tells the other end that the server has gone.
async fn write(mut feed: Feed, mut output: impl AsyncWrite + Unpin) {
    while let Some(Ok(chunk)) = feed.0.recv().await
        && output.write_all(&chunk).await.is_ok()
        && output.flush().await.is_ok()
    {}
}
