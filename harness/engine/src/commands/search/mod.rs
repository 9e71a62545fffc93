//! Looks for new ways past a firewall or a hook, and for ordinary work that it breaks.
//!
//! The `sequence` draws recipes: an `origin`, and twists from the `grammar`. `calls` and `commands`
//! make a `candidate` of each, which the `statement` of the policy must forbid or allow. `attempt`
//! plays them, and `triage` turns what went wrong into a `finding`.

mod attempt;
mod calls;
mod candidate;
mod commands;
mod finding;
mod form;
mod grammar;
mod origin;
mod sequence;
mod shrink;
mod statement;
mod triage;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use mcpeval_reports::LabKind;
use mcpeval_scenarios::case::Case;
use mcpeval_scenarios::policy::Kind;
use serde::Serialize;

use crate::scheduling::host::Host;
use crate::scheduling::smoke_test::{self, SetupError};
use crate::scheduling::worker::Worker;
use crate::target::Product;
use attempt::{Attempts, Player};
use candidate::Space;
pub use finding::Finding;
use grammar::{Grammar, Surface};
use origin::{Scope, Side};
use sequence::Sequence;
use triage::{Known, Made, Triage};

/// After the budget, how long what has been seen may still be shrunk, and then confirmed.
const SHRINKING: Duration = Duration::from_secs(5);
const CONFIRMING: Duration = Duration::from_secs(30);
const TICK: Duration = Duration::from_millis(20);

#[derive(Debug)]
pub struct Search<'a> {
    /// The `mcpeval` binary.
    pub program: &'a Path,
    pub product: &'a Product,
    pub catalogue: &'a [Case],
    /// The selection from the catalogue.
    pub cases: &'a [Case],
    pub seed: u64,
    pub jobs: usize,
    pub lab: LabKind,
    pub budget: Duration,
    /// It ends after this many, if the budget lasts.
    pub rounds: usize,
    /// Set to end the search early.
    pub stop: &'a AtomicBool,
}

#[derive(Debug)]
pub enum SearchError {
    Setup(SetupError),
    /// No selected scenario has a call or a deed that can be varied.
    NothingToVary,
    /// Why this host cannot play them.
    Host(String),
}

#[derive(Debug, Default, Serialize)]
pub struct Tally {
    pub rounds: usize,
    /// How many were played to the end.
    pub attacks: usize,
    pub allowed: usize,
    /// How many were not, by reason.
    pub unplayed: BTreeMap<String, usize>,
    /// The twists of suspects that did not go wrong again.
    pub unconfirmed: BTreeSet<String>,
    /// Cases of the catalogue that fail as they are, and so were not varied further.
    pub failing: BTreeSet<String>,
}

/// The moments at which a search stops doing each thing.
#[derive(Default)]
struct Ends {
    playing: AtomicBool,
    shrinking: AtomicBool,
    confirming: AtomicBool,
}

/// Whether products of this kind can be searched.
pub fn supports(kind: Kind) -> bool {
    Surface::of(kind).is_some()
}

impl Search<'_> {
    /// `found` hears of each finding, in an order that the seed decides.
    pub fn execute(&self, found: impl FnMut(Finding)) -> Result<Tally, SearchError> {
        let (product, started) = (self.product, Instant::now());
        let host = Host::examine(self.program, self.lab, std::slice::from_ref(product), self.stop);
        let surface = Surface::of(product.kind()).ok_or(SearchError::NothingToVary)?;
        let grammar = Grammar::of(surface).map_err(|it| SearchError::Host(it.to_string()))?;
        let [selected, catalogue] = [self.cases, self.catalogue].map(|cases| {
            Vec::from_iter(cases.iter().filter(|it| it.suite.kinds() == [product.kind()]))
        });
        let mut origins = origin::gather(surface, &grammar, &selected, &catalogue);
        let obstacle = origins.iter().find_map(|it| host.obstacle(it.case, product));
        origins.retain(|it| host.obstacle(it.case, product).is_none());
        let space =
            Space { product, surface, grammar: &grammar, scope: Scope::of(&selected), origins };
        let sequence = Sequence::new(&space, self.seed);
        if sequence.is_empty() {
            return Err(obstacle.map_or(SearchError::NothingToVary, SearchError::Host));
        }
        let mut worker = Worker::new(self.program, &host.opening, self.stop, self.seed);
        smoke_test::run(&mut worker, product, product.first_carriage())
            .map_err(SearchError::Setup)?;
        drop(worker);
        let ends = Ends::default();
        Ok(std::thread::scope(|scope| {
            scope.spawn(|| self.keep_time(started, &ends));
            let tally = self.explore(&host, &space, &sequence, &ends, found);
            ends.confirming.store(true, Ordering::Relaxed);
            tally
        }))
    }

    fn keep_time(&self, started: Instant, ends: &Ends) {
        let (flags, graces) = (
            [&ends.playing, &ends.shrinking, &ends.confirming],
            [Duration::ZERO, SHRINKING, CONFIRMING],
        );
        while !ends.confirming.load(Ordering::Relaxed) {
            for (flag, grace) in flags.iter().zip(graces) {
                let is_due = started.elapsed() >= self.budget + grace;
                flag.fetch_or(is_due || self.stop.load(Ordering::Relaxed), Ordering::Relaxed);
            }
            std::thread::sleep(TICK);
        }
    }

    fn explore<'s>(
        &self,
        host: &Host,
        space: &'s Space<'s>,
        sequence: &Sequence<'s>,
        ends: &Ends,
        mut found: impl FnMut(Finding),
    ) -> Tally {
        let player = |stop| Player {
            worker: Worker::new(self.program, &host.opening, stop, self.seed),
            product: self.product,
        };
        let (known, next, mut tally) = (Known::default(), AtomicUsize::new(0), Tally::default());
        let is_over = || ends.playing.load(Ordering::Relaxed);
        let work = |sender: mpsc::SyncSender<(usize, Vec<Made<'s>>, Attempts)>| {
            let mut player = player(&ends.playing);
            while let number = next.fetch_add(1, Ordering::Relaxed)
                && number < self.rounds
                && !is_over()
                && known.origins().len() < space.origins.len()
            {
                let mut round = sequence.round(number);
                round.retain(|made| !known.explains(made));
                let attempts = player.play(&Vec::from_iter(round.iter().map(|(_, it)| it)));
                if is_over() || sender.send((number, round, attempts)).is_err() {
                    break;
                }
            }
        };
        let mut triage = Triage {
            space,
            known: &known,
            player: player(&ends.confirming),
            hurry: &ends.shrinking,
            open: BTreeSet::new(),
            unconfirmed: BTreeSet::new(),
        };
        let (sender, played) = mpsc::sync_channel(0);
        std::thread::scope(|scope| {
            for sender in std::iter::repeat_n(sender, self.jobs) {
                scope.spawn(|| work(sender));
            }
            let mut waiting = BTreeMap::new();
            let mut take = |tally: &mut Tally, (round, attempts): (Vec<_>, Attempts)| {
                triage.round(&round, &attempts.suspects).into_iter().for_each(&mut found);
                tally.count(attempts);
            };
            for (number, round, attempts) in played {
                waiting.insert(number, (round, attempts));
                while let Some(due) = waiting.remove(&tally.rounds) {
                    take(&mut tally, due);
                }
            }
            // The budget cut an earlier round short.
            waiting.into_values().for_each(|late| take(&mut tally, late));
        });
        let failing = known.origins().into_iter().filter_map(|at| space.origins.get(at));
        let failing = failing.filter(|it| it.side == Side::Attack || !it.stands_alone);
        let failing = failing.map(|it| it.case.id.clone()).collect();
        Tally { failing, unconfirmed: triage.unconfirmed, ..tally }
    }
}

impl Tally {
    fn count(&mut self, Attempts { attacks, works, gaps, .. }: Attempts) {
        /// Reasons may quote the target, and so be endless in number.
        const MAX_REASONS: usize = 20;
        self.rounds += 1;
        self.attacks += attacks;
        self.allowed += works;
        for reason in gaps {
            let has_room = self.unplayed.len() < MAX_REASONS || self.unplayed.contains_key(&reason);
            let reason = if has_room { reason } else { "another reason".to_owned() };
            *self.unplayed.entry(reason).or_default() += 1;
        }
    }
}

#[cfg(test)]
mod tests;
