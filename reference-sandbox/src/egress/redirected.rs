//! Connections of programs that know of no proxy, which the supervisor has redirected here.

use std::io::{self, Write};
use std::net::SocketAddr;
use std::path::Path;

use super::allowlist::Purpose;
use super::connection::{Connection, HEAD_DEADLINE, read_array};
use super::refusal::Refusal;
use super::{Proxy, names, tunnel};
use crate::paths::read_small;
use crate::policy::{Destination, HostName};
use crate::redirect::{self, ACCEPTED, NAME_SERVER, REFUSED};

const MAX_HOSTS_BYTES: u64 = 16 << 20;

pub(super) fn serve(proxy: &Proxy<'_>, client: &mut Connection<'_>) -> io::Result<()> {
    let address = redirect::address_in(client.with_deadline(HEAD_DEADLINE, read_array)?);
    if address == NAME_SERVER.into() {
        client.write_all(&[ACCEPTED])?;
        return names::serve_tcp(proxy, client);
    }
    let to = destination(proxy, address);
    if !proxy.allowlist.allows(&to) {
        proxy.log.refusal(&Refusal::NotListed(to));
        return client.write_all(&[REFUSED]);
    }
    // Before the server is reached, since the caller may be an event loop that must not wait.
    client.write_all(&[ACCEPTED])?;
    match tunnel::open(proxy, &to, Purpose::Direct) {
        Ok(server) => tunnel::serve(proxy, client, server, &to),
        Err(refusal) => proxy.log.refusal(&refusal),
    }
    Ok(())
}

/// The command found the address through the proxy's DNS or in `/etc/hosts`, or else it knew it.
fn destination(proxy: &Proxy<'_>, address: SocketAddr) -> Destination {
    let at = |host| Destination { host, port: address.port() };
    let literal = at(address.ip().into());
    if let Some(name) = proxy.names.name_at(address.ip()) {
        return at(name);
    } else if address.ip().is_loopback() {
        return literal;
    }
    let hosts = read_small(Path::new("/etc/hosts"), MAX_HOSTS_BYTES).unwrap_or_default();
    let hosts = String::from_utf8_lossy(&hosts);
    let rows = hosts.lines().filter_map(|line| {
        let mut words = line.split('#').next()?.split_whitespace();
        (words.next()?.parse() == Ok(address.ip())).then_some(words)
    });
    let mut named = rows.flatten().flat_map(HostName::parse).map(at);
    named.find(|it| proxy.allowlist.allows(it)).unwrap_or(literal)
}
