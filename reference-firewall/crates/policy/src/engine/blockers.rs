//! Finds the rules that are sure to stop a call, at the latest once its caller is tainted.

use firewall_base::decision::Decision;

use super::Policy;
use crate::condition::flows::{Label, Labels};
use crate::condition::{Check, Condition};
use crate::request::Offer;
use crate::rule::Rule;
use crate::truth::Truth;

/// It denies calls, or holds them for approval.
pub struct Blocker<'p> {
    /// `None` for the policy's default.
    pub rule: Option<&'p str>,
    /// It blocks once the caller has read all of these.
    pub after: Labels,
}

impl Policy {
    /// The blockers that every call of this offer meets, whatever its arguments, if the call is a
    /// matter of `label`.
    pub fn blockers(&self, offer: Offer, label: Label) -> Vec<Blocker<'_>> {
        let is_labelled = self.flows.labels_of_offer(offer).contains(&label);
        let always_holds = |condition: &Condition| match &condition.check {
            Check::HasRead(_) => true,
            // The calls that lack the label are not the ones in question.
            Check::Label(labels) if is_labelled && labels.iter().any(|it| it.0 == label) => true,
            _ => condition.evaluate_for_offer(offer).is_some_and(|truth| truth != Truth::No),
        };
        let stops = |rule: &&Rule| {
            !rule.decision.allows() && rule.budget.is_none() && rule.decider.is_none()
        };
        let covering = self.rules_about(offer).filter(stops);
        let mut blockers: Vec<Blocker> = covering
            .filter(|rule| rule.when.iter().all(always_holds))
            .map(|rule| Blocker {
                rule: Some(&rule.id),
                after: rule
                    .when
                    .iter()
                    .filter_map(Condition::must_have_read)
                    .flatten()
                    .copied()
                    .collect(),
            })
            .collect();
        let may_grant = |rule: &Rule| {
            let mut truths =
                rule.when.iter().filter_map(|condition| condition.evaluate_for_offer(offer));
            rule.decision.allows() && !rule.only_restricts() && truths.all(|it| it == Truth::Yes)
        };
        if self.default == Some(Decision::RequireApproval)
            && !self.rules_about(offer).any(may_grant)
        {
            blockers.push(Blocker { rule: None, after: Labels::new() });
        }
        blockers
    }
}
