//! Holds the limits that no cgroup or private root does, by measuring often and killing.

use std::collections::HashMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, thread};

use rustix::process::{self, Pid, Signal};

use super::limits;
use crate::error::{Error, Result};
use crate::plan::{Enforcer, Plan};
use crate::policy::Limit;
use crate::procfs::{self, field};

/// A process can take some tens of megabytes, or start some dozens of others, in this time.
const ROUND: Duration = Duration::from_millis(10);

/// It rests this many times as long as a round took, unless a limit is near.
const REST: u32 = 30;

/// A round that took long is followed by another after no more than this.
const MAX_REST: Duration = Duration::from_millis(250);

pub struct Watchdog<'a> {
    plan: &'a Plan,
    /// What the whole host had in shared memory, and in the scratch folder's file system, at the
    /// start. Only when these have grown by much is the run's share worth finding.
    shared_before: u64,
    stored_before: u64,
    told: Vec<Limit>,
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
        if plan.limits.iter().all(|bound| bound.by != Enforcer::Watchdog) {
            return Ok(None);
        }
        if !Path::new("/proc/thread-self/children").exists() {
            return Err(Error::new(
                "this kernel lists no children, so only a cgroup can hold limits",
            ));
        }
        let stored_before = plan.host_scratch.as_deref().map_or(0, stored);
        Ok(Some(Self { plan, shared_before: shared_memory(), stored_before, told: Vec::new() }))
    }

    pub fn run(mut self) {
        let mut rest = ROUND;
        loop {
            thread::sleep(rest);
            let started = Instant::now();
            let is_near = self.round();
            rest = if is_near { ROUND } else { (started.elapsed() * REST).clamp(ROUND, MAX_REST) };
        }
    }

    /// Says whether the command has used half of a limit.
    fn round(&mut self) -> bool {
        let all: Vec<Process> = procfs::descendants().into_iter().filter_map(measure).collect();
        let mut is_near = false;
        for bound in self.plan.limits.iter().filter(|bound| bound.by == Enforcer::Watchdog) {
            let used = match bound.limit {
                Limit::Tasks => all.iter().map(|process| process.threads).sum(),
                Limit::Memory => self.memory(&all, bound.value),
                _ => self.scratch(bound.value),
            };
            is_near |= used > bound.value / 2;
            if used <= bound.value {
                continue;
            }
            let largest = all.iter().max_by_key(|process| process.private + process.shared);
            let effect = match largest.filter(|_| bound.limit == Limit::Memory) {
                Some(_) => "a process was killed for lack of memory",
                None => "the command was killed",
            };
            // First, since the keeper ends with the command.
            if !self.told.contains(&bound.limit) {
                self.told.push(bound.limit);
                limits::tell(self.plan, bound.limit, effect);
            }
            match largest.filter(|_| bound.limit == Limit::Memory) {
                Some(process) => kill(process),
                None => all.iter().for_each(kill),
            }
        }
        is_near
    }

    /// Exact only above the limit.
    fn memory(&self, all: &[Process], limit: u64) -> u64 {
        let unmapped = shared_memory().saturating_sub(self.shared_before);
        let at_most = all.iter().map(|it| it.private + it.shared).sum::<u64>() + unmapped;
        if at_most <= limit {
            return at_most;
        }
        let mut files = HashMap::new();
        let mapped: u64 = all.iter().map(|process| own_share(process.id, &mut files)).sum();
        let private_root =
            if self.plan.namespaces { stored(Path::new("/")) + system_v() } else { 0 };
        mapped + files.values().sum::<u64>() + private_root
    }

    /// Exact only above the limit.
    fn scratch(&self, limit: u64) -> u64 {
        let Some(top) = &self.plan.host_scratch else { return 0 };
        let at_most = stored(top).saturating_sub(self.stored_before);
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

fn system_v() -> u64 {
    const RESIDENT_COLUMN: usize = 14;
    let table = procfs::read(Path::new("/proc/sysvipc/shm"));
    let resident = |line: &str| line.split_whitespace().nth(RESIDENT_COLUMN)?.parse::<u64>().ok();
    table.lines().filter_map(resident).sum()
}

fn shared_memory() -> u64 {
    bytes(&procfs::read(Path::new("/proc/meminfo")), "Shmem")
}

fn stored(folder: &Path) -> u64 {
    rustix::fs::statvfs(folder).map_or(0, |it| it.f_blocks.saturating_sub(it.f_bfree) * it.f_frsize)
}

fn bytes(table: &str, name: &str) -> u64 {
    let kibibytes = field(table, name).and_then(|it| it.strip_suffix(" kB")?.parse::<u64>().ok());
    kibibytes.unwrap_or(0) << 10
}

fn folder(id: Pid) -> PathBuf {
    format!("/proc/{}", id.as_raw_pid()).into()
}
