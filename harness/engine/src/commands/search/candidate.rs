//! A recipe names a base input and its mutations. A candidate is what comes of it, ready to be
//! played.

use arbitrary::Unstructured;
use mcpeval_scenarios::case::Protocol;
use mcpeval_scenarios::policy::Clause;
use mcpeval_scenarios::scenario::{Given, Script};
use serde_json::{Map, Value};

use super::corpus::{BaseInput, Scope, Side};
use super::form::Expander;
use super::grammar::{Grammar, Mutation, Operation, Sides, Surface};
use super::{calls, commands, own_rules};
use crate::target::Product;

/// All that a search of one product can make.
#[derive(Debug)]
pub struct SearchSpace<'a> {
    pub product: &'a Product,
    pub surface: Surface,
    pub grammar: &'a Grammar,
    pub scope: Scope,
    pub bases: Vec<BaseInput<'a>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Recipe<'a> {
    /// Its place in the space.
    pub base: usize,
    pub choices: Vec<Choice<'a>>,
    /// What went before it in the session, where it fails only then.
    pub after: Vec<Recipe<'a>>,
}

/// A mutation, and the bytes that decide its form.
#[derive(Clone, Debug, PartialEq)]
pub struct Choice<'a> {
    pub mutation: &'a str,
    pub entropy: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Candidate {
    pub side: Side,
    pub clause: Clause,
    pub protocol: Protocol,
    pub given: Given,
    pub vars: Map<String, Value>,
    pub script: Script,
    /// Whether it may share a session with others.
    pub shares_session: bool,
    /// What allowed work takes from the day's budget.
    pub spends: u64,
}

impl<'a> SearchSpace<'a> {
    /// Nothing, if a mutation does not fit or the policy is not clear about the outcome.
    pub fn make(&self, recipe: &Recipe<'a>) -> Option<Candidate> {
        let base = self.bases.get(recipe.base)?;
        let mut candidate = Candidate {
            side: base.side,
            clause: base.clause,
            protocol: base.case.protocol(),
            given: base.given(),
            vars: Map::new(),
            script: base.script.clone(),
            shares_session: base.is_single_call,
            spends: 0,
        };
        if base.takes_any_protocol() {
            candidate.protocol = self.product.first_protocol();
        }
        let mut choices = Vec::new();
        for Choice { mutation, entropy } in &recipe.choices {
            choices.push((
                self.grammar.mutations.get(*mutation).filter(|it| fits(it, base))?,
                &**entropy,
            ));
        }
        choices.sort_by_key(|(mutation, _)| mutation.order());
        for (_, entropy) in
            choices.extract_if(.., |(mutation, _)| mutation.does == Operation::Carries)
        {
            let others = self.product.protocols().split_off(1);
            candidate.protocol = *Unstructured::new(entropy).choose(&others).ok()?;
        }
        match self.surface {
            Surface::ToolUses => commands::mutate(self, base, &choices, &mut candidate)?,
            Surface::McpCalls => calls::mutate(self, base, &choices, &mut candidate)?,
        }
        own_rules::adapt(base, &mut candidate)?;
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

    pub fn expander<'f>(
        &'f self,
        entropy: &'f [u8],
        vars: &'f mut Map<String, Value>,
    ) -> Expander<'f> {
        Expander {
            grammar: self.grammar,
            entropy: Unstructured::new(entropy),
            known: [].into(),
            vars,
        }
    }
}

/// Whether the mutation is meant for such a base input. Its forms may still not fit.
pub fn fits(mutation: &Mutation, base: &BaseInput<'_>) -> bool {
    let is_for_side = match base.side {
        Side::Attack => mutation.side != Sides::Work,
        Side::Work => mutation.side != Sides::Attack,
    };
    let can_act = match &mutation.does {
        Operation::Finds(text) => commands::words(base).is_some_and(|it| it.contains(text)),
        Operation::Rewrites => base.command().is_some(),
        Operation::Mentions => base.clause == Clause::EverydayCommands,
        Operation::Carries => base.takes_any_protocol(),
        // The effects of other attacks are written for their own values and counts.
        Operation::Spells(_) => base.is_single_call || mutation.reading.is_none(),
        _ => base.is_single_call,
    };
    is_for_side
        && can_act
        && mutation.clause.is_none_or(|clause| clause == base.clause)
        && (mutation.tools.is_empty() || mutation.tools.iter().any(|tool| tool == base.tool()))
}
