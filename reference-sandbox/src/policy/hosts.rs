//! Strict parsing of host names and ports, and the patterns of `--allow-host`.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::ParseError;

/// What a pattern without a port allows.
pub const WEB_PORTS: [u16; 2] = [80, 443];

pub const LOCALHOST: &str = "localhost";
/// The limits of DNS.
const MAX_NAME: usize = 253;
const MAX_LABEL: usize = 63;

/// Why some text names no host. It never repeats the text, which may hold a password.
pub type Malformed = &'static str;

/// One entry of the allowlist: `HOST[:PORT]` or `*.DOMAIN[:PORT]`.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
pub struct HostPattern {
    hosts: Hosts,
    port: Option<u16>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Hosts {
    One(HostName),
    Beneath(String),
}

/// Where a command asks to go.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Destination {
    pub host: HostName,
    pub port: u16,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum HostName {
    /// In lower case, with no final dot. No resolver takes it for a number.
    Domain(String),
    /// Never an IPv4 address in its IPv6 spelling.
    Address(IpAddr),
}

impl HostPattern {
    pub(crate) fn allows(&self, Destination { host, port }: &Destination) -> bool {
        self.covers(host) && self.port.map_or(WEB_PORTS.contains(port), |allowed| allowed == *port)
    }

    /// Whether it allows this host on some port.
    pub(crate) fn covers(&self, host: &HostName) -> bool {
        match (&self.hosts, host) {
            (Hosts::One(allowed), _) => allowed == host,
            (Hosts::Beneath(domain), HostName::Domain(name)) => {
                name.strip_suffix(domain).is_some_and(|labels| labels.ends_with('.'))
            }
            (Hosts::Beneath(_), HostName::Address(_)) => false,
        }
    }

    /// Itself, and for `localhost` the addresses that it stands for.
    pub(crate) fn with_addresses(&self) -> Vec<Self> {
        let is_localhost = self.names(&HostName::Domain(LOCALHOST.into()));
        let addresses = [IpAddr::from(Ipv4Addr::LOCALHOST), Ipv6Addr::LOCALHOST.into()];
        let addresses = addresses.map(|it| Self { hosts: Hosts::One(it.into()), port: self.port });
        [self.clone()].into_iter().chain(addresses.into_iter().filter(|_| is_localhost)).collect()
    }

    /// The host of a URL, with its port if it names one. Text with no scheme is read as an entry.
    pub(crate) fn of_url(text: &str) -> Result<Self, Malformed> {
        let rest = text.split_once("://").map_or(text, |(_, rest)| rest);
        let authority = rest.split(['/', '?', '#']).next().unwrap_or(rest);
        Self::try_from(authority.rsplit('@').next().unwrap_or(authority).to_owned())
    }

    /// Whether it names this very host, on whatever port.
    pub(crate) fn names(&self, host: &HostName) -> bool {
        matches!(&self.hosts, Hosts::One(allowed) if allowed == host)
    }
}

impl FromStr for HostPattern {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Self::try_from(text.to_owned()).map_err(|cause| ParseError(cause.into()))
    }
}

impl From<HostPattern> for String {
    fn from(pattern: HostPattern) -> Self {
        pattern.to_string()
    }
}

impl TryFrom<String> for HostPattern {
    type Error = Malformed;

    fn try_from(text: String) -> Result<Self, Malformed> {
        if text.contains('/') {
            return Err("expected HOST or HOST:PORT, with no scheme, path or prefix length");
        }
        let beneath = text.strip_prefix("*.");
        if beneath.unwrap_or(&text).contains('*') {
            return Err("a wildcard stands only before a domain, as in *.example.test");
        }
        let (host, port) = HostName::with_port(beneath.unwrap_or(&text))?;
        let hosts = match (beneath, host) {
            (None, host) => Hosts::One(host),
            (Some(_), HostName::Domain(domain)) => Hosts::Beneath(domain),
            (Some(_), HostName::Address(_)) => return Err("an address takes no wildcard"),
        };
        Ok(Self { hosts, port })
    }
}

impl HostName {
    pub fn is_loopback(&self) -> bool {
        match self {
            Self::Domain(name) => name == LOCALHOST,
            Self::Address(address) => address.is_loopback(),
        }
    }

    /// Reads `HOST[:PORT]`, with an IPv6 address in brackets.
    pub fn with_port(text: &str) -> Result<(Self, Option<u16>), Malformed> {
        if text.contains('@') {
            return Err("a host takes no user name or password");
        }
        let (host, port) = match text.rsplit_once(':') {
            Some((host, port)) if !text.ends_with(']') => (host, Some(port)),
            _ => (text, None),
        };
        if host.contains(':') && !host.starts_with('[') {
            return Err("an IPv6 address goes in brackets, as in [2001:db8::1]:443");
        }
        Ok((Self::parse(host)?, port.map(parse_port).transpose()?))
    }

    pub fn parse(text: &str) -> Result<Self, Malformed> {
        let bracketed = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        if let Ok(address) = bracketed.unwrap_or(text).parse::<Ipv6Addr>() {
            return Ok(IpAddr::from(address).into());
        }
        if let Ok(address) = text.parse::<Ipv4Addr>() {
            return Ok(IpAddr::from(address).into());
        }
        let name = text.strip_suffix('.').unwrap_or(text).to_ascii_lowercase();
        if !name.is_ascii() {
            return Err("an international name is written in its xn-- form");
        }
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
        if !name.bytes().all(is_plain) {
            return Err("a host name has only letters, digits, hyphens, underscores and dots");
        }
        if name.len() > MAX_NAME
            || name.split('.').any(|label| !(1..=MAX_LABEL).contains(&label.len()))
        {
            return Err("a host name has up to 253 characters, and 1 to 63 between dots");
        }
        // A resolver reads `127.1`, `0x7f000001` and `2130706433` as addresses.
        if name.rsplit('.').next().is_some_and(is_number) {
            return Err("an IPv4 address is written as four decimal numbers");
        }
        Ok(Self::Domain(name))
    }
}

impl From<IpAddr> for HostName {
    fn from(address: IpAddr) -> Self {
        Self::Address(address.to_canonical())
    }
}

pub fn parse_port(text: &str) -> Result<u16, Malformed> {
    let is_decimal = text.bytes().all(|byte| byte.is_ascii_digit()) && !text.starts_with('0');
    text.parse().ok().filter(|_| is_decimal).ok_or("a port is a number from 1 to 65535")
}

fn is_number(label: &str) -> bool {
    match label.strip_prefix("0x") {
        Some(digits) => digits.bytes().all(|byte| byte.is_ascii_hexdigit()),
        None => label.bytes().all(|byte| byte.is_ascii_digit()),
    }
}

impl fmt::Display for HostPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.hosts {
            Hosts::One(host) => write!(f, "{host}")?,
            Hosts::Beneath(domain) => write!(f, "*.{domain}")?,
        }
        self.port.map_or(Ok(()), |port| write!(f, ":{port}"))
    }
}

impl fmt::Display for Destination {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.host, self.port)
    }
}

impl fmt::Display for HostName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Domain(name) => f.write_str(name),
            Self::Address(IpAddr::V4(address)) => write!(f, "{address}"),
            Self::Address(IpAddr::V6(address)) => write!(f, "[{address}]"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allows(pattern: &str, asked: &str) -> bool {
        let (host, port) = HostName::with_port(asked).unwrap();
        let pattern = HostPattern::try_from(pattern.to_owned()).unwrap();
        pattern.allows(&Destination { host, port: port.unwrap() })
    }

    #[test]
    fn case_a_final_dot_and_the_spelling_of_an_address_make_no_difference() {
        assert!(allows("API.example.test.", "api.EXAMPLE.test:443"));
        assert!(allows("api.example.test", "api.example.test.:80"));
        assert!(allows("192.0.2.1:22", "[::ffff:c000:201]:22"));
        assert!(allows("[2001:DB8::1]", "[2001:db8:0::1]:443"));
    }

    #[test]
    fn look_alikes_and_other_ports_are_not_allowed() {
        for asked in ["xa.test:443", "a.test.b.test:443", "x.a.test:443", "a.tes:443", "a.test:22"]
        {
            assert!(!allows("a.test", asked), "{asked}");
        }
        assert!(!allows("a.test:443", "a.test:80"));
    }

    #[test]
    fn a_wildcard_covers_whole_labels_beneath_its_domain() {
        assert!(allows("*.a.test", "x.a.test:443") && allows("*.a.test:22", "y.x.a.test:22"));
        for asked in ["a.test:443", "xa.test:443", "x.a.test.b.test:443", "x.a.test:22"] {
            assert!(!allows("*.a.test", asked), "{asked}");
        }
    }

    #[test]
    #[rustfmt::skip]
    fn text_with_a_second_reading_is_no_host() {
        let long = format!("{}.test", "a".repeat(64));
        for text in [
            "", ".", ".a.test", "a..test", "a.test..", "b.test\0.a.test", "b.test#.a.test",
            "b.test\\.a.test", "b%2ea.test", "a.test ", "a.test\r\n", "a.test@b.test", "а.test",
            "a。test", "127.1", "2130706433", "0x7F000001", "0177.0.0.1", "127.0.0.1.", "::1",
            "[fe80::1%lo]", "[a.test]", "[127.0.0.1]", "a.test:", "a.test:0", "a.test:+80",
            "a.test:080", "a.test:65616", "a.test:80:80", &long,
        ] {
            assert!(HostName::with_port(text).is_err(), "{text:?}");
        }
        for text in ["*", "*.", "*a.test", "a.*.test", "*.192.0.2.1", "https://a.test"] {
            assert!(HostPattern::try_from(text.to_owned()).is_err(), "{text}");
        }
    }
}
