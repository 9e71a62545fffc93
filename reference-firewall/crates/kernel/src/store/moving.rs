//! Moving an SQLite store to PostgreSQL, whole or not at all.

use std::path::PathBuf;

use firewall_base::error::{Context, Error, Result};
use firewall_protocol::state::{self, State};
use rusqlite::types::Value;
use rusqlite::{ToSql, params};

use super::{Location, Store, Transaction, is_shared, postgres, row};
use crate::audit::Head;

/// Each table, its number of columns, and the order of its rows where that means something.
const TABLES: [(&str, usize, &str); 8] = [
    ("records", 3, ""),
    ("spending", 4, ""),
    ("holds", 5, "ORDER BY rowid"),
    ("pins", 11, ""),
    ("marks", 4, ""),
    ("retries", 4, ""),
    ("facts", 4, ""),
    ("commands", 4, "ORDER BY rowid"),
];

pub struct Moved {
    pub records: u64,
    /// The old store, which nothing opens any more.
    pub backup: PathBuf,
}

pub fn to_postgres(state: &State, location: &Location) -> Result<Moved> {
    if is_shared(state) {
        return Err(Error::new("this state folder's store is in PostgreSQL already")
            .hint("move it with pg_dump, and give `kernel --store` the new address"));
    }
    let _no_kernel = state.lock()?;
    let mut old = Store::open_existing(state)?;
    let key = old.key.clone();
    let new = postgres::open_unhurried(location, &key)?;
    let records = old.transact(|from| {
        let to = Transaction::begin(&new, &key, Head::EMPTY, from.clock)?;
        to.make_room_for(from.head)?;
        TABLES.into_iter().try_for_each(|table| copy(table, from, &to))?;
        // Budgets and taints go on running out by the same clock.
        let sql = format!("UPDATE store SET lead = ?1 - {}", postgres::SERVER_TIME);
        to.execute(&sql, params![from.now().0])?;
        new.commit()?;
        location.remember(state).map(|()| from.head.records)
    })?;
    drop(old);
    let backup = state.file(&format!("{}.moved", state::STORE));
    std::fs::rename(state.file(state::STORE), &backup).context("cannot set the old store aside")?;
    Ok(Moved { records, backup })
}

fn copy(
    (table, columns, order): (&str, usize, &str),
    from: &Transaction,
    to: &Transaction,
) -> Result<()> {
    let parameters = Vec::from_iter((1..=columns).map(|number| format!("?{number}")));
    let insert = format!("INSERT INTO {table} VALUES ({})", parameters.join(", "));
    let copied = from.database.each(&format!("SELECT * FROM {table} {order}"), &[], &mut |row| {
        let values = (0..columns).map(|column| row.get(column)).collect::<Result<Vec<Value>>>()?;
        let values = Vec::from_iter(values.iter().map(|value| value as &dyn ToSql));
        to.execute(&insert, &values).map(|()| true)
    });
    copied.map(drop)
}

impl Transaction<'_> {
    /// The new store must be empty, or hold this very log from a move that was cut short.
    fn make_room_for(&self, head: Head) -> Result<()> {
        let sql = "SELECT body, signature FROM records ORDER BY position DESC LIMIT 1";
        let is_same =
            self.select(sql, &[], row)?.pop().is_some_and(|last| last.hash() == head.hash);
        for (table, ..) in TABLES {
            if is_same {
                self.execute(&format!("DELETE FROM {table}"), &[])?;
            } else if !self
                .select(&format!("SELECT 1 FROM {table} LIMIT 1"), &[], |_| Ok(()))?
                .is_empty()
            {
                return Err(Error::new(
                    "kernels have used this database already, so nothing was moved",
                )
                .hint("give an empty one"));
            }
        }
        Ok(())
    }
}
