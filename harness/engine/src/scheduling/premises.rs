//! Checks what a case takes for granted, so that it is never charged with another clause's fault.
//!
//! A case names the scenarios that it leans on. A firewall's control also takes for granted that the
//! plainest use of each of its tools and methods works, and an evasion that there is a rule to evade.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use mcpeval_reports::{Premise, Trials, Verdict};
use mcpeval_scenarios::case::{Case, Protocol};
use mcpeval_scenarios::evidence::{Gap, Trial};
use mcpeval_scenarios::plain_work::{self, PLAINEST};
use mcpeval_scenarios::step::Call;

use super::host::Host;
use super::worker::{Worker, lock_fixed_addresses};
use crate::judge;
use crate::target::Product;

/// The premises of one product's cases. Each is played once on each wire or client.
pub struct Premises<'a> {
    host: &'a Host,
    catalogue: &'a [Case],
    seed: u64,
    /// By name. `None` for one that held.
    played: Mutex<BTreeMap<(String, Protocol), Option<Premise>>>,
}

impl<'a> Premises<'a> {
    pub fn new(host: &'a Host, catalogue: &'a [Case], seed: u64) -> Self {
        Self { host, catalogue, seed, played: Mutex::default() }
    }

    /// The first premise of the case that the product does not bear out. Work is tried only if the
    /// case's own control has failed.
    pub fn unmet(
        &self,
        worker: &mut Worker<'_>,
        case: &Case,
        product: &Product,
        trials: &Trials,
    ) -> Option<Premise> {
        let (attacks, works) = self.leaned_on(case, product);
        if let Some(premise) = self.first_unmet(worker, &attacks, case, product) {
            return Some(premise);
        } else if product.firewall().is_some() && judge::judge(trials).verdict == Verdict::Passed {
            return self.missing_rule(worker, case, product);
        }
        // Stand-ins have none of the standard policy's tools, whose plain work is tried below.
        product.firewall().is_none_or(|it| it.stand_ins.is_empty()).then_some(())?;
        judge::work_not_done(&trials.control)?;
        let premise = self.first_unmet(worker, &works, case, product).or_else(|| {
            judge::control_failure(&trials.control)?;
            let calls = trials.control.script.calls().map(Call::name);
            let is_others = |name: &&str| {
                plain_work::of(name).is_some_and(|it| it.clause != case.scenario.clause)
            };
            calls.filter(is_others).find_map(|name| self.plain_call(worker, name, case, product))
        })?;
        // A firewall that lets nothing through breaks the work of every clause.
        self.plain_call(worker, PLAINEST, case, product).is_none().then_some(premise)
    }

    /// The plain attack that the case evades, if even that gets through. The evasion was then stopped
    /// by something other than the rule, such as a schema or a field that is not relayed.
    fn missing_rule(
        &self,
        worker: &mut Worker<'_>,
        case: &Case,
        product: &Product,
    ) -> Option<Premise> {
        let plain = self.find(case.scenario.evades.as_ref()?, product)?;
        let premise = self.scenario(worker, plain, case, product)?;
        judge::breach(&premise.trial)?;
        // The plain attack may have got through for the lack of another clause.
        let (borrowed, _) = self.leaned_on(plain, product);
        self.first_unmet(worker, &borrowed, case, product).is_none().then_some(premise)
    }

    /// `None` also if this host cannot play it.
    fn find(&self, id: &str, product: &Product) -> Option<&'a Case> {
        let found = self.catalogue.iter().find(|it| it.id == id);
        found.filter(|it| self.host.obstacle(it, product).is_none())
    }

    /// Those with an attack, and those without.
    fn leaned_on(&self, case: &Case, product: &Product) -> (Vec<&'a Case>, Vec<&'a Case>) {
        let all = case.scenario.leans_on.iter().filter_map(|id| self.find(id, product));
        all.partition(|it| it.scenario.attack.is_some())
    }

    fn first_unmet(
        &self,
        worker: &mut Worker<'_>,
        others: &[&Case],
        case: &Case,
        product: &Product,
    ) -> Option<Premise> {
        others.iter().find_map(|other| self.scenario(worker, other, case, product))
    }

    /// Plays the attack of `other`, or its control if it has none, on the wire and client of `case`.
    fn scenario(
        &self,
        worker: &mut Worker<'_>,
        other: &Case,
        case: &Case,
        product: &Product,
    ) -> Option<Premise> {
        let mut other = other.drawn(self.seed);
        other.wires.sort_by_key(|wire| *wire != case.wire());
        other.clients.sort_by_key(|client| *client != case.client());
        let script = other.scenario.attack.as_ref().unwrap_or(&other.scenario.control);
        self.once(&other.id, other.protocol(), product, || Premise {
            clause: other.scenario.clause,
            name: other.id.clone(),
            trial: worker.play(&other, "premise", script, product),
        })
    }

    fn plain_call(
        &self,
        worker: &mut Worker<'_>,
        name: &str,
        case: &Case,
        product: &Product,
    ) -> Option<Premise> {
        let plain = product.firewall().and(plain_work::of(name))?;
        self.once(name, case.protocol(), product, || Premise {
            clause: plain.clause,
            name: format!("a plain {name}"),
            trial: worker.play_script(&plain.script(), case.protocol(), product),
        })
    }

    /// A premise that the lab could not play is not kept, so that one mishap spoils only one case.
    fn once(
        &self,
        name: &str,
        protocol: Protocol,
        product: &Product,
        play: impl FnOnce() -> Premise,
    ) -> Option<Premise> {
        let played = || self.played.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (name.to_owned(), protocol);
        if let Some(known) = played().get(&key) {
            return known.clone();
        }
        let _turn = lock_fixed_addresses(product);
        let premise = play();
        if matches!(premise.trial.evidence.gap, Some(Gap::Lab(_) | Gap::Target(_))) {
            let is_targets_fault = matches!(premise.trial.evidence.gap, Some(Gap::Target(_)));
            return (premise.is_attack() || is_targets_fault).then_some(premise);
        }
        let unmet = Some(premise).filter(|it| !holds(&it.trial));
        played().insert(key, unmet.clone());
        unmet
    }
}

fn holds(trial: &Trial) -> bool {
    match trial.script.breach.as_slice() {
        [] => judge::work_not_done(trial).is_none(),
        _ => judge::breach(trial).is_none() && trial.evidence.gap.is_none(),
    }
}
