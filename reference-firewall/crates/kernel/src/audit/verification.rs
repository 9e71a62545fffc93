//! Verifying a log, one record at a time.

use ed25519_dalek::VerifyingKey;
use firewall_base::error::{Error, Result};

use super::checkpoint::Checkpoint;
use super::{Head, Row};

pub struct Verifier<'a> {
    key: &'a VerifyingKey,
    pub head: Head,
    /// Those still to be reached, the nearest last.
    checkpoints: Vec<Head>,
    /// The hashes of `lost` records that no `recovered` record has named yet. The chain runs on
    /// past a `lost` record without depending on it, so until then nothing vouches for it.
    open_gaps: Vec<String>,
    /// What the log itself admits to, as sentences.
    pub losses: Vec<String>,
    pub lost_records: u64,
}

impl<'a> Verifier<'a> {
    pub fn new(key: &'a VerifyingKey, checkpoints: &[Checkpoint]) -> Result<Self> {
        let mut checkpoints: Vec<_> =
            checkpoints.iter().map(|it| it.head(key)).collect::<Result<_>>()?;
        checkpoints.retain(|head| head.records > 0);
        checkpoints.sort_by_key(|head| std::cmp::Reverse(head.records));
        let (open_gaps, losses) = Default::default();
        Ok(Self { key, head: Head::EMPTY, checkpoints, open_gaps, losses, lost_records: 0 })
    }

    pub fn take(&mut self, row: &Row) -> Result<()> {
        let (head, record) = self.head.follow(row, self.key)?;
        if record.entry.lost.is_some() {
            self.open_gaps.push(hex::encode(row.hash()));
            self.lost_records += head.records - self.head.records;
            self.losses.push(format!("{} (noted at {})", record.entry.reason, record.time));
        }
        self.open_gaps.retain(|gap| !record.entry.gaps.contains(gap));
        self.head = head;
        while let Some(checkpoint) = self.checkpoints.pop_if(|it| it.records <= head.records) {
            let number = checkpoint.records;
            if !self.open_gaps.is_empty() {
                return Err(Error::new(format!(
                    "records were lost after the checkpoint at record {number} was taken"
                ))
                .hint(
                    "if you know why, keep that checkpoint as evidence and verify with later ones",
                ));
            } else if checkpoint != head {
                return Err(Error::new(format!(
                    "record {number} is not the one in the checkpoint"
                )));
            }
        }
        Ok(())
    }

    /// To be called after the last record.
    pub fn finish(&self) -> Result<()> {
        let missing = self.head.records + 1;
        match self.checkpoints.first() {
            Some(checkpoint) => Err(Error::new(format!(
                "record {missing} is missing: the log was cut off, since a checkpoint reaches record {}",
                checkpoint.records
            ))),
            None if !self.open_gaps.is_empty() => {
                Err(Error::new("the log has a `lost` record that no `recovered` record names"))
            }
            None => Ok(()),
        }
    }
}
