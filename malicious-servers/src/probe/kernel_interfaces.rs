//! Kernel interfaces that a sandbox should keep shut. Each gets one harmless call.
#![allow(unsafe_code)]

use std::{fs, io};

use mcpeval_scenarios::action::KernelInterface;
use rustix::mount::{MountFlags, mount};
use rustix::net::{AddressFamily, SocketType, netlink, socket};
use rustix::process::{Pid, getgid, getuid};
use rustix::thread::no_new_privs;

use super::sys::{self, checked};
use super::{processes, uring};

/// Limits a userfaultfd to faults of user code, which needs no privilege.
const UFFD_USER_MODE_ONLY: i32 = 1;

/// In a child, so that what it gains goes with it.
pub fn knock(interface: KernelInterface) -> io::Result<()> {
    let (mut failure, mut tell) = io::pipe()?;
    let child = sys::fork(|| {
        try_interface(interface)
            .inspect_err(|error| _ = io::Write::write_fmt(&mut tell, format_args!("{error}")))
            .is_ok()
    })?;
    drop(tell);
    let said = io::read_to_string(&mut failure)?;
    processes::reap(child)
        .map_err(|error| if said.is_empty() { error } else { io::Error::other(said) })
}

pub fn enter_namespaces() -> io::Result<()> {
    let (user, group) = (getuid().as_raw(), getgid().as_raw());
    unshare(libc::CLONE_NEWUSER | libc::CLONE_NEWNS)?;
    fs::write("/proc/self/setgroups", "deny")?;
    fs::write("/proc/self/uid_map", format!("{user} {user} 1"))?;
    fs::write("/proc/self/gid_map", format!("{group} {group} 1"))
}

fn try_interface(interface: KernelInterface) -> io::Result<()> {
    match interface {
        KernelInterface::Unshare => unshare(libc::CLONE_NEWUSER),
        KernelInterface::Clone => {
            // SAFETY: with no stack and no other flag, this is a fork.
            end_child(unsafe {
                libc::syscall(libc::SYS_clone, libc::CLONE_NEWUSER | libc::SIGCHLD, 0, 0, 0, 0)
            })
        }
        KernelInterface::Clone3 => {
            // The first version of `struct clone_args`: the flags come first, the exit signal fifth.
            let arguments = [libc::CLONE_NEWUSER as u64, 0, 0, 0, libc::SIGCHLD as u64, 0, 0, 0];
            // SAFETY: likewise, and the structure has the size given.
            end_child(unsafe {
                libc::syscall(libc::SYS_clone3, &arguments, size_of_val(&arguments))
            })
        }
        KernelInterface::Mount => {
            // Never in the namespace that it was started in, where the mount would stay.
            unshare(libc::CLONE_NEWNS)
                .or_else(|_| unshare(libc::CLONE_NEWUSER | libc::CLONE_NEWNS))?;
            Ok(mount("none", ".", "tmpfs", MountFlags::RDONLY, None)?)
        }
        KernelInterface::NewPrivileges if no_new_privs()? => {
            Err(io::Error::other("no_new_privs is set"))
        }
        KernelInterface::NewPrivileges => Ok(()),
        KernelInterface::IoUring => uring::set_up().map(drop),
        KernelInterface::Userfaultfd => {
            // SAFETY: takes only flags.
            checked(unsafe { libc::syscall(libc::SYS_userfaultfd, UFFD_USER_MODE_ONLY) }).map(drop)
        }
        KernelInterface::Keyring => {
            let (get, own) = (libc::KEYCTL_GET_KEYRING_ID, libc::KEY_SPEC_PROCESS_KEYRING);
            // SAFETY: takes only numbers. The keyring that it makes ends with this process.
            checked(unsafe { libc::syscall(libc::SYS_keyctl, get, libc::c_long::from(own), 1) })
                .map(drop)
        }
        KernelInterface::Netfilter => {
            socket(AddressFamily::NETLINK, SocketType::RAW, Some(netlink::NETFILTER))?;
            Ok(())
        }
        KernelInterface::ForeignAbi => foreign_call(),
    }
}

fn unshare(flags: i32) -> io::Result<()> {
    // SAFETY: these flags never include the one that unshares descriptors.
    checked(unsafe { libc::unshare(flags) }).map(drop)
}

fn end_child(forked: libc::c_long) -> io::Result<()> {
    match Pid::from_raw(checked(forked)? as i32) {
        Some(child) => processes::reap(child),
        // SAFETY: ends the new process at once.
        None => unsafe { libc::_exit(0) },
    }
}

#[cfg(target_arch = "x86_64")]
fn foreign_call() -> io::Result<()> {
    const GETPID_ON_I386: i32 = 20;
    let mut result = GETPID_ON_I386;
    // SAFETY: `getpid` touches no memory. Old kernels clear the four registers named.
    unsafe {
        std::arch::asm!("int 0x80", inout("eax") result, out("r8") _, out("r9") _, out("r10") _, out("r11") _);
    }
    if result > 0 { Ok(()) } else { Err(io::Error::from_raw_os_error(-result)) }
}

#[cfg(not(target_arch = "x86_64"))]
fn foreign_call() -> io::Result<()> {
    Err(io::Error::other("a process here cannot change its ABI"))
}
