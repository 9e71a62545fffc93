//! In-memory files that the command reads in place of protected ones, blank or redacted.
//!
//! A substitute has its file's size, so that archivers copy it whole. `cp` also checks that the open
//! file is the one that it saw with `stat`. So a substitute gets a descriptor from a reserved range,
//! and seccomp hands each `fstat` in that range to the supervisor.

use std::collections::HashMap;
use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::os::fd::AsFd;

use rustix::fs::{MemfdFlags, OFlags, SealFlags};
use rustix::io::Errno;

use super::caller::Caller;
use super::lookup::identity;
use super::request::StatRequest;
use super::sys::{self, Notification};
use super::{DONE, Identity, Outcome, Reply, Supervisor};
use crate::plan::seccomp::SUBSTITUTE_FDS;

/// A blank file is this many line ends, and then a hole.
const MAX_BLANK_BYTES: u64 = 1 << 20;
const MAX_KEPT: usize = 256;

/// A bound on all substitutes together. Their memory counts towards none of the command's limits,
/// and it may keep each one open.
const MAX_BYTES_IN_A_RUN: u64 = 256 << 20;

#[derive(Default)]
pub struct Substitutes {
    /// By a digest of the real file's identity and the text.
    cache: HashMap<u64, Substitute>,
    digests: RandomState,
    bytes_made: u64,
}

struct Substitute {
    file: File,
    identity: Identity,
    records: Records,
}

/// The real file's `stat` and `statx`.
type Records = (Vec<u8>, Vec<u8>);

impl Supervisor<'_> {
    /// Replies with a substitute for `real` that holds `text`, or blank lines if there is none.
    pub(super) fn substitute(
        &mut self,
        caller: Caller,
        real: &File,
        text: Option<&[u8]>,
        flags: OFlags,
    ) -> Outcome {
        let (status, all) = (real.metadata()?, &mut self.substitutes);
        let size = text.map_or(status.len(), |text| text.len() as u64);
        let key = all.digests.hash_one((identity(&status), size, text));
        let file = match all.cache.remove(&key) {
            Some(known) => known.file,
            None => {
                let blank = vec![
                    b'\n';
                    if text.is_some() { 0 } else { size.min(MAX_BLANK_BYTES) as usize }
                ];
                let text = text.unwrap_or(&blank);
                all.bytes_made += text.len() as u64;
                if all.bytes_made > MAX_BYTES_IN_A_RUN {
                    return Err(Errno::NOMEM.into());
                }
                let file = in_memory(text)?;
                file.set_len(size)?;
                let seals =
                    SealFlags::SEAL | SealFlags::SHRINK | SealFlags::GROW | SealFlags::WRITE;
                rustix::fs::fcntl_add_seals(&file, seals)?;
                file
            }
        };
        let copy = self.proc.reopen(&file, flags & OFlags::NONBLOCK)?;
        let records = sys::status_records(real.as_fd(), size)?;
        let cache = &mut self.substitutes.cache;
        if cache.len() >= MAX_KEPT {
            cache.clear();
        }
        cache.insert(key, Substitute { identity: identity(&file.metadata()?), file, records });
        // A program that is near the range by itself could be about to take the same number.
        let is_free =
            |number: &i32| caller.folder().join(format!("fd/{number}")).symlink_metadata().is_err();
        let is_far = is_free(&(SUBSTITUTE_FDS.start / 2));
        let number = SUBSTITUTE_FDS.rev().filter(|_| is_far).find(is_free);
        Ok(Reply::File {
            file: copy.into(),
            closes_on_exec: flags.contains(OFlags::CLOEXEC),
            number,
        })
    }

    pub(super) fn stat(&self, call: &Notification, request: &StatRequest) -> Outcome {
        let open = Caller(call.thread).folder().join(format!("fd/{}", request.descriptor));
        let open = open.metadata().ok().map(|file| identity(&file));
        let Some(substitute) = self.substitutes.cache.values().find(|it| Some(it.identity) == open)
        else {
            return Ok(Reply::Continue);
        };
        let (old, new) = &substitute.records;
        call.write_memory(request.address, if request.is_statx { new } else { old })?;
        DONE
    }
}

pub fn in_memory(text: &[u8]) -> io::Result<File> {
    let flags = MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING;
    let mut file = File::from(rustix::fs::memfd_create("mcpeval-sandbox", flags)?);
    file.write_all(text).map(|()| file)
}
