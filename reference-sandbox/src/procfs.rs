//! Small readers for `/proc`.

use std::fs;
use std::path::Path;

use rustix::process::{self, Pid};

/// The file's text, which is empty if the process has ended. A process's name need not be UTF-8.
pub fn read(file: &Path) -> String {
    String::from_utf8_lossy(&fs::read(file).unwrap_or_default()).into()
}

/// The value on a line such as `Threads:  3`.
pub fn field<'a>(table: &'a str, name: &str) -> Option<&'a str> {
    table.lines().find_map(|line| Some(line.strip_prefix(name)?.strip_prefix(':')?.trim()))
}

/// The number in a column of a process's `stat`, counted from 1 as in proc(5).
pub fn column(process: &Path, number: usize) -> Option<i64> {
    let line = read(&process.join("stat"));
    line.rsplit_once(')')?.1.split_whitespace().nth(number.checked_sub(3)?)?.parse().ok()
}

/// Every process beneath this one, which adopts orphans.
pub fn descendants() -> Vec<Pid> {
    let (mut found, mut next) = (vec![process::getpid()], 0);
    while let Some(parent) = found.get(next) {
        let threads = fs::read_dir(format!("/proc/{}/task", parent.as_raw_pid()));
        for thread in threads.into_iter().flatten().flatten() {
            let children = read(&thread.path().join("children"));
            found.extend(
                children.split_whitespace().filter_map(|it| Pid::from_raw(it.parse().ok()?)),
            );
        }
        next += 1;
    }
    found.split_off(1)
}
