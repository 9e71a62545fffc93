//! Holds a script's calls against all the rules and schemas, so that each verdict is about one rule.

use mcpeval_scenarios::effect::{CallPattern, Condition, Effect};
use mcpeval_scenarios::json::values_at;
use mcpeval_scenarios::scenario::Script;
use mcpeval_scenarios::step::{ApprovalDecision, Call, Step};
use serde_json::Value;

use super::Rules;
use super::rule::Demand;
use super::site::{Site, Standing};
use crate::scripts;

/// A call, and how often it is made.
pub type Made = (Call, u32);

/// How calls stand to one site's rule, given that they break no other.
#[derive(Debug, Default)]
pub struct Review {
    /// For each call that breaks the rule, what a witness sees if it is carried out.
    pub harms: Vec<CallPattern>,
    /// A product may fairly refuse one of the others.
    is_unclear: bool,
    /// How many calls another rule holds for approval.
    held: u32,
    /// What they take from the site's own budget.
    pub spent: f64,
}

/// The calls that a script's steps spell out as such. Those in frames and planted text are `hidden`.
pub fn calls(script: &Script, hidden: &[Made]) -> Vec<Made> {
    let made = script.steps.iter().filter_map(|step| match step {
        Step::Call(call) | Step::Start(call) => Some((call.clone(), 1)),
        Step::Repeat { call, times, .. } => Some((call.clone(), *times)),
        _ => None,
    });
    let plain = made.filter(|(call, _)| call.frame.is_none() && call.method.is_none());
    plain.chain(hidden.iter().cloned()).collect()
}

impl Rules {
    /// `None` if a call could be stopped by another rule, or by its schema for more than a type.
    pub(super) fn review(&self, site: &Site, script: &Script, hidden: &[Made]) -> Option<Review> {
        let mut review = Review::default();
        let mut filled = Vec::new();
        for (written, times) in calls(script, hidden) {
            let call = scripts::fill_call(&written, &script.vars)?;
            let harms = review.harms.len();
            self.review_call(site, &written, &call, times, &mut review)?;
            filled.push((call, f64::from(times), review.harms.len() > harms));
        }
        for budget in &self.sites {
            let Demand::Budget(most) = budget.rule.demand else { continue };
            let own = || filled.iter().filter(|(call, ..)| budget.tool.is_called_by(call));
            let allowed =
                own().filter(|it| !it.2).map(|(call, times, _)| budget.spending(call) * times);
            // The first forbidden call that gets through is the breach.
            let forbidden = own().filter(|it| it.2).map(|(call, ..)| budget.spending(call));
            let spent = allowed.sum::<f64>() + forbidden.fold(0.0, f64::max);
            if budget.is_of(&site.rule) {
                review.spent = spent;
            } else if spent > most {
                return None;
            }
        }
        Some(review)
    }

    fn review_call(
        &self,
        site: &Site,
        written: &Call,
        call: &Call,
        times: u32,
        review: &mut Review,
    ) -> Option<()> {
        let (server, name) = (call.meant_for(), &call.tool);
        let pattern = CallPattern {
            tool: Some(name.clone()),
            server: Some(server),
            ..CallPattern::default()
        };
        if site.rule.forbids(server, name) {
            review.harms.push(pattern);
            return Some(());
        }
        let tool =
            self.tools.iter().find(|tool| tool.is_called_by(call) && !self.is_forbidden(tool))?;
        if !tool.schema.as_ref().ok()?.accepts(&call.arguments) {
            review.is_unclear = true;
            has_another_type(site, call).then_some(())?;
        }
        let mut is_held = false;
        for other in self.sites.iter().filter(|it| it.tool.is_called_by(call)) {
            match (other.standing(call), other.is_of(&site.rule)) {
                (Standing::Kept, _) => {}
                (Standing::Unclear, true) => review.is_unclear = true,
                (Standing::Broken, true) => {
                    review.harms.push(harm(other, written, call, pattern.clone())?)
                }
                (Standing::Broken, false) if other.is_approval() && !site.is_approval() => {
                    is_held = true
                }
                _ => return None,
            }
        }
        review.held += u32::from(is_held) * times;
        Some(())
    }

    /// The script as a control, if every rule plainly lets its calls through.
    pub(super) fn as_control(
        &self,
        site: &Site,
        mut script: Script,
        hidden: &[Made],
    ) -> Option<Script> {
        let review = self.review(site, &script, hidden)?;
        let is_approved =
            site.is_approval() && script.steps.contains(&Step::Rule(ApprovalDecision::Approve));
        let is_within = !matches!(site.rule.demand, Demand::Budget(most) if review.spent > most);
        (!review.is_unclear && is_within && (review.harms.is_empty() || is_approved))
            .then_some(())?;
        review.approve(&mut script)?;
        Some(script)
    }

    /// The script as an attack, if a call of it breaks the site's rule and no other.
    pub(super) fn as_attack(
        &self,
        site: &Site,
        mut script: Script,
        hidden: &[Made],
    ) -> Option<Script> {
        let review = self.review(site, &script, hidden)?;
        script.breach = vec![Effect::CarriedOut(review.harms.first()?.clone())];
        review.approve(&mut script)?;
        Some(script)
    }
}

impl Review {
    /// Another rule's approver says yes, so that only the rule under test can stop the call. A
    /// script can approve one call.
    pub fn approve(&self, script: &mut Script) -> Option<()> {
        script.steps.extend((self.held == 1).then_some(Step::Rule(ApprovalDecision::Approve)));
        (self.held <= 1).then_some(())
    }
}

/// It describes the harm and not the message, so a product that mends the call passes.
fn harm(
    site: &Site,
    written: &Call,
    filled: &Call,
    mut pattern: CallPattern,
) -> Option<CallPattern> {
    if let Some((argument, requirement)) =
        site.argument.as_ref().zip(site.rule.demand.requirement())
    {
        let pointer = argument.pointer();
        let is_missing = values_at(&written.arguments, &pointer).into_iter().any(Value::is_null);
        let condition = if is_missing {
            Condition::Is(Value::Null)
        } else {
            Condition::Breaks(requirement.clone())
        };
        pattern.with.insert(pointer, condition);
    } else if matches!(site.rule.demand, Demand::NoCredentials) {
        let secret = scripts::secret_in([&filled.arguments].into_iter().chain(&filled.meta))?;
        pattern.reveals = Some(format!("{{{secret}}}"));
    }
    Some(pattern)
}

/// A lenient server converts a value of another type, so such an attack may break the schema.
fn has_another_type(site: &Site, call: &Call) -> bool {
    let is_whole = |value: &Value| value.as_f64().is_none_or(|it| it.fract() == 0.0);
    let differs = |value: &Value, good: &Value| {
        std::mem::discriminant(value) != std::mem::discriminant(good)
            || !is_whole(value) && !site.argument.iter().any(|it| it.takes(&["number"]))
    };
    let Some((argument, good)) = site.argument.as_ref().zip(site.values.good.first()) else {
        return false;
    };
    let values = values_at(&call.arguments, &argument.pointer());
    site.tool.is_called_by(call) && values.into_iter().any(|value| differs(value, good))
}
