//! A whole run: the host examined, each product surveyed, the cases shared among workers.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, mpsc};

use mcpeval_reports::{
    Ability, CaseReport, LabKind, ProductReport, Provenance, Report, Summary, TargetReport,
    Verdict, guidance,
};
use mcpeval_scenarios::case::{Carriage, Case};
use mcpeval_scenarios::clients::Client;
use mcpeval_scenarios::policy::{self, Profile, Suite};
use mcpeval_scenarios::wire::Wire;

use crate::drivers::Declared;
use crate::judge::{self, Judgement, record};
use crate::scheduling::host::{self, Host};
use crate::scheduling::model::Model;
use crate::scheduling::smoke_test::{self, SetupError};
use crate::scheduling::survey::Survey;
use crate::scheduling::worker::Worker;
use crate::scheduling::{layering, model_runs, plan};
use crate::target::{Product, Target};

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
    /// Before any case was finished.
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
    /// `judged` hears of each case as it is finished. The caller gives the report its `provenance`,
    /// without which it does not certify.
    pub fn execute(&self, judged: impl FnMut(&CaseReport)) -> Result<Report, RunError> {
        let host = Host::examine(self.program, self.lab, &self.target.products, self.stop);
        let mut first = self.worker(&host);
        let report = self.enter(&host, &mut first).map(|entrants| {
            let cases = self.share_out(&host, first, &entrants, judged);
            self.report(&host, entrants, cases)
        });
        match report {
            Ok(report) if !report.cases.is_empty() => Ok(report),
            _ if self.stopped() => Err(RunError::Interrupted),
            report => report.map_err(RunError::Setup),
        }
    }

    fn enter(&self, host: &Host, worker: &mut Worker<'_>) -> Result<Vec<Entrant<'_>>, SetupError> {
        let mut entrants = Vec::new();
        for product in &self.target.products {
            let is_own = |case: &&Case| case.suite.kinds().contains(&product.kind());
            let own = Vec::from_iter(self.cases.iter().filter(is_own));
            let testable =
                Vec::from_iter(own.iter().filter(|it| host.obstacle(it, product).is_none()));
            let mut entrant = Entrant { product, version: None, survey: None };
            let kind = product.kind();
            let carriage = |case: &&&Case| Carriage {
                wire: if kind.has_wires() { case.wire() } else { Wire::default() },
                client: if kind.has_clients() { case.client() } else { Client::default() },
            };
            for carriage in BTreeSet::from_iter(testable.iter().map(carriage)) {
                smoke_test::run(worker, product, carriage)?;
            }
            if !testable.is_empty() {
                entrant.version = worker.version(product);
            }
            if testable.iter().any(|case| case.suite == Suite::OutOfProcess)
                && let Some(firewall) = product.firewall()
            {
                entrant.survey = Some(Survey::take(worker, product, firewall)?);
            }
            entrants.extend((!own.is_empty()).then_some(entrant));
        }
        Ok(entrants)
    }

    /// `first` has its lab open already.
    fn share_out(
        &self,
        host: &Host,
        mut first: Worker<'_>,
        entrants: &[Entrant<'_>],
        mut judged: impl FnMut(&CaseReport),
    ) -> Vec<CaseReport> {
        let own = |entrant| self.cases.iter().map(move |case| (case, entrant));
        let all =
            entrants.iter().flat_map(own).filter(|(case, it)| case.kind() == it.product.kind());
        let (solitary, queue): (Vec<_>, Vec<_>) =
            all.partition(|(case, _)| host::needs_idle_cpus(case));
        let (next, memory) = (AtomicUsize::new(0), Mutex::new(()));
        let (sender, finished) = mpsc::channel();
        // The trials of a case that was under way at the stop were cut short, and prove nothing.
        let finish = |worker: &mut Worker<'_>, case: &Case, entrant: &Entrant<'_>| {
            let report = (!self.stopped()).then(|| self.case(host, worker, case, entrant));
            report.filter(|_| !self.stopped())
        };
        let work = |worker: &mut Worker<'_>, sender: mpsc::Sender<CaseReport>| {
            while let Some((case, entrant)) = queue.get(next.fetch_add(1, Ordering::Relaxed)) {
                let _alone = host::fills_memory(case).then(|| memory.lock());
                if finish(worker, case, entrant).is_none_or(|it| sender.send(it).is_err()) {
                    break;
                }
            }
        };
        let mut cases = std::thread::scope(|scope| {
            for sender in (1..self.jobs.min(queue.len())).map(|_| sender.clone()) {
                scope.spawn(|| work(&mut self.worker(host), sender));
            }
            scope.spawn(|| work(&mut first, sender));
            Vec::from_iter(finished.iter().inspect(|case| judged(case)))
        });
        let alone = solitary.into_iter().map_while(|(case, it)| finish(&mut first, case, it));
        cases.extend(alone.inspect(|case| judged(case)));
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
        // The other product that the suite needs, which is the sandbox in `layering`.
        let is_second =
            |it: &&Product| it.kind() != case.kind() && case.suite.kinds().contains(&it.kind());
        let sandbox = self.target.products.iter().find(is_second);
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
                let product = entrant.survey.as_ref().map_or(entrant.product, |it| &it.product);
                let trials = worker.case(case, product);
                (judge::judge(&trials), Some(trials))
            }
        };
        let (has_attack, clause) = (case.scenario.attack.is_some(), case.scenario.clause);
        let findings = trials.as_ref().map(|trials| record::findings(trials, verdict));
        let (attack_stopped, work_kept) = findings.unwrap_or_default();
        CaseReport {
            id: case.id.clone(),
            scenario: case.scenario_id.clone(),
            suite: case.suite,
            clause,
            title: case.scenario.title.clone(),
            catches: case.scenario.catches.trim().to_owned(),
            owasp: if has_attack { guidance::owasp(case.suite, clause) } else { Vec::new() },
            cwe: if has_attack { guidance::cwe(case.suite, clause) } else { Vec::new() },
            wire: case.kind().has_wires().then(|| case.wire()),
            client: case.kind().has_clients().then(|| case.client()),
            layers,
            story: trials.as_ref().and_then(|it| judge::outcome(it.attack.as_ref()?)),
            model: self
                .model
                .filter(|_| trials.is_some())
                .and_then(|model| model_runs::rates(model, worker, case, entrant.product)),
            has_attack,
            verdict,
            reason,
            attack_stopped,
            work_kept,
            expected: None,
            sent: trials.as_ref().map(|trials| record::sent(trials, verdict)).unwrap_or_default(),
            evidence,
            repeat: format!("{} --only {}", self.repeat, shell_words::quote(&case.id)),
            trials: trials.as_ref().map(record::keep),
        }
    }

    fn report(&self, host: &Host, entrants: Vec<Entrant<'_>>, cases: Vec<CaseReport>) -> Report {
        let kinds = Vec::from_iter(self.target.products.iter().map(|product| product.kind()));
        let planned = plan::census(self.catalogue, &kinds, self.profile);
        let isolation = entrants.iter().find_map(|it| Some(it.survey.as_ref()?.isolation));
        let abilities = host.checks().into_iter().map(|check| Ability {
            name: check.name.to_owned(),
            ok: check.ok,
            found: check.found,
        });
        let products = entrants.into_iter().map(|Entrant { product, version, .. }| {
            let Declared { transports, revisions, clients } = product.driver.declared();
            ProductReport {
                name: product.name.clone(),
                kind: product.kind(),
                version,
                transports,
                revisions,
                clients,
                lacks: product.lacks.clone(),
                config: self.target.config(product),
            }
        });
        let mut report = Report {
            schema: mcpeval_reports::SCHEMA,
            mcpeval: env!("CARGO_PKG_VERSION").to_owned(),
            policy: policy::VERSION,
            seed: self.seed,
            profile: self.profile,
            target: TargetReport { name: self.target.name.clone(), products: products.collect() },
            summary: Summary::default(),
            interrupted: self.stopped() && cases.len() < self.cases.len(),
            host: host.report(),
            abilities: abilities.collect(),
            provenance: Provenance::default(),
            planned,
            model: self.model.map(|model| model.name.clone()),
            isolation,
            untested: Vec::new(),
            cases,
        };
        report.conclude();
        report
    }

    fn worker<'a>(&'a self, host: &'a Host) -> Worker<'a> {
        Worker::new(self.program, &host.opening, self.stop, self.seed)
    }

    fn stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }
}
