//! The log's SQLite store.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use ed25519_dalek::{Signer, SigningKey};
use rusqlite::{Connection, OpenFlags, OptionalExtension};
use sha2::{Digest, Sha256};
use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;

use super::{Entry, Hash, Head, RECORD_VERSION, Record, Row, signed_bytes};
use crate::error::{Context, Error, Result};
use crate::state::{self, State};

const STORE_VERSION: i64 = 1;
const SCHEMA: &str = "
    BEGIN;
    CREATE TABLE records (position INTEGER PRIMARY KEY, body TEXT NOT NULL, signature BLOB NOT NULL) STRICT;
    PRAGMA user_version = 1;
    COMMIT;";
/// How long to wait for another process's lock on the store.
const BUSY_WAIT: Duration = Duration::from_secs(1);
const WRITE_FAILED: &str = "cannot write the audit log";

/// The writing end. Its holder must have the state folder's lock.
pub struct Log {
    connection: Connection,
    key: SigningKey,
    head: Head,
    path: PathBuf,
    inode: Option<(u64, u64)>,
}

pub struct Reader {
    connection: Connection,
}

impl Log {
    pub fn open(state: &State) -> Result<Self> {
        let key = super::keys::load_or_create(state)?;
        let path = state.file(state::STORE);
        let doing = format!("cannot open the audit log {}", path.display());
        // SQLite would make the file readable by everyone.
        state::open_private(&path).context(&doing)?;
        let connection = Connection::open(&path).context(&doing)?;
        connection.busy_timeout(BUSY_WAIT).context(&doing)?;
        let is_new = is_new(&connection, &path)?;
        connection
            .execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
            .context(&doing)?;
        if is_new {
            connection.execute_batch(SCHEMA).context(&doing)?;
        }

        let last = "SELECT position, body, signature FROM records ORDER BY position DESC LIMIT 1";
        let head = match connection.query_row(last, [], row).optional().context(&doing)? {
            None => Head::EMPTY,
            Some(row) if row.is_signed_by(&key.verifying_key()) => {
                Head { records: row.record()?.record, hash: row.hash() }
            }
            Some(_) => {
                return Err(Error::new(format!(
                    "the last record in {} was not signed by this kernel",
                    path.display()
                ))
                .hint("run `audit verify`, then move the log aside to start a new one"));
            }
        };
        Ok(Self { connection, key, head, inode: inode(&path), path })
    }

    /// Commits a record, and returns its number.
    pub fn append(&mut self, entry: Entry) -> Result<u64> {
        // SQLite goes on writing to a deleted file, where nobody would ever read the record.
        if inode(&self.path) != self.inode {
            return Err(Error::new(
                "the audit log was removed or replaced; the kernel must be restarted",
            ));
        }
        let number = self.head.records + 1;
        let record = Record {
            version: RECORD_VERSION,
            record: number,
            time: OffsetDateTime::now_utc().format(&Rfc3339).context(WRITE_FAILED)?,
            entry,
            previous: hex::encode(self.head.hash),
        };
        let body = serde_json::to_string(&record).context(WRITE_FAILED)?;
        let hash: Hash = Sha256::digest(&body).into();
        let signature = self.key.sign(&signed_bytes(&hash)).to_bytes();
        let position = i64::try_from(number).context(WRITE_FAILED)?;
        self.connection
            .prepare_cached("INSERT INTO records (position, body, signature) VALUES (?1, ?2, ?3)")
            .and_then(|mut insert| insert.execute((position, &body, signature)))
            .context(WRITE_FAILED)?;
        self.head = Head { records: number, hash };
        Ok(number)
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
        if is_new(&connection, &path)? {
            return Err(Error::new(format!("{} is not an audit log", path.display())));
        }
        Ok(Self { connection })
    }

    /// Visits the records in order, one in memory at a time, until `visit` returns false.
    pub fn each(&self, mut visit: impl FnMut(Row) -> Result<bool>) -> Result<()> {
        let doing = "cannot read the audit log";
        let all = "SELECT position, body, signature FROM records ORDER BY position";
        let mut select = self.connection.prepare(all).context(doing)?;
        for stored in select.query_map([], row).context(doing)? {
            if !visit(stored.context(doing)?)? {
                break;
            }
        }
        Ok(())
    }
}

fn is_new(connection: &Connection, path: &Path) -> Result<bool> {
    let version = connection.query_row("PRAGMA user_version", [], |row| row.get::<_, i64>(0));
    match version.context(format_args!("cannot read {}", path.display()))? {
        0 => Ok(true),
        STORE_VERSION => Ok(false),
        other => Err(Error::new(format!(
            "{} is in format {other}, and this program reads format {STORE_VERSION}",
            path.display()
        ))
        .hint("upgrade mcpeval-firewall")),
    }
}

fn row(columns: &rusqlite::Row) -> rusqlite::Result<Row> {
    Ok(Row { position: columns.get(0)?, body: columns.get(1)?, signature: columns.get(2)? })
}

fn inode(path: &Path) -> Option<(u64, u64)> {
    path.metadata().ok().map(|metadata| (metadata.dev(), metadata.ino()))
}
