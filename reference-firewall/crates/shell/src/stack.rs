//! Threads with a stack that is large enough for the parser.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{io, thread};

/// The parser recurses. Within the limits in `syntax`, it stays well inside this.
const PARSER_BYTES: usize = 256 << 20;
/// For a thread that has ordinary work to do as well.
const WORKER_BYTES: usize = firewall_base::runtime::STACK_BYTES + PARSER_BYTES;

thread_local!(static HAS_LARGE_STACK: Cell<bool> = const { Cell::new(false) });

/// Starts a thread on which commands can be analysed without starting another.
pub fn spawn_reader(work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let thread = thread::Builder::new().stack_size(WORKER_BYTES).spawn(|| {
        HAS_LARGE_STACK.set(true);
        work();
    });
    thread.map(drop)
}

/// `None` if the work panics, or no such thread can be started.
pub fn with_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Option<T> {
    if HAS_LARGE_STACK.get() {
        return catch_unwind(AssertUnwindSafe(work)).ok();
    }
    let builder = thread::Builder::new().stack_size(PARSER_BYTES);
    thread::scope(|threads| builder.spawn_scoped(threads, work).ok()?.join().ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thread_with_a_large_stack_does_not_start_another() {
        let (sender, answer) = std::sync::mpsc::channel();
        let work = move || {
            let worker = with_large_stack(|| thread::current().id());
            sender.send(worker == Some(thread::current().id())).unwrap();
        };
        spawn_reader(work).unwrap();
        assert!(answer.recv().unwrap());
    }
}
