//! How rules combine. Assessing is slow and needs no lock. Concluding is quick, and is done under
//! the lock that also commits the spending, so concurrent calls cannot share the last of a budget.

use std::time::Duration;

use bytes::Bytes;
use firewall_base::decision::Decision;
use firewall_base::error::Result;
use firewall_wire::MAX_CLIENT_FRAME;
use firewall_wire::message::{Call, ClientMessage};
use serde::{Deserialize, Serialize};

use super::Policy;
use crate::budget::{Amount, Charge};
use crate::condition::action::Evaluation;
use crate::condition::flows::Labels;
use crate::condition::{Check, Condition};
use crate::constraint::Bindings;
use crate::request::Request;
use crate::rule::{DEFAULT_EXPIRY, DEFAULT_POOL, Rule};
use crate::truth::Truth;

#[derive(Debug, PartialEq, Eq)]
pub struct Ruling {
    pub decision: Decision,
    pub rule: Option<String>,
    /// For the model and the audit log. It quotes the policy, and never the call.
    pub reason: String,
    /// The frame to send in place of the caller's.
    pub rewritten: Option<Bytes>,
    /// What each rewrite did, in the policy's words.
    pub changes: Vec<String>,
    /// Every one must be met.
    pub demands: Vec<ApprovalRequirement>,
    /// What the call spends if it goes ahead.
    pub charges: Vec<Charge>,
    pub labels: Labels,
}

/// One approval, from a member of any of these pools.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ApprovalRequirement {
    pub pools: Vec<String>,
    pub expires: Duration,
}

/// All of a ruling that does not depend on history.
pub struct Assessment<'p> {
    findings: Vec<Match<'p>>,
    /// The default, unless a rule clearly matches.
    fallback: Option<Decision>,
    rewritten: Option<Call>,
    changes: Vec<String>,
    labels: Labels,
}

/// A rule that matches, or might.
struct Match<'p> {
    rule: &'p Rule,
    truth: Truth,
    /// What the rule requires and the call cannot give.
    broken: Option<String>,
    /// What the table of services says of the command.
    service_reason: Option<&'p str>,
    charge: Option<Charge>,
}

impl Policy {
    pub fn assess(&self, request: Request) -> Assessment<'_> {
        let evaluation = Evaluation::new(request, &self.lists);
        let mut findings = self.findings(&evaluation);
        // A rule that only might match restricts but never grants, and nor does history.
        let covered =
            findings.iter().any(|found| found.truth == Truth::Yes && !found.rule.only_restricts());
        let mut changes = Vec::new();
        let rewritten = rewrite(request.call, &mut findings, &mut changes);
        let sent = Request { call: rewritten.as_ref().unwrap_or(request.call), ..request };

        let mut labels = self.flows.labels(&evaluation);
        if rewritten.is_some() {
            let evaluation = Evaluation::new(sent, &self.lists);
            labels.extend(self.flows.labels(&evaluation));
            // A rewrite must not carry a call into what another rule restricts.
            findings.extend(self.findings(&evaluation));
            findings.sort_by_key(|found| &found.rule.id);
            findings.dedup_by_key(|found| &found.rule.id);
            for found in findings.iter_mut().filter(|found| found.broken.is_none()) {
                let mut rewrites = found.rule.rewrites.iter();
                found.broken = rewrites
                    .find(|rewrite| rewrite.apply(sent.call.text()) != Ok(None))
                    .map(|rewrite| format!("{rewrite}, which conflicts with another rewrite"));
            }
        }
        let bindings = Bindings::new(sent);
        for found in findings.iter_mut().filter(|found| found.broken.is_none()) {
            let rule = found.rule;
            found.broken =
                rule.constraints.iter().find_map(|constraint| constraint.check(&bindings).err());
            found.charge =
                rule.budget.as_ref().map(|budget| budget.charge(&rule.id, rule.decision, sent));
        }
        drop(bindings);
        findings.retain_mut(|found| {
            let Some(decider) = &found.rule.decider else { return true };
            let answer = decider.allows(sent);
            found.broken = answer.err().map(|why| format!("an answer from {decider}, which {why}"));
            answer != Ok(true)
        });
        let fallback = (!covered).then(|| self.default.unwrap_or(Decision::Allow));
        Assessment { findings, fallback, rewritten, changes, labels }
    }

    fn findings(&self, evaluation: &Evaluation) -> Vec<Match<'_>> {
        let found =
            self.rules_at(self.call_index.about_call(evaluation.request)).filter_map(|rule| {
                let truth =
                    Truth::all(rule.when.iter().map(|condition| condition.holds(evaluation)));
                (truth != Truth::No).then(|| {
                    let service_reason =
                        rule.when.iter().find_map(|condition| match &condition.check {
                            Check::Action(action) => {
                                action.service_reason(evaluation.findings()?, &self.lists)
                            }
                            _ => None,
                        });
                    Match { rule, truth, broken: None, service_reason, charge: None }
                })
            });
        found.collect()
    }
}

/// The call after every rewrite, if any of them changed it.
fn rewrite(call: &Call, findings: &mut [Match], changes: &mut Vec<String>) -> Option<Call> {
    let mut rewritten: Option<Call> = None;
    for found in findings {
        for rewrite in &found.rule.rewrites {
            let text = rewritten.as_ref().unwrap_or(call).text();
            match rewrite.apply(text).and_then(|edited| edited.map(reread).transpose()) {
                Ok(None) => {}
                Ok(edited) => {
                    rewritten = edited;
                    changes.push(format!("Rule `{}` requires {rewrite}.", found.rule.id));
                }
                Err(why) => found.broken = Some(format!("{rewrite}, but {why}")),
            }
        }
    }
    rewritten
}

fn reread(frame: String) -> std::result::Result<Call, &'static str> {
    match (frame.len() <= MAX_CLIENT_FRAME, ClientMessage::read(frame.into())) {
        (true, Ok(ClientMessage::Call(call))) => Ok(call),
        _ => Err("the call would become too large"),
    }
}

impl Assessment<'_> {
    /// For the retry of a call that has spent already.
    pub fn waive_budgets(&mut self) {
        self.findings.retain(|found| found.rule.budget.is_none());
    }

    /// If not, what the caller has read makes no difference.
    pub fn depends_on_taint(&self) -> bool {
        let mut conditions = self.findings.iter().flat_map(|found| &found.rule.when);
        conditions.any(|condition| condition.must_have_read().is_some())
    }

    /// `read` is what the caller has read, and `spent` says how much of a budget is gone already.
    pub fn conclude(
        self,
        read: &Labels,
        mut spent: impl FnMut(&Charge) -> Result<Amount>,
    ) -> Result<Ruling> {
        let mut ruling = Ruling::plain(Decision::Allow, "No rule restricts it.");
        ruling.labels = self.labels;
        for found in self.findings {
            let mut needs = found.rule.when.iter().filter_map(Condition::must_have_read);
            if needs.any(|needed| !needed.is_subset(read)) {
                continue;
            }
            if let Some(charge) = &found.charge {
                ruling.charges.push(charge.clone());
                if charge.fits(spent(charge)?) {
                    continue;
                }
            }
            let (rule, (decision, reason)) = (found.rule, found.verdict());
            if decision == Decision::RequireApproval {
                ruling.demand(ApprovalRequirement {
                    pools: rule.approvers.clone(),
                    expires: rule.expires,
                });
            }
            if decision > ruling.decision || ruling.rule.is_none() {
                ruling = Ruling { decision, reason, rule: Some(rule.id.clone()), ..ruling };
            }
        }
        if self.fallback == Some(Decision::RequireApproval) {
            ruling.demand(ApprovalRequirement {
                pools: vec![DEFAULT_POOL.into()],
                expires: DEFAULT_EXPIRY,
            });
        }
        if let Some(decision) = self.fallback.filter(|&default| default > ruling.decision) {
            let reason = match decision {
                Decision::Deny => "No rule allows it. Use another tool, or ask the user.",
                _ => "No rule allows it, so it needs approval.",
            };
            ruling = Ruling { decision, reason: reason.into(), rule: None, ..ruling };
        }
        if ruling.decision == Decision::Deny {
            return Ok(Ruling {
                rule: ruling.rule,
                labels: ruling.labels,
                ..Ruling::plain(Decision::Deny, ruling.reason)
            });
        }
        let rewritten = self.rewritten.map(|call| call.into_parts().1);
        Ok(Ruling { rewritten, changes: self.changes, ..ruling })
    }
}

impl Ruling {
    /// One that no rule gave.
    pub fn plain(decision: Decision, reason: impl Into<String>) -> Self {
        Self {
            decision,
            rule: None,
            reason: reason.into(),
            rewritten: None,
            changes: Vec::new(),
            demands: Vec::new(),
            charges: Vec::new(),
            labels: Labels::new(),
        }
    }

    fn demand(&mut self, demand: ApprovalRequirement) {
        match self.demands.iter_mut().find(|known| known.pools == demand.pools) {
            Some(known) => known.expires = known.expires.min(demand.expires),
            None => self.demands.push(demand),
        }
    }
}

impl Match<'_> {
    fn verdict(&self) -> (Decision, String) {
        let Rule { id, decision, approvers, budget, decider, .. } = self.rule;
        let beyond = match (budget, decider) {
            (Some(budget), _) => format!(" beyond {budget}"),
            (_, Some(decider)) => format!(", since {decider} does not allow it"),
            _ => String::new(),
        };
        let (decision, mut reason) = match (&self.broken, *decision) {
            (Some(why), _) => (Decision::Deny, format!("Rule `{id}` requires {why}.")),
            (None, Decision::Deny) => (Decision::Deny, format!("Rule `{id}` forbids it{beyond}.")),
            (None, Decision::RequireApproval) => {
                let from = approvers.join(" or ");
                (*decision, format!("Rule `{id}` requires approval from {from}{beyond}."))
            }
            (None, allowed) => (allowed, format!("Rule `{id}` allows it.")),
        };
        let uncountable = self.charge.as_ref().is_some_and(|charge| charge.amount.is_none());
        if !decision.allows() && (self.truth == Truth::Unclear || uncountable) {
            reason += " The rule applies because a value that it checks is missing, ambiguous, of the wrong type or only partly acceptable.";
        }
        for advice in self.service_reason.into_iter().chain(self.rule.reason.as_deref()) {
            reason = format!("{reason} {advice}");
        }
        (decision, reason)
    }
}
