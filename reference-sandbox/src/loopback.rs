//! Isolates a run's TCP on the host's loopback, where it has no network namespace.
//!
//! Each TCP socket of the run signs its packets with the run's key (TCP MD5, RFC 2385). The kernel
//! drops a packet whose signature is missing, wrong or unexpected. So no connection is made in either
//! direction between the run and the rest of the host.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, TcpListener};
use std::os::fd::{AsFd, OwnedFd};

use rustix::net::{self, AddressFamily, SocketFlags, SocketType};
use rustix::rand::{GetRandomFlags, getrandom};

use crate::sys::set_socket_option;

const BACKLOG: i32 = 128;
const RETRIES: i32 = 3;

/// The layout of the kernel's `tcp_md5sig`.
const ADDRESS_BYTES: usize = 128;
const KEY_BYTES: usize = 80;
const WHOLE_PREFIX: u8 = 1;

#[derive(Clone, Copy, Debug)]
pub struct Loopback {
    key: [u8; 16],
    /// A port that was free when it was chosen.
    pub proxy_port: u16,
}

impl Loopback {
    /// `None` if the kernel has no such signatures.
    pub fn new() -> Option<Self> {
        let mut loopback = Self { key: [0; 16], proxy_port: 0 };
        getrandom(&mut loopback.key, GetRandomFlags::empty()).ok()?;
        loopback.proxy_port = loopback.listen().ok()?.local_addr().ok()?.port();
        Some(loopback)
    }

    /// Listens on the proxy's port.
    pub fn listen(&self) -> io::Result<TcpListener> {
        let socket = self.socket(AddressFamily::INET, SocketFlags::empty())?;
        net::bind(&socket, &SocketAddrV4::new(Ipv4Addr::LOCALHOST, self.proxy_port))?;
        net::listen(&socket, BACKLOG)?;
        Ok(socket.into())
    }

    /// A TCP socket that is bound to `lo` and has the run's key. The command may change neither.
    pub fn socket(&self, family: AddressFamily, flags: SocketFlags) -> io::Result<OwnedFd> {
        let socket =
            net::socket_with(family, SocketType::STREAM, flags | SocketFlags::CLOEXEC, None)?;
        set_socket_option(socket.as_fd(), libc::SOL_SOCKET, libc::SO_BINDTODEVICE, b"lo\0")?;
        // A closed port's answer has no signature, so a call to one ends only by giving up.
        set_socket_option(
            socket.as_fd(),
            libc::IPPROTO_TCP,
            libc::TCP_SYNCNT,
            &RETRIES.to_ne_bytes(),
        )?;
        let peers = match family {
            AddressFamily::INET6 => {
                &[Ipv6Addr::UNSPECIFIED, Ipv4Addr::UNSPECIFIED.to_ipv6_mapped()][..]
            }
            _ => &[Ipv6Addr::UNSPECIFIED],
        };
        for peer in peers {
            let mut request =
                [&family.as_raw().to_ne_bytes()[..], &[0; 6], &peer.octets()].concat();
            request.resize(ADDRESS_BYTES, 0);
            // A prefix of no bits, which is every peer, and then the key's length and no device.
            request.extend([WHOLE_PREFIX, 0]);
            request.extend((self.key.len() as u16).to_ne_bytes().into_iter().chain([0; 4]));
            request.extend(self.key.into_iter().chain(std::iter::repeat(0)).take(KEY_BYTES));
            set_socket_option(socket.as_fd(), libc::IPPROTO_TCP, libc::TCP_MD5SIG_EXT, &request)?;
        }
        Ok(socket)
    }
}

/// The inodes of the sockets of this host that would take a connection to this address.
pub fn listeners(host: IpAddr, port: u16) -> impl Iterator<Item = u64> {
    // The listeners come first, and the rest takes long to read.
    let rows = |table| {
        let file = File::open(table).into_iter();
        let lines = file.flat_map(|it| BufReader::with_capacity(256, it).lines());
        lines.skip(1).map_while(|line| listener(&line.ok()?))
    };
    let takes = move |own: IpAddr| {
        let is_alike = own.is_ipv4() == host.is_ipv4();
        own == host
            || (own.is_unspecified() && (is_alike || own.is_ipv6()))
            || (host.is_unspecified() && is_alike)
    };
    let all = ["/proc/net/tcp", "/proc/net/tcp6"].into_iter().flat_map(rows);
    all.filter(move |(own, _)| own.port() == port && takes(own.ip())).map(|(_, inode)| inode)
}

fn listener(row: &str) -> Option<(SocketAddr, u64)> {
    const LISTENING: &str = "0A";
    let [_, address, _, LISTENING, .., inode] =
        *row.split_whitespace().take(10).collect::<Vec<_>>()
    else {
        return None;
    };
    let (host, port) = address.split_once(':')?;
    // Each four bytes are spelled as one of this machine's numbers.
    let word =
        |digits| Some(u32::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()?.to_ne_bytes());
    let bytes = host.as_bytes().chunks(8).map(word).collect::<Option<Vec<_>>>()?.concat();
    let host = bytes.first_chunk::<16>().map(|it| IpAddr::from(*it).to_canonical());
    let host = host.or_else(|| bytes.first_chunk::<4>().map(|it| IpAddr::from(*it)))?;
    Some((SocketAddr::new(host, u16::from_str_radix(port, 16).ok()?), inode.parse().ok()?))
}
