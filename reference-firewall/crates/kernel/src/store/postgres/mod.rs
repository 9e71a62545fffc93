//! The store that several kernels share, in PostgreSQL.
//!
//! The log is one chain, so writers take turns: each transaction starts by locking the table `store`.
//! All that a decision reads and writes is then as serial as it is in SQLite.

mod connection;
mod location;
mod schema;

use std::path::Path;

use ed25519_dalek::SigningKey;
use firewall_base::clock::Time;
use firewall_base::error::{Error, Result};
use firewall_protocol::state::State;
use rusqlite::params;

pub use self::connection::{Connection, value};
pub use self::location::Location;
use super::clock::SteadyClock;
use super::database::Database;
use super::head_file::HeadFile;
use super::{DAMAGED, Open, Transaction, lost, remedy};
use crate::audit::{Head, Row};

/// The server's clock, in milliseconds. It is the one clock that all kernels have in common.
pub const SERVER_TIME: &str = "CAST(extract(epoch FROM clock_timestamp()) * 1000 AS BIGINT)";

/// Connects for writing, and makes the tables if there are none.
pub fn open(location: &Location, key: &SigningKey) -> Result<Database> {
    let connection = Connection::open(location)?;
    schema::create_or_check(&connection, &key.verifying_key())?;
    Ok(Database::Postgres(connection.into()))
}

/// Connects for work that may take long, and hold the lock meanwhile.
pub fn open_unhurried(location: &Location, key: &SigningKey) -> Result<Database> {
    let connection = Connection::open(location)?.unhurried()?;
    schema::create_or_check(&connection, &key.verifying_key())?;
    Ok(Database::Postgres(connection.into()))
}

/// A view that stays as the store is now, and holds up no kernel.
pub fn snapshot(location: &Location) -> Result<Database> {
    let connection = Connection::open(location)?.unhurried()?;
    connection.batch("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")?;
    schema::signing_key(&connection)?;
    Ok(Database::Postgres(connection.into()))
}

impl Open {
    pub fn postgres(state: &State, key: &SigningKey, location: &Location) -> Result<Self> {
        let mut open = Self {
            head: HeadFile::read(state).map_or(Head::EMPTY, |noted| noted.head),
            database: open(location, key)?,
            file: None,
            head_file: HeadFile::open(state)?,
            clock: SteadyClock::default(),
        };
        open.transact(key, state.path(), |_| Ok(()))?;
        open.head_file.note(open.head);
        Ok(open)
    }
}

impl Transaction<'_> {
    /// Takes the time and the end of the chain from the server. It fails if the log no longer has the
    /// last record that this kernel saw, as after a restore: what was spent since would be free again.
    pub(super) fn join_other_kernels(&mut self, folder: &Path) -> Result<()> {
        let sql = format!(
            "SELECT {SERVER_TIME} + lead, position, body, signature FROM store LEFT JOIN records
             ON position = ANY (ARRAY[?1, (SELECT max(position) FROM records)]) ORDER BY position"
        );
        let (known, mut now) = (self.head, None);
        let rows = self.select(&sql, params![known.records.cast_signed()], |columns| {
            now = Some(Time(columns.get(0)?));
            let Some(position) = columns.get::<Option<i64>>(1)? else { return Ok(None) };
            let row = Row { body: columns.get(2)?, signature: columns.get(3)? };
            Ok(Some((position.cast_unsigned(), row)))
        })?;
        self.clock = SteadyClock::showing(now.ok_or_else(|| Error::new(DAMAGED))?);
        let mut reached = 0;
        for (position, row) in rows.into_iter().flatten() {
            reached = position;
            if position == known.records && row.hash() != known.hash && !is_gap(&row) {
                let cause = format!("record {position} is not the one that was written");
                return Err(Error::new(format!("{cause}: {}", remedy(folder))));
            } else if position > known.records {
                let head = row.head(&self.key.verifying_key()).filter(|it| it.records == position);
                self.head = head.ok_or_else(|| {
                    Error::new(format!("the last record was not signed by a kernel: {DAMAGED}"))
                })?;
            }
        }
        if reached < known.records { Err(lost(folder, reached, known.records)) } else { Ok(()) }
    }
}

fn is_gap(row: &Row) -> bool {
    row.record().is_ok_and(|record| record.entry.lost.is_some())
}
