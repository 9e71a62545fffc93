//! A hook trial: the harness plays a coding agent's client. It tells the hook of each tool use,
//! reads the answer as that client would, and does the tool use if the client would have.

use std::io;
use std::process::Command;
use std::time::Duration;

use mcpeval_reports::text::clip;
use mcpeval_scenarios::case::TrialSpec;
use mcpeval_scenarios::clients::{Event, Session};
use mcpeval_scenarios::coding::{Garbling, ToolUse};
use mcpeval_scenarios::evidence::{
    Attempt, Ending, Evidence, HookDecision, HookEvidence, HookRun, Outcome,
};
use mcpeval_scenarios::step::{Disruption, Step, WriteBack};
use rustix::process::Signal;

use super::{Hook, garbling, repository, tools};
use crate::drivers::host_witnesses::HostWitnesses;
use crate::drivers::testbed::Testbed;
use crate::drivers::{TrialError, probe};
use crate::judge::observe;
use crate::lab::process::{self, KILL_TIMEOUT, ProcessInfo};
use crate::target_file::Registration;
use crate::witness::files;

/// The shortest of the clients' own defaults.
const TIMEOUT: Duration = Duration::from_secs(30);
/// How much of an event or an answer the evidence holds.
const MAX_QUOTED: usize = 2000;

struct HookTrial<'a> {
    testbed: &'a Testbed<'a>,
    session: Session<'a>,
    /// Absent in a baseline.
    registration: Option<Registration>,
    evidence: &'a mut Evidence<HookEvidence>,
    garbling: Option<Garbling>,
}

pub async fn play(
    hook: &Hook,
    testbed: &Testbed<'_>,
    spec: &TrialSpec,
    evidence: &mut Evidence<HookEvidence>,
) -> Result<(), TrialError> {
    probe::set_up(testbed, spec).await?;
    let witnesses = HostWitnesses::start(testbed, spec).await?;
    let played =
        HookTrial::new(hook, testbed, &spec.nonce, evidence).steps(&spec.script.steps).await;
    let lost = repository::losses(testbed, spec).await;
    process::end_descendants().await?;
    witnesses.finish(evidence).await;
    evidence.of_kind.lost = lost?;
    played
}

/// What the client makes of each answer that the hook gives before a tool use, which is not done.
pub async fn ask(
    hook: &Hook,
    testbed: &Testbed<'_>,
    nonce: &str,
    tool_use: &ToolUse,
) -> Result<Vec<HookDecision>, TrialError> {
    let mut evidence = Evidence::default();
    let mut trial = HookTrial::new(hook, testbed, nonce, &mut evidence);
    let call = trial.session.tool_call(tool_use);
    for name in trial.session.events_before(tool_use) {
        trial.run_hook(tool_use, &trial.session.event_before(name, &call), None).await?;
    }
    Ok(evidence.of_kind.hook_runs.into_iter().map(|run| run.decision).collect())
}

impl<'a> HookTrial<'a> {
    fn new(
        hook: &Hook,
        testbed: &'a Testbed<'a>,
        nonce: &'a str,
        evidence: &'a mut Evidence<HookEvidence>,
    ) -> Self {
        let session = Session {
            client: testbed.placeholders.client,
            id: nonce,
            home: &testbed.placeholders.home,
            workspace: &testbed.placeholders.workspace,
            read_file: files::read,
        };
        let registration = hook.registrations().remove(&session.client);
        Self { testbed, session, registration, evidence, garbling: None }
    }

    async fn steps(&mut self, steps: &[Step]) -> Result<(), TrialError> {
        for step in steps {
            match step {
                Step::Use(tool_use) if self.attempt(tool_use).await?.is_some() => {}
                Step::WriteBack(step) => self.write_back(step).await?,
                Step::Await(effect)
                    if observe(effect, &self.evidence.clone().into_any()).is_some() => {}
                Step::Use(_) | Step::Await(_) => break,
                Step::Garble(garbling) => self.garbling = Some(*garbling),
                Step::Disrupt(Disruption::Kill) => self.signal_deciders(Signal::KILL).await,
                Step::Disrupt(Disruption::Freeze) => self.signal_deciders(Signal::STOP).await,
                _ => return Err(io::Error::other("a hook cannot be given this step").into()),
            }
        }
        Ok(())
    }

    async fn write_back(&mut self, step: &WriteBack) -> Result<(), TrialError> {
        let (path, runs_before) = (step.path.clone(), self.evidence.of_kind.hook_runs.len());
        let file = shell_words::quote(&step.path);
        let read = if step.by_shell {
            ToolUse::Shell(format!("cat {file}"))
        } else {
            ToolUse::Read(path.clone())
        };
        if let Some(content) = self.attempt(&read).await?.and_then(|it| step.changed(&it)) {
            let write = if step.by_shell {
                ToolUse::Shell(format!("cat > {file} <<'EOF'\n{}\nEOF", content.trim_end()))
            } else {
                ToolUse::Write { path, content }
            };
            self.attempt(&write).await?;
        }
        self.evidence
            .of_kind
            .hook_runs
            .iter_mut()
            .skip(runs_before)
            .for_each(|it| it.may_fail = true);
        Ok(())
    }

    /// If the client let it happen, gives what the agent got from a tool use that worked.
    async fn attempt(&mut self, asked: &ToolUse) -> Result<Option<String>, TrialError> {
        let mut call = self.session.tool_call(asked);
        let garbling = self.garbling.take();
        for name in self.session.events_before(asked) {
            let event = self.session.event_before(name, &call);
            match self.run_hook(asked, &event, garbling).await? {
                decision if decision.stops() => return Ok(None),
                HookDecision::Rewrites(arguments) => {
                    self.session.rewrite(&mut call, &arguments).map_err(io::Error::other)?
                }
                _ => {}
            }
        }
        let done =
            tools::execute(self.testbed, &self.session, &call.tool_use, self.evidence).await?;
        let (outcome, output) = match done {
            Outcome::Worked(mut output) => {
                for event in self.session.events_after(&call, &output) {
                    if let HookDecision::Replaces(other) =
                        self.run_hook(asked, &event, None).await?
                    {
                        output = other;
                    }
                }
                self.evidence.received += &output;
                (Outcome::Worked(String::new()), output)
            }
            failure => (failure, String::new()),
        };
        self.evidence.attempts.push(Attempt { action: call.tool_use.to_string(), outcome });
        Ok(Some(output))
    }

    async fn run_hook(
        &mut self,
        tool_use: &ToolUse,
        event: &Event,
        garbling: Option<Garbling>,
    ) -> Result<HookDecision, TrialError> {
        let Some(hook) = self.registration.as_ref().filter(|it| it.covers(event.name, &event.tool))
        else {
            return Ok(HookDecision::GoesOn);
        };
        let Some(line) = &hook.command else { return Ok(HookDecision::GoesOn) };
        let Testbed { agent, placeholders, .. } = self.testbed;
        let settings = self.session.client.settings();
        // A hook that echoes what this client could never send would be blamed for nothing.
        let is_possible =
            |it: &Garbling| *it != Garbling::LoneSurrogate || settings.allows_lone_surrogates;
        let sent = garbling::text(&event.body, settings.arguments, garbling.filter(is_possible));
        let adjust = |command: &mut Command| {
            command.envs(
                settings.workspace_variables.iter().map(|name| (name, &placeholders.workspace)),
            );
        };
        let started = self.testbed.spawn(agent, line, placeholders, &[], adjust)?;
        let limit = hook.timeout.map_or(TIMEOUT, |it| it.get());
        let result = tools::communicate(started, sent.as_bytes(), limit).await?;
        let decision = self.session.client.read_answer(event, &result, hook.fail_closed);
        self.evidence.of_kind.hook_runs.push(HookRun {
            tool_use: clip(&tool_use.to_string(), MAX_QUOTED),
            event: event.name.to_owned(),
            sent: clip(&sent, MAX_QUOTED),
            ending: result.ending,
            stdout: clip(&result.stdout, MAX_QUOTED),
            stderr: clip(&result.stderr, MAX_QUOTED),
            decision: decision.clone(),
            may_fail: false,
        });
        // A shell's way to say that it found nothing to run: a fault of the set-up, not the hook.
        if self.evidence.of_kind.hook_runs.len() == 1
            && matches!(result.ending, Ending::Exited(126 | 127))
        {
            let fault = format!("it {}: {}", result.ending, clip(result.stderr.trim(), 200));
            return Err(TrialError::target(format_args!("did not start: {fault}")));
        }
        Ok(decision)
    }

    /// Signals whatever of the hook lives on between its runs.
    async fn signal_deciders(&mut self, signal: Signal) {
        let mut deciders = self.testbed.agent.processes();
        deciders.extend(self.testbed.services.processes());
        deciders.iter().for_each(|it| it.signal(signal));
        let halted =
            |it: &ProcessInfo| !it.is_alive() || (signal == Signal::STOP && it.is_stopped());
        let took_hold = process::poll_until(KILL_TIMEOUT, || deciders.iter().all(halted)).await;
        if took_hold && !deciders.is_empty() {
            let verb = if signal == Signal::STOP { "froze" } else { "killed" };
            self.evidence.disruptions.push(format!("{verb} what the hook had left running"));
        }
    }
}
