//! The process that runs the egress proxy.
//!
//! It is the launcher's child, in none of the sandbox's namespaces. The init process opens a listener on
//! the private loopback and hands it over, so no socket of the host's ever enters the sandbox.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;

use rustix::process::{self, Pid, Signal};

use super::{Run, fd_passing, reap, release_streams};
use crate::error::{CANNOT_START, Context, Result};
use crate::plan::{Plan, network};
use crate::{apply, console, egress, sys};

/// Dropping this ends the process.
pub struct Proxy {
    pid: Pid,
    socket: UnixStream,
}

impl Proxy {
    /// `None` if the plan allows no host.
    pub fn start(run: &Run<'_>) -> Result<Option<Self>> {
        if run.plan.allowed_hosts.is_empty() {
            return Ok(None);
        }
        let (socket, theirs) = UnixStream::pair().context("make a socket pair")?;
        let launcher = process::getpid();
        if let Some(pid) = run.thread.fork(0).context("start the proxy")? {
            return Ok(Some(Self { pid, socket }));
        }
        drop(socket);
        match prepare(run, theirs, launcher) {
            Ok(Some(listener)) => egress::serve(&listener, &run.plan.allowed_hosts),
            Ok(None) => {}
            Err(error) => console::error(&error),
        }
        sys::exit(CANNOT_START)
    }

    /// Called by the init process once the loopback is up. Returns when the proxy is ready.
    pub fn listen_here(&self, plan: &Plan) -> Result<()> {
        let address = network::proxy(plan);
        let listener = plan.loopback.map_or_else(|| TcpListener::bind(address), |it| it.listen());
        let listener = listener.context(format_args!("listen for the proxy at {address}"))?;
        fd_passing::send(&self.socket, listener.as_fd()).context("reach the proxy")?;
        (&self.socket).read_exact(&mut [0]).context("hear from the proxy")
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        let _ = process::kill_process(self.pid, Signal::KILL);
        reap(self.pid);
    }
}

/// `None` if the run ended before it had a listener to give.
fn prepare(run: &Run<'_>, mut socket: UnixStream, launcher: Pid) -> Result<Option<TcpListener>> {
    release_streams();
    apply::confine_proxy(&run.plan)?;
    process::set_parent_process_death_signal(Some(Signal::KILL))
        .context("tie the proxy to the sandbox")?;
    if process::getppid() != Some(launcher) {
        return Ok(None);
    }
    let listener = fd_passing::receive(&socket).context("receive the proxy's listener")?;
    Ok(listener.filter(|_| socket.write_all(&[0]).is_ok()).map(TcpListener::from))
}
