//! Logs what is refused during a run, and says at its end which flags would allow it.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, BufRead, BufReader, IsTerminal, PipeReader, Write};
use std::net::SocketAddr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use crate::console::{self, Note, printable};
use crate::error::{Context, Result};
use crate::paths::PathExt;
use crate::{loopback, user_folders};

/// Of each kind. The log has the rest.
const MAX_SHOWN: usize = 20;
const MAX_LOGGED: usize = 10_000;
/// The default log starts again beyond this size.
const MAX_LOG_BYTES: u64 = 1 << 20;
/// Programs look for these in passing, and work as well without them.
#[rustfmt::skip]
const UNNEEDED: &[&str] = &[
    "/dev", "/proc", "/run", "/sys", "/tmp", "/var/cache", "/var/run", "/var/tmp", "/etc/bash.bashrc", "/etc/gai.conf", "/etc/gnutls",
    "/etc/machine-id", "/etc/mtab", "/etc/profile", "/etc/resolv.conf", "/etc/selinux", "/etc/shadow",
    "/etc/ssh/ssh_config",
];
#[rustfmt::skip]
const UNNEEDED_IN_HOME: &[&str] = &[
    ".bash_history", ".bash_logout", ".bash_profile", ".bashrc", ".cache", ".config/git", ".gitconfig",
    ".local/state", ".m2/repository", ".npm", ".profile", ".zshenv", ".zshrc",
];

#[derive(Default)]
pub struct Refusals {
    log: Option<File>,
    /// Opened at the first refusal, if there is no other log.
    default_log: Option<PathBuf>,
    logged: usize,
    held: Vec<String>,
    /// The flags for what the command was told of.
    remedies: Vec<String>,
    /// Those for what it may only have been looking for.
    wanted: Vec<String>,
}

impl Refusals {
    /// Without a terminal, standard error serves as the log.
    pub fn new(log: Option<&Path>) -> Result<Self> {
        let named = |path: &Path| open(path).context(format_args!("log to {}", path.display()));
        let default_log = user_folders::state().map(|state| state.join("refusals.log"));
        let default_log = default_log.filter(|_| log.is_none() && io::stderr().is_terminal());
        Ok(Self { log: log.map(named).transpose()?, default_log, ..Self::default() })
    }

    /// Returns when every process of the run has closed its end.
    pub fn collect(&mut self, notes: PipeReader) {
        for note in BufReader::new(notes).split(0).map_while(io::Result::ok) {
            if let Some((kind, text)) = note.split_first()
                && let Some(kind) = Note::ALL.into_iter().find(|it| *it as u8 == *kind)
            {
                self.take(kind, text);
            }
        }
    }

    pub fn conclude(&self, has_failed: bool) {
        self.held.iter().for_each(console::warning);
        let is_worth_saying = has_failed || !self.remedies.is_empty() || !self.held.is_empty();
        let flags = [self.remedies.as_slice(), &self.wanted].concat();
        if is_worth_saying && !flags.is_empty() {
            console::hint(&format!(
                "these flags would allow what was refused: {}",
                flags.join(" ")
            ));
        }
    }

    fn take(&mut self, kind: Note, bytes: &[u8]) {
        let (text, path) = (String::from_utf8_lossy(bytes), Path::new(OsStr::from_bytes(bytes)));
        let wanted = match kind {
            Note::Shown => return self.write(&text),
            Note::Held => {
                remember(&mut self.held, &text);
                return self.write(&text);
            }
            Note::Remedy => return remember(&mut self.remedies, &text),
            Note::Read => (is_needed(path) && (path.is_file() || path.is_dir()))
                .then(|| console::flag("read", path.display())),
            Note::Write => Some(path)
                .filter(|it| it.is_file())
                .or_else(|| path.parent().filter(|it| it.is_dir() && !path.exists()))
                .filter(|_| is_needed(path))
                .map(|it| console::flag("write", it.display())),
            Note::LocalPort => text
                .parse()
                .ok()
                .filter(|it: &SocketAddr| loopback::listeners(it.ip(), it.port()).next().is_some())
                .map(|address| console::flag("allow-host", address)),
        };
        if let Some(flag) = wanted.filter(|flag| !self.wanted.contains(flag)) {
            remember(&mut self.wanted, &flag);
            self.write(&format!("refused {text}; allow it with {flag}"));
        }
    }

    fn write(&mut self, text: &str) {
        if let Some(path) = self.default_log.take() {
            let _ = path.parent().map(user_folders::create);
            self.log = open(&path).ok();
            let is_full = |log: &&File| log.metadata().is_ok_and(|it| it.len() > MAX_LOG_BYTES);
            let _ = self.log.as_ref().filter(is_full).map(|log| log.set_len(0));
        }
        self.logged += 1;
        if let Some(log) = self.log.as_mut().filter(|_| self.logged <= MAX_LOGGED) {
            // A full disk must not end the run.
            let _ =
                log.write_all(format!("[{}] {}\n", std::process::id(), printable(text)).as_bytes());
        }
    }
}

fn remember(list: &mut Vec<String>, text: &str) {
    if list.len() < MAX_SHOWN && !list.iter().any(|it| it == text) {
        list.push(text.into());
    }
}

fn is_needed(path: &Path) -> bool {
    let in_home = std::env::home_dir().and_then(|home| path.strip_prefix(home).ok());
    let is_unneeded = match in_home {
        Some(name) => UNNEEDED_IN_HOME.iter().any(|it| name.starts_with(it)),
        None => UNNEEDED.iter().any(|it| path.is_under(it)),
    };
    !is_unneeded && !path.iter().any(|name| name == "__pycache__")
}

/// An earlier command may have left a link or a pipe in its place.
fn open(path: &Path) -> io::Result<File> {
    let flags = libc::O_NOFOLLOW | libc::O_NONBLOCK;
    File::options().append(true).create(true).mode(0o600).custom_flags(flags).open(path)
}
