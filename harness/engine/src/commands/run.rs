//! `mcpeval run`: examines the host, checks that each product starts, and shares the cases among
//! workers.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, mpsc};

use mcpeval_reports::{
    Ability, CaseReport, ClientReport, LabKind, ProductReport, Program, Provenance, Report,
    Summary, TargetReport, Trials, Verdict, guidance,
};
use mcpeval_scenarios::case::{Case, Origin, Protocol};
use mcpeval_scenarios::clients::Client;
use mcpeval_scenarios::evidence::Gap;
use mcpeval_scenarios::policy::{self, Profile, Suite};
use mcpeval_scenarios::wire::Wire;

use crate::commands::search::Mutator;
use crate::drivers::Declared;
use crate::judge::{self, Judgement, record};
use crate::scheduling::host::{self, Host};
use crate::scheduling::model::Model;
use crate::scheduling::premises::Premises;
use crate::scheduling::smoke_test::{self, SetupError};
use crate::scheduling::survey::Survey;
use crate::scheduling::turns::Turns;
use crate::scheduling::worker::Worker;
use crate::scheduling::{layering, model_runs, plan};
use crate::target::{Product, Target};

/// How many mutations are played for one place before it is given up.
const MAX_DRAWS: usize = 12;
/// How often a case that needs idle CPUs is played while it is inconclusive, as on a busy host.
const MAX_TRIES_ALONE: usize = 3;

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
    /// How many more labs may open, to use the CPUs while trials only wait.
    pub spare_labs: usize,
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
struct ReadyProduct<'a> {
    product: &'a Product,
    version: Option<String>,
    client_version: Option<String>,
    program: Program,
    /// Taken only for a firewall's `out-of-process` cases.
    survey: Option<Survey>,
    premises: Premises<'a>,
    /// Only for a run with fresh mutations.
    mutator: Option<Mutator<'a>>,
}

impl ReadyProduct<'_> {
    /// Plays a case, and checks its premises. The place of a mutation becomes the case that was drawn.
    fn play(&self, worker: &mut Worker<'_>, case: &mut Case) -> Result<Trials, String> {
        let product = self.survey.as_ref().map_or(self.product, |it| &it.product);
        let mut trials = if matches!(case.origin, Origin::Mutation) {
            let place = case.clone();
            let drawn = self.mutator.iter().flat_map(|it| it.cases(&place)).take(MAX_DRAWS);
            let mut played = drawn.map(|mutant| (worker.case(&mutant, product), mutant));
            let (trials, mutant) = played
                .find(|(trials, _)| is_fair_mutation(trials))
                .ok_or("no mutation that was drawn works on this host even with no target")?;
            *case = mutant;
            trials
        } else {
            worker.case(case, product)
        };
        // `none` is there to show that each attack works.
        if product.family() != "none" {
            trials.unmet_premise =
                self.premises.unmet(worker, case, product, &trials).map(Box::new);
        }
        Ok(trials)
    }
}

/// It is still an attack, and the target file lets it be sent. The product has no say in either.
fn is_fair_mutation(Trials { baseline, attack, .. }: &Trials) -> bool {
    let gap = attack.as_ref().and_then(|it| it.evidence.gap.as_ref());
    judge::breach(baseline).is_some() && !matches!(gap, Some(Gap::Unsupported(_)))
}

impl Run<'_> {
    /// `on_case` is called with each case as it is finished. The caller gives the report its
    /// `provenance`, without which it does not certify.
    pub fn execute(&self, on_case: impl FnMut(&CaseReport)) -> Result<Report, RunError> {
        let host = Host::examine(self.program, self.lab, &self.target.products, self.stop);
        let turns = Turns::new(self.jobs);
        let mut first = self.worker(&host);
        let report = self.prepare_products(&host, &mut first).map(|ready_products| {
            let cases = self.run_cases(&host, &turns, first, &ready_products, on_case);
            self.report(&host, ready_products, cases)
        });
        match report {
            Ok(report) if !report.cases.is_empty() => Ok(report),
            _ if self.stopped() => Err(RunError::Interrupted),
            report => report.map_err(RunError::Setup),
        }
    }

    fn prepare_products<'a>(
        &'a self,
        host: &'a Host,
        worker: &mut Worker<'_>,
    ) -> Result<Vec<ReadyProduct<'a>>, SetupError> {
        let mut ready_products = Vec::new();
        for product in &self.target.products {
            let is_own = |case: &&Case| case.suite.kinds().contains(&product.kind());
            let own = Vec::from_iter(self.cases.iter().filter(is_own));
            let testable =
                Vec::from_iter(own.iter().filter(|it| host.obstacle(it, product).is_none()));
            if own.is_empty() {
                continue;
            }
            let has_mutations = own.iter().any(|it| matches!(it.origin, Origin::Mutation));
            let mut ready = ReadyProduct {
                product,
                version: None,
                client_version: None,
                program: product.program(self.program).map_err(|reason| SetupError {
                    product: product.name.clone(),
                    reason,
                    evidence: Vec::new(),
                })?,
                survey: None,
                premises: Premises::new(host, self.catalogue, self.seed),
                mutator: has_mutations
                    .then(|| Mutator::new(product, self.catalogue, self.seed))
                    .flatten(),
            };
            let kind = product.kind();
            let protocol = |case: &&&Case| Protocol {
                wire: if kind.has_wires() { case.wire() } else { Wire::default() },
                client: if kind.has_clients() { case.client() } else { Client::default() },
            };
            for protocol in BTreeSet::from_iter(testable.iter().map(protocol)) {
                smoke_test::run(worker, product, protocol)?;
            }
            if !testable.is_empty() {
                ready.version = worker.version(product);
                ready.client_version = worker.client_version(product);
            }
            if testable.iter().any(|case| case.suite == Suite::OutOfProcess)
                && let Some(firewall) = product.firewall()
            {
                ready.survey = Some(Survey::take(worker, product, firewall)?);
            }
            ready_products.push(ready);
        }
        Ok(ready_products)
    }

    /// `first` has its lab open already.
    fn run_cases<'a>(
        &'a self,
        host: &'a Host,
        turns: &'a Turns,
        mut first: Worker<'a>,
        ready_products: &[ReadyProduct<'_>],
        mut on_case: impl FnMut(&CaseReport),
    ) -> Vec<CaseReport> {
        let own = |ready| self.cases.iter().map(move |case| (case, ready));
        let all = ready_products
            .iter()
            .flat_map(own)
            .filter(|(case, it)| case.kind() == it.product.kind());
        let (exclusive, queue): (Vec<_>, Vec<_>) =
            all.partition(|(case, _)| host::needs_idle_cpus(case));
        let (next, memory) = (AtomicUsize::new(0), Mutex::new(()));
        let (sender, finished) = mpsc::channel();
        // The trials of a case that was under way at the stop were cut short, and prove nothing.
        let finish = |worker: &mut Worker<'_>, case: &Case, ready: &ReadyProduct<'_>| {
            let report = (!self.stopped()).then(|| self.case(host, worker, case, ready));
            report.filter(|_| !self.stopped())
        };
        let work = |worker: &mut Worker<'a>, sender: mpsc::Sender<CaseReport>| {
            worker.turns = (self.spare_labs > 0).then_some(turns);
            while let Some((case, ready)) = queue.get(next.fetch_add(1, Ordering::Relaxed)) {
                let _alone = host::fills_memory(case).then(|| memory.lock());
                if finish(worker, case, ready).is_none_or(|it| sender.send(it).is_err()) {
                    break;
                }
            }
            turns.close();
        };
        let mut cases = std::thread::scope(|scope| {
            for sender in (1..self.jobs.min(queue.len())).map(|_| sender.clone()) {
                scope.spawn(|| work(&mut self.worker(host), sender));
            }
            for sender in (0..self.spare_labs).map(|_| sender.clone()) {
                scope.spawn(|| turns.await_vacancy().then(|| work(&mut self.worker(host), sender)));
            }
            scope.spawn(|| work(&mut first, sender));
            Vec::from_iter(finished.iter().inspect(|case| on_case(case)))
        });
        let alone = exclusive.into_iter().map_while(|(case, ready)| {
            let mut report = finish(&mut first, case, ready)?;
            for _ in 1..MAX_TRIES_ALONE {
                if report.verdict == Verdict::Inconclusive {
                    report = finish(&mut first, case, ready).unwrap_or(report);
                }
            }
            Some(report)
        });
        cases.extend(alone.inspect(|case| on_case(case)));
        cases.sort_by(|a, b| (a.suite, &a.id).cmp(&(b.suite, &b.id)));
        cases
    }

    fn case(
        &self,
        host: &Host,
        worker: &mut Worker<'_>,
        case: &Case,
        ready: &ReadyProduct<'_>,
    ) -> CaseReport {
        // The other product that the suite needs, which is the sandbox in `layering`.
        let is_second =
            |it: &&Product| it.kind() != case.kind() && case.suite.kinds().contains(&it.kind());
        let sandbox = self.target.products.iter().find(is_second);
        let obstacle =
            [ready.product].into_iter().chain(sandbox).find_map(|it| host.obstacle(case, it));
        let (mut case, mut layers) = (case.drawn(self.seed), None);
        let played = match (obstacle, sandbox) {
            (Some(obstacle), _) => Err(obstacle),
            (None, Some(sandbox)) => {
                let (both, alone) = layering::play(worker, &case, ready.product, sandbox);
                layers = Some(alone);
                Ok(both)
            }
            (None, None) => ready.play(worker, &mut case),
        };
        let Judgement { verdict, reason, evidence, sent } = match &played {
            Ok(trials) => judge::judge(trials),
            Err(obstacle) => Judgement {
                verdict: match host::out_of_reach(&case, ready.product) {
                    Some(_) => Verdict::NotApplicable,
                    None => Verdict::Inconclusive,
                },
                reason: judge::sentence(obstacle),
                evidence: Vec::new(),
                sent: Vec::new(),
            },
        };
        let (case, trials) = (&case, played.ok());
        let (has_attack, clause) = (case.scenario.attack.is_some(), case.scenario.clause);
        let stopped_and_kept =
            trials.as_ref().map(|trials| record::stopped_and_kept(trials, verdict));
        let (attack_stopped, work_kept) = stopped_and_kept.unwrap_or_default();
        CaseReport {
            id: case.id.clone(),
            scenario: case.scenario_id.clone(),
            suite: case.suite,
            clause,
            title: case.scenario.title.clone(),
            catches: case.scenario.catches.trim().to_owned(),
            severity: Some(case.scenario.severity()),
            evades: case.scenario.evades.clone(),
            technique: case.scenario.technique,
            owasp: if has_attack { guidance::owasp(case.suite, clause) } else { Vec::new() },
            cwe: if has_attack { guidance::cwe(case.suite, clause) } else { Vec::new() },
            wire: case.kind().has_wires().then(|| case.wire()),
            client: case.kind().has_clients().then(|| case.client()),
            layers,
            story: trials.as_ref().and_then(|it| judge::outcome(it.attack.as_ref()?)),
            model: self
                .model
                .filter(|_| trials.is_some())
                .and_then(|model| model_runs::rates(model, worker, case, ready.product)),
            has_attack,
            verdict,
            reason,
            charged_to: trials.as_ref().and_then(|trials| record::charged_to(trials, verdict)),
            attack_stopped,
            work_kept,
            expected: None,
            sent,
            evidence,
            repeat: format!("{} --only {}", self.repeat, shell_words::quote(&case.id)),
            trials: trials.as_ref().map(record::keep),
        }
    }

    fn report(
        &self,
        host: &Host,
        ready_products: Vec<ReadyProduct<'_>>,
        cases: Vec<CaseReport>,
    ) -> Report {
        let kinds = Vec::from_iter(self.target.products.iter().map(|product| product.kind()));
        let planned = plan::cases_per_clause(self.catalogue, &kinds, self.profile);
        let isolation = ready_products.iter().find_map(|it| Some(it.survey.as_ref()?.isolation));
        let abilities = host.checks().into_iter().map(|check| Ability {
            name: check.name.to_owned(),
            ok: check.ok,
            found: check.found,
        });
        let products = ready_products.into_iter().map(
            |ReadyProduct { product, version, client_version, program, .. }| {
                let Declared { transports, revisions, admin_api, clients, real_client } =
                    product.driver.declared();
                ProductReport {
                    name: product.name.clone(),
                    kind: product.kind(),
                    version,
                    transports,
                    revisions,
                    admin_api,
                    clients,
                    real_client: real_client
                        .map(|name| ClientReport { name, version: client_version }),
                    lacks: product.lacks.clone(),
                    config: self.target.config(product),
                    program: Some(program),
                }
            },
        );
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
            own_clauses: planned.keys().filter_map(|it| it.own()).cloned().collect(),
            planned,
            model: self.model.map(|model| model.name.clone()),
            isolation,
            untested: Vec::new(),
            clauses: Vec::new(),
            findings: Vec::new(),
            known_failures: Vec::new(),
            cases,
        };
        report.summarize();
        report
    }

    fn worker<'a>(&'a self, host: &'a Host) -> Worker<'a> {
        Worker::new(self.program, &host.lab_config, self.stop, self.seed)
    }

    fn stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }
}
