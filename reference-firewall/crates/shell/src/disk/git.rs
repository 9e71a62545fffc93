//! Asks git about a repository that the agent controls.
//!
//! Only commands that read are run, by the system's own git, with every setting switched off
//! through which a repository could have a program started or a remote contacted.

use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Instant;

use rustix::event::{PollFd, PollFlags, Timespec, poll};

/// Where the system keeps git. `PATH` is not used, since it may lead into the workspace.
const PROGRAMS: [&str; 5] = [
    "/usr/local/bin/git",
    "/usr/bin/git",
    "/bin/git",
    "/run/current-system/sw/bin/git",
    "/home/linuxbrew/.linuxbrew/bin/git",
];
const SETTINGS: [&str; 3] = ["core.fsmonitor=", "core.hooksPath=/dev/null", "protocol.allow=never"];
const VARIABLES: [(&str, &str); 4] = [
    ("GIT_OPTIONAL_LOCKS", "0"),
    ("GIT_NO_LAZY_FETCH", "1"),
    ("GIT_ALLOW_PROTOCOL", ""),
    ("LC_ALL", "C"),
];
const MAX_OUTPUT_BYTES: usize = 64 << 20;

pub struct GitClient {
    home: PathBuf,
    deadline: Instant,
    /// For each folder, the settings that switch its filters off.
    filters: HashMap<PathBuf, Option<Vec<String>>>,
}

impl GitClient {
    pub fn new(home: &Path, deadline: Instant) -> Self {
        Self { home: home.to_owned(), deadline, filters: HashMap::new() }
    }

    /// What git prints, split at NULs or line ends. `None` if it fails or is too slow.
    pub fn lines(&mut self, folder: &Path, words: &[&str]) -> Option<Vec<String>> {
        if !self.filters.contains_key(folder) {
            self.filters.insert(folder.to_owned(), self.without_filters(folder));
        }
        let output = self.run(folder, self.filters.get(folder)?.as_ref()?, words)?;
        let separator = if words.contains(&"-z") { '\0' } else { '\n' };
        Some(output.split_terminator(separator).map(str::to_owned).collect())
    }

    /// Git runs a file's filter to compare it with the index. Without it, the file counts as
    /// changed.
    fn without_filters(&self, folder: &Path) -> Option<Vec<String>> {
        let keys = self.run(folder, &[], &["config", "-z", "--name-only", "--list"])?;
        let filters = keys.split('\0').filter(|key| key.starts_with("filter."));
        // `-c` would take an equals sign in the name for the end of it.
        filters.map(|key| (!key.contains(['=', '\u{fffd}'])).then(|| format!("{key}="))).collect()
    }

    fn run(&self, folder: &Path, settings: &[String], words: &[&str]) -> Option<String> {
        let mut command = Command::new(PROGRAMS.into_iter().find(|it| Path::new(it).is_file())?);
        for setting in SETTINGS.into_iter().chain(settings.iter().map(String::as_str)) {
            command.args(["-c", setting]);
        }
        command.args(words).current_dir(folder).env_clear().envs(VARIABLES).env("HOME", &self.home);
        let mut git = command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .ok()?;
        let output = self.output_of(&mut git);
        if output.is_none() {
            let _ = git.kill();
        }
        git.wait().ok().filter(|status| status.success())?;
        Some(String::from_utf8_lossy(&output?).into_owned())
    }

    fn output_of(&self, git: &mut Child) -> Option<Vec<u8>> {
        let (mut pipe, mut output, mut buffer) =
            (git.stdout.take()?, Vec::new(), vec![0; 64 << 10]);
        while output.len() <= MAX_OUTPUT_BYTES {
            let left =
                Timespec::try_from(self.deadline.checked_duration_since(Instant::now())?).ok()?;
            if poll(&mut [PollFd::new(&pipe, PollFlags::IN)], Some(&left))
                .is_ok_and(|ready| ready > 0)
            {
                match pipe.read(&mut buffer).ok()? {
                    0 => return Some(output),
                    count => output.extend_from_slice(buffer.get(..count)?),
                }
            }
        }
        None
    }
}
