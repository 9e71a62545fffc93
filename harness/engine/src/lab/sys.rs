//! The lab's system calls that have no safe wrapper. The lab's process has one thread throughout.
#![allow(unsafe_code)]

use std::ffi::CString;
use std::io;
use std::net::Ipv4Addr;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use rustix::net::{AddressFamily, SocketType, socket};
use rustix::process::Pid;
use rustix::thread::UnshareFlags;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Mount,
    /// The mount and all beneath it.
    Tree,
}

pub fn unshare(flags: UnshareFlags) -> io::Result<()> {
    // SAFETY: only the unsharing of descriptors is unsafe, and that is taken out.
    Ok(unsafe { rustix::thread::unshare_unsafe(flags - UnshareFlags::FILES) }?)
}

/// Runs `child` in a new process, which then exits.
pub fn fork(child: impl FnOnce() -> io::Result<()>) -> io::Result<Pid> {
    // SAFETY: with one thread, the child inherits no lock that is held.
    let pid = checked(unsafe { libc::fork() }.into())?;
    Pid::from_raw(pid as i32).map(Ok).unwrap_or_else(|| {
        let status = i32::from(child().is_err());
        // SAFETY: ends the process without running the parent's destructors.
        unsafe { libc::_exit(status) }
    })
}

pub fn before_exec(
    command: &mut Command,
    prepare: impl FnMut() -> io::Result<()> + Send + Sync + 'static,
) {
    // SAFETY: with one thread, any code may run between fork and exec.
    unsafe { command.pre_exec(prepare) };
}

/// Holds no descriptor, lets the kernel reap its orphans, and waits to be killed.
pub fn idle() -> ! {
    // SAFETY: ignoring a signal installs no handler.
    unsafe { libc::signal(libc::SIGCHLD, libc::SIG_IGN) };
    close_descriptors_from(0);
    loop {
        // SAFETY: takes no arguments.
        unsafe { libc::pause() };
    }
}

/// For a process that has opened nothing yet, or will never use what it opened.
pub fn close_descriptors_from(first: u32) {
    // SAFETY: by the rule above, no owner of these descriptors uses them again.
    unsafe { libc::syscall(libc::SYS_close_range, first, u32::MAX, 0) };
}

pub fn set_read_only(path: &Path, extent: Extent, on: bool) -> io::Result<()> {
    let path = CString::new(path.as_os_str().as_bytes())?;
    let (attr_set, attr_clr) =
        if on { (libc::MOUNT_ATTR_RDONLY, 0) } else { (0, libc::MOUNT_ATTR_RDONLY) };
    let change = libc::mount_attr { attr_set, attr_clr, propagation: 0, userns_fd: 0 };
    let flags = if extent == Extent::Tree { libc::AT_RECURSIVE } else { 0 };
    let size = size_of_val(&change);
    // SAFETY: both pointers outlive the call, and the size is that of the structure.
    let result = unsafe {
        libc::syscall(libc::SYS_mount_setattr, libc::AT_FDCWD, path.as_ptr(), flags, &change, size)
    };
    checked(result).map(drop)
}

/// Brings `lo` up, and gives it a further address.
pub fn raise_loopback(address: Ipv4Addr, mask: Ipv4Addr) -> io::Result<()> {
    let handle = socket(AddressFamily::INET, SocketType::DGRAM, None)?;
    let configure = |name: &str, call, value: &dyn Fn(&mut libc::ifreq)| {
        // SAFETY: all zeros is a valid request, with an empty name.
        let mut request: libc::ifreq = unsafe { std::mem::zeroed() };
        request.ifr_name.iter_mut().zip(name.bytes()).for_each(|(to, byte)| *to = byte as _);
        value(&mut request);
        // SAFETY: each of the calls below reads one `ifreq`.
        checked(unsafe { libc::ioctl(handle.as_raw_fd(), call as _, &request) }.into())
    };
    configure("lo", libc::SIOCSIFFLAGS, &|it| it.ifr_ifru.ifru_flags = libc::IFF_UP as _)?;
    for (call, address) in [(libc::SIOCSIFADDR, address), (libc::SIOCSIFNETMASK, mask)] {
        let mut value = libc::sockaddr { sa_family: libc::AF_INET as _, sa_data: [0; 14] };
        // The address follows the two bytes of the port.
        value
            .sa_data
            .iter_mut()
            .skip(2)
            .zip(address.octets())
            .for_each(|(to, byte)| *to = byte as _);
        configure("lo:0", call, &|it| it.ifr_ifru.ifru_addr = value)?;
    }
    Ok(())
}

fn checked(result: libc::c_long) -> io::Result<libc::c_long> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}
