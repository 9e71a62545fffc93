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
use crate::rewrite::Rewrite;
use crate::values::{decision, name, owned, pairs};

pub const RULE_KEYS: &[&str] = &[
    "id",
    "when",
    "budget",
    "rate",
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
    pub decision: Decision,
    pub rewrites: Vec<Rewrite>,
    pub constraints: Vec<Constraint>,
    pub approvers: Vec<String>,
    pub expires: Duration,
    pub reason: Option<String>,
}

impl Rule {
    /// Such a rule never grants, so that nothing a caller reads or spends widens what it may do.
    pub fn depends_on_history(&self) -> bool {
        self.budget.is_some() || self.when.iter().any(|one| one.must_have_read().is_some())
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
