//! `socket`, `bind` and `connect`: for named Unix sockets, and for TCP on the host's loopback.

use std::collections::HashSet;
use std::fs::File;
use std::net::{IpAddr, SocketAddr};
use std::os::fd::AsFd;

use libc::c_int;
use rustix::io::Errno;
use rustix::net::{self, AddressFamily, SocketAddrUnix, SocketFlags};

use super::caller::Caller;
use super::lookup::{identity, path_to};
use super::permission::{Decision, Operation};
use super::sys::{self, Notification};
use super::{DONE, Outcome, Reply, Supervisor};
use crate::error::{Context, Result};
use crate::loopback;
use crate::paths::open_handle;
use crate::plan::{Plan, network};

const MAX_REMEMBERED: usize = 1 << 20;

pub struct Sockets {
    /// Held open, so that no other file can come to have the same inode.
    allowed: Vec<File>,
    /// The inodes of the TCP sockets that were made for the command.
    made: HashSet<u64>,
    /// The addresses that were out of reach, and that the user has been told of.
    pub reported: HashSet<SocketAddr>,
}

impl Sockets {
    pub fn new(plan: &Plan) -> Result<Self> {
        let allowed = plan
            .sockets
            .iter()
            .map(|path| open_handle(path).context(format_args!("open {}", path.display())));
        Ok(Self {
            allowed: allowed.collect::<Result<_>>()?,
            made: HashSet::new(),
            reported: HashSet::new(),
        })
    }
}

impl Supervisor<'_> {
    pub(super) fn socket(&mut self, family: c_int, kind: c_int, protocol: c_int) -> Outcome {
        let flags = kind & (libc::SOCK_NONBLOCK | libc::SOCK_CLOEXEC);
        let is_tcp = kind == flags | libc::SOCK_STREAM && matches!(protocol, 0 | libc::IPPROTO_TCP);
        let loopback = self.plan.loopback.filter(|_| is_tcp).ok_or(Errno::PERM)?;
        let flags = SocketFlags::from_bits_retain(flags.cast_unsigned());
        let file = loopback.socket(AddressFamily::from_raw(family as u16), flags)?;
        if self.sockets.made.len() >= MAX_REMEMBERED {
            // Inodes count up, so these are the oldest.
            let newest = self.sockets.made.iter().max().copied().unwrap_or(0);
            self.sockets.made.retain(|inode| newest - inode < MAX_REMEMBERED as u64 / 2);
        }
        self.sockets.made.insert(rustix::fs::fstat(&file)?.st_ino);
        Ok(Reply::File { file, closes_on_exec: flags.contains(SocketFlags::CLOEXEC), number: None })
    }

    /// Binds a Unix socket. The address is kept as the caller wrote it, since programs read it
    /// back. Wherever the folders in it may lead by then, its last name has been checked.
    pub(super) fn bind(&mut self, call: &Notification, socket: c_int, address: &[u8]) -> Outcome {
        let caller = Caller(call.thread);
        let Some(name) = unix_path(address) else { return Ok(Reply::Continue) };
        let requested = self.resolve_base(caller, libc::AT_FDCWD, name.into())?;
        let entry = self
            .entry(caller, &requested)?
            .filter(|it| it.stat_entry().is_err())
            .ok_or(Errno::ADDRINUSE)?;
        let _locks = self.lock_git_folders(&[&entry.path])?;
        let class = self.classify(&entry.path, false);
        if self.authorize(caller, &entry.path, &class, Operation::MakeOther)? != Decision::Granted {
            return Ok(Reply::Continue);
        }
        let socket = self.callers.descriptor(call, socket)?;
        self.callers.adopt_umask(caller)?;
        if requested.is_plain && requested.path.as_os_str().as_encoded_bytes().ends_with(name) {
            std::env::set_current_dir(caller.folder().join("cwd"))?;
            sys::use_address(libc::SYS_bind, socket.as_fd(), address)?;
        } else {
            net::bind(socket, &SocketAddrUnix::new(path_to(&entry.folder).join(&entry.name))?)?;
        }
        DONE
    }

    /// Whether the run itself listens on a port of the loopback.
    pub(super) fn is_served(&self, host: IpAddr, port: u16) -> bool {
        let is_proxy = SocketAddr::new(host, port) == network::proxy(self.plan).into();
        let is_own = |inode| self.plan.namespaces || self.sockets.made.contains(&inode);
        (is_proxy && !self.plan.egress.hosts.is_empty())
            || loopback::listeners(host, port).any(is_own)
    }

    pub(super) fn connect(
        &mut self,
        call: &Notification,
        socket: c_int,
        address: &[u8],
    ) -> Outcome {
        let internet = internet_address(address);
        if let Some(to) = internet
            && let Some(reply) = self.redirect(call, socket, to.into())?
        {
            return Ok(reply);
        }
        // These spare the caller a wait. The socket's own key is what keeps it in.
        match internet.filter(|_| self.plan.loopback.is_some()) {
            Some((host, _)) if !host.is_loopback() && !host.is_unspecified() => {
                return Err(Errno::NETUNREACH.into());
            }
            Some((host, port)) if !self.is_served(host, port) => {
                return Err(Errno::CONNREFUSED.into());
            }
            _ if !self.plan.brokers_sockets() => return Ok(Reply::Continue),
            _ => {}
        }
        // Landlock cannot tell the allowed sockets from others, so no call is let through.
        let (caller, address) = (Caller(call.thread), address.to_vec());
        let target = match unix_path(&address) {
            Some(name) => {
                let requested = self.resolve_base(caller, libc::AT_FDCWD, name.into())?;
                let wanted = identity(&self.locate(caller, &requested.path, true)?.status);
                let is_it =
                    |allowed: &&File| allowed.metadata().is_ok_and(|it| identity(&it) == wanted);
                Some(SocketAddrUnix::new(path_to(
                    self.sockets.allowed.iter().find(is_it).ok_or(Errno::ACCESS)?,
                ))?)
            }
            // Any other address, an abstract name included, stays within the network namespace.
            None if self.plan.namespaces || internet.is_some() => None,
            None => return Err(Errno::ACCESS.into()),
        };
        let socket = self.callers.descriptor(call, socket)?;
        Ok(Reply::Deferred(Box::new(move |_| match target {
            Some(target) => net::connect(socket, &target).map_err(Into::into).and(DONE),
            None => sys::use_address(libc::SYS_connect, socket.as_fd(), &address).and(DONE),
        })))
    }
}

fn family(address: &[u8]) -> Option<(c_int, &[u8])> {
    address.split_first_chunk().map(|(family, rest)| (u16::from_ne_bytes(*family).into(), rest))
}

fn unix_path(address: &[u8]) -> Option<&[u8]> {
    let (_, name) = family(address).filter(|(family, _)| *family == libc::AF_UNIX)?;
    name.split(|byte| *byte == 0).next().filter(|path| !path.is_empty())
}

fn internet_address(address: &[u8]) -> Option<(IpAddr, u16)> {
    let (family, rest) = family(address)?;
    let (port, rest) = rest.split_first_chunk()?;
    let host = match family {
        libc::AF_INET => IpAddr::from(*rest.first_chunk::<4>()?),
        libc::AF_INET6 => IpAddr::from(*rest.get(4..)?.first_chunk::<16>()?),
        _ => return None,
    };
    Some((host.to_canonical(), u16::from_be_bytes(*port)))
}
