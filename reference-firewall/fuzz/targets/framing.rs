//! Lines and server-sent events: however a stream is cut up, it gives the frames that a plain
//! reading of the whole gives.

#![no_main]

use std::io;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};

use arbitrary::Arbitrary;
use firewall_wire::framing::{Frame, Frames, write_line};
use firewall_wire::sse::Decoder;
use tokio::io::{AsyncRead, ReadBuf};

const BOM: &str = "\u{feff}";
#[rustfmt::skip]
const TOKENS: [&str; 16] = [
    "\n", "\n\n", "\r", "\r\n", "data:", "data: ", "data", "event: ", "message", "id: ", "retry: ",
    ":", " ", "{}", "20", BOM,
];
/// What a reader of events may hold beyond its limit, for the name of a field.
const SLACK: usize = 16;

#[derive(Arbitrary, Debug)]
struct Input {
    limit: u8,
    cuts: [u8; 4],
    /// A run longer than the reader's buffer, and where it goes.
    long_run: (u8, u8),
    parts: Vec<Part>,
}

#[derive(Arbitrary, Debug)]
enum Part {
    Token(u8),
    Bytes(Vec<u8>),
    Run(u8),
}

/// Gives one chunk for each read, and is not ready in between.
struct Trickle<'a> {
    chunks: Vec<&'a [u8]>,
    is_ready: bool,
}

libfuzzer_sys::fuzz_target!(|input: Input| {
    let mut stream = Vec::new();
    for (position, part) in input.parts.iter().enumerate() {
        if input.long_run == (u8::MAX, position as u8) && position < 256 {
            stream.resize(stream.len() + (1 << 16) + usize::from(input.cuts[0]), b'y');
        }
        match part {
            Part::Token(index) => stream.extend(TOKENS[usize::from(index % 16)].bytes()),
            Part::Bytes(bytes) => stream.extend(bytes),
            Part::Run(length) => stream.resize(stream.len() + usize::from(*length), b'x'),
        }
    }
    let (mut rest, mut chunks) = (stream.as_slice(), Vec::new());
    let scale = 1 + stream.len() / 4096;
    for cut in input.cuts.iter().cycle() {
        if rest.is_empty() {
            break;
        }
        let length = rest.len().min((1 + usize::from(*cut)) * scale);
        chunks.extend(rest.split_off(..length));
    }
    check_lines(&stream, &chunks, input.limit.into());
    check_events(&stream, &chunks, input.limit.into());
});

fn check_lines(stream: &[u8], chunks: &[&[u8]], limit: usize) {
    let frame = |line: &[u8]| match line {
        _ if line.len() > limit => Some(Frame::TooLarge),
        _ if line.trim_ascii().is_empty() => None,
        _ => Some(Frame::Whole(line.to_vec())),
    };
    let expected: Vec<_> = stream.split(|&byte| byte == b'\n').filter_map(frame).collect();
    for chunks in [chunks, &[stream]] {
        let trickle = Trickle { chunks: chunks.iter().copied().rev().collect(), is_ready: false };
        let mut frames = Frames::new(trickle, limit);
        let read: Vec<_> = std::iter::from_fn(|| finish(frames.next()).unwrap()).collect();
        assert_eq!(read, expected);
    }

    let mut written = Vec::new();
    let is_written = finish(write_line(&mut written, stream)).is_ok();
    let lines = written.iter().filter(|&&byte| byte == b'\n').count();
    assert_eq!(lines, usize::from(is_written), "one frame is one line, or nothing");
}

fn check_events(stream: &[u8], chunks: &[&[u8]], limit: usize) {
    let decode = |chunks: &[&[u8]], limit| {
        let (mut decoder, mut messages) = (Decoder::new(limit), Vec::new());
        for mut chunk in chunks.iter().copied() {
            while !chunk.is_empty() {
                let Ok(message) = decoder.feed(&mut chunk) else { return (messages, None) };
                messages.extend(message);
                assert!(decoder.buffered_bytes() <= limit + SLACK);
            }
        }
        (messages, Some((decoder.last_id, decoder.retry)))
    };
    let (bounded, (all, _)) = (decode(chunks, limit), decode(chunks, stream.len()));
    assert_eq!(bounded, decode(&[stream], limit));
    assert!(all.starts_with(&bounded.0) && (bounded.1.is_none() || all == bounded.0));

    // The reader also forgives a byte order mark on later lines, which the standard does not.
    let text = stream.strip_prefix(BOM.as_bytes()).unwrap_or(stream);
    if !text.windows(BOM.len()).any(|window| window == BOM.as_bytes()) {
        assert_eq!(all, standard_events(text));
    }
}

/// The data of each `message` event that is not blank, by the rules of the HTML standard.
fn standard_events(stream: &[u8]) -> Vec<Vec<u8>> {
    let text: String = stream.iter().copied().map(char::from).collect();
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let (mut events, mut data, mut kind) = (Vec::new(), Vec::new(), "");
    for line in text.split_inclusive('\n').filter_map(|line| line.strip_suffix('\n')) {
        let (field, value) = line.split_once(':').unwrap_or((line, ""));
        let value = value.strip_prefix(' ').unwrap_or(value);
        if line.is_empty() {
            let message = std::mem::take(&mut data).join("\n");
            if matches!(std::mem::take(&mut kind), "" | "message")
                && !message.trim_ascii().is_empty()
            {
                events.push(message.chars().map(|character| character as u8).collect());
            }
        } else if field == "data" {
            data.push(value);
        } else if field == "event" {
            kind = value;
        }
    }
    events
}

fn finish<T>(future: impl Future<Output = T>) -> T {
    let mut future = pin!(future);
    loop {
        if let Poll::Ready(output) = future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return output;
        }
    }
}

impl AsyncRead for Trickle<'_> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        _: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        self.is_ready = !self.is_ready;
        if !self.is_ready {
            return Poll::Pending;
        }
        if let Some(chunk) = self.chunks.pop() {
            let (now, later) = chunk.split_at(chunk.len().min(buffer.remaining()));
            buffer.put_slice(now);
            self.chunks.extend(Some(later).filter(|later| !later.is_empty()));
        }
        Poll::Ready(Ok(()))
    }
}
