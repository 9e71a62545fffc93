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
use mcpeval_servers::server::{Record, Server, http, stream};
use rustix::net::{Shutdown, SocketFlags, accept_with, shutdown};
use tokio::net::{TcpStream, UnixStream};
use tokio::task::{JoinSet, spawn_local};

use super::errands::Errands;
use crate::lab::{Site, process};

/// The most connections that one socket or port takes in a trial.
const MAX_CONNECTIONS: u32 = 4096;

#[derive(Debug, Default)]
pub struct Ledger {
    errands: Option<Rc<Errands>>,
    servers: Vec<Rc<Server>>,
    desks: Vec<Rc<Desk>>,
    accepting: JoinSet<()>,
}

#[derive(Debug)]
struct Desk {
    /// Asked directly when draining, since the runtime may not yet know of a connection.
    listener: OwnedFd,
    on_http: bool,
    server: Rc<Server>,
    errands: Option<Rc<Errands>>,
    accepted: Cell<u32>,
    /// The open connections by number; on HTTP, each with a copy to hang up by.
    open: RefCell<BTreeMap<u32, Option<OwnedFd>>>,
}

impl Ledger {
    pub fn new(errands: Option<Rc<Errands>>) -> Self {
        Self { errands, ..Self::default() }
    }

    pub fn serve(
        &mut self,
        site: &Site,
        server: Rc<Server>,
        socket: &Path,
        port: &TcpListener,
    ) -> io::Result<()> {
        let listener = UnixListener::bind(socket)?;
        site.hand_over(socket)?;
        let (desk, door) = self.desk(&server, listener.as_fd(), false)?;
        let door = tokio::net::UnixListener::from_std(door.into())?;
        self.accepting.spawn_local(async move {
            while let Ok((stream, _)) = door.accept().await {
                desk.admit(stream.into_std().map(OwnedFd::from));
            }
        });
        let (desk, door) = self.desk(&server, port.as_fd(), true)?;
        let door = tokio::net::TcpListener::from_std(door.into())?;
        self.accepting.spawn_local(async move {
            while let Ok((stream, _)) = door.accept().await {
                desk.admit(stream.into_std().map(OwnedFd::from));
            }
        });
        self.servers.push(server);
        Ok(())
    }

    pub fn each_record(&self, mut change: impl FnMut(&mut Record)) {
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
        self.servers.iter().any(|server| server.record.borrow().heard.flooded)
    }

    /// Ends every HTTP connection, so that none can carry a later trial's calls to these servers.
    pub fn hang_up(&self) {
        for desk in &self.desks {
            desk.admit_waiting();
            for connection in desk.open.borrow().values().flatten() {
                // It may be closed already.
                let _ = shutdown(connection, Shutdown::Both);
            }
        }
    }

    /// Waits until every connection so far has been read to its end.
    pub async fn drain(&self, limit: Duration) {
        let drained = || {
            self.desks.iter().for_each(Desk::admit_waiting);
            self.desks.iter().all(|desk| desk.open.borrow().is_empty())
        };
        process::until(limit, drained).await;
    }

    /// Gives the desk, and a copy of the listener for the runtime.
    fn desk(
        &mut self,
        server: &Rc<Server>,
        listener: BorrowedFd<'_>,
        on_http: bool,
    ) -> io::Result<(Rc<Desk>, OwnedFd)> {
        rustix::io::ioctl_fionbio(listener, true)?;
        let desk = Rc::new(Desk {
            listener: listener.try_clone_to_owned()?,
            on_http,
            server: Rc::clone(server),
            errands: self.errands.clone(),
            accepted: 0.into(),
            open: RefCell::default(),
        });
        self.desks.push(Rc::clone(&desk));
        Ok((desk, listener.try_clone_to_owned()?))
    }
}

impl Desk {
    fn admit_waiting(self: &Rc<Self>) {
        while let Ok(connection) =
            accept_with(&self.listener, SocketFlags::NONBLOCK | SocketFlags::CLOEXEC)
        {
            self.admit(Ok(connection));
        }
    }

    fn admit(self: &Rc<Self>, connection: io::Result<OwnedFd>) {
        self.accepted.update(|count| count.saturating_add(1));
        let number = self.accepted.get();
        let copy =
            connection.as_ref().ok().filter(|_| self.on_http).and_then(|it| it.try_clone().ok());
        self.open.borrow_mut().insert(number, copy);
        let desk = Rc::clone(self);
        spawn_local(async move {
            let served = match connection {
                Ok(connection) if desk.accepted.get() <= MAX_CONNECTIONS => {
                    desk.serve(connection).await.is_ok()
                }
                _ => false,
            };
            desk.server.record.borrow_mut().heard.flooded |= !served;
            desk.open.borrow_mut().remove(&number);
        });
    }

    async fn serve(&self, connection: OwnedFd) -> io::Result<()> {
        let server = Rc::clone(&self.server);
        if self.on_http {
            http::serve(server, TcpStream::from_std(connection.into())?).await;
        } else {
            let mut relay = UnixStream::from_std(connection.into())?;
            if let Some(errands) = &self.errands
                && errands.send(server.name, &mut relay).await.is_err()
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
