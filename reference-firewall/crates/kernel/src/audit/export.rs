//! The log as JSON Lines: each record's signed bytes, with its hash and signature added.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use firewall_base::error::{Context, Result};

use super::Row;

/// Above the longest record, whose reason can quote much of a policy.
const MAX_LINE_BYTES: u64 = 64 << 20;
const HASH_FIELD: &str = r#","hash":""#;
const SIGNATURE_FIELD: &str = r#"","signature":""#;

/// The records of an exported file. A line in any other form is an empty row.
pub struct Lines(BufReader<File>);

impl Row {
    pub fn to_line(&self) -> String {
        let fields = self.body.strip_suffix('}').unwrap_or(&self.body);
        let (hash, signature) = (hex::encode(self.hash()), hex::encode(&self.signature));
        format!("{fields}{HASH_FIELD}{hash}{SIGNATURE_FIELD}{signature}\"}}")
    }

    fn from_line(line: &[u8]) -> Option<Self> {
        let line = std::str::from_utf8(line).ok()?.trim_start_matches('\u{feff}');
        let (fields, added) = line.rsplit_once(HASH_FIELD)?;
        let signature = added.split_once(SIGNATURE_FIELD)?.1.strip_suffix("\"}")?;
        let row = Self { body: format!("{fields}}}"), signature: hex::decode(signature).ok()? };
        (row.to_line() == line).then_some(row)
    }
}

impl Lines {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).context(format_args!("cannot read {}", path.display()))?;
        Ok(Self(BufReader::new(file)))
    }

    /// False if `visit` stopped before the end.
    pub fn each(mut self, mut visit: impl FnMut(Row) -> Result<bool>) -> Result<bool> {
        loop {
            let mut line = Vec::new();
            let read = (&mut self.0).take(MAX_LINE_BYTES).read_until(b'\n', &mut line);
            if read.context("cannot read the exported log")? == 0 {
                return Ok(true);
            }
            let line = line.trim_ascii();
            let unsigned = Row { body: String::new(), signature: Vec::new() };
            if !line.is_empty() && !visit(Row::from_line(line).unwrap_or(unsigned))? {
                return Ok(false);
            }
        }
    }
}
