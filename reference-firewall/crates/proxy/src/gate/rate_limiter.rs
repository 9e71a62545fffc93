//! A rate limiter with a fixed window of one minute.

use std::time::{Duration, Instant};

const WINDOW: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct RateLimiter {
    window_start: Option<Instant>,
    used: u64,
}

impl RateLimiter {
    pub fn try_acquire(&mut self, limit: u64) -> bool {
        if self.window_start.is_none_or(|window_start| window_start.elapsed() >= WINDOW) {
            *self = Self { window_start: Some(Instant::now()), used: 0 };
        }
        self.used = self.used.saturating_add(1);
        self.used <= limit
    }
}
