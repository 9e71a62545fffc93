//! How much of something a server may cause in a minute.

use std::time::{Duration, Instant};

const WINDOW: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Allowance {
    opened: Option<Instant>,
    used: u64,
}

impl Allowance {
    pub fn take(&mut self, limit: u64) -> bool {
        if self.opened.is_none_or(|opened| opened.elapsed() >= WINDOW) {
            *self = Self { opened: Some(Instant::now()), used: 0 };
        }
        self.used = self.used.saturating_add(1);
        self.used <= limit
    }
}
