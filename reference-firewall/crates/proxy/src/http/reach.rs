//! How far inside this machine's networks an address is.
//!
//! A server chooses the addresses that OAuth discovery leads to. None may be further inside than the
//! server itself, or a public server could have the proxy call an internal service.

use std::net::{IpAddr, Ipv4Addr};

use serde::{Deserialize, Serialize};
use url::{Host, Url};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reach {
    Public,
    Private,
    Loopback,
    /// Link-local addresses too, where clouds hand out a machine's credentials.
    Any,
}

impl Reach {
    pub fn of(address: IpAddr) -> Self {
        match address.to_canonical() {
            it if it.is_loopback() || it.is_unspecified() => Self::Loopback,
            IpAddr::V4(it) => match it.octets() {
                [169, 254, ..] | [100, 100, 100, 200] | [168, 63, 129, 16] | [0 | 224.., ..] => {
                    Self::Any
                }
                [100, 64..128, ..] | [192, 0, 0, _] | [198, 18 | 19, ..] => Self::Private,
                _ if it.is_private() => Self::Private,
                _ => Self::Public,
            },
            IpAddr::V6(it) => match it.segments() {
                // NAT64 leads to the IPv4 address at its end.
                [0x64, 0xff9b, ..] => Self::of(Ipv4Addr::from_bits(it.to_bits() as u32).into()),
                [0xfd00, 0xec2, ..] => Self::Any,
                [0x2000..0x4000, ..] => Self::Public,
                _ if it.is_unique_local() => Self::Private,
                _ => Self::Any,
            },
        }
    }

    /// As far as the URL itself says. A name may yet resolve to any address.
    pub fn written_in(url: &Url) -> Self {
        match url.host() {
            Some(Host::Ipv4(address)) => Self::of(address.into()),
            Some(Host::Ipv6(address)) => Self::of(address.into()),
            Some(Host::Domain("localhost")) => Self::Loopback,
            _ => Self::Public,
        }
    }
}

/// Whether nobody on the network can read what is sent there.
pub fn is_confidential(url: &Url) -> bool {
    url.scheme() == "https" || url.scheme() == "http" && Reach::written_in(url) == Reach::Loopback
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_spelling_of_an_inner_address_is_public() {
        for (reach, hosts) in [
            (Reach::Public, "203.0.113.9 [2001:db8::1] a.test"),
            (Reach::Private, "10.0.0.1 100.64.0.1 [fd12::1] [::ffff:192.168.0.1] [64:ff9b::a00:1]"),
            (Reach::Loopback, "localhost 127.9.9.9 0x7f.1 2130706433 0.0.0.0 [::1] [::]"),
            (Reach::Any, "169.254.1.1 [fe80::1] [::ffff:169.254.1.1] 224.0.0.1"),
        ] {
            for host in hosts.split(' ') {
                let url = format!("https://{host}/").parse().unwrap();
                assert_eq!(Reach::written_in(&url), reach, "{host}");
            }
        }
    }
}
