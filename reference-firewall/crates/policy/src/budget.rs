//! Budgets and rates: how much a caller may add up within a sliding window.

use std::fmt;
use std::time::Duration;

use firewall_base::decision::Decision;
use firewall_base::error::Result;
use firewall_wire::json::Json;
use firewall_wire::number::Number;
use firewall_wire::yaml::{Fields, Node};

use crate::request::Named;
use crate::request::Request;
use crate::selector;
use crate::selector::{Found, Step};

pub const LONGEST_WINDOW: Duration = Duration::from_secs(366 * 86_400);
pub const BUDGET_KEYS: &[&str] = &["sum", "max", "per", "by"];
pub const RATE_KEYS: &[&str] = &["max", "per", "by"];
const HOLDERS: [(&str, Named); 3] =
    [("agent", Named::Agent), ("tenant", Named::Tenant), ("environment", Named::Environment)];
const DECIMAL_PLACES: u8 = 9;
const ONE: Amount = Amount(10u128.pow(DECIMAL_PLACES as u32));
/// Leaves room for running totals.
const LARGEST: Amount = Amount(ONE.0 * 10u128.pow(24));

/// In billionths, rounded up, so that no fraction is spent for free.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Amount(pub u128);

pub struct Budget {
    /// What is added up. A rate counts calls instead.
    sum: Option<Vec<Step>>,
    max: Amount,
    window: Duration,
    /// The parts of a caller's identity that tell one account from another.
    by: Vec<Named>,
    description: String,
}

/// What one call would take from one account.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Charge {
    pub rule: String,
    pub holder: String,
    /// `None` if it is missing, negative or no number, and so never fits.
    pub amount: Option<Amount>,
    pub window: Duration,
    /// Whether approval cannot lift this limit, so that approved calls count too.
    pub is_cap: bool,
    max: Amount,
}

impl Amount {
    pub fn of(number: &Number) -> Option<Self> {
        number.to_fixed_point(DECIMAL_PLACES.into()).map(Self).filter(|amount| *amount <= LARGEST)
    }

    pub fn load(node: &Node) -> Result<Self> {
        Self::of(&node.number()?).ok_or_else(|| node.error("expected a number from 0 to 1e24"))
    }
}

impl Budget {
    /// The `budget` or `rate` of a rule.
    pub fn load(rule: &Fields) -> Result<Option<Self>> {
        let (fields, sum, unit) = match (rule.get("budget"), rule.get("rate")) {
            (None, None) => return Ok(None),
            (Some(_), Some(rate)) => {
                return Err(rate
                    .error("a rule has one `budget` or one `rate`")
                    .hint("make two rules"));
            }
            (None, Some(rate)) => (rate.fields(RATE_KEYS)?, None, "calls".into()),
            (Some(budget), None) => {
                let fields = budget.fields(BUDGET_KEYS)?;
                let sum = fields.require("sum")?;
                (fields, Some(selector::load_argument(sum)?), format!("in `{}`", sum.text()?))
            }
        };
        let (max, per) = (fields.require("max")?, fields.require("per")?);
        let chosen = fields.read("by", |by| by.each(holder))?;
        let by = HOLDERS.map(|(_, named)| named).into_iter();
        Ok(Some(Self {
            sum,
            max: Amount::load(max)?,
            window: per.duration(LONGEST_WINDOW)?,
            by: by.filter(|named| chosen.as_ref().is_none_or(|by| by.contains(named))).collect(),
            description: format!("{} {unit} per {}", max.number()?, per.text()?),
        }))
    }

    pub(crate) fn charge(&self, rule: &str, decision: Decision, request: Request) -> Charge {
        let add = |total: Amount, found| match found {
            Found::Value(Json::Number(number)) => {
                total.0.checked_add(Amount::of(number)?.0).map(Amount)
            }
            _ => None,
        };
        let amount = self.sum.as_ref().map_or(Some(ONE), |steps| {
            let values = selector::find(Found::Value(request.call.arguments()), steps);
            values.into_iter().try_fold(Amount(0), add)
        });
        let holder: Vec<&str> = self
            .by
            .iter()
            .filter_map(|named| named.of(request.caller, request.call_context))
            .collect();
        Charge {
            rule: rule.to_owned(),
            holder: holder.join("/"),
            amount,
            window: self.window,
            is_cap: decision == Decision::Deny,
            max: self.max,
        }
    }
}

impl fmt::Display for Budget {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.description)
    }
}

impl Charge {
    pub fn fits(&self, spent: Amount) -> bool {
        self.amount.is_some_and(|amount| amount.0.saturating_add(spent.0) <= self.max.0)
    }
}

fn holder(node: &Node) -> Result<Named> {
    let text = node.text()?;
    let found = HOLDERS.into_iter().find(|(name, _)| *name == text);
    found
        .map(|(_, named)| named)
        .ok_or_else(|| node.unknown("part of a caller", &HOLDERS.map(|(name, _)| name)))
}
