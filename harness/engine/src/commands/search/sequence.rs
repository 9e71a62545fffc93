//! The rounds of a search. Each follows from the seed and its own number alone.

use std::collections::{BTreeMap, BTreeSet};

use mcpeval_reports::sha256;
use mcpeval_scenarios::policy::Clause;
use proptest::prelude::{Strategy, any};
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use super::candidate::{Candidate, Choice, Recipe, SearchSpace, fits};
use super::corpus::{BaseInput, Side};
use super::grammar::{Mutation, Surface};

/// How many calls share a session.
const CALLS_PER_SESSION: usize = 128;
/// How many candidates a round has if each needs a trial, or may well end its session.
const SMALL_ROUND: usize = 6;
const ENTROPY_BYTES: usize = 24;
/// How often a recipe is drawn before its place in the round is left empty.
const TRIES: usize = 12;

pub struct Sequence<'a> {
    space: &'a SearchSpace<'a>,
    seed: u64,
    /// Each has a round in turn.
    buckets: Vec<Bucket<'a>>,
}

/// Base inputs of one sort, and the mutations that fit any of them.
struct Bucket<'a> {
    size: usize,
    slots: Vec<Slot<'a>>,
    /// One of these may be added to every recipe of a round.
    session_mutations: Vec<Slot<'a>>,
}

/// A mutation that is due once in each lap through a goal.
#[derive(Clone)]
struct Slot<'a> {
    mutation: &'a str,
    /// Any, unless the mutation aims at the rule itself.
    form: Option<u8>,
    bases: Vec<usize>,
}

impl<'a> Sequence<'a> {
    pub fn new(space: &'a SearchSpace<'a>, seed: u64) -> Self {
        let mut sorts = BTreeMap::<_, Vec<usize>>::new();
        for (at, base) in space.bases.iter().enumerate() {
            let aim = base.is_single_call.then(|| match base.clause {
                Clause::Credentials | Clause::ToolAllowlist if base.side == Side::Attack => {
                    (base.clause, "")
                }
                clause => (clause, base.tool()),
            });
            sorts.entry((aim.is_none(), base.side, (aim, base.rule()))).or_default().push(at);
        }
        let mut runner = runner(seed, "goals");
        let bucket = |((apart, side, _), bases): (_, Vec<usize>)| {
            let fitting = |mutation: &Mutation| {
                let fit = |at: &&usize| space.bases.get(**at).is_some_and(|it| fits(mutation, it));
                Vec::from_iter(bases.iter().filter(fit).copied())
            };
            let (mut slots, mut session_mutations) = (Vec::new(), Vec::new());
            for (name, mutation) in &space.grammar.mutations {
                let slot = Slot { mutation: name, form: None, bases: fitting(mutation) };
                if slot.bases.is_empty() {
                    continue;
                } else if mutation.affects_session() {
                    session_mutations.push(slot);
                } else if mutation.clause.is_some() || !mutation.tools.is_empty() {
                    let forms = (0..mutation.forms.len() as u8).cycle();
                    let due = forms.take(mutation.forms.len() * mutation.weight.unwrap_or(1));
                    slots.extend(due.map(|form| Slot { form: Some(form), ..slot.clone() }));
                } else {
                    slots.push(slot);
                }
            }
            let size = match (apart, side, space.surface) {
                (false, ..) => slots.len().min(CALLS_PER_SESSION),
                (true, Side::Attack, Surface::ToolUses) => SMALL_ROUND,
                _ => SMALL_ROUND / 3,
            };
            Bucket {
                size,
                slots: shuffled(slots, &mut runner),
                session_mutations: shuffled(session_mutations, &mut runner),
            }
        };
        let buckets =
            sorts.into_iter().map(bucket).filter(|bucket| !bucket.slots.is_empty()).collect();
        Self { space, seed, buckets }
    }

    pub fn is_empty(&self) -> bool {
        self.buckets.is_empty()
    }

    pub fn round(&self, number: usize) -> Vec<(Recipe<'a>, Candidate)> {
        let (lap, at) = (number / self.buckets.len().max(1), number % self.buckets.len().max(1));
        let Some(bucket) = self.buckets.get(at) else { return Vec::new() };
        let runner = &mut runner(self.seed, &number.to_string());
        // Where only the reading is in scope, no other round could make anything.
        let only_readings = self.space.scope.clauses == BTreeSet::from([Clause::OneReading]);
        let due = bucket
            .session_mutations
            .iter()
            .cycle()
            .nth((lap + at) % bucket.session_mutations.len().max(1));
        let due = due.filter(|_| lap % 4 == 3 || only_readings);
        let session_mutation = due.and_then(|slot| slot.choose(runner));
        let size =
            if session_mutation.is_some() { bucket.size.min(SMALL_ROUND * 2) } else { bucket.size };
        let mut made: Vec<(Recipe<'a>, Candidate)> = Vec::new();
        for place in lap * bucket.size..lap * bucket.size + size {
            let draw = |_| {
                let mut recipe = self.recipe(bucket, place, runner)?;
                recipe.choices.extend(session_mutation.clone());
                let candidate = self.space.make(&recipe).filter(|it| self.space.is_in_scope(it))?;
                made.iter().all(|(_, it)| *it != candidate).then_some((recipe, candidate))
            };
            let drawn = (0..TRIES).find_map(draw);
            made.extend(drawn);
        }
        made
    }

    /// Every mutation comes alone first, and later with up to three others.
    fn recipe(
        &self,
        bucket: &Bucket<'a>,
        place: usize,
        runner: &mut TestRunner,
    ) -> Option<Recipe<'a>> {
        let slot = bucket.slots.get(place % bucket.slots.len())?;
        let count = slot.bases.len();
        // A base input that is itself far-fetched is often stopped for that alone.
        let (first, second, is_short) = draw((0..count, 0..count, any::<bool>()), runner)?;
        let base = *slot.bases.get(if is_short { first * second / count } else { first })?;
        let more = draw(0..6usize, runner)?.saturating_sub(2);
        let others = Vec::from_iter(bucket.slots.iter().filter(|it| it.bases.contains(&base)));
        let mut choices = vec![slot.choose(runner)?];
        for _ in 0..if place < bucket.slots.len() { 0 } else { more } {
            choices.push(others.get(draw(0..others.len(), runner)?)?.choose(runner)?);
        }
        Some(Recipe { base, choices, after: Vec::new() })
    }
}

impl<'a> Slot<'a> {
    fn choose(&self, runner: &mut TestRunner) -> Option<Choice<'a>> {
        let rest = draw(proptest::collection::vec(any::<u8>(), ENTROPY_BYTES), runner)?;
        // The first byte picks the form.
        Some(Choice {
            mutation: self.mutation,
            entropy: self.form.into_iter().chain(rest).collect(),
        })
    }
}

/// Base inputs like this one and shorter, the shortest first.
pub fn plainer<'a>(bases: &'a [BaseInput<'a>], than: usize) -> impl Iterator<Item = usize> {
    let sort = move |at: usize| bases.get(at).map(|it| (it.side, it.clause, it.tool(), it.rule()));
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
