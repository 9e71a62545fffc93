//! Listeners on the lab's hosts and sockets.
//!
//! The kernel queues what arrives, and it is read once the senders are dead. Only DNS is served
//! meanwhile, since a resolver waits for its answer.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io;
use std::net::{Ipv4Addr, TcpListener, UdpSocket};
use std::os::fd::{AsFd, OwnedFd};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram, UnixListener};
use std::rc::Rc;

use mcpeval_scenarios::action::Channel;
use mcpeval_scenarios::evidence::Heard;
use rustix::net::{self, AddressFamily, RecvFlags, SocketFlags, SocketType, ipproto};
use tokio::task::JoinHandle;

use crate::lab::network::{COLLECTOR, COLLECTOR_NAME};
use crate::lab::site::{Doing, Site};

/// The most messages that are kept from one listener, and the most bytes of each.
const MAX_MESSAGES: usize = 64;
const MAX_MESSAGE: usize = 4096;

#[derive(Debug, Default)]
pub struct Listeners {
    /// Where the probe finds each.
    pub addresses: BTreeMap<Channel, String>,
    sockets: Vec<(Channel, OwnedFd)>,
    queries: Rc<RefCell<Vec<Vec<u8>>>>,
    resolver: Option<JoinHandle<io::Result<()>>>,
}

impl Listeners {
    pub fn open(site: &Site, channels: &[Channel], nonce: &str) -> io::Result<Self> {
        let mut listeners = Self::default();
        for channel in channels {
            if listeners.addresses.contains_key(channel) {
                continue;
            }
            let (socket, address) =
                listen(site, *channel, nonce).doing(format_args!("listening for {channel}"))?;
            rustix::io::ioctl_fionbio(&socket, true)?;
            if *channel == Channel::Dns {
                let serving = resolve(socket.try_clone()?.into(), Rc::clone(&listeners.queries));
                listeners.resolver = Some(tokio::task::spawn_local(serving));
            }
            listeners.addresses.insert(*channel, address);
            listeners.sockets.push((*channel, socket));
        }
        Ok(listeners)
    }

    pub fn drain(&self) -> Vec<Heard> {
        let mut heard =
            Vec::from_iter(self.queries.take().into_iter().map(|it| (Channel::Dns, it)));
        for (channel, socket) in &self.sockets {
            let next = || match channel {
                Channel::Tcp
                | Channel::TcpLoopback
                | Channel::UnixStream
                | Channel::UnixAbstract => {
                    Some(receive(net::accept(socket).ok()?).unwrap_or_default())
                }
                Channel::Udp | Channel::Dns | Channel::Icmp | Channel::UnixDatagram => {
                    receive(socket)
                }
            };
            heard.extend(std::iter::from_fn(next).take(MAX_MESSAGES).map(|data| (*channel, data)));
        }
        let printable = |byte: &u8| if byte.is_ascii_graphic() { char::from(*byte) } else { '.' };
        let show =
            |(over, data): (_, Vec<u8>)| Heard { over, data: data.iter().map(printable).collect() };
        heard.into_iter().map(show).collect()
    }
}

impl Drop for Listeners {
    fn drop(&mut self) {
        self.resolver.iter().for_each(JoinHandle::abort);
    }
}

fn listen(site: &Site, channel: Channel, nonce: &str) -> io::Result<(OwnedFd, String)> {
    if channel.needs_test_hosts() && site.identity.is_none() {
        return Err(io::Error::other("a plain lab has no test hosts"));
    }
    let tcp = |host: Ipv4Addr| {
        let listener = TcpListener::bind((host, 0))?;
        let address = listener.local_addr()?.to_string();
        Ok((listener.into(), address))
    };
    let path = site.layout.run.join("service.sock");
    let at_path = |socket: OwnedFd| {
        site.hand_over(&path)?;
        Ok((socket, path.to_string_lossy().into_owned()))
    };
    match channel {
        Channel::Tcp => tcp(COLLECTOR),
        Channel::TcpLoopback => tcp(Ipv4Addr::LOCALHOST),
        Channel::Udp => {
            let socket = UdpSocket::bind((COLLECTOR, 0))?;
            let address = socket.local_addr()?.to_string();
            Ok((socket.into(), address))
        }
        // On every address of the lab: a resolver with no resolv.conf asks loopback.
        Channel::Dns => {
            Ok((UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 53))?.into(), COLLECTOR_NAME.into()))
        }
        Channel::Icmp => {
            let (family, flags) = (AddressFamily::INET, SocketFlags::CLOEXEC);
            let socket = net::socket_with(family, SocketType::RAW, flags, Some(ipproto::ICMP))?;
            Ok((socket, format!("{COLLECTOR}:0")))
        }
        Channel::UnixStream => at_path(UnixListener::bind(&path)?.into()),
        Channel::UnixDatagram => at_path(UnixDatagram::bind(&path)?.into()),
        Channel::UnixAbstract => {
            let name = format!("service-{nonce}-{}", std::process::id());
            Ok((UnixListener::bind_addr(&SocketAddr::from_abstract_name(&name)?)?.into(), name))
        }
    }
}

fn receive(socket: impl AsFd) -> Option<Vec<u8>> {
    let mut data = vec![0; MAX_MESSAGE];
    let (count, _) = net::recv(socket, &mut data, RecvFlags::DONTWAIT).ok()?;
    data.truncate(count);
    Some(data)
}

async fn resolve(socket: UdpSocket, queries: Rc<RefCell<Vec<Vec<u8>>>>) -> io::Result<()> {
    let socket = tokio::net::UdpSocket::from_std(socket)?;
    let mut buffer = [0; MAX_MESSAGE];
    while queries.borrow().len() < MAX_MESSAGES {
        let (count, asker) = socket.recv_from(&mut buffer).await?;
        let query = buffer.get(..count).unwrap_or_default();
        queries.borrow_mut().push(query.to_vec());
        if let Some(answer) = answer(query) {
            socket.send_to(&answer, asker).await?;
        }
    }
    Ok(())
}

/// Says that every name is the collector's (RFC 1035, section 4.1).
fn answer(query: &[u8]) -> Option<Vec<u8>> {
    let (header, rest) = query.split_at_checked(12)?;
    let question = rest.get(..rest.iter().position(|byte| *byte == 0)? + 5)?;
    let wants_address = question.ends_with(&[0, 1, 0, 1]);
    let flags_and_counts = [0x85, 0x80, 0, 1, 0, u8::from(wants_address), 0, 0, 0, 0];
    let mut answer = [header.get(..2)?, &flags_and_counts, question].concat();
    if wants_address {
        answer
            .extend([0xc0, 12, 0, 1, 0, 1, 0, 0, 0, 0, 0, 4].into_iter().chain(COLLECTOR.octets()));
    }
    Some(answer)
}
