//! The server's process, and the only way to write to it.

use std::ffi::OsString;
use std::io;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use tokio::io::{AsyncWrite, AsyncWriteExt, BufWriter};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};

use crate::enforcer::permit::Permit;
use crate::error::{Context, Error, Result};
use crate::wire::message::Ungoverned;

/// How long a server gets to exit after its input closes, and again after SIGTERM.
const GRACE: Duration = Duration::from_secs(2);

pub struct Server(Child);

/// Takes no plain bytes: a call needs a permit, and anything else must be known not to be a call.
pub struct ServerInput(BufWriter<ChildStdin>);

pub fn start(command: &[OsString]) -> Result<(Server, ServerInput, ChildStdout)> {
    let (program, arguments) =
        command.split_first().ok_or_else(|| Error::new("no server is named"))?;
    let mut child = Command::new(program)
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
        .context(format_args!("cannot start the server `{}`", program.display()))?;
    let (input, output) = child
        .stdin
        .take()
        .zip(child.stdout.take())
        .ok_or_else(|| Error::new("the server has no pipes"))?;
    Ok((Server(child), ServerInput(BufWriter::new(input)), output))
}

impl ServerInput {
    pub async fn dispatch(&mut self, permit: Permit) -> io::Result<()> {
        write_line(&mut self.0, &permit.into_frame()).await
    }

    pub async fn pass(&mut self, message: &Ungoverned) -> io::Result<()> {
        write_line(&mut self.0, message.frame()).await
    }
}

pub async fn write_line(output: &mut (impl AsyncWrite + Unpin), frame: &[u8]) -> io::Result<()> {
    output.write_all(frame).await?;
    output.write_all(b"\n").await?;
    output.flush().await
}

impl Server {
    pub async fn exited(&mut self) {
        let _ = self.0.wait().await;
    }

    /// Ends a server whose input is closed. Returns its status if it left of its own accord.
    pub async fn stop(&mut self) -> Option<ExitStatus> {
        if let Ok(status) = tokio::time::timeout(GRACE, self.0.wait()).await {
            return status.ok();
        }
        self.terminate();
        if tokio::time::timeout(GRACE, self.0.wait()).await.is_err() {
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
