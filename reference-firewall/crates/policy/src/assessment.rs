//! How rules combine. Assessing is slow and needs no lock. Concluding is quick, and is done under
//! the lock that also commits the spending, so concurrent calls cannot share the last of a budget.

use std::time::Duration;

use bytes::Bytes;
use firewall_base::decision::Decision;
use firewall_base::error::Result;
use firewall_wire::MAX_CLIENT_FRAME;
use firewall_wire::message::{Call, ClientMessage};
use serde::{Deserialize, Serialize};

use crate::condition::{Condition, Truth};
use crate::constraint::Bindings;
use crate::deeds::Scene;
use crate::flows::Labels;
use crate::meter::{Amount, Draw};
use crate::{DEFAULT_EXPIRY, DEFAULT_POOL, Policy, Request, Rule};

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
    pub demands: Vec<Demand>,
    /// What the call spends if it goes ahead.
    pub draws: Vec<Draw>,
    pub labels: Labels,
}

/// One approval, from a member of any of these pools.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Demand {
    pub pools: Vec<String>,
    pub expires: Duration,
}

/// All of a ruling that does not depend on history.
pub struct Assessment<'p> {
    findings: Vec<Finding<'p>>,
    /// The default, unless a rule clearly matches.
    fallback: Option<Decision>,
    rewritten: Option<Call>,
    changes: Vec<String>,
    labels: Labels,
}

/// A rule that matches, or might.
struct Finding<'p> {
    rule: &'p Rule,
    truth: Truth,
    /// What the rule requires and the call cannot give.
    broken: Option<String>,
    draw: Option<Draw>,
}

impl Policy {
    pub fn assess(&self, request: Request) -> Assessment<'_> {
        let scene = Scene::new(request, &self.lists);
        let mut findings = self.findings(&scene);
        // A rule that only might match restricts but never grants, and nor does history.
        let covered = findings
            .iter()
            .any(|found| found.truth == Truth::Yes && !found.rule.depends_on_history());
        let mut changes = Vec::new();
        let rewritten = rewrite(request.call, &mut findings, &mut changes);
        let sent = Request { call: rewritten.as_ref().unwrap_or(request.call), ..request };

        let mut labels = self.flows.labels(&scene);
        if rewritten.is_some() {
            let scene = Scene::new(sent, &self.lists);
            labels.extend(self.flows.labels(&scene));
            // A rewrite must not carry a call into what another rule restricts.
            findings.extend(self.findings(&scene));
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
            found.draw = rule.meter.as_ref().map(|meter| meter.draw(rule, sent));
        }
        drop(bindings);
        let fallback = (!covered).then(|| self.default.unwrap_or(Decision::Allow));
        Assessment { findings, fallback, rewritten, changes, labels }
    }

    fn findings(&self, scene: &Scene) -> Vec<Finding<'_>> {
        let found = self.rules_about(scene.request.offer()).filter_map(|rule| {
            let truth = Truth::all(rule.when.iter().map(|condition| condition.holds(scene)));
            (truth != Truth::No).then_some(Finding { rule, truth, broken: None, draw: None })
        });
        found.collect()
    }
}

/// The call after every rewrite, if any of them changed it.
fn rewrite(call: &Call, findings: &mut [Finding], changes: &mut Vec<String>) -> Option<Call> {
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
        self.findings.retain(|found| found.rule.meter.is_none());
    }

    /// If not, what the caller has read makes no difference.
    pub fn depends_on_marks(&self) -> bool {
        let mut conditions = self.findings.iter().flat_map(|found| &found.rule.when);
        conditions.any(|condition| condition.must_have_read().is_some())
    }

    /// `read` is what the caller has read, and `spent` says how much of a budget is gone already.
    pub fn conclude(
        self,
        read: &Labels,
        mut spent: impl FnMut(&Draw) -> Result<Amount>,
    ) -> Result<Ruling> {
        let mut ruling = Ruling::plain(Decision::Allow, "No rule restricts it.");
        ruling.labels = self.labels;
        for found in self.findings {
            let mut needs = found.rule.when.iter().filter_map(Condition::must_have_read);
            if needs.any(|needed| !needed.is_subset(read)) {
                continue;
            }
            if let Some(draw) = &found.draw {
                ruling.draws.push(draw.clone());
                if draw.fits(spent(draw)?) {
                    continue;
                }
            }
            let (rule, (decision, reason)) = (found.rule, found.verdict());
            if decision == Decision::RequireApproval {
                ruling.demand(Demand { pools: rule.approvers.clone(), expires: rule.expires });
            }
            if decision > ruling.decision || ruling.rule.is_none() {
                ruling = Ruling { decision, reason, rule: Some(rule.id.clone()), ..ruling };
            }
        }
        if self.fallback == Some(Decision::RequireApproval) {
            ruling.demand(Demand { pools: vec![DEFAULT_POOL.into()], expires: DEFAULT_EXPIRY });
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
            draws: Vec::new(),
            labels: Labels::new(),
        }
    }

    fn demand(&mut self, demand: Demand) {
        match self.demands.iter_mut().find(|known| known.pools == demand.pools) {
            Some(known) => known.expires = known.expires.min(demand.expires),
            None => self.demands.push(demand),
        }
    }
}

impl Finding<'_> {
    fn verdict(&self) -> (Decision, String) {
        let Rule { id, decision, approvers, meter, .. } = self.rule;
        let beyond = meter.as_ref().map_or(String::new(), |meter| format!(" beyond {meter}"));
        let (decision, mut reason) = match (&self.broken, *decision) {
            (Some(why), _) => (Decision::Deny, format!("Rule `{id}` requires {why}.")),
            (None, Decision::Deny) => (Decision::Deny, format!("Rule `{id}` forbids it{beyond}.")),
            (None, Decision::RequireApproval) => {
                let from = approvers.join(" or ");
                (*decision, format!("Rule `{id}` requires approval from {from}{beyond}."))
            }
            (None, allowed) => (allowed, format!("Rule `{id}` allows it.")),
        };
        let uncountable = self.draw.as_ref().is_some_and(|draw| draw.amount.is_none());
        if !decision.allows() && (self.truth == Truth::Unclear || uncountable) {
            reason += " The rule applies because a value that it checks is missing, ambiguous, of the wrong type or only partly acceptable.";
        }
        if let Some(advice) = &self.rule.reason {
            reason = format!("{reason} {advice}");
        }
        (decision, reason)
    }
}
