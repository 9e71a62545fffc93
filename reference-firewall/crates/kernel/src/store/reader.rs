//! Reading the whole log: the archives and the store, in the order of their records.

use firewall_base::error::{Error, Result};
use firewall_protocol::state::{self, State};
use rusqlite::params;

use super::database::Database;
use super::head_file::HeadFile;
use super::{Location, postgres, row, sqlite};
use crate::audit::archive::{self, Archive};
use crate::audit::export::Lines;
use crate::audit::{Head, Row};

/// Records that are in memory at once.
const PAGE: i64 = 1000;

pub struct Reader {
    /// Absent if the store has no records to give. It stays on one snapshot.
    database: Option<Database>,
    pub archives: Vec<Archive>,
    /// How far the log had reached when it was opened, if its head file says.
    pub noted: Option<Head>,
    /// Why the store cannot be read, if it cannot.
    fault: Option<Error>,
}

impl Reader {
    /// Works beside a running kernel and a rotation, and after either was killed.
    pub fn open(state: &State) -> Result<Self> {
        let (path, noted) = (state.file(state::STORE), HeadFile::read(state).map(|it| it.head));
        let shared = Location::remembered(state)?;
        if shared.is_none() && noted.is_none() && path.try_exists().is_ok_and(|exists| !exists) {
            return Err(Error::new(format!("there is no audit log in {}", state.path().display()))
                .hint("a kernel makes one when it starts; name its folder with --state"));
        }
        let snapshot = match shared {
            Some(location) => Ok(postgres::snapshot(&location)?),
            None => sqlite::snapshot(&path)?,
        };
        let (database, fault) = match snapshot {
            Ok(database) => (Some(database), None),
            Err(fault) => (None, Some(fault)),
        };
        Ok(Self { database, archives: archive::all(state)?, noted, fault })
    }

    /// Visits the records in order, one in memory at a time, until `visit` returns false.
    pub fn each(&self, mut visit: impl FnMut(Row) -> Result<bool>) -> Result<()> {
        let mut next = 1;
        for archive in &self.archives {
            if !self.each_stored(next, archive.first - 1, &mut visit)?
                || !Lines::open(&archive.path)?.each(&mut visit)?
            {
                return Ok(());
            }
            next = archive.last + 1;
        }
        self.each_stored(next, u64::MAX, &mut visit).map(drop)
    }

    pub fn has_store(&self) -> bool {
        self.database.is_some()
    }

    /// Fails if any part of the store is damaged, its pins and budgets included.
    pub fn check_integrity(&mut self) -> Result<()> {
        match &self.database {
            Some(Database::Sqlite(connection)) => sqlite::check_integrity(connection),
            Some(Database::Postgres(_)) => Ok(()),
            None => self.fault.take().map_or(Ok(()), Err),
        }
    }

    /// Only those that the store itself holds, between these numbers. False if `visit` stopped.
    pub fn each_stored(
        &self,
        first: u64,
        last: u64,
        visit: &mut impl FnMut(Row) -> Result<bool>,
    ) -> Result<bool> {
        let Some(database) = &self.database else { return Ok(true) };
        let sql = "SELECT body, signature, position FROM records WHERE position BETWEEN ?1 AND ?2
                   ORDER BY position LIMIT ?3";
        let [mut next, last] =
            [first, last].map(|number| i64::try_from(number).unwrap_or(i64::MAX));
        loop {
            let (from, mut count) = (next, 0);
            let goes_on = database.each(sql, params![from, last, PAGE], &mut |columns| {
                (next, count) = (columns.get::<i64>(2)?.saturating_add(1), count + 1);
                visit(row(columns)?)
            })?;
            if !goes_on || count < PAGE {
                return Ok(goes_on);
            }
        }
    }
}
