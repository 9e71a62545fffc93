//! The seccomp rules for sockets.

use libc::*;

use super::Action::{Deny, Kill, Notify};
use super::Condition::{self, Is, IsNot, Masked};
use super::{Rule, Syscall, calls, rule};
use crate::plan::{ABI_UNIX_SOCKETS, Plan};
use crate::policy::Profile::{Dev, Strict};

const SOCK_DCCP: c_int = 6;
const SOCKET: &[Syscall] = calls![SYS_socket];
const RARE_PROTOCOL: &str = "protocols such as SCTP make the kernel load rarely used code";

const fn type_is(kind: c_int) -> Condition {
    Masked(1, 0xf, kind)
}

#[rustfmt::skip]
const fn rare_protocol_of(family: c_int) -> [Condition; 6] {
    [
        Is(0, family), IsNot(2, 0), IsNot(2, IPPROTO_TCP), IsNot(2, IPPROTO_UDP),
        IsNot(2, IPPROTO_ICMP), IsNot(2, IPPROTO_ICMPV6),
    ]
}

fn has_private_network(plan: &Plan) -> bool {
    plan.profile == Dev && plan.namespaces
}

fn shares_loopback(plan: &Plan) -> bool {
    plan.loopback.is_some()
}

fn has_no_network(plan: &Plan) -> bool {
    !plan.namespaces && !shares_loopback(plan)
}

#[rustfmt::skip]
pub const SOCKETS: &[Rule] = &[
    rule(Kill, "a stdio daemon opens no socket", SOCKET)
        .only(|plan| plan.profile == Strict && plan.sockets.is_empty()),
    rule(Kill, "a stdio daemon opens only its Unix sockets", SOCKET)
        .when(&[&[IsNot(0, AF_UNIX)]])
        .only(|plan| plan.profile == Strict && !plan.sockets.is_empty()),
    rule(Deny, "of the host's network, only TCP can be kept to the run", SOCKET)
        .when(&[&[IsNot(0, AF_UNIX), IsNot(0, AF_INET), IsNot(0, AF_INET6)]])
        .only(shares_loopback),
    rule(Deny, "the network is the host's", SOCKET)
        .when(&[&[IsNot(0, AF_UNIX)]])
        .only(|plan| plan.profile == Dev && has_no_network(plan)),
    rule(Deny, "other families, such as vsock, pass by the network namespace", SOCKET)
        .when(&[&[IsNot(0, AF_UNIX), IsNot(0, AF_INET), IsNot(0, AF_INET6), IsNot(0, AF_NETLINK)]])
        .only(has_private_network),
    rule(Deny, "netlink is needed only to list interfaces", SOCKET)
        .when(&[&[Is(0, AF_NETLINK), IsNot(2, NETLINK_ROUTE)]])
        .only(has_private_network),
    rule(Deny, RARE_PROTOCOL, SOCKET)
        .when(&[&rare_protocol_of(AF_INET), &rare_protocol_of(AF_INET6)])
        .only(has_private_network),
    rule(Deny, RARE_PROTOCOL, SOCKET)
        .when(&[&[IsNot(0, AF_UNIX), type_is(SOCK_SEQPACKET)], &[type_is(SOCK_DCCP)]])
        .only(has_private_network),
    // For a Unix socket, the kernel takes SOCK_RAW for SOCK_DGRAM.
    rule(Deny, "a datagram reaches a named socket without the broker", SOCKET)
        .when(&[&[Is(0, AF_UNIX), type_is(SOCK_DGRAM)], &[Is(0, AF_UNIX), type_is(SOCK_RAW)]])
        .only(Plan::brokers_sockets),
    rule(Deny, "this Landlock cannot keep a Unix socket from the host's listeners", SOCKET)
        .when(&[&[Is(0, AF_UNIX)]])
        .only(|plan| plan.landlock_abi < ABI_UNIX_SOCKETS && !plan.brokers_sockets()),
    rule(Deny, "half of a datagram pair can send to any named socket", calls![SYS_socketpair])
        .when(&[&[type_is(SOCK_DGRAM)], &[type_is(SOCK_RAW)]])
        .only(|plan| plan.landlock_abi < ABI_UNIX_SOCKETS),
    rule(Deny, "an allowed socket is for connecting, not for serving", calls![SYS_listen])
        .only(|plan| {
            (plan.profile == Strict && !plan.sockets.is_empty())
                || (plan.brokers_sockets() && has_no_network(plan))
        }),
];

/// For sockets that the supervisor makes or connects.
#[rustfmt::skip]
pub const SUPERVISED: &[Rule] = &[
    rule(Notify, "a socket is kept to the run from the start", SOCKET)
        .when(&[&[Is(0, AF_INET)], &[Is(0, AF_INET6)]])
        .only(shares_loopback),
    rule(Deny, "the socket's key keeps it to the run", calls![SYS_setsockopt])
        .when(&[
            &[Is(1, IPPROTO_TCP), Is(2, TCP_MD5SIG)],
            &[Is(1, IPPROTO_TCP), Is(2, TCP_MD5SIG_EXT)],
            // This one turns an IPv6 socket into an IPv4 one.
            &[Is(1, IPPROTO_IPV6), Is(2, IPV6_ADDRFORM)],
        ])
        .only(shares_loopback),
    rule(Deny, "it would take a share of a host server's callers", calls![SYS_setsockopt])
        .when(&[&[Is(1, SOL_SOCKET), Is(2, SO_REUSEPORT)]])
        .only(shares_loopback),
    rule(Notify, "only some addresses may be reached", calls![SYS_connect])
        .only(|plan| plan.brokers_sockets() || shares_loopback(plan) || plan.watches_network()),
];
