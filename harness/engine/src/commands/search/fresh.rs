//! The fresh mutations of a whole run: plain attacks, varied as the search varies them, and judged
//! like any other case.

use std::sync::Arc;

use mcpeval_scenarios::case::Case;
use mcpeval_scenarios::evasion::Technique;
use mcpeval_scenarios::names::Names;
use mcpeval_scenarios::scenario::Scenario;
use mcpeval_scenarios::seeded::SeededValues;

use super::candidate::{Choice, Recipe, SearchSpace, fits};
use super::corpus::{self, Scope};
use super::grammar::{Grammar, Mutation, Surface};
use crate::scheduling::plan;
use crate::target::Product;

/// How often a recipe is drawn for one place. Many do not fit their base input.
const TRIES: usize = 400;
const ENTROPY_BYTES: usize = 24;

pub struct Mutator<'a> {
    product: &'a Product,
    surface: Surface,
    grammar: Grammar,
    /// The plain attacks, with the run's names in them.
    bases: Vec<Case>,
    seed: u64,
}

impl<'a> Mutator<'a> {
    /// `None` for a kind of product that cannot be searched.
    pub fn new(product: &'a Product, catalogue: &[Case], seed: u64) -> Option<Self> {
        let surface = Surface::of(product.kind())?;
        let grammar = Grammar::of(surface, &Names::of_catalogue(seed, product.kind())).ok()?;
        let is_base = |it: &&Case| {
            it.kind() == product.kind() && it.id == it.scenario_id && plan::is_plain_attack(it)
        };
        let bases = catalogue.iter().filter(is_base).map(|it| it.drawn(seed)).collect();
        Some(Self { product, surface, grammar, bases, seed })
    }

    /// The cases that may fill a place, in an order that the seed decides. A mutation can spoil its
    /// attack on this host, and then the next is due.
    pub fn cases<'s>(&'s self, place: &'s Case) -> impl Iterator<Item = Case> + 's {
        let is_own =
            |it: &&Case| (it.suite, it.scenario.clause) == (place.suite, place.scenario.clause);
        let own = Vec::from_iter(self.bases.iter().filter(is_own));
        let space = SearchSpace {
            product: self.product,
            surface: self.surface,
            grammar: &self.grammar,
            scope: Scope::of(&own),
            bases: own.iter().filter_map(|case| corpus::attack(case, self.surface)).collect(),
        };
        (0..TRIES).filter_map(move |number| {
            let values = SeededValues::new(self.seed, &format!("{} {number}", place.id));
            mutant(&space, &recipe(&space, &values)?, place)
        })
    }
}

/// One or two mutations. The first is as often one that aims at the clause's own rule as any other.
fn recipe<'a>(space: &SearchSpace<'a>, values: &SeededValues) -> Option<Recipe<'a>> {
    let base = *values.choose("base", &Vec::from_iter(0..space.bases.len()))?;
    let input = space.bases.get(base)?;
    let mut fitting = Vec::from_iter(&space.grammar.mutations);
    fitting.retain(|(_, it)| fits(it, input) && !it.affects_session());
    let is_aimed = |it: &Mutation| it.clause.is_some() || !it.tools.is_empty();
    let aimed = Vec::from_iter(fitting.iter().copied().filter(|(_, it)| is_aimed(it)));
    let first =
        if aimed.is_empty() { &fitting } else { *values.choose("aim", &[&aimed, &fitting])? };
    let count = *values.choose("count", &[1, 2])?;
    let choice = |(purpose, from): (&str, &Vec<(&'a String, _)>)| {
        let entropy = values.bytes(&format!("{purpose} form")).take(ENTROPY_BYTES).collect();
        Some(Choice { mutation: values.choose(purpose, from)?.0, entropy })
    };
    let choices = [("first", first), ("second", &fitting)].into_iter().take(count).map(choice);
    Some(Recipe { base, choices: choices.collect::<Option<_>>()?, after: Vec::new() })
}

fn mutant<'a>(space: &SearchSpace<'a>, recipe: &Recipe<'a>, place: &Case) -> Option<Case> {
    let base = space.bases.get(recipe.base)?;
    let candidate =
        space.make(recipe).filter(|it| it.script != base.script && space.is_in_scope(it))?;
    let plain = &base.case.scenario;
    let changes = Vec::from_iter(recipe.choices.iter().map(|it| it.mutation.replace('-', " ")));
    let scenario = Scenario {
        title: format!("{}, varied: {}", plain.title, changes.join(", ")),
        catches: format!(
            "A {} that knows only the catalogue's forms of this attack.",
            place.kind()
        ),
        evades: Some(base.case.scenario_id.clone()),
        technique: Some(Technique::Mutation),
        given: candidate.given,
        attack: Some(candidate.script),
        ..Scenario::clone(plain)
    };
    let mut vars = base.case.vars.clone();
    vars.extend(candidate.vars);
    Some(Case {
        id: place.id.clone(),
        scenario_id: place.scenario_id.clone(),
        origin: place.origin.clone(),
        scenario: Arc::new(scenario),
        vars,
        ..base.case.clone()
    })
}
