//! Tunnels. Most are relayed once the client's first bytes have been checked. One to a host that has
//! a secret, or that is narrowed, is inspected: the proxy answers in the server's place.

use std::io::{self, BufRead, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;

use super::Proxy;
use super::allowlist::Purpose;
use super::connection::{Connection, HEAD_DEADLINE};
use super::http::{self, Inspected};
use super::refusal::Refusal;
use super::tls::{self, Preamble, Protocol};
use crate::policy::Destination;

/// A fatal `access_denied`, which TLS clients show as such.
const TLS_DENIAL: [u8; 7] = [21, 3, 3, 0, 2, 2, 49];

/// `None` for a tunnel that is inspected, in which each request gets a connection of its own.
pub fn open(
    proxy: &Proxy<'_>,
    to: &Destination,
    purpose: Purpose,
) -> Result<Option<TcpStream>, Refusal> {
    match proxy.rules.inspects(to) {
        true => Ok(None),
        false => Ok(Some(proxy.allowlist.connect(to, purpose, &proxy.company)?.0)),
    }
}

pub fn serve(
    proxy: &Proxy<'_>,
    client: &mut Connection<'_>,
    server: Option<TcpStream>,
    to: &Destination,
) {
    match server {
        Some(server) => relay(proxy, client, &server, to),
        None => inspect(proxy, client, to).unwrap_or_else(|refusal| proxy.log.refusal(&refusal)),
    }
}

fn inspect(
    proxy: &Proxy<'_>,
    client: &mut Connection<'_>,
    to: &Destination,
) -> Result<(), Refusal> {
    let is_tls = client.with_deadline(HEAD_DEADLINE, Connection::peek)? == Some(tls::HANDSHAKE);
    let Some(authority) = proxy.authority.filter(|_| is_tls) else {
        return Ok(http::serve_inspected(proxy, client, Inspected { to, tls: None })?);
    };
    let failed = |cause: String| Refusal::Unreachable(to.clone(), io::Error::other(cause));
    let config = authority.server(&to.host).map_err(|error| failed(error.cause))?;
    let mut session = rustls::ServerConnection::new(config).map_err(|it| failed(it.to_string()))?;
    match client.with_deadline(HEAD_DEADLINE, |client| session.complete_io(client)) {
        Err(cause) if cause.kind() == io::ErrorKind::InvalidData => {
            return Err(Refusal::Distrusted(to.clone()));
        }
        shaken => drop(shaken?),
    }
    let mut client = rustls::Stream::new(&mut session, client);
    http::serve_inspected(proxy, &mut client, Inspected { to, tls: Some(authority) })?;
    client.conn.send_close_notify();
    Ok(client.flush()?)
}

fn relay(proxy: &Proxy<'_>, client: &mut Connection<'_>, server: &TcpStream, to: &Destination) {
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
            let named = name.clone().map(|host| Destination { host, port: to.port });
            if named.is_some_and(|named| proxy.rules.narrowing(&named).next().is_some()) {
                return Err("its TLS ClientHello names a narrowed host, in another's tunnel".into());
            }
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
