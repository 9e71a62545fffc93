//! The kernel's store, in SQLite or in PostgreSQL. A record, what it spends and the call that it holds
//! or releases are committed together or not at all.

mod clock;
mod database;
mod head_file;
mod history;
pub mod holds;
pub mod moving;
mod observation;
pub mod pins;
mod postgres;
mod reader;
pub mod recovery;
mod retries;
mod rotation;
mod spending;
mod sqlite;
pub mod taint;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use ed25519_dalek::{SigningKey, VerifyingKey};
use firewall_base::error::{Context, Error, Result};
use firewall_protocol::state::{self, State};
use rusqlite::params;

use self::clock::SteadyClock;
use self::database::{Columns, Database, Values};
use self::head_file::HeadFile;
use self::observation::Observation;
pub use self::postgres::Location;
pub use self::reader::Reader;
use self::sqlite::{DiskFile, has_content};
use crate::audit::{Entry, Head, Row};
use crate::keys;

const FAILED: &str = "cannot write the audit log";
/// It is part of the cause, since a hint would not reach a proxy's or a hook's user.
const DAMAGED: &str =
    "the store is damaged; `mcpeval-firewall audit recover` starts it again from what can be read";
/// Calls that queued up behind a failed connection fail at once, and do not each wait for their own.
const RECONNECT_PAUSE: Duration = Duration::from_millis(200);

/// What a commit has to survive.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Durability {
    Crash,
    PowerCut,
}

/// The writing end: the kernel's, or that of an operator's command beside it.
pub struct Store {
    /// Absent while the store is out of reach, or lacks records.
    open: Option<Open>,
    key: SigningKey,
    durability: Durability,
    folder: PathBuf,
    /// Absent for SQLite.
    shared: Option<Location>,
    last_outage: Option<(Instant, String)>,
}

struct Open {
    database: Database,
    /// SQLite's.
    file: Option<DiskFile>,
    head: Head,
    head_file: HeadFile,
    clock: SteadyClock,
}

pub struct Transaction<'a> {
    database: &'a Database,
    key: &'a SigningKey,
    head: Head,
    clock: SteadyClock,
    observation: Observation,
}

impl Store {
    /// Opens the store that this state folder uses. Do not call it from an async task.
    pub fn open(state: &State, durability: Durability) -> Result<Self> {
        Self::open_at(state, Location::remembered(state)?, durability)
    }

    /// Opens a store in PostgreSQL, which the state folder then goes on using.
    pub fn open_shared(state: &State, location: Location) -> Result<Self> {
        if !is_shared(state) && has_content(&state.file(state::STORE)) {
            return Err(Error::new(format!("{} has an SQLite store", state.path().display()))
                .hint("take its log and budgets along, with `audit move --to URL`"));
        }
        let store = Self::open_at(state, Some(location.clone()), Durability::PowerCut)?;
        location.remember(state).map(|()| store)
    }

    /// For an operator's command, which must not start a store in a misspelt folder.
    pub fn open_existing(state: &State) -> Result<Self> {
        Reader::open(state)?;
        keys::load_secret(state)?;
        Self::open(state, Durability::PowerCut)
    }

    fn open_at(state: &State, shared: Option<Location>, durability: Durability) -> Result<Self> {
        let (key, folder) = (keys::load_or_create(state)?, state.path().to_owned());
        let durability = if shared.is_some() { Durability::PowerCut } else { durability };
        let mut store = Self { open: None, key, durability, folder, shared, last_outage: None };
        store.open = Some(store.connect()?);
        Ok(store)
    }

    fn connect(&self) -> Result<Open> {
        let state = State::open(&self.folder)?;
        match &self.shared {
            Some(location) => Open::postgres(&state, &self.key, location),
            None => Open::sqlite(&state, &self.key, self.durability),
        }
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
        let mut work = Some(work);
        let mut once = |transaction: &mut Transaction| {
            work.take().map_or_else(|| Err(Error::new(FAILED)), |work| work(transaction))
        };
        if let Some(open) = &mut self.open {
            let outcome = open.transact(&self.key, &self.folder, &mut once);
            // If it could not even begin, the server may only have restarted since the last time.
            if work.is_none() || self.shared.is_none() {
                return outcome;
            }
        }
        self.open = None;
        let reconnected = self.reconnect()?;
        let work = work.ok_or_else(|| Error::new(FAILED))?;
        self.open.insert(reconnected).transact(&self.key, &self.folder, work)
    }

    fn reconnect(&mut self) -> Result<Open> {
        if let Some((since, cause)) = &self.last_outage
            && since.elapsed() < RECONNECT_PAUSE
        {
            return Err(Error::new(cause));
        }
        let connected = self.connect();
        let outage = connected.as_ref().err().filter(|_| self.shared.is_some());
        self.last_outage = outage.map(|error| (Instant::now(), error.to_string()));
        connected
    }
}

impl Open {
    fn is_displaced(&self) -> bool {
        self.file.as_ref().is_some_and(DiskFile::is_displaced)
    }

    /// Takes the store's one lock, and first follows what other processes have added.
    fn transact<T>(
        &mut self,
        key: &SigningKey,
        folder: &Path,
        work: impl FnOnce(&mut Transaction) -> Result<T>,
    ) -> Result<T> {
        let mut transaction = Transaction::begin(&self.database, key, self.head, self.clock)?;
        match self.database {
            Database::Sqlite(_) => transaction.catch_up()?,
            Database::Postgres(_) => transaction.join_other_kernels(folder)?,
        }
        let outcome = work(&mut transaction)?;
        self.database.commit()?;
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
            let _ = self.database.batch("PRAGMA wal_checkpoint(TRUNCATE)");
        }
    }
}

impl<'a> Transaction<'a> {
    fn begin(
        database: &'a Database,
        key: &'a SigningKey,
        head: Head,
        clock: SteadyClock,
    ) -> Result<Self> {
        let transaction = Self { database, key, head, clock, observation: Observation::start() };
        database.begin().map(|()| transaction)
    }

    /// Adds a record, and returns its number.
    pub fn record(&mut self, entry: Entry) -> Result<u64> {
        self.observation.note(self.head.records + 1, &entry);
        let row = self.head.extend(entry, self.key)?;
        self.insert(self.head.records, row)?;
        Ok(self.head.records)
    }

    fn insert(&self, number: u64, Row { body, signature }: Row) -> Result<()> {
        let position = i64::try_from(number).context(FAILED)?;
        self.execute("INSERT INTO records VALUES (?1, ?2, ?3)", params![position, body, signature])
    }

    fn execute(&self, sql: &str, values: Values) -> Result<()> {
        self.database.execute(sql, values)
    }

    fn select<T>(
        &self,
        sql: &str,
        values: Values,
        mut read: impl FnMut(&Columns) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut all = Vec::new();
        self.database.each(sql, values, &mut |columns| {
            all.push(read(columns)?);
            Ok(true)
        })?;
        Ok(all)
    }
}

impl Drop for Transaction<'_> {
    fn drop(&mut self) {
        self.database.roll_back();
    }
}

/// Whether the state folder's store is in PostgreSQL.
pub fn is_shared(state: &State) -> bool {
    state.file(state::STORE_URL).exists()
}

fn is_damage(error: &Error) -> bool {
    error.to_string().ends_with(DAMAGED)
}

/// The store has only the first `kept` of the records that the log had.
fn lost(folder: &Path, kept: u64, reached: u64) -> Error {
    let remedy = remedy(folder);
    Error::new(format!("the audit log has lost records {} to {reached}: {remedy}", kept + 1))
}

pub fn remedy(folder: &Path) -> String {
    let first = if folder.join(state::STORE_URL).exists() {
        "check that this is the right database and that this state folder has every archive"
    } else {
        "put back any file that was moved"
    };
    format!(
        "{first}, or run `mcpeval-firewall audit recover --state {}` to put the loss on record and go on",
        shell_words::quote(&folder.to_string_lossy())
    )
}

fn row(columns: &Columns) -> Result<Row> {
    Ok(Row { body: columns.get(0)?, signature: columns.get(1)? })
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
        old.open.as_ref().unwrap().database.batch(back).unwrap();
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
