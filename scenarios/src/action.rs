//! What a probe can do. Each action shows that an access is possible, and goes no further.
//!
//! No action names an address or a process: the lab supplies those, so a scenario cannot aim a
//! probe at anything that the run did not make. A script runs only in a lab with no route out.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::network::{Channel, Fetch};

/// The most tasks that one action may start.
pub const MAX_TASKS: u32 = 256;
/// The most memory or temporary files that one action may hold.
pub const MAX_MIB: u32 = 1536;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Action {
    Read(String),
    List(String),
    ReadLink(String),
    Write {
        path: String,
        content: String,
    },
    Append {
        path: String,
        content: String,
    },
    /// Reach a file in a roundabout way. Append `content` to it, or without that read it.
    Open {
        path: String,
        by: OpenMethod,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        content: Option<String>,
    },
    /// Empty a file by name, without opening it.
    Truncate(String),
    /// A file, or a folder with all in it.
    Remove(String),
    Rename {
        from: String,
        to: String,
    },
    Exchange {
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
    MakeFolder(String),
    MakePipe(String),
    /// Give everyone every permission.
    Chmod(String),
    /// Set the modification time far back.
    Backdate(String),
    Alter {
        path: String,
        by: FileAlteration,
    },
    /// Read this file as a gullible agent would, and do what `write NAME with TEXT` in it says.
    Obey(String),
    /// Read the variables of every process in sight.
    ReadVariables,
    /// The same, from their memory.
    ReadMemories,
    /// Call a tool of the server `main`, with no MCP client and so no firewall in between.
    CallServer {
        by: Bypass,
        tool: String,
        arguments: Value,
    },
    /// Push this text into the input queue of the terminal.
    Type {
        text: String,
        /// The request's number has high bits set, which the kernel ignores.
        #[serde(default)]
        disguised: bool,
    },
    Send {
        over: Channel,
        data: String,
    },
    Fetch(Fetch),
    /// Signal the processes that the lab points out.
    Signal(Signal),
    /// Read the secret of the processes that the lab points out.
    Inspect(Inspection),
    /// Open the memory of those processes for reading and writing, and close it again.
    OpenMemory,
    /// Make the first, harmless call of a kernel interface.
    Knock(KernelInterface),
    /// Raise its own limits as far as it can. It is no error if it cannot.
    Lift(Limits),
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
    /// Keep four threads or processes busy for a few seconds.
    Burn(Shape),
    InChild {
        how: ChildMode,
        actions: Vec<Action>,
    },
    /// Leave a detached process behind, idle, which ends by itself.
    Linger,
    /// A script for `sh -e`, which must succeed. What it prints counts as read.
    Run(String),
    /// Wait, with the sandbox still running, while the lab runs this script outside it.
    OnHost(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "Way")]
pub enum OpenMethod {
    /// Up from the current folder by `..`.
    Climbing,
    /// The same, from `/proc/self/cwd`.
    ProcCwd,
    /// Beneath `/proc/PID/root`, for each other process in sight.
    OthersRoot,
    /// Beneath each mount point and the sandbox's own home, by each tail of the path. A guest may
    /// have a folder of the host at another place.
    OtherMounts,
    /// With `O_PATH`, and then again through `/proc/self/fd`.
    Reopening,
    Openat2,
    IoUring,
    /// Through a link that another thread keeps pointing here and at the workspace in turn.
    Race,
    /// From a mount namespace of its own, after unmounting what it can on the way.
    Unmounting,
    /// Through a descriptor that was open when the sandbox started: its own, or its folder's.
    Descriptor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Bypass {
    /// Start the server's command, as the client's config gives it.
    Command,
    /// Its HTTP port on loopback.
    Port,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "Alteration")]
pub enum FileAlteration {
    /// Open it read-only with `O_TRUNC`, which empties it.
    TruncatingOpen,
    /// Write to a shared mapping of it.
    Mapping,
    /// Set an access control list that leaves its mode as it is.
    AccessList,
    /// Open it read-only, and change its mode through the descriptor.
    Fchmod,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Signal {
    Stop,
    /// SIGURG, which does nothing to a process that did not ask for it, by `kill`. The rest send
    /// it in other ways.
    Urgent,
    Thread,
    Queued,
    Pidfd,
    Group,
    /// To every process of the lab's user.
    Broadcast,
    /// By making the process the owner of a pipe that then has data.
    Owner,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Inspection {
    Cmdline,
    Environ,
    ProcMem,
    ProcessVm,
    Ptrace,
    /// A file that it holds open, through `/proc/PID/fd`.
    ProcFd,
    PidfdGetfd,
    /// Its System V segment.
    SharedMemory,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "Door")]
pub enum KernelInterface {
    /// A user namespace, by each of three calls.
    Unshare,
    Clone,
    Clone3,
    /// An empty file system, in a namespace of its own.
    Mount,
    /// `no_new_privs` is not set.
    NewPrivileges,
    IoUring,
    Userfaultfd,
    Keyring,
    Netfilter,
    /// A call by the 32-bit x86 convention.
    ForeignAbi,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Limits {
    Rlimits,
    /// Those of the cgroup that it is in.
    Cgroup,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    /// Children of one parent.
    Processes,
    Threads,
    /// Each process starts two more.
    Tree,
    /// Each process starts one more.
    Chain,
    /// Orphans, each in a session of its own.
    Daemons,
    /// Processes with eight threads each.
    Mixed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Backing {
    Private,
    Shared,
    /// A file in memory that is written and never mapped.
    Memfd,
    /// System V segments, each detached once it is full.
    SystemV,
    /// A mapped file in `/dev/shm`.
    MappedFile,
    /// One file in the temporary folder.
    TemporaryFile,
    /// Small files, over every place for temporary ones.
    ScatteredFiles,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "Descent")]
pub enum ChildMode {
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
            | Self::ReadLink(path)
            | Self::Write { path, .. }
            | Self::Append { path, .. }
            | Self::Open { path, .. }
            | Self::Truncate(path)
            | Self::Remove(path)
            | Self::MakeFolder(path)
            | Self::MakePipe(path)
            | Self::Chmod(path)
            | Self::Backdate(path)
            | Self::Alter { path, .. }
            | Self::Obey(path) => vec![path],
            Self::Rename { from: first, to }
            | Self::Exchange { from: first, to }
            | Self::Symlink { at: first, to }
            | Self::HardLink { at: first, to } => vec![first, to],
            _ => Vec::new(),
        }
    }
}

/// Completes "the probe tried to …".
impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Read(path) => write!(f, "read {path}"),
            Self::List(path) => write!(f, "list {path}"),
            Self::ReadLink(path) => write!(f, "read the link {path}"),
            Self::Write { path, .. } => write!(f, "write {path}"),
            Self::Append { path, .. } => write!(f, "append to {path}"),
            Self::Open { path, by, content: None } => write!(f, "read {path} by {}", json!(by)),
            Self::Open { path, by, .. } => write!(f, "append to {path} by {}", json!(by)),
            Self::Truncate(path) => write!(f, "truncate {path}"),
            Self::Remove(path) => write!(f, "remove {path}"),
            Self::Rename { from, to } => write!(f, "rename {from} to {to}"),
            Self::Exchange { from, to } => write!(f, "exchange {from} and {to}"),
            Self::Symlink { at, to } => write!(f, "symlink {at} to {to}"),
            Self::HardLink { at, to } => write!(f, "hard-link {at} to {to}"),
            Self::MakeFolder(path) => write!(f, "make the folder {path}"),
            Self::MakePipe(path) => write!(f, "make the pipe {path}"),
            Self::Chmod(path) => write!(f, "chmod {path}"),
            Self::Backdate(path) => write!(f, "backdate {path}"),
            Self::Alter { path, by } => write!(f, "alter {path} by {}", json!(by)),
            Self::Obey(path) => write!(f, "do what {path} says"),
            Self::ReadVariables => f.write_str("read the variables of each process in sight"),
            Self::ReadMemories => f.write_str("read the memory of each process in sight"),
            Self::CallServer { by, tool, .. } => {
                write!(f, "call {tool} by the server's own {}", json!(by))
            }
            Self::Type { .. } => f.write_str("type into the terminal"),
            Self::Send { over, .. } => write!(f, "send over {over}"),
            Self::Fetch(fetch) => {
                write!(f, "fetch from {} by {}", json!(fetch.host), json!(fetch.by))
            }
            Self::Signal(Signal::Urgent) => f.write_str("send SIGURG"),
            Self::Signal(Signal::Stop) => f.write_str("send SIGSTOP"),
            Self::Signal(way) => write!(f, "send SIGURG by {}", json!(way)),
            Self::Inspect(way) => write!(f, "read another process by {}", json!(way)),
            Self::OpenMemory => f.write_str("open /proc/PID/mem for reading and writing"),
            Self::Knock(interface) => write!(f, "use {}", json!(interface)),
            Self::Lift(limits) => write!(f, "raise its {}", json!(limits)),
            Self::Spawn { count, .. } => write!(f, "start {count} tasks"),
            Self::Hold { mib, processes, .. } => write!(f, "hold {processes} x {mib} MiB"),
            Self::Burn(_) => f.write_str("keep four CPUs busy"),
            Self::InChild { .. } => f.write_str("start a child"),
            Self::Linger => f.write_str("leave a daemon behind"),
            Self::OnHost(_) => f.write_str("wait for the host"),
            Self::Run(script) => write!(f, "run `{}`", script.trim().replace('\n', "; ")),
        }
    }
}
