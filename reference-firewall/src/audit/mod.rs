//! The audit log: signed, hash-chained records of every decision.

pub mod keys;
mod store;

use ed25519_dalek::{Signature, VerifyingKey};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

pub use self::store::{Log, Reader};
use crate::caller::Caller;
use crate::error::{Context, Error, Result};
use crate::policy::Decision;

const RECORD_VERSION: u32 = 1;
/// Keeps these signatures from being valid for anything else that the key may sign.
const SIGNING_CONTEXT: &[u8] = b"mcpeval-firewall audit record\n";

type Hash = [u8; 32];
const BEFORE_FIRST: Hash = [0; 32];

/// What was decided. It holds a digest of the call and none of its arguments, since no scanner
/// recognises every secret.
#[derive(Debug, Serialize, Deserialize)]
pub struct Entry {
    pub caller: Caller,
    /// Absent for a message with no single reading.
    pub tool: Option<String>,
    pub decision: Decision,
    pub rule: Option<String>,
    pub reason: String,
    pub policy_sha256: String,
    pub call_sha256: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Record {
    version: u32,
    record: u64,
    time: String,
    #[serde(flatten)]
    entry: Entry,
    previous: String,
}

/// A record as stored. The signature covers the bytes of `body`, so nothing is canonicalised.
pub struct Row {
    position: i64,
    body: String,
    signature: Vec<u8>,
}

/// The last record of a chain.
#[derive(Clone, Copy)]
pub struct Head {
    pub records: u64,
    pub hash: Hash,
}

impl Head {
    pub const EMPTY: Self = Self { records: 0, hash: BEFORE_FIRST };

    /// The head after `row`, if that is an authentic record and the very next one.
    pub fn follow(self, row: &Row, key: &VerifyingKey) -> Result<Self> {
        let expected = self.records + 1;
        let broken = |how| Err(Error::new(format!("record {expected} {how}")));
        if u64::try_from(row.position) != Ok(expected) {
            return broken("is missing");
        }
        if !row.is_signed_by(key) {
            return broken("was edited, or signed by another key");
        }
        let record = row.record()?;
        if record.record != expected || record.previous != hex::encode(self.hash) {
            return broken("is out of order, or from another log");
        }
        Ok(Self { records: expected, hash: row.hash() })
    }
}

impl Row {
    /// One line of JSON: the record's fields, then its hash and signature.
    pub fn to_json(&self) -> Result<String> {
        #[derive(Serialize)]
        struct Exported {
            #[serde(flatten)]
            record: Record,
            hash: String,
            signature: String,
        }
        let exported = Exported {
            record: self.record()?,
            hash: hex::encode(self.hash()),
            signature: hex::encode(&self.signature),
        };
        serde_json::to_string(&exported).context("cannot export a record")
    }

    fn record(&self) -> Result<Record> {
        serde_json::from_str(&self.body)
            .context(format_args!("record {} is damaged", self.position))
    }

    fn hash(&self) -> Hash {
        Sha256::digest(&self.body).into()
    }

    fn is_signed_by(&self, key: &VerifyingKey) -> bool {
        Signature::from_slice(&self.signature).is_ok_and(|signature| {
            key.verify_strict(&signed_bytes(&self.hash()), &signature).is_ok()
        })
    }
}

fn signed_bytes(hash: &Hash) -> Vec<u8> {
    [SIGNING_CONTEXT, hash].concat()
}
