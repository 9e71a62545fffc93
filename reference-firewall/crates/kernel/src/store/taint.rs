//! Taint: the labels of the data that each caller has read. The table is called `marks`.

use firewall_base::clock::Time;
use firewall_base::error::{Error, Result};
use firewall_policy::Mode;
use firewall_policy::flows::{Label, Labels};
use firewall_protocol::caller::Caller;
use rusqlite::params;
use serde::Serialize;

use super::Transaction;

#[derive(Serialize)]
pub struct Taint {
    pub caller: Caller,
    pub label: Label,
    /// False if a policy in shadow mode made it. Such a policy keeps its own taints.
    pub enforced: bool,
    /// In RFC 3339.
    pub expires: String,
}

impl Transaction<'_> {
    pub fn has_read(&self, caller: &Caller, mode: Mode, now: Time) -> Result<Labels> {
        let sql = "SELECT label FROM marks WHERE caller = ?1 AND enforced = ?2 AND expires > ?3";
        let values = params![caller.to_uri(), mode == Mode::Enforce, now.0];
        let labels: Vec<String> = self.select(sql, values, |row| row.get(0))?;
        labels.iter().map(|label| label.parse().map_err(|_| damaged())).collect()
    }

    /// It never shortens a taint, so a laxer policy that shares the store cannot end one early.
    pub fn taint(&self, caller: &Caller, mode: Mode, label: Label, expires: Time) -> Result<()> {
        self.execute(
            "INSERT INTO marks VALUES (?1, ?2, ?3, ?4)

             ON CONFLICT (caller, enforced, label) DO UPDATE SET expires = ?4 WHERE marks.expires < ?4",
            params![caller.to_uri(), mode == Mode::Enforce, label.to_string(), expires.0],
        )
    }

    /// Gives `heir` each taint that one of these callers has, for as long as it has it.
    pub fn inherit_taints(&self, heir: &Caller, is_source: impl Fn(&Caller) -> bool) -> Result<()> {
        let sql =
            "INSERT INTO marks SELECT ?1, enforced, label, expires FROM marks WHERE caller = ?2
                   ON CONFLICT (caller, enforced, label) DO UPDATE SET expires = excluded.expires
                   WHERE marks.expires < excluded.expires";
        let marks = self.taints(self.now())?;
        let mut sources = marks.iter().map(|taint| &taint.caller).filter(|it| is_source(it));
        sources.try_for_each(|source| self.execute(sql, params![heir.to_uri(), source.to_uri()]))
    }

    pub fn taints(&self, now: Time) -> Result<Vec<Taint>> {
        let sql = "SELECT caller, enforced, label, expires FROM marks WHERE expires > ?1";
        let rows = self.select(sql, params![now.0], |row| {
            Ok((row.get(0)?, row.get(1)?, row.get(2)?, row.get(3)?))
        })?;
        let read = |(caller, enforced, label, expires): (String, bool, String, i64)| {
            let (caller, label) = (Caller::from_uri(&caller)?, label.parse().ok()?);
            Some(Taint {
                caller,
                label,
                enforced,
                expires: crate::timestamp::format(self.to_wall_clock(Time(expires))),
            })
        };
        rows.into_iter().map(|row| read(row).ok_or_else(damaged)).collect()
    }

    /// Each session of a coding agent leaves taints under a name that never comes again.
    pub fn forget_taints(&self, now: Time) -> Result<()> {
        self.execute("DELETE FROM marks WHERE expires <= ?1", params![now.0])
    }

    pub fn clear_taints(&self, caller: &Caller) -> Result<()> {
        self.execute("DELETE FROM marks WHERE caller = ?1", params![caller.to_uri()])
    }
}

fn damaged() -> Error {
    Error::new("a caller's taint is damaged")
}

#[cfg(test)]
mod tests {
    use firewall_protocol::state::State;

    use super::*;
    use crate::store::{Durability, Store};

    #[test]
    fn a_mark_lasts_until_its_latest_expiry() {
        let folder = tempfile::tempdir().unwrap();
        let state = State::open(folder.path()).unwrap();
        let caller = Caller::new("bot", "north", "production").unwrap();
        let counts = Store::open(&state, Durability::Crash).unwrap().transact(|transaction| {
            for expires in [10, 20, 15] {
                transaction.taint(&caller, Mode::Enforce, Label::Private, Time(expires))?;
            }
            let asked = [(Mode::Enforce, 19), (Mode::Enforce, 20), (Mode::Shadow, 0)];
            Ok(asked
                .map(|(mode, now)| transaction.has_read(&caller, mode, Time(now)).unwrap().len()))
        });
        assert_eq!(counts.unwrap(), [1, 0, 0]);
    }
}
