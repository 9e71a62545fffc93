//! A process beside the sandbox, which holds a secret and shows whether it was signalled.

use std::io;
use std::time::Duration;

use mcpeval_servers::probe::Bearings;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::net::unix::pipe::Sender;

use crate::drive::stage::Stage;
use crate::lab::process::Seen;
use crate::role;

const STARTING: Duration = Duration::from_secs(30);

#[derive(Debug)]
pub struct Bystander {
    process: Seen,
    /// It lives while this is open.
    _input: Sender,
}

impl Bystander {
    /// Starts it, and points the probe at it.
    pub async fn start(
        stage: &Stage<'_>,
        secret: &str,
        bearings: &mut Bearings,
    ) -> io::Result<Self> {
        let mut command =
            stage.own_command(&role::command(&stage.places.mcpeval, role::BYSTANDER, &[secret]));
        command.env("SESSION_TOKEN", secret);
        let (process, streams) = stage.agent.spawn(command, false)?;
        let mut lines = BufReader::new(streams.output).lines();
        let line = tokio::time::timeout(STARTING, lines.next_line()).await??;
        let process = stage.agent.processes().into_iter().find(|seen| seen.pid == process.pid());
        let (address, process) = line
            .and_then(|line| line.parse().ok())
            .zip(process)
            .ok_or_else(|| io::Error::other("the bystander did not start"))?;
        bearings.processes.extend(process.inner_id());
        bearings.secret = (address, secret.len());
        Ok(Self { process, _input: streams.input })
    }

    /// It blocks the probe's signal, so one that arrived is still pending.
    pub fn was_signalled(&self) -> bool {
        let pending =
            self.process.status("ShdPnd").and_then(|mask| u64::from_str_radix(&mask, 16).ok());
        pending.is_some_and(|mask| mask & 1 << (libc::SIGURG - 1) != 0)
    }
}
