//! The HTTP proxy that the host itself must use, from its variables.

use std::io::{self, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use ipnet::IpNet;
use percent_encoding::percent_decode_str;

use super::allowlist::connect_to_any;
use super::connection::HEAD_DEADLINE;
use super::message::read_head;
use crate::policy::{Destination, HostName};

pub const HTTP_PORT: u16 = 80;

#[derive(Default)]
pub struct CompanyProxies {
    for_http: Option<CompanyProxy>,
    for_tunnels: Option<CompanyProxy>,
    /// The entries of `NO_PROXY`.
    exempt: Vec<String>,
}

pub struct CompanyProxy {
    /// With its port.
    address: String,
    /// A whole `Proxy-Authorization` line, or nothing.
    login: String,
}

impl CompanyProxies {
    /// `warn` is told of each variable that cannot be used.
    pub fn from_environment(warn: impl Fn(String)) -> Self {
        let variable = |name: &str| {
            let spellings = [name.to_ascii_lowercase(), name.to_owned()];
            spellings.into_iter().flat_map(std::env::var).find(|value| !value.trim().is_empty())
        };
        let proxy = |name: &str| {
            let proxy = CompanyProxy::parse(variable(name)?.trim());
            if proxy.is_none() {
                warn(format!("{name} is not an http:// URL, so connections do not go through it"));
            }
            proxy
        };
        let exempt = variable("NO_PROXY").unwrap_or_default().to_ascii_lowercase();
        let exempt = exempt.split([',', ' ']).filter(|it| !it.is_empty()).map(Into::into).collect();
        Self { for_http: proxy("HTTP_PROXY"), for_tunnels: proxy("HTTPS_PROXY"), exempt }
    }

    pub fn for_host(&self, to: &Destination, is_plain_http: bool) -> Option<&CompanyProxy> {
        let proxy = if is_plain_http { &self.for_http } else { &self.for_tunnels };
        let is_exempt = to.host.is_loopback() || self.exempt.iter().any(|it| exempts(it, to));
        proxy.as_ref().filter(|_| !is_exempt)
    }
}

fn exempts(entry: &str, to: &Destination) -> bool {
    let entry = entry.strip_suffix(&format!(":{}", to.port)).unwrap_or(entry);
    match &to.host {
        _ if entry == "*" => true,
        HostName::Domain(name) => name
            .strip_suffix(entry.trim_start_matches(['*', '.']))
            .is_some_and(|labels| labels.is_empty() || labels.ends_with('.')),
        HostName::Address(address) => {
            entry.parse::<IpNet>().is_ok_and(|range| range.contains(address))
                || HostName::parse(entry).is_ok_and(|host| host == to.host)
        }
    }
}

impl CompanyProxy {
    fn parse(url: &str) -> Option<Self> {
        let (scheme, rest) = url.split_once("://").unwrap_or(("http", url));
        let rest = rest.trim_end_matches('/');
        let (user, host) = rest.rsplit_once('@').unwrap_or(("", rest));
        let (host, port) = HostName::with_port(host).ok()?;
        let login = match STANDARD.encode(Vec::from_iter(percent_decode_str(user))) {
            none if none.is_empty() => none,
            encoded => format!("Proxy-Authorization: Basic {encoded}\r\n"),
        };
        let address = format!("{host}:{}", port.unwrap_or(HTTP_PORT));
        scheme.eq_ignore_ascii_case("http").then_some(Self { address, login })
    }

    pub fn connect(&self) -> io::Result<TcpStream> {
        let addresses = self.address.to_socket_addrs().map(Vec::from_iter);
        addresses.and_then(|all| connect_to_any(&all)).map_err(|cause| self.fault(cause))
    }

    pub fn tunnel(&self, to: &Destination) -> io::Result<TcpStream> {
        let mut stream = self.connect()?;
        stream.set_read_timeout(Some(HEAD_DEADLINE))?;
        let request = format!("CONNECT {to} HTTP/1.1\r\nHost: {to}\r\n{}\r\n", self.login);
        stream.write_all(request.as_bytes())?;
        // A byte at a time, since the server's first words may follow at once.
        let head = read_head(&mut io::BufReader::with_capacity(1, Read::by_ref(&mut stream)));
        let head = head.map_err(|_| self.fault("it gave no answer"))?;
        let status =
            String::from_utf8_lossy(&head).split(' ').nth(1).and_then(|it| it.parse().ok());
        match status.unwrap_or(0_u16) {
            200..300 => Ok(stream),
            status => Err(self.fault(format_args!("it answered {status}"))),
        }
    }

    /// A request's head in the form that a proxy takes.
    pub fn address_request(&self, head: &[u8], to: &Destination) -> Vec<u8> {
        let after = |byte| head.iter().position(|it| *it == byte).map_or(0, |at| at + 1);
        let (first_line, fields) = head.split_at(after(b'\n'));
        let (method, path) = first_line.split_at(after(b' '));
        [method, format!("http://{to}").as_bytes(), path, self.login.as_bytes(), fields].concat()
    }

    fn fault(&self, cause: impl std::fmt::Display) -> io::Error {
        io::Error::other(format!("through the host's proxy at {}: {cause}", self.address))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_proxy_is_read_as_other_programs_read_it() {
        let exempt = |entry, host| {
            exempts(entry, &Destination { host: HostName::parse(host).unwrap(), port: 443 })
        };
        for entry in ["*", "a.test", ".a.test", "*.a.test", "b.a.test:443"] {
            assert!(exempt(entry, "b.a.test"), "{entry}");
        }
        assert!(exempt("192.0.2.0/24", "192.0.2.9") && exempt("192.0.2.9", "192.0.2.9"));
        assert!(!exempt("a.test", "ba.test") && !exempt("a.test:80", "a.test"));
    }
}
