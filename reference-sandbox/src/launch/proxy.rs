//! The process that runs the egress proxy.
//!
//! It is the launcher's child, in none of the sandbox's namespaces. The keeper opens a listener on
//! the private loopback and hands it over, so no socket of the host's ever enters the sandbox.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;

use rustix::process::{self, Pid, Signal};

use super::{Run, handover, reap, release_streams};
use crate::error::{Attempt, CANNOT_START, Result};
use crate::plan::{Plan, network};
use crate::{apply, console, egress, sys};

/// Dropping this ends the process.
pub struct Proxy {
    pid: Pid,
    line: UnixStream,
}

impl Proxy {
    /// `None` if the plan allows no host.
    pub fn start(run: &Run<'_>) -> Result<Option<Self>> {
        if run.plan.allowed_hosts.is_empty() {
            return Ok(None);
        }
        let (line, theirs) = UnixStream::pair().to("make a socket pair")?;
        let launcher = process::getpid();
        if let Some(pid) = run.thread.fork(0).to("start the proxy")? {
            return Ok(Some(Self { pid, line }));
        }
        drop(line);
        match prepare(run, theirs, launcher) {
            Ok(Some(listener)) => egress::serve(&listener, &run.plan.allowed_hosts),
            Ok(None) => {}
            Err(error) => console::error(&error),
        }
        sys::exit(CANNOT_START)
    }

    /// For the keeper, once the loopback is up. Returns when the proxy is ready.
    pub fn listen_here(&self, plan: &Plan) -> Result<()> {
        let address = network::proxy(plan);
        let listener = plan.loopback.map_or_else(|| TcpListener::bind(address), |it| it.listen());
        let listener = listener.to(format_args!("listen for the proxy at {address}"))?;
        handover::send(&self.line, listener.as_fd()).to("reach the proxy")?;
        (&self.line).read_exact(&mut [0]).to("hear from the proxy")
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        let _ = process::kill_process(self.pid, Signal::KILL);
        reap(self.pid);
    }
}

/// `None` if the run ended before it had a listener to give.
fn prepare(run: &Run<'_>, mut line: UnixStream, launcher: Pid) -> Result<Option<TcpListener>> {
    release_streams();
    apply::confine_proxy(&run.plan)?;
    process::set_parent_process_death_signal(Some(Signal::KILL))
        .to("tie the proxy to the sandbox")?;
    if process::getppid() != Some(launcher) {
        return Ok(None);
    }
    let listener = handover::receive(&line).to("receive the proxy's listener")?;
    Ok(listener.filter(|_| line.write_all(&[0]).is_ok()).map(TcpListener::from))
}
