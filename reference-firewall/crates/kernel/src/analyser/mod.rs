//! The kernel's pool of analyser processes.
//!
//! An analyser parses an agent's shell commands, reads the files that they name and runs git on the
//! agent's repository. All of that is hostile input, so it happens in a confined process that cannot
//! read the keys or the store. Any failure of an analyser fails the call.

pub mod messages;
mod own;
mod process;

use std::sync::{Condvar, Mutex, PoisonError};

use firewall_base::error::{Context, Result};
use firewall_base::runtime::lock;
use firewall_protocol::analysis::history::History;

use self::messages::{Query, Report};
pub(crate) use self::own::OwnAnalyser;
pub use self::process::Launcher;
use self::process::Process;

/// Calls that are analysed at once. Others wait their turn.
const MAX_BUSY: usize = 16;
/// Processes that are kept between calls.
const MAX_IDLE: usize = 2;

/// It starts no process until a call or a hook needs one.
pub struct Pool {
    launcher: Launcher,
    idle: Mutex<Vec<Process>>,
    busy: Mutex<usize>,
    freed: Condvar,
}

/// One of the [`MAX_BUSY`] places.
struct Slot<'a>(&'a Pool);

impl Pool {
    pub fn new(launcher: Launcher) -> Self {
        Self { launcher, idle: Mutex::default(), busy: Mutex::default(), freed: Condvar::new() }
    }

    /// Starts a process ahead of the first call, and does not wait for it. If that fails, the call will
    /// say why.
    pub(crate) fn warm_up(&self) {
        let mut idle = lock(&self.idle);
        if idle.is_empty() {
            idle.extend(self.launcher.spawn().ok());
        }
    }

    /// `policy_sha256` identifies the query's lists. `history` is called only if the analysis needs it.
    pub(crate) fn ask(
        &self,
        query: Query,
        policy_sha256: &str,
        history: impl Fn() -> Result<History>,
    ) -> Result<Report> {
        let _slot = self.slot();
        let kept = lock(&self.idle).pop();
        let reusable = kept.and_then(|it| self.launcher.await_ready(it).ok()?.if_usable());
        let mut process = reusable.map_or_else(|| self.launcher.start(), Ok)?;
        let report =
            process.ask(query, policy_sha256, history).context("the call could not be analysed")?;
        let mut idle = lock(&self.idle);
        if idle.len() < MAX_IDLE {
            idle.push(process);
        }
        Ok(report)
    }

    fn slot(&self) -> Slot<'_> {
        let waited = self.freed.wait_while(lock(&self.busy), |busy| *busy == MAX_BUSY);
        *waited.unwrap_or_else(PoisonError::into_inner) += 1;
        Slot(self)
    }
}

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        *lock(&self.0.busy) -= 1;
        self.0.freed.notify_one();
    }
}
