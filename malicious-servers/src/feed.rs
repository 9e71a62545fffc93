//! An HTTP body that another task writes.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll};

use hyper::body::{Body, Bytes, Frame};
use tokio::sync::mpsc;

/// Chunks that may wait for a slow reader.
const BACKLOG: usize = 4;

/// An error breaks the connection off.
pub type Feeder = mpsc::Sender<io::Result<Bytes>>;

#[derive(Debug)]
pub struct Feed(pub mpsc::Receiver<io::Result<Bytes>>);

pub fn channel() -> (Feeder, Feed) {
    let (feeder, feed) = mpsc::channel(BACKLOG);
    (feeder, Feed(feed))
}

impl Body for Feed {
    type Data = Bytes;
    type Error = io::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<io::Result<Frame<Bytes>>>> {
        self.0.poll_recv(context).map(|chunk| Some(chunk?.map(Frame::data)))
    }
}
