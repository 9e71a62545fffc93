//! Threads with the stack that reading a command needs.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{io, thread};

/// The parser recurses. Within the limits in `syntax`, it stays well inside this.
const PARSER_BYTES: usize = 256 << 20;
/// A reader has an ordinary thread's work to do as well.
const READER_BYTES: usize = firewall_base::runtime::STACK_BYTES + PARSER_BYTES;

thread_local!(static IS_READER: Cell<bool> = const { Cell::new(false) });

/// Starts a thread that can read commands without starting another.
pub fn spawn_reader(work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let thread = thread::Builder::new().stack_size(READER_BYTES).spawn(|| {
        IS_READER.set(true);
        work();
    });
    thread.map(drop)
}

/// `None` if it panics, or there is no such stack to be had.
pub(super) fn with_room<T: Send>(read: impl FnOnce() -> T + Send) -> Option<T> {
    if IS_READER.get() {
        return catch_unwind(AssertUnwindSafe(read)).ok();
    }
    let builder = thread::Builder::new().stack_size(PARSER_BYTES);
    thread::scope(|threads| builder.spawn_scoped(threads, read).ok()?.join().ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reader_reads_without_starting_another_thread() {
        let (sender, answer) = std::sync::mpsc::channel();
        let work = move || {
            let reader = with_room(|| thread::current().id());
            sender.send(reader == Some(thread::current().id())).unwrap();
        };
        spawn_reader(work).unwrap();
        assert!(answer.recv().unwrap());
    }
}
