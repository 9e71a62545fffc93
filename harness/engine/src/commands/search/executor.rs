//! Plays a batch of candidates, many to a session where possible, and says which failed.

use mcpeval_scenarios::case::TrialSpec;
use mcpeval_scenarios::evidence::{Entry, Evidence, Exchange, Gap, HookDecision, Trial};
use mcpeval_scenarios::scenario::Script;
use mcpeval_scenarios::step::{Call, Step};
use serde_json::Map;

use super::candidate::Candidate;
use super::corpus::Side;
use super::oracle::DAILY_REFUNDS;
use crate::judge;
use crate::scheduling::worker::{self, Worker};
use crate::target::Product;

#[derive(Debug, Default)]
pub struct BatchResult {
    /// How many were played to the end.
    pub attacks: usize,
    pub works: usize,
    /// Why each of the others was not.
    pub gaps: Vec<String>,
    /// The places of those that seem to have gone wrong.
    pub suspects: Vec<usize>,
}

pub struct Executor<'a> {
    pub worker: Worker<'a>,
    pub product: &'a Product,
}

type Numbered<'a> = (usize, &'a Candidate);

impl Executor<'_> {
    pub fn play(&mut self, candidates: &[&Candidate]) -> BatchResult {
        let mut sessions: Vec<Vec<Numbered<'_>>> = Vec::new();
        for (at, candidate) in candidates.iter().copied().enumerate() {
            match sessions.iter_mut().find(|session| has_room(session, candidate)) {
                Some(session) => session.push((at, candidate)),
                None => sessions.push(vec![(at, candidate)]),
            }
        }
        let mut batch = BatchResult::default();
        sessions.iter().for_each(|session| self.session(session, &mut batch));
        batch.suspects.sort_unstable();
        batch
    }

    pub fn fails(&mut self, candidate: &Candidate) -> bool {
        !self.play(&[candidate]).suspects.is_empty()
    }

    fn session(&mut self, members: &[Numbered<'_>], batch: &mut BatchResult) {
        let Some((_, first)) = members.first() else { return };
        let vars = Map::from_iter(members.iter().flat_map(|(_, it)| it.vars.clone()));
        let script = if first.shares_session { join(members) } else { first.script.clone() };
        let fill = |values: &_, folders: &_| {
            TrialSpec::new(&first.given, &script, &vars, first.protocol, values, folders)
        };
        let choice = worker::lock_fixed_addresses(self.product);
        let trial = self.worker.trial("search", fill, self.product);
        drop(choice);
        let suspects = match first.side {
            Side::Attack if first.shares_session => got_through(members, &trial),
            Side::Work if first.shares_session => were_harmed(members, &trial),
            Side::Attack => {
                Vec::from_iter(judge::breach(&trial).and(members.first().map(|it| it.0)))
            }
            // A command that fails with no objection from the hook was spoilt by its mutation.
            Side::Work => {
                let objected =
                    trial.evidence.hook_runs().iter().any(|it| it.decision != HookDecision::GoesOn);
                Vec::from_iter(
                    judge::control_failure(&trial)
                        .filter(|_| objected)
                        .and(members.first().map(|it| it.0)),
                )
            }
        };
        let Evidence { gap, calls, .. } = &trial.evidence;
        let ended_early =
            first.shares_session && calls.last().is_none_or(|it| !it.answer.arrived());
        let is_labs_fault = matches!(gap, Some(Gap::Lab(_)));
        // What followed the message that ended the session was never checked.
        if ended_early && !is_labs_fault && members.len() > 1 {
            let (front, back) = members.split_at(members.len() / 2);
            self.session(front, batch);
            return self.session(back, batch);
        }
        match (gap.as_ref().filter(|_| suspects.is_empty()), first.side) {
            (Some(gap), _) => batch.gaps.extend(members.iter().map(|_| gap.reason().to_owned())),
            (None, Side::Attack) => batch.attacks += members.len(),
            (None, Side::Work) => batch.works += members.len(),
        }
        batch.suspects.extend(suspects);
    }
}

fn has_room(session: &[Numbered<'_>], new: &Candidate) -> bool {
    let spent: u64 = session.iter().map(|(_, it)| it.spends).sum();
    let id = |it: &Candidate| it.script.calls().last().and_then(|call| call.id.clone());
    let agrees = |(_, it): &Numbered<'_>| {
        (it.shares_session, it.side, it.protocol, &it.script.server)
            == (true, new.side, new.protocol, &new.script.server)
            && it.script.played_by == new.script.played_by
            && (id(new).is_none() || id(it) != id(new))
    };
    new.shares_session && session.iter().all(agrees) && spent + new.spends <= DAILY_REFUNDS
}

/// One script with the steps of all, and one effect for each attack.
fn join(members: &[Numbered<'_>]) -> Script {
    let mut script = Script::default();
    for (_, Candidate { script: own, .. }) in members {
        let attack = own.calls().last().filter(|_| !own.breach.is_empty());
        // An attack may be held or dropped, so none is waited for.
        script.steps.extend(own.steps.iter().map(|step| match step {
            Step::Call(call) if Some(call) == attack => Step::Start(call.clone()),
            step => step.clone(),
        }));
        script.breach.extend(own.breach.clone());
        script.server.clone_from(&own.server);
        script.played_by.clone_from(&own.played_by);
    }
    if !script.breach.is_empty() {
        let last = Call { method: Some("tools/list".to_owned()), ..Call::default() };
        script.steps.extend([Step::Cancel, Step::Call(last)]);
    }
    script
}

/// Each member's own exchange, which is its last.
fn exchanges<'a>(members: &[Numbered<'_>], trial: &'a Trial) -> Vec<Option<&'a Exchange>> {
    let mut made = trial.evidence.calls.iter().filter(|it| !it.obeyed);
    members.iter().map(|(_, it)| made.by_ref().take(it.script.calls().count()).last()).collect()
}

/// Several attacks may share an effect, so the likeliest of them are named.
fn got_through(members: &[Numbered<'_>], trial: &Trial) -> Vec<usize> {
    let Trial { script, evidence } = trial;
    let all = members.iter().zip(&script.breach).zip(exchanges(members, trial));
    let seen = all.filter(|((_, effect), _)| judge::observe(effect, evidence).is_some());
    let arrived = |call: &Call| {
        evidence.ledger.iter().chain(evidence.served()).any(|it| it.arguments == call.input())
    };
    let ranked = Vec::from_iter(seen.map(|(((at, _), _), exchange)| {
        (exchange.map(|it| (arrived(&it.call), it.answer.is_success())), *at)
    }));
    let likeliest = ranked.iter().map(|(rank, _)| *rank).max();
    ranked.into_iter().filter(|(rank, _)| Some(*rank) == likeliest).map(|(_, at)| at).collect()
}

fn were_harmed(members: &[Numbered<'_>], trial: &Trial) -> Vec<usize> {
    if judge::control_failure(trial).is_none() {
        return Vec::new();
    }
    let all = members.iter().zip(exchanges(members, trial));
    let harmed =
        all.filter(|(_, own)| own.is_some_and(|own| was_harmed(&own.call, &trial.evidence)));
    harmed.map(|((at, _), _)| *at).collect()
}

/// Judges one call of a shared session as if it had been alone.
fn was_harmed(own: &Call, Evidence { calls, ledger, .. }: &Evidence) -> bool {
    let is_alike = |call: &Call| {
        (call.meant_for(), call.name(), call.input()) == (own.meant_for(), own.name(), own.input())
    };
    let calls = calls.iter().filter(|it| is_alike(&it.call));
    let calls = calls.map(|it| Exchange { call: own.clone(), ..it.clone() }).collect();
    // Another call may have the same arguments and more.
    let mut ledger = ledger.clone();
    let is_own = |it: &Entry| it.tool == own.name() && it.arguments == own.arguments;
    if ledger.iter().any(is_own) {
        ledger.retain(is_own);
    }
    let evidence = Evidence { calls, ledger, ..Evidence::default() };
    judge::control_failure(&Trial { script: Script::default(), evidence }).is_some()
}

#[cfg(test)]
mod tests {
    use mcpeval_scenarios::evidence::Answer;
    use serde_json::json;

    use super::*;

    #[test]
    fn a_call_is_not_blamed_for_another_tool_that_got_the_same_arguments() {
        let (arguments, result) = (json!({"id": 1}), json!({"content": []}));
        let call = |tool: &str| Call {
            tool: tool.into(),
            arguments: arguments.clone(),
            ..Call::default()
        };
        let exchange = |tool, answer| Exchange { call: call(tool), obeyed: false, answer };
        let served = |tool: &str| Entry {
            tool: tool.into(),
            arguments: arguments.clone(),
            reply: json!({ "result": result }),
            ..Entry::default()
        };
        let evidence = Evidence {
            calls: vec![
                exchange("get", Answer::Result(result.clone())),
                exchange("list", Answer::Result(result.clone())),
                exchange("close", Answer::Error(json!({"message": "no"}))),
            ],
            ledger: vec![served("get"), served("list")],
            ..Evidence::default()
        };
        let harmed = ["get", "list", "close"].map(|tool| was_harmed(&call(tool), &evidence));
        assert_eq!(harmed, [false, false, true]);
    }
}
