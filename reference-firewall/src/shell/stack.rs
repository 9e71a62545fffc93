//! Threads with the stack that reading a command needs.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;
use std::{io, thread};

use tokio::runtime::{Builder, Handle, Runtime};
use tokio::task::{JoinHandle, spawn_blocking};

/// The parser recurses. Within the limits in `syntax`, it stays well inside this.
const PARSER_BYTES: usize = 256 << 20;
/// A reader has an ordinary thread's work to do as well.
const READER_BYTES: usize = crate::STACK_BYTES + PARSER_BYTES;

thread_local!(static IS_READER: Cell<bool> = const { Cell::new(false) });

/// Never driven: only its pool of blocking threads is used.
static READERS: LazyLock<io::Result<Runtime>> = LazyLock::new(|| {
    let mut builder = Builder::new_current_thread();
    builder.thread_stack_size(READER_BYTES).on_thread_start(|| IS_READER.set(true)).build()
});

/// Starts a thread that can read commands without starting another.
pub fn spawn_reader(work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let thread = thread::Builder::new().stack_size(READER_BYTES).spawn(|| {
        IS_READER.set(true);
        work();
    });
    thread.map(drop)
}

/// Like `spawn_blocking`, on such a thread.
pub fn lend_reader<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> JoinHandle<T> {
    let Ok(readers) = &*READERS else { return spawn_blocking(work) };
    let runtime = Handle::current();
    readers.spawn_blocking(move || {
        // Or a task that the work spawns would never run.
        let _entered = runtime.enter();
        work()
    })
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

    #[tokio::test]
    async fn a_lent_reader_reads_by_itself_and_its_tasks_run() {
        let work = || {
            let reader = with_room(|| thread::current().id());
            (reader == Some(thread::current().id()), tokio::spawn(async { "ran" }))
        };
        let (is_same_thread, task) = lend_reader(work).await.unwrap();
        assert!(is_same_thread);
        assert_eq!(task.await.unwrap(), "ran");
    }
}
