//! The audit log: signed, hash-chained records of every decision.

pub mod archive;
pub mod checkpoint;
pub mod detail;
pub mod export;
pub mod verification;
pub mod vote;

use ed25519_dalek::{Signature, Signer, SigningKey, VerifyingKey};
use firewall_base::clock::Time;
use firewall_base::decision::Decision;
use firewall_base::error::{Context, Error, Result};
use firewall_policy::flows::Labels;
use firewall_protocol::caller::{Caller, DEFAULT_NAME};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::audit::vote::SignedVote;
use crate::timestamp;

const RECORD_VERSION: u32 = 1;
/// Keeps these signatures from being valid for anything else that the key may sign.
const SIGNING_CONTEXT: &[u8] = b"mcpeval-firewall audit record\n";

type Hash = [u8; 32];

/// What was decided. Unless the policy asks for a `detail`, it holds digests of the call and none of
/// its arguments, since no scanner recognises every secret.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub event: Event,
    pub caller: Caller,
    /// The coding agent's session, if a hook asked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
    pub server: Option<String>,
    /// Absent for a message with no single reading, and for what concerns no tool.
    pub tool: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prompt: Option<String>,
    /// Only its scheme and host, since the rest is as much an argument as any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub resource: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<Box<detail::Detail>>,
    /// The id of the W3C trace that the call was part of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trace: Option<String>,
    /// The taint that this call gave its caller.
    #[serde(default, skip_serializing_if = "Labels::is_empty")]
    pub marks: Labels,
    pub decision: Decision,
    /// False in shadow mode, where the call went ahead whatever the decision.
    pub enforced: bool,
    pub rule: Option<String>,
    pub reason: String,
    pub policy_sha256: String,
    pub call_sha256: Option<String>,
    /// Of the frame that is sent, or would be once approved.
    pub sent_sha256: Option<String>,
    /// Ties together the records of one held call.
    pub approval: Option<String>,
    pub vote: Option<SignedVote>,
    /// Only in a `lost` record, which stands in the place of the first record that is missing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lost: Option<Gap>,
    /// Only in a `recovered` record: the hashes of the `lost` records that it vouches for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gaps: Vec<String>,
}

/// The last record that is missing, from which the chain goes on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Gap {
    pub through: u64,
    pub hash: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    Decided,
    Held,
    /// A hook was told to put the call to its user, whose answer the kernel never learns.
    Asked,
    Approved,
    Rejected,
    Expired,
    Withdrawn,
    /// An approved call was judged again, just before dispatch.
    Resumed,
    /// A tool's definition has changed, imitates another or failed screening.
    Withheld,
    /// An operator settled a tool's pin.
    Accepted,
    /// An operator cleared a caller's taints.
    Cleared,
    /// A server asked for sampling, elicitation or roots.
    Requested,
    /// A message other than a call was changed or stopped.
    Screened,
    /// A gateway turned down a client's token.
    SignInFailed,
    /// Records are missing here.
    Lost,
    /// The log was started again after damage.
    Recovered,
}

#[derive(Serialize, Deserialize)]
pub struct Record {
    version: u32,
    pub record: u64,
    pub time: String,
    #[serde(flatten)]
    pub entry: Entry,
    previous: String,
}

/// A record as stored. The signature covers the bytes of `body`, so nothing is canonicalised.
pub struct Row {
    pub body: String,
    pub signature: Vec<u8>,
}

/// The last record of a chain.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Head {
    pub records: u64,
    pub hash: Hash,
}

impl Entry {
    /// One about no call, and under no policy.
    pub fn new(event: Event, caller: Caller, decision: Decision, reason: &str) -> Self {
        Self {
            event,
            caller,
            session: None,
            server: None,
            tool: None,
            prompt: None,
            resource: None,
            detail: None,
            trace: None,
            marks: Labels::new(),
            decision,
            enforced: true,
            rule: None,
            reason: reason.to_owned(),
            policy_sha256: String::new(),
            call_sha256: None,
            sent_sha256: None,
            approval: None,
            vote: None,
            lost: None,
            gaps: Vec::new(),
        }
    }

    /// One about what this process's user did to the store.
    pub fn by_operator(event: Event, reason: &str) -> Result<Self> {
        let name = format!("uid-{}", rustix::process::getuid().as_raw());
        Ok(Self::new(event, Caller::new(&name, DEFAULT_NAME, "operator")?, Decision::Allow, reason))
    }
}

impl Event {
    /// As a record spells it.
    pub fn word(self) -> String {
        serde_json::to_string(&self).unwrap_or_default().replace('"', "")
    }
}

impl Record {
    /// The chain that it extends.
    pub fn follows(&self) -> Result<Head> {
        Head::of(self.record.saturating_sub(1), &self.previous)
    }
}

impl Head {
    pub const EMPTY: Self = Self { records: 0, hash: [0; 32] };

    fn of(records: u64, hex_hash: &str) -> Result<Self> {
        let mut hash = Hash::default();
        hex::decode_to_slice(hex_hash, &mut hash).context("a record is damaged")?;
        Ok(Self { records, hash })
    }

    /// Makes the next record.
    pub fn extend(&mut self, entry: Entry, key: &SigningKey) -> Result<Row> {
        let record = Record {
            version: RECORD_VERSION,
            record: self.records + 1,
            time: timestamp::format(Time::now()),
            entry,
            previous: hex::encode(self.hash),
        };
        let body = serde_json::to_string(&record).context("cannot write a record")?;
        *self = Self { records: record.record, hash: Sha256::digest(&body).into() };
        Ok(Row { body, signature: key.sign(&signed_bytes(&self.hash)).to_bytes().to_vec() })
    }

    /// The head after `row`, if that is an authentic record and the very next one.
    pub fn follow(self, row: &Row, key: &VerifyingKey) -> Result<(Self, Record)> {
        let expected = self.records + 1;
        let broken = |how: &str| Err(Error::new(format!("record {expected} {how}")));
        if row.body.is_empty() {
            return broken("was edited or reformatted: it is not a UTF-8 line from `audit export`");
        }
        let Some(head) = row.head(key) else {
            return broken("was edited, or signed by another key");
        };
        let record = row.record()?;
        if head.records != expected {
            return broken(&format!(
                "was dropped or moved: record {} is in its place",
                head.records
            ));
        }
        if record.previous != hex::encode(self.hash) {
            return broken("is from another log");
        }
        if record.entry.vote.as_ref().is_some_and(|vote| !vote.is_authentic_for(&record.entry)) {
            return broken("holds a vote that its approver did not sign");
        }
        match &record.entry.lost {
            Some(gap) if gap.through < expected => broken("is a gap that ends before it starts"),
            Some(gap) => Ok((Self::of(gap.through, &gap.hash)?, record)),
            None => Ok((head, record)),
        }
    }
}

impl Row {
    pub fn record(&self) -> Result<Record> {
        let record: Record = serde_json::from_str(&self.body).context("a record is damaged")?;
        if record.version != RECORD_VERSION {
            return Err(Error::new(format!(
                "record {} is in format {}",
                record.record, record.version
            ))
            .hint("upgrade mcpeval-firewall"));
        }
        Ok(record)
    }

    /// The chain that this row ends, if `key` signed it.
    pub fn head(&self, key: &VerifyingKey) -> Option<Head> {
        #[derive(Deserialize)]
        struct Numbered {
            record: u64,
        }
        let hash = self.hash();
        let Numbered { record } = serde_json::from_str(&self.body).ok()?;
        is_signed(key, &signed_bytes(&hash), &self.signature)
            .then_some(Head { records: record, hash })
    }

    pub fn hash(&self) -> Hash {
        Sha256::digest(&self.body).into()
    }
}

pub fn is_signed(key: &VerifyingKey, message: &[u8], signature: &[u8]) -> bool {
    Signature::from_slice(signature)
        .is_ok_and(|signature| key.verify_strict(message, &signature).is_ok())
}

fn signed_bytes(hash: &Hash) -> Vec<u8> {
    [SIGNING_CONTEXT, hash].concat()
}
