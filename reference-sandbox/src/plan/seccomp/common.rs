//! The seccomp rules that hold on every host.

use libc::*;

use super::Action::{Deny, Ignore, NotImplemented};
use super::Condition::{Is, IsNot, Masked};
use super::recent::{SYS_fchmodat2, SYS_open_tree_attr};
use super::{Rule, Syscall, calls, has, rule};
use crate::plan::{ABI_SIGNALS, Enforcer};

const IOPRIO_WHO_PROCESS: c_int = 1;
const PER_LINUX: c_int = 0;
const PER_LINUX32: c_int = 8;
const ASK_PERSONALITY: c_int = -1;
const KEYBOARD_IOCTLS: c_int = (b'K' as c_int) << 8;
const VIRTUAL_TERMINAL_IOCTLS: c_int = (b'V' as c_int) << 8;
const SUID: c_int = S_ISUID as c_int;
const SGID: c_int = S_ISGID as c_int;

/// For the command and for the egress proxy.
#[rustfmt::skip]
pub const EVERY_PROCESS: &[Rule] = &[
    rule(NotImplemented, "its flags are in memory, where a filter cannot read them", calls![SYS_clone3]),
    rule(NotImplemented, "a ring does the work of other calls, unseen by the filter",
        calls![SYS_io_uring_setup, SYS_io_uring_enter, SYS_io_uring_register]),
    rule(Deny, "a new namespace gives capabilities back", calls![SYS_clone, SYS_unshare])
        .when(&[
            &[has(0, CLONE_NEWUSER)], &[has(0, CLONE_NEWNS)], &[has(0, CLONE_NEWPID)],
            &[has(0, CLONE_NEWNET)], &[has(0, CLONE_NEWIPC)], &[has(0, CLONE_NEWUTS)],
            &[has(0, CLONE_NEWCGROUP)],
        ])
        .kills_under_strict(),
    rule(Deny, "it changes which namespaces and mounts apply", calls![
        SYS_setns, SYS_mount, SYS_umount2, SYS_pivot_root, SYS_chroot, SYS_open_tree,
        SYS_open_tree_attr, SYS_move_mount, SYS_fsopen, SYS_fsconfig, SYS_fsmount, SYS_fspick,
        SYS_mount_setattr,
    ]).kills_under_strict(),
    rule(Deny, "it reaches into another process", calls![
        SYS_ptrace, SYS_process_vm_readv, SYS_process_vm_writev, SYS_process_madvise,
        SYS_pidfd_getfd, SYS_kcmp,
    ]).kills_under_strict(),
    rule(Deny, "keyrings hold the user's credentials, and no namespace hides them",
        calls![SYS_keyctl, SYS_add_key, SYS_request_key]),
    rule(Deny, "it reaches files without a path", calls![SYS_open_by_handle_at, SYS_fanotify_init]),
    rule(Deny, "rarely needed, and a common way into the kernel", calls![
        SYS_bpf, SYS_perf_event_open, SYS_userfaultfd, #[cfg(target_arch = "x86_64")] SYS_modify_ldt,
        SYS_move_pages, SYS_migrate_pages,
    ]),
    rule(NotImplemented, "rarely needed, and programs do without it", calls![SYS_vmsplice, SYS_memfd_secret]),
    rule(Deny, "it switches off defences such as address randomisation", calls![SYS_personality])
        .when(&[&[IsNot(0, PER_LINUX), IsNot(0, PER_LINUX32), IsNot(0, ASK_PERSONALITY)]]),
    rule(Deny, "it administers the machine", calls![
        SYS_init_module, SYS_finit_module, SYS_delete_module, SYS_kexec_load, SYS_reboot,
        SYS_swapon, SYS_swapoff, SYS_acct, SYS_quotactl, SYS_quotactl_fd, SYS_syslog,
        SYS_settimeofday, SYS_clock_settime, SYS_vhangup, SYS_sethostname, SYS_setdomainname,
        #[cfg(target_arch = "x86_64")] SYS_kexec_file_load,
        #[cfg(target_arch = "x86_64")] SYS_iopl, #[cfg(target_arch = "x86_64")] SYS_ioperm,
    ]),
    rule(Deny, "it types into the user's terminal, or takes it over", calls![SYS_ioctl]).when(&[
        &[Is(1, TIOCSTI as c_int)], &[Is(1, TIOCLINUX as c_int)], &[Is(1, TIOCSETD as c_int)],
        &[Is(1, TIOCCONS as c_int)],
    ]),
    rule(Deny, "it remaps the console's keys, or switches its screen", calls![SYS_ioctl])
        .when(&[&[Masked(1, !0xff, KEYBOARD_IOCTLS)], &[Masked(1, !0xff, VIRTUAL_TERMINAL_IOCTLS)]]),
    rule(Deny, "a process group or a user has members outside", calls![SYS_setpriority])
        .when(&[&[IsNot(0, PRIO_PROCESS as c_int)]]),
    rule(Deny, "a process group or a user has members outside", calls![SYS_ioprio_set])
        .when(&[&[IsNot(0, IOPRIO_WHO_PROCESS)]]),
    rule(Deny, "only Unix sockets are needed in pairs", calls![SYS_socketpair])
        .when(&[&[IsNot(0, AF_UNIX)]]),
];

/// The workspace is mounted `nosuid` only inside the sandbox.
const SET_USER: &str = "whoever ran a set-id file on the host would become this user";

/// Shared folders are set-group-id, and an ordinary user's `chmod` must be able to keep that.
const SET_GROUP: &str = "whoever ran a set-id file on the host would join root's group";

#[rustfmt::skip]
const MODE_IS_SECOND: &[Syscall] = calls![
    SYS_fchmod, #[cfg(target_arch = "x86_64")] SYS_chmod,
    #[cfg(target_arch = "x86_64")] SYS_creat, #[cfg(target_arch = "x86_64")] SYS_mknod,
];
const MODE_IS_THIRD: &[Syscall] = calls![SYS_fchmodat, SYS_fchmodat2, SYS_mknodat];

/// For the command alone.
#[rustfmt::skip]
pub const COMMAND: &[Rule] = &[
    rule(NotImplemented, "the mode is in memory, where a filter cannot read it", calls![SYS_openat2]),
    rule(Deny, SET_USER, MODE_IS_SECOND).when(&[&[has(1, SUID)]]),
    rule(Deny, SET_USER, MODE_IS_THIRD).when(&[&[has(2, SUID)]]),
    rule(Deny, SET_USER, calls![SYS_openat])
        .when(&[&[has(2, O_CREAT), has(3, SUID)], &[has(2, O_TMPFILE), has(3, SUID)]]),
    #[cfg(target_arch = "x86_64")]
    rule(Deny, SET_USER, calls![SYS_open])
        .when(&[&[has(1, O_CREAT), has(2, SUID)], &[has(1, O_TMPFILE), has(2, SUID)]]),
    rule(Deny, SET_GROUP, MODE_IS_SECOND).when(&[&[has(1, SGID)]]).only(|plan| plan.is_root),
    rule(Deny, SET_GROUP, MODE_IS_THIRD).when(&[&[has(2, SGID)]]).only(|plan| plan.is_root),
    rule(Deny, SET_GROUP, calls![SYS_openat])
        .when(&[&[has(2, O_CREAT), has(3, SGID)], &[has(2, O_TMPFILE), has(3, SGID)]])
        .only(|plan| plan.is_root),
    #[cfg(target_arch = "x86_64")]
    rule(Deny, SET_GROUP, calls![SYS_open])
        .when(&[&[has(1, O_CREAT), has(2, SGID)], &[has(1, O_TMPFILE), has(2, SGID)]])
        .only(|plan| plan.is_root),
    rule(Deny, "the terminal's process group has members outside", calls![SYS_kill])
        .when(&[&[Is(0, 0)]])
        .only(|plan| plan.shares_terminal && plan.landlock_abi < ABI_SIGNALS),
    rule(Ignore, "the affinity holds the CPU limit", calls![SYS_sched_setaffinity])
        .only(|plan| plan.limits.iter().any(|limit| matches!(limit.by, Enforcer::Affinity(_)))),
];
