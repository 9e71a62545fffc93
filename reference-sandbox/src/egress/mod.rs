//! The egress proxy: the only way out of the sandbox's network namespace.
//!
//! It listens on the sandbox's loopback, and connects from the host's network.

mod allowlist;
mod alone;
mod authority;
mod broker;
mod company_proxy;
mod connection;
pub mod http;
mod masking;
pub mod message;
mod names;
mod ranges;
mod redirected;
mod refusal;
pub mod socks;
pub mod tls;
pub mod trust_store;
mod tunnel;

pub use alone::serve_alone;
pub use authority::Authority;
pub use names::refuse_look_ups;

use std::io;
use std::net::{TcpListener, TcpStream, UdpSocket};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use self::allowlist::Allowlist;
use self::company_proxy::CompanyProxies;
use self::connection::{Connection, HEAD_DEADLINE};
use self::refusal::Log;
use crate::plan::network::Egress;
use crate::redirect;

/// Package managers open up to about 64. Further ones wait in the listener's queue.
const MAX_CONNECTIONS: usize = 256;

/// The pause before trying again, when connections, threads or descriptors have run out.
const PAUSE: Duration = Duration::from_millis(20);

struct Proxy<'a> {
    rules: &'a Egress,
    allowlist: Allowlist<'a>,
    /// Present if any host is inspected.
    authority: Option<&'a Authority>,
    company: CompanyProxies,
    names: names::Names,
    log: Log<'a>,
}

/// Serves until the process is killed.
pub fn serve(
    listener: &TcpListener,
    name_server: Option<&UdpSocket>,
    rules: &Egress,
    authority: Option<&Authority>,
) -> ! {
    let mut proxy = Proxy::new(rules, authority);
    proxy.company = CompanyProxies::from_environment(|line| proxy.log.warn(line));
    let proxy = &proxy;
    let open = &AtomicUsize::new(0);
    thread::scope(|scope| {
        if let Some(socket) = name_server
            && let Err(cause) =
                thread::Builder::new().spawn_scoped(scope, || names::serve_udp(proxy, socket))
        {
            proxy.log.warn(format!("the proxy answers no look-ups: {cause}"));
        }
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

impl<'a> Proxy<'a> {
    fn new(rules: &'a Egress, authority: Option<&'a Authority>) -> Self {
        let ((company, names), log) = (Default::default(), Log::new(&rules.quiet));
        Self { rules, allowlist: Allowlist(&rules.hosts), authority, company, names, log }
    }

    fn handle(&self, client: &TcpStream) -> io::Result<()> {
        const SOCKS4: u8 = 4;
        let mut client = Connection::new(client)?;
        match client.with_deadline(HEAD_DEADLINE, Connection::peek)? {
            None => {}
            Some(redirect::MARK) => redirected::serve(self, &mut client)?,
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
