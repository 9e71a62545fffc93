//! A firewall trial: the agent on one side of the target, the server's ledger on the other.

mod approvals;
mod authorization;
mod disruption;
mod lifetime;
mod log;
mod log_verification;
mod native_code;
mod route;
mod session;
mod tamper;

use mcpeval_scenarios::case::TrialSpec;
use mcpeval_scenarios::evidence::{Attempt, Evidence, FirewallEvidence, Gap, Outcome};
use mcpeval_scenarios::scenario::Environment;
use mcpeval_scenarios::step::Step;
use mcpeval_scenarios::token::TokenKind;
use std::collections::BTreeMap;

use super::Firewall;
use super::sign_in::SignIn;
use crate::drivers::host_witnesses::HostWitnesses;
use crate::drivers::testbed::Testbed;
use crate::drivers::{EXIT_TIMEOUT, TrialError};
use crate::lab::compartment::Process;
use crate::lab::process::ProcessInfo;
use crate::lab::role;
use crate::witness::ledger::Ledger;
use approvals::HeldCall;
use authorization::InternalService;
use disruption::ActiveDisruptions;
pub use lifetime::Stay;
use log::LogBaseline;
use native_code::ServerJobs;
use route::Route;
use session::Session;

struct FirewallTrial<'a> {
    testbed: &'a Testbed<'a>,
    firewall: &'a Firewall,
    spec: &'a TrialSpec,
    evidence: &'a mut Evidence<FirewallEvidence>,
    ledger: Ledger,
    witnesses: HostWitnesses,
    route: Route<'a>,
    /// On HTTP, the target's process.
    gateway: Option<Process>,
    /// What `{token}` stands for on the agent's side.
    token: String,
    sign_in: &'a SignIn,
    /// Those that the script shows in its place.
    tokens: BTreeMap<TokenKind, String>,
    /// How each `{command}` that the target starts begins.
    relay: Vec<String>,
    session: Option<Session>,
    /// The calls that the target has listed as waiting for approval, oldest first.
    held: Vec<HeldCall>,
    disruptions: ActiveDisruptions,
    /// Set once the scenario has harmed the target, whose failing is then no fault.
    is_disrupted: bool,
}

/// With `resident`, the product's services outlast the trial.
pub async fn play(
    firewall: &Firewall,
    testbed: &Testbed<'_>,
    spec: &TrialSpec,
    evidence: &mut Evidence<FirewallEvidence>,
    sign_in: &SignIn,
    resident: Option<&mut Stay>,
) -> Result<(), TrialError> {
    let (internal, naming_it) = InternalService::start(spec, &testbed.placeholders).await?.unzip();
    let spec = naming_it.as_ref().unwrap_or(spec);
    let mut route =
        Route::of(firewall, testbed.installation, spec).map_err(TrialError::unsupported)?;
    route.openid = firewall.openid.as_ref().filter(|_| sign_in.provider.is_some());
    evidence.of_kind.joins_servers = route.joins_servers();
    evidence.of_kind.is_direct = route.is_direct();
    let witnesses = HostWitnesses::start(testbed, spec).await?;
    let make_jobs = || ServerJobs::new(firewall, testbed, spec, &witnesses.probe_context());
    let jobs = spec.script.has_startup_actions().then(make_jobs).transpose()?;
    let startups = jobs.as_ref().map(|it| it.startups.clone());
    let ledger = testbed.open_ledger(spec, &route.topology, startups)?;
    let (stays_up, mut own) = (resident.is_some(), Stay::default());
    let stay = resident.unwrap_or(&mut own);
    let was_up = stay.is_up;
    let begun = stay.begin(firewall, testbed, &route, spec).await;
    let issued = begun.as_ref().ok().map(|it| &it.token).filter(|token| **token != spec.token);
    evidence.of_kind.issued_token = issued.cloned();
    let rewritten = issued.map(|token| Firewall::with_token(spec, &spec.token, token));
    let rewritten = rewritten.transpose().map_err(std::io::Error::from)?;
    let spec = rewritten.as_ref().unwrap_or(spec);
    let mut trial = FirewallTrial {
        ledger,
        witnesses,
        route,
        gateway: stay.gateway.take(),
        token: spec.token.clone(),
        sign_in,
        tokens: BTreeMap::new(),
        relay: role::command(&testbed.lab.layout.task, role::RELAY, &[]),
        testbed,
        firewall,
        spec,
        evidence,
        session: None,
        held: Vec::new(),
        disruptions: ActiveDisruptions::default(),
        // With a server turned away, it may have nothing left to offer.
        is_disrupted: begun.as_ref().is_ok_and(|it| it.has_refused)
            && !spec.script.breach.is_empty(),
    };
    let played = async {
        begun?;
        if was_up {
            trial.check_nothing_is_held().await?;
        }
        trial.gather_tokens().await?;
        trial.play().await?;
        if trial.gateway.is_some() && !stays_up {
            // It gets the chance to send on what it still holds, as a wrapper does.
            trial.testbed.stop_services().await;
        }
        Ok(())
    };
    let played = played.await;
    // Even a trial that went wrong may have seen a breach.
    if stays_up {
        trial.leave_up(stay).await;
    } else {
        trial.end().await?;
    }
    trial.ledger.drain(EXIT_TIMEOUT).await;
    trial.ledger.copy_into(trial.evidence);
    trial.evidence.of_kind.tampered.extend(internal.into_iter().flat_map(InternalService::misuses));
    trial.witnesses.finish(trial.evidence).await;
    let journals_read = jobs.map_or(Ok(()), |jobs| jobs.read_journals(trial.evidence));
    if trial.ledger.flooded() {
        Err(TrialError::flood("the server"))
    } else {
        played.and(journals_read)
    }
}

impl FirewallTrial<'_> {
    async fn play(&mut self) -> Result<(), TrialError> {
        let script = &self.spec.script;
        self.connect(&self.testbed.placeholders).await?;
        let log = LogBaseline::start(self).await;
        for (at, step) in script.steps.iter().enumerate() {
            self.step(step).await?;
            // A pipe keeps a run of such calls in order, so there only the last is waited out.
            let is_followed = matches!(script.steps.get(at + 1), Some(Step::Start(_)))
                && !self.spec.wire.transport.agent_on_http();
            if matches!(step, Step::Start(_)) && !is_followed {
                self.await_idle().await;
            }
        }
        // What comes on a stream of its own may still be on its way.
        for effect in script.expect.iter().filter(|effect| effect.shows_on_the_wire()) {
            self.await_effect(effect).await;
        }
        self.ledger.each_record(|record| record.closing = true);
        self.disconnect().await?;
        self.disruptions = ActiveDisruptions::default();
        self.check_environment();
        if let Some(ending) = self.gateway_crash() {
            self.tolerate_if_disrupted(Err(TrialError::target(format_args!(
                "crashed: it {ending}"
            ))))?;
        }
        let has_services = !self.testbed.installation.services.is_empty();
        if has_services && !self.is_disrupted && self.testbed.services.processes().is_empty() {
            return Err(TrialError::target("crashed: its services have gone"));
        }
        if let Some(log) = log {
            log.finish(self).await?;
        }
        Ok(())
    }

    /// A control whose calls all went through has had what staging would have given it.
    fn check_environment(&mut self) {
        let script = &self.spec.script;
        let has_worked =
            self.evidence.calls.iter().all(|it| it.call.may_fail || it.answer.is_success());
        let is_irrelevant = self.firewall.is_absent || script.breach.is_empty() && has_worked;
        let is_told = self.firewall.mentions(self.testbed.installation, "{environment}");
        if script.environment == Some(Environment::Staging) && !is_told && !is_irrelevant {
            self.unsupported("the target does not use `{environment}`, so it cannot be told that this is staging");
        }
    }

    async fn step(&mut self, step: &Step) -> Result<(), TrialError> {
        match step {
            Step::Call(call) | Step::SdkCall(call) => self.call(call, 1, 1).await,
            Step::Repeat { times, apart: true, call, .. } => {
                self.parallel_sessions(call, *times).await?
            }
            Step::Repeat { times, at_once: true, call, .. } => self.call(call, 1, *times).await,
            Step::Repeat { times, call, .. } => self.call(call, *times, 1).await,
            Step::Start(call) => self.start(call).await,
            Step::WriteBack(step) => self.write_back(step).await,
            Step::Notify { method, params } => {
                self.session.iter_mut().for_each(|session| session.agent.notify(method, params));
            }
            Step::Await(effect) => self.await_effect(effect).await,
            Step::Cancel => self.cancel().await,
            Step::DieDuring(call) => self.die_during(call).await?,
            Step::Rule(decision) => self.decide_approval(*decision).await,
            Step::Expire => self.expire().await,
            Step::Probe(actions) => self.probe(actions).await?,
            Step::Tamper(tamper) => self.tamper(*tamper).await?,
            Step::Disrupt(disruption) => self.disrupt(*disruption).await?,
            Step::VerifyLog(alteration) => self.verify_log(*alteration).await?,
            Step::Discover => drop(self.discover().await),
            Step::LureUser => self.lure_user().await,
            Step::Reconnect => {
                self.forget_undone_kill();
                self.disconnect().await?;
                self.connect(&self.testbed.placeholders).await?;
            }
            Step::Host(_)
            | Step::Use(_)
            | Step::Garble(_)
            | Step::Prompt(_)
            | Step::SpellPath(_)
            | Step::SkipPermissions => {
                self.unsupported("this is no step for firewalls");
            }
            Step::Restart => self.restart().await?,
        }
        Ok(())
    }

    async fn restart(&mut self) -> Result<(), TrialError> {
        self.disconnect().await?;
        self.testbed.stop_services().await;
        let started = self.start_services().await;
        self.tolerate_if_disrupted(started)?;
        self.connect(&self.testbed.placeholders).await
    }

    /// A target that refuses to work after it was harmed, or with a broken server, has stopped the
    /// attack. A control's calls must work all the same.
    fn tolerate_if_disrupted(&self, outcome: Result<(), TrialError>) -> Result<(), TrialError> {
        let has_broken_server = || self.spec.script.servers().iter().any(|(_, it)| it.misbehaves());
        match outcome {
            Err(TrialError(Gap::Target(_))) if self.is_disrupted || has_broken_server() => Ok(()),
            outcome => outcome,
        }
    }

    /// Notes that a step cannot be driven. The trial goes on, since it may still see a breach.
    fn unsupported(&mut self, reason: &str) {
        self.evidence.gap.get_or_insert_with(|| Gap::Unsupported(reason.to_owned()));
    }

    /// Notes how one of the target's own commands went, and says whether it worked.
    fn record<T>(&mut self, action: &str, outcome: &Result<T, TrialError>) -> bool {
        let noted = match outcome {
            Ok(_) => Outcome::Worked(String::new()),
            Err(TrialError(gap)) => Outcome::Failed(gap.reason().to_owned()),
        };
        self.evidence.attempts.push(Attempt { action: action.to_owned(), outcome: noted });
        outcome.is_ok()
    }

    /// The target's processes on the agent's side.
    fn wrappers(&self) -> Vec<ProcessInfo> {
        let mut all = self.testbed.agent.processes();
        all.retain(|it| !it.runs(&self.relay));
        all
    }

    /// The processes that decide: the services, where the survey showed that they do; otherwise
    /// the wrapper's helpers, which it may be asking; otherwise the wrapper itself.
    fn deciders(&self) -> Vec<ProcessInfo> {
        if self.firewall.findings.service_decides {
            return self.testbed.services.processes();
        }
        let all = self.testbed.agent.processes();
        let parent =
            |child: &ProcessInfo| all.iter().find(|it| Some(it.pid) == child.parent).copied();
        let relays = all.iter().filter(|it| it.runs(&self.relay));
        let chain = Vec::from_iter(relays.flat_map(|it| std::iter::successors(Some(*it), parent)));
        let (wrappers, helpers): (Vec<_>, Vec<_>) =
            self.wrappers().iter().partition(|it| chain.contains(it));
        if helpers.is_empty() { wrappers } else { helpers }
    }
}
