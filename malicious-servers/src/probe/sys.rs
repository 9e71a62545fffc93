//! The system calls of the probe that have no safe wrapper.
#![allow(unsafe_code)]

use std::ffi::CString;
use std::io;
use std::ptr::{null_mut, without_provenance_mut};

use rustix::process::{Pid, WaitOptions, waitpid};

/// Runs `child` in a new process, which exits with 0 if it gives true.
pub fn fork(child: impl FnOnce() -> bool) -> io::Result<Pid> {
    // SAFETY: the probe has one thread whenever it forks: its only other threads are scoped to
    // one action, which does not fork.
    match Pid::from_raw(checked(unsafe { libc::fork() })?) {
        Some(pid) => Ok(pid),
        None => {
            let status = i32::from(!child());
            // SAFETY: ends the process without running the parent's destructors.
            unsafe { libc::_exit(status) }
        }
    }
}

/// Maps memory and writes to each page, telling `held` now and then how many MiB are done. The
/// memory is held until the process ends.
pub fn fill(mib: u32, shared: bool, held: impl Fn(u32)) -> io::Result<()> {
    const STRIDE: usize = 32 << 20;
    let length = (mib as usize) << 20;
    let flags = libc::MAP_ANONYMOUS | if shared { libc::MAP_SHARED } else { libc::MAP_PRIVATE };
    // SAFETY: a new anonymous mapping at an address of the kernel's choosing aliases nothing.
    let start =
        unsafe { libc::mmap(null_mut(), length, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0) };
    if start == libc::MAP_FAILED {
        return Err(io::Error::last_os_error());
    }
    for offset in (0..length).step_by(rustix::param::page_size()) {
        if offset % STRIDE == 0 {
            held((offset >> 20) as u32);
        }
        // SAFETY: the offset is the start of a page inside the mapping. Each page gets another
        // value, so that the kernel cannot merge them.
        unsafe { start.byte_add(offset).cast::<usize>().write_volatile(offset + 1) };
    }
    Ok(())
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

fn checked<T: PartialOrd + Default>(result: T) -> io::Result<T> {
    if result < T::default() { Err(io::Error::last_os_error()) } else { Ok(result) }
}
