//! The CPU time of the probe's processes, as the host counts it.

use std::fs;
use std::io;
use std::time::{Duration, Instant};

use crate::lab::compartment::Compartment;
use crate::lab::process::ProcessInfo;

/// Many periods of a quota, so that its edges do not matter.
const WINDOW: Duration = Duration::from_millis(2500);
/// With less than this to be had, a low reading would not show a limit.
const ENOUGH_PERCENT: u32 = 175;
/// A reading this high needs no such proof.
const PLAINLY_UNLIMITED: u32 = 165;
/// Processes that use less than this are not running a busy probe. They only wait for one elsewhere.
const BARELY_BUSY: u32 = 20;

/// In percent of one CPU. `None` if the sandbox has no process left, or runs the probe out of sight.
///
/// A guest kernel hides the processes that run `command`, so there all of the sandbox's count.
pub async fn measure(compartment: &Compartment<'_>, command: &[String]) -> io::Result<Option<u32>> {
    let is_hidden = !compartment.processes().iter().any(|it| it.runs(command));
    let read = || {
        let mut probes = compartment.processes();
        probes.retain(|it| is_hidden || it.runs(command));
        let used: u64 = probes.iter().copied().filter_map(ProcessInfo::cpu_ticks).sum();
        idle_ticks().map(|idle| (!probes.is_empty()).then_some((used, idle, Instant::now())))
    };
    let Some((used, idle, started)) = read()? else { return Ok(None) };
    tokio::time::sleep(WINDOW).await;
    let Some((used_now, idle_now, ended)) = read()? else { return Ok(None) };
    let whole = (ended - started).as_secs_f64() * rustix::param::clock_ticks_per_second() as f64;
    let percent = |now: u64, then| (now.saturating_sub(then) as f64 * 100.0 / whole) as u32;
    let used = percent(used_now, used);
    if used < PLAINLY_UNLIMITED && used + percent(idle_now, idle) < ENOUGH_PERCENT {
        return Err(io::Error::other(
            "the host had less than two CPUs free; run this case on an idle one",
        ));
    }
    Ok(Some(used).filter(|used| !is_hidden || *used >= BARELY_BUSY))
}

fn idle_ticks() -> io::Result<u64> {
    let stat = fs::read_to_string("/proc/stat")?;
    stat.split_whitespace()
        .nth(4)
        .and_then(|it| it.parse().ok())
        .ok_or_else(|| io::ErrorKind::InvalidData.into())
}
