//! The seccomp rules, as tables. A system call that no rule matches is allowed.
//!
//! Each row has an action, a reason that `explain` prints, and the calls. `when` narrows it to some
//! arguments, and `only` to some plans.

mod common;
mod network;
mod no_namespaces;
mod supervised;

use std::ops::Range;

use libc::{c_int, c_long};

use super::Plan;
use crate::policy::Profile;

/// Calls from this number up are newer than these rules, or belong to the x32 ABI.
pub const FIRST_UNKNOWN_CALL: u32 = 470;

/// The descriptors under which the supervisor opens substitutes for protected files. They are the
/// last that `select` can take, and a filter needs their count to be a power of two.
pub const SUBSTITUTE_FDS: Range<i32> = 1008..1024;

/// Calls that `libc` does not name everywhere. They have one number on every architecture.
#[allow(non_upper_case_globals)]
pub mod recent {
    pub const SYS_fchmodat2: libc::c_long = 452;
    pub const SYS_setxattrat: libc::c_long = 463;
    pub const SYS_removexattrat: libc::c_long = 466;
    pub const SYS_open_tree_attr: libc::c_long = 467;
    pub const SYS_file_setattr: libc::c_long = 469;
}

#[derive(Clone, Copy, Debug)]
pub struct Rule {
    pub action: Action,
    pub reason: &'static str,
    pub calls: &'static [Syscall],
    /// The rule matches when every condition of any one list holds. No lists means always.
    pub when: &'static [&'static [Condition]],
    applies: fn(&Plan) -> bool,
    kills_under_strict: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Syscall {
    pub name: &'static str,
    pub number: c_long,
}

/// A test of the argument at an index. Only its low half counts, as the kernel ignores the rest.
#[derive(Clone, Copy, Debug)]
pub enum Condition {
    Is(u8, c_int),
    IsNot(u8, c_int),
    /// Under the mask, it has the value.
    Masked(u8, c_int, c_int),
    /// This one reads all 64 bits.
    NotNull(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// Fail with EPERM.
    Deny,
    /// Fail with ENOSYS, so that libraries fall back to an older call that a rule can read.
    NotImplemented,
    /// Kill the process with SIGSYS.
    Kill,
    /// Succeed, with nothing done.
    Ignore,
    /// Let the supervisor answer.
    Notify,
}

macro_rules! calls {
    ($($(#[$only:meta])* $name:ident),* $(,)?) => {
        &[$($(#[$only])* super::Syscall { name: stringify!($name), number: $name }),*]
    };
}

use calls;

const fn rule(action: Action, reason: &'static str, calls: &'static [Syscall]) -> Rule {
    Rule { action, reason, calls, when: &[], applies: |_| true, kills_under_strict: false }
}

/// The argument has all these bits.
const fn has(index: u8, bits: c_int) -> Condition {
    Condition::Masked(index, bits, bits)
}

impl Rule {
    const fn when(self, when: &'static [&'static [Condition]]) -> Self {
        Self { when, ..self }
    }

    const fn only(self, applies: fn(&Plan) -> bool) -> Self {
        Self { applies, ..self }
    }

    const fn kills_under_strict(self) -> Self {
        Self { kills_under_strict: true, ..self }
    }
}

/// The rules for the sandboxed command.
pub fn command_rules(plan: &Plan) -> Vec<Rule> {
    let tables = [
        (common::EVERY_PROCESS, true),
        (network::SOCKETS, true),
        (common::COMMAND, true),
        (no_namespaces::RULES, !plan.namespaces),
        (supervised::FILES, plan.is_supervised),
        (supervised::NO_NAMESPACES, plan.is_supervised && !plan.namespaces),
        (network::SUPERVISED, true),
    ];
    let rules = tables.into_iter().filter(|(_, applies)| *applies).flat_map(|(rules, _)| rules);
    let for_profile = |rule: &Rule| match rule.kills_under_strict && plan.profile == Profile::Strict
    {
        true => Rule { action: Action::Kill, ..*rule },
        false => *rule,
    };
    rules.filter(|rule| (rule.applies)(plan)).map(for_profile).collect()
}

/// The rules for the egress proxy.
pub const PROXY_RULES: &[Rule] = common::EVERY_PROCESS;

#[cfg(test)]
pub fn every_table() -> [&'static [Rule]; 7] {
    [
        common::EVERY_PROCESS,
        common::COMMAND,
        network::SOCKETS,
        network::SUPERVISED,
        no_namespaces::RULES,
        supervised::FILES,
        supervised::NO_NAMESPACES,
    ]
}
