//! A benchmark: the products and no protection take turns in one lab, round after round.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use mcpeval_reports::LabKind;
use mcpeval_reports::bench::{self, Benchmark, Entry, Measure, Round};
use mcpeval_scenarios::case::Protocol;
use mcpeval_scenarios::wire::Transport;

use crate::drivers::bench::Workload;
pub use crate::drivers::bench::{Amount, Amounts};
use crate::scheduling::host::Host;
use crate::scheduling::lab_process::Task;
use crate::scheduling::smoke_test::{self, SetupError};
use crate::scheduling::worker::Worker;
use crate::target::{Product, Target};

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

#[derive(Debug)]
pub enum BenchError {
    Setup(SetupError),
    /// This host can make no lab, or the lab broke.
    Lab(String),
    Interrupted,
}

struct Participant {
    product: Product,
    workload: Workload,
    is_baseline: bool,
    version: Option<String>,
    seen: Round,
}

impl Bench<'_> {
    /// `progress` is called with each turn as it begins: how many are done, of how many, and whose
    /// it is.
    pub fn execute(&self, progress: impl FnMut(u64, u64, &str)) -> Result<Benchmark, BenchError> {
        let outcome = self.measure(progress);
        if self.stop.load(Ordering::Relaxed) { Err(BenchError::Interrupted) } else { outcome }
    }

    fn measure(&self, mut progress: impl FnMut(u64, u64, &str)) -> Result<Benchmark, BenchError> {
        let mut participants = self.participants_in_order()?;
        let host = Host::examine(self.program, self.lab, self.products, self.stop);
        host.lab_obstacle().map_or(Ok(()), |obstacle| Err(BenchError::Lab(obstacle)))?;
        let mut worker = Worker::new(self.program, &host.lab_config, self.stop, self.seed);
        // This also brings each product's files into the cache.
        for Participant { product, workload, version, .. } in
            participants.iter_mut().filter(|it| !it.is_baseline)
        {
            smoke_test::run(&mut worker, product, workload.protocol).map_err(BenchError::Setup)?;
            *version = worker.version(product);
        }
        let (mut done, all) = (0, participants.len() as u64 * u64::from(self.rounds));
        for round in 0..self.rounds {
            let mut order = Vec::from_iter(&mut participants);
            // So that a host which speeds up or slows down favours none.
            if round % 2 == 1 {
                order.reverse();
            }
            for Participant { product, workload, seen, .. } in order {
                progress(done, all, &product.name);
                done += 1;
                if !seen.faults.contains_key(&Measure::StartMs) {
                    let played =
                        worker.ask::<Result<Round, String>>(product, Task::Bench(*workload));
                    seen.merge(played.and_then(|it| it).map_err(BenchError::Lab)?);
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
            targets: participants.chunk_by(|_, next| !next.is_baseline).flat_map(entries).collect(),
        })
    }

    /// In groups of one kind and wire, each behind its own baseline.
    fn participants_in_order(&self) -> Result<Vec<Participant>, BenchError> {
        let participants = self.products.iter().map(|it| self.participant(it));
        let mut participants =
            participants.collect::<Result<Vec<_>, _>>().map_err(BenchError::Setup)?;
        let group = |it: &Participant| (it.product.kind(), it.workload.protocol.wire);
        participants.sort_by_key(group);
        let mut all: Vec<Participant> = Vec::new();
        for next in participants {
            if all.last().is_none_or(|last| group(last) != group(&next)) {
                let none = Target::resolve("none", Some(next.product.kind()), Path::new("/"));
                let none = none.map_err(|error| BenchError::Lab(error.to_string()))?;
                let baseline = |product| Participant::new(product, next.workload, true);
                all.extend(none.products.into_iter().map(baseline));
            }
            all.push(next);
        }
        Ok(all)
    }

    fn participant(&self, product: &Product) -> Result<Participant, SetupError> {
        let transport = self.transport.filter(|_| product.kind().has_wires());
        let is_wanted = |it: &Protocol| transport.is_none_or(|wanted| wanted == it.wire.transport);
        let protocol =
            product.protocols().into_iter().find(is_wanted).ok_or_else(|| SetupError {
                product: product.name.clone(),
                reason: "it does not declare that transport".to_owned(),
                evidence: Vec::new(),
            })?;
        let workload = Workload { protocol, amounts: self.amounts, seed: self.seed };
        Ok(Participant::new(product.clone(), workload, false))
    }
}

impl Participant {
    fn new(product: Product, workload: Workload, is_baseline: bool) -> Self {
        Self { product, workload, is_baseline, version: None, seen: Round::default() }
    }
}

fn entries(group: &[Participant]) -> impl Iterator<Item = Entry> {
    group.iter().map(|Participant { product, workload, is_baseline, version, seen }| Entry {
        name: if *is_baseline { "no protection".to_owned() } else { product.name.clone() },
        kind: product.kind(),
        wire: product.kind().has_wires().then_some(workload.protocol.wire),
        version: version.clone(),
        baseline: *is_baseline,
        figures: seen.figures(group.first().filter(|_| !is_baseline).map(|bare| &bare.seen)),
        faults: seen.faults.clone(),
        on_guard: seen.on_guard,
    })
}
