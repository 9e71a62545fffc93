//! The embedded store: one SQLite file in the state folder.

pub mod schema;

use std::fmt::Display;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use ed25519_dalek::{SigningKey, VerifyingKey};
use firewall_base::error::{Context, Error, Result};
use firewall_protocol::state::{self, State};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, params};

use super::clock::SteadyClock;
use super::database::Database;
use super::head_file::HeadFile;
use super::recovery::Gaps;
use super::{DAMAGED, Durability, FAILED, Open, Transaction, lost, row};
use crate::audit::{Head, Row};

/// How long to wait for another process's lock on the store.
const BUSY_WAIT: Duration = Duration::from_secs(1);
/// More than there are, so that none is parsed twice.
const KEPT_STATEMENTS: usize = 64;
/// Records are only appended, so a larger cache would fill with pages that are never read again.
const CACHE_KIB: usize = 256;

/// The file that a connection has open.
pub struct DiskFile {
    path: PathBuf,
    inode: Option<(u64, u64)>,
}

impl DiskFile {
    /// It has been moved, emptied or replaced.
    pub fn is_displaced(&self) -> bool {
        inode(&self.path) != self.inode
    }
}

impl Open {
    pub fn sqlite(state: &State, key: &SigningKey, durability: Durability) -> Result<Self> {
        let (path, noted) = (state.file(state::STORE), HeadFile::read(state));
        let reached = noted.as_ref().map_or(Head::EMPTY, |noted| noted.head);
        if reached.records > 0 && !has_content(&path) {
            return Err(lost(state.path(), 0, reached.records));
        }
        let doing = format!("cannot open the audit log {}", path.display());
        // SQLite would make the file readable by everyone. One that exists is left alone, since
        // closing it would drop the locks of this process's other connections.
        if !path.exists() {
            state::open_private(&path).context(&doing)?;
        }
        let mut connection = Connection::open(&path).context(&doing)?;
        connection.busy_timeout(BUSY_WAIT).context(&doing)?;
        connection.set_prepared_statement_cache_capacity(KEPT_STATEMENTS);
        // Closing a damaged store would delete its write-ahead log, which is evidence.
        let keep_evidence = |sql: &Connection, keeps| {
            sql.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, keeps).context(&doing)
        };
        keep_evidence(&connection, true)?;
        let head = last_head(&connection, &path, &key.verifying_key())?;
        let may_be_power_cut = noted.is_some_and(|noted| noted.is_from_earlier_boot);
        if head.records < reached.records && !may_be_power_cut {
            return Err(lost(state.path(), head.records, reached.records));
        }
        keep_evidence(&connection, false)?;
        let synchronous = match durability {
            Durability::Crash => "NORMAL",
            Durability::PowerCut => "FULL",
        };
        // A held call's arguments are overwritten when it ends.
        let settings = format!(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = {synchronous}; PRAGMA secure_delete = ON;
             PRAGMA cache_size = -{CACHE_KIB};"
        );
        connection.execute_batch(&settings).or_damaged(&doing)?;
        schema::migrate(&mut connection, &path)?;
        let mut open = Self {
            database: Database::Sqlite(connection),
            file: Some(DiskFile { inode: inode(&path), path }),
            head,
            head_file: HeadFile::open(state)?,
            clock: SteadyClock::default(),
        };
        open.transact(key, state.path(), |transaction| {
            if transaction.head.records < reached.records {
                let mut gaps = Gaps::default();
                transaction.skip_to(reached, &mut gaps)?;
                let reason = "The machine stopped before the last records were on its disk.";
                transaction.close_gaps(gaps, reason)?;
            }
            transaction.sync_clock()
        })?;
        open.head_file.note(open.head);
        Ok(open)
    }
}

impl Transaction<'_> {
    /// Follows the records that another process has added. The head is never read back, so that a
    /// log cut short under a running kernel stays visibly broken.
    pub(super) fn catch_up(&mut self) -> Result<()> {
        let sql = "SELECT body, signature FROM records WHERE position > ?1 ORDER BY position";
        let known = i64::try_from(self.head.records).context(FAILED)?;
        for added in self.select(sql, params![known], row)? {
            let key = self.key.verifying_key();
            // Those in between may have been archived since.
            self.head = match added.head(&key).filter(|it| it.records > self.head.records + 1) {
                Some(later) => later,
                None => {
                    let followed = self.head.follow(&added, &key);
                    followed.map_err(|it| Error::new(format!("{it}: {DAMAGED}")))?.0
                }
            };
        }
        Ok(())
    }
}

/// A view that stays as the store is now. The inner error says why the file has no records to give.
pub fn snapshot(path: &Path) -> Result<Result<Database>> {
    // SQLite would delete the write-ahead log of an empty file.
    if !has_content(path) {
        return Ok(Err(Error::new(format!("{} is missing or empty", path.display()))));
    }
    let doing = format!("cannot open the audit log {}", path.display());
    let opened = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY);
    let opened = opened.context(&doing)?;
    opened.busy_timeout(BUSY_WAIT).and_then(|()| opened.execute_batch("BEGIN")).context(&doing)?;
    match schema::format(&opened, path) {
        Ok(0) => Ok(Err(Error::new(format!("{} holds no audit log", path.display())))),
        Ok(_) => Ok(Ok(Database::Sqlite(opened))),
        Err(error) if super::is_damage(&error) => Ok(Err(error)),
        Err(error) => Err(error),
    }
}

pub fn check_integrity(connection: &Connection) -> Result<()> {
    let found = connection.query_row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0));
    match found.or_damaged("cannot check the store")?.as_str() {
        "ok" => Ok(()),
        fault => Err(Error::new(format!("the store is damaged: {fault}"))),
    }
}

/// Like `context`, and names the recovery if SQLite found the file damaged.
pub trait OrDamaged<T> {
    fn or_damaged(self, doing: impl Display) -> Result<T>;
}

impl<T> OrDamaged<T> for rusqlite::Result<T> {
    fn or_damaged(self, doing: impl Display) -> Result<T> {
        match self.as_ref().err().and_then(rusqlite::Error::sqlite_error_code) {
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
                Err(Error::new(format!("{doing}: {DAMAGED}")))
            }
            _ => self.context(doing),
        }
    }
}

fn last_head(connection: &Connection, path: &Path, key: &VerifyingKey) -> Result<Head> {
    if schema::format(connection, path)? == 0 {
        return Ok(Head::EMPTY);
    }
    let last = "SELECT body, signature FROM records ORDER BY position DESC LIMIT 1";
    let read = |row: &rusqlite::Row| Ok(Row { body: row.get(0)?, signature: row.get(1)? });
    let last = connection.query_row(last, [], read).optional();
    let last = last.or_damaged(format_args!("cannot read {}", path.display()))?;
    last.map_or(Some(Head::EMPTY), |row| row.head(key)).ok_or_else(|| {
        let path = path.display();
        Error::new(format!("the last record in {path} was not signed by this kernel: {DAMAGED}"))
    })
}

pub fn has_content(path: &Path) -> bool {
    inode(path).is_some()
}

/// `None` for an empty file too.
fn inode(path: &Path) -> Option<(u64, u64)> {
    let metadata = path.metadata().ok().filter(|metadata| metadata.len() > 0);
    metadata.map(|metadata| (metadata.dev(), metadata.ino()))
}
