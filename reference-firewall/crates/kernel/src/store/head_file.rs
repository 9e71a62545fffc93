//! How far the log reached, kept beside the store. SQLite drops a damaged write-ahead log, and takes
//! an emptied file for a new one, without a word. This file is what shows that records are missing.

use std::fs::File;
use std::os::unix::fs::FileExt;

use firewall_base::error::{Context, Result};
use firewall_protocol::state::{self, State};

use super::clock::boot_id;
use crate::audit::Head;

/// A reader can meet a write that is half done.
const READ_ATTEMPTS: usize = 3;

pub struct HeadFile {
    file: File,
    boot: String,
}

pub struct NotedHead {
    pub head: Head,
    /// The machine has restarted since, so a power cut could have lost the last commits.
    pub is_from_earlier_boot: bool,
}

impl HeadFile {
    pub fn open(state: &State) -> Result<Self> {
        let path = state.file(state::LOG_HEAD);
        let file =
            state::open_private(&path).context(format_args!("cannot open {}", path.display()))?;
        state.adopt(&file);
        Ok(Self { file, boot: boot_id() })
    }

    /// One line of a fixed length, written in place, so that it needs no room on a full disk. A
    /// failure leaves an earlier head there, which claims nothing false.
    pub fn note(&self, head: Head) {
        let line = format!("{:020} {} {:36}", head.records, hex::encode(head.hash), self.boot);
        let _ = self.file.write_all_at(format!("{line} {}\n", checksum(&line)).as_bytes(), 0);
    }

    /// `None` if it is missing or damaged.
    pub fn read(state: &State) -> Option<NotedHead> {
        (0..READ_ATTEMPTS).find_map(|_| {
            let text = firewall_base::text_file::read_text(&state.file(state::LOG_HEAD)).ok()?;
            let (line, _) =
                text.trim_end().rsplit_once(' ').filter(|(line, sum)| checksum(line) == *sum)?;
            let mut fields = line.splitn(3, ' ');
            let mut head = Head { records: fields.next()?.parse().ok()?, ..Head::EMPTY };
            hex::decode_to_slice(fields.next()?, &mut head.hash).ok()?;
            Some(NotedHead { head, is_from_earlier_boot: fields.next()?.trim() != boot_id() })
        })
    }
}

fn checksum(line: &str) -> String {
    format!("{:08x}", crc32fast::hash(line.as_bytes()))
}
