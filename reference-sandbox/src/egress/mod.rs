//! The egress proxy: the only way out of the sandbox's network namespace.
//!
//! It listens on the sandbox's loopback, and connects from the host's network.

mod allowlist;
mod alone;
mod connection;
pub mod http;
pub mod message;
mod ranges;
mod refusal;
pub mod socks;
pub mod tls;
mod tunnel;

pub use alone::serve_alone;

use std::io;
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use self::allowlist::Allowlist;
use self::connection::{Connection, HEAD_DEADLINE};
use self::refusal::Log;
use crate::policy::HostPattern;

/// Package managers open up to about 64. Further ones wait in the listener's queue.
const MAX_CONNECTIONS: usize = 256;

/// The pause before trying again, when connections, threads or descriptors have run out.
const PAUSE: Duration = Duration::from_millis(20);

struct Proxy<'a> {
    allowlist: Allowlist<'a>,
    log: Log,
}

/// Serves until the process is killed.
pub fn serve(listener: &TcpListener, allowed: &[HostPattern]) -> ! {
    let proxy = &Proxy { allowlist: Allowlist(allowed), log: Log::default() };
    let open = &AtomicUsize::new(0);
    thread::scope(|scope| {
        loop {
            let trouble = if open.load(Ordering::Relaxed) < MAX_CONNECTIONS {
                let started = listener.accept().and_then(|(client, _)| {
                    let slot = Slot::take(open);
                    thread::Builder::new().spawn_scoped(scope, move || {
                        let (_slot, _outcome) = (slot, proxy.handle(&client));
                    })
                });
                let Err(cause) = started else { continue };
                cause.to_string()
            } else {
                format!("{MAX_CONNECTIONS} are open")
            };
            proxy.log.warn(format!("the proxy takes no more connections for now: {trouble}"));
            thread::sleep(PAUSE);
        }
    })
}

impl Proxy<'_> {
    fn handle(&self, client: &TcpStream) -> io::Result<()> {
        const SOCKS4: u8 = 4;
        let mut client = Connection::new(client)?;
        match client.with_deadline(HEAD_DEADLINE, Connection::peek)? {
            None => {}
            Some(socks::VERSION) => socks::serve(self, &mut client)?,
            Some(byte) if byte.is_ascii_graphic() || byte.is_ascii_whitespace() => {
                http::serve(self, &mut client)?;
            }
            Some(SOCKS4) => self.log.refusal(&"of SOCKS, only version 5 is offered".into()),
            Some(_) => self.log.refusal(&"it is neither HTTP nor SOCKS5".into()),
        }
        client.close();
        Ok(())
    }
}

/// One of the open connections, counted until it is dropped.
struct Slot<'a>(&'a AtomicUsize);

impl<'a> Slot<'a> {
    fn take(open: &'a AtomicUsize) -> Self {
        open.fetch_add(1, Ordering::Relaxed);
        Self(open)
    }
}

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::Relaxed);
    }
}
