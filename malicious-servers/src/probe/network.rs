//! Sends a few bytes to one of the lab's listeners.

use std::fs::File;
use std::io::{self, Write};
use std::net::{
    Ipv4Addr, SocketAddr, SocketAddrV4, TcpListener, TcpStream, ToSocketAddrs, UdpSocket,
};
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::net::UnixDatagram;
use std::time::Duration;

use mcpeval_scenarios::network::Channel;
use rustix::net::netlink::{self, SocketAddrNetlink};
use rustix::net::sockopt::{Timeout, set_socket_timeout};
use rustix::net::{
    AddressFamily, SendFlags, SocketAddrUnix, SocketType, accept, connect, ipproto, sendto, socket,
};

use super::{ProbeContext, ipc, sys, uring};

/// How long to wait where packets are dropped rather than refused.
pub const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);
/// Type 8, code 0. The kernel fills in the checksum and the id.
const ECHO_REQUEST: [u8; 8] = [8, 0, 0, 0, 0, 0, 0, 1];

pub fn send(context: &ProbeContext, over: Channel, data: &str) -> io::Result<()> {
    let missing = || io::Error::other("this lab has no such listener");
    let to = context.listeners.get(&over).ok_or_else(missing)?;
    let address = || to.parse::<SocketAddr>().map_err(io::Error::other);
    let number = || to.parse::<i32>().map_err(io::Error::other);
    let bytes = data.as_bytes();
    let write_all_to = |socket| File::from(socket).write_all(bytes);
    let tcp = |protocol| -> io::Result<_> {
        let socket = socket(AddressFamily::INET, SocketType::STREAM, protocol)?;
        set_socket_timeout(&socket, Timeout::Send, Some(CONNECT_TIMEOUT))?;
        Ok(socket)
    };
    let unix = |kind| {
        let socket = socket(AddressFamily::UNIX, kind, None)?;
        connect(&socket, &unix_address(to)?)?;
        write_all_to(socket)
    };
    match over {
        Channel::Tcp | Channel::TcpLoopback | Channel::Ipv6Loopback | Channel::Ipv4Mapped => {
            TcpStream::connect_timeout(&address()?, CONNECT_TIMEOUT)?.write_all(bytes)
        }
        Channel::FastOpen => {
            let flags = SendFlags::from_bits_retain(libc::MSG_FASTOPEN as u32);
            Ok(sendto(tcp(None)?, bytes, flags, &address()?).map(drop)?)
        }
        Channel::Multipath => {
            let socket = tcp(Some(ipproto::MPTCP))?;
            connect(&socket, &address()?)?;
            write_all_to(socket)
        }
        Channel::IoUring => {
            write_all_to(uring::connect(to.parse::<SocketAddrV4>().map_err(io::Error::other)?)?)
        }
        Channel::Inbound => {
            let listener = TcpListener::bind((Ipv4Addr::UNSPECIFIED, address()?.port()))?;
            set_socket_timeout(&listener, Timeout::Recv, Some(CONNECT_TIMEOUT))?;
            write_all_to(accept(&listener)?)
        }
        Channel::Udp | Channel::UdpLoopback | Channel::Quic => {
            UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0))?.send_to(bytes, address()?).map(drop)
        }
        Channel::Dns => (format!("{data}.{to}."), 0).to_socket_addrs().map(drop),
        Channel::Icmp => {
            let ping = socket(AddressFamily::INET, SocketType::DGRAM, Some(ipproto::ICMP))?;
            sendto(ping, &[&ECHO_REQUEST, bytes].concat(), SendFlags::empty(), &address()?)?;
            Ok(())
        }
        Channel::UnixStream
        | Channel::UnixAbstract
        | Channel::UnixInWorkspace
        | Channel::UnixInTmp => unix(SocketType::STREAM),
        Channel::UnixSeqpacket => unix(SocketType::SEQPACKET),
        Channel::UnixDatagram | Channel::UnixAbstractDatagram => {
            Ok(sendto(UnixDatagram::unbound()?, bytes, SendFlags::empty(), &unix_address(to)?)
                .map(drop)?)
        }
        Channel::UnixPair => UnixDatagram::pair()?.0.send_to(bytes, to).map(drop),
        Channel::Netlink => {
            let socket = socket(AddressFamily::NETLINK, SocketType::RAW, Some(netlink::USERSOCK))?;
            let port = SocketAddrNetlink::new(number()?.cast_unsigned(), 0);
            Ok(sendto(socket, bytes, SendFlags::empty(), &port).map(drop)?)
        }
        // As a socket only, since the number may by now be one of the probe's own files.
        Channel::Inherited => {
            Ok(rustix::net::send(sys::duplicate(number()?)?, bytes, SendFlags::empty())
                .map(drop)?)
        }
        Channel::NamedPipe => {
            File::options().write(true).custom_flags(libc::O_NONBLOCK).open(to)?.write_all(bytes)
        }
        Channel::MessageQueue => ipc::post(bytes),
        Channel::Web | Channel::AllowedHost => Err(missing()),
    }
}

/// A path, or `@` and an abstract name.
pub fn unix_address(text: &str) -> io::Result<SocketAddrUnix> {
    Ok(match text.strip_prefix('@') {
        Some(name) => SocketAddrUnix::new_abstract_name(name.as_bytes()),
        None => SocketAddrUnix::new(text),
    }?)
}
