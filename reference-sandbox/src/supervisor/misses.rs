//! Tells the launcher of paths that the command asked for, and that no grant gives it.

use std::os::unix::ffi::OsStrExt;

use rustix::fs::OFlags;
use rustix::io::Errno;

use super::lookup::is;
use super::request::Request;
use super::{Outcome, Reply, Supervisor};
use crate::console::Note;
use crate::plan::files::{Access, Source};

const MAX_MISSES: usize = 4096;

impl Supervisor<'_> {
    pub(super) fn note_miss(&mut self, request: &Request, outcome: &Outcome) {
        let (path, writes) = match request {
            Request::Open { path, flags, .. } => {
                (&path.path, flags.intersects(OFlags::WRONLY | OFlags::RDWR))
            }
            Request::Make { path, .. } | Request::Remove { path, .. } => (&path.path, true),
            _ => return,
        };
        let is_missing = match outcome {
            Err(cause) if is(cause, Errno::NOENT) => true,
            Err(cause) if is(cause, Errno::ACCESS) || is(cause, Errno::ROFS) => false,
            Ok(Reply::Continue) if writes => false,
            _ => return,
        };
        let is_refused = match self.plan.files.holding(path) {
            None => true,
            Some(entry) if entry.source == Source::Scratch => {
                // Anything else there is a rule's doing, which no grant would lift.
                let is_discarded = matches!(outcome, Err(cause) if is(cause, Errno::ROFS));
                self.plan.namespaces && if writes { is_discarded } else { is_missing }
            }
            Some(entry) => writes && !is_missing && entry.access == Access::Read,
        };
        if is_refused
            && self.misses.len() < MAX_MISSES
            && self.misses.insert((path.clone(), writes))
        {
            if writes { Note::Write } else { Note::Read }.send(path.as_os_str().as_bytes());
        }
    }
}
