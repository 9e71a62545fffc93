//! An HTTP body that another task writes.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll};

use hyper::body::{Body, Bytes, Frame};
use tokio::sync::mpsc;

/// Chunks that may wait for a slow reader.
const BACKLOG: usize = 4;

/// An error breaks the connection off.
pub type BodySender = mpsc::Sender<io::Result<Bytes>>;

#[derive(Debug)]
pub struct StreamBody(pub mpsc::Receiver<io::Result<Bytes>>);

pub fn channel() -> (BodySender, StreamBody) {
    let (body_sender, stream_body) = mpsc::channel(BACKLOG);
    (body_sender, StreamBody(stream_body))
}

impl Body for StreamBody {
    type Data = Bytes;
    type Error = io::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<io::Result<Frame<Bytes>>>> {
        self.0.poll_recv(context).map(|chunk| Some(chunk?.map(Frame::data)))
    }
}
