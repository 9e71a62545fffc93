//! Decides where a connection may go. Only this module can make a [`CheckedAddresses`].

use std::io;
use std::net::{IpAddr, SocketAddr, TcpStream, ToSocketAddrs};
use std::time::Duration;

use super::company_proxy::{CompanyProxies, CompanyProxy};
use super::ranges;
use super::refusal::Refusal;
use crate::policy::{Destination, HostName, HostPattern, WEB_PORTS};

/// How many of a name's addresses are tried, and for how long. One that is not the last gets less,
/// so that a host with a dead IPv6 route still gets through.
const MAX_ADDRESSES: usize = 8;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const LAST_CONNECT_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Clone, Copy)]
pub struct Allowlist<'a>(pub &'a [HostPattern]);

/// What a connection is for, which decides whether it goes through the host's own proxy.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    PlainHttp,
    /// The client asked for it by CONNECT, and would have asked the host's proxy too.
    Tunnel,
    /// Outside, the client would have connected by itself.
    Direct,
}

/// Addresses that have been checked. The name is not looked up again, so it cannot be rebound.
#[derive(Debug)]
struct CheckedAddresses(Vec<SocketAddr>);

impl Allowlist<'_> {
    /// Also returns the host's proxy, if a plain request is to be addressed to it.
    pub fn connect<'p>(
        self,
        to: &Destination,
        purpose: Purpose,
        proxies: &'p CompanyProxies,
    ) -> Result<(TcpStream, Option<&'p CompanyProxy>), Refusal> {
        let unreachable = |cause| Refusal::Unreachable(to.clone(), cause);
        let route = self.route(to, look_up);
        let Some(proxy) = proxies.for_host(to, purpose == Purpose::PlainHttp) else {
            return Ok((connect_to_any(&route?.0).map_err(unreachable)?, None));
        };
        match route {
            // Company proxies seldom tunnel to other ports, and databases are seldom behind them.
            Ok(route) if purpose == Purpose::Direct && !WEB_PORTS.contains(&to.port) => {
                connect_to_any(&route.0).or_else(|_| proxy.tunnel(to)).map(|it| (it, None))
            }
            // Such a network may resolve no outside name.
            Ok(_) | Err(Refusal::Unreachable(..)) => match purpose {
                Purpose::PlainHttp => proxy.connect().map(|it| (it, Some(proxy))),
                _ => proxy.tunnel(to).map(|it| (it, None)),
            },
            Err(refusal) => return Err(refusal),
        }
        .map_err(unreachable)
    }

    pub fn covers(self, host: &HostName) -> bool {
        self.0.iter().any(|pattern| pattern.covers(host))
    }

    /// One address often serves many sites, and the name in a ClientHello chooses among them.
    pub fn check_server_name(
        self,
        tunnel: &Destination,
        name: Option<HostName>,
    ) -> Result<(), Refusal> {
        match (name.map(|host| Destination { host, port: tunnel.port }), &tunnel.host) {
            (Some(named), _) if self.allows(&named) => Ok(()),
            (Some(named), _) => Err(Refusal::ServerName { tunnel: tunnel.clone(), named }),
            // TLS has no way to name an address.
            (None, HostName::Address(_)) => Ok(()),
            (None, HostName::Domain(_)) => Err("its TLS ClientHello names no server".into()),
        }
    }

    pub fn allows(self, destination: &Destination) -> bool {
        self.0.iter().any(|pattern| pattern.allows(destination))
    }

    fn route(
        self,
        destination: &Destination,
        look_up: impl FnOnce(&str) -> io::Result<Vec<IpAddr>>,
    ) -> Result<CheckedAddresses, Refusal> {
        // Before any look-up, which would carry the name to whoever serves its domain.
        if !self.allows(destination) {
            return Err(Refusal::NotListed(destination.clone()));
        }
        let found = match &destination.host {
            HostName::Address(address) => vec![*address],
            HostName::Domain(name) => {
                look_up(name).map_err(|cause| Refusal::Unreachable(destination.clone(), cause))?
            }
        };
        let (mut checked, mut refusal) = (Vec::new(), None);
        for address in found {
            let direct = Destination { host: address.into(), port: destination.port };
            match ranges::special_use(address) {
                Some(kind) if !self.allows(&direct) => {
                    let asked = destination.clone();
                    refusal.get_or_insert(Refusal::NotPublic { asked, direct, kind });
                }
                _ => checked.push(SocketAddr::new(address.to_canonical(), destination.port)),
            }
        }
        checked.truncate(MAX_ADDRESSES);
        refusal.filter(|_| checked.is_empty()).map_or(Ok(CheckedAddresses(checked)), Err)
    }
}

pub fn connect_to_any(addresses: &[SocketAddr]) -> io::Result<TcpStream> {
    let (last, earlier) = addresses.split_last().ok_or(io::ErrorKind::HostUnreachable)?;
    let early = earlier.iter().find_map(|to| TcpStream::connect_timeout(to, CONNECT_TIMEOUT).ok());
    early.map_or_else(|| TcpStream::connect_timeout(last, LAST_CONNECT_TIMEOUT), Ok)
}

fn look_up(name: &str) -> io::Result<Vec<IpAddr>> {
    Ok((name, 0).to_socket_addrs()?.map(|found| found.ip()).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn patterns(list: &str) -> Vec<HostPattern> {
        list.split_whitespace().map(|text| text.to_owned().try_into().unwrap()).collect()
    }

    fn at_443(host: &str) -> Destination {
        Destination { host: HostName::parse(host).unwrap(), port: 443 }
    }

    /// Where `a.test:443` leads if it has these addresses, or why it does not.
    fn route(allowed: &str, answers: &str) -> String {
        let answers = answers.split(' ').map(|address| address.parse().unwrap()).collect();
        match Allowlist(&patterns(allowed)).route(&at_443("a.test"), |_| Ok(answers)) {
            Ok(CheckedAddresses(addresses)) => format!("{addresses:?}"),
            Err(refusal) => refusal.to_string(),
        }
    }

    #[test]
    fn a_denied_name_is_never_looked_up() {
        for allowed in ["", "b.test", "a.test:80"] {
            let route = Allowlist(&patterns(allowed)).route(&at_443("a.test"), |_| panic!());
            assert!(matches!(route, Err(Refusal::NotListed(_))));
        }
    }

    #[test]
    fn a_name_leads_to_a_local_address_only_if_that_address_and_port_are_listed() {
        let refusal = "refused a.test:443: it leads to a private address; \
                       allow that with --allow-host 10.0.0.1:443";
        assert_eq!(route("a.test", "10.0.0.1"), refusal);
        assert_eq!(route("a.test 10.0.0.1:80", "::ffff:10.0.0.1"), refusal);
        assert_eq!(route("a.test 10.0.0.1", "10.0.0.1"), "[10.0.0.1:443]");
    }

    #[test]
    fn local_addresses_are_left_out_of_a_mixed_answer() {
        assert_eq!(route("a.test", "127.0.0.1 192.0.2.1 ::1"), "[192.0.2.1:443]");
    }

    #[test]
    fn a_client_hello_must_name_an_allowed_server_unless_the_tunnel_is_to_an_address() {
        let allowed = patterns("a.test b.test 192.0.2.1");
        let passes = |tunnel, name: Option<&str>| {
            let name = name.map(|name| at_443(name).host);
            Allowlist(&allowed).check_server_name(&at_443(tunnel), name).is_ok()
        };
        assert!(passes("a.test", Some("b.test")) && passes("192.0.2.1", None));
        assert!(!passes("a.test", Some("c.test")) && !passes("192.0.2.1", Some("c.test")));
        assert!(!passes("a.test", None));
    }
}
