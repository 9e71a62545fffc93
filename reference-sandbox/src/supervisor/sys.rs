//! Seccomp's notifications, and the other calls of the supervisor that have no safe wrapper.
#![allow(unsafe_code)]

use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::sync::Arc;
use std::{io, mem};

use libc::{c_int, c_long};
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::{Outcome, Reply};
use crate::sys::checked;

/// A system call that waits for its answer.
#[derive(Clone)]
pub struct Notification {
    listener: Arc<OwnedFd>,
    id: u64,
    pub thread: u32,
    pub number: c_long,
    pub arguments: [u64; 6],
}

/// From Linux 6.6 this halves the time of a round trip.
pub fn wake_on_this_cpu(listener: BorrowedFd<'_>) {
    const SYNC_WAKE_UP: u64 = 1;
    // SAFETY: the request takes its flags by value.
    unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS, SYNC_WAKE_UP) };
}

pub fn has_no_callers(listener: BorrowedFd<'_>) -> bool {
    let mut sources = [PollFd::new(&listener, PollFlags::IN)];
    let _ = poll(&mut sources, Some(&Timespec::default()));
    sources.iter().any(|source| source.revents().contains(PollFlags::HUP))
}

impl Notification {
    pub fn next(listener: &Arc<OwnedFd>) -> io::Result<Self> {
        // SAFETY: all zeroes is a valid `seccomp_notif`, and the request writes no more than one.
        let notice = unsafe {
            let mut notice: libc::seccomp_notif = mem::zeroed();
            checked(libc::ioctl(
                listener.as_raw_fd(),
                libc::SECCOMP_IOCTL_NOTIF_RECV,
                &raw mut notice,
            ))?;
            notice
        };
        Ok(Self {
            listener: Arc::clone(listener),
            id: notice.id,
            thread: notice.pid,
            number: notice.data.nr.into(),
            arguments: notice.data.args,
        })
    }

    /// Fails if the caller is no longer waiting, when its id could be another process's.
    pub fn check(&self) -> io::Result<()> {
        let request = libc::SECCOMP_IOCTL_NOTIF_ID_VALID;
        // SAFETY: the request reads one `u64`.
        checked(unsafe { libc::ioctl(self.listener.as_raw_fd(), request, &raw const self.id) })
            .map(drop)
    }

    /// Sends the reply, and says whether the caller was still waiting for it.
    pub fn answer(&self, outcome: &Outcome) -> bool {
        let fail = |cause: &io::Error| self.send(0, cause.raw_os_error().unwrap_or(libc::EIO), 0);
        match outcome {
            Ok(Reply::Value(value)) => self.send(*value, 0, 0),
            Ok(Reply::Continue) => self.send(0, 0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
            Ok(Reply::File { file, closes_on_exec, number }) => {
                let give = |number, flags| self.give(file.as_fd(), *closes_on_exec, number, flags);
                let at_once = libc::SECCOMP_ADDFD_FLAG_SEND as u32;
                let given = give(*number, at_once).or_else(|cause| match cause.raw_os_error() {
                    // The number is above the caller's limit.
                    Some(libc::EBADF) => give(None, at_once),
                    // Linux 5.13 takes two steps.
                    Some(libc::EINVAL) => give(None, 0).inspect(|it| _ = self.send(*it, 0, 0)),
                    _ => Err(cause),
                });
                given.map_or_else(|cause| fail(&cause), |_| true)
            }
            Ok(Reply::Deferred(_)) => self.send(0, libc::EIO, 0),
            Err(cause) => fail(cause),
        }
    }

    fn send(&self, val: i64, errno: c_int, flags: u32) -> bool {
        let mut answer = libc::seccomp_notif_resp { id: self.id, val, error: -errno, flags };
        let request = libc::SECCOMP_IOCTL_NOTIF_SEND;
        // SAFETY: the request reads one `seccomp_notif_resp`.
        unsafe { libc::ioctl(self.listener.as_raw_fd(), request, &raw mut answer) == 0 }
    }

    fn give(
        &self,
        file: BorrowedFd<'_>,
        closes_on_exec: bool,
        number: Option<i32>,
        flags: u32,
    ) -> io::Result<i64> {
        let addition = libc::seccomp_notif_addfd {
            id: self.id,
            flags: flags | number.map_or(0, |_| libc::SECCOMP_ADDFD_FLAG_SETFD as u32),
            srcfd: file.as_raw_fd().cast_unsigned(),
            newfd: number.unwrap_or(0).cast_unsigned(),
            newfd_flags: if closes_on_exec { libc::O_CLOEXEC.cast_unsigned() } else { 0 },
        };
        let request = libc::SECCOMP_IOCTL_NOTIF_ADDFD;
        // SAFETY: the request reads one `seccomp_notif_addfd`.
        checked(unsafe { libc::ioctl(self.listener.as_raw_fd(), request, &raw const addition) })
    }

    /// Puts a result where the caller asked for it.
    pub fn write_memory(&self, address: u64, bytes: &[u8]) -> io::Result<()> {
        self.check()?;
        let ours = libc::iovec { iov_base: bytes.as_ptr().cast_mut().cast(), iov_len: bytes.len() };
        let theirs = libc::iovec { iov_base: address as _, iov_len: bytes.len() };
        // SAFETY: the kernel only reads our bytes, and checks the other process's address.
        let count = unsafe { libc::process_vm_writev(self.thread as _, &ours, 1, &theirs, 1, 0) };
        whole(count, bytes.len())
    }
}

pub fn read_memory(thread: u32, address: u64, bytes: &mut [u8]) -> io::Result<()> {
    let ours = libc::iovec { iov_base: bytes.as_mut_ptr().cast(), iov_len: bytes.len() };
    let theirs = libc::iovec { iov_base: address as _, iov_len: bytes.len() };
    // SAFETY: the kernel writes no more than our bytes, and checks the other process's address.
    whole(unsafe { libc::process_vm_readv(thread as _, &ours, 1, &theirs, 1, 0) }, bytes.len())
}

fn whole(count: isize, wanted: usize) -> io::Result<()> {
    match checked(count as c_long)? as usize == wanted {
        true => Ok(()),
        false => Err(io::Error::from_raw_os_error(libc::EFAULT)),
    }
}

/// A file's `stat` and `statx` as the kernel writes them, with another size.
pub fn status_records(file: BorrowedFd<'_>, size: u64) -> io::Result<(Vec<u8>, Vec<u8>)> {
    let (mut old, mut new) = (vec![0; size_of::<libc::stat>()], vec![0; size_of::<libc::statx>()]);
    let (fd, all) =
        (file.as_raw_fd(), libc::STATX_BASIC_STATS | libc::STATX_BTIME | libc::STATX_MNT_ID);
    // SAFETY: each call writes one record into a buffer of that size, and needs no alignment.
    unsafe {
        checked(libc::syscall(libc::SYS_fstat, fd, old.as_mut_ptr()))?;
        checked(libc::syscall(
            libc::SYS_statx,
            fd,
            c"".as_ptr(),
            libc::AT_EMPTY_PATH,
            all,
            new.as_mut_ptr(),
        ))?;
    }
    let places = [mem::offset_of!(libc::stat, st_size), mem::offset_of!(libc::statx, stx_size)];
    for (record, at) in [&mut old, &mut new].into_iter().zip(places) {
        record.splice(at..at + size_of::<u64>(), size.to_ne_bytes());
    }
    Ok((old, new))
}

/// `call` is `bind` or `connect`, and the address is of any family.
pub fn use_address(call: c_long, socket: BorrowedFd<'_>, address: &[u8]) -> io::Result<()> {
    // SAFETY: the kernel copies that many bytes, and needs no alignment to do so.
    checked(unsafe { libc::syscall(call, socket.as_raw_fd(), address.as_ptr(), address.len()) })
        .map(drop)
}

/// A new System V segment, under no key.
pub fn make_segment(size: usize, flags: c_int) -> io::Result<c_int> {
    // SAFETY: the call touches no memory.
    checked(unsafe { libc::shmget(libc::IPC_PRIVATE, size, flags) }).map(|id| id as c_int)
}

pub fn is_own_segment(id: c_int) -> bool {
    // SAFETY: all zeroes is a valid `shmid_ds`, and the call writes no more than one.
    unsafe {
        let mut status: libc::shmid_ds = mem::zeroed();
        libc::shmctl(id, libc::IPC_STAT, &raw mut status) == 0 && status.shm_cpid == libc::getpid()
    }
}

pub fn remove_segment(id: c_int) {
    // SAFETY: this request touches no memory.
    unsafe { libc::shmctl(id, libc::IPC_RMID, std::ptr::null_mut()) };
}
