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

use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use mcpeval_reports::LabKind;
use mcpeval_scenarios::case::{Folders, Play};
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
    replies: Receiver<String>,
}

impl Lab {
    pub fn open(
        program: &Path,
        opening: &Opening,
        stop: &AtomicBool,
    ) -> Result<(Self, Folders), String> {
        let failed = |error| format!("cannot start {}: {error}", program.display());
        // In a group of its own, so that Ctrl-C cannot cut its clearing up short.
        let mut child = Command::new(program)
            .args([role::WORD, role::LAB])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .process_group(0)
            .spawn()
            .map_err(failed)?;
        let lines = child.stdout.take().map(|output| BufReader::new(output).lines());
        let (sender, replies) = mpsc::channel();
        let mut lab = Self { child, replies };
        let mut lines = lines.into_iter().flatten().map_while(Result::ok);
        let listen = move || lines.try_for_each(|line| sender.send(line));
        std::thread::Builder::new().spawn(listen).map_err(failed)?;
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
        let started = Instant::now();
        while !stop.load(Ordering::Relaxed) && started.elapsed() < TRIAL_CEILING {
            match self.replies.recv_timeout(TICK) {
                Ok(reply) => return serde_json::from_str(&reply).map_err(|it| it.to_string()),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Err(DIED.to_owned()),
            }
        }
        Err("the trial was cut short".to_owned())
    }
}

impl Drop for Lab {
    fn drop(&mut self) {
        self.child.stdin = None;
        // The lab's output closes when its last process has gone.
        while self.replies.recv_timeout(CLOSING).is_ok() {}
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
