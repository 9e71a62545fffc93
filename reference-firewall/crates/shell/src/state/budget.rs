//! Limits on the work that one call may cause.

use std::time::{Duration, Instant};

use crate::syntax::MAX_CODE_BYTES;

/// Commands walked and paths looked up. Loops and functions multiply them.
const MAX_STEPS: usize = 10_000;
/// Shells, wrappers, functions and substitutions within each other.
const MAX_DEPTH: usize = 24;
/// One word, variable or file.
pub const MAX_VALUE_BYTES: usize = 2 * MAX_CODE_BYTES;
/// All the text that the call makes.
const MAX_TOTAL_BYTES: usize = 32 << 20;
/// For asking git and searching folders. What is not decided by then counts as a loss.
pub const DISK_TIME: Duration = Duration::from_secs(2);

pub struct Budget {
    pub deadline: Instant,
    steps: usize,
    depth: usize,
    bytes: usize,
}

impl Budget {
    pub fn start(disk_time: Duration) -> Self {
        Self { deadline: Instant::now() + disk_time, steps: 0, depth: 0, bytes: 0 }
    }

    pub fn is_past_deadline(&self) -> bool {
        Instant::now() > self.deadline
    }

    pub fn take_step(&mut self) -> bool {
        self.steps += 1;
        self.steps <= MAX_STEPS
    }

    pub fn take_bytes(&mut self, bytes: usize) -> bool {
        self.bytes = self.bytes.saturating_add(bytes);
        self.bytes <= MAX_TOTAL_BYTES
    }

    /// A value that does not fit also uses up the steps, which ends the analysis.
    pub fn take_value(&mut self, bytes: usize) -> bool {
        let fits = self.take_bytes(bytes) && bytes <= MAX_VALUE_BYTES;
        if !fits {
            self.steps = MAX_STEPS;
        }
        fits
    }

    /// Goes one level deeper, if it may. The caller must then [`ascend`](Self::ascend).
    pub fn descend(&mut self) -> bool {
        let has_room = self.depth < MAX_DEPTH;
        self.depth += usize::from(has_room);
        has_room
    }

    pub fn ascend(&mut self) {
        self.depth -= 1;
    }
}
