//! Reads cgroup event counters, to learn whether the command ran into a limit.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Version;

/// How often a [`Throttle`] wants to be checked.
pub const CHECK_EVERY: Duration = Duration::from_secs(1);

/// After this many checks that found the command held back, it is taken to be stuck.
const MAX_STALLS: u8 = 3;

pub fn killed_for_memory(cgroup: &Path, version: Version) -> bool {
    let file = match version {
        Version::V1 => "memory.oom_control",
        Version::V2 => "memory.events",
    };
    counter(cgroup, file, "oom_kill") > 0
}

pub fn refused_a_task(cgroup: &Path) -> bool {
    counter(cgroup, "pids.events", "max") > 0
}

/// Watches `memory.high`. The kernel slows a command above it until memory has been reclaimed. With
/// no swap only cached files can be, so a command that needs more would crawl on for ever.
#[derive(Clone, Debug)]
pub struct Throttle {
    cgroup: PathBuf,
    high: u64,
    last_count: u64,
    stalls: u8,
}

impl Throttle {
    pub fn new(cgroup: &Path, high: u64) -> Self {
        Self { cgroup: cgroup.into(), high, last_count: 0, stalls: 0 }
    }

    pub fn is_stuck(&mut self) -> bool {
        let stat = |key| counter(&self.cgroup, "memory.stat", key);
        let reclaimable = stat("active_file") + stat("inactive_file") + stat("slab_reclaimable");
        let held = counter(&self.cgroup, "memory.current", "").saturating_sub(reclaimable);
        self.observe(held, counter(&self.cgroup, "memory.events", "high"))
    }

    /// Removes `memory.high`. The hard limit stays.
    pub fn lift(self) -> std::io::Result<()> {
        fs::write(self.cgroup.join("memory.high"), "max")
    }

    fn observe(&mut self, held: u64, count: u64) -> bool {
        // Just under the limit is as bad: the command's own code is evicted as fast as it is read.
        if held < self.high - self.high / 10 {
            self.stalls = 0;
        } else if count > self.last_count {
            self.stalls = self.stalls.saturating_add(1);
        }
        self.last_count = count;
        self.stalls >= MAX_STALLS
    }
}

/// The number after `key` on a line of the file, or zero.
fn counter(cgroup: &Path, file: &str, key: &str) -> u64 {
    let text = fs::read_to_string(cgroup.join(file)).unwrap_or_default();
    text.lines().find_map(|line| line.strip_prefix(key)?.trim_start().parse().ok()).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_stuck_after(samples: &[(u64, u64)]) -> bool {
        let mut throttle = Throttle::new(Path::new(""), 100);
        samples.iter().any(|&(held, count)| throttle.observe(held, count))
    }

    #[test]
    fn a_command_that_is_held_back_again_and_again_is_stuck() {
        assert!(is_stuck_after(&[(104, 5), (104, 5), (105, 6), (105, 6), (106, 7)]));
    }

    #[test]
    fn streaming_files_resting_near_the_limit_and_short_peaks_are_not() {
        assert!(!is_stuck_after(&[(10, 100), (10, 200), (10, 300), (10, 400)]));
        assert!(!is_stuck_after(&[(99, 1), (99, 1), (99, 1), (99, 1)]));
        assert!(!is_stuck_after(&[(104, 1), (104, 2), (50, 2), (104, 3), (104, 4)]));
    }
}
