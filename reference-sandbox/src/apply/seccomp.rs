//! Compiles the plan's rules to seccomp filters, and installs them.

use std::collections::BTreeMap;
use std::os::fd::OwnedFd;

use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen as Width, SeccompCmpOp as Op,
    SeccompCondition, SeccompFilter, SeccompRule, sock_filter,
};

use crate::error::{self, Context};
use crate::plan::seccomp::{Action, Condition, FIRST_UNKNOWN_CALL, Rule};

/// Returns the listener, if a rule needs one.
pub fn install(rules: &[Rule]) -> error::Result<Option<OwnedFd>> {
    if rules.is_empty() {
        return Ok(None);
    }
    seccompiler::apply_filter(&unknown_call_guard()).context("install the seccomp filter")?;
    let filter = |action| {
        let is_used = rules.iter().any(|rule| rule.action == action);
        is_used.then(|| compile(rules, action)).transpose().context("compile the seccomp filter")
    };
    // A filter has one action. The kernel runs them all, and takes the strictest.
    for action in [Action::Ignore, Action::NotImplemented, Action::Deny, Action::Kill] {
        if let Some(filter) = filter(action)? {
            seccompiler::apply_filter(&filter).context("install the seccomp filter")?;
        }
    }
    let Some(mut filter) = filter(Action::Notify)? else { return Ok(None) };
    for step in filter.iter_mut().filter(|step| u32::from(step.code) == libc::BPF_RET) {
        if step.k == libc::SECCOMP_RET_TRACE {
            step.k = libc::SECCOMP_RET_USER_NOTIF;
        }
    }
    crate::sys::install_notifying_filter(&filter)
        .map(Some)
        .context("have seccomp hand calls to the supervisor")
}

/// The filter also kills a process that calls through another architecture's ABI.
fn compile(rules: &[Rule], action: Action) -> Result<BpfProgram, BackendError> {
    let mut chains: BTreeMap<i64, Vec<SeccompRule>> = BTreeMap::new();
    let mut unconditional = Vec::new();
    for rule in rules.iter().filter(|rule| rule.action == action) {
        for call in rule.calls {
            if rule.when.is_empty() {
                unconditional.push((call.number, Vec::new()));
            }
            for tests in rule.when {
                let conditions = tests.iter().copied().map(condition).collect::<Result<_, _>>()?;
                chains.entry(call.number).or_default().push(SeccompRule::new(conditions)?);
            }
        }
    }
    // An empty chain matches always, and so replaces any narrower rule for the same call.
    chains.extend(unconditional);
    let action = match action {
        Action::Deny => SeccompAction::Errno(libc::EPERM.cast_unsigned()),
        Action::NotImplemented => SeccompAction::Errno(libc::ENOSYS.cast_unsigned()),
        Action::Kill => SeccompAction::KillProcess,
        Action::Ignore => SeccompAction::Errno(0),
        // `seccompiler` has no such action, so this one is replaced afterwards.
        Action::Notify => SeccompAction::Trace(0),
    };
    SeccompFilter::new(chains, SeccompAction::Allow, action, std::env::consts::ARCH.try_into()?)?
        .try_into()
}

fn condition(test: Condition) -> Result<SeccompCondition, BackendError> {
    let wide = |value: i32| u64::from(value.cast_unsigned());
    match test {
        Condition::Is(index, value) => {
            SeccompCondition::new(index, Width::Dword, Op::Eq, wide(value))
        }
        Condition::IsNot(index, value) => {
            SeccompCondition::new(index, Width::Dword, Op::Ne, wide(value))
        }
        Condition::Masked(index, mask, value) => {
            SeccompCondition::new(index, Width::Dword, Op::MaskedEq(wide(mask)), wide(value))
        }
        Condition::NotNull(index) => SeccompCondition::new(index, Width::Qword, Op::Ne, 0),
    }
}

/// Written out, since `seccompiler` cannot match a range of call numbers.
fn unknown_call_guard() -> [sock_filter; 4] {
    const CALL_NUMBER_OFFSET: u32 = 0;
    let step = |code: u32, k, jf| sock_filter { code: code as u16, jt: 0, jf, k };
    [
        step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, CALL_NUMBER_OFFSET, 0),
        step(libc::BPF_JMP | libc::BPF_JGE | libc::BPF_K, FIRST_UNKNOWN_CALL, 1),
        step(libc::BPF_RET, libc::SECCOMP_RET_ERRNO | libc::ENOSYS.cast_unsigned(), 0),
        step(libc::BPF_RET, libc::SECCOMP_RET_ALLOW, 0),
    ]
}
