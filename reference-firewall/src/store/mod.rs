//! The kernel's SQLite store. A record, what it spends and the call that it holds or releases are
//! committed together or not at all.

pub mod holds;
pub mod marks;
pub mod pins;
mod retries;
mod spending;

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use ed25519_dalek::{SigningKey, VerifyingKey};
use rusqlite::{Connection, OpenFlags, OptionalExtension, Params, TransactionBehavior};

use crate::audit::{Entry, Head, Row, keys};
use crate::error::{Context, Error, Result};
use crate::state::{self, State};

/// Each takes a store from one format to the next.
const MIGRATIONS: [&str; 2] = [FIRST, SECOND];
const FIRST: &str = "
    CREATE TABLE records (position INTEGER PRIMARY KEY, body TEXT NOT NULL, signature BLOB NOT NULL) STRICT;
    CREATE TABLE spending (
        account TEXT NOT NULL, time INTEGER NOT NULL, before BLOB NOT NULL, after BLOB NOT NULL,
        PRIMARY KEY (account, time)
    ) STRICT, WITHOUT ROWID;
    CREATE TABLE holds (
        id TEXT NOT NULL UNIQUE, caller TEXT NOT NULL, state TEXT NOT NULL, asked BLOB NOT NULL, rewritten BLOB
    ) STRICT;
    PRAGMA user_version = 1;";
const SECOND: &str = "
    CREATE TABLE pins (
        server TEXT NOT NULL, name TEXT NOT NULL, skeleton TEXT NOT NULL, since INTEGER NOT NULL,
        bytes INTEGER NOT NULL, flaws INTEGER NOT NULL, vouched INTEGER NOT NULL,
        offered_flaws INTEGER NOT NULL, variants TEXT NOT NULL, offered TEXT, pinned TEXT,
        UNIQUE (server, name)
    ) STRICT;
    CREATE INDEX pins_by_skeleton ON pins (server, skeleton, bytes);
    CREATE TABLE marks (
        caller TEXT NOT NULL, enforced INTEGER NOT NULL, label TEXT NOT NULL, expires INTEGER NOT NULL,
        PRIMARY KEY (caller, enforced, label)
    ) STRICT, WITHOUT ROWID;
    CREATE TABLE retries (
        call BLOB PRIMARY KEY, approved_by TEXT NOT NULL, rounds INTEGER NOT NULL, expires INTEGER NOT NULL
    ) STRICT, WITHOUT ROWID;
    PRAGMA user_version = 2;";
/// How long to wait for another process's lock on the store.
const BUSY_WAIT: Duration = Duration::from_secs(1);
/// More than there are, so that none is parsed twice.
const KEPT_STATEMENTS: usize = 64;
/// Records are only appended, so a larger cache would fill with pages that are never read again.
const CACHE_KIB: usize = 256;
const FAILED: &str = "cannot write the audit log";

/// What a commit has to survive.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Durability {
    Crash,
    PowerCut,
}

/// The writing end: the kernel's, or that of an operator's command beside it.
pub struct Store {
    connection: Connection,
    key: SigningKey,
    head: Head,
    durability: Durability,
    path: PathBuf,
    inode: Option<(u64, u64)>,
}

pub struct Transaction<'a> {
    sql: &'a Connection,
    key: &'a SigningKey,
    head: Head,
}

pub struct Reader {
    connection: Connection,
}

impl Store {
    pub fn open(state: &State, durability: Durability) -> Result<Self> {
        let key = keys::load_or_create(state)?;
        let path = state.file(state::STORE);
        let doing = format!("cannot open the audit log {}", path.display());
        // SQLite would make the file readable by everyone.
        state::open_private(&path).context(&doing)?;
        let mut connection = Connection::open(&path).context(&doing)?;
        connection.busy_timeout(BUSY_WAIT).context(&doing)?;
        connection.set_prepared_statement_cache_capacity(KEPT_STATEMENTS);
        let is_current = format(&connection, &path)? == MIGRATIONS.len();
        let synchronous = match durability {
            Durability::Crash => "NORMAL",
            Durability::PowerCut => "FULL",
        };
        // A held call's arguments are overwritten when it ends.
        let settings = format!(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = {synchronous}; PRAGMA secure_delete = ON;
             PRAGMA cache_size = -{CACHE_KIB};"
        );
        connection.execute_batch(&settings).context(&doing)?;
        if !is_current {
            let sql = connection
                .transaction_with_behavior(TransactionBehavior::Immediate)
                .context(&doing)?;
            for migration in MIGRATIONS.iter().skip(format(&sql, &path)?) {
                sql.execute_batch(migration).context(&doing)?;
            }
            sql.commit().context(&doing)?;
        }

        let last = "SELECT body, signature FROM records ORDER BY position DESC LIMIT 1";
        let last = connection.query_row(last, [], row).optional().context(&doing)?;
        let head = last.map_or(Some(Head::EMPTY), |row| row.head(&key.verifying_key()));
        let head = head.ok_or_else(|| {
            Error::new(format!(
                "the last record in {} was not signed by this kernel",
                path.display()
            ))
            .hint("run `audit verify`, then move the log aside to start a new one")
        })?;
        Ok(Self { connection, key, head, durability, inode: inode(&path), path })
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

    /// Returns what `work` returned only once all that it wrote is committed.
    pub fn transact<T>(&mut self, work: impl FnOnce(&mut Transaction) -> Result<T>) -> Result<T> {
        // SQLite goes on writing to a deleted file, where nobody would ever read the record.
        if inode(&self.path) != self.inode {
            return Err(Error::new(
                "the audit log was removed or replaced; the kernel must be restarted",
            ));
        }
        let mut transaction =
            Transaction { sql: &self.connection, key: &self.key, head: self.head };
        // Unlike the library's own, these statements are parsed only once.
        transaction.execute("BEGIN IMMEDIATE", [])?;
        transaction.catch_up()?;
        let outcome = work(&mut transaction)?;
        transaction.execute("COMMIT", [])?;
        self.head = transaction.head;
        Ok(outcome)
    }
}

impl Transaction<'_> {
    /// Adds a record, and returns its number.
    pub fn record(&mut self, entry: Entry) -> Result<u64> {
        let Row { body, signature } = self.head.extend(entry, self.key)?;
        let position = i64::try_from(self.head.records).context(FAILED)?;
        self.execute("INSERT INTO records VALUES (?1, ?2, ?3)", (position, body, signature))?;
        Ok(self.head.records)
    }

    /// Follows the records that another process has added. The head is never read back, so that a
    /// log cut short under a running kernel stays visibly broken.
    fn catch_up(&mut self) -> Result<()> {
        let sql = "SELECT body, signature FROM records WHERE position > ?1 ORDER BY position";
        for added in self.select(sql, [i64::try_from(self.head.records).context(FAILED)?], row)? {
            self.head = self.head.follow(&added, &self.key.verifying_key())?;
        }
        Ok(())
    }

    fn execute(&self, sql: &str, values: impl Params) -> Result<()> {
        let done = self.sql.prepare_cached(sql).and_then(|mut statement| statement.execute(values));
        done.map(drop).context(FAILED)
    }

    fn select<T>(
        &self,
        sql: &str,
        values: impl Params,
        read: impl FnMut(&rusqlite::Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let prepared = self.sql.prepare_cached(sql);
        let rows = prepared.and_then(|mut statement| statement.query_map(values, read)?.collect());
        rows.context("cannot read the kernel's store")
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

impl Reader {
    /// Works beside a running kernel, and after one was killed.
    pub fn open(state: &State) -> Result<Self> {
        let path = state.file(state::STORE);
        if path.try_exists().is_ok_and(|exists| !exists) {
            return Err(Error::new(format!("there is no audit log in {}", state.path().display()))
                .hint("a kernel makes one when it starts; name its folder with --state"));
        }
        let doing = format!("cannot open the audit log {}", path.display());
        let connection =
            Connection::open_with_flags(&path, OpenFlags::SQLITE_OPEN_READ_ONLY).context(&doing)?;
        connection.busy_timeout(BUSY_WAIT).context(&doing)?;
        if format(&connection, &path)? == 0 {
            return Err(Error::new(format!("{} is not an audit log", path.display())));
        }
        Ok(Self { connection })
    }

    /// Visits the records in order, one in memory at a time, until `visit` returns false.
    pub fn each(&self, mut visit: impl FnMut(Row) -> Result<bool>) -> Result<()> {
        let doing = "cannot read the audit log";
        let all = "SELECT body, signature FROM records ORDER BY position";
        let mut select = self.connection.prepare(all).context(doing)?;
        for stored in select.query_map([], row).context(doing)? {
            if !visit(stored.context(doing)?)? {
                break;
            }
        }
        Ok(())
    }
}

/// Zero for a new file.
fn format(connection: &Connection, path: &Path) -> Result<usize> {
    let version = connection.query_row("PRAGMA user_version", [], |row| row.get::<_, i64>(0));
    let version = version.context(format_args!("cannot read {}", path.display()))?;
    let latest = MIGRATIONS.len();
    usize::try_from(version).ok().filter(|&version| version <= latest).ok_or_else(|| {
        let path = path.display();
        Error::new(format!("{path} is in format {version}, and this program reads up to {latest}"))
            .hint("upgrade mcpeval-firewall")
    })
}

fn row(columns: &rusqlite::Row) -> rusqlite::Result<Row> {
    Ok(Row { body: columns.get(0)?, signature: columns.get(1)? })
}

fn inode(path: &Path) -> Option<(u64, u64)> {
    path.metadata().ok().map(|metadata| (metadata.dev(), metadata.ino()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::audit::Event;
    use crate::caller::Caller;
    use crate::policy::Decision;

    fn entry() -> Entry {
        let caller = Caller::new("bot", "north", "production").unwrap();
        Entry::new(Event::Decided, caller, Decision::Deny, "")
    }

    fn record(store: &mut Store) -> u64 {
        store.transact(|books| books.record(entry())).unwrap()
    }

    #[test]
    fn a_store_in_the_first_format_keeps_its_log_and_gains_pins() {
        let folder = tempfile::tempdir().unwrap();
        let state = State::open(folder.path()).unwrap();
        let mut old = Store::open(&state, Durability::Crash).unwrap();
        record(&mut old);
        let back = "DROP TABLE pins; DROP TABLE marks; DROP TABLE retries; PRAGMA user_version = 1";
        old.connection.execute_batch(back).unwrap();
        drop(old);
        assert!(Reader::open(&state).is_ok());
        let mut store = Store::open(&state, Durability::Crash).unwrap();
        assert_eq!(record(&mut store), 2);
        assert!(store.transact(|books| books.pin_names()).unwrap().is_empty());
    }

    #[test]
    fn work_that_fails_leaves_no_record_and_no_gap() {
        let folder = tempfile::tempdir().unwrap();
        let mut store =
            Store::open(&State::open(folder.path()).unwrap(), Durability::Crash).unwrap();
        let failed =
            store.transact(|books| books.record(entry()).and(Err::<(), _>(Error::new("no"))));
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
