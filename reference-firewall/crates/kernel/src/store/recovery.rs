//! Starting a damaged log again. Every record that is still authentic is kept, each gap is put on
//! record, and the damaged files are set aside whole.

use std::path::{Path, PathBuf};

use ed25519_dalek::{SigningKey, VerifyingKey};
use firewall_base::clock::Time;
use firewall_base::error::{Context, Result};
use firewall_protocol::state::{self, State};
use rusqlite::{Connection, params};

use super::database::Database;
use super::head_file::HeadFile;
use super::sqlite::{has_content, schema};
use super::{Location, Reader, Transaction, postgres, row};
use crate::audit::archive::{self, Archive};
use crate::audit::export::Lines;
use crate::audit::verification::Verifier;
use crate::audit::{Entry, Event, Gap, Head, Row};
use crate::keys;
use crate::timestamp;

/// What else the store holds, and what a user calls it.
const TABLES: [(&str, &str); 8] = [
    ("spending", "budgets"),
    ("pins", "pins"),
    ("marks", "marks"),
    ("holds", "held calls"),
    ("retries", ""),
    ("clock", ""),
    ("facts", ""),
    ("commands", ""),
];

pub struct Recovery {
    /// A sentence for each gap.
    pub losses: Vec<String>,
    /// What could not be read from the old store, and so starts afresh.
    pub reset: Vec<&'static str>,
    /// Where the damaged files or rows are now.
    pub set_aside: String,
}

/// The gaps that one `recovered` record will name.
#[derive(Default)]
pub struct Gaps {
    hashes: Vec<String>,
    sentences: Vec<String>,
}

pub fn recover(state: &State) -> Result<Recovery> {
    let key = keys::load_secret(state)?;
    let _archives = archive::lock(state)?;
    match Location::remembered(state)? {
        Some(location) => recover_postgres(state, &key, &location),
        None => recover_sqlite(state, &key),
    }
}

fn recover_sqlite(state: &State, key: &SigningKey) -> Result<Recovery> {
    let doing = "cannot make a new store";
    let log = Reader::open(state)?;
    let draft = tempfile::NamedTempFile::new_in(state.path()).context(doing)?;
    state.adopt(draft.as_file());
    let mut sql = Connection::open(draft.path()).context(doing)?;
    schema::migrate(&mut sql, draft.path())?;
    let reset = copy_tables(&sql, &state.file(state::STORE));
    let database = Database::Sqlite(sql);
    let rebuilt =
        Transaction::begin(&database, key, Head::EMPTY, Default::default())?.rebuild(log)?;
    drop(database);
    let set_aside = set_aside(state, &rebuilt.unsound)?.display().to_string();
    draft.persist(state.file(state::STORE)).context(doing)?;
    HeadFile::open(state)?.note(rebuilt.head);
    Ok(Recovery { losses: rebuilt.losses, reset, set_aside })
}

/// Every kernel waits meanwhile.
fn recover_postgres(state: &State, key: &SigningKey, location: &Location) -> Result<Recovery> {
    let database = postgres::open_unhurried(location, key)?;
    let transaction = Transaction::begin(&database, key, Head::EMPTY, Default::default())?;
    let table = format!("damaged_{}", Time::now().0);
    database.batch(&format!("CREATE TABLE {table} AS TABLE records; DELETE FROM records"))?;
    // It does not see what is not committed.
    let rebuilt = transaction.rebuild(Reader::open(state)?)?;
    let mut places = format!("the table {table}");
    if !rebuilt.unsound.is_empty() {
        places += &format!(" and {}", set_aside(state, &rebuilt.unsound)?.display());
    }
    HeadFile::open(state)?.note(rebuilt.head);
    Ok(Recovery { losses: rebuilt.losses, reset: Vec::new(), set_aside: places })
}

struct Rebuilt {
    head: Head,
    losses: Vec<String>,
    unsound: Vec<Archive>,
}

/// How many archives verify from the first record on, their head, and their last row.
fn sound_archives(archives: &[Archive], key: &VerifyingKey) -> Result<(usize, Head, Option<Row>)> {
    let (mut verifier, mut sound) = (Verifier::new(key, &[])?, (0, Head::EMPTY, None));
    for archive in archives {
        let mut last = None;
        let read = Lines::open(&archive.path)?.each(|row| {
            verifier.take(&row)?;
            last = Some(row);
            Ok(true)
        });
        if read.is_err() || verifier.head.records != archive.last || verifier.finish().is_err() {
            break;
        }
        sound = (sound.0 + 1, verifier.head, last);
    }
    Ok(sound)
}

/// Returns what could not be copied.
fn copy_tables(sql: &Connection, old: &Path) -> Vec<&'static str> {
    let is_attached = has_content(old)
        && sql
            .set_db_config(rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)
            .is_ok()
        && sql.execute("ATTACH ?1 AS old", [old.to_string_lossy()]).is_ok();
    let is_copied = |table: &str| {
        is_attached
            && sql.execute_batch(&format!("INSERT INTO {table} SELECT * FROM old.{table}")).is_ok()
    };
    let reset = TABLES.iter().filter(|(table, name)| !is_copied(table) && !name.is_empty());
    let reset = reset.map(|(_, name)| *name).collect();
    let _ = sql.execute_batch("DETACH old");
    reset
}

fn set_aside(state: &State, archives: &[Archive]) -> Result<PathBuf> {
    let folder = state.file(&format!(
        "{}{}",
        state::DAMAGED_PREFIX,
        timestamp::format(Time::now()).replace(':', "")
    ));
    state::create_private_folder(&folder)?;
    // SQLite's own files go first: beside the new store they would be taken for its.
    let stored =
        ["-wal", "-shm", ""].map(|ending| state.file(&format!("{}{ending}", state::STORE)));
    for file in stored.iter().chain(archives.iter().map(|it| &it.path)).filter(|it| it.exists()) {
        let moved = std::fs::rename(file, folder.join(file.file_name().unwrap_or_default()));
        moved.context(format_args!("cannot move {}", file.display()))?;
    }
    Ok(folder)
}

impl Transaction<'_> {
    /// Fills an empty table of records from `log`, and commits.
    fn rebuild(mut self, mut log: Reader) -> Result<Rebuilt> {
        let (sound, head, anchor) = sound_archives(&log.archives, &self.key.verifying_key())?;
        let unsound = log.archives.split_off(sound);
        self.head = head;
        anchor.map_or(Ok(()), |row| self.insert(head.records, row))?;
        let mut gaps = Gaps::default();
        self.salvage(&log, &unsound, &mut gaps)?;
        let mut reason = "An operator ran `audit recover`.".to_owned();
        if let Some(noted) = log.noted {
            self.skip_to(noted, &mut gaps)?;
            let sql = "SELECT body, signature FROM records WHERE position = ?1";
            let stored = self.select(sql, params![noted.records.cast_signed()], row)?.pop();
            if gaps.sentences.is_empty() && stored.is_some_and(|row| row.hash() != noted.hash) {
                let loss = format!("Record {} is not the one that was written.", noted.records);
                reason += &format!(" {loss}");
                gaps.sentences.push(loss);
            }
        }
        let losses = gaps.sentences.clone();
        self.close_gaps(gaps, &reason)?;
        self.database.commit()?;
        Ok(Rebuilt { head: self.head, losses, unsound })
    }

    /// Takes over every authentic record that carries the chain further.
    fn salvage(&mut self, log: &Reader, archives: &[Archive], gaps: &mut Gaps) -> Result<()> {
        let mut failure = None;
        let mut take = |row: Row| {
            let taken = self.take_over(row, gaps);
            failure = failure.take().or(taken.err());
            Ok(failure.is_none())
        };
        // What cannot be read becomes a gap, like what is not there.
        let mut next = 1;
        for archive in archives {
            let _ = log.each_stored(next, archive.first - 1, &mut take);
            let _ = Lines::open(&archive.path).and_then(|lines| lines.each(&mut take));
            next = archive.first;
        }
        let _ = log.each_stored(next, u64::MAX, &mut take);
        failure.map_or(Ok(()), Err)
    }

    fn take_over(&mut self, row: Row, gaps: &mut Gaps) -> Result<()> {
        let key = self.key.verifying_key();
        let Some(record) = row.head(&key).and_then(|_| row.record().ok()) else { return Ok(()) };
        self.skip_to(record.follows()?, gaps)?;
        if let Ok((head, record)) = self.head.follow(&row, &key) {
            // The record that named an earlier gap may be lost in its turn.
            gaps.hashes.extend(record.entry.lost.map(|_| hex::encode(row.hash())));
            self.insert(record.record, row)?;
            self.head = head;
        }
        Ok(())
    }

    /// Puts the records up to `head` on record as lost, unless the chain has come that far.
    pub(super) fn skip_to(&mut self, head: Head, gaps: &mut Gaps) -> Result<()> {
        if head.records <= self.head.records {
            return Ok(());
        }
        let sentence = format!("Records {} to {} were lost.", self.head.records + 1, head.records);
        let lost = Some(Gap { through: head.records, hash: hex::encode(head.hash) });
        self.record(Entry { lost, ..Entry::by_operator(Event::Lost, &sentence)? })?;
        gaps.hashes.push(hex::encode(self.head.hash));
        gaps.sentences.push(sentence);
        self.head = head;
        Ok(())
    }

    pub(super) fn close_gaps(&mut self, gaps: Gaps, reason: &str) -> Result<()> {
        let entry = Entry { gaps: gaps.hashes, ..Entry::by_operator(Event::Recovered, reason)? };
        self.record(entry).map(drop)
    }
}
