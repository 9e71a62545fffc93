//! Calls that wait for approval.

use bytes::Bytes;
use firewall_base::clock::Time;
use firewall_base::error::{Context, Result};
use firewall_policy::ApprovalRequirement;
use firewall_protocol::caller::{Approver, Caller};
use firewall_protocol::rpc::ToolCall;
use prost::Message;
use rusqlite::params;
use serde::{Deserialize, Serialize};

use super::database::Values;
use super::{FAILED, Transaction};
use crate::audit::Entry;

const DAMAGED: &str = "a held call is damaged";

#[derive(Serialize, Deserialize)]
pub struct Hold {
    pub id: String,
    /// Its latest record, and that record's number.
    pub entry: Entry,
    pub record: u64,
    pub demands: Vec<ApprovalRequirement>,
    pub expires: Time,
    pub approved_by: Vec<Approver>,
    /// Goes up while its enforcer asks after it, at whichever kernel.
    #[serde(default)]
    pub polls: u64,
}

/// A held call's bytes, which are read only to show or release it.
pub struct Frames {
    pub asked: ToolCall,
    pub rewritten: Option<Bytes>,
}

impl Transaction<'_> {
    pub fn add_hold(&self, hold: &Hold, frames: &Frames) -> Result<()> {
        let state = serde_json::to_string(hold).context(FAILED)?;
        let (caller, asked) = (hold.entry.caller.to_uri(), frames.asked.encode_to_vec());
        self.execute(
            "INSERT INTO holds VALUES (?1, ?2, ?3, ?4, ?5)",
            params![hold.id, caller, state, asked, frames.rewritten.as_deref()],
        )
    }

    pub fn update_hold(&self, hold: &Hold) -> Result<()> {
        let state = serde_json::to_string(hold).context(FAILED)?;
        self.execute("UPDATE holds SET state = ?2 WHERE id = ?1", params![hold.id, state])
    }

    pub fn remove_hold(&self, id: &str) -> Result<()> {
        self.execute("DELETE FROM holds WHERE id = ?1", params![id])
    }

    pub fn hold(&self, id: &str) -> Result<Option<Hold>> {
        Ok(self.states("SELECT state FROM holds WHERE id = ?1", params![id])?.pop())
    }

    /// Oldest first.
    pub fn holds(&self) -> Result<Vec<Hold>> {
        self.states("SELECT state FROM holds ORDER BY rowid", &[])
    }

    pub fn count_holds(&self, caller: &Caller) -> Result<usize> {
        Ok(self
            .select("SELECT 1 FROM holds WHERE caller = ?1", params![caller.to_uri()], |_| Ok(()))?
            .len())
    }

    pub fn frames(&self, id: &str) -> Result<Option<Frames>> {
        let sql = "SELECT asked, rewritten FROM holds WHERE id = ?1";
        let found = self.select(sql, params![id], |row| Ok((row.get(0)?, row.get(1)?)))?.pop();
        let read = |(asked, rewritten): (Vec<u8>, Option<Vec<u8>>)| {
            let asked = ToolCall::decode(Bytes::from(asked)).context(DAMAGED)?;
            Ok(Frames { asked, rewritten: rewritten.map(Bytes::from) })
        };
        found.map(read).transpose()
    }

    fn states(&self, sql: &str, values: Values) -> Result<Vec<Hold>> {
        let states: Vec<String> = self.select(sql, values, |row| row.get(0))?;
        states.iter().map(|state| serde_json::from_str(state).context(DAMAGED)).collect()
    }
}
