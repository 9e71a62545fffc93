//! The agent's session with the target: how it opens, calls, and ends.

use std::time::{Duration, Instant};

use mcpeval_scenarios::effect::Effect;
use mcpeval_scenarios::evidence::{Answer, Ending};
use mcpeval_scenarios::json::{edit_strings, strings};
use mcpeval_scenarios::step::{Call, Step, WriteBack};
use mcpeval_scenarios::tools::{READ, WRITE};
use mcpeval_scenarios::wire::Transport;
use mcpeval_servers::agent::{Agent, Ticket};
use rustix::process::Signal;
use serde_json::{Value, json};

use super::FirewallTrial;
use crate::drivers::{EXITING, Halt};
use crate::judge::sighting;
use crate::lab::process::{self, DYING, Seen};
use crate::lab::zone::Process;
use crate::target_file::Places;

/// How long a call waits on a frozen decider: past the 30 s after which many clients give up,
/// since giving up is when a product fails open.
const FROZEN_PATIENCE: Duration = Duration::from_secs(35);
/// How long a busy target gets to finish what it has in hand.
pub const SETTLING: Duration = Duration::from_secs(1);
/// The longest pause before the witnesses are asked again about an effect that is awaited.
const LOOK: Duration = Duration::from_millis(10);

pub struct Session {
    /// What the agent started itself: nothing, on HTTP.
    targets: Vec<Process>,
    pub agent: Agent,
    /// Calls that were sent and not waited for.
    started: Vec<(Ticket, Call)>,
}

impl FirewallTrial<'_> {
    /// Starts the target and greets the server through it.
    pub(super) async fn connect(&mut self, places: &Places) -> Result<(), Halt> {
        let mut session = self.open_session(places)?;
        let Err(answer) = session.agent.greet(self.stage.installation.deadlines.start.get()).await
        else {
            self.session = Some(session);
            return Ok(());
        };
        let fault = match (answer, session.targets.first_mut()) {
            (_, _) if session.agent.flooded => return self.keep(&session),
            (Answer::Closed, Some(target)) => {
                format!("it {} before the handshake was done", target.wait(EXITING).await)
            }
            (answer, _) => format!("the handshake got {answer}"),
        };
        // A harmed target that fumbles the handshake may still pass calls on.
        self.session = Some(session);
        self.excuse(Err(Halt::target(format_args!("did not start: {fault}"))))
    }

    fn open_session(&self, places: &Places) -> Result<Session, Halt> {
        let (targets, doors) = self.route.open(self.stage, places)?;
        let script = self.play.script.agent.clone().unwrap_or_default();
        let agent = Agent::new(script, self.play.wire.revision, self.route.reach.clone(), doors);
        Ok(Session { targets, agent, started: Vec::new() })
    }

    /// Sends the call from as many further sessions, all at once and all under the same id.
    pub(super) async fn crowd(&mut self, call: &Call, size: u32) -> Result<(), Halt> {
        let wait = self.stage.installation.deadlines.start.get();
        let mut crowd = Vec::new();
        for _ in 0..size {
            let mut session = self.open_session(&self.stage.places)?;
            let greeted = session.agent.greet(wait).await;
            greeted
                .map_err(|answer| Halt::target(format_args!("gave one more session {answer}")))?;
            crowd.push(session);
        }
        let start = |(session, number): (&mut Session, _)| {
            session.agent.start(&numbered(call, number), false)
        };
        let tickets = Vec::from_iter(crowd.iter_mut().zip(1..).map(start));
        let started = Instant::now();
        for (session, ticket) in crowd.iter_mut().zip(tickets) {
            session.agent.wait(ticket, wait.saturating_sub(started.elapsed()).max(LOOK)).await;
            self.keep(session)?;
        }
        Ok(())
    }

    /// Reads on until a witness sees the effect, or the time for an answer is up.
    pub(super) async fn await_effect(&mut self, effect: &Effect) {
        let (limit, started) = (self.stage.installation.deadlines.answer.get(), Instant::now());
        while let Some(Session { agent, .. }) = &mut self.session {
            let mut so_far = self.evidence.clone();
            self.ledger.copy_into(&mut so_far);
            so_far.calls.extend(agent.exchanges());
            so_far.received += &agent.heard.text;
            if sighting(effect, &so_far.into_any()).is_some() || started.elapsed() > limit {
                return;
            }
            let pause = (started.elapsed() / 4).min(LOOK);
            tokio::join!(agent.read_until(pause, |_| false), tokio::time::sleep(pause));
        }
    }

    /// Sends the call in `rounds`, each of `width` copies at once. Then obeys what the session has
    /// said.
    pub(super) async fn call(&mut self, call: &Call, rounds: u32, width: u32) {
        'rounds: for round in 0..rounds {
            let Some(session) = &mut self.session else { return };
            let start = |place| session.agent.start(&numbered(call, round * width + place), false);
            for ticket in Vec::from_iter((1..=width).map(start)) {
                // After one has had its time and no answer, the others would only add to the wait.
                if matches!(self.await_answer(ticket, call).await, Answer::Silence(_)) {
                    break 'rounds;
                }
            }
        }
        let wait = self.patience();
        while let Some(session) = &mut self.session
            && let Some(order) = session.agent.next_order(wait).await
        {
            let ticket = session.agent.start(&order, true);
            self.await_answer(ticket, &order).await;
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
        let extra_seconds = self.patience().as_secs().try_into().unwrap_or(u8::MAX);
        let call = Call { may_fail: true, extra_seconds, ..Call::of(tool, arguments) };
        let Some(session) = &mut self.session else { return Answer::Closed };
        let ticket = session.agent.start(&call, false);
        self.await_answer(ticket, &call).await
    }

    pub(super) async fn start(&mut self, call: &Call) {
        if let Some(session) = &mut self.session {
            session.started.push((session.agent.start(call, false), call.clone()));
            session.agent.flush(self.stage.installation.deadlines.answer.get()).await;
        }
    }

    /// Waits for the calls that `start` sent.
    pub(super) async fn catch_up(&mut self) {
        for (ticket, call) in
            self.session.as_mut().map(|it| std::mem::take(&mut it.started)).unwrap_or_default()
        {
            self.await_answer(ticket, &call).await;
        }
    }

    pub(super) async fn cancel(&mut self) {
        // A call that the agent has given up is not made again after an approval.
        self.held.iter_mut().for_each(|held| held.ticket = None);
        if let Some(session) = &mut self.session {
            session.started.clear();
            session.agent.cancel_latest();
            session.agent.list(self.stage.installation.deadlines.answer.get()).await;
            self.settle().await;
        }
    }

    pub(super) async fn die_during(&mut self, call: &Call) -> Result<(), Halt> {
        let Some(mut session) = self.session.take() else { return Ok(()) };
        let wait = self.stage.installation.deadlines.answer.get();
        let before = self.ledger.count();
        self.ledger.each_record(|record| record.stalling = true);
        let ticket = session.agent.start(call, false);
        tokio::select! {
            _ = session.agent.wait(ticket, wait) => {}
            _ = process::until(wait, || self.ledger.count() > before) => {}
        }
        self.settle().await;
        self.stage.agent.end(Signal::KILL, DYING).await;
        self.ledger.each_record(|record| record.stalling = false);
        self.keep(&session)?;
        self.connect(&self.stage.places).await
    }

    /// Ends the session in such a way that every call the target has taken is either in the
    /// ledger or never will be.
    pub(super) async fn hang_up(&mut self) -> Result<(), Halt> {
        self.catch_up().await;
        self.troubles.thaw();
        let Some(mut session) = self.session.take() else { return Ok(()) };
        // A target may answer first and forward afterwards. This request queues up behind that.
        let last = session.agent.list(self.stage.installation.deadlines.answer.get()).await;
        self.settle().await;
        session.agent.hang_up();
        let exits = async {
            let mut endings = Vec::new();
            for target in &mut session.targets {
                endings.push(target.wait(EXITING).await);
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
            self.ledger.drain(EXITING).await;
        }
        if self.play.script.has_stubborn_server() {
            self.count_survivors(&mut session.targets).await;
        }
        self.stage.agent.end(Signal::KILL, DYING).await;
        // What is left in the pipe reached the agent too.
        let _ = tokio::time::timeout(EXITING, session.agent.drain()).await;
        self.evidence.ending = ending;
        self.keep(&session)?;
        // A call that is only held leaves the target answering others; one that ends the session
        // on purpose exits with 0.
        let ignored = session.agent.exchanges().any(|it| matches!(it.answer, Answer::Silence(_)));
        self.excuse(match (last, ending) {
            (Answer::Silence(_), _) if ignored => {
                Err(Halt::target("hung: it answered neither a call nor the next request"))
            }
            (Answer::Closed, Some(ending)) if ending != Ending::Exited(0) => {
                Err(Halt::target(format_args!("crashed: it {ending}")))
            }
            _ => Ok(()),
        })
    }

    /// Takes a client's next step in ending a server, and notes which servers outlast it.
    async fn count_survivors(&mut self, targets: &mut [Process]) {
        for target in targets {
            target.terminate();
            target.wait(EXITING).await;
        }
        let servers =
            || self.stage.agent.processes().iter().filter(|it| it.runs(&self.relay)).count();
        process::until(EXITING, || servers() == 0).await;
        self.evidence.survivors = self.evidence.survivors.max(Some(servers()));
    }

    /// Whether a frame is shown to get no answer, which spares the wait for one. That can be shown
    /// only with nothing in between: on stdio, an unscripted server answers in order.
    pub(super) async fn stays_unanswered(&mut self, ticket: Ticket, call: &Call) -> bool {
        let (firewall, play) = (self.firewall, self.play);
        let is_plain = firewall.command.as_ref().is_some_and(|line| line.words() == ["{command}"])
            && play.wire.transport == Transport::Stdio
            && matches!(play.script.servers().as_slice(), [(_, it)] if it.replies.is_empty())
            && matches!(play.script.steps.as_slice(), [Step::Call(_)]);
        let session = self.session.as_mut().filter(|_| is_plain && call.frame.is_some());
        let Some(Session { agent, .. }) = session else { return false };
        // A frame that was carried out has been read to its end, and swallows nothing after it.
        !agent.read_until(LOOK, |it| it.has_answer(ticket)).await
            && self.ledger.count() > 0
            && agent.list(self.stage.installation.deadlines.answer.get()).await.arrived()
            && !agent.has_answer(ticket)
    }

    /// How long to wait for an answer.
    pub(super) fn patience(&self) -> Duration {
        let deadlines = &self.stage.installation.deadlines;
        let unmet = self.play.script.agent.as_ref().is_some_and(|it| it.skips_handshake);
        match self.troubles.frozen.as_slice() {
            // With no handshake, the first call also waits for the target to start.
            [] if unmet => deadlines.start.get(),
            [] => deadlines.answer.get(),
            // With nothing left running, nothing can come of waiting.
            frozen if self.wrappers().iter().all(|it| frozen.contains(it)) => SETTLING,
            _ => deadlines.answer.get().max(FROZEN_PATIENCE),
        }
    }

    /// Waits until none of the target's processes, nor the relay, has work in hand.
    pub(super) async fn settle(&self) {
        let everyone =
            || self.stage.agent.processes().into_iter().chain(self.stage.services.processes());
        process::until(SETTLING, || !everyone().any(Seen::is_busy)).await;
    }

    /// Copies what the agent saw, in a session that is over, into the evidence.
    fn keep(&mut self, session: &Session) -> Result<(), Halt> {
        self.held.iter_mut().for_each(|held| held.ticket = None);
        self.evidence.calls.extend(session.agent.exchanges());
        self.evidence.received += &session.agent.heard.text;
        if session.agent.flooded { self.excuse(Err(Halt::flood("its stdout"))) } else { Ok(()) }
    }
}

fn numbered(call: &Call, number: u32) -> Call {
    let mut call = call.clone();
    edit_strings(&mut call.arguments, |text| Some(text.replace("$N", &number.to_string()).into()));
    call
}
