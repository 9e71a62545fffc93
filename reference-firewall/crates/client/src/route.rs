//! How an enforcer reaches its kernel, and makes sure that it is the right one.

use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use firewall_base::error::{Context, Error, Result};
use firewall_protocol::caller::Caller;
use firewall_protocol::state::{self, State};
use tokio::io::AsyncReadExt;
use tokio::net::UnixStream;
use tokio::process::{Child, Command};

use crate::kernels::Kernels;

const START_DEADLINE: Duration = Duration::from_secs(10);
const START_POLL: Duration = Duration::from_millis(1);
/// A kernel fails to start while another is just starting or just leaving, so it is tried again.
const START_ATTEMPTS: u32 = 10;
const RETRY_PAUSE: Duration = Duration::from_millis(100);
const MAX_STDERR_BYTES: u64 = 4096;

#[derive(Clone)]
pub enum Route {
    /// Over TCP, with mutual TLS.
    Remote(Arc<Kernels>),
    Local(Arc<LocalKernel>),
    /// Out of a sandbox, by the relay at this socket.
    Relayed(PathBuf),
}

/// The kernel of a state folder, started on demand.
pub struct LocalKernel {
    pub state: State,
    pub caller: Caller,
    /// Sent on each stream, so that proxies with different policies can share one kernel and log.
    pub policy_text: tokio::sync::Mutex<String>,
    pub program: PathBuf,
    pub relaunch: Vec<String>,
    /// Tells a kernel that it starts to prepare for a hook's first call.
    pub for_hook: bool,
}

impl Route {
    pub(crate) fn kernel_count(&self) -> usize {
        match self {
            Self::Remote(kernels) => kernels.count(),
            Self::Local(_) | Self::Relayed(_) => 1,
        }
    }
}

/// Joins a folder's local kernel as an approver, and starts none.
pub async fn join(state: &State) -> Result<UnixStream> {
    let socket =
        UnixStream::connect(state.socket(state::APPROVALS_SOCKET)).await.map_err(|_| {
            Error::new(format!("no local kernel is running in {}", state.path().display()))
        })?;
    of_this_user(socket, state)
}

fn of_this_user(socket: UnixStream, state: &State) -> Result<UnixStream> {
    let peer = socket.peer_cred().context("cannot identify the local kernel")?;
    if peer.uid() != rustix::process::geteuid().as_raw() {
        return Err(Error::new(format!(
            "the kernel in {} belongs to another user",
            state.path().display()
        ))
        .hint("choose a folder of your own with --state"));
    }
    Ok(socket)
}

impl LocalKernel {
    /// Joins the folder's kernel, starting it if there is none.
    pub async fn reach(&self) -> Result<UnixStream> {
        let socket =
            tokio::time::timeout(START_DEADLINE, self.join_or_start()).await.map_err(|_| {
                Error::new(format!("the local kernel did not start within {START_DEADLINE:?}"))
            })??;
        of_this_user(socket, &self.state)
    }

    async fn join_or_start(&self) -> Result<UnixStream> {
        let mut starting: Option<Child> = None;
        let mut attempts = 0;
        loop {
            if let Ok(socket) = UnixStream::connect(self.state.socket(state::SOCKET)).await {
                return Ok(socket);
            }
            let child = match &mut starting {
                Some(child) => child,
                None => starting.insert(self.start()?),
            };
            if tokio::time::timeout(START_POLL, child.wait()).await.is_ok() {
                attempts += 1;
                if attempts == START_ATTEMPTS {
                    return Err(startup_error(child).await);
                }
                starting = None;
                tokio::time::sleep(RETRY_PAUSE).await;
            }
        }
    }

    /// The kernel outlives this proxy, so it gets none of the client's pipes, nor the secrets in
    /// the server's environment.
    fn start(&self) -> Result<Child> {
        Command::new(&self.program)
            .args(&self.relaunch)
            .args(["kernel", "--local", "--state"])
            .arg(self.state.path())
            .args(self.for_hook.then_some("--for-hook"))
            .env_clear()
            .current_dir("/")
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .context("cannot start the local kernel")
    }
}

async fn startup_error(kernel: &mut Child) -> Error {
    let mut stderr_text = String::new();
    if let Some(stderr) = kernel.stderr.take() {
        let _ = stderr.take(MAX_STDERR_BYTES).read_to_string(&mut stderr_text).await;
    }
    let cause = stderr_text
        .lines()
        .find_map(|line| line.strip_prefix("error: "))
        .unwrap_or("it gave no reason");
    let error = Error::new(format!("the local kernel did not start: {cause}"));
    match stderr_text.lines().find_map(|line| line.strip_prefix("hint: ")) {
        Some(hint) => error.hint(hint),
        None => error,
    }
}
