//! Archiving the records that are older than the policy's `audit.retention`.

use std::sync::Arc;
use std::time::Duration;

use firewall_base::clock::Time;
use firewall_base::error::{Result, log_line};
use firewall_base::runtime::off_thread;
use firewall_protocol::state::State;

use super::shared::Kernel;
use crate::store::{Durability, Store};

/// Records stay up to this share of the retention longer, so that archives are few.
const SLACK_DIVISOR: u32 = 10;

/// Shorter than a local kernel's life.
const INTERVAL: Duration = Duration::from_secs(2);
/// A log that does not verify is not read again so soon.
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(3600);

pub fn keep(kernel: Arc<Kernel>, retention: impl Fn() -> Option<Duration> + Send + 'static) {
    tokio::spawn(async move {
        loop {
            tokio::time::sleep(INTERVAL).await;
            let (kernel, Some(retention)) = (Arc::clone(&kernel), retention()) else { continue };
            if let Err(error) = off_thread(move || kernel.archive_old_records(retention)).await {
                error.report();
                tokio::time::sleep(PAUSE_AFTER_FAILURE).await;
            }
        }
    });
}

impl Kernel {
    /// It uses a connection of its own, so that decisions go on meanwhile.
    fn archive_old_records(&self, retention: Duration) -> Result<()> {
        let state = State::open(self.store()?.folder())?;
        let cutoff = Time::now().minus(retention);
        let oldest = self.store()?.oldest_unarchived(&state)?;
        if oldest.is_some_and(|oldest| oldest < cutoff.minus(retention / SLACK_DIVISOR))
            && let Some(archive) =
                Store::open(&state, Durability::PowerCut)?.rotate(&state, Some(cutoff))?
        {
            log_line("kernel", format_args!("archived old records in {}", archive.path.display()));
        }
        Ok(())
    }
}
