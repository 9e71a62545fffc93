//! Single operations through io_uring, which a filter on system calls does not see.
#![allow(unsafe_code)]

use std::ffi::CString;
use std::io;
use std::net::SocketAddrV4;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use io_uring::types::Fd;
use io_uring::{IoUring, opcode, squeue};
use rustix::fs::OFlags;
use rustix::net::addr::SocketAddrArg;

pub fn set_up() -> io::Result<IoUring> {
    IoUring::new(2)
}

pub fn open(path: &Path, flags: OFlags) -> io::Result<OwnedFd> {
    let path = CString::new(path.as_os_str().as_bytes())?;
    let entry = opcode::OpenAt::new(Fd(libc::AT_FDCWD), path.as_ptr()).flags(flags.bits() as i32);
    // SAFETY: the path outlives the operation, which gives a new descriptor.
    unsafe { Ok(OwnedFd::from_raw_fd(perform(&entry.build())?)) }
}

pub fn connect(address: SocketAddrV4) -> io::Result<OwnedFd> {
    let make = opcode::Socket::new(libc::AF_INET, libc::SOCK_STREAM, 0).build();
    // SAFETY: the operation points at no memory, and gives a new descriptor.
    let socket = unsafe { OwnedFd::from_raw_fd(perform(&make)?) };
    let address = address.as_any();
    let connect =
        opcode::Connect::new(Fd(socket.as_raw_fd()), address.as_ptr().cast(), address.addr_len());
    // SAFETY: the address outlives the operation.
    unsafe { perform(&connect.build()) }.map(|_| socket)
}

/// # Safety
///
/// All that the entry points at must stay valid until this returns.
unsafe fn perform(entry: &squeue::Entry) -> io::Result<i32> {
    let mut uring = set_up()?;
    // SAFETY: by the caller's promise, since the operation is waited for below.
    unsafe { uring.submission().push(entry) }.map_err(io::Error::other)?;
    uring.submit_and_wait(1)?;
    match uring.completion().next().map(|done| done.result()) {
        Some(result @ 0..) => Ok(result),
        other => Err(io::Error::from_raw_os_error(other.map_or(libc::EIO, |code| -code))),
    }
}
