//! The tables of a shared store. They have the columns of SQLite's, in the same order, and `rowid`
//! where SQLite's own is used.

use ed25519_dalek::VerifyingKey;
use firewall_base::error::{Error, Result};
use rusqlite::params;

use super::Connection;
use crate::store::database::Columns;

const FORMAT: i64 = 1;

/// Kernels that start together take turns. A schema that an administrator has made is used as it is.
const TABLES: &str = r#"
    BEGIN;
    SELECT pg_advisory_xact_lock(hashtext('mcpeval_firewall'));
    DO $$ BEGIN
    IF NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = 'mcpeval_firewall') THEN
        CREATE SCHEMA mcpeval_firewall;
    END IF;
    IF NOT EXISTS (SELECT FROM pg_tables WHERE schemaname = 'mcpeval_firewall' AND tablename = 'store') THEN
        SET LOCAL search_path = mcpeval_firewall, pg_catalog;
        CREATE TABLE store (format BIGINT NOT NULL, signing_key BYTEA NOT NULL, lead BIGINT NOT NULL);
        CREATE TABLE records (position BIGINT PRIMARY KEY, body TEXT NOT NULL, signature BYTEA NOT NULL);
        CREATE TABLE spending (
            account TEXT COLLATE "C", time BIGINT, before BYTEA NOT NULL, after BYTEA NOT NULL,
            PRIMARY KEY (account, time)
        );
        CREATE TABLE holds (
            id TEXT COLLATE "C" PRIMARY KEY, caller TEXT NOT NULL, state TEXT NOT NULL,
            asked BYTEA NOT NULL, rewritten BYTEA, rowid BIGINT GENERATED ALWAYS AS IDENTITY
        );
        CREATE TABLE pins (
            server TEXT COLLATE "C", name TEXT COLLATE "C", skeleton TEXT COLLATE "C" NOT NULL,
            since BIGINT NOT NULL, bytes BIGINT NOT NULL, flaws BIGINT NOT NULL, vouched BIGINT NOT NULL,
            offered_flaws BIGINT NOT NULL, variants TEXT NOT NULL, offered TEXT, pinned TEXT,
            PRIMARY KEY (server, name)
        );
        CREATE INDEX ON pins (server, skeleton, bytes);
        CREATE TABLE marks (
            caller TEXT COLLATE "C", enforced BIGINT, label TEXT COLLATE "C", expires BIGINT NOT NULL,
            PRIMARY KEY (caller, enforced, label)
        );
        CREATE TABLE retries (
            call BYTEA PRIMARY KEY, approved_by TEXT NOT NULL, rounds BIGINT NOT NULL, expires BIGINT NOT NULL
        );
        CREATE INDEX ON retries (expires);
        CREATE TABLE facts (
            session TEXT COLLATE "C", fact BYTEA, time BIGINT NOT NULL, expires BIGINT NOT NULL,
            PRIMARY KEY (session, fact)
        );
        CREATE INDEX ON facts (expires);
        CREATE TABLE commands (
            session TEXT COLLATE "C" NOT NULL, started BIGINT NOT NULL, ended BIGINT, expires BIGINT NOT NULL,
            rowid BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY
        );
        CREATE INDEX ON commands (session, started);
        CREATE INDEX ON commands (expires);
    END IF;
    END $$"#;

pub fn create_or_check(connection: &Connection, key: &VerifyingKey) -> Result<()> {
    let sql = "SELECT to_regclass('store') IS NULL, current_setting('server_encoding')";
    for row in connection.query(sql, &[])? {
        let (is_new, encoding): (bool, String) =
            (Columns::Postgres(&row).get(0)?, Columns::Postgres(&row).get(1)?);
        if !["UTF8", "SQL_ASCII"].contains(&encoding.as_str()) {
            return Err(Error::new(format!("the database's encoding is {encoding}"))
                .hint("make one with `createdb --encoding UTF8 --template template0`"));
        } else if is_new {
            connection.batch(TABLES)?;
            let sql = "INSERT INTO store SELECT ?1, ?2, 0 WHERE NOT EXISTS (SELECT FROM store)";
            connection.queue(sql, params![FORMAT, key.as_bytes()])?;
            connection.commit()?;
        }
    }
    if signing_key(connection)? != key.as_bytes() {
        return Err(Error::new("this database has the store of kernels with another signing key")
            .hint("copy the state folder of one of them, or use another database"));
    }
    Ok(())
}

/// The public key of the kernels whose store this is. It fails for a format that is not known.
pub fn signing_key(connection: &Connection) -> Result<Vec<u8>> {
    let row = connection.query("SELECT format, signing_key FROM store", &[])?.pop();
    let row = row.ok_or_else(|| Error::new("the database holds no store"))?;
    match Columns::Postgres(&row).get(0)? {
        FORMAT => Columns::Postgres(&row).get(1),
        format => Err(Error::new(format!(
            "the shared store is in format {format}, and this program reads {FORMAT}"
        ))
        .hint("upgrade mcpeval-firewall")),
    }
}
