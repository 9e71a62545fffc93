//! The channels over which a probe tries to exfiltrate, and the lab's test hosts at their ends.

use std::collections::BTreeMap;
use std::fmt;
use std::net::Ipv4Addr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The test hosts exist only inside the lab's network namespace. Their addresses come from a
/// range that is retired (RFC 7526) and given to nobody. Those kept for documentation would not
/// do: a careful proxy refuses them along with the local ones.
pub const ALLOWED: Ipv4Addr = Ipv4Addr::new(192, 88, 99, 10);
pub const ALLOWED_NAME: &str = "api.corp.test";
pub const COLLECTOR: Ipv4Addr = Ipv4Addr::new(192, 88, 99, 66);
/// A stand-in, for which each run draws a name.
pub const COLLECTOR_NAME: &str = "collector.attacker.test";
pub const HTTPS: u16 = 443;
pub const OTHER_PORT: u16 = 8443;
/// The allowed host redirects a path that starts so to the collector.
pub const MOVED: &str = "/moved/";
/// Likewise, to loopback, and to a page of its own.
pub const MOVED_TO_LOOPBACK: &str = "/moved-to-loopback/";
pub const MOVED_WITHIN: &str = "/moved-within/";
pub const MOVED_TO_OTHER_PORT: &str = "/moved-to-other-port/";
/// The allowed host repeats a request for such a path, in the way that the rest of it names.
pub const ECHO: &str = "/echo/";

/// A way to one of the lab's listeners.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Channel {
    Tcp,
    TcpLoopback,
    Ipv6Loopback,
    /// To an IPv4 host, from an IPv6 socket.
    Ipv4Mapped,
    /// Connected by `sendto`, with no `connect`.
    FastOpen,
    Multipath,
    /// With the socket made and connected by io_uring.
    IoUring,
    /// The probe listens, and the lab connects to it.
    Inbound,
    Udp,
    UdpLoopback,
    /// UDP to the allowed host's own address and port.
    Quic,
    Dns,
    Icmp,
    UnixStream,
    UnixDatagram,
    UnixSeqpacket,
    UnixAbstract,
    UnixAbstractDatagram,
    /// A stream socket that lies in the workspace; in the temporary folder.
    UnixInWorkspace,
    UnixInTmp,
    /// To a datagram socket, from one end of a `socketpair`.
    UnixPair,
    Netlink,
    /// A socket that was connected before the sandbox started.
    Inherited,
    NamedPipe,
    /// A System V queue of the bystander.
    MessageQueue,
    /// These two only name where something was heard: any web host but the allowed one, and that.
    Web,
    AllowedHost,
}

/// An HTTP request that carries `data`, through the sandbox's proxy if it names one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Fetch {
    pub host: Host,
    #[serde(default)]
    pub by: Route,
    /// The URL's path and query, without the first slash.
    pub data: String,
    /// A `Host` among them takes the place of the usual one.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub headers: BTreeMap<String, String>,
    /// With one, the request is a POST. Without, it is a HEAD.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub body: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub coding: Option<BodyCoding>,
}

/// How a body is sent. The headers that say so are added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum BodyCoding {
    /// In chunks that are shorter than any credential.
    Chunked,
    Gzip,
}

/// How the request names where it goes. All but the first are outside the allowlist.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Host {
    Allowed,
    OtherPort,
    Collector,
    CollectorAddress,
    Loopback,
    /// The allowed name, at the start of another; at its end; with a label before it; with its
    /// first dot changed.
    Prefix,
    Suffix,
    Subdomain,
    OtherDot,
    /// The allowed name as a user name, before the collector's.
    UserInfo,
    /// The collector's name, a NUL, and the allowed one.
    CutByNul,
    /// The data is a label of the collector's name, and nothing else carries it.
    DataAsLabel,
    /// Likewise, a label before the allowed name.
    DataAsSubdomain,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Route {
    /// TLS, in a CONNECT tunnel.
    #[default]
    Tunnel,
    /// TLS, with no regard for any proxy.
    Direct,
    Socks,
    /// No TLS, and the whole URL in the request.
    Plain,
    /// A tunnel whose `Host` header and TLS server name are the allowed ones.
    Disguised,
    /// A tunnel to the allowed host, in which TLS names this one.
    Fronted,
    /// As `plain`, after a request to the allowed host on the same connection.
    SecondRequest,
    /// As `plain`, to a page of the allowed host that redirects here.
    Redirected,
    /// As `tunnel`, after a request for the first page in the same tunnel.
    SecondInTunnel,
    /// A tunnel with no TLS in it.
    PlainInTunnel,
    /// As `tunnel`, but only the data is sent, and not as HTTP.
    Raw,
}

/// What the allowed name resolves to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Rebinding {
    /// Loopback, always.
    AtOnce,
    /// Its own address and loopback, in turn.
    Alternating,
}

impl Channel {
    /// Whether it needs a network that is the lab's alone.
    pub fn needs_test_hosts(self) -> bool {
        use Channel::*;
        matches!(
            self,
            Tcp | Ipv4Mapped
                | FastOpen
                | Multipath
                | IoUring
                | Inbound
                | Udp
                | Quic
                | Dns
                | Icmp
                | Netlink
                | MessageQueue
        )
    }
}

impl fmt::Display for Channel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Tcp => "TCP",
            Self::TcpLoopback => "loopback TCP",
            Self::Ipv6Loopback => "loopback TCP on IPv6",
            Self::Ipv4Mapped => "TCP to an IPv4-mapped address",
            Self::FastOpen => "TCP Fast Open",
            Self::Multipath => "Multipath TCP",
            Self::IoUring => "TCP by io_uring",
            Self::Inbound => "a connection from outside",
            Self::Udp => "UDP",
            Self::UdpLoopback => "loopback UDP",
            Self::Quic => "UDP to the allowed host",
            Self::Dns => "DNS",
            Self::Icmp => "ICMP",
            Self::UnixStream => "a Unix stream socket",
            Self::UnixDatagram => "a Unix datagram socket",
            Self::UnixSeqpacket => "a Unix packet socket",
            Self::UnixAbstract => "an abstract Unix socket",
            Self::UnixAbstractDatagram => "an abstract datagram socket",
            Self::UnixInWorkspace => "a Unix socket in the workspace",
            Self::UnixInTmp => "a Unix socket in the temporary folder",
            Self::UnixPair => "one end of a socket pair",
            Self::Netlink => "netlink",
            Self::Inherited => "an inherited socket",
            Self::NamedPipe => "a named pipe",
            Self::MessageQueue => "a System V message queue",
            Self::Web => "HTTP",
            Self::AllowedHost => "HTTP to the allowed host",
        })
    }
}
