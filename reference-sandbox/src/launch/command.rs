//! The process that confines itself and becomes the command.

use std::ffi::{OsStr, OsString};
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::{env, io};

use rustix::process::{self, DumpableBehavior, Signal};

use super::{Run, fd_passing};
use crate::error::{CANNOT_START, Context, Error, Result};
use crate::{apply, console, sys};

const CANNOT_RUN: u8 = 126;
const NOT_FOUND: u8 = 127;

pub struct Command<'a> {
    program: &'a OsStr,
    arguments: &'a [OsString],
    /// Where the host has the program, for the hint when the sandbox does not.
    on_host: Option<PathBuf>,
}

impl<'a> Command<'a> {
    pub fn new(words: &'a [OsString]) -> Result<Self> {
        let (program, arguments) = words.split_first().ok_or_else(|| Error::new("no command"))?;
        let on_host = if is_path(program) {
            Path::new(program).canonicalize().ok()
        } else {
            let search = env::var_os("PATH").unwrap_or_default();
            env::split_paths(&search).map(|folder| folder.join(program)).find(|path| path.is_file())
        };
        Ok(Self { program, arguments, on_host })
    }

    pub fn main(&self, run: &Run<'_>, init: &UnixStream) -> ! {
        let (status, error) = match prepare(run, init) {
            Err(error) => (CANNOT_START, error),
            Ok(()) => {
                let mut command = std::process::Command::new(self.program);
                let cause =
                    command.args(self.arguments).env_clear().envs(&run.plan.environment).exec();
                self.failure(run, &cause)
            }
        };
        console::error(&error);
        sys::exit(status)
    }

    fn failure(&self, run: &Run<'_>, cause: &io::Error) -> (u8, Error) {
        let name = self.program.display();
        // A search that met a closed folder reports that instead of the missing program.
        let is_missing = cause.kind() == io::ErrorKind::NotFound
            || (self.on_host.is_none() && !is_path(self.program));
        let (status, error) = if is_missing {
            (NOT_FOUND, Error::new(format!("{name}: not found in the sandbox")))
        } else {
            (CANNOT_RUN, Error::new(format!("cannot run {name}: {cause}")))
        };
        let is_granted =
            |path: &Path| run.plan.files.entries.iter().any(|entry| entry.shows_host_path(path));
        match self.on_host.as_deref().filter(|path| !is_granted(path)) {
            Some(path) => (
                status,
                error
                    .hint(format!("the host has {}; grant its folder with --read", path.display())),
            ),
            None => (status, error),
        }
    }
}

fn prepare(run: &Run<'_>, init: &UnixStream) -> Result<()> {
    if !run.plan.shares_terminal {
        process::setpgid(None, None).context("start a process group")?;
    }
    if let Some(listener) = apply::confine(run.plan, run.cgroups)? {
        process::set_dumpable_behavior(DumpableBehavior::Dumpable)
            .context("meet the supervisor")?;
        fd_passing::send(init, listener.as_fd()).context("reach the supervisor")?;
    }
    process::set_parent_process_death_signal(Some(Signal::KILL))
        .context("tie the command to the sandbox")?;
    run.signals.release();
    Ok(())
}

fn is_path(program: &OsStr) -> bool {
    program.as_bytes().contains(&b'/')
}
