//! `--publish`: passes connections from the host's loopback on to the command's servers.
//!
//! The launcher listens, on the host. The init process accepts, and connects from within the sandbox.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use rustix::net::{self, AddressFamily, SocketFlags};

use crate::error::{Context, Result};
use crate::loopback;
use crate::plan::Plan;
use crate::policy::PublishedPort;

/// For each port. Browsers open six. More wait in the listener's queue.
const MAX_CONNECTIONS: usize = 64;
const PAUSE: Duration = Duration::from_millis(20);

pub struct Published {
    listener: TcpListener,
    port: u16,
}

impl Published {
    pub fn listen(plan: &Plan) -> Result<Vec<Self>> {
        let listen = |&PublishedPort { outside, inside }| {
            let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, outside))
                .context(format_args!("publish on 127.0.0.1:{outside}"))
                .map_err(|error| {
                    error.hint(format!("choose another with --publish PORT:{inside}"))
                });
            Ok(Self { listener: listener?, port: inside })
        };
        plan.published.iter().map(listen).collect()
    }

    pub fn serve(&self, plan: &Plan) -> ! {
        let open = &AtomicUsize::new(0);
        thread::scope(|scope| {
            loop {
                let has_room = open.load(Ordering::Relaxed) < MAX_CONNECTIONS;
                let Some(Ok((client, _))) = has_room.then(|| self.listener.accept()) else {
                    thread::sleep(PAUSE);
                    continue;
                };
                open.fetch_add(1, Ordering::Relaxed);
                let leave = || {
                    open.fetch_sub(1, Ordering::Relaxed);
                };
                let work = move || {
                    let _ = self.connect(plan).map(|server| relay(&client, &server));
                    leave();
                };
                if thread::Builder::new().spawn_scoped(scope, work).is_err() {
                    leave();
                }
            }
        })
    }

    /// A server that was told `localhost` may listen on either address.
    fn connect(&self, plan: &Plan) -> Option<TcpStream> {
        let attempt = |(host, family): (IpAddr, _)| {
            let address = SocketAddr::new(host, self.port);
            let Some(shared) = plan.loopback else { return TcpStream::connect(address).ok() };
            // A closed port would not answer a signed call.
            loopback::listeners(host, self.port).next()?;
            let socket = shared.socket(family, SocketFlags::empty()).ok()?;
            net::connect(&socket, &address).ok().map(|()| socket.into())
        };
        attempt((Ipv4Addr::LOCALHOST.into(), AddressFamily::INET))
            .or_else(|| attempt((Ipv6Addr::LOCALHOST.into(), AddressFamily::INET6)))
    }
}

fn relay(client: &TcpStream, server: &TcpStream) {
    let pump = |mut from: &TcpStream, mut to: &TcpStream| {
        let _ = to.set_nodelay(true);
        let _ = match io::copy(&mut from, &mut to) {
            Ok(_) => to.shutdown(Shutdown::Write),
            Err(_) => to.shutdown(Shutdown::Both).and(from.shutdown(Shutdown::Both)),
        };
    };
    thread::scope(|scope| {
        if thread::Builder::new().spawn_scoped(scope, || pump(server, client)).is_ok() {
            pump(client, server);
        }
    });
}
