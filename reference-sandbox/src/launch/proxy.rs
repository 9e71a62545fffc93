//! The process that runs the egress proxy.
//!
//! It is the launcher's child, in none of the sandbox's namespaces. The init process opens a listener on
//! the private loopback and hands it over, so no socket of the host's ever enters the sandbox.

use std::io::{Read, Write};
use std::net::{TcpListener, UdpSocket};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;

use rustix::process::{self, Pid, Signal};

use super::{Run, fd_passing, reap, release_streams};
use crate::egress::{Authority, trust_store};
use crate::error::{CANNOT_START, Context, Result};
use crate::plan::home::GeneratedFile;
use crate::plan::{Plan, network};
use crate::redirect::NAME_SERVER;
use crate::{apply, console, egress, sys};

/// Dropping this ends the process.
pub struct Proxy {
    pid: Pid,
    socket: UnixStream,
    /// The authorities that the command is to trust, if the proxy opens TLS.
    pub trust: Vec<GeneratedFile>,
}

impl Proxy {
    /// `None` if the plan allows no host.
    pub fn start(run: &Run<'_>) -> Result<Option<Self>> {
        if run.plan.egress.hosts.is_empty() {
            return Ok(None);
        }
        let (socket, theirs) = UnixStream::pair().context("make a socket pair")?;
        let launcher = process::getpid();
        if let Some(pid) = run.thread.fork(0).context("start the proxy")? {
            drop(theirs);
            let mut proxy = Self { pid, socket, trust: Vec::new() };
            if run.plan.egress.opens_tls() {
                proxy.receive_trust(&run.plan).context("hear from the proxy")?;
            }
            return Ok(Some(proxy));
        }
        drop(socket);
        if let Err(error) = serve(run, theirs, launcher) {
            console::error(&error);
        }
        sys::exit(CANNOT_START)
    }

    fn receive_trust(&mut self, plan: &Plan) -> std::io::Result<()> {
        for name in [network::PEM_BUNDLE, network::JAVA_BUNDLE] {
            let mut length = [0; size_of::<usize>()];
            self.socket.read_exact(&mut length)?;
            let mut bytes = vec![0; usize::from_ne_bytes(length)];
            self.socket.read_exact(&mut bytes)?;
            self.trust.push(GeneratedFile::new(network::trust_folder(plan).join(name), bytes));
        }
        Ok(())
    }

    /// Called by the init process once the loopback is up. Returns when the proxy is ready.
    pub fn listen_here(&self, plan: &Plan) -> Result<()> {
        let address = network::proxy(plan);
        let listener = plan.loopback.map_or_else(|| TcpListener::bind(address), |it| it.listen());
        let listener = listener.context(format_args!("listen for the proxy at {address}"))?;
        fd_passing::send(&self.socket, listener.as_fd()).context("reach the proxy")?;
        if plan.namespaces {
            fd_passing::send(&self.socket, name_server()?.as_fd()).context("reach the proxy")?;
        }
        (&self.socket).read_exact(&mut [0]).context("hear from the proxy")
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        let _ = process::kill_process(self.pid, Signal::KILL);
        reap(self.pid);
    }
}

/// Call it in the sandbox's network namespace.
pub fn name_server() -> Result<UdpSocket> {
    UdpSocket::bind(NAME_SERVER).context("listen for look-ups")
}

/// Returns only if the run ended before it had a listener to give.
fn serve(run: &Run<'_>, mut socket: UnixStream, launcher: Pid) -> Result<()> {
    const RECEIVE: &str = "receive the proxy's listener";
    release_streams();
    apply::confine_proxy(&run.plan)?;
    process::set_parent_process_death_signal(Some(Signal::KILL))
        .context("tie the proxy to the sandbox")?;
    if process::getppid() != Some(launcher) {
        return Ok(());
    }
    let rules = &run.plan.egress;
    let authority = rules.opens_tls().then(|| Authority::new(&rules.bundles)).transpose()?;
    if let Some(Authority { trusted, .. }) = &authority {
        for bundle in [trust_store::pem(trusted), trust_store::java_key_store(trusted)] {
            let message = [&bundle.len().to_ne_bytes(), bundle.as_slice()].concat();
            socket.write_all(&message).context("reach the launcher")?;
        }
    }
    let Some(listener) = fd_passing::receive(&socket).context(RECEIVE)? else { return Ok(()) };
    let names = run.plan.namespaces.then(|| fd_passing::receive(&socket).context(RECEIVE));
    let names = names.transpose()?.flatten().map(UdpSocket::from);
    if socket.write_all(&[0]).is_ok() {
        egress::serve(&listener.into(), names.as_ref(), rules, authority.as_ref());
    }
    Ok(())
}
