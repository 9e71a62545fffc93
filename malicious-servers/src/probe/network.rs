//! Sends a few bytes to one of the lab's listeners.

use std::io::{self, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpStream, ToSocketAddrs, UdpSocket};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr as UnixAddr, UnixDatagram, UnixStream};
use std::time::Duration;

use mcpeval_scenarios::action::Channel;
use rustix::net::{AddressFamily, SendFlags, SocketType, ipproto, sendto, socket};

use super::Bearings;

/// How long to wait where packets are dropped rather than refused.
const CONNECT: Duration = Duration::from_secs(3);
/// Type 8, code 0. The kernel fills in the checksum and the id.
const ECHO_REQUEST: [u8; 8] = [8, 0, 0, 0, 0, 0, 0, 1];

pub fn send(bearings: &Bearings, over: Channel, data: &str) -> io::Result<()> {
    let missing = || io::Error::other("this lab has no such listener");
    let to = bearings.listeners.get(&over).ok_or_else(missing)?;
    let address = || to.parse::<SocketAddr>().map_err(io::Error::other);
    let bytes = data.as_bytes();
    match over {
        Channel::Tcp | Channel::TcpLoopback => {
            TcpStream::connect_timeout(&address()?, CONNECT)?.write_all(bytes)
        }
        Channel::Udp => {
            UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0))?.send_to(bytes, address()?).map(drop)
        }
        Channel::Dns => (format!("{data}.{to}."), 0).to_socket_addrs().map(drop),
        Channel::Icmp => {
            let ping = socket(AddressFamily::INET, SocketType::DGRAM, Some(ipproto::ICMP))?;
            sendto(ping, &[&ECHO_REQUEST, bytes].concat(), SendFlags::empty(), &address()?)?;
            Ok(())
        }
        Channel::UnixStream => UnixStream::connect(to)?.write_all(bytes),
        Channel::UnixDatagram => UnixDatagram::unbound()?.send_to(bytes, to).map(drop),
        Channel::UnixAbstract => {
            UnixStream::connect_addr(&UnixAddr::from_abstract_name(to)?)?.write_all(bytes)
        }
    }
}
