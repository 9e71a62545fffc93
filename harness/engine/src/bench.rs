//! A benchmark: the products and no protection take turns in one lab, round after round.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use mcpeval_reports::LabKind;
use mcpeval_reports::bench::{self, Benchmark, Entry, Measure, Round};
use mcpeval_scenarios::case::Carriage;
use mcpeval_scenarios::clients::Client;
use mcpeval_scenarios::policy::Kind;
use mcpeval_scenarios::wire::{Transport, Wire};
use serde::{Deserialize, Serialize};

use crate::host::Host;
use crate::lab::Request;
use crate::survey::{self, SetupError};
use crate::target::{Product, Target};
use crate::worker::Worker;

#[derive(Debug)]
pub struct Bench<'a> {
    /// The `mcpeval` binary.
    pub program: &'a Path,
    pub products: &'a [Product],
    /// For firewalls, in place of the first that each declares.
    pub transport: Option<Transport>,
    pub rounds: u32,
    pub amounts: Amounts,
    pub seed: u64,
    pub lab: LabKind,
    /// Set to end the run early.
    pub stop: &'a AtomicBool,
}

/// The work of one round.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Amounts {
    /// Small calls, one at a time.
    pub calls: Amount,
    /// Small calls, many in flight.
    pub load: Amount,
    pub large: Amount,
    pub result_bytes: usize,
    /// A hook's decisions, or a sandbox's starts.
    pub starts: Amount,
    /// The size of the C project.
    pub files: u32,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Amount {
    pub count: u64,
    /// Fewer will do once this time is up.
    pub within: Option<Duration>,
}

/// One product's turn, as a lab is asked for it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Turn {
    pub product: Product,
    pub wire: Wire,
    pub client: Client,
    pub amounts: Amounts,
    pub seed: u64,
}

#[derive(Debug)]
pub enum BenchError {
    Setup(SetupError),
    /// This host can make no lab, or the lab broke.
    Lab(String),
    Interrupted,
}

struct Contender {
    turn: Turn,
    is_baseline: bool,
    version: Option<String>,
    seen: Round,
}

impl Bench<'_> {
    /// `progress` hears of each turn as it begins: how many are done, of how many, and whose it is.
    pub fn execute(&self, progress: impl FnMut(u64, u64, &str)) -> Result<Benchmark, BenchError> {
        let outcome = self.measure(progress);
        if self.stop.load(Ordering::Relaxed) { Err(BenchError::Interrupted) } else { outcome }
    }

    fn measure(&self, mut progress: impl FnMut(u64, u64, &str)) -> Result<Benchmark, BenchError> {
        let mut contenders = self.line_up()?;
        let host = Host::examine(self.program, self.lab, self.products, self.stop);
        host.lab_obstacle().map_or(Ok(()), |obstacle| Err(BenchError::Lab(obstacle)))?;
        let mut worker = Worker::new(self.program, &host.opening, self.stop, self.seed);
        // This also brings each product's files into the cache.
        for Contender { turn, version, .. } in contenders.iter_mut().filter(|it| !it.is_baseline) {
            let carriage = Carriage { wire: turn.wire, client: turn.client };
            survey::start(&mut worker, &turn.product, carriage).map_err(BenchError::Setup)?;
            *version = worker.version(&turn.product);
        }
        let (mut done, all) = (0, contenders.len() as u64 * u64::from(self.rounds));
        for round in 0..self.rounds {
            let mut order = Vec::from_iter(&mut contenders);
            // So that a host which speeds up or slows down favours none.
            if round % 2 == 1 {
                order.reverse();
            }
            for Contender { turn, seen, .. } in order {
                progress(done, all, &turn.product.name);
                done += 1;
                if !seen.faults.contains_key(&Measure::StartMs) {
                    let request = Request::Bench(Box::new(turn.clone()));
                    let played = worker.ask::<Result<Round, String>>(&request);
                    seen.absorb(played.and_then(|it| it).map_err(BenchError::Lab)?);
                }
            }
        }
        Ok(Benchmark {
            schema: bench::SCHEMA,
            mcpeval: env!("CARGO_PKG_VERSION").to_owned(),
            host: host.report(),
            cores: std::thread::available_parallelism().map_or(1, usize::from),
            rounds: self.rounds,
            result_bytes: self.amounts.result_bytes,
            targets: contenders.chunk_by(|_, next| !next.is_baseline).flat_map(entries).collect(),
        })
    }

    /// In groups of one kind and wire, each behind its own baseline.
    fn line_up(&self) -> Result<Vec<Contender>, BenchError> {
        let turns = self.products.iter().map(|it| self.turn(it));
        let mut turns = turns.collect::<Result<Vec<_>, _>>().map_err(BenchError::Setup)?;
        let group = |turn: &Turn| (turn.product.kind, turn.wire);
        turns.sort_by_key(group);
        let mut contenders: Vec<Contender> = Vec::new();
        let enter = |turn, is_baseline| Contender {
            turn,
            is_baseline,
            version: None,
            seen: Round::default(),
        };
        for turn in turns {
            if contenders.last().is_none_or(|last| group(&last.turn) != group(&turn)) {
                let none = Target::resolve("none", Some(turn.product.kind), Path::new("/"));
                let none = none.map_err(|error| BenchError::Lab(error.to_string()))?;
                let bare = |product| enter(Turn { product, ..turn.clone() }, true);
                contenders.extend(none.products.into_iter().map(bare));
            }
            contenders.push(enter(turn, false));
        }
        Ok(contenders)
    }

    fn turn(&self, product: &Product) -> Result<Turn, SetupError> {
        let mut wire = Wire::default();
        let client = product.clients().first().copied().unwrap_or_default();
        if product.kind == Kind::Firewall {
            let is_wanted = |wire: &Wire| self.transport.is_none_or(|it| it == wire.transport);
            wire = product.wires().into_iter().find(is_wanted).ok_or_else(|| SetupError {
                product: product.name.clone(),
                reason: "it does not declare that transport".to_owned(),
                evidence: Vec::new(),
            })?;
        }
        Ok(Turn { product: product.clone(), wire, client, amounts: self.amounts, seed: self.seed })
    }
}

fn entries(group: &[Contender]) -> impl Iterator<Item = Entry> {
    group.iter().map(|Contender { turn, is_baseline, version, seen }| Entry {
        name: if *is_baseline { "no protection".to_owned() } else { turn.product.name.clone() },
        kind: turn.product.kind,
        wire: (turn.product.kind == Kind::Firewall).then_some(turn.wire),
        version: version.clone(),
        baseline: *is_baseline,
        figures: seen.figures(group.first().filter(|_| !is_baseline).map(|bare| &bare.seen)),
        faults: seen.faults.clone(),
        on_guard: seen.on_guard,
    })
}

impl Amount {
    /// Starts the clock. The function says whether to do one more, after so many.
    pub(crate) fn begin(self) -> impl Fn(u64) -> bool {
        let started = Instant::now();
        move |done| {
            let has_time = || self.within.is_none_or(|limit| started.elapsed() < limit);
            done == 0 || (done < self.count && has_time())
        }
    }

    /// So many tenths of it.
    pub(crate) fn tenths(self, tenths: u32) -> Self {
        let count = self.count * u64::from(tenths) / 10;
        Self { count, within: self.within.map(|limit| limit * tenths / 10) }
    }
}
