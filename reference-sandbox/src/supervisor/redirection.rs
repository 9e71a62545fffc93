//! Sends a TCP connection through the proxy, when the program knows nothing of proxies.

use std::io;
use std::net::{SocketAddr, SocketAddrV4};
use std::os::fd::OwnedFd;

use libc::c_int;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::net::{self, AddressFamily, RecvFlags, SendFlags, SocketType, sockopt};

use super::sys::Notification;
use super::{DONE, Outcome, Reply, Supervisor};
use crate::console::{self, Note};
use crate::plan::network;
use crate::policy::Destination;
use crate::redirect::{self, ACCEPTED, NAME_SERVER};

/// For each step of handing a connection over. It is long only while the proxy is full.
const DEADLINE: Timespec = Timespec { tv_sec: 60, tv_nsec: 0 };
const MAX_REPORTED: usize = 64;

impl Supervisor<'_> {
    /// `None` leaves the call to the kernel, where it cannot get out.
    pub(super) fn redirect(
        &mut self,
        call: &Notification,
        socket: c_int,
        to: SocketAddr,
    ) -> io::Result<Option<Reply>> {
        let (hosts, proxy) = (&self.plan.egress.hosts, network::proxy(self.plan));
        let literal = Destination { host: to.ip().into(), port: to.port() };
        let is_local = to.ip().is_loopback() || to.ip().is_unspecified();
        let is_wanted = !hosts.is_empty()
            && (!is_local
                || to == NAME_SERVER.into()
                || hosts.iter().any(|it| it.allows(&literal)));
        let reported = &self.sockets.reported;
        if !is_wanted && (reported.len() == MAX_REPORTED || reported.contains(&to)) {
            return Ok(None);
        }
        let socket = self.callers.descriptor(call, socket)?;
        if sockopt::socket_type(&socket) != Ok(SocketType::STREAM) {
            return Ok(None);
        }
        if !is_wanted {
            self.sockets.reported.insert(to);
        }
        if is_local && self.is_served(to.ip(), to.port()) {
            return Ok(None);
        } else if is_wanted {
            return Ok(Some(Reply::Deferred(Box::new(move |_| hand_over(&socket, proxy, to)))));
        } else if is_local {
            Note::LocalPort.send(to.to_string().as_bytes());
        } else {
            let flag = console::flag("allow-host", &literal);
            console::remedy(&flag);
            console::warning(format_args!("refused {literal}; allow it with {flag}"));
        }
        Ok(None)
    }
}

fn hand_over(socket: &OwnedFd, proxy: SocketAddrV4, to: SocketAddr) -> Outcome {
    let mut address = SocketAddr::from(proxy);
    if sockopt::socket_domain(socket)? == AddressFamily::INET6 {
        // It fails on a socket that is bound already, and then so does the connection.
        let _ = sockopt::set_ipv6_v6only(socket, false);
        address.set_ip(proxy.ip().to_ipv6_mapped().into());
    }
    match net::connect(socket, &address) {
        Err(Errno::INPROGRESS) => wait_for(socket, PollFlags::OUT)?,
        connected => connected?,
    }
    net::send(socket, &redirect::greeting(to), SendFlags::NOSIGNAL)?;
    wait_for(socket, PollFlags::IN)?;
    let mut answer = [0];
    net::recv(socket, &mut answer, RecvFlags::DONTWAIT)?;
    if answer == [ACCEPTED] {
        return DONE;
    }
    net::connect_unspec(socket)?;
    Err(Errno::NETUNREACH.into())
}

fn wait_for(socket: &OwnedFd, event: PollFlags) -> rustix::io::Result<()> {
    let ready =
        rustix::io::retry_on_intr(|| poll(&mut [PollFd::new(socket, event)], Some(&DEADLINE)))?;
    if ready == 0 { Err(Errno::TIMEDOUT) } else { Ok(()) }
}
