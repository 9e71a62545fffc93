//! The seccomp rules that make up for missing namespaces.

use libc::*;

use super::Action::{Deny, Notify};
use super::Condition::{self, IsNot, Masked, NotNull};
use super::recent::{SYS_fchmodat2, SYS_file_setattr, SYS_removexattrat, SYS_setxattrat};
use super::{Rule, Syscall, calls, rule};
use crate::plan::{ABI_TRUNCATE, Plan};
use crate::policy::Profile;

const SHARED_MEMORY: &[Syscall] = calls![SYS_shmget, SYS_shmat, SYS_shmctl];
const TRUNCATION: &str = "this Landlock does not govern truncation";
const METADATA: &str = "Landlock does not govern file metadata";

/// The flags at this index truncate, with an access mode for which Landlock asks no write right.
const fn truncates_with(index: u8, access_mode: c_int) -> [Condition; 1] {
    [Masked(index, O_WRONLY | O_RDWR | O_TRUNC, access_mode | O_TRUNC)]
}

fn leaves_truncation_open(plan: &Plan) -> bool {
    plan.landlock_abi < ABI_TRUNCATE && !plan.is_supervised
}

/// Git and compilers cannot work without these calls, so `dev` reports the gap instead.
fn denies_metadata(plan: &Plan) -> bool {
    plan.profile == Profile::Strict && !plan.is_supervised
}

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    rule(Deny, "semaphores and queues are the host's", calls![
        SYS_semget, SYS_semop, SYS_semtimedop, SYS_semctl,
        SYS_msgget, SYS_msgsnd, SYS_msgrcv, SYS_msgctl, SYS_mq_open, SYS_mq_unlink,
    ]),
    rule(Notify, "shared memory is the host's", SHARED_MEMORY).only(|plan| plan.is_supervised),
    rule(Deny, "shared memory is the host's", SHARED_MEMORY).only(|plan| !plan.is_supervised),
    rule(Deny, "lowering another process's limits can kill it", calls![SYS_prlimit64])
        .when(&[&[IsNot(0, 0), NotNull(2)]]),
    rule(Deny, TRUNCATION, calls![SYS_truncate]).only(leaves_truncation_open),
    rule(Deny, TRUNCATION, calls![SYS_openat])
        .when(&[&truncates_with(2, O_RDONLY), &truncates_with(2, O_WRONLY | O_RDWR)])
        .only(leaves_truncation_open),
    #[cfg(target_arch = "x86_64")]
    rule(Deny, TRUNCATION, calls![SYS_open])
        .when(&[&truncates_with(1, O_RDONLY), &truncates_with(1, O_WRONLY | O_RDWR)])
        .only(leaves_truncation_open),
    rule(Deny, METADATA, calls![
        SYS_fchmod, SYS_fchmodat, SYS_fchmodat2, SYS_fchown, SYS_fchownat, SYS_utimensat,
        SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr, SYS_setxattrat, SYS_removexattr,
        SYS_lremovexattr, SYS_fremovexattr, SYS_removexattrat, SYS_file_setattr,
    ]).only(denies_metadata),
    #[cfg(target_arch = "x86_64")]
    rule(Deny, METADATA, calls![SYS_chmod, SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat])
        .only(denies_metadata),
];
