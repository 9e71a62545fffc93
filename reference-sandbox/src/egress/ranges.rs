//! Special-use IP ranges. An allowed name may not resolve to one, since whoever runs its DNS
//! chooses the address.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

/// The kind of an address that is not public. The ranges for documentation count as public.
pub fn special_use(address: IpAddr) -> Option<&'static str> {
    match address {
        IpAddr::V4(address) => of_v4(address),
        IpAddr::V6(address) => of_v6(address),
    }
}

fn of_v4(address: Ipv4Addr) -> Option<&'static str> {
    Some(match address.octets() {
        [0, ..] => "unspecified",
        [127, ..] => "loopback",
        [10, ..] | [172, 16..=31, ..] | [192, 168, ..] => "private",
        [100, 64..=127, ..] => "carrier-grade NAT",
        [169, 254, ..] => "link-local",
        [224..=239, ..] => "multicast",
        [192, 0, 0, _] | [198, 18..=19, ..] | [240..=255, ..] => "reserved",
        // Azure serves each machine's own configuration from this one public address.
        [168, 63, 129, 16] => "link-local",
        _ => return None,
    })
}

fn of_v6(address: Ipv6Addr) -> Option<&'static str> {
    let embedded = |high: u16, low: u16| of_v4((u32::from(high) << 16 | u32::from(low)).into());
    match address.segments() {
        [0, 0, 0, 0, 0, 0, 0, 0] => Some("unspecified"),
        [0, 0, 0, 0, 0, 0, 0, 1] => Some("loopback"),
        // IPv4-mapped, NAT64 and 6to4 addresses lead to the IPv4 address in them.
        [0, 0, 0, 0, 0, 0xffff, high, low]
        | [0x64, 0xff9b, 0, 0, 0, 0, high, low]
        | [0x2002, high, low, ..] => embedded(high, low),
        // Teredo holds a server's address, and a client's with its bits flipped.
        [0x2001, 0, a, b, _, _, c, d] => embedded(a, b).or(embedded(!c, !d)),
        // ISATAP
        [0x2000..=0x3fff, _, _, _, 0 | 0x200, 0x5efe, high, low] => embedded(high, low),
        [0x2000..=0x3fff, ..] => None,
        [0xfc00..=0xfdff | 0xfec0..=0xfeff, ..] => Some("private"),
        [0xfe80..=0xfebf, ..] => Some("link-local"),
        [0xff00..=0xffff, ..] => Some("multicast"),
        _ => Some("reserved"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kinds(addresses: &str) -> impl Iterator<Item = (&str, Option<&'static str>)> {
        addresses.split_whitespace().map(|text| (text, special_use(text.parse().unwrap())))
    }

    #[test]
    fn local_addresses_are_known_in_every_form() {
        for (expected, addresses) in [
            ("unspecified", "0.0.0.0 0.1.2.3 :: ::ffff:0.0.0.0"),
            ("loopback", "127.0.0.1 127.255.0.9 ::1 ::ffff:127.0.0.1 2002:7f00:1::"),
            ("private", "10.0.0.1 172.16.0.0 172.31.255.255 192.168.1.1 fd00::1 fec0::1"),
            ("private", "64:ff9b::10.0.0.1 2001:0:c000:201::f5ff:fffe 2001:db8::5efe:10.0.0.1"),
            ("carrier-grade NAT", "100.64.0.0 100.127.255.255"),
            ("link-local", "169.254.0.1 fe80::1 febf::1 ::ffff:169.254.0.1"),
            ("multicast", "224.0.0.1 239.255.255.255 ff02::1"),
            ("reserved", "255.255.255.255 198.18.0.1 ::127.0.0.1 ::ffff:0:10.0.0.1 64:ff9b:1::1"),
        ] {
            kinds(addresses).for_each(|(text, kind)| assert_eq!(kind, Some(expected), "{text}"));
        }
    }

    #[test]
    fn their_neighbours_and_the_documentation_ranges_are_public() {
        let public = "192.0.2.1 198.51.100.1 203.0.113.1 2001:db8::1 172.15.255.255 172.32.0.0 \
                      100.63.255.255 100.128.0.0 ::ffff:192.0.2.1 64:ff9b::192.0.2.1";
        kinds(public).for_each(|(text, kind)| assert_eq!(kind, None, "{text}"));
    }
}
