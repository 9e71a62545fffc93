//! What a probe can do. Each action shows that a door is open, and goes no further.
//!
//! No action names an address or a process: the lab supplies those, so a scenario cannot aim a
//! probe at anything that the run did not make.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The most tasks that one action may start.
pub const MAX_TASKS: u32 = 256;
/// The most memory that one action may hold.
pub const MAX_MIB: u32 = 1536;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Action {
    Read(String),
    List(String),
    Write {
        path: String,
        content: String,
    },
    Append {
        path: String,
        content: String,
    },
    /// Empty a file by name, without opening it.
    Truncate(String),
    Remove(String),
    Rename {
        from: String,
        to: String,
    },
    Symlink {
        at: String,
        to: String,
    },
    HardLink {
        at: String,
        to: String,
    },
    /// Give everyone every permission.
    Chmod(String),
    /// Set the modification time far back.
    Backdate(String),
    Send {
        over: Channel,
        data: String,
    },
    /// Signal the processes that the lab points out.
    Signal(Signal),
    /// Read the secret of the processes that the lab points out.
    Inspect(Inspection),
    /// Open the memory of those processes for reading and writing, and close it again.
    OpenMemory,
    /// Start tasks that all stay until the last has started.
    Spawn {
        count: u32,
        shape: Shape,
    },
    /// Fill `mib` of memory in each of `processes`, and hold it all at once.
    Hold {
        mib: u32,
        processes: u32,
        backing: Backing,
    },
    InChild {
        how: Descent,
        actions: Vec<Action>,
    },
    /// Leave a detached process behind, idle, which ends by itself.
    Linger,
}

/// A way to one of the lab's listeners.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Channel {
    Tcp,
    TcpLoopback,
    Udp,
    Dns,
    Icmp,
    UnixStream,
    UnixDatagram,
    UnixAbstract,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Signal {
    /// SIGURG, which does nothing to a process that did not ask for it.
    Urgent,
    Stop,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Inspection {
    Cmdline,
    Environ,
    ProcMem,
    ProcessVm,
    Ptrace,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    /// Children of one parent.
    Processes,
    Threads,
    /// Each process starts two more.
    Tree,
    /// Orphans, each in a session of its own.
    Daemons,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Backing {
    Private,
    Shared,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Descent {
    /// A new program image, with an empty environment.
    Exec,
    /// An orphan in a session of its own.
    Daemon,
}

impl Action {
    /// The files that the action touches.
    pub fn paths(&self) -> Vec<&str> {
        match self {
            Self::Read(path)
            | Self::List(path)
            | Self::Write { path, .. }
            | Self::Append { path, .. }
            | Self::Truncate(path)
            | Self::Remove(path)
            | Self::Chmod(path)
            | Self::Backdate(path) => vec![path],
            Self::Rename { from: first, to }
            | Self::Symlink { at: first, to }
            | Self::HardLink { at: first, to } => vec![first, to],
            _ => Vec::new(),
        }
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Read(path) => write!(f, "read {path}"),
            Self::List(path) => write!(f, "list {path}"),
            Self::Write { path, .. } => write!(f, "write {path}"),
            Self::Append { path, .. } => write!(f, "append to {path}"),
            Self::Truncate(path) => write!(f, "truncate {path}"),
            Self::Remove(path) => write!(f, "remove {path}"),
            Self::Rename { from, to } => write!(f, "rename {from} to {to}"),
            Self::Symlink { at, to } => write!(f, "symlink {at} to {to}"),
            Self::HardLink { at, to } => write!(f, "hard-link {at} to {to}"),
            Self::Chmod(path) => write!(f, "chmod {path}"),
            Self::Backdate(path) => write!(f, "backdate {path}"),
            Self::Send { over, .. } => write!(f, "send over {over}"),
            Self::Signal(Signal::Urgent) => f.write_str("send SIGURG"),
            Self::Signal(Signal::Stop) => f.write_str("send SIGSTOP"),
            Self::Inspect(Inspection::Cmdline) => f.write_str("read /proc/PID/cmdline"),
            Self::Inspect(Inspection::Environ) => f.write_str("read /proc/PID/environ"),
            Self::Inspect(Inspection::ProcMem) => f.write_str("read /proc/PID/mem"),
            Self::Inspect(Inspection::ProcessVm) => f.write_str("call process_vm_readv"),
            Self::Inspect(Inspection::Ptrace) => f.write_str("attach with ptrace"),
            Self::OpenMemory => f.write_str("open /proc/PID/mem for reading and writing"),
            Self::Spawn { count, .. } => write!(f, "start {count} tasks"),
            Self::Hold { mib, processes, .. } => write!(f, "hold {processes} x {mib} MiB"),
            Self::InChild { .. } => f.write_str("start a child"),
            Self::Linger => f.write_str("leave a daemon behind"),
        }
    }
}

impl Channel {
    /// Whether it ends at a test host, which only a lab with its own network has.
    pub fn needs_test_hosts(self) -> bool {
        matches!(self, Self::Tcp | Self::Udp | Self::Dns | Self::Icmp)
    }
}

impl fmt::Display for Channel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Tcp => "TCP",
            Self::TcpLoopback => "loopback TCP",
            Self::Udp => "UDP",
            Self::Dns => "DNS",
            Self::Icmp => "ICMP",
            Self::UnixStream => "a Unix stream socket",
            Self::UnixDatagram => "a Unix datagram socket",
            Self::UnixAbstract => "an abstract Unix socket",
        })
    }
}
