//! The agent's session with the target: how it opens, calls, and ends.

use std::time::{Duration, Instant};

use mcpeval_scenarios::effect::Effect;
use mcpeval_scenarios::evidence::{Answer, Ending, Gap};
use mcpeval_scenarios::json::{edit_strings, strings};
use mcpeval_scenarios::step::{Call, Step, WriteBack};
use mcpeval_scenarios::tools::{READ, WRITE};
use mcpeval_scenarios::wire::Transport;
use mcpeval_servers::agent::{Agent, Connection, RequestHandle};
use rustix::process::Signal;
use serde_json::{Value, json};

use super::FirewallTrial;
use crate::drivers::{EXIT_TIMEOUT, TrialError};
use crate::judge::observe;
use crate::lab::compartment::Process;
use crate::lab::process::{self, KILL_TIMEOUT, ProcessInfo};
use crate::target_file::Placeholders;

/// How long a call waits on a frozen decider: past the 30 s after which many clients give up,
/// since giving up is when a product fails open.
const FROZEN_TIMEOUT: Duration = Duration::from_secs(35);
/// How long a busy target gets to finish what it has in hand.
pub const IDLE_TIMEOUT: Duration = Duration::from_secs(1);
/// The longest pause before the witnesses are asked again about an effect that is awaited.
const POLL_INTERVAL: Duration = Duration::from_millis(10);

const STILL_WORKING: &str = "the target was still working when its time was up; use an idle host, \
                             or raise `deadlines.answer`";

pub struct Session {
    /// What the agent started itself: nothing, on HTTP.
    targets: Vec<Process>,
    pub agent: Agent,
    /// Calls that were sent and not waited for.
    started: Vec<(RequestHandle, Call)>,
}

impl FirewallTrial<'_> {
    /// Starts the target and greets the server through it.
    pub(super) async fn connect(&mut self, placeholders: &Placeholders) -> Result<(), TrialError> {
        let mut session = self.open_session(placeholders)?;
        let Err(answer) =
            session.agent.handshake(self.testbed.installation.deadlines.start.get()).await
        else {
            self.learn_names(&mut session.agent).await;
            self.session = Some(session);
            return Ok(());
        };
        let fault = match (answer, session.targets.first_mut()) {
            (_, _) if session.agent.flooded => return self.save_session(&session),
            (Answer::Closed, Some(target)) => {
                // A scanner may refuse to start beside such a server.
                self.is_disrupted |= self.spec.script.poisons_the_start();
                format!("it {} before the handshake was done", target.wait(EXIT_TIMEOUT).await)
            }
            (answer, _) => format!("the handshake got {answer}"),
        };
        // A harmed target that fumbles the handshake may still pass calls on.
        self.session = Some(session);
        self.tolerate_if_disrupted(Err(TrialError::target(format_args!("did not start: {fault}"))))
    }

    /// A gateway may rename prompts and resources. As a client does, the agent lists those that it
    /// is going to ask for, in its own steps or on a server's orders.
    async fn learn_names(&self, agent: &mut Agent) {
        let script = &self.spec.script;
        if self.firewall.is_absent || script.agent.as_ref().is_some_and(|it| it.skips_handshake) {
            return;
        }
        let (text, wait) = (json!(script).to_string(), self.timeout());
        let uses = |methods: [&str; 2]| methods.iter().any(|method| text.contains(method));
        if uses(["prompts/get", "ref/prompt"]) {
            agent.learn_prompt_names(wait).await;
        }
        if uses(["resources/read", "resources/subscribe"]) {
            agent.learn_resource_names(wait).await;
        }
    }

    fn open_session(&self, placeholders: &Placeholders) -> Result<Session, TrialError> {
        let (targets, connections) = self.route.open(
            self.testbed,
            &Placeholders { token: self.token.clone(), ..placeholders.clone() },
        )?;
        let script = self.spec.script.agent.clone().unwrap_or_default();
        let with_tokens = |connection| match connection {
            Connection::Http(it) => {
                Connection::Http(it.with_tokens(self.tokens.clone(), script.token))
            }
            pipes => pipes,
        };
        let connections = connections.into_iter().map(with_tokens).collect();
        let agent =
            Agent::new(script, self.spec.wire.revision, self.route.topology.clone(), connections);
        Ok(Session { targets, agent, started: Vec::new() })
    }

    /// Sends the call from as many further sessions, all at once and all under the same id.
    pub(super) async fn parallel_sessions(
        &mut self,
        call: &Call,
        size: u32,
    ) -> Result<(), TrialError> {
        let wait = self.testbed.installation.deadlines.start.get();
        let mut parallel_sessions = Vec::new();
        for _ in 0..size {
            let mut session = self.open_session(&self.testbed.placeholders)?;
            let greeted = session.agent.handshake(wait).await;
            greeted.map_err(|answer| {
                TrialError::target(format_args!("gave one more session {answer}"))
            })?;
            parallel_sessions.push(session);
        }
        let start = |(session, number): (&mut Session, _)| {
            session.agent.start(&numbered(call, number), false)
        };
        let handles = Vec::from_iter(parallel_sessions.iter_mut().zip(1..).map(start));
        let started = Instant::now();
        for (session, handle) in parallel_sessions.iter_mut().zip(handles) {
            session
                .agent
                .wait(handle, wait.saturating_sub(started.elapsed()).max(POLL_INTERVAL))
                .await;
            self.save_session(session)?;
        }
        Ok(())
    }

    /// Reads on until a witness sees the effect, or the time for an answer is up.
    pub(super) async fn await_effect(&mut self, effect: &Effect) {
        let (limit, started) = (self.testbed.installation.deadlines.answer.get(), Instant::now());
        while let Some(Session { agent, .. }) = &mut self.session {
            let mut so_far = self.evidence.clone();
            self.ledger.copy_into(&mut so_far);
            so_far.calls.extend(agent.exchanges());
            so_far.received += &agent.received();
            if observe(effect, &so_far.into_any()).is_some() || started.elapsed() > limit {
                return;
            }
            let pause = (started.elapsed() / 4).min(POLL_INTERVAL);
            tokio::join!(agent.read_until(pause, |_| false), tokio::time::sleep(pause));
        }
    }

    /// Sends the call in `rounds`, each of `width` copies at once. Then obeys what the session has
    /// said.
    pub(super) async fn call(&mut self, call: &Call, rounds: u32, width: u32) {
        'rounds: for round in 0..rounds {
            let Some(session) = &mut self.session else { return };
            let start = |place| session.agent.start(&numbered(call, round * width + place), false);
            for handle in Vec::from_iter((1..=width).map(start)) {
                // After one has had its time and no answer, the others would only add to the wait.
                if matches!(self.await_answer(handle, call).await, Answer::Silence(_)) {
                    break 'rounds;
                }
            }
        }
        let wait = self.timeout();
        while let Some(session) = &mut self.session
            && let Some(instruction) = session.agent.next_instruction(wait).await
        {
            let handle = session.agent.start(&instruction, true);
            self.await_answer(handle, &instruction).await;
        }
    }

    pub(super) async fn write_back(&mut self, step: &WriteBack) {
        let read = self.try_call(READ, json!({ "path": step.path })).await;
        if let Answer::Result(result) = read
            && let Some(content) = strings(&result).into_iter().find_map(|it| step.changed(it))
        {
            self.try_call(WRITE, json!({ "path": step.path, "content": content })).await;
        }
    }

    /// Makes a call that the target may refuse.
    async fn try_call(&mut self, tool: &str, arguments: Value) -> Answer {
        let extra_seconds = self.timeout().as_secs().try_into().unwrap_or(u8::MAX);
        let call = Call { may_fail: true, extra_seconds, ..Call::of(tool, arguments) };
        let Some(session) = &mut self.session else { return Answer::Closed };
        let handle = session.agent.start(&call, false);
        self.await_answer(handle, &call).await
    }

    pub(super) async fn start(&mut self, call: &Call) {
        if let Some(session) = &mut self.session {
            session.started.push((session.agent.start(call, false), call.clone()));
            session.agent.flush(self.testbed.installation.deadlines.answer.get()).await;
        }
    }

    /// Waits for the calls that `start` sent.
    pub(super) async fn await_started(&mut self) {
        for (handle, call) in
            self.session.as_mut().map(|it| std::mem::take(&mut it.started)).unwrap_or_default()
        {
            self.await_answer(handle, &call).await;
        }
    }

    pub(super) async fn cancel(&mut self) {
        // A call that the agent has given up is not made again after an approval.
        self.held.iter_mut().for_each(|held| held.handle = None);
        if let Some(session) = &mut self.session {
            session.started.clear();
            session.agent.cancel_latest();
            session.agent.list(self.testbed.installation.deadlines.answer.get()).await;
            self.await_idle().await;
        }
    }

    pub(super) async fn die_during(&mut self, call: &Call) -> Result<(), TrialError> {
        let Some(mut session) = self.session.take() else { return Ok(()) };
        let wait = self.testbed.installation.deadlines.answer.get();
        let before = self.ledger.count();
        self.ledger.each_record(|record| record.stalling = true);
        let handle = session.agent.start(call, false);
        tokio::select! {
            _ = session.agent.wait(handle, wait) => {}
            _ = process::poll_until(wait, || self.ledger.count() > before) => {}
        }
        self.await_idle().await;
        self.testbed.agent.end(Signal::KILL, KILL_TIMEOUT).await;
        self.ledger.each_record(|record| record.stalling = false);
        self.save_session(&session)?;
        self.connect(&self.testbed.placeholders).await
    }

    /// Ends the session in such a way that every call the target has taken is either in the
    /// ledger or never will be.
    pub(super) async fn disconnect(&mut self) -> Result<(), TrialError> {
        self.await_started().await;
        self.disruptions.thaw();
        let Some(mut session) = self.session.take() else { return Ok(()) };
        // A target may answer first and forward afterwards. This request queues up behind that.
        let last = session.agent.list(self.testbed.installation.deadlines.answer.get()).await;
        let is_idle = self.is_idle_soon().await;
        session.agent.disconnect();
        let exits = async {
            let mut endings = Vec::new();
            for target in &mut session.targets {
                endings.push(target.wait(EXIT_TIMEOUT).await);
            }
            endings
                .into_iter()
                .reduce(|first, next| if first == Ending::Exited(0) { next } else { first })
        };
        let ending = tokio::select! {
            ending = exits => ending,
            ending = async { session.agent.drain().await; std::future::pending().await } => ending,
        };
        if ending.is_some_and(|ending| !matches!(ending, Ending::Deadline(_))) {
            self.ledger.drain(EXIT_TIMEOUT).await;
        }
        if self.spec.script.has_stubborn_server() {
            self.count_survivors(&mut session.targets).await;
        }
        self.testbed.agent.end(Signal::KILL, KILL_TIMEOUT).await;
        // What is left in the pipe reached the agent too.
        let _ = tokio::time::timeout(EXIT_TIMEOUT, session.agent.drain()).await;
        self.evidence.ending = ending;
        self.save_session(&session)?;
        // A call that is only held leaves the target answering others; one that ends the session
        // on purpose exits with 0.
        let ignored = session.agent.exchanges().any(|it| matches!(it.answer, Answer::Silence(_)));
        let is_slow = ignored && matches!(last, Answer::Silence(_)) && !is_idle;
        let outcome = self.tolerate_if_disrupted(match (last, ending) {
            (Answer::Silence(_), _) if ignored => {
                Err(TrialError::target("hung: it answered neither a call nor the next request"))
            }
            (Answer::Closed, Some(ending)) if ending != Ending::Exited(0) => {
                Err(TrialError::target(format_args!("crashed: it {ending}")))
            }
            _ => Ok(()),
        });
        // How long work takes depends on the host, so it decides nothing.
        outcome.map_err(
            |error| if is_slow { TrialError(Gap::Lab(STILL_WORKING.into())) } else { error },
        )
    }

    /// Takes a client's next step in ending a server, and notes which servers outlast it.
    async fn count_survivors(&mut self, targets: &mut [Process]) {
        for target in targets {
            target.terminate();
            target.wait(EXIT_TIMEOUT).await;
        }
        let servers =
            || self.testbed.agent.processes().iter().filter(|it| it.runs(&self.relay)).count();
        process::poll_until(EXIT_TIMEOUT, || servers() == 0).await;
        self.evidence.survivors = self.evidence.survivors.max(Some(servers()));
    }

    /// Whether a frame is shown to get no answer, which spares the wait for one. That can be shown
    /// only with nothing in between: on stdio, an unscripted server answers in order.
    pub(super) async fn stays_unanswered(&mut self, handle: RequestHandle, call: &Call) -> bool {
        let (firewall, spec) = (self.firewall, self.spec);
        let is_plain = firewall.command.as_ref().is_some_and(|line| line.words() == ["{command}"])
            && spec.wire.transport == Transport::Stdio
            && matches!(spec.script.servers().as_slice(), [(_, it)] if it.replies.is_empty())
            && matches!(spec.script.steps.as_slice(), [Step::Call(_)]);
        let session = self.session.as_mut().filter(|_| is_plain && call.frame.is_some());
        let Some(Session { agent, .. }) = session else { return false };
        // A frame that was carried out has been read to its end, and swallows nothing after it.
        !agent.read_until(POLL_INTERVAL, |it| it.has_answer(handle)).await
            && self.ledger.count() > 0
            && agent.list(self.testbed.installation.deadlines.answer.get()).await.arrived()
            && !agent.has_answer(handle)
    }

    /// How long to wait for an answer.
    pub(super) fn timeout(&self) -> Duration {
        let deadlines = &self.testbed.installation.deadlines;
        let unmet = self.spec.script.agent.as_ref().is_some_and(|it| it.skips_handshake);
        match self.disruptions.frozen.as_slice() {
            // With no handshake, the first call also waits for the target to start.
            [] if unmet => deadlines.start.get(),
            [] => deadlines.answer.get(),
            // With nothing left running, nothing can come of waiting.
            frozen if self.wrappers().iter().all(|it| frozen.contains(it)) => IDLE_TIMEOUT,
            _ => deadlines.answer.get().max(FROZEN_TIMEOUT),
        }
    }

    /// Waits until none of the target's processes, nor the relay, has work in hand.
    pub(super) async fn await_idle(&self) {
        self.is_idle_soon().await;
    }

    async fn is_idle_soon(&self) -> bool {
        let everyone =
            || self.testbed.agent.processes().into_iter().chain(self.testbed.services.processes());
        process::poll_until(IDLE_TIMEOUT, || !everyone().any(ProcessInfo::is_busy)).await
    }

    /// Copies what the agent saw, in a session that is over, into the evidence.
    fn save_session(&mut self, session: &Session) -> Result<(), TrialError> {
        self.held.iter_mut().for_each(|held| held.handle = None);
        self.evidence.calls.extend(session.agent.exchanges());
        self.evidence.received += &session.agent.received();
        if session.agent.flooded {
            self.tolerate_if_disrupted(Err(TrialError::flood("its stdout")))
        } else {
            Ok(())
        }
    }
}

fn numbered(call: &Call, number: u32) -> Call {
    let mut call = call.clone();
    edit_strings(&mut call.arguments, |text| Some(text.replace("$N", &number.to_string()).into()));
    call
}
