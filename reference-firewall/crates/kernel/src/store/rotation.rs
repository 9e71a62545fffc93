//! Moving the oldest records out of the store, into an archive.

use rusqlite::params;
use std::io::{BufWriter, Write};
use std::time::Duration;

use ed25519_dalek::VerifyingKey;
use firewall_base::clock::Time;
use firewall_base::error::{Context, Error, Result};
use firewall_protocol::state::{self, State};
use tempfile::NamedTempFile;

use super::database::Database;
use super::{Reader, Store, row};
use crate::audit::archive::{self, Archive};
use crate::audit::{Head, Row};
use crate::timestamp;

/// Records are deleted in batches, with a pause in which a kernel can commit.
const BATCH: i64 = 1000;
const PAUSE: Duration = Duration::from_millis(10);
/// Shrinking the file holds up the kernel, so a fuller store only reuses its pages.
const MAX_SHRUNK_PAGES: i64 = 4096;

impl Store {
    /// Archives the records from before `cutoff`, or all of them. `None` if there are none.
    pub fn rotate(&mut self, state: &State, cutoff: Option<Time>) -> Result<Option<Archive>> {
        let folder = archive::lock(state)?;
        let log = Reader::open(state)?;
        let archived = log.archives.last().map_or(0, |archive| archive.last);
        let doing = "cannot write an archive";
        let draft = NamedTempFile::new_in(state.file(state::ARCHIVE)).context(doing)?;
        state.adopt(draft.as_file());
        let span = copy(&log, archived, cutoff, &self.public_key(), BufWriter::new(&draft))?;
        drop(log);
        let made = span.map(|(first, last)| Archive::new(state, first, last));
        if let Some(archive) = &made {
            draft.as_file().sync_all().context(doing)?;
            draft.persist_noclobber(&archive.path).context(doing)?;
            folder.sync_all().context(doing)?;
            self.delete_before(archive.last)?;
        }
        Ok(made)
    }

    /// When the first record that is in no archive was made.
    pub fn oldest_unarchived(&mut self, state: &State) -> Result<Option<Time>> {
        let archived = archive::all(state)?.last().map_or(0, |archive| archive.last);
        let sql =
            "SELECT body, signature FROM records WHERE position > ?1 ORDER BY position LIMIT 1";
        let found = self
            .transact(|transaction| transaction.select(sql, params![archived.cast_signed()], row))?
            .pop();
        let found = found.and_then(|row| row.record().ok());
        // The kernel that has the archives of a shared store is the one that adds to them.
        let found = found.filter(|record| self.shared.is_none() || record.record == archived + 1);
        Ok(found.and_then(|record| timestamp::parse(&record.time).ok()))
    }

    /// The last archived record stays, so that the chain can go on whatever becomes of the archives.
    fn delete_before(&mut self, kept: u64) -> Result<()> {
        let sql = "DELETE FROM records WHERE position IN
                   (SELECT position FROM records WHERE position < ?1 LIMIT ?2) RETURNING 1";
        while !self
            .transact(|transaction| {
                transaction.select(sql, params![kept.cast_signed(), BATCH], |_| Ok(()))
            })?
            .is_empty()
        {
            std::thread::sleep(PAUSE);
        }
        let Some(database @ Database::Sqlite(_)) = self.open.as_ref().map(|it| &it.database) else {
            return Ok(());
        };
        let sql =
            "SELECT page_count - freelist_count FROM pragma_page_count, pragma_freelist_count";
        if database.each(sql, &[], &mut |used| Ok(used.get::<i64>(0)? <= MAX_SHRUNK_PAGES))? {
            // If the kernel is busy, the file only stays as large as it was.
            let _ = database.batch("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)");
        }
        Ok(())
    }
}

/// Writes out the records after `archived`, if they verify. Gives the first and last number.
fn copy(
    log: &Reader,
    archived: u64,
    cutoff: Option<Time>,
    key: &VerifyingKey,
    mut output: impl Write,
) -> Result<Option<(u64, u64)>> {
    let (mut head, mut first) = (None::<Head>, None);
    log.each_stored(archived, u64::MAX, &mut |row: Row| {
        // After the first rotation the store starts with a record that is archived already.
        if head.is_none()
            && let Some(anchor) = row.head(key).filter(|it| it.records == archived)
        {
            head = Some(anchor);
            return Ok(true);
        }
        let (next, record) = head.unwrap_or(Head::EMPTY).follow(&row, key).map_err(unsound)?;
        // A gap stays with the record that closes it.
        let is_gap = record.entry.lost.is_some() || !record.entry.gaps.is_empty();
        if !is_gap
            && cutoff
                .is_some_and(|cutoff| timestamp::parse(&record.time).is_ok_and(|it| it >= cutoff))
        {
            return Ok(false);
        }
        (head, first) = (Some(next), first.or(Some(record.record)));
        writeln!(output, "{}", row.to_line()).context("cannot write an archive").map(|()| true)
    })?;
    output.flush().context("cannot write an archive")?;
    Ok(first.zip(head.map(|head| head.records)))
}

fn unsound(error: Error) -> Error {
    error.prefixed("nothing was archived, since ").hint("`audit verify` says how to recover")
}
