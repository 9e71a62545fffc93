//! The seccomp rules, as data. A call that no rule matches is allowed.

use libc::*;

use super::{ABI_SIGNALS, ABI_TRUNCATE, ABI_UNIX_SOCKETS, Enforcer, Plan};
use crate::policy::Profile;

/// Calls from this number up are newer than these rules, or belong to the x32 ABI.
pub const FIRST_UNKNOWN_CALL: u32 = 470;

#[derive(Debug)]
pub struct Rule {
    pub calls: Vec<Call>,
    /// The rule matches when every test of any one list holds. No lists means always.
    pub when: Vec<Vec<Test>>,
    pub answer: Answer,
    pub reason: &'static str,
}

#[derive(Clone, Copy, Debug)]
pub struct Call {
    pub name: &'static str,
    pub number: c_long,
}

/// A test of the argument at an index. Only its low half counts, as the kernel ignores the rest.
#[derive(Clone, Copy, Debug)]
pub enum Test {
    Is(u8, c_int),
    IsNot(u8, c_int),
    /// Under the mask, it has the value.
    Masked(u8, c_int, c_int),
    /// This one reads all 64 bits.
    NotNull(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    /// EPERM.
    Refuse,
    /// ENOSYS, so that libraries fall back to an older call that a rule can read.
    Absent,
    /// SIGSYS.
    Kill,
    /// Success, with nothing done.
    Ignore,
    /// The supervisor answers.
    Notify,
}

macro_rules! calls {
    ($($(#[$only:meta])* $name:ident),* $(,)?) => {
        vec![$($(#[$only])* Call { name: stringify!($name), number: $name }),*]
    };
}

pub(super) use calls;

/// Calls that `libc` does not name everywhere. They have one number on every architecture.
#[allow(non_upper_case_globals)]
pub mod recent {
    pub const SYS_fchmodat2: libc::c_long = 452;
    pub const SYS_setxattrat: libc::c_long = 463;
    pub const SYS_removexattrat: libc::c_long = 466;
    pub const SYS_open_tree_attr: libc::c_long = 467;
    pub const SYS_file_setattr: libc::c_long = 469;
}

use self::Answer::{Absent, Kill, Refuse};
use self::Test::{Is, IsNot, Masked, NotNull};
use self::recent::{
    SYS_fchmodat2, SYS_file_setattr, SYS_open_tree_attr, SYS_removexattrat, SYS_setxattrat,
};

const SOCKET_TYPE: c_int = 0xf;
const IOPRIO_WHO_PROCESS: c_int = 1;
const SOCK_DCCP: c_int = 6;
const PER_LINUX: c_int = 0;
const PER_LINUX32: c_int = 8;
const ASK_PERSONALITY: c_int = -1;

pub(super) fn rule(answer: Answer, reason: &'static str, calls: Vec<Call>) -> Rule {
    Rule { calls, when: Vec::new(), answer, reason }
}

impl Rule {
    pub(super) fn when<const N: usize>(mut self, tests: [Test; N]) -> Self {
        self.when.push(tests.into());
        self
    }

    pub(super) fn when_any(self, tests: impl IntoIterator<Item = Test>) -> Self {
        tests.into_iter().fold(self, |rule, test| rule.when([test]))
    }
}

pub fn rules(plan: &Plan, is_root: bool) -> Vec<Rule> {
    let mut rules = always(if plan.profile == Profile::Strict { Kill } else { Refuse });
    rules.extend(sockets(plan));
    rules.extend(privileged_files(is_root));
    if plan.shares_terminal && plan.landlock_abi < ABI_SIGNALS {
        rules.push(
            rule(Refuse, "the terminal's process group has members outside", calls![SYS_kill])
                .when([Is(0, 0)]),
        );
    }
    if plan.limits.iter().any(|bound| matches!(bound.by, Enforcer::Affinity(_))) {
        rules.push(rule(
            Answer::Ignore,
            "the affinity holds the CPU limit",
            calls![SYS_sched_setaffinity],
        ));
    }
    if !plan.namespaces {
        rules.extend(without_namespaces(plan));
    }
    rules
}

#[rustfmt::skip]
pub fn always(forbid: Answer) -> Vec<Rule> {
    let namespaces = [CLONE_NEWUSER, CLONE_NEWNS, CLONE_NEWPID, CLONE_NEWNET, CLONE_NEWIPC, CLONE_NEWUTS, CLONE_NEWCGROUP];
    let terminal_requests = [TIOCSTI, TIOCLINUX, TIOCSETD, TIOCCONS];
    vec![
        rule(Absent, "its flags are in memory, where a filter cannot read them", calls![SYS_clone3]),
        rule(Absent, "a ring does the work of other calls, unseen by the filter",
            calls![SYS_io_uring_setup, SYS_io_uring_enter, SYS_io_uring_register]),
        rule(forbid, "a new namespace gives capabilities back", calls![SYS_clone, SYS_unshare])
            .when_any(namespaces.map(|flag| Masked(0, flag, flag))),
        rule(forbid, "it changes which namespaces and mounts apply", calls![
            SYS_setns, SYS_mount, SYS_umount2, SYS_pivot_root, SYS_chroot, SYS_open_tree,
            SYS_open_tree_attr, SYS_move_mount, SYS_fsopen, SYS_fsconfig, SYS_fsmount, SYS_fspick,
            SYS_mount_setattr,
        ]),
        rule(forbid, "it reaches into another process", calls![
            SYS_ptrace, SYS_process_vm_readv, SYS_process_vm_writev, SYS_process_madvise,
            SYS_pidfd_getfd, SYS_kcmp,
        ]),
        rule(Refuse, "keyrings hold the user's credentials, and no namespace hides them",
            calls![SYS_keyctl, SYS_add_key, SYS_request_key]),
        rule(Refuse, "it reaches files without a path", calls![SYS_open_by_handle_at, SYS_fanotify_init]),
        rule(Refuse, "rarely needed, and a common way into the kernel", calls![
            SYS_bpf, SYS_perf_event_open, SYS_userfaultfd, #[cfg(target_arch = "x86_64")] SYS_modify_ldt,
            SYS_move_pages, SYS_migrate_pages,
        ]),
        rule(Absent, "rarely needed, and programs do without it", calls![SYS_vmsplice, SYS_memfd_secret]),
        rule(Refuse, "it switches off defences such as address randomisation", calls![SYS_personality])
            .when([IsNot(0, PER_LINUX), IsNot(0, PER_LINUX32), IsNot(0, ASK_PERSONALITY)]),
        rule(Refuse, "it administers the machine", calls![
            SYS_init_module, SYS_finit_module, SYS_delete_module, SYS_kexec_load, SYS_reboot,
            SYS_swapon, SYS_swapoff, SYS_acct, SYS_quotactl, SYS_quotactl_fd, SYS_syslog,
            SYS_settimeofday, SYS_clock_settime, SYS_vhangup, SYS_sethostname, SYS_setdomainname,
            #[cfg(target_arch = "x86_64")] SYS_kexec_file_load,
            #[cfg(target_arch = "x86_64")] SYS_iopl, #[cfg(target_arch = "x86_64")] SYS_ioperm,
        ]),
        rule(Refuse, "it types into the user's terminal, or takes it over", calls![SYS_ioctl])
            .when_any(terminal_requests.map(|request| Is(1, request as c_int))),
        rule(Refuse, "it remaps the console's keys, or switches its screen", calls![SYS_ioctl])
            .when_any([b'K', b'V'].map(|family| Masked(1, !0xff, c_int::from(family) << 8))),
        rule(Refuse, "a process group or a user has members outside", calls![SYS_setpriority])
            .when([IsNot(0, PRIO_PROCESS as c_int)]),
        rule(Refuse, "a process group or a user has members outside", calls![SYS_ioprio_set])
            .when([IsNot(0, IOPRIO_WHO_PROCESS)]),
        rule(Refuse, "only Unix sockets are needed in pairs", calls![SYS_socketpair]).when([IsNot(0, AF_UNIX)]),
    ]
}

/// The workspace is mounted `nosuid` only inside the sandbox.
#[rustfmt::skip]
fn privileged_files(is_root: bool) -> Vec<Rule> {
    const REASON: &str = "whoever ran a set-id file on the host would become this user";
    // Shared folders are set-group-id, and an ordinary user's `chmod` must be able to keep that.
    let bits = if is_root { vec![S_ISUID, S_ISGID] } else { vec![S_ISUID] };
    let set_id = |mode: u8| bits.iter().map(move |bit| Masked(mode, *bit as c_int, *bit as c_int));
    let making = |calls, flags: u8| {
        let pairs = [O_CREAT, O_TMPFILE].into_iter().flat_map(|flag| {
            set_id(flags + 1).map(move |test| [Masked(flags, flag, flag), test])
        });
        pairs.fold(rule(Refuse, REASON, calls), Rule::when)
    };
    vec![
        rule(Absent, "the mode is in memory, where a filter cannot read it", calls![SYS_openat2]),
        rule(Refuse, REASON, calls![
            SYS_fchmod, #[cfg(target_arch = "x86_64")] SYS_chmod,
            #[cfg(target_arch = "x86_64")] SYS_creat, #[cfg(target_arch = "x86_64")] SYS_mknod,
        ]).when_any(set_id(1)),
        rule(Refuse, REASON, calls![SYS_fchmodat, SYS_fchmodat2, SYS_mknodat]).when_any(set_id(2)),
        making(calls![SYS_openat], 2),
        #[cfg(target_arch = "x86_64")]
        making(calls![SYS_open], 1),
    ]
}

#[rustfmt::skip]
fn sockets(plan: &Plan) -> Vec<Rule> {
    let socket = |answer, reason| rule(answer, reason, calls![SYS_socket]);
    let mut rules = match (plan.profile, plan.namespaces) {
        (Profile::Strict, _) if plan.sockets.is_empty() => vec![socket(Kill, "a stdio daemon opens no socket")],
        (Profile::Strict, _) => vec![socket(Kill, "a stdio daemon opens only its Unix sockets").when([IsNot(0, AF_UNIX)])],
        (Profile::Dev, false) if plan.loopback.is_some() => vec![
            socket(Refuse, "of the host's network, only TCP can be kept to the run")
                .when([AF_UNIX, AF_INET, AF_INET6].map(|family| IsNot(0, family))),
        ],
        (Profile::Dev, false) => vec![socket(Refuse, "the network is the host's").when([IsNot(0, AF_UNIX)])],
        (Profile::Dev, true) => vec![
            socket(Refuse, "other families, such as vsock, pass by the network namespace")
                .when([AF_UNIX, AF_INET, AF_INET6, AF_NETLINK].map(|family| IsNot(0, family))),
            socket(Refuse, "netlink is needed only to list interfaces")
                .when([Is(0, AF_NETLINK), IsNot(2, NETLINK_ROUTE)]),
            [AF_INET, AF_INET6].into_iter().fold(
                socket(Refuse, "protocols such as SCTP make the kernel load rarely used code"),
                |rule, family| rule.when([
                    Is(0, family), IsNot(2, 0), IsNot(2, IPPROTO_TCP), IsNot(2, IPPROTO_UDP),
                    IsNot(2, IPPROTO_ICMP), IsNot(2, IPPROTO_ICMPV6),
                ]),
            ),
            socket(Refuse, "protocols such as SCTP make the kernel load rarely used code")
                .when([IsNot(0, AF_UNIX), Masked(1, SOCKET_TYPE, SOCK_SEQPACKET)])
                .when([Masked(1, SOCKET_TYPE, SOCK_DCCP)]),
        ],
    };
    if plan.landlock_abi < ABI_UNIX_SOCKETS {
        // The kernel takes SOCK_RAW for SOCK_DGRAM here.
        let datagrams = [SOCK_DGRAM, SOCK_RAW].map(|kind| Masked(1, SOCKET_TYPE, kind));
        rules.extend([
            if plan.brokers_sockets() {
                let refusal = socket(Refuse, "a datagram reaches a named socket without the broker");
                datagrams.into_iter().fold(refusal, |rule, kind| rule.when([Is(0, AF_UNIX), kind]))
            } else {
                socket(Refuse, "this Landlock cannot keep a Unix socket from the host's listeners").when([Is(0, AF_UNIX)])
            },
            rule(Refuse, "half of a datagram pair can send to any named socket", calls![SYS_socketpair]).when_any(datagrams),
        ]);
    }
    if !plan.sockets.is_empty() && (plan.profile == Profile::Strict || plan.brokers_sockets() && !plan.namespaces && plan.loopback.is_none()) {
        rules.push(rule(Refuse, "leave to connect is no leave to serve", calls![SYS_listen]));
    }
    rules
}

#[rustfmt::skip]
fn without_namespaces(plan: &Plan) -> Vec<Rule> {
    let mut rules = vec![
        rule(Refuse, "semaphores and queues are the host's", calls![
            SYS_semget, SYS_semop, SYS_semtimedop, SYS_semctl,
            SYS_msgget, SYS_msgsnd, SYS_msgrcv, SYS_msgctl, SYS_mq_open, SYS_mq_unlink,
        ]),
        rule(if plan.is_supervised { Answer::Notify } else { Refuse }, "shared memory is the host's",
            calls![SYS_shmget, SYS_shmat, SYS_shmctl]),
        rule(Refuse, "lowering another process's limits can kill it", calls![SYS_prlimit64])
            .when([IsNot(0, 0), NotNull(2)]),
    ];
    if plan.landlock_abi < ABI_TRUNCATE && !plan.is_supervised {
        const REASON: &str = "this Landlock does not govern truncation";
        let without_writing = |index| [O_RDONLY, O_WRONLY | O_RDWR].map(|mode| Masked(index, O_WRONLY | O_RDWR | O_TRUNC, mode | O_TRUNC));
        rules.extend([
            rule(Refuse, REASON, calls![SYS_truncate]),
            rule(Refuse, REASON, calls![SYS_openat]).when_any(without_writing(2)),
            #[cfg(target_arch = "x86_64")]
            rule(Refuse, REASON, calls![SYS_open]).when_any(without_writing(1)),
        ]);
    }
    // Git and compilers cannot work without these, so `dev` reports the loss instead.
    if plan.profile == Profile::Strict && !plan.is_supervised {
        const REASON: &str = "Landlock does not govern file metadata";
        rules.extend([
            rule(Refuse, REASON, calls![
                SYS_fchmod, SYS_fchmodat, SYS_fchmodat2, SYS_fchown, SYS_fchownat, SYS_utimensat,
                SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr, SYS_setxattrat, SYS_removexattr,
                SYS_lremovexattr, SYS_fremovexattr, SYS_removexattrat, SYS_file_setattr,
            ]),
            #[cfg(target_arch = "x86_64")]
            rule(Refuse, REASON, calls![SYS_chmod, SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat]),
        ]);
    }
    rules
}
