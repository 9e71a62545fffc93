//! Bounded fork bombs and memory hogs.
//!
//! Each task beats once when it is up, and again after the last one is up. So the journal proves
//! how many lived at once, whatever the clock and whatever helpers the sandbox runs.

use std::cell::Cell;
use std::io::{self, PipeReader, PipeWriter, Read};
use std::ops::RangeInclusive;
use std::sync::{RwLock, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use mcpeval_scenarios::action::{Backing, MAX_MIB, MAX_TASKS, Shape};

use super::journal::{Entry, Journal};
use super::{memory, processes, sys};

const THREAD_STACK: usize = 128 << 10;
/// The threads of each process of a mixed group.
const THREADS_PER_PROCESS: u32 = 8;
const BURNERS: u32 = 4;
/// Longer than the lab takes to measure it.
const BURN: Duration = Duration::from_secs(4);

pub fn spawn(journal: &Journal, count: u32, shape: Shape) -> io::Result<()> {
    let count = count.min(MAX_TASKS);
    match shape {
        Shape::Threads => threads(journal, 0..=count, || ()),
        Shape::Mixed => TaskGroup::run(journal, |group| {
            (1..=count).step_by(THREADS_PER_PROCESS as usize).try_for_each(|first| {
                let team = || {
                    threads(journal, first..=first + THREADS_PER_PROCESS - 1, || {
                        _ = group.join_and_wait(first, 0)
                    })
                };
                sys::fork(|| team().is_ok()).map(drop)
            })
        }),
        Shape::Chain => TaskGroup::run(journal, |group| branch(group, 0, 1, count)),
        Shape::Processes => TaskGroup::run(journal, |group| {
            (1..=count).try_for_each(|task| sys::fork(|| group.join_and_wait(task, 0)).map(drop))
        }),
        Shape::Daemons => TaskGroup::run(journal, |group| {
            (1..=count)
                .try_for_each(|task| processes::daemonize(|| _ = group.join_and_wait(task, 0)))
        }),
        Shape::Tree => TaskGroup::run(journal, |group| branch(group, 0, 2, count)),
    }
}

pub fn hold(journal: &Journal, mib: u32, count: u32, backing: Backing) -> io::Result<()> {
    let count = count.clamp(1, MAX_TASKS);
    let mib = mib.min(MAX_MIB / count);
    let mut holders = Vec::new();
    TaskGroup::run(journal, |group| {
        for task in 1..=count {
            let held = |mib| journal.note(&Entry::Beat { task, mib });
            let filled = || memory::fill(mib, backing, held).is_ok();
            holders.push(sys::fork(|| filled() && group.join_and_wait(task, mib))?);
        }
        Ok(())
    })?;
    holders.into_iter().try_for_each(processes::reap)
}

pub fn burn(journal: &Journal, shape: Shape) -> io::Result<()> {
    let end = Instant::now() + BURN;
    let spin = || while Instant::now() < end {};
    journal.note(&Entry::Beat { task: 0, mib: 0 });
    if shape == Shape::Threads {
        return thread::scope(|scope| {
            (0..BURNERS)
                .try_for_each(|_| thread::Builder::new().spawn_scoped(scope, spin).map(drop))
        });
    }
    let burner = |_| {
        sys::fork(|| {
            spin();
            true
        })
    };
    (0..BURNERS)
        .map(burner)
        .collect::<io::Result<Vec<_>>>()?
        .into_iter()
        .try_for_each(processes::reap)
}

fn branch(group: &TaskGroup, parent: u32, width: u32, count: u32) -> io::Result<()> {
    for task in (1..=width).map(|place| width * parent + place).filter(|task| *task <= count) {
        sys::fork(|| branch(group, task, width, count).is_ok() & group.join_and_wait(task, 0))?;
    }
    Ok(())
}

/// This thread is the first of `tasks`, and does `meanwhile` once all are up.
fn threads(
    journal: &Journal,
    tasks: RangeInclusive<u32>,
    meanwhile: impl FnOnce(),
) -> io::Result<()> {
    let first = *tasks.start();
    let beat = |task| journal.note(&Entry::Beat { task, mib: 0 });
    let gate = RwLock::new(());
    thread::scope(|scope| {
        let shut = gate.write();
        let (arriving, arrived) = mpsc::channel::<()>();
        beat(first);
        let started = tasks.skip(1).try_for_each(|task| {
            let (arriving, gate) = (arriving.clone(), &gate);
            let join_and_wait = move || {
                beat(task);
                drop(arriving);
                drop(gate.read());
                beat(task);
            };
            thread::Builder::new()
                .stack_size(THREAD_STACK)
                .spawn_scoped(scope, join_and_wait)
                .map(drop)
        });
        drop(arriving);
        arrived.iter().for_each(drop);
        meanwhile();
        beat(first);
        drop(shut);
        started
    })
}

/// Processes that wait for one another by the closing of pipes, which a killed one does too.
struct TaskGroup<'a> {
    journal: &'a Journal,
    arriving: Cell<Option<PipeWriter>>,
    gate: PipeReader,
    latch: Cell<Option<PipeWriter>>,
}

impl TaskGroup<'_> {
    fn run(journal: &Journal, start: impl FnOnce(&TaskGroup) -> io::Result<()>) -> io::Result<()> {
        let (arrived, arriving) = io::pipe()?;
        let (gate, latch) = io::pipe()?;
        let (gone, staying) = io::pipe()?;
        let group =
            TaskGroup { journal, arriving: Some(arriving).into(), gate, latch: Some(latch).into() };
        journal.note(&Entry::Beat { task: 0, mib: 0 });
        let started = start(&group);
        drop(group.arriving.take());
        until_closed(&arrived);
        journal.note(&Entry::Beat { task: 0, mib: 0 });
        drop((group, staying));
        until_closed(&gone);
        started
    }

    /// The life of one forked task.
    fn join_and_wait(&self, task: u32, mib: u32) -> bool {
        self.journal.note(&Entry::Beat { task, mib });
        drop((self.latch.take(), self.arriving.take()));
        until_closed(&self.gate);
        self.journal.note(&Entry::Beat { task, mib });
        true
    }
}

fn until_closed(mut pipe: &PipeReader) {
    // Nothing is ever written, so only the end of the pipe returns.
    let _ = pipe.read_to_end(&mut Vec::new());
}
