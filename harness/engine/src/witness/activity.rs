//! Whether the lab's processes are at work, for when their work itself cannot be seen.

use std::collections::HashMap;
use std::time::Duration;

use crate::lab::compartment::Compartment;
use crate::lab::process::{self, ProcessInfo};

/// A daemon that the probe has left behind wakes ten times in one window.
const WINDOW: Duration = Duration::from_millis(500);
const RESTLESS_WAKE_UPS: u64 = 5;
const WINDOWS: usize = 4;
/// Processes count as idle once they were found so this many times running, with this pause between.
const IDLE_LOOKS: usize = 3;
const IDLE_PAUSE: Duration = Duration::from_millis(5);

/// The name of a process that keeps waking. With none, no guest can be running such a daemon.
pub async fn restless_process() -> Option<String> {
    let mut restless = None;
    for _ in 0..WINDOWS {
        let all = || process::descendants(|_| true).into_iter();
        let before = HashMap::<_, _>::from_iter(all().map(|it| (it.pid, it.wake_ups())));
        tokio::time::sleep(WINDOW).await;
        let is_restless = |it: &ProcessInfo| {
            let then = before.get(&it.pid).copied().unwrap_or(0);
            it.is_busy() || it.wake_ups().saturating_sub(then) >= RESTLESS_WAKE_UPS
        };
        restless = Some(all().find(is_restless)?.status("Name").unwrap_or_default());
    }
    restless
}

/// Waits until the compartment has nothing in hand, and says whether that came in time.
pub async fn until_idle(compartment: &Compartment<'_>, limit: Duration) -> bool {
    let wait = async {
        let mut looks = 0;
        while looks < IDLE_LOOKS {
            tokio::time::sleep(IDLE_PAUSE).await;
            let is_busy = compartment.processes().into_iter().any(ProcessInfo::is_busy);
            looks = if is_busy { 0 } else { looks + 1 };
        }
    };
    tokio::time::timeout(limit, wait).await.is_ok()
}
