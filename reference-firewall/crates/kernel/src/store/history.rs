//! What each session of a coding agent has done. Paths are kept only as digests.

use rusqlite::params;
use std::time::Duration;

use firewall_base::clock::Time;
use firewall_base::error::Result;
use firewall_protocol::analysis::history::{Fact, FactDigest, History};
use firewall_protocol::caller::Caller;

use super::Transaction;

/// A session that is resumed later than this is asked about files that it once made.
const LIFETIME: Duration = Duration::from_secs(7 * 86_400);
/// Of each kind, the latest that are read back.
const MAX_RECALLED: i64 = 50_000;

impl Transaction<'_> {
    pub fn history(&self, session: &Caller) -> Result<History> {
        let values = params![session.to_uri(), MAX_RECALLED];
        let sql = "SELECT fact, time FROM facts WHERE session = ?1 ORDER BY expires DESC LIMIT ?2";
        let facts = self.select(sql, values, |row| Ok((row.get(0)?, Time(row.get(1)?))))?;
        let sql = "SELECT started, ended FROM commands WHERE session = ?1 AND ended IS NOT NULL
                   ORDER BY started DESC LIMIT ?2";
        let commands = self.select(sql, values, |row| Ok(Time(row.get(0)?)..=Time(row.get(1)?)))?;
        Ok(History { facts: facts.into_iter().collect(), commands })
    }

    /// The first time that is given for a fact stands.
    pub fn remember(&self, session: &Caller, fact: FactDigest, time: Time) -> Result<()> {
        let values = params![session.to_uri(), fact, time.0, self.now().plus(LIFETIME).0];
        self.execute("INSERT INTO facts VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO NOTHING", values)
    }

    pub fn remembers(&self, session: &Caller, fact: &Fact) -> Result<bool> {
        let sql = "SELECT 1 FROM facts WHERE session = ?1 AND fact = ?2";
        Ok(!self.select(sql, params![session.to_uri(), fact.digest()], |_| Ok(()))?.is_empty())
    }

    pub fn start_command(&self, session: &Caller) -> Result<()> {
        let values = params![session.to_uri(), Time::now().0, self.now().plus(LIFETIME).0];
        self.execute("INSERT INTO commands VALUES (?1, ?2, NULL, ?3)", values)
    }

    /// Ends the latest one. An earlier one that never ended was refused at the client.
    pub fn end_command(&self, session: &Caller) -> Result<()> {
        let sql = "UPDATE commands SET ended = ?2 WHERE rowid = (SELECT rowid FROM commands
                   WHERE session = ?1 AND ended IS NULL ORDER BY started DESC LIMIT 1)";
        self.execute(sql, params![session.to_uri(), Time::now().0])
    }

    pub fn forget_history(&self) -> Result<()> {
        self.execute("DELETE FROM facts WHERE expires <= ?1", params![self.now().0])?;
        self.execute("DELETE FROM commands WHERE expires <= ?1", params![self.now().0])
    }
}
