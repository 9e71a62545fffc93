//! A worker's handle on its lab's process, and the requests that it sends there.

use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use mcpeval_scenarios::case::{Folders, TrialSpec};
use rustix::buffer::spare_capacity;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::process::Pid;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::turns::Turn;
use crate::drivers::bench::Workload;
use crate::lab::process::{self, ProcessInfo};
use crate::lab::{LabConfig, role};
use crate::target::Product;

/// The outer time limit on one trial. Every wait inside a trial has its own, shorter deadline.
const TRIAL_TIMEOUT: Duration = Duration::from_secs(30 * 60);
/// How long a lab gets to clear up after its input closes.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(15);
const TICK: Duration = Duration::from_millis(50);
/// Most trials are over by then, so their processes are never checked for idleness.
const USUAL_TRIAL: Duration = Duration::from_millis(150);
/// A lab that is idle at so many ticks in a row is only waiting.
const IDLE_TICKS: usize = 2;

#[derive(Debug, Serialize, Deserialize)]
pub struct Request {
    pub product: Product,
    pub task: Task,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Task {
    /// Answered by the first line of the product's version command.
    Version,
    /// Answered by the evidence.
    Trial(Box<TrialSpec>),
    /// Answered by a `ResidentTrial`. The product stays up, so such a lab gets no other kind of task.
    ResidentTrial(Box<TrialSpec>),
    /// Answered by the round, or by what went wrong with the lab.
    Bench(Workload),
}

/// A running lab. It ends when this is dropped, or when this process dies.
#[derive(Debug)]
pub struct LabProcess {
    child: Child,
}

impl LabProcess {
    pub fn open(
        program: &Path,
        lab_config: &LabConfig,
        stop: &AtomicBool,
    ) -> Result<(Self, Folders), String> {
        let failed = |error| format!("cannot start {}: {error}", program.display());
        // In a group of its own, so that Ctrl-C cannot cut its clearing up short.
        let child = Command::new(program)
            .args([role::SUBCOMMAND, role::LAB])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .process_group(0)
            .spawn()
            .map_err(failed)?;
        let mut lab = Self { child };
        let folders = lab.ask::<Result<Folders, String>>(lab_config, stop, None)??;
        Ok((lab, folders))
    }

    pub fn ask<T: DeserializeOwned>(
        &mut self,
        message: &impl Serialize,
        stop: &AtomicBool,
        mut turn: Option<Turn<'_>>,
    ) -> Result<T, String> {
        const DIED: &str = "the lab's process died";
        let line = serde_json::to_string(message).map_err(|error| error.to_string())?;
        let input = self.child.stdin.as_mut().ok_or(DIED)?;
        input.write_all(format!("{line}\n").as_bytes()).map_err(|_| DIED)?;
        let (started, mut reply, mut idle_ticks) = (Instant::now(), Vec::new(), 0);
        while !stop.load(Ordering::Relaxed) && started.elapsed() < TRIAL_TIMEOUT {
            self.listen(&mut reply).map_err(|_| DIED)?;
            if reply.ends_with(b"\n") {
                return serde_json::from_slice(&reply).map_err(|it| it.to_string());
            }
            if turn.is_some() && reply.is_empty() && started.elapsed() > USUAL_TRIAL {
                idle_ticks = if self.is_busy() { 0 } else { idle_ticks + 1 };
                if let Some(turn) = turn.take_if(|_| idle_ticks == IDLE_TICKS) {
                    turn.give_up();
                }
            }
        }
        Err("the trial was cut short".to_owned())
    }

    fn is_busy(&self) -> bool {
        let own = Pid::from_child(&self.child);
        process::descendants(|pid| pid == own).into_iter().any(ProcessInfo::is_busy)
    }

    /// Adds what the lab says within a tick. Fails once its output has closed.
    fn listen(&self, heard: &mut Vec<u8>) -> io::Result<()> {
        let output = self.child.stdout.as_ref().ok_or(io::ErrorKind::BrokenPipe)?;
        let tick = TICK.try_into().map_err(io::Error::other)?;
        let ready = || poll(&mut [PollFd::new(output, PollFlags::IN)], Some(&tick));
        if rustix::io::retry_on_intr(ready)? == 0 {
            return Ok(());
        }
        heard.reserve(16 << 10);
        match rustix::io::read(output, spare_capacity(heard))? {
            0 => Err(io::ErrorKind::UnexpectedEof.into()),
            _ => Ok(()),
        }
    }
}

impl Drop for LabProcess {
    fn drop(&mut self) {
        self.child.stdin = None;
        // The lab's output closes when its last process has gone.
        let started = Instant::now();
        while self.listen(&mut Vec::new()).is_ok() && started.elapsed() < CLOSE_TIMEOUT {}
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
