//! Shares the CPUs among labs. A trial that only waits, as for a deadline, gives its turn to another.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

#[derive(Debug)]
pub struct Turns {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Debug, Default)]
struct State {
    free: usize,
    queued: usize,
    /// A turn was given up with no lab there to take it.
    wants_lab: bool,
    is_closed: bool,
}

/// The right to keep one CPU busy, until this is dropped.
#[derive(Debug)]
pub struct Turn<'a>(&'a Turns);

impl Turns {
    pub fn new(count: usize) -> Self {
        let state = Mutex::new(State { free: count, ..State::default() });
        Self { state, changed: Condvar::new() }
    }

    pub fn take(&self) -> Turn<'_> {
        self.state().queued += 1;
        let mut state = self.wait_until(|state| state.free > 0);
        (state.free, state.queued) = (state.free - 1, state.queued - 1);
        Turn(self)
    }

    /// Waits until one more lab would have a CPU to use. False if no case is left for it.
    pub fn await_vacancy(&self) -> bool {
        let mut state = self.wait_until(|state| state.wants_lab || state.is_closed);
        state.wants_lab = false;
        !state.is_closed
    }

    /// No case is left to start.
    pub fn close(&self) {
        self.state().is_closed = true;
        self.changed.notify_all();
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn wait_until(&self, holds: fn(&State) -> bool) -> MutexGuard<'_, State> {
        let waited = self.changed.wait_while(self.state(), |state| !holds(state));
        waited.unwrap_or_else(PoisonError::into_inner)
    }
}

impl Turn<'_> {
    /// For a trial that goes on, but only waits.
    pub fn give_up(self) {
        let mut state = self.0.state();
        state.wants_lab |= state.queued == 0;
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.0.state().free += 1;
        self.0.changed.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_turn_that_is_given_up_with_nobody_queued_asks_for_another_lab() {
        let turns = Turns::new(1);
        drop(turns.take());
        let first = turns.take();
        std::thread::scope(|scope| {
            let second = scope.spawn(|| turns.take());
            while turns.state().queued == 0 {
                std::thread::yield_now();
            }
            first.give_up();
            let second = second.join().unwrap();
            assert!(!turns.state().wants_lab);
            second.give_up();
        });
        assert!(turns.await_vacancy());
        turns.close();
        assert!(!turns.await_vacancy());
    }
}
