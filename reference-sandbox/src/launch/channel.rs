//! The socket pair between the launcher and the init process. It closes when either dies.

use std::io::{self, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;

use rustix::event::{PollFd, PollFlags, poll};

use crate::error::{Context, Result};
use crate::sys::{Delivery, Signals};

pub struct Channel(UnixStream);

pub enum Message {
    /// To the init process: give the command this signal.
    Signal(i32),
    /// The host forbade the namespaces with this error number, and nothing was started.
    Refused(i32),
    Started,
    /// The command was stopped by this signal.
    Stopped(i32),
    Continued,
    /// The command's wait status.
    Ended(i32),
}

pub enum Event {
    Signal(Delivery),
    Message(Message),
    Closed,
}

impl Message {
    pub fn refusal(cause: &io::Error) -> Self {
        Self::Refused(cause.raw_os_error().unwrap_or(libc::EPERM))
    }
}

impl AsFd for Channel {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

impl Channel {
    pub fn pair() -> Result<(Self, Self)> {
        UnixStream::pair().map(|(a, b)| (Self(a), Self(b))).context("make a socket pair")
    }

    /// If the other end is gone, the next [`Self::wait`] says so.
    pub fn send(&self, message: Message) {
        let (tag, number) = match message {
            Message::Signal(signal) => (b'S', signal),
            Message::Refused(errno) => (b'R', errno),
            Message::Started => (b'B', 0),
            Message::Stopped(signal) => (b'T', signal),
            Message::Continued => (b'C', 0),
            Message::Ended(status) => (b'E', status),
        };
        let [a, b, c, d] = number.to_ne_bytes();
        let _ = (&self.0).write_all(&[tag, a, b, c, d]);
    }

    pub fn receive(&self) -> Option<Message> {
        let mut frame = [0; 5];
        (&self.0).read_exact(&mut frame).ok()?;
        let [tag, number @ ..] = frame;
        let number = i32::from_ne_bytes(number);
        match tag {
            b'S' => Some(Message::Signal(number)),
            b'R' => Some(Message::Refused(number)),
            b'B' => Some(Message::Started),
            b'T' => Some(Message::Stopped(number)),
            b'C' => Some(Message::Continued),
            b'E' => Some(Message::Ended(number)),
            _ => None,
        }
    }

    /// Whether this long passes with nothing for [`Self::wait`] to return.
    pub fn is_idle_for(&self, signals: &Signals, time: std::time::Duration) -> bool {
        let mut sources =
            [PollFd::new(&self.0, PollFlags::IN), PollFd::new(&signals.queue, PollFlags::IN)];
        time.try_into().is_ok_and(|time| poll(&mut sources, Some(&time)) == Ok(0))
    }

    /// The channel comes first, so that a flood of signals cannot hide its closing.
    pub fn wait(&self, signals: &Signals) -> Result<Event> {
        let mut sources =
            [PollFd::new(&self.0, PollFlags::IN), PollFd::new(&signals.queue, PollFlags::IN)];
        rustix::io::retry_on_intr(|| poll(&mut sources, None)).context("wait for the command")?;
        let [channel, _] = sources;
        Ok(if channel.revents().is_empty() {
            Event::Signal(signals.receive().context("read a signal")?)
        } else {
            self.receive().map_or(Event::Closed, Event::Message)
        })
    }
}
