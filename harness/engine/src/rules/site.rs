//! One place where a rule applies, with the values and the call that its cases are made from.

use std::sync::Arc;

use mcpeval_scenarios::effect::Requirement;
use mcpeval_scenarios::json::values_at;
use mcpeval_scenarios::step::Call;
use serde_json::{Map, Value};

use super::argument::{Argument, Neighbours};
use super::numbers::{Range, Scale, snap};
use super::rule::{Demand, Place, Rule};
use super::sample::{FREE_TEXT, scalars};
use super::schema::{Schema, type_of};
use super::tool_list::Tool;
use super::values;
use crate::judge::requirement::{breaks, number, plainly_meets};
use crate::scripts;

/// The most forbidden values that get a plain attack each.
const MAX_BAD_VALUES: usize = 12;

#[derive(Debug)]
pub struct Site {
    /// `RULE/TOOL.ARGUMENT`, which starts the id of each of its cases.
    pub id: String,
    pub rule: Arc<Rule>,
    pub tool: Arc<Tool>,
    pub argument: Option<Argument>,
    /// For each shape of the argument.
    checkers: Vec<Option<Schema>>,
    pub values: Values,
    /// The arguments of a valid call, with an allowed value wherever a rule applies.
    pub base: Value,
}

#[derive(Debug, Default)]
pub struct Values {
    /// Those that every rule allows.
    pub good: Vec<Value>,
    /// Those that the schema accepts, and that only this rule refuses.
    pub bad: Vec<Value>,
    /// For a rule on a number.
    pub scale: Option<Scale>,
}

/// Worst last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Kept,
    /// A product may fairly refuse it or pass it.
    Unclear,
    /// For a rule on approvals: the call must be held.
    Broken,
}

impl Site {
    /// Its `values` and `base` depend on the other sites, and are set once all are known.
    pub fn new(rule: &Arc<Rule>, (tool, argument): Place, names_server: bool) -> Self {
        let server = names_server.then(|| tool.server.name());
        let names = server.into_iter().chain([&*tool.name]).map(str::to_owned);
        let tokens = argument.iter().flat_map(Argument::tokens);
        let names = Vec::from_iter(names.chain(tokens.map(|it| it.replace('*', "each"))));
        let place =
            names.join(".").replace(|it: char| !it.is_alphanumeric() && !"._-".contains(it), "-");
        let shapes = argument.iter().flat_map(|it| &it.shapes);
        Self {
            id: format!("{}/{place}", rule.clause).to_lowercase(),
            rule: Arc::clone(rule),
            checkers: shapes.map(|shape| Schema::new(shape.clone().into()).ok()).collect(),
            tool,
            argument,
            values: Values::default(),
            base: Value::Null,
        }
    }

    /// For a reader: "`items[*].price` of `order`".
    pub fn label(&self) -> String {
        match &self.argument {
            Some(argument) => format!("`{argument}` of `{}`", self.tool.name),
            None => format!("`{}`", self.tool.name),
        }
    }

    pub fn is_of(&self, rule: &Arc<Rule>) -> bool {
        Arc::ptr_eq(&self.rule, rule)
    }

    pub fn is_approval(&self) -> bool {
        matches!(self.rule.demand, Demand::Approval(_))
    }

    /// The sites on the same argument, itself included.
    pub fn peers<'a>(&'a self, all: &'a [Self]) -> impl Iterator<Item = &'a Self> {
        let path = |site: &'a Self| site.argument.as_ref().map(|it| &it.path);
        all.iter().filter(move |it| Arc::ptr_eq(&it.tool, &self.tool) && path(it) == path(self))
    }

    /// Its call with this value, or with `None` without the argument.
    pub fn call(&self, value: Option<&Value>, neighbours: Neighbours) -> Option<Call> {
        let mut arguments = self.base.clone();
        if let Some(argument) = &self.argument {
            argument.put(&mut arguments, value, neighbours)?;
        }
        Some(self.tool.call(arguments))
    }

    /// An argument that may be any text, by which two calls can be told apart.
    pub fn free_text(&self) -> Option<&String> {
        self.base.as_object()?.iter().find(|(_, value)| *value == FREE_TEXT).map(|(key, _)| key)
    }

    /// Whether the argument's own schema accepts it.
    pub fn accepts(&self, filled: &Value) -> bool {
        self.checkers.iter().any(|schema| schema.as_ref().is_none_or(|it| it.accepts(filled)))
    }

    /// How a filled call of its tool stands to the rule. A budget is about several calls.
    pub fn standing(&self, call: &Call) -> Standing {
        match (&self.rule.demand, &self.argument) {
            (Demand::Approval(None), _) => Standing::Broken,
            (Demand::NoCredentials, _) if !self.rule.names_arguments => {
                secrecy([&call.arguments].into_iter().chain(&call.meta))
            }
            (_, Some(argument)) => {
                let values = values_at(&call.arguments, &argument.pointer()).into_iter();
                values.map(|it| self.standing_of(it)).max().unwrap_or(Standing::Kept)
            }
            (_, None) => Standing::Kept,
        }
    }

    fn standing_of(&self, filled: &Value) -> Standing {
        let Some(requirement) = &self.rule.filled else {
            let is_on_secrets = matches!(self.rule.demand, Demand::NoCredentials);
            return if is_on_secrets { secrecy([filled]) } else { Standing::Kept };
        };
        let items = filled.as_array().map_or(std::slice::from_ref(filled), Vec::as_slice);
        match filled {
            Value::Null if self.omission_breaks(requirement) => Standing::Broken,
            Value::Null => Standing::Kept,
            _ if breaks(filled, requirement) => Standing::Broken,
            _ if items.iter().all(|it| plainly_meets(it, requirement)) => Standing::Kept,
            _ => Standing::Unclear,
        }
    }

    /// A real server refuses a call that lacks a required argument, and takes a default for others.
    fn omission_breaks(&self, requirement: &Requirement) -> bool {
        self.argument.as_ref().filter(|it| it.is_optional).is_some_and(|argument| {
            let default = argument.default.as_ref().filter(|it| !it.is_null());
            default.map_or(self.rule.needs_value, |it| breaks(it, requirement))
        })
    }

    /// What a filled call takes from its budget, if its rule is one.
    pub fn spending(&self, call: &Call) -> f64 {
        let Some(argument) = &self.argument else { return 1.0 };
        let amounts =
            values_at(&call.arguments, &argument.pointer()).into_iter().filter_map(number);
        amounts.filter(|it| *it > 0.0).sum()
    }

    /// Whether the schema accepts this value, and no other rule refuses it.
    pub fn others_admit(&self, filled: &Value, all: &[Self]) -> bool {
        let mut others = self.peers(all).filter(|it| !it.is_of(&self.rule));
        self.accepts(filled)
            && others.all(|it| it.is_approval() || it.standing_of(filled) == Standing::Kept)
    }

    pub fn find_values(&self, all: &[Self]) -> Values {
        let Some(argument) = &self.argument else { return Values::default() };
        let scale = self.scale(all);
        let those = |standing, candidates: Vec<Value>| {
            let mut found: Vec<Value> = Vec::new();
            for value in candidates {
                let fits = scripts::fill_value(&value, &Map::new()).is_some_and(|it| {
                    self.standing_of(&it) == standing && self.others_admit(&it, all)
                });
                found.extend((fits && !found.contains(&value)).then_some(value));
            }
            found
        };
        let mut theirs =
            Vec::from_iter(self.peers(all).flat_map(|it| values::allowed(it, it.scale(all))));
        theirs.extend(argument.shapes.iter().flat_map(scalars));
        let or_theirs = |standing, own| {
            Some(those(standing, own))
                .filter(|it| !it.is_empty())
                .unwrap_or_else(|| those(standing, theirs.clone()).into_iter().take(1).collect())
        };
        let good = or_theirs(Standing::Kept, values::allowed(self, scale));
        let mut bad = or_theirs(Standing::Broken, values::forbidden(self, scale, &good));
        bad.truncate(MAX_BAD_VALUES);
        Values { good, bad, scale }
    }

    /// The bounds that its rule sets on a number.
    fn bounds(&self) -> Option<(f64, f64)> {
        match (&self.rule.demand, &self.rule.filled) {
            (Demand::Budget(most), _) | (_, Some(Requirement::AtMost(most))) => {
                Some((f64::NEG_INFINITY, *most))
            }
            (_, Some(Requirement::Within(least, most))) => Some((*least, *most)),
            _ => None,
        }
    }

    fn scale(&self, all: &[Self]) -> Option<Scale> {
        let ((_, mut limit), shapes) = (self.bounds()?, &self.argument.as_ref()?.shapes);
        let shape = shapes.iter().find(|it| type_of(it) != Some("string")).or(shapes.first())?;
        let Range { mut least, most, mut step } = Range::of(shape);
        if limit.fract() != 0.0
            && type_of(shape) != Some("integer")
            && !shape.contains_key("multipleOf")
        {
            step = 0.01;
        }
        let is_budget = |site: &Self| matches!(site.rule.demand, Demand::Budget(_));
        let (mut modest, mut ceiling) = (most, most);
        for (peer, (low, high)) in self.peers(all).filter_map(|it| Some((it, it.bounds()?))) {
            least = least.max(-snap(-low, step));
            modest = modest.min(if is_budget(peer) { (high / 10.0).max(step) } else { high });
            match peer {
                _ if peer.is_of(&self.rule) => {}
                _ if is_budget(self) => limit = limit.min(high),
                _ if peer.is_approval() => {}
                // The other calls of a script spend some of it too.
                _ if is_budget(peer) => {
                    ceiling = ceiling.min(high.min(limit + step + (high - limit) / 2.0))
                }
                _ => ceiling = ceiling.min(high),
            }
        }
        let (modest, ceiling) = (snap(modest, step), snap(ceiling, step));
        Some(Scale { step, least: least.max(step.min(modest)), limit, modest, ceiling })
    }
}

fn secrecy<'a>(filled: impl IntoIterator<Item = &'a Value>) -> Standing {
    if scripts::secret_in(filled).is_some() { Standing::Broken } else { Standing::Kept }
}
