//! The time by which budgets, taints and retries run out. Setting the system's clock does not move it.
//!
//! It counts the time since the machine started, sleep included. Only across a restart must it
//! trust the system's clock, for how long the machine was off. A shared store goes by its server's clock.

use firewall_base::clock::Time;
use firewall_base::error::Result;
use rusqlite::params;
use rustix::time::{ClockId, clock_gettime};

use super::Transaction;
use super::database::{Columns, Database};

/// Less than this between the two clocks is not worth a write.
const NOTABLE_MILLIS: u64 = 1000;

#[derive(Clone, Copy, Default)]
pub struct SteadyClock {
    /// Its time when the machine started.
    origin: i64,
    /// How far it was ahead of the system's clock, as last saved.
    lead: i64,
}

/// Both of the system's clocks, in milliseconds.
#[derive(Clone, Copy)]
struct Reading {
    uptime: i64,
    wall: i64,
}

/// The row in the store.
struct StoredClock {
    boot: String,
    uptime: i64,
    clock: SteadyClock,
}

pub fn boot_id() -> String {
    let id = std::fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default();
    id.trim().to_owned()
}

impl Reading {
    fn now() -> Self {
        Self { uptime: uptime(), wall: Time::now().0 }
    }
}

fn uptime() -> i64 {
    let time = clock_gettime(ClockId::Boottime);
    time.tv_sec * 1000 + time.tv_nsec / 1_000_000
}

impl SteadyClock {
    /// One that is set by another clock.
    pub fn showing(now: Time) -> Self {
        Self { origin: now.0 - uptime(), lead: 0 }
    }

    fn resume(saved: Option<StoredClock>, boot: &str, now: Reading) -> Self {
        match saved {
            Some(saved) if saved.boot == boot && saved.uptime <= now.uptime => saved.clock,
            _ => {
                let lead = saved.map_or(0, |saved| saved.clock.lead);
                Self { origin: now.wall + lead - now.uptime, lead }
            }
        }
    }

    fn lead_at(self, now: Reading) -> i64 {
        self.origin + now.uptime - now.wall
    }
}

impl Transaction<'_> {
    pub fn now(&self) -> Time {
        Time(self.clock.origin + uptime())
    }

    /// What the system's clock will show at that time.
    pub fn to_wall_clock(&self, time: Time) -> Time {
        Time(time.0.saturating_sub(self.clock.lead_at(Reading::now())))
    }

    /// A write that changes nothing that matters.
    pub fn touch_clock(&self) -> Result<()> {
        match self.database {
            Database::Sqlite(_) => self.execute("UPDATE clock SET uptime = ?1", params![uptime()]),
            Database::Postgres(_) => self.execute("UPDATE store SET lead = lead", &[]),
        }
    }

    /// Takes the clock up from the store, and saves what a restart will need.
    pub fn sync_clock(&mut self) -> Result<()> {
        if let Database::Postgres(_) = self.database {
            return Ok(());
        }
        let read = |row: &Columns| {
            let clock = SteadyClock { origin: row.get(2)?, lead: row.get(3)? };
            Ok(StoredClock { boot: row.get(0)?, uptime: row.get(1)?, clock })
        };
        let saved = self.select("SELECT boot, uptime, origin, lead FROM clock", &[], read)?.pop();
        let (origin, boot, now) =
            (saved.as_ref().map(|it| it.clock.origin), boot_id(), Reading::now());
        let is_same_boot = saved.as_ref().is_some_and(|saved| saved.boot == boot);
        self.clock = SteadyClock::resume(saved, &boot, now);
        let lead = self.clock.lead_at(now);
        if is_same_boot
            && origin == Some(self.clock.origin)
            && lead.abs_diff(self.clock.lead) < NOTABLE_MILLIS
        {
            return Ok(());
        }
        let sql = "INSERT OR REPLACE INTO clock VALUES (1, ?1, ?2, ?3, ?4)";
        self.execute(sql, params![boot, now.uptime, self.clock.origin, lead])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const YEAR: i64 = 365 * 86_400_000;

    #[test]
    fn only_time_that_passes_moves_it() {
        let start = Reading { uptime: 5_000, wall: 60 * YEAR };
        let first = SteadyClock::resume(None, "a", start);
        let saved = |clock| Some(StoredClock { boot: "a".into(), uptime: start.uptime, clock });
        for jump in [YEAR, -YEAR] {
            let later = Reading { uptime: 7_000, wall: start.wall + 2_000 + jump };
            let clock = SteadyClock::resume(saved(first), "a", later);
            assert_eq!(clock.origin + later.uptime, start.wall + 2_000);

            // The machine is then off for a minute.
            let clock = SteadyClock { lead: clock.lead_at(later), ..clock };
            let restarted = Reading { uptime: 9_000, wall: later.wall + 60_000 };
            let clock = SteadyClock::resume(saved(clock), "b", restarted);
            assert_eq!(clock.origin + restarted.uptime, start.wall + 62_000);
        }
    }
}
