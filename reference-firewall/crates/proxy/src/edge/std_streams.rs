//! Standard input and output, without a thread between them and the proxy where Linux allows it.
//!
//! Their descriptions may be shared with other processes, so they are never made non-blocking. Each
//! read and write asks not to wait instead. A file, a terminal or an older kernel refuses that, and
//! is then served by a thread.

use std::io::{self, IoSlice, IoSliceMut};
use std::os::fd::{AsFd, OwnedFd};
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use rustix::io::{ReadWriteFlags, preadv2, pwritev2};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::unix::pipe::{Receiver, Sender};

/// As an offset, this means wherever the stream has got to.
const CURRENT_OFFSET: u64 = u64::MAX;

struct StdStream<Direct, Threaded> {
    /// Only says when it is ready, which it can for a socket too.
    direct: Option<Direct>,
    threaded: Threaded,
}

pub fn input() -> impl AsyncRead + Unpin {
    StdStream::new(io::stdin(), Receiver::from_owned_fd_unchecked, tokio::io::stdin())
}

pub fn output() -> impl AsyncWrite + Unpin {
    StdStream::new(io::stdout(), Sender::from_owned_fd_unchecked, tokio::io::stdout())
}

impl<D, T> StdStream<D, T> {
    fn new(stream: impl AsFd, watch: fn(OwnedFd) -> io::Result<D>, threaded: T) -> Self {
        Self { direct: stream.as_fd().try_clone_to_owned().and_then(watch).ok(), threaded }
    }
}

impl<T: AsyncRead + Unpin> AsyncRead for StdStream<Receiver, T> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        task: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        while let Some(direct) = &self.direct {
            ready!(direct.poll_read_ready(task))?;
            let parts = &mut [IoSliceMut::new(buffer.initialize_unfilled())];
            match direct
                .try_io(|| Ok(preadv2(direct, parts, CURRENT_OFFSET, ReadWriteFlags::NOWAIT)?))
            {
                Ok(count) => {
                    buffer.advance(count);
                    return Poll::Ready(Ok(()));
                }
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                // If this is a real failure, the thread meets it too.
                Err(_) => self.direct = None,
            }
        }
        Pin::new(&mut self.threaded).poll_read(task, buffer)
    }
}

impl<T: AsyncWrite + Unpin> AsyncWrite for StdStream<Sender, T> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        task: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        while let Some(direct) = &self.direct {
            ready!(direct.poll_write_ready(task))?;
            let parts = &[IoSlice::new(bytes)];
            match direct
                .try_io(|| Ok(pwritev2(direct, parts, CURRENT_OFFSET, ReadWriteFlags::NOWAIT)?))
            {
                Ok(count) => return Poll::Ready(Ok(count)),
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                Err(_) => self.direct = None,
            }
        }
        Pin::new(&mut self.threaded).poll_write(task, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, task: &mut Context<'_>) -> Poll<io::Result<()>> {
        match self.direct {
            Some(_) => Poll::Ready(Ok(())),
            None => Pin::new(&mut self.threaded).poll_flush(task),
        }
    }

    fn poll_shutdown(self: Pin<&mut Self>, task: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.poll_flush(task)
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::net::UnixStream;

    use rustix::fs::{OFlags, fcntl_getfl};
    use tokio::io::{AsyncReadExt, AsyncWriteExt};

    use super::*;

    /// More is sent than fits, with both ends on one thread, so neither may ever wait.
    #[tokio::test]
    async fn a_socket_carries_everything_and_stays_blocking() {
        let (one, other) = UnixStream::pair().unwrap();
        let shared = one.try_clone().unwrap();
        let mut from = StdStream::new(one, Receiver::from_owned_fd_unchecked, tokio::io::empty());
        let mut to = StdStream::new(other, Sender::from_owned_fd_unchecked, Vec::new());
        let (sent, mut got) = ("0123456789".repeat(100_000), String::new());
        let sending = async {
            to.write_all(sent.as_bytes()).await.unwrap();
            to.flush().await.unwrap();
            drop(to);
        };
        tokio::join!(sending, from.read_to_string(&mut got)).1.unwrap();
        assert!(got == sent && !fcntl_getfl(shared).unwrap().contains(OFlags::NONBLOCK));
    }

    #[tokio::test]
    async fn what_cannot_be_written_directly_is_left_to_the_thread() {
        let (read_only, _) = rustix::pipe::pipe().unwrap();
        let mut refusing = StdStream::new(read_only, Sender::from_owned_fd_unchecked, Vec::new());
        refusing.write_all(b"line").await.unwrap();
        assert_eq!(refusing.threaded, b"line");
    }
}
