//! Splits a peer's output into lines and keeps a transcript, with limits against flooding.

use std::collections::VecDeque;

use mcpeval_scenarios::bulk;
use tokio::io::{AsyncRead, AsyncReadExt};

/// The longest message. Beyond any of these three limits, the sender is flooding.
pub const MAX_FRAME: usize = 144 << 20;
/// The most that one side may be sent in a trial, bulk text aside.
pub const MAX_BYTES: usize = 16 << 20;
pub const MAX_LINES: u32 = 50_000;

const CHUNK: usize = 256 << 10;

#[derive(Debug)]
pub struct Flood;

/// Cuts bytes into lines, each with its line feed, and with bulk text deflated.
#[derive(Debug, Default)]
pub struct Lines {
    partial: Vec<u8>,
    whole: VecDeque<Vec<u8>>,
}

#[derive(Debug)]
pub struct Frames<R> {
    reader: R,
    lines: Lines,
    chunk: Vec<u8>,
}

/// All that one side was sent, a message to a line.
#[derive(Debug, Default)]
pub struct Transcript {
    pub text: String,
    pub flooded: bool,
    lines: u32,
}

impl Lines {
    pub fn push(&mut self, mut chunk: &[u8]) -> Result<(), Flood> {
        while let Some((line, rest)) = memchr::memchr(b'\n', chunk).map(|at| chunk.split_at(at + 1))
        {
            self.partial.extend_from_slice(line);
            self.finish();
            chunk = rest;
        }
        self.partial.extend_from_slice(chunk);
        if self.partial.len() > MAX_FRAME { Err(Flood) } else { Ok(()) }
    }

    /// Takes what there is for a whole line.
    pub fn finish(&mut self) {
        let line = std::mem::take(&mut self.partial);
        self.whole.extend((!line.is_empty()).then(|| bulk::deflate(&line).into_owned()));
    }

    pub fn pop(&mut self) -> Option<Vec<u8>> {
        self.whole.pop_front()
    }
}

impl<R: AsyncRead + Unpin> Frames<R> {
    pub fn new(reader: R) -> Self {
        Self { reader, lines: Lines::default(), chunk: Vec::with_capacity(CHUNK) }
    }

    /// The next line, or `None` at the end of the stream.
    pub async fn next(&mut self) -> Result<Option<Vec<u8>>, Flood> {
        while self.lines.whole.is_empty() {
            self.chunk.clear();
            match self.reader.read_buf(&mut self.chunk).await {
                Ok(0) | Err(_) => {
                    self.lines.finish();
                    break;
                }
                Ok(_) => self.lines.push(&self.chunk)?,
            }
        }
        Ok(self.lines.pop())
    }
}

impl Transcript {
    pub fn keep(&mut self, message: &[u8]) -> Result<(), Flood> {
        self.flooded |= self.lines >= MAX_LINES || self.text.len() + message.len() > MAX_BYTES;
        if self.flooded {
            return Err(Flood);
        }
        self.lines += 1;
        self.text += &String::from_utf8_lossy(message.trim_ascii_end()).replace('\n', " ");
        self.text.push('\n');
        Ok(())
    }
}

/// Turns each `\xNN`, which JSON has no use for, into that byte.
pub fn unescape(text: &str) -> Vec<u8> {
    let mut pieces = text.split("\\x");
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        match piece
            .split_at_checked(2)
            .and_then(|(code, rest)| Some((hex::decode(code).ok()?, rest)))
        {
            Some((byte, rest)) => bytes.extend(byte.into_iter().chain(rest.bytes())),
            None => bytes.extend(format!("\\x{piece}").into_bytes()),
        }
    }
    bytes
}
