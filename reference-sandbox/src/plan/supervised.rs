//! The system calls that seccomp hands to the supervisor, and those that would get round it.

use libc::*;

use super::syscalls::Answer::{Absent, Ignore, Notify, Refuse};
use super::syscalls::Test::{Is, IsNot, Masked, NotNull};
use super::syscalls::recent::{SYS_fchmodat2, SYS_file_setattr, SYS_removexattrat, SYS_setxattrat};
use super::syscalls::{Call, Rule, calls, rule};
use super::{ABI_SIGNALS, Plan};
use crate::supervisor::STAND_IN_NUMBERS;

const F_SETOWN_EX: c_int = 15;
const FIOSETOWN: c_int = 0x8901;
const SIOCSPGRP: c_int = 0x8902;

/// Of btrfs, and then of bcachefs.
const SUBVOLUME_REQUESTS: [c_int; 8] =
    [0x9401, 0x940e, 0x940f, 0x9417, 0x9418, 0x943f, 0xbc10, 0xbc11];

pub fn rules(plan: &Plan) -> Vec<Rule> {
    let mut rules = Vec::new();
    if plan.is_supervised {
        rules.extend(files(plan));
        if !plan.namespaces {
            rules.extend(without_namespaces(plan));
        }
    }
    if plan.loopback.is_some() {
        rules.extend(shared_loopback());
    }
    if plan.brokers_sockets() || plan.loopback.is_some() {
        rules.push(rule(Notify, "only some addresses may be reached", calls![SYS_connect]));
    }
    rules
}

#[rustfmt::skip]
fn files(plan: &Plan) -> Vec<Rule> {
    const BY_NAME: &str = "protected files are known by name";
    let opening = |calls, flags: u8| match plan.protection.has_denials {
        true => rule(Notify, BY_NAME, calls).when([Masked(flags, O_PATH, 0)]),
        // Only a denial closes a folder.
        false => rule(Notify, BY_NAME, calls).when_any([
            Masked(flags, O_PATH | O_DIRECTORY, 0),
            Masked(flags, O_PATH | O_TMPFILE, O_TMPFILE),
        ]),
    };
    let stand_in = Masked(0, -(STAND_IN_NUMBERS.len() as c_int), STAND_IN_NUMBERS.start);
    let mut rules = vec![
        opening(calls![SYS_openat], 2),
        #[cfg(target_arch = "x86_64")]
        opening(calls![SYS_open], 1),
        rule(Notify, BY_NAME, calls![
            SYS_mkdirat, SYS_mknodat, SYS_symlinkat, SYS_linkat, SYS_unlinkat, SYS_renameat,
            SYS_renameat2, SYS_truncate, SYS_bind, SYS_fchmodat, SYS_fchmodat2, SYS_fchownat,
            SYS_fchmod, SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr, SYS_removexattr, SYS_lremovexattr,
        ]),
        #[cfg(target_arch = "x86_64")]
        rule(Notify, BY_NAME, calls![
            SYS_creat, SYS_mkdir, SYS_mknod, SYS_symlink, SYS_link, SYS_unlink, SYS_rmdir,
            SYS_rename, SYS_chmod, SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat,
        ]),
        rule(Notify, BY_NAME, calls![SYS_utimensat]).when([NotNull(1)]),
        rule(Notify, "a blank stand-in must look like its file", calls![SYS_fstat, SYS_newfstatat, SYS_statx])
            .when([stand_in]),
        rule(Absent, "older calls do the same", calls![SYS_setxattrat, SYS_removexattrat, SYS_file_setattr]),
        rule(Refuse, "it makes or removes a folder unseen, as a subvolume", calls![SYS_ioctl])
            .when_any(SUBVOLUME_REQUESTS.map(|request| Masked(1, 0xffff, request))),
        rule(Absent, "its rules would not bind the supervisor", calls![
            SYS_landlock_create_ruleset, SYS_landlock_add_rule, SYS_landlock_restrict_self,
        ]),
        rule(Ignore, "the supervisor must read the caller's memory", calls![SYS_prctl])
            .when([Is(0, PR_SET_DUMPABLE), Is(1, 0)]),
    ];
    if plan.protection.has_denials {
        rules.push(rule(Notify, "a denied program is not started", calls![SYS_execve, SYS_execveat]));
    }
    rules
}

#[rustfmt::skip]
fn without_namespaces(plan: &Plan) -> Vec<Rule> {
    const OTHERS: &str = "the user's other processes are in sight";
    let mut rules = vec![
        // With namespaces, a protected file is opened on a read-only mount instead.
        rule(Notify, "Landlock does not govern file metadata", calls![
            SYS_fchown, SYS_utimensat, SYS_fremovexattr, SYS_readlinkat,
            #[cfg(target_arch = "x86_64")] SYS_readlink,
        ]),
        rule(Notify, OTHERS, calls![SYS_sched_setaffinity, SYS_sched_setparam, SYS_sched_setscheduler, SYS_sched_setattr])
            .when([IsNot(0, 0)]),
        rule(Notify, OTHERS, calls![SYS_setpriority, SYS_ioprio_set]).when([IsNot(1, 0)]),
    ];
    if plan.landlock_abi < ABI_SIGNALS {
        rules.extend([
            rule(Notify, OTHERS, calls![SYS_kill, SYS_tkill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo]),
            rule(Notify, OTHERS, calls![SYS_fcntl]).when([Is(1, F_SETOWN), IsNot(2, 0)]),
            rule(Absent, OTHERS, calls![SYS_pidfd_send_signal]),
            rule(Refuse, OTHERS, calls![SYS_fcntl]).when([Is(1, F_SETOWN_EX)]),
            rule(Refuse, OTHERS, calls![SYS_ioctl]).when_any([Is(1, FIOSETOWN), Is(1, SIOCSPGRP)]),
        ]);
    }
    rules
}

#[rustfmt::skip]
fn shared_loopback() -> Vec<Rule> {
    vec![
        rule(Notify, "a socket is kept to the run from the start", calls![SYS_socket])
            .when_any([Is(0, AF_INET), Is(0, AF_INET6)]),
        rule(Refuse, "the socket's key keeps it to the run", calls![SYS_setsockopt])
            .when([Is(1, IPPROTO_TCP), Is(2, TCP_MD5SIG)])
            .when([Is(1, IPPROTO_TCP), Is(2, TCP_MD5SIG_EXT)])
            // This one makes a socket of IPv6 one of IPv4.
            .when([Is(1, IPPROTO_IPV6), Is(2, IPV6_ADDRFORM)]),
        rule(Refuse, "it would take a share of a host server's callers", calls![SYS_setsockopt])
            .when([Is(1, SOL_SOCKET), Is(2, SO_REUSEPORT)]),
    ]
}
