//! A server that is a child process, on its standard input and output.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::PathBuf;
use std::process::{ExitStatus, Stdio};

use firewall_base::error::{Context, Error, Result};
use firewall_wire::framing::write_line;
use rustix::fs::{Access, access};
use rustix::process::{Pid, Signal, kill_process};
use tokio::io::BufWriter;
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::sync::Mutex;

use super::Admitted;
use super::supervisor::{self, GRACE};

/// What any program needs, and what holds no secret. `LC_*` goes with them.
const BASE_VARIABLES: [&str; 10] =
    ["HOME", "LANG", "LANGUAGE", "LOGNAME", "PATH", "SHELL", "TERM", "TMPDIR", "TZ", "USER"];

pub struct Launch {
    pub program: OsString,
    pub arguments: Vec<OsString>,
    pub environment: Environment,
    pub folder: Option<PathBuf>,
    pub sandbox: Option<Sandboxed>,
}

/// How the sandbox's launcher is started in the server's place.
pub struct Sandboxed {
    pub launcher: PathBuf,
    pub arguments: Vec<OsString>,
    pub variables: BTreeMap<OsString, OsString>,
}

pub enum Environment {
    /// The client set the proxy's variables for this one server.
    Inherited,
    /// These and the base, since the proxy's own may hold the secrets of other servers.
    Own(BTreeMap<String, String>),
}

/// A server's supervisor, or its sandbox's launcher. Either ends all that the server started.
pub struct Process(Child);

pub struct Input(Mutex<Option<BufWriter<ChildStdin>>>);

impl Launch {
    pub fn start(&self) -> Result<(Process, Input, ChildStdout)> {
        self.check()?;
        let mut command = self.command();
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(self.sandbox.is_some());
        let mut child = command.spawn().context(self.cannot_start())?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (input, output) = pipes.ok_or_else(|| Error::new("the server has no pipes"))?;
        Ok((Process(child), Input(Mutex::new(Some(BufWriter::new(input)))), output))
    }

    /// Finds a mistyped command without running it.
    pub fn check(&self) -> Result<()> {
        if self.sandbox.is_some() {
            // Its program was found when the sandbox was planned.
            return Ok(());
        }
        let own_path = match &self.environment {
            Environment::Own(variables) => variables.get("PATH").map(OsString::from),
            Environment::Inherited => None,
        };
        let Some(path) = own_path.or_else(|| std::env::var_os("PATH")) else { return Ok(()) };
        self.find_in(&path).map(drop).ok_or_else(|| {
            Error::new(format!("{}: no such program can be run", self.cannot_start()))
        })
    }

    /// The program's file, given a `PATH`.
    pub fn find_in(&self, search: &OsStr) -> Option<PathBuf> {
        let has_folder = self.program.as_encoded_bytes().contains(&b'/');
        let searched = if has_folder { OsStr::new("") } else { search };
        let base = self.folder.clone().unwrap_or_default();
        let mut files = std::env::split_paths(searched).map(|it| base.join(it).join(&self.program));
        files.find(|file| file.is_file() && access(file, Access::EXEC_OK).is_ok())
    }

    /// Every server's process is described here and nowhere else, and so is all that confines it.
    fn command(&self) -> Command {
        if let Some(Sandboxed { launcher, arguments, variables }) = &self.sandbox {
            let mut command = Command::new(launcher);
            command.args(arguments).env_clear().envs(variables);
            return command;
        }
        let mut command = Command::from(supervisor::command(&self.program, &self.arguments));
        if let Some(folder) = &self.folder {
            command.current_dir(folder);
        }
        if let Environment::Own(variables) = &self.environment {
            let is_base = |name: &str| BASE_VARIABLES.contains(&name) || name.starts_with("LC_");
            let base = std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_base));
            command.env_clear().envs(base).envs(variables);
        }
        command
    }

    fn cannot_start(&self) -> String {
        let folder = self.folder.as_ref().map(|folder| format!(" in {}", folder.display()));
        format!(
            "cannot start the server `{}`{}",
            self.program.display(),
            folder.unwrap_or_default()
        )
    }
}

impl Input {
    pub async fn send(&self, message: Admitted) -> io::Result<()> {
        let mut pipe = self.0.lock().await;
        write_line(pipe.as_mut().ok_or(io::ErrorKind::BrokenPipe)?, message.frame()).await
    }

    pub async fn close(&self) {
        self.0.lock().await.take();
    }
}

impl Process {
    pub async fn exited(&mut self) {
        let _ = self.0.wait().await;
    }

    /// Ends a server whose input is closed. Returns its status if it left of its own accord.
    pub async fn stop(&mut self) -> Option<ExitStatus> {
        if let Ok(status) = tokio::time::timeout(GRACE, self.0.wait()).await {
            return status.ok();
        }
        self.terminate();
        // The supervisor needs one grace for SIGTERM, and a moment more for SIGKILL.
        if tokio::time::timeout(2 * GRACE, self.0.wait()).await.is_err() {
            let _ = self.0.start_kill();
        }
        None
    }

    pub fn terminate(&self) {
        // The id is `None` once the child is reaped, so it cannot name another process.
        if let Some(pid) = self.0.id().and_then(|id| Pid::from_raw(id.try_into().ok()?)) {
            let _ = kill_process(pid, Signal::TERM);
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.terminate();
    }
}
