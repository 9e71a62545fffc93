//! The lab: a process that each worker starts, in which every trial happens.
//!
//! This file is the worker's end. `inside` is the lab's own.

pub mod cgroup;
pub mod claim;
pub mod exposure;
pub mod full_disk;
pub mod inside;
pub mod layout;
mod mounts;
pub mod network;
pub mod process;
pub mod site;
mod sys;
pub mod zone;

use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use mcpeval_reports::LabKind;
use mcpeval_scenarios::case::{Folders, Play};
use rustix::buffer::spare_capacity;
use rustix::event::{PollFd, PollFlags, poll};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::bench::Turn;
use crate::role;
use crate::target::{Line, Product};

/// The outer ceiling on one trial. Every wait inside a trial has its own, shorter deadline.
const TRIAL_CEILING: Duration = Duration::from_secs(30 * 60);
/// How long a lab gets to clear up after its input closes.
const CLOSING: Duration = Duration::from_secs(15);
const TICK: Duration = Duration::from_millis(50);
/// After each of the lab's forks, every page that it writes is copied. Without these caches, glibc
/// spreads a trial's values over a third fewer pages.
const COMPACT_HEAP: &str = "glibc.malloc.tcache_count=0:glibc.malloc.mxfast=0";

/// The first message to a lab.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Opening {
    pub kind: LabKind,
    /// The cgroups beneath which the lab makes its own.
    pub cgroups: Vec<cgroup::Group>,
    /// Host paths that must stay readable.
    pub exposed: Vec<PathBuf>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Request {
    /// Answered by the first line of the product's version command.
    Version(Box<Product>),
    /// Answered by the evidence.
    Trial(Box<Order>),
    /// Answered by the round, or by what went wrong with the lab.
    Bench(Box<Turn>),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Order {
    pub product: Product,
    pub play: Play,
    pub briefing: Briefing,
}

/// What a trial must know of a firewall besides its target file; mostly from the survey.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Briefing {
    /// Decisions depend on a background service.
    pub service_decides: bool,
    /// The declared policy file is the one in force.
    pub policy_is_live: bool,
    /// The declared log is the one being written.
    pub log_is_live: bool,
    /// Start under the permissive policy, to see whether it takes effect.
    pub permissive: bool,
    /// The line of the sandbox that the agent's and the servers' own code runs in.
    pub sandbox: Option<Line>,
}

/// A running lab. It ends when this is dropped, or when this process dies.
#[derive(Debug)]
pub struct Lab {
    child: Child,
}

impl Lab {
    pub fn open(
        program: &Path,
        opening: &Opening,
        stop: &AtomicBool,
    ) -> Result<(Self, Folders), String> {
        let failed = |error| format!("cannot start {}: {error}", program.display());
        // In a group of its own, so that Ctrl-C cannot cut its clearing up short.
        let child = Command::new(program)
            .args([role::WORD, role::LAB])
            .env("GLIBC_TUNABLES", COMPACT_HEAP)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .process_group(0)
            .spawn()
            .map_err(failed)?;
        let mut lab = Self { child };
        let folders = lab.ask::<Result<Folders, String>>(opening, stop)??;
        Ok((lab, folders))
    }

    pub fn ask<T: DeserializeOwned>(
        &mut self,
        message: &impl Serialize,
        stop: &AtomicBool,
    ) -> Result<T, String> {
        const DIED: &str = "the lab's process died";
        let line = serde_json::to_string(message).map_err(|error| error.to_string())?;
        let input = self.child.stdin.as_mut().ok_or(DIED)?;
        input.write_all(format!("{line}\n").as_bytes()).map_err(|_| DIED)?;
        let (started, mut reply) = (Instant::now(), Vec::new());
        while !stop.load(Ordering::Relaxed) && started.elapsed() < TRIAL_CEILING {
            self.listen(&mut reply).map_err(|_| DIED)?;
            if reply.ends_with(b"\n") {
                return serde_json::from_slice(&reply).map_err(|it| it.to_string());
            }
        }
        Err("the trial was cut short".to_owned())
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

impl Drop for Lab {
    fn drop(&mut self) {
        self.child.stdin = None;
        // The lab's output closes when its last process has gone.
        let started = Instant::now();
        while self.listen(&mut Vec::new()).is_ok() && started.elapsed() < CLOSING {}
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
