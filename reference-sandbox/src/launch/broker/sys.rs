//! Seccomp's notifications, which have no safe wrapper.
#![allow(unsafe_code)]

use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};
use std::{io, mem};

use crate::sys::checked;

/// A `connect` that waits for its answer.
pub struct Call<'a> {
    listener: BorrowedFd<'a>,
    id: u64,
    pub thread: u32,
    pub descriptor: RawFd,
    pub address: u64,
    pub length: usize,
}

/// From now on each `connect` waits for whoever holds the result, and fails once nobody does. The
/// other filters have already dealt with foreign ABIs.
pub fn intercept_connect() -> io::Result<OwnedFd> {
    let step = |code: u32, k, jf| libc::sock_filter { code: code as u16, jt: 0, jf, k };
    let mut steps = [
        step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0),
        step(libc::BPF_JMP | libc::BPF_JEQ | libc::BPF_K, libc::SYS_connect as u32, 1),
        step(libc::BPF_RET, libc::SECCOMP_RET_USER_NOTIF, 0),
        step(libc::BPF_RET, libc::SECCOMP_RET_ALLOW, 0),
    ];
    let program = libc::sock_fprog { len: steps.len() as u16, filter: steps.as_mut_ptr() };
    let install = |flags: libc::c_ulong| {
        let flags = flags | libc::SECCOMP_FILTER_FLAG_NEW_LISTENER;
        // SAFETY: the kernel copies the program, whose steps outlive the call.
        checked(unsafe {
            libc::syscall(
                libc::SYS_seccomp,
                libc::SECCOMP_SET_MODE_FILTER,
                flags,
                &raw const program,
            )
        })
    };
    // From Linux 5.19, a signal need not restart a call that is already being made.
    let listener = install(libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV).or_else(|_| install(0))?;
    // SAFETY: the call returned a new descriptor, which nothing else owns.
    Ok(unsafe { OwnedFd::from_raw_fd(listener as RawFd) })
}

impl<'a> Call<'a> {
    pub fn next(listener: BorrowedFd<'a>) -> io::Result<Self> {
        // SAFETY: all zeroes is a valid `seccomp_notif`, and the request writes no more than one.
        let notice = unsafe {
            let mut notice: libc::seccomp_notif = mem::zeroed();
            let request = libc::SECCOMP_IOCTL_NOTIF_RECV;
            checked(libc::ioctl(listener.as_raw_fd(), request, &raw mut notice))?;
            notice
        };
        let [descriptor, address, length, ..] = notice.data.args;
        let (descriptor, length) = (descriptor as RawFd, length as u32 as usize);
        Ok(Self { listener, id: notice.id, thread: notice.pid, descriptor, address, length })
    }

    /// Fails if the caller is no longer waiting.
    pub fn check(&self) -> io::Result<()> {
        let request = libc::SECCOMP_IOCTL_NOTIF_ID_VALID;
        // SAFETY: the request reads one `u64`.
        checked(unsafe { libc::ioctl(self.listener.as_raw_fd(), request, &raw const self.id) })
            .map(drop)
    }

    pub fn answer(&self, outcome: io::Result<()>) {
        let errno = outcome.err().map_or(0, |error| error.raw_os_error().unwrap_or(libc::EACCES));
        let mut answer = libc::seccomp_notif_resp { id: self.id, val: 0, error: -errno, flags: 0 };
        let request = libc::SECCOMP_IOCTL_NOTIF_SEND;
        // SAFETY: the request reads one `seccomp_notif_resp`. It fails only if the caller has gone.
        unsafe { libc::ioctl(self.listener.as_raw_fd(), request, &raw mut answer) };
    }
}

/// Connects to an address of any family.
pub fn connect(socket: BorrowedFd<'_>, address: &[u8]) -> io::Result<()> {
    let length = address.len() as libc::socklen_t;
    // SAFETY: the kernel copies `length` bytes, and needs no alignment to do so.
    checked(unsafe { libc::connect(socket.as_raw_fd(), address.as_ptr().cast(), length) }).map(drop)
}
