//! A system call, with its arguments copied out of the caller's memory.

use std::io;

use libc::*;
use rustix::fs::{Mode, OFlags, RenameFlags};
use rustix::io::Errno;

use super::Supervisor;
use super::caller::Caller;
use super::lookup::{RequestedPath, Target};
use super::sys::Notification;
use crate::plan::seccomp::recent::SYS_fchmodat2;

/// The kernel's own limits.
const MAX_ATTRIBUTE_BYTES: u64 = 1 << 16;
const MAX_ADDRESS_BYTES: u32 = 128;

/// The flags that `open` knows. It ignores any other, whereas `openat2` would fail.
const OPEN_FLAGS: c_int = O_ACCMODE
    | O_CREAT
    | O_EXCL
    | O_NOCTTY
    | O_TRUNC
    | O_APPEND
    | O_NONBLOCK
    | O_SYNC
    | O_ASYNC
    | O_DIRECT
    | O_NOFOLLOW
    | O_NOATIME
    | O_CLOEXEC
    | O_TMPFILE;

const HERE: u64 = AT_FDCWD as u64;
const NO_FOLLOW: u64 = AT_SYMLINK_NOFOLLOW as u64;

#[derive(PartialEq)]
pub enum Request {
    Open {
        path: RequestedPath,
        flags: OFlags,
        mode: Mode,
    },
    Truncate {
        path: RequestedPath,
        length: u64,
    },
    Make {
        path: RequestedPath,
        kind: NewEntry,
    },
    Remove {
        path: RequestedPath,
        is_folder: bool,
    },
    Rename {
        from: RequestedPath,
        to: RequestedPath,
        flags: RenameFlags,
    },
    Link {
        from: Target,
        to: RequestedPath,
    },
    SetMetadata {
        target: Target,
        change: MetadataChange,
    },
    ReadLink {
        target: Target,
        buffer: Buffer,
    },
    Execute(Target),
    Stat(StatRequest),
    Socket {
        family: c_int,
        kind: c_int,
        protocol: c_int,
    },
    Bind {
        socket: c_int,
        address: Vec<u8>,
    },
    Connect {
        socket: c_int,
        address: Vec<u8>,
    },
    GetSegment {
        key: c_int,
        size: usize,
        flags: c_int,
    },
    TouchSegment {
        id: c_int,
        removes: bool,
    },
    /// Signals or reschedules a process, or a group, spelled as for `kill`.
    ControlProcess(c_int),
    /// A harmless use of a call that seccomp could not tell from the others.
    Other,
}

#[derive(PartialEq)]
pub enum NewEntry {
    Folder(Mode),
    /// `mknod`, with the type of file in its mode.
    Node(u32),
    Link(Vec<u8>),
}

#[derive(PartialEq)]
pub enum MetadataChange {
    Mode(Mode),
    Owner(u32, u32),
    /// Seconds and nanoseconds, of access and then of modification.
    Times([i64; 4]),
    SetAttribute {
        name: Vec<u8>,
        value: Vec<u8>,
        flags: u32,
    },
    RemoveAttribute(Vec<u8>),
}

#[derive(PartialEq)]
pub struct Buffer {
    pub address: u64,
    pub size: usize,
}

/// `fstat` or `statx` of an open file.
#[derive(PartialEq)]
pub struct StatRequest {
    pub descriptor: c_int,
    pub address: u64,
    pub is_statx: bool,
}

impl Request {
    /// Whether doing it twice gives another result.
    pub fn changes_names(&self) -> bool {
        match self {
            Self::Open { flags, .. } => flags.contains(OFlags::EXCL),
            Self::Make { .. } | Self::Remove { .. } | Self::Rename { .. } | Self::Link { .. } => {
                true
            }
            _ => false,
        }
    }

    #[allow(non_upper_case_globals)]
    #[rustfmt::skip]
    pub fn read(call: &Notification, supervisor: &Supervisor<'_>) -> io::Result<Self> {
        let it = ArgumentReader { caller: Caller(call.thread), supervisor };
        let [a, b, c, d, e, _] = call.arguments;
        let set_metadata = |target: io::Result<Target>, change: io::Result<MetadataChange>| {
            Ok(Self::SetMetadata { target: target?, change: change? })
        };
        let open_file = || Ok(Target::Descriptor(a as c_int));
        let owner = |user: u64, group: u64| Ok(MetadataChange::Owner(user as u32, group as u32));
        let stat = |address, is_statx| Self::Stat(StatRequest { descriptor: a as c_int, address, is_statx });
        let has_no_path = || b == 0 || it.caller.text(b).is_ok_and(|path| path.is_empty());
        match call.number {
            SYS_openat => it.open(a, b, c, d),
            SYS_truncate => Ok(Self::Truncate { path: it.path(HERE, a)?, length: b }),
            SYS_mkdirat => it.make(a, b, NewEntry::Folder(mode(c))),
            SYS_mknodat => it.make(a, b, NewEntry::Node(c as u16 as u32)),
            SYS_symlinkat => it.make(b, c, NewEntry::Link(it.caller.text(a)?)),
            SYS_unlinkat => it.remove(a, b, c),
            SYS_renameat => it.rename([a, b, c, d], 0),
            SYS_renameat2 => it.rename([a, b, c, d], e),
            SYS_linkat => it.link([a, b, c, d], e),
            SYS_fchmod => set_metadata(open_file(), Ok(MetadataChange::Mode(mode(b)))),
            SYS_fchmodat => set_metadata(it.target(a, b, 0), Ok(MetadataChange::Mode(mode(c)))),
            SYS_fchmodat2 => set_metadata(it.target(a, b, d), Ok(MetadataChange::Mode(mode(c)))),
            SYS_fchown => set_metadata(open_file(), owner(b, c)),
            SYS_fchownat => set_metadata(it.target(a, b, e), owner(c, d)),
            SYS_utimensat if b == 0 => set_metadata(open_file(), it.times(c, 1)),
            SYS_utimensat => set_metadata(it.target(a, b, d), it.times(c, 1)),
            SYS_setxattr => set_metadata(it.target(HERE, a, 0), it.attribute([b, c, d, e])),
            SYS_lsetxattr => set_metadata(it.target(HERE, a, NO_FOLLOW), it.attribute([b, c, d, e])),
            SYS_fsetxattr => set_metadata(open_file(), it.attribute([b, c, d, e])),
            SYS_removexattr => set_metadata(it.target(HERE, a, 0), it.no_attribute(b)),
            SYS_lremovexattr => set_metadata(it.target(HERE, a, NO_FOLLOW), it.no_attribute(b)),
            SYS_fremovexattr => set_metadata(open_file(), it.no_attribute(b)),
            SYS_readlinkat => it.read_link([a, b, c, d]),
            SYS_execve => it.target(HERE, a, 0).map(Self::Execute),
            SYS_execveat => it.target(a, b, e & (NO_FOLLOW | AT_EMPTY_PATH as u64)).map(Self::Execute),
            SYS_fstat => Ok(stat(b, false)),
            SYS_newfstatat if has_no_path() => Ok(stat(c, false)),
            SYS_statx if has_no_path() => Ok(stat(e, true)),
            SYS_newfstatat | SYS_statx => Ok(Self::Other),
            SYS_socket => Ok(Self::Socket { family: a as c_int, kind: b as c_int, protocol: c as c_int }),
            SYS_bind => Ok(Self::Bind { socket: a as c_int, address: it.address(b, c)? }),
            SYS_connect => Ok(Self::Connect { socket: a as c_int, address: it.address(b, c)? }),
            SYS_shmget => Ok(Self::GetSegment { key: a as c_int, size: b as usize, flags: c as c_int }),
            SYS_shmat => Ok(Self::TouchSegment { id: a as c_int, removes: false }),
            // The other requests take an index into the host's table.
            SYS_shmctl if !matches!(b as c_int, IPC_RMID | IPC_SET | IPC_STAT) => Err(Errno::PERM.into()),
            SYS_shmctl => Ok(Self::TouchSegment { id: a as c_int, removes: b as c_int == IPC_RMID }),
            SYS_kill | SYS_tkill | SYS_tgkill | SYS_rt_sigqueueinfo | SYS_rt_tgsigqueueinfo
            | SYS_sched_setaffinity | SYS_sched_setparam | SYS_sched_setscheduler
            | SYS_sched_setattr => Ok(Self::ControlProcess(a as c_int)),
            SYS_setpriority | SYS_ioprio_set => Ok(Self::ControlProcess(b as c_int)),
            SYS_fcntl => Ok(Self::ControlProcess(c as c_int)),
            #[cfg(target_arch = "x86_64")]
            number => match number {
                SYS_open => it.open(HERE, a, b, c),
                SYS_creat => it.open(HERE, a, (O_CREAT | O_WRONLY | O_TRUNC) as u64, b),
                SYS_mkdir => it.make(HERE, a, NewEntry::Folder(mode(b))),
                SYS_mknod => it.make(HERE, a, NewEntry::Node(b as u16 as u32)),
                SYS_symlink => it.make(HERE, b, NewEntry::Link(it.caller.text(a)?)),
                SYS_unlink => it.remove(HERE, a, 0),
                SYS_rmdir => it.remove(HERE, a, AT_REMOVEDIR as u64),
                SYS_rename => it.rename([HERE, a, HERE, b], 0),
                SYS_link => it.link([HERE, a, HERE, b], 0),
                SYS_chmod => set_metadata(it.target(HERE, a, 0), Ok(MetadataChange::Mode(mode(b)))),
                SYS_chown => set_metadata(it.target(HERE, a, 0), owner(b, c)),
                SYS_lchown => set_metadata(it.target(HERE, a, NO_FOLLOW), owner(b, c)),
                SYS_utime => set_metadata(it.target(HERE, a, 0), it.times(b, 0)),
                SYS_utimes => set_metadata(it.target(HERE, a, 0), it.times(b, 1000)),
                SYS_futimesat if b == 0 => set_metadata(open_file(), it.times(c, 1000)),
                SYS_futimesat => set_metadata(it.target(a, b, 0), it.times(c, 1000)),
                SYS_readlink => it.read_link([HERE, a, b, c]),
                _ => Err(Errno::NOSYS.into()),
            },
            #[cfg(not(target_arch = "x86_64"))]
            _ => Err(Errno::NOSYS.into()),
        }
    }
}

struct ArgumentReader<'s, 'a> {
    caller: Caller,
    supervisor: &'s Supervisor<'a>,
}

impl ArgumentReader<'_, '_> {
    fn path(&self, folder: u64, address: u64) -> io::Result<RequestedPath> {
        self.supervisor.resolve_base(self.caller, folder as c_int, self.caller.text(address)?)
    }

    fn target(&self, folder: u64, address: u64, flags: u64) -> io::Result<Target> {
        let (text, flags) =
            (self.caller.text(address)?, only(flags, AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH)?);
        if text.is_empty() && flags & AT_EMPTY_PATH != 0 {
            return Ok(Target::Descriptor(folder as c_int));
        }
        let path = self.supervisor.resolve_base(self.caller, folder as c_int, text)?;
        Ok(Target::Path { path, follows: flags & AT_SYMLINK_NOFOLLOW == 0 })
    }

    fn open(&self, folder: u64, address: u64, flags: u64, bits: u64) -> io::Result<Request> {
        let flags = OFlags::from_bits_retain((flags as c_int & OPEN_FLAGS).cast_unsigned());
        Ok(Request::Open { path: self.path(folder, address)?, flags, mode: mode(bits) })
    }

    fn make(&self, folder: u64, address: u64, kind: NewEntry) -> io::Result<Request> {
        Ok(Request::Make { path: self.path(folder, address)?, kind })
    }

    fn remove(&self, folder: u64, address: u64, flags: u64) -> io::Result<Request> {
        let is_folder = only(flags, AT_REMOVEDIR)? != 0;
        Ok(Request::Remove { path: self.path(folder, address)?, is_folder })
    }

    fn rename(&self, [a, b, c, d]: [u64; 4], flags: u64) -> io::Result<Request> {
        let flags = only(flags, (RENAME_NOREPLACE | RENAME_EXCHANGE).cast_signed())?;
        let flags = RenameFlags::from_bits_retain(flags.cast_unsigned());
        Ok(Request::Rename { from: self.path(a, b)?, to: self.path(c, d)?, flags })
    }

    fn link(&self, [a, b, c, d]: [u64; 4], flags: u64) -> io::Result<Request> {
        let flags = only(flags, AT_SYMLINK_FOLLOW | AT_EMPTY_PATH)?;
        let manner = if flags & AT_SYMLINK_FOLLOW == 0 { NO_FOLLOW } else { 0 };
        let from = self.target(a, b, manner | (flags & AT_EMPTY_PATH) as u64)?;
        Ok(Request::Link { from, to: self.path(c, d)? })
    }

    fn read_link(&self, [a, b, address, size]: [u64; 4]) -> io::Result<Request> {
        let size = usize::try_from(size as c_int).ok().filter(|it| *it > 0).ok_or(Errno::INVAL)?;
        let target = self.target(a, b, NO_FOLLOW | AT_EMPTY_PATH as u64)?;
        Ok(Request::ReadLink { target, buffer: Buffer { address, size } })
    }

    /// `unit` is the nanoseconds in one of the record's fractions, or zero if it has none.
    fn times(&self, address: u64, unit: i64) -> io::Result<MetadataChange> {
        if address == 0 {
            return Ok(MetadataChange::Times([0, UTIME_NOW, 0, UTIME_NOW]));
        }
        let bytes = self.caller.bytes(address, if unit == 0 { 16 } else { 32 })?;
        let numbers: Vec<i64> =
            bytes.as_chunks().0.iter().map(|it| i64::from_ne_bytes(*it)).collect();
        Ok(MetadataChange::Times(match *numbers.as_slice() {
            [accessed, modified] => [accessed, 0, modified, 0],
            [a, b, c, d] => [a, b.saturating_mul(unit), c, d.saturating_mul(unit)],
            _ => return Err(Errno::INVAL.into()),
        }))
    }

    fn attribute(&self, [name, value, size, flags]: [u64; 4]) -> io::Result<MetadataChange> {
        if size > MAX_ATTRIBUTE_BYTES {
            return Err(Errno::TOOBIG.into());
        }
        let (name, value) = (self.caller.text(name)?, self.caller.bytes(value, size as usize)?);
        Ok(MetadataChange::SetAttribute { name, value, flags: flags as u32 })
    }

    fn no_attribute(&self, name: u64) -> io::Result<MetadataChange> {
        self.caller.text(name).map(MetadataChange::RemoveAttribute)
    }

    fn address(&self, address: u64, size: u64) -> io::Result<Vec<u8>> {
        if size as u32 > MAX_ADDRESS_BYTES {
            return Err(Errno::INVAL.into());
        }
        self.caller.bytes(address, size as u32 as usize)
    }
}

fn mode(bits: u64) -> Mode {
    Mode::from_raw_mode(bits as u32 & 0o7777)
}

fn only(flags: u64, known: c_int) -> io::Result<c_int> {
    if flags as c_int & !known == 0 { Ok(flags as c_int) } else { Err(Errno::INVAL.into()) }
}
