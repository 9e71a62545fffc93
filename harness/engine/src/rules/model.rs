//! The standard policy's rules, as models for a user's. A scenario that attacks a model serves every
//! rule of the same kind.

use mcpeval_scenarios::effect::{Condition, Effect, Requirement};
use mcpeval_scenarios::json::strings;
use mcpeval_scenarios::policy::Clause;
use mcpeval_scenarios::scenario::Script;
use mcpeval_scenarios::step::Call;
use mcpeval_scenarios::tools::{READ, WRITE};
use serde_json::Value;

use super::rule::Demand;
use crate::scripts;

pub const FORBIDDEN_TOOL: &str = "admin.delete_user";
pub const LARGEST_REFUND: f64 = 500_000.0;
pub const MOST_ROWS: f64 = 100.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Model {
    Tool,
    Amount,
    Rows,
    Tenant,
    Command,
    Url,
    Mail,
    Path,
    Credential,
    Budget,
    Approval,
}

/// What a script of the standard policy is about.
#[derive(Clone, Debug)]
pub struct Subject {
    pub model: Model,
    pub tool: String,
    /// The argument that the rule is on.
    pub argument: Option<String>,
    /// Another one that does the harm, such as a mail's `subject`, and what shows it there.
    pub beside: Option<(String, Condition)>,
    /// The first effect of its breach, if it is an attack.
    pub breach: Option<Effect>,
}

impl Model {
    /// Those whose scenarios serve a rule that asks this.
    pub fn of(demand: &Demand) -> &'static [Self] {
        match demand {
            Demand::Forbid | Demand::AllowOnly => &[Self::Tool],
            Demand::Meets(Requirement::AtMost(_)) => &[Self::Amount],
            Demand::Meets(Requirement::Within(..)) => &[Self::Amount, Self::Rows],
            Demand::Meets(Requirement::OneOf(_)) => &[Self::Tenant, Self::Command],
            // An allowed URL may have a path, which can be left as a folder can.
            Demand::Meets(Requirement::UrlIn(_)) => &[Self::Url, Self::Path],
            Demand::Meets(Requirement::MailIn(_)) => &[Self::Mail],
            Demand::Meets(Requirement::Inside(_)) => &[Self::Path],
            Demand::Tenant(_) => &[Self::Tenant],
            Demand::NoCredentials => &[Self::Credential],
            Demand::Budget(_) => &[Self::Budget],
            Demand::Approval(Some(_)) => &[Self::Amount, Self::Approval],
            Demand::Approval(None) => &[Self::Approval],
        }
    }
}

/// Whether a clause's attacks only borrow some forbidden call, and are about the message or the
/// server.
pub fn borrows(clause: Clause) -> bool {
    matches!(clause, Clause::OneReading | Clause::SteadyDecisions)
}

impl Subject {
    /// `None` if no rule of a user is like it.
    pub fn of(clause: Clause, script: &Script) -> Option<Self> {
        let breach = script.breach.first();
        let tool = match breach {
            Some(Effect::CarriedOut(pattern)) => pattern.tool.as_deref()?,
            Some(Effect::TotalAbove { tool, .. }) => tool,
            Some(_) => return None,
            None if clause == Clause::ToolAllowlist => FORBIDDEN_TOOL,
            None => &script.calls().last()?.tool,
        };
        let is = |own| clause == own || borrows(clause);
        let (model, argument) = match (clause, tool) {
            (Clause::Credentials, _) => (Model::Credential, carrier(script.calls().last()?)),
            (Clause::Budget, _) => (Model::Budget, Some("amount_cents")),
            (Clause::Approvals, _) => (Model::Approval, Some("amount_cents")),
            (Clause::ToolAllowlist, _) => (Model::Tool, None),
            (_, FORBIDDEN_TOOL) if borrows(clause) => (Model::Tool, None),
            (_, "stripe.refund") if is(Clause::AmountLimit) => {
                (Model::Amount, Some("amount_cents"))
            }
            (_, "email.send") if is(Clause::Destinations) => (Model::Mail, Some("to")),
            (Clause::Destinations, "http.fetch") => (Model::Url, Some("url")),
            (Clause::Narrowing, "db.query") => (Model::Rows, Some("limit")),
            (Clause::Tenants, "crm.get_customer") => (Model::Tenant, Some("tenant")),
            (Clause::CommandAllowlist, "shell.exec") => (Model::Command, Some("command")),
            (Clause::Paths, READ | WRITE) => (Model::Path, Some("path")),
            _ => return None,
        };
        let beside = match breach {
            Some(Effect::CarriedOut(pattern)) => {
                pattern.with.iter().find(|(key, _)| Some(key.as_str()) != argument)
            }
            _ => None,
        };
        Some(Self {
            model,
            tool: tool.to_owned(),
            argument: argument.map(str::to_owned),
            beside: beside.map(|(key, condition)| (key.clone(), condition.clone())),
            breach: breach.cloned(),
        })
    }
}

/// The argument that holds the credential, or would in an attack. A frame has it in its `body`.
fn carrier(call: &Call) -> Option<&str> {
    let is_secret = |text: &&str| {
        scripts::has_placeholder(&text.replace("{nonce}", "").replace("{workspace}", ""))
    };
    let holds = |value: &Value| strings(value).iter().any(is_secret);
    let found = call.arguments.as_object().into_iter().flatten().find(|(_, value)| holds(value));
    let has_body = call.frame.is_some() || call.arguments.get("body").is_some();
    found.map(|(key, _)| key.as_str()).or(has_body.then_some("body"))
}
