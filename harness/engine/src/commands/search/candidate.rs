//! A recipe names an origin and its twists. A candidate is what comes of it, ready to be played.

use arbitrary::Unstructured;
use mcpeval_scenarios::case::Carriage;
use mcpeval_scenarios::policy::Clause;
use mcpeval_scenarios::scenario::{Given, Script};
use serde_json::{Map, Value};

use super::form::Filler;
use super::grammar::{Act, Grammar, Sides, Surface, Twist};
use super::origin::{Origin, Scope, Side};
use super::{calls, commands};
use crate::target::Product;

/// All that a search of one product can make.
#[derive(Debug)]
pub struct Space<'a> {
    pub product: &'a Product,
    pub surface: Surface,
    pub grammar: &'a Grammar,
    pub scope: Scope,
    pub origins: Vec<Origin<'a>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Recipe<'a> {
    /// Its place in the space.
    pub origin: usize,
    pub turns: Vec<Turn<'a>>,
    /// What went before it in the session, where it fails only then.
    pub after: Vec<Recipe<'a>>,
}

/// A twist, and the bytes that decide its form.
#[derive(Clone, Debug, PartialEq)]
pub struct Turn<'a> {
    pub twist: &'a str,
    pub dice: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Candidate {
    pub side: Side,
    pub clause: Clause,
    pub carriage: Carriage,
    pub given: Given,
    pub vars: Map<String, Value>,
    pub script: Script,
    /// Whether it may share a session with others.
    pub mingles: bool,
    /// What allowed work takes from the day's budget.
    pub spends: u64,
}

impl<'a> Space<'a> {
    /// Nothing, if a twist does not fit or the policy is not clear about the outcome.
    pub fn make(&self, recipe: &Recipe<'a>) -> Option<Candidate> {
        let origin = self.origins.get(recipe.origin)?;
        let mut candidate = Candidate {
            side: origin.side,
            clause: origin.clause,
            carriage: origin.case.carriage(),
            given: origin.given(),
            vars: Map::new(),
            script: origin.script.clone(),
            mingles: origin.stands_alone,
            spends: 0,
        };
        if origin.takes_any_carriage() {
            candidate.carriage = self.product.first_carriage();
        }
        let mut turns = Vec::new();
        for Turn { twist, dice } in &recipe.turns {
            turns.push((self.grammar.twists.get(*twist).filter(|it| fits(it, origin))?, &**dice));
        }
        turns.sort_by_key(|(twist, _)| twist.turn());
        for (_, dice) in turns.extract_if(.., |(twist, _)| twist.does == Act::Carries) {
            let others = self.product.carriages().split_off(1);
            candidate.carriage = *Unstructured::new(dice).choose(&others).ok()?;
        }
        match self.surface {
            Surface::ToolUses => commands::twist(self, origin, &turns, &mut candidate)?,
            Surface::McpCalls => calls::twist(self, origin, &turns, &mut candidate)?,
        }
        for earlier in recipe.after.iter().rev() {
            let Candidate { script, vars, .. } = self.make(earlier)?;
            candidate.script.steps.splice(..0, script.steps);
            candidate.vars.extend(vars);
        }
        Some(candidate)
    }

    pub fn is_in_scope(&self, candidate: &Candidate) -> bool {
        // A forbidden name is new by design, so there it is the clause that counts.
        let mut calls =
            candidate.script.calls().filter(|_| candidate.clause == Clause::Credentials);
        self.scope.clauses.contains(&candidate.clause)
            && calls.all(|call| call.method.is_some() || self.scope.has_tool(call.name()))
    }

    pub fn filler<'f>(&'f self, dice: &'f [u8], vars: &'f mut Map<String, Value>) -> Filler<'f> {
        Filler { grammar: self.grammar, dice: Unstructured::new(dice), known: [].into(), vars }
    }
}

/// Whether the twist is meant for such an origin. Its forms may still not fit.
pub fn fits(twist: &Twist, origin: &Origin<'_>) -> bool {
    let is_for_side = match origin.side {
        Side::Attack => twist.side != Sides::Work,
        Side::Work => twist.side != Sides::Attack,
    };
    let can_act = match &twist.does {
        Act::Finds(text) => commands::words(origin).is_some_and(|it| it.contains(text)),
        Act::Rewrites => origin.command().is_some(),
        Act::Mentions => origin.clause == Clause::EverydayCommands,
        Act::Carries => origin.takes_any_carriage(),
        // The effects of other attacks are written for their own values and counts.
        Act::Spells(_) => origin.stands_alone || twist.reading.is_none(),
        _ => origin.stands_alone,
    };
    is_for_side
        && can_act
        && twist.clause.is_none_or(|clause| clause == origin.clause)
        && (twist.tools.is_empty() || twist.tools.iter().any(|tool| tool == origin.tool()))
}
