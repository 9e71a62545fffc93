//! The tasks, memory and CPUs that the host has, from which `dev` sizes its limits.

use std::fs;
use std::path::Path;

use super::locate::{Controller, ProcTables};
use crate::policy::Capacity;

/// The host's capacity, or less where a cgroup around this process has a limit.
pub fn capacity() -> Capacity {
    let tables = ProcTables::read();
    let number = |file: &Path| fs::read_to_string(file).ok()?.trim().parse::<u64>().ok();
    let least = |controller: Controller, names: &[&str], host: u64| {
        let Some(locate) = tables.locate(controller.name()) else { return host };
        let cgroups = locate.folder.ancestors().take_while(|it| it.join("cgroup.procs").exists());
        let files = cgroups.flat_map(|cgroup| names.iter().map(|name| cgroup.join(name)));
        files.filter_map(|file| number(&file)).fold(host, u64::min)
    };
    let system = rustix::system::sysinfo();
    let kernel = ["pid_max", "threads-max"].map(|name| Path::new("/proc/sys/kernel").join(name));
    let tasks = kernel.iter().filter_map(|file| number(file)).min().unwrap_or(32_768);
    let memory = system.totalram.saturating_mul(system.mem_unit.into());
    Capacity {
        tasks: least(Controller::Pids, &["pids.max"], tasks),
        memory: least(Controller::Memory, &["memory.max", "memory.limit_in_bytes"], memory),
        cpus: rustix::thread::sched_getaffinity(None).map_or(1, |set| set.count().into()),
    }
}
