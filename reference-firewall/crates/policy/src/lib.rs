//! The policy engine: from a request, and what its caller has spent and read, to a ruling.
//!
//! It keeps no state. Its only I/O is following links in the paths that a rule tests. What a command
//! would do, it asks of an [`Analyser`].

#![forbid(unsafe_code)]

mod assessment;
mod condition;
mod constraint;
mod deeds;
pub mod examples;
pub mod explanation;
pub mod flows;
pub mod gates;
mod index;
mod lint;
mod load;
pub mod meter;
mod names;
mod operator;
pub mod reach;
mod reads;
mod resource;
mod rewrite;
mod selector;
pub mod terms;
#[cfg(test)]
mod tests;
mod uri;

use std::time::Duration;

use firewall_base::decision::Decision;
use firewall_protocol::analysis::Analyser;
use firewall_protocol::analysis::places::CodingLists;
use firewall_protocol::call_context::CallContext;
use firewall_protocol::caller::Caller;
use firewall_wire::message::Call;
use firewall_wire::yaml::Place;

pub use self::assessment::{Assessment, Demand, Ruling};
use self::condition::Condition;
use self::constraint::Constraint;
use self::examples::Example;
use self::flows::Flows;
use self::index::Index;
use self::meter::Meter;
use self::reach::Offer;
use self::rewrite::Rewrite;
use self::terms::ServerTerms;

/// The built-in policy for coding agents.
pub const CODING_PROFILE: &str = include_str!("coding.yaml");
/// Who approves when the policy names nobody.
const DEFAULT_POOL: &str = "default";
const DEFAULT_EXPIRY: Duration = Duration::from_secs(15 * 60);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Enforce,
    /// Decisions are recorded, and every readable call goes ahead unchanged.
    Shadow,
}

/// All that a rule can look at.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub caller: &'a Caller,
    pub setting: &'a CallContext,
    pub call: &'a Call,
    pub analyser: &'a dyn Analyser,
}

pub struct Policy {
    /// Sorted by id, so that even the choice between equally strict rules ignores file order.
    rules: Vec<Rule>,
    index: Index,
    default: Option<Decision>,
    mode: Mode,
    flows: Flows,
    lists: CodingLists,
    terms: ServerTerms,
    revoked_approvers: Vec<String>,
    retention: Option<Duration>,
    examples: Vec<Example>,
    sha256: String,
}

struct Rule {
    id: String,
    place: Place,
    /// Whether `place` is in the built-in profile, which the file extends.
    is_inherited: bool,
    when: Vec<Condition>,
    /// With one, the rule applies only to a call that would exceed it.
    meter: Option<Meter>,
    decision: Decision,
    rewrites: Vec<Rewrite>,
    constraints: Vec<Constraint>,
    approvers: Vec<String>,
    expires: Duration,
    reason: Option<String>,
}

impl Policy {
    /// Identifies this version of the policy in audit records.
    pub fn sha256(&self) -> &str {
        &self.sha256
    }

    pub fn rule_count(&self) -> usize {
        self.rules.len()
    }

    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// How long records stay in the store before they are archived.
    pub fn retention(&self) -> Option<Duration> {
        self.retention
    }

    /// The `coding` section.
    pub fn lists(&self) -> &CodingLists {
        &self.lists
    }

    pub fn flows(&self) -> &Flows {
        &self.flows
    }

    pub fn has_rule(&self, id: &str) -> bool {
        self.rules.iter().any(|rule| rule.id == id)
    }

    pub fn has_meter(&self, id: &str) -> bool {
        self.rules.iter().any(|rule| rule.id == id && rule.meter.is_some())
    }

    pub fn has_revoked(&self, approver: &str) -> bool {
        self.revoked_approvers.iter().any(|name| name.eq_ignore_ascii_case(approver))
    }

    /// Whether assessing this reads no disk and runs no CEL, and so takes a time that its size bounds.
    pub fn is_quick(&self, request: Request) -> bool {
        let is_quick = |rule: &Rule| {
            rule.constraints.is_empty() && !rule.when.iter().any(Condition::reads_the_disk)
        };
        !request.setting.is_hook
            && !self.flows.read_the_disk()
            && self.rules_about(request.offer()).all(is_quick)
    }

    fn rules_at(&self, positions: Vec<usize>) -> impl Iterator<Item = &Rule> {
        positions.into_iter().filter_map(|position| self.rules.get(position))
    }
}

impl<'a> Request<'a> {
    fn offer(self) -> Offer<'a> {
        let Self { caller, setting, call, .. } = self;
        Offer { caller, setting, kind: call.kind(), name: call.name(), is_template: false }
    }
}
