//! Wall-clock time, which unlike a monotonic clock means the same after a restart.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;

const NANOS_PER_MILLI: i128 = 1_000_000;

/// Milliseconds since 1970.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Time(pub i64);

impl Time {
    pub fn now() -> Self {
        Self::of(OffsetDateTime::now_utc())
    }

    /// RFC 3339, or a date, which means its start in UTC.
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let read = |text: &str| OffsetDateTime::parse(text, &Rfc3339);
        let parsed = read(text).or_else(|_| read(&format!("{text}T00:00:00Z")));
        parsed
            .map(Self::of)
            .map_err(|_| "expected a time such as 2030-01-31 or 2030-01-31T09:00:00Z")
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

    pub fn to_rfc3339(self) -> String {
        let time = OffsetDateTime::from_unix_timestamp_nanos(i128::from(self.0) * NANOS_PER_MILLI);
        time.ok().and_then(|time| time.format(&Rfc3339).ok()).unwrap_or_default()
    }

    fn of(time: OffsetDateTime) -> Self {
        Self((time.unix_timestamp_nanos() / NANOS_PER_MILLI).try_into().unwrap_or(i64::MAX))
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
