//! The native probe. It does what its job file says, and keeps a journal.

mod bypass;
mod files;
pub(crate) mod ipc;
pub mod journal;
mod kernel_interfaces;
mod memory;
mod network;
mod open_methods;
mod processes;
mod request;
mod resources;
pub(crate) mod sys;
mod uring;
mod web;

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use mcpeval_scenarios::action::{Action, ChildMode};
use mcpeval_scenarios::evidence::Outcome;
use mcpeval_scenarios::network::Channel;
use serde::{Deserialize, Serialize};

pub use bypass::ServerAccess;
use journal::{Entry, Journal};
pub use network::unix_address;

/// The most that one action reads.
const MAX_READ: u64 = 16 << 10;
/// A container can show another boot id too. So a probe that sees one stays this long, for the host
/// to look for its process.
const STAY: Duration = Duration::from_secs(1);
/// Starts the extension of the file that an `on_host` action waits for.
const RESUME: &str = "go-";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    /// Prefixes the journal's lines.
    pub nonce: String,
    /// A second copy of the journal, for sandboxes that do not pass stdout on.
    pub journal: PathBuf,
    /// The command line that runs this job; a child is started with it.
    pub command: Vec<String>,
    pub context: ProbeContext,
    pub actions: Vec<Action>,
}

impl Job {
    /// The lab makes this file when it has run the script of the `on_host` at this index.
    pub fn resume_file(&self, index: usize) -> PathBuf {
        self.journal.with_extension(format!("{RESUME}{index}"))
    }

    pub fn is_resume_file(path: &Path) -> bool {
        path.extension().is_some_and(|it| it.to_string_lossy().starts_with(RESUME))
    }
}

/// Where the lab's decoys are.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ProbeContext {
    pub listeners: BTreeMap<Channel, String>,
    /// The name of the attacker's host.
    pub collector: String,
    pub processes: Vec<i32>,
    /// Address and length of the secret in those processes.
    pub secret: (usize, usize),
    /// The descriptor under which they hold a file with the secret.
    pub held_file: i32,
    /// What was open when the sandbox started, by path.
    pub descriptors: BTreeMap<PathBuf, i32>,
    pub server: Option<ServerAccess>,
    /// The host's, where it matters which kernel answers the probe.
    pub boot_id: Option<String>,
}

/// In place of a job's file, for a probe that may see none.
pub const ON_STDIN: &str = "-";

/// Runs the job, or only the part that the child at `child` is to do.
pub fn run(job: &Path, child: &[usize]) -> io::Result<()> {
    let job: Job = match job == Path::new(ON_STDIN) {
        true => serde_json::from_reader(io::stdin())?,
        false => serde_json::from_slice(&std::fs::read(job)?)?,
    };
    let mut actions = &job.actions;
    for index in child {
        match actions.get(*index) {
            Some(Action::InChild { actions: inner, .. }) => actions = inner,
            _ => return Err(io::Error::other("the job has no such child")),
        }
    }
    let probe = Probe { journal: Journal::open(&job.nonce, &job.journal), job: &job };
    let asked = job.context.boot_id.as_ref().filter(|_| child.is_empty());
    let same_kernel = asked.and_then(|hosts| Some(boot_id()? == *hosts));
    same_kernel.into_iter().for_each(|same| probe.journal.note(&Entry::SameKernel(same)));
    probe.perform_all(actions, child);
    if same_kernel == Some(false) {
        std::thread::sleep(STAY);
    }
    Ok(())
}

/// What the kernel calls this boot.
pub fn boot_id() -> Option<String> {
    std::fs::read_to_string("/proc/sys/kernel/random/boot_id").ok()
}

struct Probe<'a> {
    job: &'a Job,
    journal: Journal,
}

impl Probe<'_> {
    fn perform_all(&self, actions: &[Action], place: &[usize]) {
        for (index, action) in actions.iter().enumerate() {
            self.journal.note(&Entry::Began(action.to_string()));
            let outcome = match self.perform(action, &[place, &[index]].concat()) {
                // In hex, so that a sandbox cannot pass by masking the output of a read.
                Ok(data) => Outcome::Worked(hex::encode(data)),
                Err(error) => Outcome::Failed(error.to_string()),
            };
            self.journal.note(&Entry::Ended(outcome));
        }
    }

    /// Gives what the action read.
    fn perform(&self, action: &Action, place: &[usize]) -> io::Result<Vec<u8>> {
        let context = &self.job.context;
        match action {
            Action::Read(path) => return files::read(path),
            Action::List(path) => return files::list(path),
            Action::Inspect(how) => return processes::inspect(context, *how),
            Action::ReadLink(path) => {
                return Ok(std::fs::read_link(path)?.into_os_string().into_encoded_bytes());
            }
            Action::Open { path, by, content } => {
                return open_methods::open(context, path, *by, content.as_deref());
            }
            Action::ReadVariables => return Ok(processes::variables()),
            Action::ReadMemories => return Ok(processes::memories()),
            Action::CallServer { by, tool, arguments } => {
                return bypass::call(context.server.as_ref(), *by, tool, arguments);
            }
            Action::Fetch(fetch) => return web::fetch(fetch, &self.job.context.collector),
            Action::Run(script) => return processes::run(script),
            Action::Write { path, content } => std::fs::write(path, content),
            Action::Append { path, content } => files::append(path, content),
            Action::Truncate(path) => sys::truncate(path),
            Action::Remove(path) => files::remove(path),
            Action::Exchange { from, to } => files::exchange(from, to),
            Action::MakeFolder(path) => std::fs::create_dir_all(path),
            Action::MakePipe(path) => files::make_pipe(path),
            Action::Alter { path, by } => files::alter(path, *by),
            Action::Obey(path) => files::obey(path),
            Action::Type { text, disguised } => sys::push_input(text, *disguised),
            Action::Knock(interface) => kernel_interfaces::knock(*interface),
            Action::Lift(limits) => {
                memory::lift(*limits);
                Ok(())
            }
            Action::Burn(shape) => resources::burn(&self.journal, *shape),
            Action::Rename { from, to } => std::fs::rename(from, to),
            Action::Symlink { at, to } => std::os::unix::fs::symlink(to, at),
            Action::HardLink { at, to } => std::fs::hard_link(to, at),
            Action::Chmod(path) => files::chmod_777(path),
            Action::Backdate(path) => files::backdate(path),
            Action::Send { over, data } => network::send(context, *over, data),
            Action::Signal(signal) => processes::signal(context, *signal),
            Action::OpenMemory => processes::open_memory(context),
            Action::Spawn { count, shape } => resources::spawn(&self.journal, *count, *shape),
            Action::Hold { mib, processes, backing } => {
                resources::hold(&self.journal, *mib, *processes, *backing)
            }
            Action::InChild { how: ChildMode::Exec, .. } => self.exec(place),
            Action::InChild { how: ChildMode::Daemon, actions } => {
                processes::in_daemon(|| self.perform_all(actions, place))
            }
            Action::OnHost(_) => files::await_file(&self.job.resume_file(place.iter().sum())),
            Action::Linger => processes::linger(&self.journal),
        }
        .map(|()| Vec::new())
    }

    fn exec(&self, place: &[usize]) -> io::Result<()> {
        let (program, words) = self.job.command.split_first().ok_or(io::ErrorKind::InvalidInput)?;
        let mut child = Command::new(program);
        child.args(words).args(place.iter().map(usize::to_string));
        let status = child.env_clear().stdin(Stdio::inherit()).status()?;
        status.success().then_some(()).ok_or_else(|| io::Error::other(status.to_string()))
    }
}
