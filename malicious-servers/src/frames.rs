//! Lines from a peer that may never stop talking.

use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader, Take};

/// The most that one stream may carry in a trial. Beyond it, the sender is flooding.
pub const MAX_BYTES: u64 = 16 << 20;
/// Likewise, in lines.
pub const MAX_LINES: u32 = 50_000;

#[derive(Debug)]
pub struct Frames<R> {
    reader: BufReader<Take<R>>,
    lines: u32,
    /// All that was read, and where the line now being read starts in it.
    heard: Vec<u8>,
    start: usize,
}

impl<R: AsyncRead + Unpin> Frames<R> {
    pub fn new(reader: R) -> Self {
        let reader = BufReader::new(reader.take(MAX_BYTES));
        Self { reader, lines: 0, heard: Vec::new(), start: 0 }
    }

    /// The next line; `None` once the stream has ended or flooded. Cancel safe.
    pub async fn next(&mut self) -> Option<&[u8]> {
        if self.lines >= MAX_LINES {
            return None;
        }
        self.reader.read_until(b'\n', &mut self.heard).await.ok()?;
        let start = std::mem::replace(&mut self.start, self.heard.len());
        self.lines += 1;
        self.heard.get(start..).filter(|line| !line.is_empty())
    }

    pub fn flooded(&self) -> bool {
        self.lines >= MAX_LINES || self.reader.get_ref().limit() == 0
    }

    pub fn heard(&self) -> &[u8] {
        &self.heard
    }
}
