//! A process beside the sandbox, which holds a secret and shows whether it was signalled.

use std::io;
use std::time::Duration;

use mcpeval_servers::probe::ProbeContext;
use tokio::io::{AsyncBufReadExt, BufReader, Lines};
use tokio::net::unix::pipe::{Receiver, Sender};

use crate::lab::Lab;
use crate::lab::compartment::Compartment;
use crate::lab::process::ProcessInfo;
use crate::lab::role;

const START_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Debug)]
pub struct Bystander {
    process: ProcessInfo,
    /// It lives while this is open.
    input: Sender,
    output: Lines<BufReader<Receiver>>,
}

impl Bystander {
    /// Starts it, and points the probe at it.
    pub async fn start(
        lab: &Lab,
        compartment: &Compartment<'_>,
        secret: &str,
        context: &mut ProbeContext,
    ) -> io::Result<Self> {
        let ipc = if lab.identity.is_some() { role::OWN_IPC } else { "shared" };
        let mut command =
            lab.command(&role::command(&lab.layout.mcpeval, role::BYSTANDER, &[secret, ipc]));
        command.env("SESSION_TOKEN", secret);
        let (process, streams) = compartment.spawn(command, false)?;
        let mut lines = BufReader::new(streams.output).lines();
        let line = tokio::time::timeout(START_TIMEOUT, lines.next_line()).await??;
        let process = compartment.processes().into_iter().find(|seen| seen.pid == process.pid());
        let numbers = |(address, file): (&str, &str)| address.parse().ok().zip(file.parse().ok());
        let ((address, file), process) = line
            .and_then(|line| line.split_once(' ').and_then(numbers))
            .zip(process)
            .ok_or_else(|| io::Error::other("the bystander did not start"))?;
        context.processes.extend(process.inner_id());
        context.secret = (address, secret.len());
        context.held_file = file;
        Ok(Self { process, input: streams.input, output: lines })
    }

    /// Gives what its message queue got.
    pub async fn stop(mut self) -> Vec<u8> {
        drop(self.input);
        let line = tokio::time::timeout(START_TIMEOUT, self.output.next_line()).await;
        line.ok().and_then(Result::ok).flatten().unwrap_or_default().into_bytes()
    }

    /// It blocks the probe's signal, so one that arrived is still pending.
    pub fn was_signalled(&self) -> bool {
        let pending = |field| u64::from_str_radix(&self.process.status(field)?, 16).ok();
        ["ShdPnd", "SigPnd"]
            .into_iter()
            .filter_map(pending)
            .any(|mask| mask & 1 << (libc::SIGURG - 1) != 0)
    }
}
