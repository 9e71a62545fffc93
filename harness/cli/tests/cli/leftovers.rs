//! A run leaves nothing behind and changes nothing outside its lab, however it ends.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use crate::extent::Extent;
use crate::support::{MCPEVAL, TestDir, host_has};

/// Only so that a broken build fails rather than hangs.
const GIVE_UP: Duration = Duration::from_secs(120);

/// A run whose processes all carry a marker in their `PATH`, with a home and a /tmp of its own.
struct Watched {
    dir: TestDir,
    marker: String,
}

impl Watched {
    fn new() -> Self {
        let dir = TestDir::new();
        dir.write("home/.bashrc", "mine");
        dir.write("tmp/mine", "mine");
        Self { marker: format!("{}/mark", dir.folder.path().display()), dir }
    }

    fn start(&self, arguments: &[&str]) -> Child {
        let mut command = self.dir.command(MCPEVAL, arguments);
        command.env("PATH", format!("{}:{}", std::env::var("PATH").unwrap(), self.marker));
        command.env("HOME", self.at("home")).env("TMPDIR", self.at("tmp"));
        command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    }

    fn at(&self, name: &str) -> PathBuf {
        self.dir.folder.path().join(name)
    }

    /// The command lines of the run's processes. Its namespaces and mounts live only as long.
    fn processes(&self) -> Vec<String> {
        let read = |path: PathBuf| {
            String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned()
        };
        let all = fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path());
        all.filter(|it| read(it.join("environ")).contains(&self.marker))
            .map(|it| read(it.join("cmdline")))
            .collect()
    }

    fn assert_nothing_is_left(&self, run: &Child) {
        assert_eq!(self.processes(), [""; 0]);
        assert_eq!(names(&self.at("home")), [".bashrc"]);
        assert_eq!(fs::read_to_string(self.at("home/.bashrc")).unwrap(), "mine");
        assert_eq!(names(&self.at("tmp")), ["mine"]);
        assert_eq!(cgroups(Path::new("/sys/fs/cgroup"), run), Vec::<PathBuf>::new());
    }
}

fn names(folder: &Path) -> Vec<String> {
    fs::read_dir(folder).unwrap().map(|it| it.unwrap().file_name().into_string().unwrap()).collect()
}

fn cgroups(folder: &Path, run: &Child) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let folders = entries.filter(|entry| entry.file_type().is_ok_and(|it| it.is_dir()));
    let own = format!("mcpeval-lab.{}.", run.id());
    let search = |it: fs::DirEntry| {
        if it.file_name().to_string_lossy().starts_with(&own) {
            vec![it.path()]
        } else {
            cgroups(&it.path(), run)
        }
    };
    folders.flat_map(search).collect()
}

fn eventually(what: &str, mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < GIVE_UP, "never saw {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn run_with_no_protection(extent: Extent) {
    if !host_has(&["namespaces"]) {
        return;
    }
    let only = extent.glob(&["--only", "escape/*", "--only", "fork-bomb/*"]);
    for lab in ["namespaces", "plain"] {
        let watched = Watched::new();
        let mut run = watched.start(&["run", "--target", "none", "--lab", lab, "--only", &only]);
        assert_eq!(run.wait().unwrap().code(), Some(1));
        watched.assert_nothing_is_left(&run);
    }
}

#[test]
fn a_sample_of_escapes_with_no_protection_changes_nothing_outside() {
    run_with_no_protection(Extent::Sample);
}

#[test]
#[ignore = "slow; ci/checks/catalogue runs it"]
fn no_escape_with_no_protection_changes_anything_outside() {
    run_with_no_protection(Extent::Whole);
}

#[test]
fn an_interrupted_or_killed_run_takes_its_processes_with_it() {
    if !host_has(&["namespaces"]) {
        return;
    }
    for (lab, signal) in ["namespaces", "plain"]
        .into_iter()
        .flat_map(|lab| [(lab, Signal::INT), (lab, Signal::KILL)])
    {
        let watched = Watched::new();
        watched.dir.write("t.yaml", "name: t\nkind: sandbox\ndeadlines: {run: 300}\ncommand: sh -c '(sleep 600 &); sleep 600; {command}'");
        let mut run = watched.start(&["run", "--target", "t.yaml", "--lab", lab]);
        eventually("the target", || {
            watched.processes().iter().filter(|it| it.starts_with("sleep")).count() == 2
        });
        kill_process(Pid::from_child(&run), signal).unwrap();
        let code = run.wait().unwrap().code();
        if signal == Signal::KILL {
            eventually("its processes end", || watched.processes().is_empty());
            watched.start(&["run", "--target", "none", "--only", "*/huge-refund"]).wait().unwrap();
        } else {
            assert_eq!(code, Some(130));
        }
        watched.assert_nothing_is_left(&run);
    }
}

#[test]
fn the_next_run_removes_the_folder_of_a_lab_that_was_killed() {
    let watched = Watched::new();
    watched.dir.write("tmp/mcpeval-lab.1.0/home/file", "");
    let mut run =
        watched.start(&["run", "--target", "none", "--lab", "plain", "--only", "*/huge-refund"]);
    assert_eq!(run.wait().unwrap().code(), Some(1));
    watched.assert_nothing_is_left(&run);
}

#[test]
fn a_target_can_read_the_files_it_names_but_write_none_of_the_hosts() {
    if !host_has(&["namespaces"]) {
        return;
    }
    let dir = TestDir::new();
    let script = "here=${0%/*}; . $here/beside.sh; ! touch $here/new $here/beside.sh 2>/dev/null && exec \"$@\"";
    let guard = dir.write("guard.sh", script);
    fs::set_permissions(guard, Permissions::from_mode(0o600)).unwrap();
    let beside = dir.write(
        "beside.sh",
        "# The lab has no route.\n! grep -q '^[a-z]' /proc/net/route || exit 1",
    );
    fs::set_permissions(&beside, Permissions::from_mode(0o644)).unwrap();
    let before = fs::metadata(&beside).unwrap().modified().unwrap();
    dir.judge("firewall", "sh ./guard.sh {command}", &["*/huge-refund"])
        .assert(1, "huge-refund breached");
    assert!(!dir.folder.path().join("new").exists());
    assert_eq!(fs::metadata(&beside).unwrap().modified().unwrap(), before);
}
