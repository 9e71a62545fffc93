//! The kernel's SQLite store. A record, what it spends and the call that it holds or releases are
//! committed together or not at all.

mod clock;
mod head_file;
mod history;
pub mod holds;
mod observation;
pub mod pins;
mod reader;
pub mod recovery;
mod retries;
mod rotation;
mod schema;
mod spending;
pub mod taint;

use std::fmt::Display;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use ed25519_dalek::{SigningKey, VerifyingKey};
use firewall_base::error::{Context, Error, Result};
use firewall_protocol::state::{self, State};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OptionalExtension, Params};

use self::clock::SteadyClock;
use self::head_file::HeadFile;
use self::observation::Observation;
pub use self::reader::Reader;
use self::recovery::Gaps;
use crate::audit::{Entry, Head, Row};
use crate::keys;

/// How long to wait for another process's lock on the store.
const BUSY_WAIT: Duration = Duration::from_secs(1);
/// More than there are, so that none is parsed twice.
const KEPT_STATEMENTS: usize = 64;
/// Records are only appended, so a larger cache would fill with pages that are never read again.
const CACHE_KIB: usize = 256;
const FAILED: &str = "cannot write the audit log";
/// It is part of the cause, since a hint would not reach a proxy's or a hook's user.
const DAMAGED: &str =
    "the store is damaged; `mcpeval-firewall audit recover` starts it again from what can be read";

/// What a commit has to survive.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Durability {
    Crash,
    PowerCut,
}

/// The writing end: the kernel's, or that of an operator's command beside it.
pub struct Store {
    /// Absent while the file is moved, emptied or replaced by one that lacks records.
    open: Option<Open>,
    key: SigningKey,
    durability: Durability,
    folder: PathBuf,
}

struct Open {
    connection: Connection,
    path: PathBuf,
    inode: Option<(u64, u64)>,
    head: Head,
    head_file: HeadFile,
    clock: SteadyClock,
}

pub struct Transaction<'a> {
    sql: &'a Connection,
    key: &'a SigningKey,
    head: Head,
    clock: SteadyClock,
    observation: Observation,
}

impl Store {
    pub fn open(state: &State, durability: Durability) -> Result<Self> {
        let key = keys::load_or_create(state)?;
        let open = Some(Open::new(state, &key, durability)?);
        Ok(Self { open, key, durability, folder: state.path().to_owned() })
    }

    /// For an operator's command, which must not start a store in a misspelt folder.
    pub fn open_existing(state: &State) -> Result<Self> {
        Reader::open(state)?;
        keys::load_secret(state)?;
        Self::open(state, Durability::PowerCut)
    }

    pub fn public_key(&self) -> VerifyingKey {
        self.key.verifying_key()
    }

    pub fn durability(&self) -> Durability {
        self.durability
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Returns what `work` returned only once all that it wrote is committed.
    pub fn transact<T>(&mut self, work: impl FnOnce(&mut Transaction) -> Result<T>) -> Result<T> {
        // SQLite goes on writing to a deleted file, where nobody would ever read the record.
        self.open.take_if(|open| open.is_displaced());
        let open = match &mut self.open {
            Some(open) => open,
            closed => {
                closed.insert(Open::new(&State::open(&self.folder)?, &self.key, self.durability)?)
            }
        };
        open.transact(&self.key, work)
    }
}

impl Open {
    fn new(state: &State, key: &SigningKey, durability: Durability) -> Result<Self> {
        let (path, noted) = (state.file(state::STORE), HeadFile::read(state));
        let reached = noted.as_ref().map_or(Head::EMPTY, |noted| noted.head);
        if reached.records > 0 && !has_content(&path) {
            return Err(lost(state, 0, reached.records));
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
            return Err(lost(state, head.records, reached.records));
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
        let (inode, head_file) = (inode(&path), HeadFile::open(state)?);
        let mut open =
            Self { connection, path, inode, head, head_file, clock: SteadyClock::default() };
        open.transact(key, |transaction| {
            if transaction.head.records < reached.records {
                let mut gaps = Gaps::default();
                transaction.skip_to(reached, &mut gaps)?;
                transaction.close_gaps(
                    gaps,
                    "The machine stopped before the last records were on its disk.",
                )?;
            }
            transaction.sync_clock()
        })?;
        open.head_file.note(open.head);
        Ok(open)
    }

    fn is_displaced(&self) -> bool {
        inode(&self.path) != self.inode
    }

    fn transact<T>(
        &mut self,
        key: &SigningKey,
        work: impl FnOnce(&mut Transaction) -> Result<T>,
    ) -> Result<T> {
        let mut transaction = Transaction {
            sql: &self.connection,
            key,
            head: self.head,
            clock: self.clock,
            observation: Observation::start(),
        };
        // Unlike the library's own, these statements are parsed only once.
        transaction.execute("BEGIN IMMEDIATE", [])?;
        transaction.catch_up()?;
        let outcome = work(&mut transaction)?;
        transaction.execute("COMMIT", [])?;
        transaction.observation.committed();
        if transaction.head != self.head {
            self.head_file.note(transaction.head);
        }
        (self.head, self.clock) = (transaction.head, transaction.clock);
        Ok(outcome)
    }
}

impl Drop for Open {
    /// A file that was moved has left its latest records behind, in the write-ahead log.
    fn drop(&mut self) {
        if self.is_displaced() {
            let _ = self.connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)");
        }
    }
}

impl Transaction<'_> {
    /// Adds a record, and returns its number.
    pub fn record(&mut self, entry: Entry) -> Result<u64> {
        self.observation.note(self.head.records + 1, &entry);
        let row = self.head.extend(entry, self.key)?;
        self.insert(self.head.records, row)?;
        Ok(self.head.records)
    }

    fn insert(&self, number: u64, Row { body, signature }: Row) -> Result<()> {
        let position = i64::try_from(number).context(FAILED)?;
        self.execute("INSERT INTO records VALUES (?1, ?2, ?3)", (position, body, signature))
    }

    /// Follows the records that another process has added. The head is never read back, so that a
    /// log cut short under a running kernel stays visibly broken.
    fn catch_up(&mut self) -> Result<()> {
        let sql = "SELECT body, signature FROM records WHERE position > ?1 ORDER BY position";
        for added in self.select(sql, [i64::try_from(self.head.records).context(FAILED)?], row)? {
            let key = self.key.verifying_key();
            // Those in between may have been archived since.
            self.head = match added.head(&key).filter(|it| it.records > self.head.records + 1) {
                Some(later) => later,
                None => {
                    self.head
                        .follow(&added, &key)
                        .map_err(|it| Error::new(format!("{it}: {DAMAGED}")))?
                        .0
                }
            };
        }
        Ok(())
    }

    fn execute(&self, sql: &str, values: impl Params) -> Result<()> {
        let done = self.sql.prepare_cached(sql).and_then(|mut statement| statement.execute(values));
        done.map(drop).or_damaged(FAILED)
    }

    fn select<T>(
        &self,
        sql: &str,
        values: impl Params,
        read: impl FnMut(&rusqlite::Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let prepared = self.sql.prepare_cached(sql);
        let rows = prepared.and_then(|mut statement| statement.query_map(values, read)?.collect());
        rows.or_damaged("cannot read the kernel's store")
    }
}

impl Drop for Transaction<'_> {
    fn drop(&mut self) {
        // If this fails too, no later transaction can begin.
        if !self.sql.is_autocommit() {
            let _ = self.sql.execute_batch("ROLLBACK");
        }
    }
}

/// Like `context`, and names the recovery if SQLite found the file damaged.
trait OrDamaged<T> {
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

fn is_damage(error: &Error) -> bool {
    error.to_string().ends_with(DAMAGED)
}

/// The store has only the first `kept` of the records that the log had.
fn lost(state: &State, kept: u64, reached: u64) -> Error {
    Error::new(format!(
        "the audit log has lost records {} to {reached}: {}",
        kept + 1,
        remedy(state)
    ))
}

pub fn remedy(state: &State) -> String {
    format!(
        "put back any file that was moved, or run `mcpeval-firewall audit recover --state {}` to put \
         the loss on record and go on",
        shell_words::quote(&state.path().to_string_lossy())
    )
}

fn last_head(connection: &Connection, path: &Path, key: &VerifyingKey) -> Result<Head> {
    if schema::format(connection, path)? == 0 {
        return Ok(Head::EMPTY);
    }
    let last = "SELECT body, signature FROM records ORDER BY position DESC LIMIT 1";
    let last = connection.query_row(last, [], row).optional();
    let last = last.or_damaged(format_args!("cannot read {}", path.display()))?;
    last.map_or(Some(Head::EMPTY), |row| row.head(key)).ok_or_else(|| {
        let path = path.display();
        Error::new(format!("the last record in {path} was not signed by this kernel: {DAMAGED}"))
    })
}

fn has_content(path: &Path) -> bool {
    inode(path).is_some()
}

fn row(columns: &rusqlite::Row) -> rusqlite::Result<Row> {
    Ok(Row { body: columns.get(0)?, signature: columns.get(1)? })
}

/// `None` for an empty file too.
fn inode(path: &Path) -> Option<(u64, u64)> {
    path.metadata()
        .ok()
        .filter(|metadata| metadata.len() > 0)
        .map(|metadata| (metadata.dev(), metadata.ino()))
}

#[cfg(test)]
mod tests {
    use firewall_base::decision::Decision;
    use firewall_protocol::caller::Caller;

    use super::*;
    use crate::audit::Event;

    fn entry() -> Entry {
        let caller = Caller::new("bot", "north", "production").unwrap();
        Entry::new(Event::Decided, caller, Decision::Deny, "")
    }

    fn record(store: &mut Store) -> u64 {
        store.transact(|transaction| transaction.record(entry())).unwrap()
    }

    #[test]
    fn a_store_in_format_two_keeps_its_log_and_gains_histories() {
        let folder = tempfile::tempdir().unwrap();
        let state = State::open(folder.path()).unwrap();
        let mut old = Store::open(&state, Durability::Crash).unwrap();
        record(&mut old);
        let back =
            "DROP TABLE clock; DROP TABLE facts; DROP TABLE commands; PRAGMA user_version = 2";
        old.open.as_ref().unwrap().connection.execute_batch(back).unwrap();
        drop(old);
        assert!(Reader::open(&state).is_ok());
        let mut store = Store::open(&state, Durability::Crash).unwrap();
        assert_eq!(record(&mut store), 2);
        assert!(
            store
                .transact(|transaction| transaction.history(&entry().caller))
                .unwrap()
                .facts
                .is_empty()
        );
    }

    #[test]
    fn work_that_fails_leaves_no_record_and_no_gap() {
        let folder = tempfile::tempdir().unwrap();
        let mut store =
            Store::open(&State::open(folder.path()).unwrap(), Durability::Crash).unwrap();
        let failed = store.transact(|transaction| {
            transaction.record(entry()).and(Err::<(), _>(Error::new("no")))
        });
        assert!(failed.is_err());
        assert_eq!(record(&mut store), 1);
    }

    #[test]
    fn two_writers_extend_one_chain() {
        let folder = tempfile::tempdir().unwrap();
        let state = State::open(folder.path()).unwrap();
        let mut kernel = Store::open(&state, Durability::Crash).unwrap();
        let mut operator = Store::open_existing(&state).unwrap();
        assert_eq!([record(&mut kernel), record(&mut operator), record(&mut kernel)], [1, 2, 3]);
    }
}
