//! Newline-delimited frames, read in bounded memory.

use std::io;

use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};

use crate::oversize::EnvelopeScanner;

const BUFFER_BYTES: usize = 64 << 10;

#[derive(Debug, PartialEq, Eq)]
pub enum Frame {
    /// Without its line feed.
    Whole(Vec<u8>),
    /// The frame is over the limit. It may never end, so this is reported before the rest is
    /// skipped.
    TooLarge,
}

pub struct Frames<R> {
    input: BufReader<R>,
    limit: usize,
    in_oversize_frame: bool,
    /// The top level of the latest oversize frame, as far as it has been read.
    pub envelope: EnvelopeScanner,
}

impl<R: AsyncRead + Unpin> Frames<R> {
    pub fn new(input: R, limit: usize) -> Self {
        Self {
            input: BufReader::with_capacity(BUFFER_BYTES, input),
            limit,
            in_oversize_frame: false,
            envelope: EnvelopeScanner::default(),
        }
    }

    pub fn source(&self) -> &R {
        self.input.get_ref()
    }

    /// The next frame that is not blank, or `None` at the end of input.
    pub async fn next(&mut self) -> io::Result<Option<Frame>> {
        self.skip_oversize(usize::MAX).await?;
        loop {
            let mut line = self.read_line(self.limit + 1).await?;
            if line.is_empty() {
                return Ok(None);
            }
            line.pop_if(|byte| *byte == b'\n');
            if line.len() > self.limit {
                (self.in_oversize_frame, self.envelope) = (true, EnvelopeScanner::default());
                self.envelope.feed(&line);
                return Ok(Some(Frame::TooLarge));
            }
            if !line.trim_ascii().is_empty() {
                return Ok(Some(Frame::Whole(line)));
            }
        }
    }

    /// Skips the rest of a frame that was too large. False if it goes on beyond `max_bytes` bytes.
    pub async fn skip_oversize(&mut self, mut max_bytes: usize) -> io::Result<bool> {
        while self.in_oversize_frame && max_bytes > 0 {
            let part = self.read_line(BUFFER_BYTES).await?;
            self.in_oversize_frame = part.last().is_some_and(|&byte| byte != b'\n');
            self.envelope.feed(&part);
            max_bytes = max_bytes.saturating_sub(part.len());
        }
        Ok(!self.in_oversize_frame)
    }

    async fn read_line(&mut self, max_bytes: usize) -> io::Result<Vec<u8>> {
        let mut line = Vec::new();
        (&mut self.input).take(max_bytes as u64).read_until(b'\n', &mut line).await?;
        Ok(line)
    }
}

pub async fn write_line(output: &mut (impl AsyncWrite + Unpin), frame: &[u8]) -> io::Result<()> {
    // The receiver would see a second message, which the kernel has not decided on.
    if memchr::memchr(b'\n', frame).is_some() {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    output.write_all(frame).await?;
    output.write_all(b"\n").await?;
    output.flush().await
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn the_tail_of_an_oversize_frame_is_not_a_frame() {
        let mut frames = Frames::new(&b"1234\n\r\n12345tail\n12345\nend"[..], 4);
        let whole = |bytes: &[u8]| Some(Frame::Whole(bytes.to_vec()));
        for expected in
            [whole(b"1234"), Some(Frame::TooLarge), Some(Frame::TooLarge), whole(b"end"), None]
        {
            assert_eq!(frames.next().await.unwrap(), expected);
        }
    }

    #[tokio::test]
    async fn an_endless_frame_is_refused_before_it_ends() {
        let mut frames = Frames::new(tokio::io::repeat(b'x'), 4);
        assert_eq!(frames.next().await.unwrap(), Some(Frame::TooLarge));
        assert!(!frames.skip_oversize(1 << 20).await.unwrap());
    }
}
