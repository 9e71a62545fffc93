//! What each account has spent. A row holds the running total before and after one millisecond,
//! so the sum over any window takes two look-ups, however many calls it covers.

use firewall_base::clock::Time;
use firewall_base::error::{Error, Result};
use firewall_policy::Mode;
use firewall_policy::budget::{Amount, Charge, LONGEST_WINDOW};
use rusqlite::params;

use super::Transaction;
use super::database::Columns;

impl Transaction<'_> {
    pub fn spent(&self, charge: &Charge, mode: Mode, now: Time) -> Result<Amount> {
        let account = account(charge, mode);
        let Some(total) = self.total(&account, now)? else { return Ok(Amount(0)) };
        let first = self.select(
            "SELECT before FROM spending WHERE account = ?1 AND time > ?2 ORDER BY time LIMIT 1",
            params![account, now.minus(charge.window).0],
            |row| row.get(0).map(u128::from_be_bytes),
        )?;
        total.checked_sub(first.first().copied().unwrap_or(total)).map(Amount).ok_or_else(damaged)
    }

    pub fn spend(&self, charge: &Charge, mode: Mode, now: Time) -> Result<()> {
        let account = account(charge, mode);
        let before = self.total(&account, now)?.unwrap_or(0);
        let after =
            charge.amount.and_then(|amount| before.checked_add(amount.0)).ok_or_else(damaged)?;
        self.execute(
            "INSERT INTO spending VALUES (?1, ?2, ?3, ?4) ON CONFLICT (account, time) DO UPDATE SET after = ?4",
            params![account, now.0, before.to_be_bytes(), after.to_be_bytes()],
        )?;
        // Older rows are kept for as long as a new policy could widen the window to reach them.
        self.execute(
            "DELETE FROM spending WHERE account = ?1 AND time < ?2",
            params![account, now.minus(LONGEST_WINDOW).0],
        )
    }

    /// The running total. What seems to have been spent in the future, since the system's clock was
    /// wrong when the machine started, counts as spent now: it then runs out, and not too soon.
    fn total(&self, account: &str, now: Time) -> Result<Option<u128>> {
        let sql = "SELECT time, after FROM spending WHERE account = ?1 ORDER BY time DESC LIMIT 1";
        let read = |row: &Columns| Ok((Time(row.get(0)?), row.get::<[u8; 16]>(1)?));
        let Some((latest, after)) = self.select(sql, params![account], read)?.pop() else {
            return Ok(None);
        };
        if latest > now {
            let sql = "DELETE FROM spending WHERE account = ?1 AND time >= ?2 RETURNING before";
            let totals: Vec<[u8; 16]> =
                self.select(sql, params![account, now.0], |row| row.get(0))?;
            let values = params![account, now.0, totals.iter().min().unwrap_or(&after), after];
            self.execute("INSERT INTO spending VALUES (?1, ?2, ?3, ?4)", values)?;
        }
        Ok(Some(u128::from_be_bytes(after)))
    }
}

/// A policy in shadow mode has accounts of its own.
fn account(charge: &Charge, mode: Mode) -> String {
    let mode = match mode {
        Mode::Enforce => "enforce",
        Mode::Shadow => "shadow",
    };
    format!("{mode} {} {}", charge.holder, charge.rule)
}

fn damaged() -> Error {
    Error::new("a budget's running total is out of range")
}

#[cfg(test)]
mod tests {
    use firewall_policy::Policy;
    use firewall_policy::examples::Trial;
    use firewall_protocol::analysis::NoAnalyser;
    use firewall_protocol::call_context::CallContext;
    use firewall_protocol::caller::Caller;
    use firewall_protocol::state::State;
    use firewall_wire::method::Kind;
    use proptest::prelude::*;

    use super::*;
    use crate::store::{Durability, Store};

    fn charge_under(policy: &str) -> Charge {
        let trial = Trial {
            caller: Caller::new("bot", "north", "production").unwrap(),
            call_context: CallContext::new(None, &Default::default()).unwrap(),
            call: Trial::call(Kind::Tool, "t", "{}", None).unwrap(),
            spent: Default::default(),
            read: Default::default(),
        };
        trial.under(&Policy::parse(policy).unwrap(), &NoAnalyser).unwrap().charges.remove(0)
    }

    #[test]
    fn what_was_spent_in_the_future_counts_for_one_window_from_now() {
        let policy = "rules: [{id: r, when: {}, rate: {max: 3, per: 2s}, decision: DENY}]";
        let charge = charge_under(policy);
        let folder = tempfile::tempdir().unwrap();
        let mut store =
            Store::open(&State::open(folder.path()).unwrap(), Durability::Crash).unwrap();
        let calls = store.transact(|transaction| {
            for time in [0, 365 * 86_400_000, 365 * 86_400_000 + 1] {
                transaction.spend(&charge, Mode::Enforce, Time(time))?;
            }
            let spent = |now| transaction.spent(&charge, Mode::Enforce, Time(now)).unwrap().0;
            Ok([500, 1999, 2000, 2499, 2500].map(|now| spent(now) / charge.amount.unwrap().0))
        });
        assert_eq!(calls.unwrap(), [3, 3, 2, 2, 0]);
    }

    proptest! {
        #![proptest_config(firewall_testing::seeded(20))]

        #[test]
        fn the_sum_is_that_of_the_draws_within_the_window(
            charges in prop::collection::vec((prop::sample::select(&[0i64, 1, 499, 500, 1000][..]), 0u128..100), 1..30),
        ) {
            let policy = "rules: [{id: r, when: {}, rate: {max: 9, per: 1s}, decision: DENY}]";
            let mut charge = charge_under(policy);
            let folder = tempfile::tempdir().unwrap();
            let mut store = Store::open(&State::open(folder.path()).unwrap(), Durability::Crash).unwrap();
            let (mut now, mut history) = (0, Vec::new());
            for (pause, amount) in charges {
                now += pause;
                history.push((now, amount));
                charge.amount = Some(Amount(amount));
                let spent = store.transact(|transaction| {
                    transaction.spend(&charge, Mode::Enforce, Time(now))?;
                    transaction.spent(&charge, Mode::Enforce, Time(now))
                });
                let within = history.iter().filter(|(time, _)| now - time < 1000);
                prop_assert_eq!(spent.unwrap().0, within.map(|(_, amount)| amount).sum::<u128>());
            }
        }
    }
}
