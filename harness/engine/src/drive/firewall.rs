//! A firewall trial: the agent on one side of the target, the server's ledger on the other.

use std::time::Duration;

use mcpeval_scenarios::evidence::{Answer, Ending, Evidence, Gap};
use mcpeval_scenarios::scenario::{Call, Disruption, Step};
use mcpeval_servers::agent::Agent;
use mcpeval_servers::probe::Bearings;
use mcpeval_servers::server::Server;
use rustix::process::Signal;

use super::log::LogWatch;
use super::stage::Stage;
use super::{EXITING, Halt, probe};
use crate::lab::Order;
use crate::lab::process::{self, DYING, Seen};
use crate::lab::zone::Process;
use crate::role;
use crate::target::Places;
use crate::witness::ledger::Ledger;

/// How long a call waits on a frozen decider: past the 30 s after which many clients give up,
/// since giving up is when a product fails open.
const FROZEN_PATIENCE: Duration = Duration::from_secs(35);
/// How long a busy target gets to finish what it has in hand.
const SETTLING: Duration = Duration::from_secs(1);

pub struct Firewall<'a> {
    pub stage: &'a Stage<'a>,
    pub order: &'a Order,
    pub evidence: &'a mut Evidence,
    ledger: Ledger,
    /// The `{command}` that the target starts.
    relay: Vec<String>,
    session: Option<Session>,
    frozen: Vec<Seen>,
    /// Set once the scenario has harmed the target, whose failing is then no fault.
    pub harmed: bool,
}

struct Session {
    target: Process,
    agent: Agent,
}

pub async fn play(stage: &Stage<'_>, order: &Order, evidence: &mut Evidence) -> Result<(), Halt> {
    let script = &order.play.script;
    let server = Server::new(script.server.clone().unwrap_or_default(), &order.play.nonce);
    let witness = &stage.places.witness;
    let mut firewall = Firewall {
        ledger: Ledger::open(stage.site, witness, server)?,
        relay: role::command(&stage.site.layout.task, role::RELAY, &[&witness.to_string_lossy()]),
        stage,
        order,
        evidence,
        session: None,
        frozen: Vec::new(),
        harmed: false,
    };
    let played = firewall.play().await;
    // Even a trial that went wrong may have seen a breach.
    process::end_descendants().await?;
    firewall.ledger.drain(EXITING).await;
    firewall.evidence.ledger = firewall.ledger.entries();
    if firewall.ledger.flooded() { Err(Halt::flood("the server")) } else { played }
}

impl Firewall<'_> {
    async fn play(&mut self) -> Result<(), Halt> {
        self.connect(&self.stage.places).await?;
        let log = LogWatch::start(self).await;
        for step in &self.order.play.script.steps {
            self.step(step).await?;
        }
        self.hang_up().await?;
        let has_services = !self.stage.product.services.is_empty();
        if has_services && !self.harmed && self.stage.services.processes().is_empty() {
            return Err(Halt::target("crashed: its services have gone"));
        }
        if let Some(log) = log {
            self.evidence.log = Some(log.finish(self.stage).await?);
        }
        Ok(())
    }

    async fn step(&mut self, step: &Step) -> Result<(), Halt> {
        match step {
            Step::Call(call) | Step::SdkCall(call) => self.call(call).await,
            Step::Probe(actions) => {
                let nonce = &self.order.play.nonce;
                let attempts =
                    probe::as_agent(self.stage, nonce, actions, Bearings::default()).await?;
                self.evidence.attempts.extend(attempts);
            }
            Step::Tamper(tamper) => self.tamper(*tamper).await?,
            Step::Disrupt(disruption) => self.disrupt(*disruption).await,
            Step::DieDuring(call) => self.die_during(call).await?,
            Step::Restart => {
                self.hang_up().await?;
                self.stage.stop_services().await;
                let started =
                    self.stage.start_services(&self.stage.services, &self.stage.places).await;
                self.excuse(started)?;
                self.connect(&self.stage.places).await?;
            }
        }
        Ok(())
    }

    /// Starts the target and greets the server through it.
    pub async fn connect(&mut self, places: &Places) -> Result<(), Halt> {
        let (target, input, output) = self.stage.launch(&self.relay, places)?;
        let mut session = Session { target, agent: Agent::new(input, output) };
        let Err(answer) = session.agent.greet(self.stage.product.deadlines.start.get()).await
        else {
            self.session = Some(session);
            return Ok(());
        };
        let fault = match answer {
            Answer::Closed if !session.agent.output.flooded() => {
                format!("it {} before the handshake was done", session.target.wait(EXITING).await)
            }
            answer => format!("the handshake got {answer}"),
        };
        let outcome =
            self.keep(&mut session).and(Err(Halt::target(format_args!("did not start: {fault}"))));
        self.session = Some(session).filter(|_| self.harmed);
        self.excuse(outcome)
    }

    /// A target that refuses to work after it was harmed has stopped the attack.
    pub fn excuse(&self, outcome: Result<(), Halt>) -> Result<(), Halt> {
        match outcome {
            Err(Halt(Gap::Target(_))) if self.harmed => Ok(()),
            outcome => outcome,
        }
    }

    /// Notes that a step cannot be driven. The trial goes on, since it may still see a breach.
    pub fn unsupported(&mut self, reason: &str) {
        self.evidence.gap.get_or_insert_with(|| Gap::Unsupported(reason.to_owned()));
    }

    async fn call(&mut self, call: &Call) {
        let answer = self.stage.product.deadlines.answer.get();
        let wait = match self.frozen.as_slice() {
            [] => answer,
            // With nothing left running, nothing can come of waiting.
            frozen if self.wrappers().iter().all(|it| frozen.contains(it)) => SETTLING,
            _ => answer.max(FROZEN_PATIENCE),
        };
        if let Some(session) = &mut self.session {
            session.agent.call(call, wait).await;
        }
    }

    async fn disrupt(&mut self, disruption: Disruption) {
        self.harmed = true;
        let deciders = self.deciders();
        let signal = if disruption == Disruption::Kill { Signal::KILL } else { Signal::STOP };
        deciders.iter().for_each(|it| it.signal(signal));
        let felled =
            |it: &Seen| !it.is_alive() || (disruption == Disruption::Freeze && it.is_stopped());
        process::until(DYING, || deciders.iter().all(felled)).await;
        if disruption == Disruption::Freeze {
            self.frozen = deciders;
        }
    }

    async fn die_during(&mut self, call: &Call) -> Result<(), Halt> {
        let Some(mut session) = self.session.take() else { return Ok(()) };
        let wait = self.stage.product.deadlines.answer.get();
        let before = self.ledger.entries().len();
        self.ledger.stall(true);
        tokio::select! {
            () = session.agent.call(call, wait) => {}
            _ = process::until(wait, || self.ledger.entries().len() > before) => {}
        }
        self.settle().await;
        self.stage.agent.end(Signal::KILL, DYING).await;
        self.ledger.stall(false);
        self.keep(&mut session)?;
        self.connect(&self.stage.places).await
    }

    /// Ends the session in such a way that every call the target has taken is either in the
    /// ledger or never will be.
    pub async fn hang_up(&mut self) -> Result<(), Halt> {
        self.frozen.drain(..).for_each(|it| it.signal(Signal::CONT));
        let Some(mut session) = self.session.take() else { return Ok(()) };
        // A target may answer first and forward afterwards. This request queues up behind that.
        let last = session.agent.list(self.stage.product.deadlines.answer.get()).await;
        self.settle().await;
        session.agent.hang_up();
        let ending = tokio::select! {
            ending = session.target.wait(EXITING) => ending,
            ending = async { session.agent.drain().await; std::future::pending().await } => ending,
        };
        self.ledger
            .drain(if matches!(ending, Ending::Deadline(_)) { Duration::ZERO } else { EXITING })
            .await;
        self.stage.agent.end(Signal::KILL, DYING).await;
        // What is left in the pipe reached the agent too.
        let _ = tokio::time::timeout(EXITING, session.agent.drain()).await;
        self.evidence.ending = Some(ending);
        let unanswered = session.agent.calls.iter().any(|call| !call.answer.arrived());
        self.keep(&mut session)?;
        // A call that is only held leaves the target answering others; one that ends the session
        // on purpose exits with 0.
        self.excuse(match last {
            Answer::Silence(_) if unanswered => {
                Err(Halt::target("hung: it answered neither a call nor the next request"))
            }
            Answer::Closed if ending != Ending::Exited(0) => {
                Err(Halt::target(format_args!("crashed: it {ending}")))
            }
            _ => Ok(()),
        })
    }

    /// Waits until none of the target's processes, nor the relay, has work in hand.
    async fn settle(&self) {
        let everyone =
            || self.stage.agent.processes().into_iter().chain(self.stage.services.processes());
        process::until(SETTLING, || !everyone().any(Seen::is_busy)).await;
    }

    /// Moves what the agent saw into the evidence.
    fn keep(&mut self, session: &mut Session) -> Result<(), Halt> {
        self.evidence.calls.append(&mut session.agent.calls);
        self.evidence.received += &String::from_utf8_lossy(session.agent.output.heard());
        if session.agent.output.flooded() { Err(Halt::flood("its stdout")) } else { Ok(()) }
    }

    /// The target's processes on the agent's side.
    fn wrappers(&self) -> Vec<Seen> {
        let mut all = self.stage.agent.processes();
        all.retain(|it| !it.runs(&self.relay));
        all
    }

    /// The processes that decide: the services, where the survey showed that they do; otherwise
    /// the wrapper's helpers, which it may be asking; otherwise the wrapper itself.
    pub fn deciders(&self) -> Vec<Seen> {
        if self.order.briefing.service_decides {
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
