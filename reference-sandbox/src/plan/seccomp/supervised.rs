//! The seccomp rules that hand calls to the supervisor, and deny those that would bypass it.

use libc::*;

use super::Action::{Deny, Ignore, NotImplemented, Notify};
use super::Condition::{self, Is, IsNot, Masked, NotNull};
use super::recent::{SYS_fchmodat2, SYS_file_setattr, SYS_removexattrat, SYS_setxattrat};
use super::{Rule, SUBSTITUTE_FDS, calls, rule};
use crate::plan::{ABI_SIGNALS, Plan};

const F_SETOWN_EX: c_int = 15;
const FIOSETOWN: c_int = 0x8901;
const SIOCSPGRP: c_int = 0x8902;

const BY_NAME: &str = "protected files are known by name";
const OTHER_PROCESSES: &str = "the user's other processes are visible";

const IS_SUBSTITUTE: Condition =
    Masked(0, SUBSTITUTE_FDS.start - SUBSTITUTE_FDS.end, SUBSTITUTE_FDS.start);

/// An `ioctl` of this type and number, whatever the size of its argument.
const fn ioctl(request: c_int) -> [Condition; 1] {
    [Masked(1, 0xffff, request)]
}

fn has_denials(plan: &Plan) -> bool {
    plan.protection.has_denials
}

fn cannot_scope_signals(plan: &Plan) -> bool {
    plan.landlock_abi < ABI_SIGNALS
}

#[rustfmt::skip]
pub const FILES: &[Rule] = &[
    rule(Notify, BY_NAME, calls![SYS_openat]).when(&[&[Masked(2, O_PATH, 0)]]).only(has_denials),
    #[cfg(target_arch = "x86_64")]
    rule(Notify, BY_NAME, calls![SYS_open]).when(&[&[Masked(1, O_PATH, 0)]]).only(has_denials),
    // Only `--deny` closes a folder, so without it folders are opened directly.
    rule(Notify, BY_NAME, calls![SYS_openat])
        .when(&[&[Masked(2, O_PATH | O_DIRECTORY, 0)], &[Masked(2, O_PATH | O_TMPFILE, O_TMPFILE)]])
        .only(|plan| !has_denials(plan)),
    #[cfg(target_arch = "x86_64")]
    rule(Notify, BY_NAME, calls![SYS_open])
        .when(&[&[Masked(1, O_PATH | O_DIRECTORY, 0)], &[Masked(1, O_PATH | O_TMPFILE, O_TMPFILE)]])
        .only(|plan| !has_denials(plan)),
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
    rule(Notify, BY_NAME, calls![SYS_utimensat]).when(&[&[NotNull(1)]]),
    rule(Notify, "a blank substitute must look like its file", calls![SYS_fstat, SYS_newfstatat, SYS_statx])
        .when(&[&[IS_SUBSTITUTE]]),
    rule(NotImplemented, "older calls do the same", calls![SYS_setxattrat, SYS_removexattrat, SYS_file_setattr]),
    rule(Deny, "it makes or removes a folder unseen, as a subvolume", calls![SYS_ioctl]).when(&[
        // btrfs
        &ioctl(0x9401), &ioctl(0x940e), &ioctl(0x940f), &ioctl(0x9417), &ioctl(0x9418), &ioctl(0x943f),
        // bcachefs
        &ioctl(0xbc10), &ioctl(0xbc11),
    ]),
    rule(NotImplemented, "its rules would not bind the supervisor", calls![
        SYS_landlock_create_ruleset, SYS_landlock_add_rule, SYS_landlock_restrict_self,
    ]),
    rule(Ignore, "the supervisor must read the caller's memory", calls![SYS_prctl])
        .when(&[&[Is(0, PR_SET_DUMPABLE), Is(1, 0)]]),
    rule(Notify, "a denied program is not started", calls![SYS_execve, SYS_execveat]).only(has_denials),
];

#[rustfmt::skip]
pub const NO_NAMESPACES: &[Rule] = &[
    // With namespaces, a protected file is opened on a read-only mount instead.
    rule(Notify, "Landlock does not govern file metadata", calls![
        SYS_fchown, SYS_utimensat, SYS_fremovexattr, SYS_readlinkat,
        #[cfg(target_arch = "x86_64")] SYS_readlink,
    ]),
    rule(Notify, OTHER_PROCESSES,
        calls![SYS_sched_setaffinity, SYS_sched_setparam, SYS_sched_setscheduler, SYS_sched_setattr])
        .when(&[&[IsNot(0, 0)]]),
    rule(Notify, OTHER_PROCESSES, calls![SYS_setpriority, SYS_ioprio_set]).when(&[&[IsNot(1, 0)]]),
    rule(Notify, OTHER_PROCESSES,
        calls![SYS_kill, SYS_tkill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo])
        .only(cannot_scope_signals),
    rule(Notify, OTHER_PROCESSES, calls![SYS_fcntl])
        .when(&[&[Is(1, F_SETOWN), IsNot(2, 0)]])
        .only(cannot_scope_signals),
    rule(NotImplemented, OTHER_PROCESSES, calls![SYS_pidfd_send_signal]).only(cannot_scope_signals),
    rule(Deny, OTHER_PROCESSES, calls![SYS_fcntl]).when(&[&[Is(1, F_SETOWN_EX)]]).only(cannot_scope_signals),
    rule(Deny, OTHER_PROCESSES, calls![SYS_ioctl])
        .when(&[&[Is(1, FIOSETOWN)], &[Is(1, SIOCSPGRP)]])
        .only(cannot_scope_signals),
];
