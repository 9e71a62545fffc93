//! Each tool's accepted definition, and what its server has offered in place of it.

use firewall_base::clock::Time;
use firewall_base::error::Result;
use firewall_detect::flaws::Flaws;
use rusqlite::params;

use super::Transaction;
use super::database::Columns;
use crate::pin::{Pin, PinStatus, skeleton};

const COLUMNS: &str =
    "server, name, since, flaws, vouched, offered_flaws, pinned, offered, variants";

/// How much of the store one server's pins take.
#[derive(Clone, Copy)]
pub struct Usage {
    pub pins: i64,
    pub bytes: i64,
}

impl Transaction<'_> {
    pub fn pin(&self, server: &str, name: &str) -> Result<Option<Pin>> {
        let sql = format!("SELECT {COLUMNS} FROM pins WHERE server = ?1 AND name = ?2");
        Ok(self.select(&sql, params![server, name], pin)?.pop())
    }

    /// Each pin's server and tool, in order.
    pub fn pin_names(&self) -> Result<Vec<(String, String)>> {
        self.select("SELECT server, name FROM pins ORDER BY server, name", &[], |row| {
            Ok((row.get(0)?, row.get(1)?))
        })
    }

    /// All that a call needs of a pin. Its definitions are not read.
    pub fn status(&self, server: &str, name: &str) -> Result<Option<(PinStatus, Flaws)>> {
        let sql = "SELECT pinned IS NOT NULL, offered IS NOT NULL, flaws | offered_flaws
                   FROM pins WHERE server = ?1 AND name = ?2";
        let found = self.select(sql, params![server, name], |row| {
            Ok((PinStatus::of(row.get(0)?, row.get(1)?), Flaws(row.get(2)?)))
        });
        Ok(found?.pop())
    }

    /// The flaws of each tool that has this name or one that looks like it.
    pub fn look_alikes(&self, server: &str, name: &str) -> Result<Vec<Flaws>> {
        let sql = "SELECT flaws | offered_flaws FROM pins WHERE server = ?1 AND skeleton = ?2";
        self.select(sql, params![server, skeleton(name)], |row| row.get(0).map(Flaws))
    }

    pub fn pin_usage(&self, server: &str) -> Result<Usage> {
        let sql =
            "SELECT count(*), CAST(coalesce(sum(bytes), 0) AS BIGINT) FROM pins WHERE server = ?1";
        let (pins, bytes) = self
            .select(sql, params![server], |row| Ok((row.get(0)?, row.get(1)?)))?
            .pop()
            .unwrap_or_default();
        Ok(Usage { pins, bytes })
    }

    pub fn save_pin(&self, pin: &Pin) -> Result<()> {
        let sql = format!(
            "INSERT INTO pins ({COLUMNS}, skeleton, bytes)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11)
             ON CONFLICT (server, name) DO UPDATE SET since = ?3, flaws = ?4, vouched = ?5,
             offered_flaws = ?6, pinned = ?7, offered = ?8, variants = ?9, skeleton = ?10, bytes = ?11"
        );
        let values = params![
            pin.server,
            pin.name,
            pin.since.0,
            pin.flaws.0,
            pin.vouched,
            pin.offered_flaws.0,
            pin.pinned,
            pin.offered,
            pin.variants,
            skeleton(&pin.name),
            pin.bytes(),
        ];
        self.execute(&sql, values)
    }
}

fn pin(row: &Columns) -> Result<Pin> {
    Ok(Pin {
        server: row.get(0)?,
        name: row.get(1)?,
        since: Time(row.get(2)?),
        flaws: Flaws(row.get(3)?),
        vouched: row.get(4)?,
        offered_flaws: Flaws(row.get(5)?),
        pinned: row.get(6)?,
        offered: row.get(7)?,
        variants: row.get(8)?,
    })
}
