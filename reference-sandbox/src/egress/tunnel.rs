//! Relays a CONNECT or SOCKS tunnel, once the client's first bytes have been checked.

use std::io::{self, BufRead, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;

use super::Proxy;
use super::connection::{Connection, HEAD_DEADLINE};
use super::refusal::Refusal;
use super::tls::{self, Preamble, Protocol};
use crate::policy::Destination;

/// A fatal `access_denied`, which TLS clients show as such.
const TLS_DENIAL: [u8; 7] = [21, 3, 3, 0, 2, 2, 49];

pub fn relay(proxy: &Proxy<'_>, client: &mut Connection<'_>, server: &TcpStream, to: &Destination) {
    let (near, progress) = (client.stream, Progress::default());
    let end_both = || [near, server].map(|stream| stream.shutdown(Shutdown::Both));
    let Ok(mut answers) = Connection::new(server) else { return };
    thread::scope(|scope| {
        // Started at once, since in some protocols the server speaks first.
        let downstream = thread::Builder::new()
            .spawn_scoped(scope, || progress.pump(&mut answers, near).map_err(|_| end_both()));
        let upstream = downstream
            .map_err(Refusal::from)
            .and_then(|_| send(proxy, client, server, to, &progress));
        if let Err(refusal) = upstream {
            proxy.log.refusal(&refusal);
            if !matches!(refusal, Refusal::Broken(_)) {
                let _ = { near }.write_all(&TLS_DENIAL);
            }
            let _ = end_both();
        }
    });
}

fn send(
    proxy: &Proxy<'_>,
    client: &mut Connection<'_>,
    mut server: &TcpStream,
    to: &Destination,
    progress: &Progress,
) -> Result<(), Refusal> {
    if progress.wait_for(client)? {
        let Preamble { bytes, protocol } =
            client.with_deadline(HEAD_DEADLINE, tls::read_preamble)?;
        if let Protocol::Tls { server: name } = protocol {
            proxy.allowlist.check_server_name(to, name)?;
        }
        // With what came after them, so that the server gets the first message in one piece.
        let rest = client.take_buffered();
        server.write_all(&[bytes, rest].concat())?;
    }
    Ok(progress.pump(client, server)?)
}

/// Counts reads in both directions: a long download leaves the other direction silent.
#[derive(Default)]
struct Progress(AtomicU64);

impl Progress {
    /// Copies until `from` ends, and passes that end on.
    fn pump(&self, from: &mut Connection<'_>, mut to: &TcpStream) -> io::Result<()> {
        while self.wait_for(from)? {
            let bytes = from.fill_buf()?;
            let count = bytes.len();
            to.write_all(bytes)?;
            from.consume(count);
            self.0.fetch_add(1, Ordering::Relaxed);
        }
        to.shutdown(Shutdown::Write)
    }

    /// Whether there is more to read.
    fn wait_for(&self, from: &mut Connection<'_>) -> io::Result<bool> {
        loop {
            let before = self.0.load(Ordering::Relaxed);
            match from.peek() {
                Err(error)
                    if error.kind() == io::ErrorKind::WouldBlock
                        && self.0.load(Ordering::Relaxed) != before => {}
                next => return next.map(|byte| byte.is_some()),
            }
        }
    }
}
