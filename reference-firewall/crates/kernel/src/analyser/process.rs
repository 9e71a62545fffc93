//! Starts one analyser process, and talks to it.

use std::ffi::OsString;
use std::io::{self, BufReader};
use std::os::fd::OwnedFd;
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use firewall_base::error::{Context, Result, log_line};
use firewall_protocol::analysis::history::History;
use firewall_protocol::state;
use rustix::process::{Pid, Signal, kill_process_group};

use super::messages::{ClosedFolders, Query, Ready, Reply, Report, SessionHistory, receive, send};

/// The longest that an analyser may stay silent. Callers give up long before.
pub(super) const DEADLINE: Duration = Duration::from_secs(60);
/// This very build, even after an upgrade has replaced its file.
const THIS_PROGRAM: &str = "/proc/self/exe";

const CANNOT_START: &str = "cannot start the command analyser";

/// How to start this program as an analyser.
pub struct Launcher {
    arguments: Vec<OsString>,
    state: PathBuf,
    /// Set once a filter of the host's, such as systemd's, has killed an analyser for confining itself.
    is_filtered: AtomicBool,
    warned: Once,
}

pub(super) struct Process {
    child: Child,
    socket: BufReader<UnixStream>,
    /// Whether it was told to confine itself.
    confines: bool,
    /// `None` until it has said that it is ready.
    closed: Option<ClosedFolders>,
    /// Why it could not confine itself, if it has said so.
    why_unconfined: Option<String>,
    /// The digest of the policy whose lists it has.
    policy_sha256: String,
}

impl Launcher {
    /// `command` is the arguments that reach this program's analyser, and `state` is the kernel's folder.
    pub fn new(command: &[&str], state: &Path) -> Self {
        Self {
            arguments: command.iter().map(OsString::from).collect(),
            state: state.to_owned(),
            is_filtered: AtomicBool::new(false),
            warned: Once::new(),
        }
    }

    /// Starts an analyser to learn why it cannot be confined on this host. `None` if it can.
    pub fn why_unconfined(self) -> Result<Option<String>> {
        // The caller reports it, in place of the usual warning.
        self.warned.call_once(|| ());
        Ok(self.start()?.why_unconfined.take())
    }

    pub(super) fn start(&self) -> Result<Process> {
        self.await_ready(self.spawn().context(CANNOT_START)?)
    }

    /// Waits for a new process to confine itself.
    pub(super) fn await_ready(&self, mut process: Process) -> Result<Process> {
        if process.closed.is_some() {
            return Ok(process);
        }
        process.closed = Some(match receive(&mut process.socket) {
            Ok(Ready::Confined(closed)) => closed,
            Ok(Ready::Unconfined(why)) => {
                self.warn(&why);
                process.why_unconfined = Some(why);
                ClosedFolders::default()
            }
            Err(_) if process.confines && process.died_of(Signal::SYS) => {
                self.is_filtered.store(true, Ordering::Relaxed);
                return self.start();
            }
            Err(error) => return Err(error).context(CANNOT_START),
        });
        Ok(process)
    }

    pub(super) fn spawn(&self) -> io::Result<Process> {
        let confines = !self.is_filtered.load(Ordering::Relaxed);
        let (ours, theirs) = UnixStream::pair()?;
        ours.set_read_timeout(Some(DEADLINE))?;
        ours.set_write_timeout(Some(DEADLINE))?;
        let child = Command::new(THIS_PROGRAM)
            .arg0("mcpeval-analyser")
            .args(&self.arguments)
            .args(if confines { self.close_flags() } else { vec!["--unconfined".into()] })
            .env_clear()
            .current_dir("/")
            .process_group(0)
            .stdin(OwnedFd::from(theirs.try_clone()?))
            .stdout(OwnedFd::from(theirs))
            .stderr(Stdio::null())
            .spawn()?;
        Ok(Process {
            child,
            socket: BufReader::new(ours),
            confines,
            closed: None,
            why_unconfined: None,
            policy_sha256: String::new(),
        })
    }

    /// The state folder, and each key apart, since it may be a link to a file that is kept elsewhere.
    fn close_flags(&self) -> Vec<OsString> {
        let linkable =
            [state::SIGNING_KEY, state::CA_KEY, state::KERNEL_KEY, state::STORE, state::ARCHIVE];
        let secrets =
            linkable.map(|name| self.state.join(name)).into_iter().chain([self.state.clone()]);
        secrets
            .map(|path| OsString::from_iter(["--close=".into(), path.into_os_string()]))
            .collect()
    }

    fn warn(&self, why: &str) {
        self.warned.call_once(|| {
            log_line("warning", format_args!("the command analyser runs unconfined: {why}"));
        });
    }
}

impl Process {
    /// `None` if it has ended, or might not see a folder that was made since it confined itself.
    pub(super) fn if_usable(mut self) -> Option<Self> {
        let closed = self.closed.as_ref()?;
        let is_unchanged = |folder: &OsString| {
            Path::new(folder)
                .metadata()
                .is_ok_and(|it| (it.ctime(), it.ctime_nsec()) < closed.listed)
        };
        let is_current = closed.paths.iter().all(is_unchanged);
        (is_current && matches!(self.child.try_wait(), Ok(None))).then_some(self)
    }

    pub(super) fn ask(
        &mut self,
        mut query: Query,
        policy_sha256: &str,
        history: impl Fn() -> Result<History>,
    ) -> io::Result<Report> {
        query.lists.take_if(|_| self.policy_sha256 == policy_sha256);
        policy_sha256.clone_into(&mut self.policy_sha256);
        send(self.socket.get_ref(), &query)?;
        let mut reply = receive(&mut self.socket)?;
        if matches!(reply, Reply::NeedsHistory) {
            let history = SessionHistory::from(history().map_err(io::Error::other)?);
            send(self.socket.get_ref(), &history)?;
            reply = receive(&mut self.socket)?;
        }
        match reply {
            Reply::Done(report) => Ok(report),
            Reply::NeedsHistory => {
                Err(io::Error::other("the analyser asked twice for the history"))
            }
        }
    }

    fn died_of(&mut self, signal: Signal) -> bool {
        let _ = self.child.kill();
        self.child.wait().is_ok_and(|status| status.signal() == Some(signal.as_raw()))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // With any git that it has started. Its id is not free for another until it is waited for.
        if matches!(self.child.try_wait(), Ok(None)) {
            let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        }
        let _ = self.child.wait();
    }
}
