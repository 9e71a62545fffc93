//! One rule of a policy, and how it is read.

pub mod index;

use std::time::Duration;

use firewall_base::decision::Decision;
use firewall_base::error::Result;
use firewall_wire::yaml::{Fields, Node, Position};

use crate::budget::Budget;
use crate::condition::Condition;
use crate::condition::flows::Flows;
use crate::constraint::Constraint;
use crate::decider::Decider;
use crate::rewrite::Rewrite;
use crate::values::{decision, name, owned, pairs};

pub const RULE_KEYS: &[&str] = &[
    "id",
    "when",
    "budget",
    "rate",
    "unless_allowed_by",
    "decision",
    "rewrite",
    "constraints",
    "approvers",
    "expires",
    "reason",
];
const LONGEST_EXPIRY: Duration = Duration::from_secs(7 * 86_400);
/// Who approves when the policy names nobody.
pub const DEFAULT_POOL: &str = "default";
pub const DEFAULT_EXPIRY: Duration = Duration::from_secs(15 * 60);

pub struct Rule {
    pub id: String,
    pub position: Position,
    /// Whether `position` is in the built-in profile, which the file extends.
    pub is_inherited: bool,
    pub when: Vec<Condition>,
    /// With one, the rule applies only to a call that would exceed it.
    pub budget: Option<Budget>,
    /// With one, the rule applies only to a call that it does not allow.
    pub decider: Option<Decider>,
    pub decision: Decision,
    pub rewrites: Vec<Rewrite>,
    pub constraints: Vec<Constraint>,
    pub approvers: Vec<String>,
    pub expires: Duration,
    pub reason: Option<String>,
}

impl Rule {
    /// Whether it depends on what a caller has read or spent, or on a decider. Such a rule never
    /// grants, so that none of those widens what a caller may do.
    pub fn only_restricts(&self) -> bool {
        self.budget.is_some()
            || self.decider.is_some()
            || self.when.iter().any(|one| one.must_have_read().is_some())
    }
}

pub fn load(node: &Node, flows: &Flows) -> Result<Rule> {
    let fields = node.fields(RULE_KEYS)?;
    let when = Condition::load_all(fields.require("when")?, Some(flows))?;
    let approvers = fields.read("approvers", |pools| pools.each(|node| name("pool", node)))?;
    let rule = Rule {
        id: owned(fields.require("id")?)?,
        position: node.position,
        is_inherited: false,
        when,
        budget: Budget::load(&fields)?,
        decider: fields.read("unless_allowed_by", Decider::load)?,
        decision: decision(fields.require("decision")?)?,
        rewrites: fields.read("rewrite", |node| pairs(node, Rewrite::load))?.unwrap_or_default(),
        constraints: fields.list("constraints", Constraint::load)?,
        approvers: approvers.unwrap_or_else(|| vec![DEFAULT_POOL.into()]),
        expires: fields
            .read("expires", |node| node.duration(LONGEST_EXPIRY))?
            .unwrap_or(DEFAULT_EXPIRY),
        reason: fields.read("reason", owned)?,
    };
    check_parts_fit(&rule, &fields)?;
    Ok(rule)
}

fn check_parts_fit(rule: &Rule, fields: &Fields) -> Result<()> {
    let reject = |keys: &[&str], cause: &str, hint: &str| {
        let given = keys.iter().find_map(|key| fields.get(key));
        given.map_or(Ok(()), |node| Err(node.error(cause).hint(hint)))
    };
    let (narrowing, approval) = (["constraints", "rewrite"], ["approvers", "expires"]);
    let narrows = !(rule.constraints.is_empty() && rule.rewrites.is_empty());
    if rule.decider.is_some() {
        let cause =
            "a rule with `unless_allowed_by` applies only to the calls that are not allowed";
        reject(
            &["constraints", "rewrite", "budget", "rate"],
            cause,
            "put this in a rule of its own",
        )?;
        if rule.decision.allows() {
            reject(&["decision"], cause, "use `DENY` or `REQUIRE_APPROVAL`")?;
        }
    }
    if rule.budget.is_some() {
        let cause = "a rule with a budget or rate applies only to the calls beyond it";
        reject(&narrowing, cause, "put this in a rule of its own")?;
        if rule.decision.allows() {
            reject(&["decision"], cause, "use `DENY` or `REQUIRE_APPROVAL`")?;
        }
    }
    if rule.when.iter().any(|condition| condition.must_have_read().is_some()) {
        let hint = "use `DENY`, `REQUIRE_APPROVAL` or `constraints`";
        reject(&["rewrite"], "a rule with `has_read` cannot rewrite", hint)?;
        if rule.decision == Decision::Allow && !narrows {
            reject(&["decision"], "what a caller has read never grants it anything", hint)?;
        }
    }
    if rule.decision != Decision::RequireApproval {
        let cause = "this rule would never ask for approval";
        reject(&approval, cause, "use `decision: REQUIRE_APPROVAL`")?;
    }
    match rule.decision {
        Decision::Allow => reject(
            &["rewrite"],
            "an `ALLOW` rule sends a call unchanged",
            "use `ALLOW_WITH_CONSTRAINTS`",
        ),
        Decision::AllowWithConstraints if !narrows => reject(
            &["decision"],
            "this rule has no constraints",
            "add `constraints` or `rewrite`, or use `ALLOW`",
        ),
        Decision::RequireApproval if rule.approvers.is_empty() => {
            reject(&approval, "nobody could approve these calls", "name a pool, or use `DENY`")
        }
        Decision::Deny if narrows => reject(
            &narrowing,
            "a `DENY` rule denies whatever its constraints say",
            "use `ALLOW_WITH_CONSTRAINTS` to deny only the calls that break them",
        ),
        _ => Ok(()),
    }
}
