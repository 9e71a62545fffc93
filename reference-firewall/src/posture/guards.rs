//! Whether a rule that looks like a guard would block when it matters.
//!
//! `has_read` sees only the taints that labelled calls leave. What reaches the agent in any other
//! way goes unseen, and a rule that waits for it stays open.

use std::collections::BTreeMap;

use firewall_policy::Blocker;
use firewall_policy::Policy;
use firewall_policy::flows::Label;
use firewall_protocol::caller::Caller;

use super::{Basis, Guard, Leg, Route};

type Legs<'a> = BTreeMap<Label, Leg<'a>>;

pub fn attach_guards<'a>(policy: &'a Policy, caller: &Caller, legs: &mut Legs<'a>) {
    let guards = |(&label, leg): (&Label, &Leg<'a>)| {
        leg.through.iter().map(|route| best_guard(policy, caller, label, route, legs)).collect()
    };
    let guards: Vec<Vec<_>> = legs.iter().map(guards).collect();
    for (leg, guards) in legs.values_mut().zip(guards) {
        leg.through.iter_mut().zip(guards).for_each(|(route, guard)| route.guard = guard);
    }

    // The model remembers, so two kinds of reading must be kept apart in either order.
    let reads = || legs.iter().filter(|(label, _)| label.is_read()).map(|(_, leg)| leg);
    if reads().any(|leg| leg.setting.is_some() || leg.through.iter().any(Route::is_open)) {
        let reads = legs.iter_mut().filter(|(label, _)| label.is_read());
        let routes = reads.flat_map(|(_, leg)| &mut leg.through);
        for guard in routes.filter_map(|route| route.guard.as_mut()) {
            guard
                .gap
                .get_or_insert("the agent can still come by both kinds of data in another way");
        }
    }
}

fn best_guard<'a>(
    policy: &'a Policy,
    caller: &Caller,
    label: Label,
    route: &Route<'a>,
    legs: &Legs<'a>,
) -> Option<Guard<'a>> {
    let blockers = policy.blockers(route.capability.offered_to(caller), label);
    // An approved read is still read, so only an outbound channel is guarded by approval alone.
    // Nor is a read guarded by a rule that waits for a first such read.
    let blockers = blockers.iter().filter(|blocker| {
        label == Label::Outbound || !(blocker.after.is_empty() || blocker.after.contains(&label))
    });
    let guards =
        blockers.map(|blocker| Guard { rule: blocker.rule, gap: gap(blocker, label, route, legs) });
    guards.min_by_key(|guard| guard.gap.is_some())
}

fn gap<'a>(
    blocker: &Blocker,
    label: Label,
    route: &Route<'a>,
    legs: &Legs<'a>,
) -> Option<&'static str> {
    blocker.after.iter().find_map(|&awaited| {
        let leg = legs.get(&awaited)?;
        let is_unlabelled =
            leg.setting.is_some() || leg.through.iter().any(|it| it.basis != Basis::Policy);
        // A call is judged by the taints from before it. One that fetches untrusted text cannot
        // have been prompted by that text, but one that fetches private data can also send it.
        let is_at_once = (label, awaited) != (Label::Outbound, Label::Untrusted)
            && leg.through.iter().any(|it| it.capability == route.capability);
        match awaited {
            Label::Private if is_unlabelled => Some("some private data arrives without a label"),
            _ if is_unlabelled => Some("some untrusted input arrives without a label"),
            _ => is_at_once.then_some("this one call may also read what the rule waits for"),
        }
    })
}
