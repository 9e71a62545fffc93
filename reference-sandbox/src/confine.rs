//! The API by which a program confines itself.

use std::path::PathBuf;
use std::{fmt, io};

use crate::cgroup::Enforcement;
use crate::host::{Host, Supervision};
use crate::plan::Plan;
use crate::plan::gaps::Severity;
use crate::policy::{Policy, Profile};
use crate::sys::SingleThreaded;
use crate::{apply, console, error};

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
    /// See [`Error`]. Only after [`Error::Enforcement`] may the process be partly confined.
    pub fn confine(self) -> Result<Enforced, Error> {
        // Capabilities belong to each thread, and no call drops another's.
        SingleThreaded::check().map_err(|cause| match cause.kind() {
            io::ErrorKind::Other => Error::MultipleThreads,
            _ => Error::Unsupported(format!("cannot count the threads in /proc: {cause}")),
        })?;
        let plan = plan(&self.0).map_err(|error| Error::InvalidPath(message(&error)))?;
        let approved = plan.approve().map_err(|error| Error::Unsupported(message(&error)))?;
        apply::restrict(approved).map_err(|error| Error::Enforcement(message(&error)))?;
        let gaps = plan.gaps.iter().filter(|gap| gap.severity != Severity::Note);
        let gaps = gaps.map(|gap| console::printable(&gap.loss)).collect();
        Ok(Enforced { landlock_abi: plan.landlock_abi, gaps })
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
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The process has a second thread, which would stay unconfined.
    #[error("cannot confine every thread (start them after this call): the process has several")]
    MultipleThreads,
    /// The workspace or a grant does not exist, or would undo the sandbox.
    #[error("{0}")]
    InvalidPath(String),
    /// The host lacks something that is needed, such as Landlock or seccomp.
    #[error("{0}")]
    Unsupported(String),
    /// The kernel refused a step. The process may be partly confined, and should exit.
    #[error("{0}")]
    Enforcement(String),
}

/// The same as `Display`, since this is what a `main` that returns the error prints.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

fn plan(policy: &Policy) -> error::Result<Plan> {
    let mut host = Host::probe(policy, Enforcement::default(), Supervision::InProcess)?;
    host.disable_namespaces("the process confines itself".into());
    Plan::in_process(policy, &host)
}

fn message(error: &error::Error) -> String {
    console::printable(&error.cause)
}
