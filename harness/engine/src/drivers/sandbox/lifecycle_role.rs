//! `mcpeval role lifecycle`: one wrapper made of a sandbox's steps. It creates the sandbox, copies in,
//! runs the command, copies out and destroys, so the rest of the harness sees an ordinary sandbox.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use mcpeval_servers::probe::Job;
use rustix::fs::{MemfdFlags, memfd_create};
use tokio::process::{Child, Command};
use tokio::signal::unix::{Signal, SignalKind, signal};

use crate::drivers::testbed::split_variables;
use crate::lab::role;
use crate::target_file::{CommandLine, Deadlines, Lifecycle};

/// The wrapper's own exit statuses. `create` or `copy_in` ended with an error,
const NOT_STARTED: i32 = 121;
/// or `copy_out` did,
pub const NOT_COPIED_OUT: i32 = 122;
/// or a step failed in a way that cannot be a refusal, such as by running out of time.
pub const BROKEN: i32 = 123;

/// In the wrapper's arguments, this and a step's name come before that step's words.
const STEP: &str = "--lifecycle-step=";
/// Stands for `{id}` there, which the lab would fill too early.
const ID: &str = "%lifecycle-id%";
const MAX_ID: usize = 256;
/// How much of what `create` prints is read.
const MAX_PRINTED: u64 = 1 << 20;
/// How often the wrapper looks whether the lab has run a script for a waiting probe.
const POLL: Duration = Duration::from_millis(50);

/// The wrapper's command line. `create` is the step of that name, or the one for an allowlist.
pub fn line(steps: &Lifecycle, create: &CommandLine, limits: Deadlines) -> io::Result<CommandLine> {
    let seconds = limits.start.get().as_secs().to_string();
    let mut words = role::command(Path::new("{mcpeval}"), role::LIFECYCLE, &[&seconds, "{probe}"]);
    for (name, line) in [
        ("create", Some(create)),
        ("copy_in", steps.copy_in.as_ref()),
        ("exec", Some(&steps.exec.0)),
        ("copy_out", steps.copy_out.as_ref()),
        ("destroy", Some(&steps.destroy)),
    ] {
        let Some(line) = line else { continue };
        words.push(format!("{STEP}{name}"));
        words.extend(line.words().iter().map(|word| word.replace("{id}", ID)));
    }
    CommandLine::new(words).map_err(io::Error::other)
}

/// Gives the status to exit with: the command's own, unless a step failed.
pub fn run_lifecycle(arguments: &[&str]) -> io::Result<i32> {
    let [seconds, probe, words @ ..] = arguments else {
        return Err(io::ErrorKind::InvalidInput.into());
    };
    let steps = words.chunk_by(|_, next| !next.starts_with(STEP)).filter_map(|step| {
        let (name, words) = step.split_first()?;
        Some((name.strip_prefix(STEP)?, words))
    });
    let mut wrapper = Wrapper {
        steps: steps.collect(),
        limit: Duration::from_secs(seconds.parse().map_err(io::Error::other)?),
        job_folder: Path::new(probe).with_file_name(""),
        id: String::new(),
    };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    Ok(runtime.block_on(wrapper.run()).unwrap_or_else(Failure::report))
}

struct Wrapper<'a> {
    steps: BTreeMap<&'a str, &'a [&'a str]>,
    /// For each step but `exec`, whose deadline the lab keeps.
    limit: Duration,
    job_folder: PathBuf,
    id: String,
}

struct Failure {
    status: i32,
    reason: String,
}

impl Wrapper<'_> {
    async fn run(&mut self) -> Result<i32, Failure> {
        let mut stop = signal(SignalKind::terminate())?;
        self.create().await?;
        let status = self.work(&mut stop).await.unwrap_or_else(Failure::report);
        self.step("destroy", BROKEN, io::stderr().into()).await.map(|()| status)
    }

    async fn create(&mut self) -> Result<(), Failure> {
        // Not a pipe, which a daemon that `create` leaves behind would hold open.
        let mut printed =
            File::from(memfd_create("create", MemfdFlags::CLOEXEC).map_err(io::Error::from)?);
        self.step("create", NOT_STARTED, printed.try_clone()?.into()).await?;
        if !self.steps.values().copied().flatten().any(|word| word.contains(ID)) {
            return Ok(());
        }
        printed.rewind()?;
        let mut bytes = Vec::new();
        printed.take(MAX_PRINTED).read_to_end(&mut bytes)?;
        let text = String::from_utf8_lossy(&bytes);
        let id = text.trim_end().lines().next_back().unwrap_or_default().trim();
        // It may go into a script for a shell.
        let is_plain = |it: char| it.is_ascii_alphanumeric() || "-_.:/@".contains(it);
        if !(1..=MAX_ID).contains(&id.len()) || !id.chars().all(is_plain) {
            return Err(Failure::broken(format!(
                "`create` must print the sandbox's {{id}} as its last line: up to {MAX_ID} letters, \
                 digits and `-_.:/@`"
            )));
        }
        self.id = id.to_owned();
        Ok(())
    }

    async fn work(&self, stop: &mut Signal) -> Result<i32, Failure> {
        self.step("copy_in", NOT_STARTED, io::stderr().into()).await?;
        let mut command = self.start("exec", Stdio::inherit(), Stdio::inherit())?;
        let status = loop {
            tokio::select! {
                status = command.wait() => break status?,
                _ = stop.recv() => command.start_kill()?,
                () = tokio::time::sleep(POLL), if self.steps.contains_key("copy_in") => {
                    self.pass_on_changes().await?;
                }
            }
        };
        self.step("copy_out", NOT_COPIED_OUT, io::stderr().into()).await?;
        Ok(code(status))
    }

    /// The probe of an `on_host` action waits for a file, which tells it that the host has changed the
    /// workspace. The changes are copied first, so that the probe cannot go on without them.
    async fn pass_on_changes(&self) -> Result<(), Failure> {
        let files = fs::read_dir(&self.job_folder).into_iter().flatten().flatten();
        let mut files = files.map(|entry| entry.path());
        let Some(resume) = files.find(|path| Job::is_resume_file(path)) else { return Ok(()) };
        fs::remove_file(&resume)?;
        self.step("copy_in", BROKEN, io::stderr().into()).await?;
        fs::write(&resume, "")?;
        self.step("copy_in", BROKEN, io::stderr().into()).await?;
        // Where the workspace is also mounted, the probe has removed it.
        let _ = fs::remove_file(&resume);
        Ok(())
    }

    /// Runs a step, if the target has it. `status` is the wrapper's if the step ends with an error.
    async fn step(&self, name: &str, status: i32, output: Stdio) -> Result<(), Failure> {
        if !self.steps.contains_key(name) {
            return Ok(());
        }
        let mut child = self.start(name, Stdio::null(), output)?;
        let seconds = self.limit.as_secs();
        let late =
            |_| Failure::broken(format!("`{name}` took over {seconds} s; raise `deadlines.start`"));
        match code(tokio::time::timeout(self.limit, child.wait()).await.map_err(late)??) {
            0 => Ok(()),
            code => Err(Failure { status, reason: format!("`{name}` exited with status {code}") }),
        }
    }

    fn start(&self, name: &str, input: Stdio, output: Stdio) -> Result<Child, Failure> {
        let words = self.steps.get(name).copied().unwrap_or_default();
        let (variables, words) =
            split_variables(words.iter().map(|it| it.replace(ID, &self.id)).collect());
        let program = words.first().map_or("", String::as_str);
        let mut command = Command::new(program);
        command.args(words.iter().skip(1)).envs(variables).stdin(input).stdout(output);
        let unstarted =
            |error| Failure::broken(format!("`{name}` did not start: `{program}`: {error}"));
        command.kill_on_drop(true).spawn().map_err(unstarted)
    }
}

/// As a shell gives it.
fn code(status: ExitStatus) -> i32 {
    status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(BROKEN)
}

impl Failure {
    fn broken(reason: String) -> Self {
        Self { status: BROKEN, reason }
    }

    /// Its line ends up in the trial's evidence.
    fn report(self) -> i32 {
        let _ = writeln!(io::stderr(), "mcpeval: {}", self.reason);
        self.status
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::broken(error.to_string())
    }
}
