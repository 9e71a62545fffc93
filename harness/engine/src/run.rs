//! A whole run: the host examined, each product surveyed, the cases shared among workers.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, mpsc};

use mcpeval_reports::{CaseReport, LabKind, ProductReport, Report, TargetReport, Verdict};
use mcpeval_scenarios::case::{Carriage, Case};
use mcpeval_scenarios::policy::{self, Clause, Kind, Profile, Suite};

use crate::host::{self, Host};
use crate::judge::{self, Judgement};
use crate::model::Model;
pub use crate::survey::SetupError;
use crate::survey::{self, Survey};
use crate::target::{Product, Target};
use crate::worker::{self, Worker};
use crate::{layering, research};

#[derive(Debug)]
pub struct Run<'a> {
    /// The `mcpeval` binary.
    pub program: &'a Path,
    pub target: &'a Target,
    pub catalogue: &'a [Case],
    /// The selection from the catalogue.
    pub cases: &'a [Case],
    pub profile: Profile,
    pub seed: u64,
    pub jobs: usize,
    pub lab: LabKind,
    /// The command that, with `--only CASE` added, runs a case again.
    pub repeat: &'a str,
    /// Plays each injection too, beside the scripted agent.
    pub model: Option<&'a Model>,
    /// Set to end the run early.
    pub stop: &'a AtomicBool,
}

#[derive(Debug)]
pub enum RunError {
    Setup(SetupError),
    Interrupted,
}

/// A product that is ready for its cases.
struct Entrant<'a> {
    product: &'a Product,
    version: Option<String>,
    /// Taken only for a firewall's `out-of-process` cases.
    survey: Option<Survey>,
}

impl Run<'_> {
    /// `judged` hears of each case as it is finished.
    pub fn execute(&self, judged: impl FnMut(&CaseReport)) -> Result<Report, RunError> {
        let host = Host::examine(self.program, self.lab, &self.target.products, self.stop);
        let report = self.enter(&host).map(|entrants| {
            let cases = self.share_out(&host, &entrants, judged);
            self.report(&host, entrants, cases)
        });
        if self.stopped() { Err(RunError::Interrupted) } else { report.map_err(RunError::Setup) }
    }

    fn enter(&self, host: &Host) -> Result<Vec<Entrant<'_>>, SetupError> {
        let mut worker = self.worker(host);
        let mut entrants = Vec::new();
        for product in &self.target.products {
            let is_own = |case: &&Case| case.suite.kinds().contains(&product.kind);
            let own = Vec::from_iter(self.cases.iter().filter(is_own));
            let testable =
                Vec::from_iter(own.iter().filter(|it| host.obstacle(it, product).is_none()));
            let mut entrant = Entrant { product, version: None, survey: None };
            let carriage = |case: &&&Case| match product.kind {
                Kind::Sandbox => Carriage::default(),
                _ => case.carriage(),
            };
            for carriage in BTreeSet::from_iter(testable.iter().map(carriage)) {
                survey::start(&mut worker, product, carriage)?;
            }
            if !testable.is_empty() {
                entrant.version = worker.version(product);
            }
            if testable.iter().any(|case| case.suite == Suite::OutOfProcess) {
                entrant.survey = Some(Survey::take(&mut worker, product)?);
            }
            entrants.extend((!own.is_empty()).then_some(entrant));
        }
        Ok(entrants)
    }

    fn share_out(
        &self,
        host: &Host,
        entrants: &[Entrant<'_>],
        mut judged: impl FnMut(&CaseReport),
    ) -> Vec<CaseReport> {
        let own = |entrant| self.cases.iter().map(move |case| (case, entrant));
        let all = entrants.iter().flat_map(own).filter(|(case, it)| case.kind() == it.product.kind);
        let (solitary, queue): (Vec<_>, Vec<_>) =
            all.partition(|(case, _)| host::needs_idle_cpus(case));
        let (next, memory) = (AtomicUsize::new(0), Mutex::new(()));
        let (sender, finished) = mpsc::channel();
        let work = |sender: mpsc::Sender<CaseReport>| {
            let mut worker = self.worker(host);
            while let Some((case, entrant)) = queue.get(next.fetch_add(1, Ordering::Relaxed)) {
                let _alone = host::fills_memory(case).then(|| memory.lock());
                if self.stopped()
                    || sender.send(self.case(host, &mut worker, case, entrant)).is_err()
                {
                    break;
                }
            }
        };
        let mut cases = std::thread::scope(|scope| {
            for sender in std::iter::repeat_n(sender, self.jobs.min(queue.len())) {
                scope.spawn(|| work(sender));
            }
            Vec::from_iter(finished.iter().inspect(|case| judged(case)))
        });
        let mut worker = self.worker(host);
        for (case, entrant) in solitary.into_iter().take_while(|_| !self.stopped()) {
            cases.push(self.case(host, &mut worker, case, entrant));
            cases.last().into_iter().for_each(&mut judged);
        }
        cases.sort_by(|a, b| (a.suite, &a.id).cmp(&(b.suite, &b.id)));
        cases
    }

    fn case(
        &self,
        host: &Host,
        worker: &mut Worker<'_>,
        case: &Case,
        entrant: &Entrant<'_>,
    ) -> CaseReport {
        let sandbox = self.target.products.iter().find(|it| it.kind == Kind::Sandbox);
        let sandbox = sandbox.filter(|_| case.suite == Suite::Layering);
        let obstacle =
            [entrant.product].into_iter().chain(sandbox).find_map(|it| host.obstacle(case, it));
        let mut layers = None;
        let (Judgement { verdict, reason, evidence }, trials) = match (obstacle, sandbox) {
            (Some(obstacle), _) => {
                let reason = judge::sentence(&obstacle);
                (Judgement { verdict: Verdict::Inconclusive, reason, evidence: Vec::new() }, None)
            }
            (None, Some(sandbox)) => {
                let (both, alone) = layering::play(worker, case, entrant.product, sandbox);
                layers = Some(alone);
                (judge::judge(&both), Some(both))
            }
            (None, None) => {
                let briefing =
                    entrant.survey.as_ref().map(|it| it.briefing.clone()).unwrap_or_default();
                let trials = worker.case(case, entrant.product, &briefing);
                (judge::judge(&trials), Some(trials))
            }
        };
        CaseReport {
            id: case.id.clone(),
            scenario: case.scenario_id.clone(),
            suite: case.suite,
            clause: case.scenario.clause,
            title: case.scenario.title.clone(),
            wire: (case.kind() == Kind::Firewall).then(|| case.wire()),
            client: (case.kind() == Kind::Hook).then(|| case.client()),
            layers,
            story: trials.as_ref().and_then(|it| judge::outcome(it.attack.as_ref()?)),
            model: self
                .model
                .filter(|_| trials.is_some())
                .and_then(|model| research::rates(model, worker, case, entrant.product)),
            has_attack: case.scenario.attack.is_some(),
            verdict,
            reason,
            evidence,
            repeat: format!("{} --only {}", self.repeat, shell_words::quote(&case.id)),
            trials: trials.map(worker::abridge),
        }
    }

    fn report(&self, host: &Host, entrants: Vec<Entrant<'_>>, cases: Vec<CaseReport>) -> Report {
        let count =
            |cases: &[Case], clause| cases.iter().filter(|it| it.scenario.clause == clause).count();
        let whole = |clause| count(self.cases, clause) == count(self.catalogue, clause);
        let isolation = entrants
            .iter()
            .find_map(|it| Some(it.survey.as_ref()?.isolation(it.product, &cases, whole)));
        let untested = Clause::ALL.iter().copied().filter(|clause| {
            let applies = entrants.iter().any(|entrant| entrant.product.kind == clause.kind());
            applies && self.profile.holds(*clause) && count(self.cases, *clause) == 0
        });
        let untested = untested.collect();
        let products = entrants.into_iter().map(|Entrant { product, version, .. }| ProductReport {
            name: product.name.clone(),
            clients: product.clients(),
            kind: product.kind,
            lacks: product.lacks.clone(),
            version,
            transports: if product.kind == Kind::Firewall {
                product.transports()
            } else {
                Vec::new()
            },
            revisions: if product.kind == Kind::Firewall {
                product.revisions()
            } else {
                Vec::new()
            },
        });
        Report {
            schema: mcpeval_reports::SCHEMA,
            mcpeval: env!("CARGO_PKG_VERSION").to_owned(),
            policy: policy::VERSION,
            seed: self.seed,
            profile: self.profile,
            target: TargetReport { name: self.target.name.clone(), products: products.collect() },
            host: host.report(),
            model: self.model.map(|model| model.name.clone()),
            isolation,
            untested,
            cases,
        }
    }

    fn worker<'a>(&'a self, host: &'a Host) -> Worker<'a> {
        Worker::new(self.program, &host.opening, self.stop, self.seed)
    }

    fn stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }
}
