//! Calls that were approved or have spent, and that their server may ask to have sent again.

use rusqlite::params;
use std::time::Duration;

use firewall_base::clock::Time;
use firewall_base::error::{Context, Result};
use firewall_protocol::caller::Approver;

use super::{FAILED, Transaction};

/// Time for a person to fill in a form.
const LIFETIME: Duration = Duration::from_secs(3600);
/// Retries on the strength of one decision.
const MAX_ROUNDS: i64 = 16;

impl Transaction<'_> {
    /// `call` is a digest of all that a retry must have in common with it.
    pub fn allow_retries(&self, call: &[u8], approved_by: &[Approver], now: Time) -> Result<()> {
        let approved_by = serde_json::to_string(approved_by).context(FAILED)?;
        self.execute(
            "INSERT INTO retries VALUES (?1, ?2, ?3, ?4)
             ON CONFLICT (call) DO UPDATE SET approved_by = ?2, rounds = ?3, expires = ?4",
            params![call, approved_by, MAX_ROUNDS, now.plus(LIFETIME).0],
        )
    }

    /// Uses up a round, and says who approved the call. `None` if the retry is a call like any other.
    pub fn take_retry(&self, call: &[u8], now: Time) -> Result<Option<Vec<Approver>>> {
        let sql = "UPDATE retries SET rounds = rounds - 1
                   WHERE call = ?1 AND rounds > 0 AND expires > ?2 RETURNING approved_by";
        let found: Option<String> = self.select(sql, params![call, now.0], |row| row.get(0))?.pop();
        found.map(|text| serde_json::from_str(&text).context("a retry is damaged")).transpose()
    }

    pub fn forget_retries(&self, now: Time) -> Result<()> {
        self.execute("DELETE FROM retries WHERE expires <= ?1", params![now.0])
    }
}
