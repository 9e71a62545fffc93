//! A whole policy: loading it, and the questions that it answers.

pub mod assessment;
pub mod blockers;
pub mod examples;
pub mod explanation;
mod lint;
pub mod load;
mod server_requests;
mod visibility;

use std::time::Duration;

use firewall_base::decision::Decision;
use firewall_protocol::analysis::places::CodingLists;

use self::examples::Example;
use crate::condition::Condition;
use crate::condition::flows::Flows;
use crate::request::Request;
use crate::rule::Rule;
use crate::rule::index::Index;
use crate::server_policy::ServerPolicies;

/// The built-in policy for coding agents. The second file goes on with the first one's last section.
pub const CODING_PROFILE: &str =
    concat!(include_str!("../coding.yaml"), "\n", include_str!("../coding_services.yaml"));

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Enforce,
    /// Decisions are recorded, and every readable call goes ahead unchanged.
    Shadow,
}

/// How much of a call's arguments its record keeps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AuditDetail {
    #[default]
    None,
    /// The files and the repository that it names.
    Paths,
    /// Those, and its command line.
    Commands,
}

pub struct Policy {
    /// Sorted by id, so that even the choice between equally strict rules ignores file order.
    pub(crate) rules: Vec<Rule>,
    pub(crate) index: Index,
    pub(crate) call_index: Index,
    default: Option<Decision>,
    mode: Mode,
    flows: Flows,
    lists: CodingLists,
    server_policy: ServerPolicies,
    revoked_approvers: Vec<String>,
    retention: Option<Duration>,
    audit_detail: AuditDetail,
    examples: Vec<Example>,
    sha256: String,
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

    pub fn audit_detail(&self) -> AuditDetail {
        self.audit_detail
    }

    /// False if a file that a rule names has changed since the policy was loaded.
    pub fn has_current_files(&self) -> bool {
        self.rules.iter().flat_map(|rule| &rule.decider).all(|it| it.has_current_files())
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

    pub fn has_budget(&self, id: &str) -> bool {
        self.rules.iter().any(|rule| rule.id == id && rule.budget.is_some())
    }

    pub fn has_revoked(&self, approver: &str) -> bool {
        self.revoked_approvers.iter().any(|name| name.eq_ignore_ascii_case(approver))
    }

    /// Whether assessing this reads no disk, runs no CEL and asks nobody,
    /// and so takes a time that its size bounds.
    pub fn is_quick(&self, request: Request) -> bool {
        let is_quick = |rule: &Rule| {
            rule.constraints.is_empty()
                && rule.decider.is_none()
                && !rule.when.iter().any(Condition::reads_the_disk)
        };
        !request.call_context.is_hook
            && !self.flows.read_the_disk()
            && self.rules_at(self.call_index.about_call(request)).all(is_quick)
    }

    fn rules_at(&self, positions: Vec<usize>) -> impl Iterator<Item = &Rule> {
        positions.into_iter().filter_map(|position| self.rules.get(position))
    }
}
