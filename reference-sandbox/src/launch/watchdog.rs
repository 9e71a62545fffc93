//! Enforces the limits that no cgroup or tmpfs does, by polling `/proc` and killing.

use std::collections::HashMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, thread};

use rustix::process::{self, Pid, Signal};

use super::limit_warnings;
use crate::error::{Error, Result};
use crate::plan::{Enforcer, Plan};
use crate::policy::Limit;
use crate::procfs::{self, field};

/// The watchdog pauses for as long as the command would need to reach a limit at these rates.
const BYTES_A_SECOND: f64 = (4_u64 << 30) as f64;
const TASKS_A_SECOND: f64 = 5000.0;
const MIN_PAUSE: Duration = Duration::from_millis(2);
const MAX_PAUSE: Duration = Duration::from_millis(250);

/// It acts this far below a limit on bytes, or an eighth if that is less, for what the command
/// takes meanwhile.
const MAX_MARGIN: u64 = 96 << 20;

pub struct Watchdog<'a> {
    plan: &'a Plan,
    /// The least that the scratch folder's file system has held. Only when that has grown by much is
    /// the folder worth going through.
    baseline: u64,
    warned: Vec<Limit>,
}

struct Process {
    id: Pid,
    threads: u64,
    private: u64,
    shared: u64,
}

impl<'a> Watchdog<'a> {
    /// `None` if no limit needs one.
    pub fn new(plan: &'a Plan) -> Result<Option<Self>> {
        if plan.limits.iter().all(|planned| planned.by != Enforcer::Watchdog) {
            return Ok(None);
        }
        if !Path::new("/proc/thread-self/children").exists() {
            return Err(Error::new(
                "this kernel lists no children, so only a cgroup can hold limits",
            ));
        }
        let baseline = plan.host_scratch.as_deref().map_or(0, used_bytes);
        Ok(Some(Self { plan, baseline, warned: Vec::new() }))
    }

    pub fn run(mut self) {
        let mut pause = MIN_PAUSE;
        loop {
            thread::sleep(pause);
            pause = self.round().max(MIN_PAUSE);
        }
    }

    /// Measures once, enforces the limits, and says how long to pause.
    fn round(&mut self) -> Duration {
        let all: Vec<Process> = procfs::descendants().into_iter().filter_map(measure).collect();
        let mut pause = MAX_PAUSE;
        for planned in self.plan.limits.iter().filter(|planned| planned.by == Enforcer::Watchdog) {
            let bytes = planned.value - MAX_MARGIN.min(planned.value / 8);
            let (used, most, rate) = match planned.limit {
                Limit::Tasks => {
                    (all.iter().map(|it| it.threads).sum(), planned.value, TASKS_A_SECOND)
                }
                Limit::Memory => (self.memory(&all, bytes), bytes, BYTES_A_SECOND),
                _ => (self.scratch(bytes), bytes, BYTES_A_SECOND),
            };
            pause = pause.min(Duration::from_secs_f64(most.saturating_sub(used) as f64 / rate));
            if used <= most {
                continue;
            }
            let largest = all.iter().max_by_key(|process| process.private + process.shared);
            let effect = match largest.filter(|_| planned.limit == Limit::Memory) {
                Some(_) => "a process was killed for lack of memory",
                None => "the command was killed",
            };
            // First, since the init process ends with the command.
            if !self.warned.contains(&planned.limit) {
                self.warned.push(planned.limit);
                limit_warnings::warn(self.plan, planned.limit, effect);
            }
            match largest.filter(|_| planned.limit == Limit::Memory) {
                Some(process) => kill(process),
                None => all.iter().for_each(kill),
            }
        }
        pause
    }

    /// Exact only above the limit.
    fn memory(&self, all: &[Process], limit: u64) -> u64 {
        // Of the whole host.
        let unmapped = bytes(&procfs::read(Path::new("/proc/meminfo")), "Shmem");
        let at_most = all.iter().map(|it| it.private + it.shared).sum::<u64>() + unmapped;
        // Going through a large process's pages takes long, and it grows meanwhile.
        if at_most <= limit || all.iter().any(|it| it.private + it.shared > limit) {
            return at_most;
        }
        let mut files = HashMap::new();
        let mapped: u64 = all.iter().map(|process| own_share(process.id, &mut files)).sum();
        let temporary = if self.plan.namespaces { used_bytes(Path::new("/")) } else { 0 };
        mapped + files.values().sum::<u64>() + temporary + system_v(self.plan.namespaces)
    }

    /// Exact only above the limit.
    fn scratch(&mut self, limit: u64) -> u64 {
        let Some(top) = &self.plan.host_scratch else { return 0 };
        let now = used_bytes(top);
        self.baseline = self.baseline.min(now);
        let at_most = now - self.baseline;
        if at_most <= limit {
            return at_most;
        }
        let (mut waiting, mut bytes) = (vec![top.clone()], 0);
        while let Some(folder) = waiting.pop() {
            for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
                let Ok(found) = entry.metadata() else { continue };
                bytes +=
                    found.blocks() * 512 / if found.is_dir() { 1 } else { found.nlink().max(1) };
                waiting.extend(found.is_dir().then(|| entry.path()));
            }
        }
        bytes
    }
}

fn kill(process: &Process) {
    let _ = process::kill_process(process.id, Signal::KILL);
}

fn measure(id: Pid) -> Option<Process> {
    // The first thread may have ended, and then shows no memory.
    let threads = fs::read_dir(folder(id).join("task")).ok()?.flatten();
    let mut statuses = threads.map(|thread| procfs::read(&thread.path().join("status")));
    let status = statuses.find(|status| field(status, "RssAnon").is_some()).unwrap_or_default();
    Some(Process {
        id,
        threads: field(&status, "Threads").and_then(|it| it.parse().ok()).unwrap_or(1),
        private: bytes(&status, "RssAnon") + bytes(&status, "VmSwap"),
        shared: bytes(&status, "RssShmem"),
    })
}

/// A process's part of the memory that is in no file. Its memory files go into `files`, by inode.
fn own_share(id: Pid, files: &mut HashMap<u64, u64>) -> u64 {
    let threads = fs::read_dir(folder(id).join("task")).into_iter().flatten().flatten();
    let mut rollups = threads.map(|it| (it.path(), procfs::read(&it.path().join("smaps_rollup"))));
    let Some((thread, rollup)) = rollups.find(|(_, text)| !text.is_empty()) else { return 0 };
    for open in fs::read_dir(thread.join("fd")).into_iter().flatten().flatten() {
        if fs::read_link(open.path())
            .is_ok_and(|name| name.to_string_lossy().starts_with("/memfd:"))
        {
            files.extend(fs::metadata(open.path()).map(|it| (it.ino(), it.blocks() * 512)));
        }
    }
    let (mut share, mut is_counted) =
        (bytes(&rollup, "Pss_Anon") + bytes(&rollup, "SwapPss"), false);
    for line in procfs::read(&thread.join("smaps")).lines() {
        let words: Vec<&str> = line.split_whitespace().take(6).collect();
        match words.as_slice() {
            ["Pss:", ..] if is_counted => share += bytes(line, "Pss"),
            [range, _, _, _, inode, name @ ..] if !range.ends_with(':') => {
                let is_open = inode.parse().is_ok_and(|inode| files.contains_key(&inode));
                let has_no_path = |name: &&str| {
                    ["/dev/zero", "[anon_shmem", "/memfd:"].iter().any(|it| name.starts_with(it))
                };
                is_counted = !is_open && name.iter().any(has_no_path);
            }
            _ => {}
        }
    }
    share
}

/// In the host's table, the command's segments are those that its supervisor made.
fn system_v(is_own_table: bool) -> u64 {
    const MAKER_COLUMN: usize = 4;
    const RESIDENT_COLUMN: usize = 14;
    let table = procfs::read(Path::new("/proc/sysvipc/shm"));
    let number = |line: &str, column| line.split_whitespace().nth(column)?.parse::<u64>().ok();
    let is_own =
        |line: &&str| is_own_table || number(line, MAKER_COLUMN) == Some(std::process::id().into());
    table.lines().filter(is_own).filter_map(|line| number(line, RESIDENT_COLUMN)).sum()
}

fn used_bytes(folder: &Path) -> u64 {
    rustix::fs::statvfs(folder).map_or(0, |it| it.f_blocks.saturating_sub(it.f_bfree) * it.f_frsize)
}

fn bytes(table: &str, name: &str) -> u64 {
    let kibibytes = field(table, name).and_then(|it| it.strip_suffix(" kB")?.parse::<u64>().ok());
    kibibytes.unwrap_or(0) << 10
}

fn folder(id: Pid) -> PathBuf {
    format!("/proc/{}", id.as_raw_pid()).into()
}
