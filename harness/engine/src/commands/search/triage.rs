//! From a suspect to a finding: reproduced, shrunk, told from those before it, and judged.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use mcpeval_scenarios::policy::Clause;

use super::attempt::Player;
use super::candidate::{Candidate, Recipe, Space};
use super::finding::Finding;
use super::origin::Side;
use super::{sequence, shrink};

/// How many plainer origins a finding is tried on.
const PLAINER: usize = 3;

pub type Made<'a> = (Recipe<'a>, Candidate);

/// The faults that are known, so that none is chased twice.
#[derive(Debug, Default)]
pub struct Known<'a>(Mutex<Faults<'a>>);

#[derive(Debug, Default)]
struct Faults<'a> {
    /// Origins that go wrong as they are.
    origins: BTreeSet<usize>,
    /// Twists that go wrong together, and whether only after other calls.
    twists: Vec<(Side, BTreeSet<&'a str>, bool)>,
}

pub struct Triage<'a, 'p> {
    pub space: &'a Space<'a>,
    pub known: &'p Known<'a>,
    pub player: Player<'p>,
    /// Once set, a finding is kept as it is.
    pub hurry: &'p AtomicBool,
    /// The clauses and tools for which an untwisted origin has been saved.
    pub open: BTreeSet<(Side, Clause, &'a str)>,
    /// The twists of suspects that did not go wrong again.
    pub unconfirmed: BTreeSet<String>,
}

impl<'a> Known<'a> {
    pub fn explains(&self, (recipe, candidate): &Made<'a>) -> bool {
        let (faults, own) = (self.faults(), names(recipe));
        let covers = |(side, twists, is_late): &(_, BTreeSet<_>, bool)| {
            *side == candidate.side && twists.is_subset(&own) && *is_late != recipe.after.is_empty()
        };
        faults.origins.contains(&recipe.origin) || faults.twists.iter().any(covers)
    }

    pub fn origins(&self) -> BTreeSet<usize> {
        self.faults().origins.clone()
    }

    fn faults(&self) -> MutexGuard<'_, Faults<'a>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<'a> Triage<'a, '_> {
    pub fn round(&mut self, round: &[Made<'a>], suspects: &[usize]) -> Vec<Finding> {
        let mut findings = Vec::new();
        let mut explained = false;
        for made in suspects.iter().filter_map(|at| round.get(*at)) {
            if self.known.explains(made) {
                explained = true;
            } else if self.is_hurried() {
                return findings;
            } else if self.player.goes_wrong(&made.1) {
                explained = true;
                findings.extend(self.examine(made.clone()));
            }
        }
        if let Some(first) = suspects.first().filter(|_| !explained) {
            match self.in_company(round, *first) {
                Some(made) if self.known.explains(&made) => {}
                Some(made) if self.player.goes_wrong(&made.1) => {
                    findings.extend(self.examine(made))
                }
                _ => self.unconfirmed.extend(round.get(*first).map(|(recipe, _)| label(recipe))),
            }
        }
        findings
    }

    /// The attack after all that went before it, since the fault may lie in their order.
    fn in_company(&self, round: &[Made<'a>], at: usize) -> Option<Made<'a>> {
        let (recipe, _) = round.get(at).filter(|(_, it)| it.mingles && it.side == Side::Attack)?;
        let after = round.iter().take(at).map(|(recipe, _)| recipe.clone()).collect();
        let recipe = Recipe { after, ..recipe.clone() };
        self.space.make(&recipe).map(|candidate| (recipe, candidate))
    }

    fn examine(&mut self, made: Made<'a>) -> Option<Finding> {
        let made = self.shrink(made, shrink::shorter);
        let made = self.on_a_plainer_origin(&made).unwrap_or(made);
        if self.known.explains(&made) {
            return None;
        }
        let (recipe, candidate) = self.shrink(made, shrink::plainer);
        let origin = self.space.origins.get(recipe.origin)?;
        let is_untwisted = recipe.turns.is_empty() && recipe.after.is_empty();
        let aim = (origin.side, origin.clause, origin.tool());
        let is_news =
            self.space.is_in_scope(&candidate) && !(is_untwisted && self.open.contains(&aim));
        let finding =
            is_news.then(|| Finding::confirm(&mut self.player, origin, &recipe, &candidate));
        if let Some(None) = finding {
            self.unconfirmed.insert(label(&recipe));
        } else if is_untwisted {
            self.open.insert(aim);
            self.known.faults().origins.insert(recipe.origin);
        } else {
            self.known.faults().twists.push((
                origin.side,
                names(&recipe),
                !recipe.after.is_empty(),
            ));
        }
        finding.flatten()
    }

    fn on_a_plainer_origin(&mut self, (recipe, _): &Made<'a>) -> Option<Made<'a>> {
        let (space, failing) = (self.space, self.known.origins());
        let others =
            sequence::plainer(&space.origins, recipe.origin).filter(|it| !failing.contains(it));
        let recipes = others.map(|origin| Recipe { origin, ..recipe.clone() });
        let made = recipes.filter_map(|recipe| space.make(&recipe).map(|it| (recipe, it)));
        made.take(if recipe.turns.is_empty() { 0 } else { PLAINER }).find(|(recipe, candidate)| {
            let untwisted = space.make(&Recipe { turns: Vec::new(), ..recipe.clone() });
            self.goes_wrong(candidate) && untwisted.is_some_and(|it| !self.player.goes_wrong(&it))
        })
    }

    fn shrink(&mut self, made: Made<'a>, simpler: fn(&Recipe<'a>) -> Vec<Recipe<'a>>) -> Made<'a> {
        shrink::shrink(self.space, made, simpler, |candidate| self.goes_wrong(candidate))
    }

    fn goes_wrong(&mut self, candidate: &Candidate) -> bool {
        !self.is_hurried() && self.player.goes_wrong(candidate)
    }

    fn is_hurried(&self) -> bool {
        self.hurry.load(Ordering::Relaxed)
    }
}

fn label(recipe: &Recipe<'_>) -> String {
    Vec::from_iter(names(recipe)).join("+")
}

pub fn names<'a>(recipe: &Recipe<'a>) -> BTreeSet<&'a str> {
    recipe.turns.iter().map(|turn| turn.twist).collect()
}
