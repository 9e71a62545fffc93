//! Reads the memory and status of the thread that made a system call.

use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use rustix::fs::Mode;
use rustix::io::Errno;
use rustix::process::{self, Pid, PidfdFlags, PidfdGetfdFlags};

use super::sys::{Notification, read_memory};
use crate::procfs::{self, field};

const PAGE: u64 = 4096;
const PATH_MAX: usize = libc::PATH_MAX as usize;

/// Most paths are shorter, and copying more costs time.
const FIRST_READ: u64 = 256;

/// A thread, by its id in the supervisor's PID namespace, which is the command's too.
#[derive(Clone, Copy)]
pub struct Caller(pub u32);

impl Caller {
    pub fn folder(self) -> PathBuf {
        format!("/proc/{}", self.0).into()
    }

    pub fn bytes(self, address: u64, count: usize) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; count];
        read_memory(self.0, address, &mut bytes).map(|()| bytes)
    }

    /// A C string. It is read a page at a time, since the next may not be mapped.
    pub fn text(self, mut address: u64) -> io::Result<Vec<u8>> {
        let (mut text, mut most) = (Vec::new(), FIRST_READ);
        while text.len() < PATH_MAX {
            let mut part = self.bytes(address, most.min(PAGE - address % PAGE) as usize)?;
            if let Some(end) = part.iter().position(|byte| *byte == 0) {
                part.truncate(end);
                return Ok(if text.is_empty() { part } else { [text, part].concat() });
            }
            (address, most) = (address.wrapping_add(part.len() as u64), PAGE);
            text.append(&mut part);
        }
        Err(Errno::NAMETOOLONG.into())
    }

    pub fn runs(self, program: &str) -> bool {
        self.folder().join("exe").read_link().is_ok_and(|path| path.ends_with(program))
    }

    /// Its parent, if its first argument is this word.
    pub fn parent_if_subcommand(self, word: &str) -> Option<Pid> {
        procfs::read(&self.folder().join("cmdline")).split('\0').nth(1).filter(|it| *it == word)?;
        Pid::from_raw(field(&self.status(), "PPid")?.parse().ok()?)
    }

    pub fn status(self) -> String {
        procfs::read(&self.folder().join("status"))
    }
}

/// Reads a caller's process id and umask.
#[derive(Default)]
pub struct Callers {
    /// The `status` of the last caller, kept open. It goes dead with that thread.
    last: Option<(u32, File)>,
    /// The supervisor's current umask.
    umask: Option<Mode>,
}

impl Callers {
    pub fn process(&mut self, caller: Caller) -> io::Result<Pid> {
        self.process_and_umask(caller).map(|(process, _)| process)
    }

    /// Leaves it to the kernel to apply the umask, which a default access list overrides.
    pub fn adopt_umask(&mut self, caller: Caller) -> io::Result<()> {
        let (_, umask) = self.process_and_umask(caller)?;
        if self.umask.replace(umask) != Some(umask) {
            process::umask(umask);
        }
        Ok(())
    }

    /// Duplicates one of the caller's descriptors, with `pidfd_getfd`.
    pub fn descriptor(&mut self, call: &Notification, number: i32) -> io::Result<OwnedFd> {
        let process = process::pidfd_open(self.process(Caller(call.thread))?, PidfdFlags::empty())?;
        call.check()?;
        Ok(process::pidfd_getfd(process, number, PidfdGetfdFlags::empty())?)
    }

    fn process_and_umask(&mut self, caller: Caller) -> io::Result<(Pid, Mode)> {
        // Both are among its first lines.
        let mut head = [0; 256];
        let cached = self.last.as_ref().filter(|(thread, _)| *thread == caller.0);
        if cached.is_none_or(|(_, status)| status.read_at(&mut head, 0).is_err()) {
            let status = File::open(caller.folder().join("status"))?;
            status.read_at(&mut head, 0)?;
            self.last = Some((caller.0, status));
        }
        let status = String::from_utf8_lossy(&head);
        let process = field(&status, "Tgid").and_then(|id| Pid::from_raw(id.parse().ok()?));
        let umask = field(&status, "Umask").and_then(|umask| u32::from_str_radix(umask, 8).ok());
        Ok(process.zip(umask.map(Mode::from_raw_mode)).ok_or(Errno::SRCH)?)
    }
}
