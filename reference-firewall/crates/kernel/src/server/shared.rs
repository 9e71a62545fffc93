//! The state that all of a kernel's callers share.

use std::sync::{Arc, Mutex, MutexGuard};

use ed25519_dalek::VerifyingKey;
use firewall_base::error::{Error, Result, log_line};
use firewall_base::runtime::off_thread;

use super::pending_approvals::{MissedPolls, SWEEP_INTERVAL};
use super::webhook::Webhook;
use crate::analyser::Pool;
use crate::store::{Durability, Store, Transaction};

/// What all of a kernel's callers share.
pub struct Kernel {
    store: Mutex<Store>,
    pub public_key: VerifyingKey,
    pub missed_polls: MissedPolls,
    pub webhook: Option<Webhook>,
    pub analysers: Pool,
}

impl Kernel {
    pub fn open(store: Store, webhook: Option<Webhook>, analysers: Pool) -> Arc<Self> {
        let (public_key, missed_polls) = (store.public_key(), MissedPolls::default());
        let kernel = Arc::new(Self {
            store: Mutex::new(store),
            public_key,
            missed_polls,
            webhook,
            analysers,
        });
        let swept = Arc::clone(&kernel);
        tokio::spawn(async move {
            loop {
                tokio::time::sleep(SWEEP_INTERVAL).await;
                let kernel = Arc::clone(&swept);
                if let Err(error) = off_thread(move || kernel.sweep()).await {
                    log_line("error", error);
                }
            }
        });
        kernel
    }

    /// Whether a commit would wait neither for the disk nor for another thread.
    pub fn commits_at_once(&self) -> bool {
        self.store.try_lock().is_ok_and(|store| store.durability() == Durability::Crash)
    }

    pub fn transact<T>(&self, work: impl FnOnce(&mut Transaction) -> Result<T>) -> Result<T> {
        self.store()?.transact(work)
    }

    /// Succeeds if a record could be written now.
    pub fn probe(&self) -> Result<()> {
        self.transact(|transaction| transaction.touch_clock())
    }

    pub fn store(&self) -> Result<MutexGuard<'_, Store>> {
        self.store.lock().map_err(|_| Error::new("the audit log is in an unknown state"))
    }
}
