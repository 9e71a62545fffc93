//! Reading the whole log: the archives and the store, in the order of their records.

use firewall_base::error::{Context, Error, Result};
use firewall_protocol::state::{self, State};
use rusqlite::{Connection, OpenFlags};

use super::head_file::HeadFile;
use super::{BUSY_WAIT, OrDamaged, has_content, row, schema};
use crate::audit::archive::{self, Archive};
use crate::audit::export::Lines;
use crate::audit::{Head, Row};

pub struct Reader {
    /// Absent if the store has no records to give. It stays on one snapshot.
    connection: Option<Connection>,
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
        if noted.is_none() && path.try_exists().is_ok_and(|exists| !exists) {
            return Err(Error::new(format!("there is no audit log in {}", state.path().display()))
                .hint("a kernel makes one when it starts; name its folder with --state"));
        }
        let (mut connection, mut fault) = (None, None);
        // SQLite would delete the write-ahead log of an empty file.
        if has_content(&path) {
            let doing = format!("cannot open the audit log {}", path.display());
            let opened = Connection::open_with_flags(&path, OpenFlags::SQLITE_OPEN_READ_ONLY)
                .context(&doing)?;
            opened
                .busy_timeout(BUSY_WAIT)
                .and_then(|()| opened.execute_batch("BEGIN"))
                .context(&doing)?;
            match schema::format(&opened, &path) {
                Ok(0) => fault = Some(Error::new(format!("{} holds no audit log", path.display()))),
                Ok(_) => connection = Some(opened),
                Err(error) if super::is_damage(&error) => fault = Some(error),
                Err(error) => return Err(error),
            }
        } else {
            fault = Some(Error::new(format!("{} is missing or empty", path.display())));
        }
        Ok(Self { connection, archives: archive::all(state)?, noted, fault })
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
        self.connection.is_some()
    }

    /// Fails if any part of the store is damaged, its pins and budgets included.
    pub fn check_integrity(&mut self) -> Result<()> {
        let Some(connection) = &self.connection else {
            return self.fault.take().map_or(Ok(()), Err);
        };
        let found =
            connection.query_row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0));
        match found.or_damaged("cannot check the store")?.as_str() {
            "ok" => Ok(()),
            fault => Err(Error::new(format!("the store is damaged: {fault}"))),
        }
    }

    /// Only those that the store itself holds, between these numbers. False if `visit` stopped.
    pub fn each_stored(
        &self,
        first: u64,
        last: u64,
        visit: &mut impl FnMut(Row) -> Result<bool>,
    ) -> Result<bool> {
        let Some(connection) = &self.connection else { return Ok(true) };
        let doing = "cannot read the audit log";
        let sql = "SELECT body, signature FROM records WHERE position BETWEEN ?1 AND ?2 ORDER BY position";
        let bounds = [first, last].map(|number| i64::try_from(number).unwrap_or(i64::MAX));
        let mut select = connection.prepare(sql).or_damaged(doing)?;
        for stored in select.query_map(bounds, row).or_damaged(doing)? {
            if !visit(stored.or_damaged(doing)?)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
