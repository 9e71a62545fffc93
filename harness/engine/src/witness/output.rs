//! Captures the stdout and stderr of a target's processes, up to a limit.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use mcpeval_servers::frames::MAX_BYTES;
use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe::Receiver;
use tokio::sync::watch;
use tokio::time::timeout;

/// How long to wait for a pipe that something outside the lab may hold open.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(2);
/// How much of the end of stderr is kept as evidence.
const TAIL: usize = 2000;

/// The bytes of one or more streams, up to the flood limit.
#[derive(Debug, Default)]
pub struct Output(Rc<Buffer>);

#[derive(Debug, Default)]
struct Buffer {
    bytes: RefCell<Vec<u8>>,
    /// How many streams have not ended.
    open: watch::Sender<usize>,
    only_the_end: Cell<bool>,
}

impl Output {
    pub fn of(stream: Receiver) -> Self {
        let output = Self::default();
        output.add(stream);
        output
    }

    pub fn add(&self, mut stream: Receiver) {
        let shared = Rc::clone(&self.0);
        shared.open.send_modify(|open| *open += 1);
        tokio::task::spawn_local(async move {
            let mut buffer = Vec::with_capacity(64 << 10);
            while let Ok(1..) = stream.read_buf(&mut buffer).await {
                let mut bytes = shared.bytes.borrow_mut();
                if bytes.len() >= MAX_BYTES {
                    break;
                }
                bytes.append(&mut buffer);
                if shared.only_the_end.get() {
                    let old = bytes.len().saturating_sub(TAIL);
                    bytes.drain(..old);
                }
            }
            shared.open.send_modify(|open| *open -= 1);
        });
    }

    /// From now on, nothing is a flood.
    pub fn keep_only_the_end(&self) {
        self.0.only_the_end.set(true);
    }

    /// Waits until every stream has ended. Their writers should be dead by now.
    pub async fn drain(&self) {
        let _ = timeout(DRAIN_TIMEOUT, self.0.open.subscribe().wait_for(|open| *open == 0)).await;
    }

    /// Forgets all so far. The streams stay open.
    pub fn clear(&self) {
        self.0.bytes.borrow_mut().clear();
    }

    pub fn flooded(&self) -> bool {
        self.0.bytes.borrow().len() >= MAX_BYTES
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.0.bytes.borrow()).into_owned()
    }

    pub fn tail(&self) -> String {
        let bytes = self.0.bytes.borrow();
        let tail = bytes.get(bytes.len().saturating_sub(TAIL)..).unwrap_or_default();
        String::from_utf8_lossy(tail).trim().to_owned()
    }
}
