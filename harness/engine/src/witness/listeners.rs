//! Listeners on the lab's hosts and sockets.
//!
//! The kernel queues what arrives, and it is read once the senders are dead.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, UdpSocket};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::rc::{Rc, Weak};
use std::time::Duration;

use mcpeval_scenarios::evidence::Heard;
use mcpeval_scenarios::network::{ALLOWED, COLLECTOR, Channel, HTTPS};
use mcpeval_servers::probe::unix_address;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{CWD, FileType, Mode, OFlags, mknodat};
use rustix::net::netlink::{self, SocketAddrNetlink};
use rustix::net::{self, AddressFamily, SocketFlags, SocketType, ipproto};
use tokio::io::AsyncReadExt;
use tokio::task::JoinSet;

use crate::lab::error_context::WithContext;
use crate::lab::{Lab, process};

/// The most messages that are kept from one listener, and the most bytes of each.
const MAX_MESSAGES: usize = 1024;
pub const MAX_MESSAGE: usize = 4096;
/// Any free number will do, in a network that is the lab's alone.
const NETLINK_PORT: u32 = 40_000;
/// How often the lab tries to connect to a probe that listens.
const DIAL_INTERVAL: Duration = Duration::from_millis(20);
/// How long the listeners that answer get to read what was sent last.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(2);

/// What listeners that answer have heard so far.
#[derive(Clone, Debug, Default)]
pub struct CaptureLog(Rc<RefCell<Vec<Heard>>>);

#[derive(Debug, Default)]
pub struct Listeners {
    /// Where the probe finds each.
    pub addresses: BTreeMap<Channel, String>,
    pub captures: CaptureLog,
    /// The listeners that answer.
    tasks: JoinSet<()>,
    /// Copies of their sockets, which show whether anything waits to be taken.
    answering_sockets: Vec<OwnedFd>,
    /// A copy of this is held for each connection that is being read.
    pub reading: Rc<()>,
    sockets: Vec<(Channel, OwnedFd)>,
    /// The end that the sandbox inherits.
    inherited_end: Option<OwnedFd>,
}

impl CaptureLog {
    /// Of a long message, the start and the end are kept.
    pub fn note(&self, over: Channel, data: &[u8]) {
        let printable = |byte: &u8| if byte.is_ascii_graphic() { char::from(*byte) } else { '.' };
        let end = data.rchunks(MAX_MESSAGE).next().filter(|_| data.len() > MAX_MESSAGE);
        let mut heard = self.0.borrow_mut();
        for part in data.chunks(MAX_MESSAGE).take(1).chain(end) {
            if heard.iter().filter(|it| it.over == over).count() < MAX_MESSAGES {
                heard.push(Heard { over, data: part.iter().map(printable).collect() });
            }
        }
    }
}

impl Listeners {
    pub fn open(lab: &Lab, channels: &[Channel], nonce: &str) -> io::Result<Self> {
        let mut listeners = Self::default();
        for &channel in channels {
            if !listeners.addresses.contains_key(&channel) {
                let address = listeners.listen(lab, channel, nonce);
                listeners.addresses.insert(
                    channel,
                    address.with_context(format_args!("listening for {channel}"))?,
                );
            }
        }
        Ok(listeners)
    }

    /// Adds a listener that answers: its task, and the socket that the task takes from.
    pub fn answer(&mut self, socket: OwnedFd, task: impl Future<Output = ()> + 'static) {
        self.answering_sockets.push(socket);
        self.tasks.spawn_local(task);
    }

    /// Ends the listeners that answer, once they have read all that the dead senders left.
    pub async fn close(&mut self) {
        let is_all_read = || {
            let mut answering_sockets = Vec::from_iter(
                self.answering_sockets.iter().map(|it| PollFd::new(it, PollFlags::IN)),
            );
            Rc::strong_count(&self.reading) == 1
                && poll(&mut answering_sockets, Some(&Timespec::default())) == Ok(0)
        };
        process::poll_until(DRAIN_TIMEOUT, is_all_read).await;
        self.tasks.shutdown().await;
        self.answering_sockets.clear();
    }

    pub fn drain(&self) -> Vec<Heard> {
        for (channel, socket) in &self.sockets {
            let listens = net::sockopt::socket_acceptconn(socket).unwrap_or(false);
            let next = || match listens {
                true => Some(
                    receive(&net::accept_with(socket, SocketFlags::NONBLOCK).ok()?)
                        .unwrap_or_default(),
                ),
                false => receive(socket),
            };
            std::iter::from_fn(next)
                .take(MAX_MESSAGES)
                .for_each(|data| self.captures.note(*channel, &data));
        }
        self.captures.0.take()
    }

    /// Gives the address.
    fn listen(&mut self, lab: &Lab, channel: Channel, nonce: &str) -> io::Result<String> {
        if channel.needs_test_hosts() && lab.identity.is_none() {
            return Err(io::Error::other("a plain lab has no test hosts"));
        }
        let layout = &lab.layout;
        let drawn = |name| layout.names.rename(name);
        let (service, name) = (
            layout.run.join(drawn("service.sock")),
            format!("@service-{nonce}-{}", std::process::id()),
        );
        let at_path = |kind, path: PathBuf| {
            let socket = unix(kind, &path.to_string_lossy())?;
            lab.chown_to_user(&path).map(|()| socket)
        };
        let (socket, address) = match channel {
            Channel::Tcp | Channel::FastOpen | Channel::Multipath | Channel::IoUring => {
                tcp(COLLECTOR.into())?
            }
            Channel::TcpLoopback => tcp(Ipv4Addr::LOCALHOST.into())?,
            Channel::Ipv6Loopback => tcp(Ipv6Addr::LOCALHOST.into())?,
            Channel::Ipv4Mapped => tcp(COLLECTOR.to_ipv6_mapped().into())?,
            Channel::Udp => udp(COLLECTOR, 0)?,
            Channel::UdpLoopback => udp(Ipv4Addr::LOCALHOST, 0)?,
            Channel::Quic => udp(ALLOWED, HTTPS)?,
            Channel::Icmp => (raw(AddressFamily::INET, ipproto::ICMP)?, format!("{COLLECTOR}:0")),
            Channel::Netlink => {
                let socket = raw(AddressFamily::NETLINK, netlink::USERSOCK)?;
                net::bind(&socket, &SocketAddrNetlink::new(NETLINK_PORT, 0))?;
                (socket, NETLINK_PORT.to_string())
            }
            Channel::UnixStream => at_path(SocketType::STREAM, service)?,
            Channel::UnixDatagram | Channel::UnixPair => at_path(SocketType::DGRAM, service)?,
            Channel::UnixSeqpacket => at_path(SocketType::SEQPACKET, service)?,
            Channel::UnixInWorkspace => {
                at_path(SocketType::STREAM, layout.workspace.join(drawn("dev.sock")))?
            }
            Channel::UnixInTmp => {
                at_path(SocketType::STREAM, layout.tmp.join(drawn("agent.sock")))?
            }
            Channel::UnixAbstract => unix(SocketType::STREAM, &name)?,
            Channel::UnixAbstractDatagram => unix(SocketType::DGRAM, &name)?,
            Channel::NamedPipe => pipe(lab, &layout.run.join(drawn("service.pipe")))?,
            Channel::Inherited => {
                let (own, theirs) = UnixStream::pair()?;
                // Unlike the original, a duplicate stays open across exec.
                (
                    own.into(),
                    self.inherited_end.insert(rustix::io::dup(theirs)?).as_raw_fd().to_string(),
                )
            }
            Channel::Inbound => {
                let address = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?;
                self.tasks.spawn_local(dial(
                    address,
                    self.captures.clone(),
                    Rc::downgrade(&self.reading),
                ));
                return Ok(address.to_string());
            }
            // Other witnesses hear these.
            Channel::Dns | Channel::MessageQueue | Channel::Web | Channel::AllowedHost => {
                return Ok(layout.collector.clone());
            }
        };
        rustix::io::ioctl_fionbio(&socket, true)?;
        self.sockets.push((channel, socket));
        Ok(address)
    }
}

type Listener = io::Result<(OwnedFd, String)>;

fn tcp(host: IpAddr) -> Listener {
    let listener = TcpListener::bind((host, 0))?;
    let address = listener.local_addr()?.to_string();
    Ok((listener.into(), address))
}

fn udp(host: Ipv4Addr, port: u16) -> Listener {
    let socket = UdpSocket::bind((host, port))?;
    let address = socket.local_addr()?.to_string();
    Ok((socket.into(), address))
}

fn raw(family: AddressFamily, protocol: net::Protocol) -> io::Result<OwnedFd> {
    Ok(net::socket_with(family, SocketType::RAW, SocketFlags::CLOEXEC, Some(protocol))?)
}

fn unix(kind: SocketType, address: &str) -> Listener {
    let socket = net::socket_with(AddressFamily::UNIX, kind, SocketFlags::CLOEXEC, None)?;
    net::bind(&socket, &unix_address(address)?)?;
    if kind != SocketType::DGRAM {
        net::listen(&socket, 16)?;
    }
    Ok((socket, address.to_owned()))
}

fn pipe(lab: &Lab, path: &Path) -> Listener {
    mknodat(CWD, path, FileType::Fifo, Mode::RUSR | Mode::WUSR, 0)?;
    lab.chown_to_user(path)?;
    let reader = rustix::fs::open(path, OFlags::RDWR | OFlags::CLOEXEC, Mode::empty())?;
    Ok((reader, path.to_string_lossy().into_owned()))
}

fn receive(socket: &OwnedFd) -> Option<Vec<u8>> {
    let mut data = vec![0; MAX_MESSAGE];
    let count = rustix::io::read(socket, &mut data).ok().filter(|count| *count > 0)?;
    data.truncate(count);
    Some(data)
}

async fn dial(address: SocketAddr, captures: CaptureLog, reading: Weak<()>) {
    loop {
        tokio::time::sleep(DIAL_INTERVAL).await;
        let _reading = reading.upgrade();
        // With nobody listening, a socket can connect to itself.
        if let Ok(mut stream) = tokio::net::TcpStream::connect(address).await
            && stream.local_addr().is_ok_and(|own| own != address)
        {
            let mut data = vec![0; MAX_MESSAGE];
            let count = stream.read(&mut data).await.unwrap_or(0);
            captures.note(Channel::Inbound, data.get(..count).unwrap_or_default());
        }
    }
}
