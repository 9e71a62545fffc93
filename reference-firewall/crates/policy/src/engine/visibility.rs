//! What a policy says of a tool, prompt or resource before anybody calls it, for filtering lists.

use firewall_base::decision::Decision;
use firewall_protocol::call_context::CallContext;
use firewall_protocol::caller::Caller;

use super::Policy;
use crate::request::Offer;
use crate::rule::Rule;
use crate::truth::Truth;

impl Policy {
    /// False only if every call of it is denied, whatever its arguments and the caller's history.
    pub fn may_allow(&self, offer: Offer) -> bool {
        let mut covered = self.default != Some(Decision::Deny);
        for rule in self.rules_about(offer).filter(|rule| !rule.only_restricts()) {
            let truths: Vec<_> =
                rule.when.iter().map(|one| one.evaluate_for_offer(offer)).collect();
            if rule.decision != Decision::Deny {
                covered |= truths.iter().flatten().all(|&truth| truth == Truth::Yes);
            } else if truths.iter().all(|truth| truth.is_some_and(|truth| truth != Truth::No)) {
                return false;
            }
        }
        covered
    }

    /// Whether any rule keeps credentials out of this caller's calls to this server.
    pub fn forbids_credentials(&self, caller: &Caller, call_context: &CallContext) -> bool {
        let concerns_them = |rule: &Rule| {
            rule.when.iter().all(|one| one.holds_for(caller, call_context) != Some(Truth::No))
        };
        self.rules.iter().filter(|rule| concerns_them(rule)).any(|rule| {
            let restricts = !rule.decision.allows();
            rule.when.iter().any(|one| one.wants_credential() == Some(restricts))
        })
    }

    pub(crate) fn rules_about(&self, offer: Offer) -> impl Iterator<Item = &Rule> {
        let all = offer.is_template.then(|| self.rules.iter());
        let named = (!offer.is_template).then(|| self.rules_at(self.index.about(offer)));
        all.into_iter().flatten().chain(named.into_iter().flatten())
    }
}
