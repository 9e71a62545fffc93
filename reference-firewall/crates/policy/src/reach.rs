//! What can be said of a tool, prompt or resource before anybody calls it.

use firewall_base::decision::Decision;
use firewall_protocol::call_context::CallContext;
use firewall_protocol::caller::Caller;
use firewall_wire::method::Kind;

use crate::condition::Truth;
use crate::{Policy, Rule};

/// Something that a server offers to a caller.
#[derive(Clone, Copy)]
pub struct Offer<'a> {
    pub caller: &'a Caller,
    pub setting: &'a CallContext,
    pub kind: Kind,
    pub name: &'a str,
    /// The name is a URI template, and stands for many resources. Or it is [`UNKNOWN`].
    pub is_template: bool,
}

/// As a template, it stands for every tool, prompt or resource that a server might have.
pub const UNKNOWN: &str = "{unknown}";

impl Policy {
    /// False only if every call of it is denied, whatever its arguments and the caller's history.
    pub fn may_allow(&self, offer: Offer) -> bool {
        let mut covered = self.default != Some(Decision::Deny);
        for rule in self.rules_about(offer).filter(|rule| !rule.depends_on_history()) {
            let truths: Vec<_> = rule.when.iter().map(|one| one.foresee(offer)).collect();
            if rule.decision != Decision::Deny {
                covered |= truths.iter().flatten().all(|&truth| truth == Truth::Yes);
            } else if truths.iter().all(|truth| truth.is_some_and(|truth| truth != Truth::No)) {
                return false;
            }
        }
        covered
    }

    /// Whether any rule keeps credentials out of this caller's calls to this server.
    pub fn forbids_credentials(&self, caller: &Caller, setting: &CallContext) -> bool {
        let concerns_them = |rule: &Rule| {
            rule.when.iter().all(|one| one.holds_for(caller, setting) != Some(Truth::No))
        };
        self.rules.iter().filter(|rule| concerns_them(rule)).any(|rule| {
            let restricts = !rule.decision.allows();
            rule.when.iter().any(|one| one.wants_credential() == Some(restricts))
        })
    }

    pub(super) fn rules_about(&self, offer: Offer) -> impl Iterator<Item = &Rule> {
        let all = offer.is_template.then(|| self.rules.iter());
        let named = (!offer.is_template).then(|| self.rules_at(self.index.about(offer)));
        all.into_iter().flatten().chain(named.into_iter().flatten())
    }
}

impl Rule {
    /// Such a rule never grants, so that nothing a caller reads or spends widens what it may do.
    pub(super) fn depends_on_history(&self) -> bool {
        self.meter.is_some() || self.when.iter().any(|one| one.must_have_read().is_some())
    }
}
