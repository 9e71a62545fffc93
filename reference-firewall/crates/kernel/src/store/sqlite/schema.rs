//! The store's tables, and the steps from each format to the next.

use std::path::Path;

use firewall_base::error::{Error, Result};
use rusqlite::{Connection, TransactionBehavior};

use super::OrDamaged;

/// Each format, and the statements that reach it from the one before.
const MIGRATIONS: [(usize, &str); 2] = [(2, SECOND), (3, THIRD)];
const OLDEST: usize = 2;
const LATEST: usize = 3;
const SECOND: &str = "
    CREATE TABLE records (position INTEGER PRIMARY KEY, body TEXT NOT NULL, signature BLOB NOT NULL) STRICT;
    CREATE TABLE spending (
        account TEXT NOT NULL, time INTEGER NOT NULL, before BLOB NOT NULL, after BLOB NOT NULL,
        PRIMARY KEY (account, time)
    ) STRICT, WITHOUT ROWID;
    CREATE TABLE holds (
        id TEXT NOT NULL UNIQUE, caller TEXT NOT NULL, state TEXT NOT NULL, asked BLOB NOT NULL, rewritten BLOB
    ) STRICT;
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
const THIRD: &str = "
    CREATE TABLE clock (
        only INTEGER PRIMARY KEY, boot TEXT NOT NULL, uptime INTEGER NOT NULL, origin INTEGER NOT NULL,
        lead INTEGER NOT NULL
    ) STRICT;
    CREATE TABLE facts (
        session TEXT NOT NULL, fact BLOB NOT NULL, time INTEGER NOT NULL, expires INTEGER NOT NULL,
        PRIMARY KEY (session, fact)
    ) STRICT, WITHOUT ROWID;
    CREATE INDEX facts_by_expiry ON facts (expires);
    CREATE TABLE commands (
        session TEXT NOT NULL, started INTEGER NOT NULL, ended INTEGER, expires INTEGER NOT NULL
    ) STRICT;
    CREATE INDEX commands_by_session ON commands (session, started);
    CREATE INDEX commands_by_expiry ON commands (expires);
    PRAGMA user_version = 3;";

/// Zero for a new file.
pub fn format(connection: &Connection, path: &Path) -> Result<usize> {
    let version = connection.query_row("PRAGMA user_version", [], |row| row.get::<_, i64>(0));
    let version = version.or_damaged(format_args!("cannot read {}", path.display()))?;
    usize::try_from(version)
        .ok()
        .filter(|&version| version == 0 || (OLDEST..=LATEST).contains(&version))
        .ok_or_else(|| {
            let path = path.display();
            Error::new(format!(
                "{path} is in format {version}, and this program reads {OLDEST} to {LATEST}"
            ))
            .hint("upgrade mcpeval-firewall")
        })
}

pub fn migrate(connection: &mut Connection, path: &Path) -> Result<()> {
    if format(connection, path)? == LATEST {
        return Ok(());
    }
    let doing = format!("cannot upgrade {}", path.display());
    let sql =
        connection.transaction_with_behavior(TransactionBehavior::Immediate).or_damaged(&doing)?;
    let current = format(&sql, path)?;
    for (_, migration) in MIGRATIONS.iter().filter(|(format, _)| *format > current) {
        sql.execute_batch(migration).or_damaged(&doing)?;
    }
    sql.commit().or_damaged(&doing)
}
