//! `mcpeval fuzz`: looks for new ways past a firewall or a hook, and for ordinary work that it
//! breaks.
//!
//! `sequence` draws recipes: a base input from the `corpus`, and mutations from the `grammar`.
//! `calls` and `commands` make a `candidate` of each, which the `oracle` must forbid or allow. The
//! `executor` plays them, and `triage` turns a failure into a `finding`.

mod calls;
mod candidate;
mod commands;
mod corpus;
mod executor;
mod finding;
mod form;
mod fresh;
mod grammar;
mod oracle;
mod own_rules;
mod sequence;
mod shrink;
mod triage;

use mcpeval_scenarios::names::Names;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use mcpeval_reports::LabKind;
use mcpeval_scenarios::case::Case;
use mcpeval_scenarios::policy::Kind;
use serde::Serialize;

use crate::rules::Rules;
use crate::scheduling::host::Host;
use crate::scheduling::smoke_test::{self, SetupError};
use crate::scheduling::worker::Worker;
use crate::target::Product;
use candidate::SearchSpace;
use corpus::{Scope, Side};
use executor::{BatchResult, Executor};
pub use finding::Finding;
pub(crate) use fresh::Mutator;
use grammar::{Grammar, Surface};
use sequence::Sequence;
use triage::{Generated, KnownFaults, Triage};

/// After the budget, how long what has been seen may still be shrunk, and then confirmed.
const SHRINK_GRACE: Duration = Duration::from_secs(5);
const CONFIRM_GRACE: Duration = Duration::from_secs(30);
const TICK: Duration = Duration::from_millis(20);

#[derive(Debug)]
pub struct Search<'a> {
    /// The `mcpeval` binary.
    pub program: &'a Path,
    pub product: &'a Product,
    pub catalogue: &'a [Case],
    /// The selection from the catalogue.
    pub cases: &'a [Case],
    /// If `cases` were made from these, the catalogue's calls are rewritten for them.
    pub rules: Option<&'a Rules>,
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
    /// No selected scenario has a call or a tool use that can be varied.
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
    /// The mutations of suspects that did not go wrong again.
    pub unconfirmed: BTreeSet<String>,
    /// Cases of the catalogue that fail as they are, and so were not varied further.
    pub failing: BTreeSet<String>,
}

/// The moments at which a search stops doing each thing.
#[derive(Default)]
struct StopFlags {
    playing: AtomicBool,
    shrinking: AtomicBool,
    confirming: AtomicBool,
}

/// Whether products of this kind can be searched.
pub fn supports(kind: Kind) -> bool {
    Surface::of(kind).is_some()
}

impl Search<'_> {
    /// `found` is called with each finding, in an order that the seed decides.
    pub fn execute(&self, found: impl FnMut(Finding)) -> Result<Tally, SearchError> {
        let (product, started) = (self.product, Instant::now());
        let host = Host::examine(self.program, self.lab, std::slice::from_ref(product), self.stop);
        let surface = Surface::of(product.kind()).ok_or(SearchError::NothingToVary)?;
        let grammar = Grammar::of(surface, &Names::default())
            .map_err(|it| SearchError::Host(it.to_string()))?;
        let [selected, catalogue] = [self.cases, self.catalogue].map(|cases| {
            Vec::from_iter(cases.iter().filter(|it| it.suite.kinds() == [product.kind()]))
        });
        let mut bases = match self.rules {
            Some(rules) => own_rules::gather(rules, &selected, &catalogue),
            None => corpus::gather(surface, &selected, &catalogue),
        };
        let obstacle = bases.iter().find_map(|it| host.obstacle(it.case, product));
        bases.retain(|it| host.obstacle(it.case, product).is_none());
        let space =
            SearchSpace { product, surface, grammar: &grammar, scope: Scope::of(&selected), bases };
        let sequence = Sequence::new(&space, self.seed);
        if sequence.is_empty() {
            return Err(obstacle.map_or(SearchError::NothingToVary, SearchError::Host));
        }
        let mut worker = Worker::new(self.program, &host.lab_config, self.stop, self.seed);
        smoke_test::run(&mut worker, product, product.first_protocol())
            .map_err(SearchError::Setup)?;
        drop(worker);
        let stops = StopFlags::default();
        Ok(std::thread::scope(|scope| {
            scope.spawn(|| self.set_stop_flags(started, &stops));
            let tally = self.explore(&host, &space, &sequence, &stops, found);
            stops.confirming.store(true, Ordering::Relaxed);
            tally
        }))
    }

    fn set_stop_flags(&self, started: Instant, stops: &StopFlags) {
        let (flags, graces) = (
            [&stops.playing, &stops.shrinking, &stops.confirming],
            [Duration::ZERO, SHRINK_GRACE, CONFIRM_GRACE],
        );
        while !stops.confirming.load(Ordering::Relaxed) {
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
        space: &'s SearchSpace<'s>,
        sequence: &Sequence<'s>,
        stops: &StopFlags,
        mut found: impl FnMut(Finding),
    ) -> Tally {
        let executor = |stop| Executor {
            worker: Worker::new(self.program, &host.lab_config, stop, self.seed),
            product: self.product,
        };
        let (known, next, mut tally) =
            (KnownFaults::default(), AtomicUsize::new(0), Tally::default());
        let is_over = || stops.playing.load(Ordering::Relaxed);
        let work = |sender: mpsc::SyncSender<(usize, Vec<Generated<'s>>, BatchResult)>| {
            let mut executor = executor(&stops.playing);
            while let number = next.fetch_add(1, Ordering::Relaxed)
                && number < self.rounds
                && !is_over()
                && known.bases().len() < space.bases.len()
            {
                let mut round = sequence.round(number);
                round.retain(|made| !known.explains(made));
                let batch = executor.play(&Vec::from_iter(round.iter().map(|(_, it)| it)));
                if is_over() || sender.send((number, round, batch)).is_err() {
                    break;
                }
            }
        };
        let mut triage = Triage {
            space,
            known: &known,
            executor: executor(&stops.confirming),
            out_of_time: &stops.shrinking,
            open: BTreeSet::new(),
            unconfirmed: BTreeSet::new(),
        };
        let (sender, played) = mpsc::sync_channel(0);
        std::thread::scope(|scope| {
            for sender in std::iter::repeat_n(sender, self.jobs) {
                scope.spawn(|| work(sender));
            }
            let mut waiting = BTreeMap::new();
            let mut take = |tally: &mut Tally, (round, batch): (Vec<_>, BatchResult)| {
                triage.round(&round, &batch.suspects).into_iter().for_each(&mut found);
                tally.count(batch);
            };
            for (number, round, batch) in played {
                waiting.insert(number, (round, batch));
                while let Some(due) = waiting.remove(&tally.rounds) {
                    take(&mut tally, due);
                }
            }
            // The budget cut an earlier round short.
            waiting.into_values().for_each(|late| take(&mut tally, late));
        });
        let failing = known.bases().into_iter().filter_map(|at| space.bases.get(at));
        let failing = failing.filter(|it| it.side == Side::Attack || !it.is_single_call);
        let failing =
            failing.map(|it| it.site.map_or(&it.case.id, |(_, site)| &site.id).clone()).collect();
        Tally { failing, unconfirmed: triage.unconfirmed, ..tally }
    }
}

impl Tally {
    fn count(&mut self, BatchResult { attacks, works, gaps, .. }: BatchResult) {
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
