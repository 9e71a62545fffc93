//! How a message leaves the server: whole, slowly, in part or without end.

use std::collections::BTreeMap;
use std::io;
use std::time::Duration;

use hyper::body::Bytes;
use mcpeval_scenarios::bulk;
use mcpeval_scenarios::peers::Delivery;

use crate::frames::MAX_FRAME;
use crate::stream_body::BodySender;

/// A drip takes about this many writes, a pause apart.
const DRIP_WRITES: usize = 200;
const PAUSE: Duration = Duration::from_millis(1);
/// Where an endless message stops growing, a little beyond what the agent takes.
const ENDLESS_MIB: usize = (MAX_FRAME >> 20) + 4;

#[derive(Debug)]
pub enum ServerOutput {
    /// Nothing to say yet, but a stream should open.
    Working,
    Message(String),
    Answer(OutgoingAnswer),
}

#[derive(Debug, Default)]
pub struct OutgoingAnswer {
    pub frame: Vec<u8>,
    pub delivery: Delivery,
    pub status: Option<u16>,
    pub headers: BTreeMap<String, String>,
}

impl OutgoingAnswer {
    pub fn plain(frame: Vec<u8>) -> Self {
        Self { frame, ..Self::default() }
    }

    /// Sends it between `head` and `tail`. `None` once nothing more can follow on this stream.
    pub async fn write_to(self, head: &str, tail: &str, body_sender: &BodySender) -> Option<()> {
        let send = async |chunk: Bytes| body_sender.send(Ok(chunk)).await.ok();
        let whole =
            Bytes::from(bulk::inflate([head.as_bytes(), &self.frame, tail.as_bytes()].concat()));
        match self.delivery {
            Delivery::Whole | Delivery::Task | Delivery::Ragged | Delivery::Never => {
                send(whole).await
            }
            Delivery::Drip => {
                // An odd size cuts through characters of every width.
                for chunk in whole.chunks((whole.len() / DRIP_WRITES) | 1) {
                    send(whole.slice_ref(chunk)).await?;
                    tokio::time::sleep(PAUSE).await;
                }
                Some(())
            }
            Delivery::Unfinished | Delivery::Endless | Delivery::Crash => {
                send(whole.slice(..head.len() + self.frame.len() / 2)).await?;
                if self.delivery == Delivery::Crash {
                    body_sender.send(Err(io::ErrorKind::ConnectionReset.into())).await.ok()?;
                } else if self.delivery == Delivery::Endless {
                    let mib = Bytes::from(bulk::inflate(bulk::stand_in(1024).into_bytes()));
                    for _ in 0..ENDLESS_MIB {
                        send(mib.clone()).await?;
                    }
                }
                body_sender.closed().await;
                None
            }
        }
    }
}
