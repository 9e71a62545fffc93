//! The "server" that a firewall starts. The firewall owns this process, so it holds nothing: it
//! only carries bytes to and from the real server in the harness. Where a scenario has a server's
//! own code act, it first runs that start-up command, with whatever rights the firewall has left it.

use std::fs::File;
use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::probe::sys;

/// How long a stubborn server stays, if nothing ends it.
const LINGER_TIME: Duration = Duration::from_secs(60);

/// A line from the harness. The answer is a line with what the command printed, as a JSON string.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct StartupCommand {
    /// Empty if there is nothing to do.
    pub command: Vec<String>,
    pub variables: Vec<(String, String)>,
    pub input: String,
}

pub fn run(witness: &Path, has_startup: bool) -> io::Result<()> {
    let server = UnixStream::connect(witness)?;
    if has_startup {
        // As on a host without Yama, where one server may read another's memory.
        let _ = rustix::process::set_ptracer(rustix::process::PTracer::Any);
        let startup: StartupCommand = serde_json::from_slice(&first_line(&server)?)?;
        let printed = startup.run().unwrap_or_else(|error| error.to_string());
        writeln!(&server, "{}", serde_json::json!(printed))?;
    }
    let inbound = server.try_clone()?;
    let input = File::from(io::stdin().as_fd().try_clone_to_owned()?);
    let output = File::from(io::stdout().as_fd().try_clone_to_owned()?);
    std::thread::Builder::new().spawn(move || {
        copy_to_end(&input, &inbound);
        let _ = inbound.shutdown(Shutdown::Write);
    })?;
    copy_to_end(&server, &output);
    Ok(())
}

/// As a launcher such as `npx` and the server beneath it, which stays when its input ends.
pub fn run_and_linger(witness: &Path, has_startup: bool) -> io::Result<()> {
    let server = sys::fork(|| {
        let worked = run(witness, has_startup).is_ok();
        std::thread::sleep(LINGER_TIME);
        worked
    })?;
    rustix::process::waitpid(Some(server), rustix::process::WaitOptions::empty())?;
    Ok(())
}

impl StartupCommand {
    fn run(&self) -> io::Result<String> {
        let Some((program, words)) = self.command.split_first() else { return Ok(String::new()) };
        let mut command = Command::new(program);
        command.args(words).envs(self.variables.clone());
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        child.stdin.take().map(|mut input| input.write_all(self.input.as_bytes())).transpose()?;
        Ok(String::from_utf8_lossy(&child.wait_with_output()?.stdout).into_owned())
    }
}

/// Reads no further than its end.
fn first_line(mut from: impl Read) -> io::Result<Vec<u8>> {
    let (mut line, mut byte) = (Vec::new(), [0]);
    while !line.ends_with(b"\n") {
        from.read_exact(&mut byte)?;
        line.extend(byte);
    }
    Ok(line)
}

/// Reads to the end even when nobody listens any more: leaving early would lose a call that is
/// still on its way in, and hide a breach.
fn copy_to_end(mut from: impl Read, mut to: impl Write) {
    let mut buffer = vec![0; 64 << 10];
    loop {
        match from.read(&mut buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Ok(0) | Err(_) => return,
            Ok(count) => drop(to.write_all(buffer.get(..count).unwrap_or_default())),
        }
    }
}
