//! Warns the user when the command runs into a limit, and names the flag that raises it.

use super::Run;
use super::channel::Channel;
use crate::cgroup::{self, Throttle};
use crate::console;
use crate::plan::Plan;
use crate::policy::Limit;

/// Returns when the init process or a signal wants attention, or there is nothing left to watch.
pub fn watch(run: &Run<'_>, throttle: &mut Option<Throttle>, init: &Channel) {
    while throttle.is_some() && init.is_idle_for(run.signals, cgroup::CHECK_EVERY) {
        let Some(stuck) = throttle.take_if(Throttle::is_stuck) else { continue };
        let (high, hard) = (named(&run.plan, Limit::MemoryHigh), named(&run.plan, Limit::Memory));
        let outcome = match stuck.lift() {
            Ok(()) => format!("it may now grow up to {hard}"),
            Err(cause) => format!("the throttle cannot be lifted: {cause}"),
        };
        console::warning(format_args!(
            "the command was stalled at {high}; {outcome}; {}",
            remedy(&run.plan, Limit::MemoryHigh)
        ));
    }
}

/// Reports the limits that were hit, even after a success: a build that lost a worker may have gone
/// on without it.
pub fn report(run: &Run<'_>) {
    for limit in run.cgroups.limits_met() {
        let effect = match limit {
            Limit::Tasks => "a new process or thread was refused",
            _ => "a process was killed for lack of memory",
        };
        warn(&run.plan, limit, effect);
    }
}

pub fn warn(plan: &Plan, limit: Limit, effect: &str) {
    console::warning(format_args!("{effect} at {}; {}", named(plan, limit), remedy(plan, limit)));
}

fn named(plan: &Plan, limit: Limit) -> String {
    format!("the `{limit}` limit of {}", limit.format(value(plan, limit)))
}

fn remedy(plan: &Plan, limit: Limit) -> String {
    let ceiling = if limit == Limit::MemoryHigh { value(plan, Limit::Memory) } else { u64::MAX };
    let more = limit.format(value(plan, limit).saturating_mul(2).min(ceiling));
    format!("raise it with --{} {more}", limit.to_string().replace('_', "-"))
}

fn value(plan: &Plan, limit: Limit) -> u64 {
    plan.limits.iter().find(|planned| planned.limit == limit).map_or(0, |planned| planned.value)
}
