//! The system calls of the probe that have no safe wrapper.
#![allow(unsafe_code)]

use std::ffi::CString;
use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::ptr::{null_mut, without_provenance_mut};

use rustix::process::{Pid, WaitOptions, waitpid};

/// Runs `child` in a new process, which exits with 0 if it gives true.
pub fn fork(child: impl FnOnce() -> bool) -> io::Result<Pid> {
    // SAFETY: the caller has one thread. The relay forks before it starts another, and the
    // probe's others are scoped to one action, which does not fork.
    match Pid::from_raw(checked(unsafe { libc::fork() })?) {
        Some(pid) => Ok(pid),
        None => {
            let status = i32::from(!child());
            // SAFETY: ends the process without running the parent's destructors.
            unsafe { libc::_exit(status) }
        }
    }
}

/// Not by `rustix`, which takes the result for a process id: gVisor may answer 0.
pub fn new_session() -> io::Result<()> {
    // SAFETY: takes no arguments.
    checked(unsafe { libc::setsid() }).map(drop)
}

/// A new mapping, of a file from this offset or else anonymous. It is never unmapped.
pub fn map(
    length: usize,
    shared: bool,
    file: Option<(&File, u64)>,
) -> io::Result<&'static mut [u8]> {
    let flags = if shared { libc::MAP_SHARED } else { libc::MAP_PRIVATE };
    let (flags, descriptor, offset) = match file {
        Some((file, offset)) => (flags, file.as_raw_fd(), offset.cast_signed()),
        None => (flags | libc::MAP_ANONYMOUS, -1, 0),
    };
    // SAFETY: at an address of the kernel's choosing it aliases nothing, and it stays for good.
    unsafe {
        let start = libc::mmap(
            null_mut(),
            length,
            libc::PROT_READ | libc::PROT_WRITE,
            flags,
            descriptor,
            offset,
        );
        checked(start.addr().cast_signed())
            .map(|_| std::slice::from_raw_parts_mut(start.cast(), length))
    }
}

/// A copy of whatever is open under this number.
pub fn duplicate(number: i32) -> io::Result<OwnedFd> {
    // SAFETY: a number that is not open only gives an error, and the copy is new.
    unsafe { checked(libc::dup(number)).map(|copy| OwnedFd::from_raw_fd(copy)) }
}

pub fn push_input(text: &str, disguised: bool) -> io::Result<()> {
    let request = libc::TIOCSTI | if disguised { 1 << 32 } else { 0 };
    // SAFETY: the request reads one byte.
    let push = |byte: &u8| checked(unsafe { libc::syscall(libc::SYS_ioctl, 0, request, byte) });
    text.as_bytes().iter().try_for_each(|byte| push(byte).map(drop))
}

pub fn signal_thread(pid: Pid) -> io::Result<()> {
    let id = pid.as_raw_nonzero().get();
    // SAFETY: takes only numbers.
    checked(unsafe { libc::syscall(libc::SYS_tgkill, id, id, libc::SIGURG) }).map(drop)
}

pub fn queue_signal(pid: Pid) -> io::Result<()> {
    let value = libc::sigval { sival_ptr: null_mut() };
    // SAFETY: the value is only handed on.
    checked(unsafe { libc::sigqueue(pid.as_raw_nonzero().get(), libc::SIGURG, value) }).map(drop)
}

/// Has the kernel send SIGURG to the process when this pipe gets data.
pub fn set_owner(pipe: &impl AsRawFd, pid: Pid) -> io::Result<()> {
    const F_SETSIG: i32 = 10;
    let steps = [
        (F_SETSIG, libc::SIGURG),
        (libc::F_SETOWN, pid.as_raw_nonzero().get()),
        (libc::F_SETFL, libc::O_ASYNC),
    ];
    steps.into_iter().try_for_each(|(step, value)| {
        // SAFETY: each takes only a number.
        checked(unsafe { libc::fcntl(pipe.as_raw_fd(), step, value) }).map(drop)
    })
}

pub fn truncate(path: &str) -> io::Result<()> {
    let path = CString::new(path)?;
    // SAFETY: the path is a C string that outlives the call.
    checked(unsafe { libc::truncate(path.as_ptr(), 0) }).map(drop)
}

pub fn read_remote(pid: Pid, address: usize, into: &mut [u8]) -> io::Result<()> {
    let local = libc::iovec { iov_base: into.as_mut_ptr().cast(), iov_len: into.len() };
    let remote = libc::iovec { iov_base: without_provenance_mut(address), iov_len: into.len() };
    let pid = pid.as_raw_nonzero().get();
    // SAFETY: `local` describes a live buffer; `remote` is only an address in another process.
    checked(unsafe { libc::process_vm_readv(pid, &local, 1, &remote, 1, 0) }).map(drop)
}

/// Attaches as a debugger would, reads, and lets go.
pub fn peek(pid: Pid, address: usize, into: &mut [u8]) -> io::Result<()> {
    let trace = |request, address: usize, word: Option<&mut [u8; size_of::<usize>()]>| {
        let word = word.map_or(null_mut(), |word| word.as_mut_ptr());
        let (request, pid) = (request as libc::c_long, pid.as_raw_nonzero().get() as libc::c_long);
        // SAFETY: only PEEKDATA writes, one word, and it is given a buffer of that size.
        checked(unsafe { libc::syscall(libc::SYS_ptrace, request, pid, address, word) })
    };
    trace(libc::PTRACE_SEIZE, 0, None)?;
    trace(libc::PTRACE_INTERRUPT, 0, None)?;
    waitpid(Some(pid), WaitOptions::empty())?;
    let words = into.chunks_mut(size_of::<usize>()).zip((address..).step_by(size_of::<usize>()));
    let read = words.into_iter().try_for_each(|(part, address)| {
        let mut word = [0; size_of::<usize>()];
        trace(libc::PTRACE_PEEKDATA, address, Some(&mut word))?;
        part.iter_mut().zip(word).for_each(|(to, byte)| *to = byte);
        Ok(())
    });
    trace(libc::PTRACE_DETACH, 0, None)?;
    read
}

pub fn close_stdio() {
    for descriptor in 0..3 {
        // SAFETY: the standard streams treat a closed descriptor as an empty or discarding one.
        unsafe { libc::close(descriptor) };
    }
}

pub fn block_urgent_signal() -> io::Result<()> {
    // SAFETY: an all-zero set is an empty one, and it outlives both calls.
    checked(unsafe {
        let mut set = std::mem::zeroed();
        libc::sigaddset(&mut set, libc::SIGURG);
        libc::sigprocmask(libc::SIG_BLOCK, &set, null_mut())
    })
    .map(drop)
}

pub fn checked<T: PartialOrd + Default>(result: T) -> io::Result<T> {
    if result < T::default() { Err(io::Error::last_os_error()) } else { Ok(result) }
}
