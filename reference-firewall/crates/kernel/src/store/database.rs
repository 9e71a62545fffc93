//! One way to run a statement on either database. Statements are written in the SQL that both
//! understand, with SQLite's `?1` for a parameter, and values have SQLite's types.

use firewall_base::error::{Context, Result};
use rusqlite::ToSql;
use rusqlite::types::{FromSql, ValueRef};

use super::sqlite::OrDamaged;
use super::{FAILED, postgres};

pub const UNREADABLE: &str = "cannot read the kernel's store";

pub type Values<'a> = &'a [&'a dyn ToSql];

pub enum Database {
    Sqlite(rusqlite::Connection),
    Postgres(Box<postgres::Connection>),
}

/// One row of an answer.
pub enum Columns<'a> {
    Sqlite(&'a rusqlite::Row<'a>),
    Postgres(&'a tokio_postgres::Row),
}

impl Database {
    /// Starts a transaction that no other writer runs beside.
    pub fn begin(&self) -> Result<()> {
        match self {
            // Unlike the library's own, these statements are parsed only once.
            Self::Sqlite(_) => self.execute("BEGIN IMMEDIATE", &[]),
            Self::Postgres(connection) => connection.begin(),
        }
    }

    pub fn commit(&self) -> Result<()> {
        match self {
            Self::Sqlite(_) => self.execute("COMMIT", &[]),
            Self::Postgres(connection) => connection.commit(),
        }
    }

    /// Does nothing after a commit. If it fails, no later transaction can begin.
    pub fn roll_back(&self) {
        match self {
            Self::Sqlite(connection) if connection.is_autocommit() => {}
            Self::Sqlite(connection) => drop(connection.execute_batch("ROLLBACK")),
            Self::Postgres(connection) => connection.roll_back(),
        }
    }

    /// A failure may show only at the next read, or at the commit.
    pub fn execute(&self, sql: &str, values: Values) -> Result<()> {
        match self {
            Self::Sqlite(connection) => {
                let done = connection.prepare_cached(sql).and_then(|mut it| it.execute(values));
                done.map(drop).or_damaged(FAILED)
            }
            Self::Postgres(connection) => connection.queue(sql, values),
        }
    }

    /// Runs statements that have no parameters.
    pub fn batch(&self, sql: &str) -> Result<()> {
        match self {
            Self::Sqlite(connection) => connection.execute_batch(sql).or_damaged(FAILED),
            Self::Postgres(connection) => connection.batch(sql),
        }
    }

    /// Visits the rows of an answer. False if `visit` stopped, by returning false.
    pub fn each(
        &self,
        sql: &str,
        values: Values,
        visit: &mut dyn FnMut(&Columns) -> Result<bool>,
    ) -> Result<bool> {
        match self {
            Self::Sqlite(connection) => {
                let mut statement = connection.prepare_cached(sql).or_damaged(UNREADABLE)?;
                let mut rows = statement.query(values).or_damaged(UNREADABLE)?;
                while let Some(row) = rows.next().or_damaged(UNREADABLE)? {
                    if !visit(&Columns::Sqlite(row))? {
                        return Ok(false);
                    }
                }
            }
            Self::Postgres(connection) => {
                for row in connection.query(sql, values)? {
                    if !visit(&Columns::Postgres(&row))? {
                        return Ok(false);
                    }
                }
            }
        }
        Ok(true)
    }
}

impl Columns<'_> {
    pub fn get<T: FromSql>(&self, column: usize) -> Result<T> {
        T::column_result(self.value(column)?).context(UNREADABLE)
    }

    fn value(&self, column: usize) -> Result<ValueRef<'_>> {
        match self {
            Self::Sqlite(row) => row.get_ref(column).context(UNREADABLE),
            Self::Postgres(row) => postgres::value(row, column).context(UNREADABLE),
        }
    }
}
