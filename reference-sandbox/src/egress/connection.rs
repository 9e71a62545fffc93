//! A buffered TCP connection with a timeout on every read and write.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::time::{Duration, Instant};

/// For the whole of a request's head or a greeting, however slowly its bytes come.
pub const HEAD_DEADLINE: Duration = Duration::from_secs(60);

/// For a connection on which nothing moves. Event streams and long polls are quiet for minutes.
pub const IDLE_LIMIT: Duration = Duration::from_secs(3600);

/// For a refused client to finish sending.
const LINGER: Duration = Duration::from_secs(2);

const BUFFER: usize = 64 << 10;

/// A client, in clear or under TLS.
pub trait Peer: BufRead + Write {
    /// One deadline for all that is read from now on, or none.
    fn set_deadline(&mut self, limit: Option<Duration>);
}

/// Only reads are buffered.
pub struct Connection<'a> {
    pub stream: &'a TcpStream,
    reader: BufReader<Timed<'a>>,
}

struct Timed<'a> {
    stream: &'a TcpStream,
    deadline: Option<Instant>,
}

impl<'a> Connection<'a> {
    pub fn new(stream: &'a TcpStream) -> io::Result<Self> {
        stream.set_nodelay(true)?;
        stream.set_write_timeout(Some(IDLE_LIMIT))?;
        let reader = BufReader::with_capacity(BUFFER, Timed { stream, deadline: None });
        Ok(Self { stream, reader })
    }

    /// Runs `read` with one deadline for all that it reads.
    pub fn with_deadline<T>(&mut self, limit: Duration, read: impl FnOnce(&mut Self) -> T) -> T {
        self.set_deadline(Some(limit));
        let outcome = read(self);
        self.set_deadline(None);
        outcome
    }

    /// The next byte, left unread, or `None` at the end.
    pub fn peek(&mut self) -> io::Result<Option<u8>> {
        Ok(self.fill_buf()?.first().copied())
    }

    /// What has arrived and is not yet read.
    pub fn take_buffered(&mut self) -> Vec<u8> {
        let bytes = self.reader.buffer().to_vec();
        self.reader.consume(bytes.len());
        bytes
    }

    /// Closing with bytes unread would reset the connection, and lose the last answer.
    pub fn close(mut self) {
        let _ = self.stream.shutdown(Shutdown::Write);
        let _ = self.with_deadline(LINGER, |connection| io::copy(connection, &mut io::sink()));
    }
}

pub fn read_array<const N: usize>(from: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    from.read_exact(&mut bytes).map(|()| bytes)
}

pub fn read_bytes(from: &mut impl Read, count: impl Into<usize>) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; count.into()];
    from.read_exact(&mut bytes).map(|()| bytes)
}

impl Peer for Connection<'_> {
    fn set_deadline(&mut self, limit: Option<Duration>) {
        self.reader.get_mut().deadline = limit.map(|limit| Instant::now() + limit);
    }
}

impl Peer for rustls::Stream<'_, rustls::ServerConnection, Connection<'_>> {
    fn set_deadline(&mut self, limit: Option<Duration>) {
        self.sock.set_deadline(limit);
    }
}

impl Write for Connection<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stream.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Read for Connection<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.reader.read(buffer)
    }
}

impl BufRead for Connection<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.reader.fill_buf()
    }

    fn consume(&mut self, count: usize) {
        self.reader.consume(count);
    }
}

impl Read for Timed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let now = Instant::now();
            let left = self.deadline.map_or(IDLE_LIMIT, |end| end.saturating_duration_since(now));
            if left.is_zero() {
                return Err(io::ErrorKind::TimedOut.into());
            }
            self.stream.set_read_timeout(Some(left))?;
            match self.stream.read(buffer) {
                // Suspending and resuming the job interrupts a read that has a time limit.
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                outcome => return outcome,
            }
        }
    }
}
