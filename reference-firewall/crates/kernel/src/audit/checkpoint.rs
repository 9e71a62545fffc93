//! Checkpoints. Kept away from the log, one proves how far the log once reached.

use std::path::Path;

use ed25519_dalek::{Signer, SigningKey, VerifyingKey};
use firewall_base::clock::Time;
use firewall_base::error::{Context, Error, Result};
use serde::{Deserialize, Serialize};

use super::{Head, is_signed};
use crate::timestamp;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Checkpoint {
    version: u32,
    records: u64,
    hash: String,
    time: String,
    signature: String,
}

impl Checkpoint {
    pub fn sign(head: Head, key: &SigningKey) -> Self {
        let unsigned = Self {
            version: VERSION,
            records: head.records,
            hash: hex::encode(head.hash),
            time: timestamp::format(Time::now()),
            signature: String::new(),
        };
        Self {
            signature: hex::encode(key.sign(unsigned.statement().as_bytes()).to_bytes()),
            ..unsigned
        }
    }

    /// Every checkpoint in a file, which may have been appended to many times.
    pub fn read_all(path: &Path) -> Result<Vec<Self>> {
        let text = firewall_base::text_file::read_text(path)?;
        let all = serde_json::Deserializer::from_str(&text).into_iter();
        let all: Vec<Self> = all
            .collect::<std::result::Result<_, _>>()
            .context(format_args!("{} is not a checkpoint", path.display()))?;
        if all.is_empty() || all.iter().any(|checkpoint| checkpoint.version != VERSION) {
            return Err(Error::new(format!(
                "{} is not a checkpoint in format {VERSION}",
                path.display()
            ))
            .hint("`audit checkpoint` prints one"));
        }
        Ok(all)
    }

    /// The head that it vouches for, if `key` signed it.
    pub fn head(&self, key: &VerifyingKey) -> Result<Head> {
        let mut hash = [0; 32];
        let signature = hex::decode(&self.signature).unwrap_or_default();
        if hex::decode_to_slice(&self.hash, &mut hash).is_err()
            || !is_signed(key, self.statement().as_bytes(), &signature)
        {
            return Err(Error::new("the checkpoint was edited, or signed by another key"));
        }
        Ok(Head { records: self.records, hash })
    }

    fn statement(&self) -> String {
        format!("mcpeval-firewall checkpoint\n{}\n{}\n{}\n", self.records, self.hash, self.time)
    }
}
