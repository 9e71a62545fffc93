//! Compiles seccomp rules to one filter.
//!
//! The kernel's time to install a filter grows with its length, and with the steps that each call
//! takes through it. So a binary search settles every call whose arguments do not matter. Only the
//! others go on to `seccompiler`'s programs, which have one action each.

use std::collections::BTreeMap;

use libc::{BPF_ABS, BPF_JA, BPF_JGE, BPF_JMP, BPF_LD, BPF_RET, BPF_W};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen as Width, SeccompCmpOp as Op,
    SeccompCondition, SeccompFilter, SeccompRule, sock_filter,
};

use crate::plan::seccomp::{Action, Condition, FIRST_UNKNOWN_CALL, Rule};

/// Where rules disagree about a call, the first of these wins.
const STRICTEST_FIRST: [Action; 5] =
    [Action::Kill, Action::Deny, Action::NotImplemented, Action::Ignore, Action::Notify];

/// No rule has these actions, so they stand for what `seccompiler` cannot express.
const GO_ON: u32 = libc::SECCOMP_RET_TRAP;
const MATCHED: u32 = libc::SECCOMP_RET_TRACE;

const CALL_NUMBER_OFFSET: u32 = 0;

/// For each call, the conditions of which one must hold. An empty list holds always.
type Chains = BTreeMap<i64, Vec<SeccompRule>>;

/// The calls from `first` up to the next span's, and what the filter returns for them.
struct Span {
    first: u32,
    result: u32,
}

/// The filter also kills a process that calls through another architecture's ABI.
pub fn compile(rules: &[Rule]) -> Result<BpfProgram, BackendError> {
    let results = results_by_number(rules);
    let mut parts = vec![test_arguments(Chains::new(), GO_ON)?, search(&spans(&results))?];
    for action in STRICTEST_FIRST {
        let mut chains = chains(rules, action)?;
        chains.retain(|call, _| results.get(call) == Some(&GO_ON));
        if !chains.is_empty() {
            parts.push(test_arguments(chains, result_of(action))?);
        }
    }
    let mut filter: BpfProgram = parts.into_iter().flat_map(fall_through).collect();
    filter.push(step(BPF_RET, libc::SECCOMP_RET_ALLOW));
    Ok(filter)
}

fn result_of(action: Action) -> u32 {
    match action {
        Action::Kill => libc::SECCOMP_RET_KILL_PROCESS,
        Action::Deny => libc::SECCOMP_RET_ERRNO | libc::EPERM.cast_unsigned(),
        Action::NotImplemented => libc::SECCOMP_RET_ERRNO | libc::ENOSYS.cast_unsigned(),
        Action::Ignore => libc::SECCOMP_RET_ERRNO,
        Action::Notify => libc::SECCOMP_RET_USER_NOTIF,
    }
}

/// For each call that a rule names, its result, or [`GO_ON`] if that may depend on its arguments.
fn results_by_number(rules: &[Rule]) -> BTreeMap<i64, u32> {
    let mut results = BTreeMap::new();
    for action in STRICTEST_FIRST {
        for rule in rules.iter().filter(|rule| rule.action == action) {
            let result = if rule.when.is_empty() { result_of(action) } else { GO_ON };
            for call in rule.calls {
                results.entry(call.number).or_insert(result);
            }
        }
    }
    results
}

fn spans(results: &BTreeMap<i64, u32>) -> Vec<Span> {
    let known = (0..FIRST_UNKNOWN_CALL).map(|first| {
        let result = results.get(&first.into()).copied().unwrap_or(libc::SECCOMP_RET_ALLOW);
        Span { first, result }
    });
    let unknown = Span { first: FIRST_UNKNOWN_CALL, result: result_of(Action::NotImplemented) };
    let mut spans = Vec::from_iter(known.chain([unknown]));
    spans.dedup_by_key(|span| span.result);
    spans
}

/// Written out, since `seccompiler` cannot match a range of call numbers. The comparisons come
/// first, and then one `return` for each result.
fn search(spans: &[Span]) -> Result<BpfProgram, BackendError> {
    let mut results = Vec::from_iter(spans.iter().map(|span| span.result));
    results.sort_unstable();
    results.dedup();
    let mut program = vec![step(BPF_LD | BPF_W | BPF_ABS, CALL_NUMBER_OFFSET)];
    let mut undecided = vec![spans];
    while let Some(group) = undecided.pop() {
        let (below, above) = group.split_at(group.len() / 2);
        let Some(middle) = above.first().filter(|_| !below.is_empty()) else { continue };
        let jump = |half: &[Span], to_its_comparisons: usize| {
            let distance = match half {
                [only] => {
                    let to_returns = spans.len() - 1 - program.len();
                    to_returns + results.partition_point(|result| *result < only.result)
                }
                _ => to_its_comparisons,
            };
            u8::try_from(distance).map_err(|_| BackendError::FilterTooLarge(spans.len()))
        };
        // Telling `n` spans apart takes `n - 1` comparisons.
        let (jf, jt) = (jump(below, 0)?, jump(above, below.len() - 1)?);
        program.push(sock_filter { jf, jt, ..step(BPF_JMP | BPF_JGE, middle.first) });
        undecided.extend([above, below]);
    }
    program.extend(results.into_iter().map(|result| step(BPF_RET, result)));
    Ok(program)
}

fn chains(rules: &[Rule], action: Action) -> Result<Chains, BackendError> {
    let (mut chains, mut unconditional) = (Chains::new(), Vec::new());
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
    // An empty chain replaces any narrower rule for the same call.
    chains.extend(unconditional);
    Ok(chains)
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

/// Checks the architecture, and returns `result` for a call that matches and [`GO_ON`] for others.
fn test_arguments(chains: Chains, result: u32) -> Result<BpfProgram, BackendError> {
    let architecture = std::env::consts::ARCH.try_into()?;
    let filter =
        SeccompFilter::new(chains, SeccompAction::Trap, SeccompAction::Trace(0), architecture);
    let mut program = BpfProgram::try_from(filter?)?;
    program.iter_mut().filter(|it| **it == step(BPF_RET, MATCHED)).for_each(|it| it.k = result);
    Ok(program)
}

/// Turns each [`GO_ON`] into a jump to whatever follows this part.
fn fall_through(mut part: BpfProgram) -> BpfProgram {
    for (instruction, to_the_end) in part.iter_mut().rev().zip(0..) {
        if *instruction == step(BPF_RET, GO_ON) {
            *instruction = step(BPF_JMP | BPF_JA, to_the_end);
        }
    }
    part
}

fn step(code: u32, k: u32) -> sock_filter {
    sock_filter { code: code as u16, jt: 0, jf: 0, k }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use libc::{BPF_ALU, BPF_AND, BPF_JEQ};

    use super::*;
    use crate::plan::seccomp::every_table;

    const ARCHITECTURE: u32 = if cfg!(target_arch = "x86_64") { 0xc000_003e } else { 0xc000_00b7 };

    /// What the kernel would make of the filter.
    fn run(filter: &[sock_filter], architecture: u32, call: u32, arguments: [u64; 6]) -> u32 {
        let halves = arguments.into_iter().flat_map(|it| [it as u32, (it >> 32) as u32]);
        let data = Vec::from_iter([call, architecture, 0, 0].into_iter().chain(halves));
        let (mut at, mut value) = (0, 0);
        loop {
            let sock_filter { code, jt, jf, k } = filter[at];
            let branch = |holds| usize::from(if holds { jt } else { jf });
            match u32::from(code) {
                BPF_RET => return k,
                it if it == BPF_LD | BPF_W | BPF_ABS => value = data[k as usize / 4],
                it if it == BPF_ALU | BPF_AND => value &= k,
                it if it == BPF_JMP | BPF_JA => at += k as usize,
                it if it == BPF_JMP | BPF_JEQ => at += branch(value == k),
                it if it == BPF_JMP | BPF_JGE => at += branch(value >= k),
                other => panic!("instruction {other:#x}"),
            }
            at += 1;
        }
    }

    fn holds(condition: Condition, arguments: [u64; 6]) -> bool {
        let low = |index: u8| arguments[usize::from(index)] as i32;
        match condition {
            Condition::Is(index, value) => low(index) == value,
            Condition::IsNot(index, value) => low(index) != value,
            Condition::Masked(index, mask, value) => low(index) & mask == value,
            Condition::NotNull(index) => arguments[usize::from(index)] != 0,
        }
    }

    fn expected(rules: &[&Rule], arguments: [u64; 6]) -> u32 {
        let all_hold = |tests: &&[Condition]| tests.iter().all(|it| holds(*it, arguments));
        let fits = |rule: &Rule| rule.when.is_empty() || rule.when.iter().any(all_hold);
        let is_due = |action: &Action| rules.iter().any(|it| it.action == *action && fits(it));
        STRICTEST_FIRST.into_iter().find(is_due).map_or(libc::SECCOMP_RET_ALLOW, result_of)
    }

    /// Arguments with the values that the rules name, against several backgrounds.
    fn samples(rules: &[&Rule]) -> BTreeSet<[u64; 6]> {
        let mut samples = BTreeSet::from([[0; 6], [1; 6], [1 << 32; 6], [u64::MAX; 6]]);
        for mut arguments in samples.clone() {
            for test in rules.iter().flat_map(|rule| rule.when).copied().flatten() {
                let (index, value) = match *test {
                    Condition::Is(at, value)
                    | Condition::IsNot(at, value)
                    | Condition::Masked(at, _, value) => (at, value),
                    Condition::NotNull(at) => (at, 0),
                };
                arguments[usize::from(index)] = value as u64;
                samples.insert(arguments);
            }
        }
        samples
    }

    #[test]
    fn the_filter_gives_each_call_the_strictest_rule_that_fits() {
        let all = Vec::from_iter(every_table().into_iter().flatten().copied());
        // Leaving rules out uncovers those that a stricter one hides, and moves every jump.
        for stride in [1, 2, 3, 5, 7, all.len()] {
            let mut rules = Vec::from_iter(all.iter().step_by(stride).copied());
            rules
                .iter_mut()
                .step_by(4)
                .filter(|_| stride > 2)
                .for_each(|it| it.action = Action::Kill);
            let filter = compile(&rules).unwrap();
            for call in 0..FIRST_UNKNOWN_CALL {
                let names_it = |it: &&Rule| it.calls.iter().any(|it| it.number == i64::from(call));
                let own = Vec::from_iter(rules.iter().filter(names_it));
                for arguments in samples(&own) {
                    let result = run(&filter, ARCHITECTURE, call, arguments);
                    assert_eq!(result, expected(&own, arguments), "{call} {arguments:x?}");
                }
                assert_eq!(run(&filter, 3, call, [0; 6]), libc::SECCOMP_RET_KILL_PROCESS);
            }
            for call in [FIRST_UNKNOWN_CALL, 0x4000_0001, u32::MAX] {
                let result = run(&filter, ARCHITECTURE, call, [0; 6]);
                assert_eq!(result, result_of(Action::NotImplemented));
            }
        }
    }
}
