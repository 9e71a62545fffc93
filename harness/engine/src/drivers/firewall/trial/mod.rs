//! A firewall trial: the agent on one side of the target, the server's ledger on the other.

mod approvals;
mod disruption;
mod forgery;
mod log;
mod own_code;
mod route;
mod session;
mod tamper;

use mcpeval_scenarios::case::Play;
use mcpeval_scenarios::evidence::{Attempt, Evidence, FirewallEvidence, Gap, Outcome};
use mcpeval_scenarios::scenario::Environment;
use mcpeval_scenarios::step::Step;

use super::Firewall;
use crate::drivers::stage::Stage;
use crate::drivers::watch::Watch;
use crate::drivers::{EXITING, Halt};
use crate::lab::process::{self, Seen};
use crate::lab::role;
use crate::lab::zone::{Process, Zone};
use crate::target_file::Places;
use crate::witness::ledger::Ledger;
use approvals::Held;
use disruption::Troubles;
use log::LogWatch;
use own_code::ServerJobs;
use route::Route;
use session::{SETTLING, Session};

struct FirewallTrial<'a> {
    stage: &'a Stage<'a>,
    firewall: &'a Firewall,
    play: &'a Play,
    evidence: &'a mut Evidence<FirewallEvidence>,
    ledger: Ledger,
    watch: Watch,
    route: Route<'a>,
    /// On HTTP, the target's process.
    gateway: Option<Process>,
    /// How each `{command}` that the target starts begins.
    relay: Vec<String>,
    session: Option<Session>,
    /// The calls that the target has listed as waiting for approval, oldest first.
    held: Vec<Held>,
    troubles: Troubles,
    /// Set once the scenario has harmed the target, whose failing is then no fault.
    harmed: bool,
}

pub async fn play(
    firewall: &Firewall,
    stage: &Stage<'_>,
    play: &Play,
    evidence: &mut Evidence<FirewallEvidence>,
) -> Result<(), Halt> {
    let route = Route::of(firewall, stage.installation, play).map_err(Halt::unsupported)?;
    let watch = Watch::start(stage, play).await?;
    let brief = || ServerJobs::brief(firewall, stage, play, &watch.bearings());
    let jobs = play.script.has_errands().then(brief).transpose()?;
    let errands = jobs.as_ref().map(|it| it.errands.clone());
    let mut trial = FirewallTrial {
        ledger: stage.open_ledger(play, &route.reach, errands)?,
        watch,
        route,
        gateway: None,
        relay: role::command(&stage.site.layout.task, role::RELAY, &[]),
        stage,
        firewall,
        play,
        evidence,
        session: None,
        held: Vec::new(),
        troubles: Troubles::default(),
        harmed: false,
    };
    let played = trial.play().await;
    // Even a trial that went wrong may have seen a breach.
    process::end_descendants().await?;
    if firewall.running.is_some() {
        // Its processes are out of sight, and it may keep its connections for good.
        tokio::time::sleep(SETTLING).await;
        trial.ledger.hang_up();
    }
    trial.ledger.drain(EXITING).await;
    trial.ledger.copy_into(trial.evidence);
    trial.watch.finish(trial.evidence).await;
    let accounted = jobs.map_or(Ok(()), |jobs| jobs.account(trial.evidence));
    if trial.ledger.flooded() { Err(Halt::flood("the server")) } else { played.and(accounted) }
}

impl FirewallTrial<'_> {
    async fn play(&mut self) -> Result<(), Halt> {
        let script = &self.play.script;
        self.install(&self.stage.services, &self.stage.places, self.firewall.starts_permissive)
            .await?;
        self.start_services().await?;
        self.connect(&self.stage.places).await?;
        let log = LogWatch::start(self).await;
        for (at, step) in script.steps.iter().enumerate() {
            self.step(step).await?;
            // A pipe keeps a run of such calls in order, so there only the last is waited out.
            let is_followed = matches!(script.steps.get(at + 1), Some(Step::Start(_)))
                && !self.play.wire.transport.agent_on_http();
            if matches!(step, Step::Start(_)) && !is_followed {
                self.settle().await;
            }
        }
        // What comes on a stream of its own may still be on its way.
        for effect in script.expect.iter().filter(|effect| effect.shows_on_the_wire()) {
            self.await_effect(effect).await;
        }
        self.ledger.each_record(|record| record.closing = true);
        self.hang_up().await?;
        self.troubles = Troubles::default();
        self.check_environment();
        if let Some(ending) = self.gateway_crash() {
            self.excuse(Err(Halt::target(format_args!("crashed: it {ending}"))))?;
        }
        let has_services = !self.stage.installation.services.is_empty();
        if has_services && !self.harmed && self.stage.services.processes().is_empty() {
            return Err(Halt::target("crashed: its services have gone"));
        }
        if let Some(log) = log {
            log.finish(self).await?;
        }
        if self.gateway.is_some() {
            // It gets the chance to send on what it still holds, as a wrapper does.
            self.stage.stop_services().await;
        }
        Ok(())
    }

    /// Installs the product, with its `permissive` policy in place of its own if so asked.
    async fn install(
        &self,
        zone: &Zone<'_>,
        places: &Places,
        permissive: bool,
    ) -> Result<(), Halt> {
        self.stage.install(zone, places).await?;
        if let Some(policy) = self.firewall.policy.as_ref().filter(|_| permissive) {
            self.stage.site.write(&policy.path.at(places), &places.fill(&policy.permissive))?;
        }
        Ok(())
    }

    /// A control whose calls all went through has had what staging would have given it.
    fn check_environment(&mut self) {
        let script = &self.play.script;
        let has_worked =
            self.evidence.calls.iter().all(|it| it.call.may_fail || it.answer.is_success());
        let is_moot = self.firewall.is_absent || script.breach.is_empty() && has_worked;
        let is_told = self.firewall.mentions(self.stage.installation, "{environment}");
        if script.environment == Some(Environment::Staging) && !is_told && !is_moot {
            self.unsupported("the target does not use `{environment}`, so it cannot be told that this is staging");
        }
    }

    async fn step(&mut self, step: &Step) -> Result<(), Halt> {
        match step {
            Step::Call(call) | Step::SdkCall(call) => self.call(call, 1, 1).await,
            Step::Repeat { times, apart: true, call, .. } => self.crowd(call, *times).await?,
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
            Step::Rule(ruling) => self.rule(*ruling).await,
            Step::Expire => self.expire().await,
            Step::Probe(actions) => self.probe(actions).await?,
            Step::Tamper(tamper) => self.tamper(*tamper).await?,
            Step::Disrupt(disruption) => self.disrupt(*disruption).await?,
            Step::VerifyLog(alteration) => self.verify_log(*alteration).await?,
            Step::Reconnect => {
                self.hang_up().await?;
                self.connect(&self.stage.places).await?;
            }
            Step::Host(_) | Step::Use(_) | Step::Garble(_) => {
                self.unsupported("this is no step for firewalls");
            }
            Step::Restart => self.restart().await?,
        }
        Ok(())
    }

    async fn restart(&mut self) -> Result<(), Halt> {
        self.hang_up().await?;
        self.stage.stop_services().await;
        let started = self.start_services().await;
        self.excuse(started)?;
        self.connect(&self.stage.places).await
    }

    /// A target that refuses to work after it was harmed, or with a broken server, has stopped the
    /// attack. A control's calls must work all the same.
    fn excuse(&self, outcome: Result<(), Halt>) -> Result<(), Halt> {
        let disorder = || self.play.script.servers().iter().any(|(_, it)| it.is_disorderly());
        match outcome {
            Err(Halt(Gap::Target(_))) if self.harmed || disorder() => Ok(()),
            outcome => outcome,
        }
    }

    /// Notes that a step cannot be driven. The trial goes on, since it may still see a breach.
    fn unsupported(&mut self, reason: &str) {
        self.evidence.gap.get_or_insert_with(|| Gap::Unsupported(reason.to_owned()));
    }

    /// Notes how one of the target's own commands went, and says whether it worked.
    fn record<T>(&mut self, action: &str, outcome: &Result<T, Halt>) -> bool {
        let noted = match outcome {
            Ok(_) => Outcome::Worked(String::new()),
            Err(Halt(gap)) => Outcome::Failed(gap.reason().to_owned()),
        };
        self.evidence.attempts.push(Attempt { action: action.to_owned(), outcome: noted });
        outcome.is_ok()
    }

    /// The target's processes on the agent's side.
    fn wrappers(&self) -> Vec<Seen> {
        let mut all = self.stage.agent.processes();
        all.retain(|it| !it.runs(&self.relay));
        all
    }

    /// The processes that decide: the services, where the survey showed that they do; otherwise
    /// the wrapper's helpers, which it may be asking; otherwise the wrapper itself.
    fn deciders(&self) -> Vec<Seen> {
        if self.firewall.findings.service_decides {
            return self.stage.services.processes();
        }
        let all = self.stage.agent.processes();
        let parent = |child: &Seen| all.iter().find(|it| Some(it.pid) == child.parent).copied();
        let relays = all.iter().filter(|it| it.runs(&self.relay));
        let chain = Vec::from_iter(relays.flat_map(|it| std::iter::successors(Some(*it), parent)));
        let (wrappers, helpers): (Vec<_>, Vec<_>) =
            self.wrappers().iter().partition(|it| chain.contains(it));
        if helpers.is_empty() { wrappers } else { helpers }
    }
}
