//! Wall-clock time, which unlike a monotonic clock means the same after a restart.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

/// Milliseconds since 1970.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Time(pub i64);

impl Time {
    pub fn now() -> Self {
        Self(0).plus(SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default())
    }

    pub fn plus(self, duration: Duration) -> Self {
        Self(self.0.saturating_add_unsigned(millis(duration)))
    }

    pub fn minus(self, duration: Duration) -> Self {
        Self(self.0.saturating_sub_unsigned(millis(duration)))
    }

    /// To a whole number of grains since 1970.
    pub fn rounded_up(self, grain: Duration) -> Self {
        let grain = i64::try_from(millis(grain)).unwrap_or(i64::MAX).max(1);
        Self(self.0.saturating_add(self.0.saturating_neg().rem_euclid(grain)))
    }

    /// Zero once it has passed.
    pub fn millis_ahead(self) -> u64 {
        self.0.saturating_sub(Self::now().0).try_into().unwrap_or(0)
    }
}

fn millis(duration: Duration) -> u64 {
    duration.as_millis().try_into().unwrap_or(u64::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_never_brings_a_time_forward() {
        let rounded = |time, grain| Time(time).rounded_up(Duration::from_millis(grain)).0;
        assert_eq!([rounded(20, 10), rounded(21, 10), rounded(29, 10)], [20, 30, 30]);
        assert_eq!([rounded(21, 0), rounded(i64::MAX, 10)], [21, i64::MAX]);
    }
}
