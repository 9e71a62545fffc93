//! The rules that are sure to stop a call, at the latest once its caller has read certain things.

use firewall_base::decision::Decision;

use crate::condition::{Check, Condition, Truth};
use crate::flows::{Label, Labels};
use crate::reach::Offer;
use crate::{Policy, Rule};

/// It denies calls, or holds them for approval.
pub struct Gate<'p> {
    /// `None` for the policy's default.
    pub rule: Option<&'p str>,
    /// It is shut once the caller has read all of these.
    pub after: Labels,
}

impl Policy {
    /// The gates that every call of this offer meets, whatever its arguments, if the call is a
    /// matter of `label`.
    pub fn gates(&self, offer: Offer, label: Label) -> Vec<Gate<'_>> {
        let is_labelled = self.flows.labels_of_offer(offer).contains(&label);
        let always_holds = |condition: &Condition| match &condition.check {
            Check::HasRead(_) => true,
            // The calls that lack the label are not the ones in question.
            Check::Label(labels) if is_labelled && labels.iter().any(|it| it.0 == label) => true,
            _ => condition.foresee(offer).is_some_and(|truth| truth != Truth::No),
        };
        let stops = |rule: &&Rule| !rule.decision.allows() && rule.meter.is_none();
        let covering = self.rules_about(offer).filter(stops);
        let mut gates: Vec<Gate> = covering
            .filter(|rule| rule.when.iter().all(always_holds))
            .map(|rule| Gate {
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
            let mut truths = rule.when.iter().filter_map(|condition| condition.foresee(offer));
            rule.decision.allows()
                && !rule.depends_on_history()
                && truths.all(|it| it == Truth::Yes)
        };
        if self.default == Some(Decision::RequireApproval)
            && !self.rules_about(offer).any(may_grant)
        {
            gates.push(Gate { rule: None, after: Labels::new() });
        }
        gates
    }
}
