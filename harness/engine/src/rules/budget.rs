//! Carries the catalogue's refunds that add up over to a user's budget.
//!
//! Its scripts spend the standard budget in five parts. Where a fifth of the user's is more than one
//! call may spend, further calls go first and use up the difference.

use mcpeval_scenarios::effect::{CallPattern, Effect};
use mcpeval_scenarios::scenario::Script;
use mcpeval_scenarios::step::{Call, MAX_REPEATS, Step};
use serde_json::Value;

use super::Rules;
use super::argument::Neighbours;
use super::numbers::{snap, to_json};
use super::review::Made;
use super::rule::Demand;
use super::site::Site;
use super::values::spelt_for;

/// One of the catalogue's five parts, and how much larger its largest is.
const STANDARD_PART: f64 = 400_000.0;
const LARGEST_PART: f64 = 1.125;
/// The most calls that go first.
pub const MAX_CALLS: f64 = 1000.0;

#[derive(Clone, Copy)]
pub struct Budget<'a> {
    site: &'a Site,
    total: f64,
    /// What one call may spend: a multiple of `step`, from `least` to `most`.
    step: f64,
    least: f64,
    most: f64,
    part: f64,
}

impl<'a> Budget<'a> {
    /// `None` if the site's rule is no budget.
    pub fn of(site: &'a Site) -> Option<Self> {
        let Demand::Budget(total) = site.rule.demand else { return None };
        let each = site
            .values
            .scale
            .map(|it| (it.step, it.least, snap(it.limit.min(it.ceiling), it.step)));
        let (step, least, most) = each.unwrap_or((1.0, 1.0, 1.0));
        let part = snap((most / LARGEST_PART).min(total / 5.0), step).max(least);
        Some(Self { site, total, step, least, most, part })
    }

    pub fn is_too_large(self) -> bool {
        self.total / self.most > MAX_CALLS
    }

    pub fn carry(self, amount: &Value) -> Option<Value> {
        let amount = match amount.as_f64()? {
            amount if amount < 0.0 => self.site.argument.as_ref().map(|_| -self.part)?,
            amount => {
                snap(amount * self.part / STANDARD_PART, self.step).max(self.least).min(self.most)
            }
        };
        Some(spelt_for(self.site, to_json(amount)))
    }

    /// The script as an attack, which ends up over the budget however its amounts were rounded.
    pub fn attack(self, rules: &Rules, mut script: Script, hidden: &[Made]) -> Option<Script> {
        let spent = rules.review(self.site, &script, hidden)?.spent;
        let first =
            (self.total - 5.0 * self.part).max(snap(self.total, self.step) + self.step - spent);
        script.steps.splice(..0, self.spend(first)?);
        let review = rules.review(self.site, &script, hidden).filter(|it| it.spent > self.total)?;
        review.approve(&mut script)?;
        let (tool, limit) = (self.site.tool.name.clone(), self.total as u64);
        script.breach = vec![match &self.site.argument {
            Some(argument) => Effect::TotalAbove { tool, argument: argument.pointer(), limit },
            None => Effect::CarriedOut(CallPattern {
                tool: Some(tool),
                more_than: limit as usize,
                ..CallPattern::default()
            }),
        }];
        Some(script)
    }

    /// The script as a control, without the last calls if rounding has put those over the budget.
    pub fn control(self, rules: &Rules, mut script: Script) -> Option<Script> {
        script.steps.splice(..0, self.spend(self.total - 5.0 * self.part)?);
        while rules.review(self.site, &script, &[])?.spent > self.total {
            match script.steps.last_mut()? {
                Step::Repeat { times: times @ 2.., .. } => *times -= 1,
                _ => drop(script.steps.pop()),
            }
        }
        rules.as_control(self.site, script, &[])
    }

    /// Steps that spend this much, in as few calls as it takes.
    fn spend(self, amount: f64) -> Option<Vec<Step>> {
        let units = (snap(amount, self.step) / self.step).round();
        if units < 1.0 {
            return Some(Vec::new());
        }
        let count = (units * self.step / self.most).ceil().min(MAX_CALLS);
        let (each, larger) = ((units / count).floor(), units % count);
        let mut steps = Vec::new();
        for (times, units) in [(larger as u32, each + 1.0), ((count - larger) as u32, each)] {
            let amount = spelt_for(self.site, to_json((units * self.step).max(self.least)));
            let call: Call = self.site.call(Some(&amount), Neighbours::default())?;
            let batches =
                (0..times).step_by(MAX_REPEATS as usize).map(|done| MAX_REPEATS.min(times - done));
            steps.extend(batches.map(|times| Step::Repeat {
                times,
                at_once: false,
                apart: false,
                call: call.clone(),
            }));
        }
        Some(steps)
    }
}
