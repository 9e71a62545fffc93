//! Newline-delimited frames, read in bounded memory.

use std::io;

use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};

const BUFFER_BYTES: usize = 64 << 10;

#[derive(Debug, PartialEq, Eq)]
pub enum Frame {
    /// Without its line feed.
    Whole(Vec<u8>),
    /// It was over the limit, and has been skipped.
    TooLarge,
}

pub struct Frames<R> {
    input: BufReader<R>,
    limit: usize,
}

impl<R: AsyncRead + Unpin> Frames<R> {
    pub fn new(input: R, limit: usize) -> Self {
        Self { input: BufReader::with_capacity(BUFFER_BYTES, input), limit }
    }

    /// The next frame that is not blank, or `None` at the end of input.
    pub async fn next(&mut self) -> io::Result<Option<Frame>> {
        loop {
            let mut line = self.read_line(self.limit + 1).await?;
            if line.is_empty() {
                return Ok(None);
            }
            line.pop_if(|byte| *byte == b'\n');
            if line.len() > self.limit {
                while line.last().is_some_and(|&byte| byte != b'\n') {
                    line = self.read_line(BUFFER_BYTES).await?;
                }
                return Ok(Some(Frame::TooLarge));
            }
            if !line.trim_ascii().is_empty() {
                return Ok(Some(Frame::Whole(line)));
            }
        }
    }

    async fn read_line(&mut self, most: usize) -> io::Result<Vec<u8>> {
        let mut line = Vec::new();
        (&mut self.input).take(most as u64).read_until(b'\n', &mut line).await?;
        Ok(line)
    }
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
}
