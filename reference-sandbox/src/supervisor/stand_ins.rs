//! Files in memory that the command reads in place of real ones.
//!
//! A stand-in has its file's size, so that archivers copy it whole. `cp` also wants the open file to
//! be the one that it looked at. So a stand-in gets a descriptor from a range of its own, and
//! seccomp hands over each question about one of those.

use std::collections::HashMap;
use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::os::fd::AsFd;

use rustix::fs::{MemfdFlags, OFlags, SealFlags};
use rustix::io::Errno;

use super::caller::Caller;
use super::lookup::identity;
use super::request::Question;
use super::sys::{self, Call};
use super::{DONE, Identity, Outcome, Reply, Supervisor};
use crate::plan::seccomp::STAND_IN_NUMBERS;

/// A blank file is this many line ends, and then a hole.
const MAX_BLANK_BYTES: u64 = 1 << 20;
const MAX_KEPT: usize = 256;

/// Their memory counts towards no limit of the command's, which may keep each one open.
const MAX_BYTES_IN_A_RUN: u64 = 256 << 20;

#[derive(Default)]
pub struct StandIns {
    /// By a digest of the real file's identity and the text.
    kept: HashMap<u64, StandIn>,
    digests: RandomState,
    bytes_made: u64,
}

struct StandIn {
    file: File,
    identity: Identity,
    records: Records,
}

/// The real file's `stat` and `statx`.
type Records = (Vec<u8>, Vec<u8>);

impl Supervisor<'_> {
    /// With no text, it is blank.
    pub(super) fn stand_in(
        &mut self,
        caller: Caller,
        real: &File,
        text: Option<&[u8]>,
        flags: OFlags,
    ) -> Outcome {
        let (status, all) = (real.metadata()?, &mut self.stand_ins);
        let size = text.map_or(status.len(), |text| text.len() as u64);
        let key = all.digests.hash_one((identity(&status), size, text));
        let file = match all.kept.remove(&key) {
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
        let kept = &mut self.stand_ins.kept;
        if kept.len() >= MAX_KEPT {
            kept.clear();
        }
        kept.insert(key, StandIn { identity: identity(&file.metadata()?), file, records });
        // A program that is near the range by itself could be about to take the same number.
        let is_free =
            |number: &i32| caller.folder().join(format!("fd/{number}")).symlink_metadata().is_err();
        let is_far = is_free(&(STAND_IN_NUMBERS.start / 2));
        let number = STAND_IN_NUMBERS.rev().filter(|_| is_far).find(is_free);
        Ok(Reply::File {
            file: copy.into(),
            closes_on_exec: flags.contains(OFlags::CLOEXEC),
            number,
        })
    }

    pub(super) fn inspect(&self, call: &Call, question: &Question) -> Outcome {
        let open = Caller(call.thread).folder().join(format!("fd/{}", question.descriptor));
        let open = open.metadata().ok().map(|file| identity(&file));
        let Some(stand_in) = self.stand_ins.kept.values().find(|it| Some(it.identity) == open)
        else {
            return Ok(Reply::Continue);
        };
        let (old, new) = &stand_in.records;
        call.write_memory(question.address, if question.is_statx { new } else { old })?;
        DONE
    }
}

pub fn in_memory(text: &[u8]) -> io::Result<File> {
    let flags = MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING;
    let mut file = File::from(rustix::fs::memfd_create("mcpeval-sandbox", flags)?);
    file.write_all(text).map(|()| file)
}
