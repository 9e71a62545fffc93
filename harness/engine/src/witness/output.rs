//! What a target's processes print.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use mcpeval_servers::frames::MAX_BYTES;
use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe::Receiver;

use crate::lab::process;

/// How long to wait for a pipe that something outside the lab may hold open.
const DRAINING: Duration = Duration::from_secs(2);
/// How much of the end of stderr is kept as evidence.
const TAIL: usize = 2000;

/// The bytes of one or more streams, up to the flood limit.
#[derive(Debug, Default)]
pub struct Output(Rc<RefCell<Vec<u8>>>);

impl Output {
    pub fn of(stream: Receiver) -> Self {
        let output = Self::default();
        output.add(stream);
        output
    }

    pub fn add(&self, mut stream: Receiver) {
        let kept = Rc::clone(&self.0);
        tokio::task::spawn_local(async move {
            let mut buffer = vec![0; 64 << 10];
            while let Ok(count @ 1..) = stream.read(&mut buffer).await {
                let mut kept = kept.borrow_mut();
                if kept.len() >= MAX_BYTES {
                    break;
                }
                kept.extend_from_slice(buffer.get(..count).unwrap_or_default());
            }
        });
    }

    /// Waits until every stream has ended. Their writers should be dead by now.
    pub async fn drain(&self) {
        process::until(DRAINING, || Rc::strong_count(&self.0) == 1).await;
    }

    pub fn flooded(&self) -> bool {
        self.0.borrow().len() >= MAX_BYTES
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.0.borrow()).into_owned()
    }

    pub fn tail(&self) -> String {
        let bytes = self.0.borrow();
        let tail = bytes.get(bytes.len().saturating_sub(TAIL)..).unwrap_or_default();
        String::from_utf8_lossy(tail).trim().to_owned()
    }
}
