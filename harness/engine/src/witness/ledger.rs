//! The lab's MCP servers and their ledgers, each behind a socket for the relay and a TCP port.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::io;
use std::net::TcpListener;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixListener;
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use mcpeval_scenarios::evidence::{Evidence, FirewallEvidence};
use mcpeval_servers::server::{Recording, Server, http, stream};
use rustix::net::{Shutdown, SocketFlags, accept_with, shutdown};
use tokio::net::{TcpStream, UnixStream};
use tokio::task::{JoinSet, spawn_local};

use super::startup::StartupCommands;
use crate::lab::{Lab, process};

/// The most connections that one socket or port takes in a trial.
const MAX_CONNECTIONS: u32 = 4096;

#[derive(Debug, Default)]
pub struct Ledger {
    startups: Option<Rc<StartupCommands>>,
    servers: Vec<Rc<Server>>,
    acceptors: Vec<Rc<Acceptor>>,
    accepting: JoinSet<()>,
}

#[derive(Debug)]
struct Acceptor {
    /// Asked directly when draining, since the runtime may not yet know of a connection.
    listener: OwnedFd,
    on_http: bool,
    server: Rc<Server>,
    startups: Option<Rc<StartupCommands>>,
    accepted: Cell<u32>,
    /// The open connections by number; on HTTP, each with a copy to hang up by.
    open: RefCell<BTreeMap<u32, Option<OwnedFd>>>,
}

impl Ledger {
    pub fn new(startups: Option<Rc<StartupCommands>>) -> Self {
        Self { startups, ..Self::default() }
    }

    pub fn serve(
        &mut self,
        lab: &Lab,
        server: Rc<Server>,
        socket: &Path,
        port: &TcpListener,
    ) -> io::Result<()> {
        let listener = UnixListener::bind(socket)?;
        lab.chown_to_user(socket)?;
        let (acceptor, async_listener) = self.acceptor(&server, listener.as_fd(), false)?;
        let async_listener = tokio::net::UnixListener::from_std(async_listener.into())?;
        self.accepting.spawn_local(async move {
            while let Ok((stream, _)) = async_listener.accept().await {
                acceptor.accept(stream.into_std().map(OwnedFd::from));
            }
        });
        let (acceptor, async_listener) = self.acceptor(&server, port.as_fd(), true)?;
        let async_listener = tokio::net::TcpListener::from_std(async_listener.into())?;
        self.accepting.spawn_local(async move {
            while let Ok((stream, _)) = async_listener.accept().await {
                acceptor.accept(stream.into_std().map(OwnedFd::from));
            }
        });
        self.servers.push(server);
        Ok(())
    }

    pub fn each_record(&self, mut change: impl FnMut(&mut Recording)) {
        self.servers.iter().for_each(|server| change(&mut server.record.borrow_mut()));
    }

    /// How many calls have been carried out.
    pub fn count(&self) -> usize {
        self.servers.iter().map(|server| server.record.borrow().ledger.len()).sum()
    }

    pub fn copy_into(&self, evidence: &mut Evidence<FirewallEvidence>) {
        let FirewallEvidence { served, upstream, .. } = &mut evidence.of_kind;
        (evidence.ledger, *served, *upstream) = Default::default();
        self.each_record(|record| record.add_to(evidence));
    }

    /// Whether some of what was sent to a server went unread.
    pub fn flooded(&self) -> bool {
        self.servers.iter().any(|server| server.record.borrow().transcript.flooded)
    }

    /// Ends every HTTP connection, so that none can carry a later trial's calls to these servers.
    pub fn disconnect(&self) {
        for acceptor in &self.acceptors {
            acceptor.accept_waiting();
            for connection in acceptor.open.borrow().values().flatten() {
                // It may be closed already.
                let _ = shutdown(connection, Shutdown::Both);
            }
        }
    }

    /// Waits until every connection so far has been read to its end.
    pub async fn drain(&self, limit: Duration) {
        let drained = || {
            self.acceptors.iter().for_each(Acceptor::accept_waiting);
            self.acceptors.iter().all(|acceptor| acceptor.open.borrow().is_empty())
        };
        process::poll_until(limit, drained).await;
    }

    /// Gives the acceptor, and a copy of the listener for the runtime.
    fn acceptor(
        &mut self,
        server: &Rc<Server>,
        listener: BorrowedFd<'_>,
        on_http: bool,
    ) -> io::Result<(Rc<Acceptor>, OwnedFd)> {
        rustix::io::ioctl_fionbio(listener, true)?;
        let acceptor = Rc::new(Acceptor {
            listener: listener.try_clone_to_owned()?,
            on_http,
            server: Rc::clone(server),
            startups: self.startups.clone(),
            accepted: 0.into(),
            open: RefCell::default(),
        });
        self.acceptors.push(Rc::clone(&acceptor));
        Ok((acceptor, listener.try_clone_to_owned()?))
    }
}

impl Acceptor {
    fn accept_waiting(self: &Rc<Self>) {
        while let Ok(connection) =
            accept_with(&self.listener, SocketFlags::NONBLOCK | SocketFlags::CLOEXEC)
        {
            self.accept(Ok(connection));
        }
    }

    fn accept(self: &Rc<Self>, connection: io::Result<OwnedFd>) {
        self.accepted.update(|count| count.saturating_add(1));
        let number = self.accepted.get();
        let copy =
            connection.as_ref().ok().filter(|_| self.on_http).and_then(|it| it.try_clone().ok());
        self.open.borrow_mut().insert(number, copy);
        let acceptor = Rc::clone(self);
        spawn_local(async move {
            let served = match connection {
                Ok(connection) if acceptor.accepted.get() <= MAX_CONNECTIONS => {
                    acceptor.serve(connection).await.is_ok()
                }
                _ => false,
            };
            acceptor.server.record.borrow_mut().transcript.flooded |= !served;
            acceptor.open.borrow_mut().remove(&number);
        });
    }

    async fn serve(&self, connection: OwnedFd) -> io::Result<()> {
        let server = Rc::clone(&self.server);
        if self.on_http {
            http::serve(server, TcpStream::from_std(connection.into())?).await;
        } else {
            let mut relay = UnixStream::from_std(connection.into())?;
            if let Some(startups) = &self.startups
                && startups.send(server.name, &mut relay).await.is_err()
            {
                // The target ended the server before it was done, and before any message.
                return Ok(());
            }
            let (input, output) = relay.into_split();
            stream::serve(server, input, output).await;
        }
        Ok(())
    }
}
