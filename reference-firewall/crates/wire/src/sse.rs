//! Server-sent events, read in bounded memory.

use std::time::Duration;

const MAX_EVENT_ID_BYTES: usize = 4096;
/// Room for the field's name around a message of the largest size.
const FIELD_BYTES: usize = 16;

#[derive(Debug, PartialEq, Eq)]
pub struct TooLarge;

#[derive(Default)]
pub struct Decoder {
    /// Where to resume, if the stream breaks.
    pub last_id: Option<String>,
    /// How long the server wants a client to wait before resuming.
    pub retry: Option<Duration>,
    /// The kind of event whose data is returned. Every other is skipped.
    pub wanted: EventKind,
    limit: usize,
    line: Vec<u8>,
    event: Event,
    is_after_cr: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum EventKind {
    #[default]
    Message,
    /// Opens a stream of the HTTP+SSE transport, and says where messages are to be sent.
    Endpoint,
    Other,
}

#[derive(Default)]
struct Event {
    data: Option<Vec<u8>>,
    id: Option<String>,
    kind: EventKind,
}

impl Decoder {
    pub fn new(limit: usize) -> Self {
        Self { limit, ..Self::default() }
    }

    /// The size of the incomplete event so far.
    pub fn buffered_bytes(&self) -> usize {
        self.line.len() + self.event.data.as_ref().map_or(0, Vec::len)
    }

    /// Consumes input up to the end of the next message, and returns that message.
    pub fn feed(&mut self, input: &mut &[u8]) -> Result<Option<Vec<u8>>, TooLarge> {
        while !input.is_empty() {
            if std::mem::take(&mut self.is_after_cr) {
                *input = input.strip_prefix(b"\n").unwrap_or(input);
            }
            let length = memchr::memchr2(b'\n', b'\r', input).unwrap_or(input.len());
            let (part, rest) = input.split_at(length);
            if self.buffered_bytes() + part.len() > self.limit + FIELD_BYTES {
                return Err(TooLarge);
            }
            self.line.extend_from_slice(part);
            *input = rest.get(1..).unwrap_or_default();
            let Some(&ending) = rest.first() else { break };
            self.is_after_cr = ending == b'\r';
            if let Some(message) = self.end_line() {
                return Ok(Some(message));
            }
        }
        Ok(None)
    }

    fn end_line(&mut self) -> Option<Vec<u8>> {
        let mut line = std::mem::take(&mut self.line);
        let field = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line);
        if field.is_empty() {
            let Event { data, id, kind } = std::mem::take(&mut self.event);
            self.last_id = id.or(self.last_id.take());
            return data.filter(|data| kind == self.wanted && !data.trim_ascii().is_empty());
        }
        let (name, value) = field.split_at(memchr::memchr(b':', field).unwrap_or(field.len()));
        let value = value.strip_prefix(b": ").or(value.get(1..)).unwrap_or_default();
        let short =
            || std::str::from_utf8(value).ok().filter(|_| value.len() <= MAX_EVENT_ID_BYTES);
        match (name, &mut self.event.data) {
            (b"data", Some(data)) => {
                data.push(b'\n');
                data.extend_from_slice(value);
            }
            (b"data", None) => {
                let start = line.len() - value.len();
                line.drain(..start);
                self.event.data = Some(line);
            }
            (b"event", _) => {
                self.event.kind = match value {
                    b"" | b"message" => EventKind::Message,
                    b"endpoint" => EventKind::Endpoint,
                    _ => EventKind::Other,
                };
            }
            (b"id", _) => self.event.id = short().map(str::to_owned),
            (b"retry", _) => {
                self.retry = short().and_then(|text| text.parse().ok()).map(Duration::from_millis);
            }
            _ => {}
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stream_reads_the_same_wherever_it_is_cut() {
        let stream = "\u{feff}id: 1\r\ndata:\r\n\r\n: ping\n\nevent: other\ndata: no\n\n\
                      retry: 20\rdata: {\r\ndata:}\r\rid: 2\ndata: unfinished";
        for size in 1..stream.len() {
            let mut decoder = Decoder::new(100);
            let mut messages = Vec::new();
            for mut chunk in stream.as_bytes().chunks(size) {
                messages.extend(std::iter::from_fn(|| decoder.feed(&mut chunk).unwrap()));
            }
            assert_eq!(messages, [b"{\n}"]);
            assert_eq!(decoder.last_id.as_deref(), Some("1"));
            assert_eq!(decoder.retry, Some(Duration::from_millis(20)));
        }
    }

    #[test]
    fn an_endless_event_is_refused_before_it_ends() {
        for endless in ["x".repeat(200), "data:\n".repeat(200)] {
            assert_eq!(Decoder::new(100).feed(&mut endless.as_bytes()), Err(TooLarge));
        }
    }
}
