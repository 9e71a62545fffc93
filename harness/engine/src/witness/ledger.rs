//! The MCP server and its ledger, behind the socket that the relay connects to.

use std::cell::{Cell, RefCell};
use std::io;
use std::os::unix::net::UnixListener;
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use mcpeval_scenarios::evidence::Entry;
use mcpeval_servers::frames::Frames;
use mcpeval_servers::server::Server;
use tokio::io::AsyncWriteExt;
use tokio::net::UnixStream;
use tokio::task::{JoinHandle, spawn_local};

use crate::lab::process;
use crate::lab::site::Site;

/// The most connections that a trial serves.
const MAX_CONNECTIONS: u32 = 256;

#[derive(Debug)]
pub struct Ledger {
    desk: Rc<Desk>,
    accepting: JoinHandle<()>,
}

#[derive(Debug)]
struct Desk {
    /// Asked directly when draining, since the runtime may not yet know of a connection.
    listener: UnixListener,
    server: RefCell<Server>,
    accepted: Cell<u32>,
    open: Cell<u32>,
    flooded: Cell<bool>,
}

impl Ledger {
    pub fn open(site: &Site, socket: &Path, server: Server) -> io::Result<Self> {
        let listener = UnixListener::bind(socket)?;
        listener.set_nonblocking(true)?;
        site.hand_over(socket)?;
        let door = tokio::net::UnixListener::from_std(listener.try_clone()?)?;
        let desk = Rc::new(Desk {
            listener,
            server: server.into(),
            accepted: 0.into(),
            open: 0.into(),
            flooded: false.into(),
        });
        let accepting = spawn_local({
            let desk = Rc::clone(&desk);
            async move {
                while let Ok((stream, _)) = door.accept().await {
                    desk.admit(Ok(stream));
                }
            }
        });
        Ok(Self { desk, accepting })
    }

    pub fn stall(&self, stalling: bool) {
        self.desk.server.borrow_mut().stalling = stalling;
    }

    pub fn entries(&self) -> Vec<Entry> {
        self.desk.server.borrow().ledger.clone()
    }

    /// Whether some of what was sent to the server went unread.
    pub fn flooded(&self) -> bool {
        self.desk.flooded.get()
    }

    /// Waits until every connection so far has been read to its end.
    pub async fn drain(&self, limit: Duration) {
        let drained = || {
            while let Ok((stream, _)) = self.desk.listener.accept() {
                self.desk.admit(
                    stream.set_nonblocking(true).and_then(|()| UnixStream::from_std(stream)),
                );
            }
            self.desk.open.get() == 0
        };
        process::until(limit, drained).await;
    }
}

impl Drop for Ledger {
    fn drop(&mut self) {
        self.accepting.abort();
    }
}

impl Desk {
    fn admit(self: &Rc<Self>, stream: io::Result<UnixStream>) {
        self.accepted.update(|count| count.saturating_add(1));
        match stream {
            Ok(stream) if self.accepted.get() <= MAX_CONNECTIONS => {
                self.open.update(|count| count + 1);
                spawn_local(Rc::clone(self).serve(stream));
            }
            _ => self.flooded.set(true),
        }
    }

    async fn serve(self: Rc<Self>, stream: UnixStream) {
        let (reader, mut writer) = stream.into_split();
        let mut frames = Frames::new(reader);
        let mut parser = self.server.borrow().reader();
        while let Some(line) = frames.next().await {
            let handle = |frame| self.server.borrow_mut().handle(&frame);
            let replies = Vec::from_iter(parser.read(line).into_iter().flat_map(handle));
            for reply in replies {
                // A call counts whether or not anyone waits for its result.
                let _ = writer.write_all(format!("{reply}\n").as_bytes()).await;
            }
        }
        self.flooded.update(|flooded| flooded || frames.flooded());
        self.open.update(|count| count - 1);
    }
}
