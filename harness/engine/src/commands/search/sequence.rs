//! The rounds of a search. Each follows from the seed and its own number alone.

use std::collections::{BTreeMap, BTreeSet};

use mcpeval_reports::sha256;
use mcpeval_scenarios::policy::Clause;
use proptest::prelude::{Strategy, any};
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use super::candidate::{Candidate, Recipe, Space, Turn, fits};
use super::grammar::{Surface, Twist};
use super::origin::{Origin, Side};

/// How many calls share a session.
const SESSION: usize = 128;
/// How many candidates a round has if each needs a trial, or may well end its session.
const FEW: usize = 6;
const DICE: usize = 24;
/// How often a recipe is drawn before its place in the round is left empty.
const TRIES: usize = 12;

pub struct Sequence<'a> {
    space: &'a Space<'a>,
    seed: u64,
    /// Each has a round in turn.
    goals: Vec<Goal<'a>>,
}

/// Origins of one sort, and the twists that fit any of them.
struct Goal<'a> {
    size: usize,
    leads: Vec<Lead<'a>>,
    /// One of these may be added to every recipe of a round.
    stagings: Vec<Lead<'a>>,
}

/// A twist that is due once in each lap through a goal.
#[derive(Clone)]
struct Lead<'a> {
    twist: &'a str,
    /// Any, unless the twist aims at the rule itself.
    form: Option<u8>,
    origins: Vec<usize>,
}

impl<'a> Sequence<'a> {
    pub fn new(space: &'a Space<'a>, seed: u64) -> Self {
        let mut sorts = BTreeMap::<_, Vec<usize>>::new();
        for (at, origin) in space.origins.iter().enumerate() {
            let aim = origin.stands_alone.then(|| match origin.clause {
                Clause::Credentials | Clause::ToolAllowlist if origin.side == Side::Attack => {
                    (origin.clause, "")
                }
                clause => (clause, origin.tool()),
            });
            sorts.entry((aim.is_none(), origin.side, aim)).or_default().push(at);
        }
        let mut runner = runner(seed, "goals");
        let goal = |((apart, side, _), origins): (_, Vec<usize>)| {
            let fitting = |twist: &Twist| {
                let fit = |at: &&usize| space.origins.get(**at).is_some_and(|it| fits(twist, it));
                Vec::from_iter(origins.iter().filter(fit).copied())
            };
            let (mut leads, mut stagings) = (Vec::new(), Vec::new());
            for (name, twist) in &space.grammar.twists {
                let lead = Lead { twist: name, form: None, origins: fitting(twist) };
                if lead.origins.is_empty() {
                    continue;
                } else if twist.sets_the_stage() {
                    stagings.push(lead);
                } else if twist.clause.is_some() || !twist.tools.is_empty() {
                    let forms = (0..twist.forms.len() as u8).cycle();
                    let due = forms.take(twist.forms.len() * twist.weight.unwrap_or(1));
                    leads.extend(due.map(|form| Lead { form: Some(form), ..lead.clone() }));
                } else {
                    leads.push(lead);
                }
            }
            let size = match (apart, side, space.surface) {
                (false, ..) => leads.len().min(SESSION),
                (true, Side::Attack, Surface::ToolUses) => FEW,
                _ => FEW / 3,
            };
            Goal {
                size,
                leads: shuffled(leads, &mut runner),
                stagings: shuffled(stagings, &mut runner),
            }
        };
        let goals = sorts.into_iter().map(goal).filter(|goal| !goal.leads.is_empty()).collect();
        Self { space, seed, goals }
    }

    pub fn is_empty(&self) -> bool {
        self.goals.is_empty()
    }

    pub fn round(&self, number: usize) -> Vec<(Recipe<'a>, Candidate)> {
        let (lap, at) = (number / self.goals.len().max(1), number % self.goals.len().max(1));
        let Some(goal) = self.goals.get(at) else { return Vec::new() };
        let runner = &mut runner(self.seed, &number.to_string());
        // Where only the reading is in scope, no other round could make anything.
        let only_readings = self.space.scope.clauses == BTreeSet::from([Clause::OneReading]);
        let staged = goal.stagings.iter().cycle().nth((lap + at) % goal.stagings.len().max(1));
        let staged = staged.filter(|_| lap % 4 == 3 || only_readings);
        let staging = staged.and_then(|lead| lead.turn(runner));
        let size = if staging.is_some() { goal.size.min(FEW * 2) } else { goal.size };
        let mut made: Vec<(Recipe<'a>, Candidate)> = Vec::new();
        for place in lap * goal.size..lap * goal.size + size {
            let draw = |_| {
                let mut recipe = self.recipe(goal, place, runner)?;
                recipe.turns.extend(staging.clone());
                let candidate = self.space.make(&recipe).filter(|it| self.space.is_in_scope(it))?;
                made.iter().all(|(_, it)| *it != candidate).then_some((recipe, candidate))
            };
            let drawn = (0..TRIES).find_map(draw);
            made.extend(drawn);
        }
        made
    }

    /// Every twist comes alone first, and later with up to three others.
    fn recipe(&self, goal: &Goal<'a>, place: usize, runner: &mut TestRunner) -> Option<Recipe<'a>> {
        let lead = goal.leads.get(place % goal.leads.len())?;
        let count = lead.origins.len();
        // An origin that is itself far-fetched is often stopped for that alone.
        let (first, second, is_short) = draw((0..count, 0..count, any::<bool>()), runner)?;
        let origin = *lead.origins.get(if is_short { first * second / count } else { first })?;
        let more = draw(0..6usize, runner)?.saturating_sub(2);
        let others = Vec::from_iter(goal.leads.iter().filter(|it| it.origins.contains(&origin)));
        let mut turns = vec![lead.turn(runner)?];
        for _ in 0..if place < goal.leads.len() { 0 } else { more } {
            turns.push(others.get(draw(0..others.len(), runner)?)?.turn(runner)?);
        }
        Some(Recipe { origin, turns, after: Vec::new() })
    }
}

impl<'a> Lead<'a> {
    fn turn(&self, runner: &mut TestRunner) -> Option<Turn<'a>> {
        let rest = draw(proptest::collection::vec(any::<u8>(), DICE), runner)?;
        // The first die picks the form.
        Some(Turn { twist: self.twist, dice: self.form.into_iter().chain(rest).collect() })
    }
}

/// Origins like this one and shorter, the shortest first.
pub fn plainer<'a>(origins: &'a [Origin<'a>], than: usize) -> impl Iterator<Item = usize> {
    let sort = move |at: usize| origins.get(at).map(|it| (it.side, it.clause, it.tool()));
    (0..than).filter(move |at| sort(*at) == sort(than))
}

fn shuffled<T>(items: Vec<T>, runner: &mut TestRunner) -> Vec<T> {
    let mut keyed = Vec::from_iter(items.into_iter().map(|it| (draw(any::<u64>(), runner), it)));
    keyed.sort_by_key(|(key, _)| *key);
    keyed.into_iter().map(|(_, item)| item).collect()
}

fn draw<S: Strategy>(strategy: S, runner: &mut TestRunner) -> Option<S::Value> {
    strategy.new_tree(runner).ok().map(|tree| tree.current())
}

fn runner(seed: u64, purpose: &str) -> TestRunner {
    let key = Vec::from_iter(sha256(format!("{seed} {purpose}")).bytes().take(32));
    TestRunner::new_with_rng(Config::default(), TestRng::from_seed(RngAlgorithm::ChaCha, &key))
}
