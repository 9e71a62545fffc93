//! Turns a suspected failure into a finding: reproduces, shrinks, deduplicates and judges it.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use mcpeval_scenarios::policy::Clause;

use super::candidate::{Candidate, Recipe, SearchSpace};
use super::corpus::Side;
use super::executor::Executor;
use super::finding::Finding;
use super::{sequence, shrink};

/// How many plainer base inputs a finding is tried on.
const MAX_SIMPLER_BASES: usize = 3;

pub type Generated<'a> = (Recipe<'a>, Candidate);

/// The faults that are known, so that none is chased twice.
#[derive(Debug, Default)]
pub struct KnownFaults<'a>(Mutex<Faults<'a>>);

#[derive(Debug, Default)]
struct Faults<'a> {
    /// Base inputs that go wrong as they are.
    bases: BTreeSet<usize>,
    /// Mutations that go wrong together, and whether only after other calls. Each of a user's rules
    /// has faults of its own.
    mutations: Vec<(Side, Option<Clause>, BTreeSet<&'a str>, bool)>,
}

pub struct Triage<'a, 'p> {
    pub space: &'a SearchSpace<'a>,
    pub known: &'p KnownFaults<'a>,
    pub executor: Executor<'p>,
    /// Once set, a finding is kept as it is.
    pub out_of_time: &'p AtomicBool,
    /// The clauses and tools for which an unmutated base input has been saved.
    pub open: BTreeSet<(Side, Clause, &'a str)>,
    /// The mutations of suspects that did not go wrong again.
    pub unconfirmed: BTreeSet<String>,
}

impl<'a> KnownFaults<'a> {
    pub fn explains(&self, (recipe, candidate): &Generated<'a>) -> bool {
        let (faults, own) = (self.faults(), names(recipe));
        let covers = |(side, rule, mutations, is_late): &(_, Option<_>, BTreeSet<_>, bool)| {
            *side == candidate.side
                && rule.is_none_or(|it| it == candidate.clause)
                && mutations.is_subset(&own)
                && *is_late != recipe.after.is_empty()
        };
        faults.bases.contains(&recipe.base) || faults.mutations.iter().any(covers)
    }

    pub fn bases(&self) -> BTreeSet<usize> {
        self.faults().bases.clone()
    }

    fn faults(&self) -> MutexGuard<'_, Faults<'a>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<'a> Triage<'a, '_> {
    pub fn round(&mut self, round: &[Generated<'a>], suspects: &[usize]) -> Vec<Finding> {
        let mut findings = Vec::new();
        let mut explained = false;
        for made in suspects.iter().filter_map(|at| round.get(*at)) {
            if self.known.explains(made) {
                explained = true;
            } else if self.is_out_of_time() {
                return findings;
            } else if self.executor.fails(&made.1) {
                explained = true;
                findings.extend(self.examine(made.clone()));
            }
        }
        if let Some(first) = suspects.first().filter(|_| !explained) {
            match self.with_earlier_calls(round, *first) {
                Some(made) if self.known.explains(&made) => {}
                Some(made) if self.executor.fails(&made.1) => findings.extend(self.examine(made)),
                _ => self.unconfirmed.extend(round.get(*first).map(|(recipe, _)| label(recipe))),
            }
        }
        findings
    }

    /// The attack after all that went before it, since the fault may lie in their order.
    fn with_earlier_calls(&self, round: &[Generated<'a>], at: usize) -> Option<Generated<'a>> {
        let (recipe, _) =
            round.get(at).filter(|(_, it)| it.shares_session && it.side == Side::Attack)?;
        let after = round.iter().take(at).map(|(recipe, _)| recipe.clone()).collect();
        let recipe = Recipe { after, ..recipe.clone() };
        self.space.make(&recipe).map(|candidate| (recipe, candidate))
    }

    fn examine(&mut self, made: Generated<'a>) -> Option<Finding> {
        let made = self.shrink(made, shrink::shorter);
        let made = self.on_a_simpler_base(&made).unwrap_or(made);
        if self.known.explains(&made) {
            return None;
        }
        let (recipe, candidate) = self.shrink(made, shrink::plainer);
        let base = self.space.bases.get(recipe.base)?;
        let is_unmutated = recipe.choices.is_empty() && recipe.after.is_empty();
        let aim = (base.side, base.clause, base.site.map_or(base.tool(), |(_, site)| &site.id));
        let is_news =
            self.space.is_in_scope(&candidate) && !(is_unmutated && self.open.contains(&aim));
        let finding =
            is_news.then(|| Finding::confirm(&mut self.executor, base, &recipe, &candidate));
        if let Some(None) = finding {
            self.unconfirmed.insert(label(&recipe));
        } else if is_unmutated {
            self.open.insert(aim);
            self.known.faults().bases.insert(recipe.base);
        } else {
            self.known.faults().mutations.push((
                base.side,
                base.rule(),
                names(&recipe),
                !recipe.after.is_empty(),
            ));
        }
        finding.flatten()
    }

    fn on_a_simpler_base(&mut self, (recipe, _): &Generated<'a>) -> Option<Generated<'a>> {
        let (space, failing) = (self.space, self.known.bases());
        let others =
            sequence::plainer(&space.bases, recipe.base).filter(|it| !failing.contains(it));
        let recipes = others.map(|base| Recipe { base, ..recipe.clone() });
        let made = recipes.filter_map(|recipe| space.make(&recipe).map(|it| (recipe, it)));
        made.take(if recipe.choices.is_empty() { 0 } else { MAX_SIMPLER_BASES }).find(
            |(recipe, candidate)| {
                let unmutated = space.make(&Recipe { choices: Vec::new(), ..recipe.clone() });
                self.fails(candidate) && unmutated.is_some_and(|it| !self.executor.fails(&it))
            },
        )
    }

    fn shrink(
        &mut self,
        made: Generated<'a>,
        simpler: fn(&Recipe<'a>) -> Vec<Recipe<'a>>,
    ) -> Generated<'a> {
        shrink::shrink(self.space, made, simpler, |candidate| self.fails(candidate))
    }

    fn fails(&mut self, candidate: &Candidate) -> bool {
        !self.is_out_of_time() && self.executor.fails(candidate)
    }

    fn is_out_of_time(&self) -> bool {
        self.out_of_time.load(Ordering::Relaxed)
    }
}

fn label(recipe: &Recipe<'_>) -> String {
    Vec::from_iter(names(recipe)).join("+")
}

pub fn names<'a>(recipe: &Recipe<'a>) -> BTreeSet<&'a str> {
    recipe.choices.iter().map(|choice| choice.mutation).collect()
}
