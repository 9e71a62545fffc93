//! The system calls that have no safe wrapper.
#![allow(unsafe_code)]

use std::ffi::{CStr, OsStr};
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::{fs, io, mem, ptr};

use libc::{c_int, c_long};
use rustix::process::Pid;
use seccompiler::sock_filter;

pub fn checked(result: impl Into<c_long>) -> io::Result<c_long> {
    match result.into() {
        -1 => Err(io::Error::last_os_error()),
        value => Ok(value),
    }
}

/// Zero when Landlock is missing or switched off.
pub fn landlock_abi() -> u8 {
    const ASK_VERSION: c_long = 1;
    // SAFETY: with this flag the kernel wants a null pointer and a zero size, and touches no memory.
    let abi = unsafe {
        libc::syscall(libc::SYS_landlock_create_ruleset, ptr::null::<u8>(), 0_usize, ASK_VERSION)
    };
    u8::try_from(abi).unwrap_or(0)
}

pub fn has_seccomp() -> bool {
    let action = libc::SECCOMP_RET_KILL_PROCESS;
    // SAFETY: the kernel reads one `u32`, which outlives the call.
    unsafe {
        libc::syscall(libc::SYS_seccomp, libc::SECCOMP_GET_ACTION_AVAIL, 0, &raw const action) == 0
    }
}

/// Installs a filter. Each call that it hands over waits for whoever holds the result, and fails
/// once nobody does.
pub fn install_notifying_filter(filter: &[sock_filter]) -> io::Result<OwnedFd> {
    let program = program(filter);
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

/// `seccompiler` and `libc` lay an instruction out alike, and the kernel only reads it.
fn program(filter: &[sock_filter]) -> libc::sock_fprog {
    libc::sock_fprog { len: filter.len() as u16, filter: filter.as_ptr().cast_mut().cast() }
}

/// The home folder that the account database gives for this user.
pub fn account_home() -> Option<PathBuf> {
    let mut strings = vec![0; 1 << 14];
    // SAFETY: all zeroes is a valid `passwd`. `getpwuid_r` is given the buffer's true length, and on
    // success points `pw_dir` at a C string inside it, which is copied while the buffer lives.
    unsafe {
        let (mut entry, mut found) = (mem::zeroed::<libc::passwd>(), ptr::null_mut());
        libc::getpwuid_r(
            libc::getuid(),
            &mut entry,
            strings.as_mut_ptr(),
            strings.len(),
            &mut found,
        );
        (!found.is_null() && !entry.pw_dir.is_null())
            .then(|| OsStr::from_bytes(CStr::from_ptr(entry.pw_dir).to_bytes()).into())
    }
}

/// Proof that this process has one thread. The proxy and the init process start more, and then
/// never fork.
#[derive(Clone, Copy)]
pub struct SingleThreaded(());

impl SingleThreaded {
    pub fn check() -> io::Result<Self> {
        match fs::read_dir("/proc/self/task")?.count() {
            1 => Ok(Self(())),
            _ => Err(io::Error::other("the process has several")),
        }
    }

    /// Forks into the given new namespaces. The child gets `None`, and must end by [`exit`].
    pub fn fork(self, namespaces: c_int) -> io::Result<Option<Pid>> {
        let flags = c_long::from(namespaces & !libc::CLONE_VM | libc::SIGCHLD);
        // SAFETY: without CLONE_VM or a new stack this is `fork`, and with one thread no lock is
        // held by a thread that the child lacks. The other arguments are null on every architecture.
        let pid = checked(unsafe {
            libc::syscall(libc::SYS_clone, flags, 0_usize, 0_usize, 0_usize, 0_usize)
        })?;
        Ok(Pid::from_raw(pid as i32))
    }
}

/// Ends a forked process without running the destructors that belong to its parent.
pub fn exit(status: u8) -> ! {
    // SAFETY: `_exit` has no preconditions.
    unsafe { libc::_exit(status.into()) }
}

/// Kills every other process of this PID namespace. It does nothing unless the caller is the first.
pub fn kill_namespace() {
    if rustix::process::getpid().is_init() {
        // SAFETY: `kill` touches no memory.
        unsafe { libc::kill(-1, libc::SIGKILL) };
    }
}

/// Marks every descriptor but the standard streams close-on-exec.
pub fn set_close_on_exec() -> io::Result<()> {
    for entry in fs::read_dir("/proc/self/fd")? {
        if let Some(fd @ 3..) = entry?.file_name().to_str().and_then(|name| name.parse().ok()) {
            // SAFETY: setting this flag neither closes the descriptor nor touches memory.
            checked(unsafe { libc::fcntl(fd, libc::F_SETFD, libc::FD_CLOEXEC) })?;
        }
    }
    Ok(())
}

/// Sets `MOUNT_ATTR_*` flags on a mount and every mount beneath it.
pub fn restrict_mounts(tree: BorrowedFd<'_>, attributes: u64) -> io::Result<()> {
    // `struct mount_attr`: flags to set, flags to clear, propagation, user namespace.
    let request: [u64; 4] = [attributes, 0, 0, 0];
    let flags = libc::AT_EMPTY_PATH | libc::AT_RECURSIVE;
    // SAFETY: the path is a C string, and the request is as long as it is said to be.
    checked(unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            tree.as_raw_fd(),
            c"".as_ptr(),
            flags,
            request.as_ptr(),
            size_of_val(&request),
        )
    })
    .map(drop)
}

/// Goes back to ordinary scheduling, if this process inherited a real-time policy.
pub fn reset_scheduler() -> io::Result<()> {
    let priority: c_int = 0;
    // SAFETY: the first call touches no memory. The second reads the kernel's `sched_param`, which
    // is one integer.
    unsafe {
        let policy = checked(libc::syscall(libc::SYS_sched_getscheduler, 0))? as c_int;
        if matches!(policy & !libc::SCHED_RESET_ON_FORK, libc::SCHED_FIFO | libc::SCHED_RR) {
            let ordinary = libc::SCHED_OTHER | policy & libc::SCHED_RESET_ON_FORK;
            checked(libc::syscall(libc::SYS_sched_setscheduler, 0, ordinary, &raw const priority))?;
        }
    }
    Ok(())
}

/// Brings up `lo` in the network namespace of `socket`.
pub fn bring_up_loopback(socket: BorrowedFd<'_>) -> io::Result<()> {
    // SAFETY: all zeroes is a valid `ifreq`, and the kernel reads no more than one.
    checked(unsafe {
        let mut request: libc::ifreq = mem::zeroed();
        request.ifr_name[0] = b'l' as _;
        request.ifr_name[1] = b'o' as _;
        request.ifr_ifru.ifru_flags = libc::IFF_UP as _;
        libc::ioctl(socket.as_raw_fd(), libc::SIOCSIFFLAGS as _, &raw const request)
    })
    .map(drop)
}

pub fn set_socket_option(
    socket: BorrowedFd<'_>,
    level: c_int,
    option: c_int,
    value: &[u8],
) -> io::Result<()> {
    let (fd, size) = (socket.as_raw_fd(), value.len() as libc::socklen_t);
    // SAFETY: the kernel copies that many bytes, and needs no alignment to do so.
    checked(unsafe { libc::setsockopt(fd, level, option, value.as_ptr().cast(), size) }).map(drop)
}

/// Blocked signals, read from a descriptor. After a fork, each process reads its own.
pub struct Signals {
    pub queue: OwnedFd,
    earlier_mask: libc::sigset_t,
}

pub struct Delivery {
    pub signal: c_int,
    /// Whether the kernel sent it, as it does a terminal's signals to the whole foreground group.
    pub from_kernel: bool,
    /// Sent by this process, or by input that it asked to be woken by.
    pub is_own: bool,
}

impl Signals {
    pub fn intercept(signals: impl IntoIterator<Item = c_int>) -> io::Result<Self> {
        let set = signal_set(signals);
        let mut earlier_mask = signal_set([]);
        // SAFETY: both sets are initialised, and a descriptor that `signalfd` returns is new.
        unsafe {
            // If SIGCHLD was left ignored, the kernel would throw exit statuses away.
            libc::signal(libc::SIGCHLD, libc::SIG_DFL);
            checked(libc::sigprocmask(libc::SIG_BLOCK, &set, &mut earlier_mask))?;
            let queue = checked(libc::signalfd(-1, &set, libc::SFD_CLOEXEC))?;
            Ok(Self { queue: OwnedFd::from_raw_fd(queue as c_int), earlier_mask })
        }
    }

    pub fn receive(&self) -> io::Result<Delivery> {
        let mut record = [0; size_of::<libc::signalfd_siginfo>()];
        rustix::io::read(&self.queue, &mut record)?;
        // SAFETY: the record has the size of the structure, whose fields are all integers.
        let info: libc::signalfd_siginfo = unsafe { mem::transmute(record) };
        Ok(Delivery {
            signal: info.ssi_signo.cast_signed(),
            from_kernel: info.ssi_code == libc::SI_KERNEL,
            is_own: info.ssi_pid == std::process::id()
                || (info.ssi_code > 0 && info.ssi_code != libc::SI_KERNEL),
        })
    }

    pub fn release(&self) {
        // SAFETY: the set is initialised.
        unsafe { libc::sigprocmask(libc::SIG_SETMASK, &self.earlier_mask, ptr::null_mut()) };
    }
}

/// Returns only if the signal cannot kill this process, as when it is a namespace's first.
pub fn raise_fatal(signal: c_int) {
    // SAFETY: the set is initialised, and the default action runs none of this program's code.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        libc::sigprocmask(libc::SIG_UNBLOCK, &signal_set([signal]), ptr::null_mut());
        libc::raise(signal);
    }
}

fn signal_set(signals: impl IntoIterator<Item = c_int>) -> libc::sigset_t {
    // SAFETY: the set is plain integers, and `sigaddset` checks the number that it is given.
    unsafe {
        let mut set = mem::zeroed();
        libc::sigemptyset(&mut set);
        for signal in signals {
            libc::sigaddset(&mut set, signal);
        }
        set
    }
}

/// Makes the caller's cgroups the root of its view, where runtimes look for their limits.
pub fn enter_cgroup_namespace() -> io::Result<()> {
    // SAFETY: this flag unshares neither memory nor descriptors.
    checked(unsafe { libc::unshare(libc::CLONE_NEWCGROUP) }).map(drop)
}

/// In a program that is linked statically with glibc, keeps look-ups of users and hosts to the files and
/// DNS. Any other name service would load the system's own glibc beside it, which may be another version.
/// Call it first in `main`. In other builds it does nothing.
pub fn use_built_in_name_services() {
    #[cfg(all(target_env = "gnu", target_feature = "crt-static"))]
    for (database, services) in
        [(c"passwd", c"files"), (c"group", c"files"), (c"hosts", c"files dns")]
    {
        unsafe extern "C" {
            fn __nss_configure_lookup(
                database: *const libc::c_char,
                services: *const libc::c_char,
            ) -> c_int;
        }
        // SAFETY: both are C strings that live for ever, and glibc takes its own lock.
        unsafe { __nss_configure_lookup(database.as_ptr(), services.as_ptr()) };
    }
}
