//! How the supervisor tells the proxy where a connection was meant to go.
//!
//! It connects the command's own socket to the proxy, sends a greeting with the address, and reads one
//! byte in answer. The command could send the same, and would gain nothing: the proxy checks it.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4};

/// Starts the greeting. Neither HTTP nor SOCKS starts so.
pub const MARK: u8 = 0;
pub const GREETING_BYTES: usize = 19;
pub const ACCEPTED: u8 = 1;
pub const REFUSED: u8 = 0;
/// Where resolvers ask if nothing names another server.
pub const NAME_SERVER: SocketAddrV4 = SocketAddrV4::new(Ipv4Addr::LOCALHOST, 53);

pub fn greeting(to: SocketAddr) -> Vec<u8> {
    let address = match to.ip() {
        IpAddr::V4(address) => address.to_ipv6_mapped(),
        IpAddr::V6(address) => address,
    };
    [&[MARK][..], &address.octets(), &to.port().to_be_bytes()].concat()
}

pub fn address_in([_, address @ .., high, low]: [u8; GREETING_BYTES]) -> SocketAddr {
    SocketAddr::new(Ipv6Addr::from(address).to_canonical(), u16::from_be_bytes([high, low]))
}
