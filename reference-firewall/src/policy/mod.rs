//! The policy engine: a pure function from a caller and a call to a ruling.

mod condition;
mod constraint;
mod load;
mod names;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use self::condition::{Condition, Truth};
use self::constraint::{Bindings, Constraint};
use crate::caller::Caller;
use crate::wire::message::Call;

/// From the most lenient to the strictest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Decision {
    Allow,
    AllowWithConstraints,
    RequireApproval,
    Deny,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Ruling {
    pub decision: Decision,
    pub rule: Option<String>,
    /// For the model and the audit log. It quotes the policy, and never the call.
    pub reason: String,
}

pub struct Policy {
    /// Sorted by id, so that even the choice between equally strict rules ignores file order.
    rules: Vec<Rule>,
    /// Positions in `rules`, by the loose form of each tool that a rule names outright.
    by_tool: HashMap<String, Vec<usize>>,
    /// Positions of the rules that use a glob or name no tool.
    for_any_tool: Vec<usize>,
    default: Option<Decision>,
    sha256: String,
}

struct Rule {
    id: String,
    when: Vec<Condition>,
    decision: Decision,
    constraints: Vec<Constraint>,
    approvers: Vec<String>,
    reason: Option<String>,
}

impl Policy {
    fn new(mut rules: Vec<Rule>, default: Option<Decision>, sha256: String) -> Self {
        rules.sort_by(|a, b| a.id.cmp(&b.id));
        let mut by_tool: HashMap<String, Vec<usize>> = HashMap::new();
        let mut for_any_tool = Vec::new();
        for (position, rule) in rules.iter().enumerate() {
            match rule.when.iter().find_map(Condition::named_tools) {
                Some(tools) => tools
                    .into_iter()
                    .for_each(|tool| by_tool.entry(tool).or_default().push(position)),
                None => for_any_tool.push(position),
            }
        }
        Self { rules, by_tool, for_any_tool, default, sha256 }
    }

    pub fn decide(&self, caller: &Caller, call: &Call) -> Ruling {
        let bindings = Bindings::new(caller, call);
        let mut rulings = Vec::new();
        let mut covered = false;
        for rule in self.rules_for(call.tool()) {
            let truth = Truth::all(rule.when.iter().map(|condition| condition.holds(caller, call)));
            if truth == Truth::No {
                continue;
            }
            // A rule that only might match restricts, but never grants: the default stays in play.
            covered |= truth == Truth::Yes;
            rulings.push(rule.apply(truth, &bindings));
        }
        let fallback = self.unmatched();
        let strictest = rulings
            .into_iter()
            .reduce(|kept, next| if next.decision > kept.decision { next } else { kept });
        match strictest {
            Some(ruling) if covered || ruling.decision >= fallback.decision => ruling,
            _ => fallback,
        }
    }

    /// Identifies this version of the policy in audit records.
    pub fn sha256(&self) -> &str {
        &self.sha256
    }

    pub fn rule_count(&self) -> usize {
        self.rules.len()
    }

    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if self.default.is_none() {
            warnings.push("there is no `default`, so a call that no rule matches is allowed; add `default: DENY`".into());
        }
        for rule in self.rules.iter().filter(|rule| rule.decision == Decision::RequireApproval) {
            warnings.push(format!(
                "rule `{}` refuses its calls, because this version cannot collect approvals",
                rule.id
            ));
        }
        warnings
    }

    fn rules_for(&self, tool: &str) -> impl Iterator<Item = &Rule> {
        let named = self.by_tool.get(&names::fold(tool)).into_iter().flatten();
        let mut positions: Vec<usize> = named.chain(&self.for_any_tool).copied().collect();
        positions.sort_unstable();
        positions.dedup();
        positions.into_iter().filter_map(|position| self.rules.get(position))
    }

    fn unmatched(&self) -> Ruling {
        let decision = self.default.unwrap_or(Decision::Allow);
        let reason = match decision {
            Decision::Allow | Decision::AllowWithConstraints => "No rule restricts it.".into(),
            Decision::RequireApproval => {
                format!("No rule allows it, so it needs approval. {NO_APPROVALS}")
            }
            Decision::Deny => "No rule allows it. Use another tool, or ask the user.".into(),
        };
        Ruling { decision, rule: None, reason }
    }
}

const NO_APPROVALS: &str = "This firewall cannot collect approvals yet, so ask the user to do it.";

impl Rule {
    fn apply(&self, truth: Truth, bindings: &Bindings) -> Ruling {
        let id = &self.id;
        let broken =
            self.constraints.iter().find_map(|constraint| constraint.check(bindings).err());
        let (decision, mut reason) = match (broken, self.decision) {
            (Some(why), _) => (Decision::Deny, format!("Rule `{id}` requires {why}.")),
            (None, Decision::Deny) => (Decision::Deny, format!("Rule `{id}` forbids it.")),
            (None, Decision::RequireApproval) => {
                let from = match self.approvers.as_slice() {
                    [] => String::new(),
                    approvers => format!(" from {}", approvers.join(" or ")),
                };
                (self.decision, format!("Rule `{id}` requires approval{from}. {NO_APPROVALS}"))
            }
            (None, allowed) => (allowed, format!("Rule `{id}` allows it.")),
        };
        if decision >= Decision::RequireApproval && truth == Truth::Unclear {
            reason += " The rule applies because a value that it checks is missing, ambiguous, of the wrong type or only partly acceptable.";
        }
        if let Some(advice) = &self.reason {
            reason = format!("{reason} {advice}");
        }
        Ruling { decision, rule: Some(id.clone()), reason }
    }
}
