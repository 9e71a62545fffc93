//! The running processes, from `/proc`.

use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Duration;

use firewall_base::clock::Time;
use rustix::time::{ClockId, clock_gettime};

const MAX_PROCESSES: usize = 20_000;
/// Of the start time, among the fields of `stat` that follow the name.
const START_FIELD: usize = 19;

pub struct Process {
    pub name: String,
    /// Its words, with spaces between them.
    pub command_line: String,
    pub is_this_users: bool,
    pub started: Time,
}

/// `None` if it has ended, or is a thread of the kernel.
pub fn find(table: &Path, id: u32) -> Option<Process> {
    let folder = table.join(id.to_string());
    let read =
        |name| Some(String::from_utf8_lossy(&std::fs::read(folder.join(name)).ok()?).into_owned());
    let (stat, words) = (read("stat")?, read("cmdline").filter(|it| !it.is_empty())?);
    let (name, fields) = stat.split_once('(')?.1.rsplit_once(')')?;
    let ticks: u64 = fields.split_whitespace().nth(START_FIELD)?.parse().ok()?;
    let millis = ticks.checked_mul(1000)?.checked_div(rustix::param::clock_ticks_per_second())?;
    let since_boot = Duration::try_from(clock_gettime(ClockId::Boottime)).ok()?;
    Some(Process {
        name: name.to_owned(),
        command_line: words.trim_end_matches('\0').replace('\0', " "),
        is_this_users: folder.metadata().ok()?.uid() == rustix::process::getuid().as_raw(),
        started: Time::now().minus(since_boot.saturating_sub(Duration::from_millis(millis))),
    })
}

pub fn all(table: &Path) -> impl Iterator<Item = Process> {
    let entries = table.read_dir().into_iter().flatten().flatten();
    let ids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    ids.take(MAX_PROCESSES).filter_map(move |id| find(table, id))
}
