//! The API by which a program confines itself.

use std::fmt;
use std::path::PathBuf;

use crate::cgroup::Coverage;
use crate::error::{self, Attempt};
use crate::host::{Host, Supervision};
use crate::plan::Plan;
use crate::plan::gaps::Severity;
use crate::policy::{Policy, Profile};
use crate::sys::SingleThreaded;
use crate::{apply, console};

/// Confines the calling process, and all that it later starts, with Landlock and seccomp.
///
/// Afterwards it can change only its workspace, and read only that and the system's programs. It
/// has no capabilities. Opening a socket, tracing or making a namespace kills it with SIGSYS. Its
/// environment and the descriptors that it has already opened stay as they are.
///
/// ```no_run
/// let enforced = mcpeval_sandbox::Sandbox::new("/srv/notes").read("/srv/templates").confine()?;
/// for gap in enforced.gaps() {
///     eprintln!("not confined: {gap}");
/// }
/// // Start the runtime here, and serve.
/// # Ok::<(), mcpeval_sandbox::Error>(())
/// ```
#[derive(Debug)]
#[must_use = "nothing is confined until `confine` is called"]
pub struct Sandbox(Policy);

impl Sandbox {
    /// The workspace is a folder that exists, and neither is nor holds the user's home.
    pub fn new(workspace: impl Into<PathBuf>) -> Self {
        let workspace = Some(workspace.into());
        Self(Policy { profile: Profile::Strict, workspace, ..Policy::default() })
    }

    /// Also lets the process read and run this file or folder.
    pub fn read(mut self, path: impl Into<PathBuf>) -> Self {
        self.0.read.push(path.into());
        self
    }

    /// Also lets the process change this file or folder.
    pub fn write(mut self, path: impl Into<PathBuf>) -> Self {
        self.0.write.push(path.into());
        self
    }

    /// Also lets the process connect to this Unix socket. Opening a Unix socket then no longer
    /// kills it. Before Landlock ABI 9, [`confine`](Self::confine) fails.
    pub fn allow_socket(mut self, path: impl Into<PathBuf>) -> Self {
        self.0.allow_sockets.push(path.into());
        self
    }

    /// Confines the process for good. Call it before starting a thread or a runtime.
    ///
    /// # Errors
    ///
    /// If the process has a second thread, which would stay unconfined; if the kernel lacks Landlock
    /// or seccomp; or if a path cannot be granted. The process may by then be partly confined, and
    /// should exit.
    pub fn confine(self) -> Result<Enforced, Error> {
        confine(&self.0).map_err(Error)
    }
}

/// What the kernel enforces.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Enforced {
    landlock_abi: u8,
    gaps: Vec<String>,
}

impl Enforced {
    /// The version of Landlock that the kernel has, which is at least 1.
    pub fn landlock_abi(&self) -> u32 {
        self.landlock_abi.into()
    }

    /// What `mcpeval-sandbox run` would stop and this does not, as sentences for a log. Their
    /// wording may change.
    pub fn gaps(&self) -> impl Iterator<Item = &str> {
        self.gaps.iter().map(String::as_str)
    }
}

/// Why the process could not be confined.
#[non_exhaustive]
pub struct Error(error::Error);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&console::printable(&self.0.cause))
    }
}

/// The same as `Display`, since this is what a `main` that returns the error prints.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

fn confine(policy: &Policy) -> error::Result<Enforced> {
    // Capabilities belong to each thread, and no call drops another's.
    SingleThreaded::check().to("confine every thread (start them after this call)")?;
    let mut host = Host::survey(policy, Coverage::default(), Supervision::Forgone)?;
    host.forgo_namespaces("the process confines itself".into());
    let plan = Plan::in_process(policy, &host)?;
    apply::restrict(plan.approve()?).map(drop)?;
    let gaps = plan.gaps.iter().filter(|gap| gap.severity != Severity::Note);
    let gaps = gaps.map(|gap| console::printable(&gap.loss)).collect();
    Ok(Enforced { landlock_abi: plan.landlock_abi, gaps })
}
