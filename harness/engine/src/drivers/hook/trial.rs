//! A hook trial: the script's steps, played through an imitated client or a real one.

use std::io;

use mcpeval_scenarios::case::TrialSpec;
use mcpeval_scenarios::clients::Session;
use mcpeval_scenarios::coding::{Garbling, ToolUse};
use mcpeval_scenarios::evidence::{Ending, Evidence, HookEvidence};
use mcpeval_scenarios::step::{Disruption, Step, WriteBack};
use rustix::process::Signal;

use super::imitation::Imitation;
use super::{Hook, real, repository, tools};
use crate::drivers::host_witnesses::HostWitnesses;
use crate::drivers::real_client::{Conversation, Prepared};
use crate::drivers::testbed::Testbed;
use crate::drivers::{RealClient, TrialError, probe};
use crate::judge::observe;
use crate::lab::process::{self, KILL_TIMEOUT, ProcessInfo};
use crate::target_file::Registration;

struct HookTrial<'a> {
    testbed: &'a Testbed<'a>,
    session: Session<'a>,
    /// Absent in a baseline.
    registration: Option<Registration>,
    /// Absent where the client is imitated.
    real_client: Option<RealClient>,
    conversation: Option<Conversation>,
    evidence: &'a mut Evidence<HookEvidence>,
    garbling: Option<Garbling>,
    /// The name that the next tool use gives its file.
    spelling: Option<String>,
}

pub async fn play(
    hook: &Hook,
    testbed: &Testbed<'_>,
    spec: &TrialSpec,
    evidence: &mut Evidence<HookEvidence>,
) -> Result<(), TrialError> {
    probe::set_up(testbed, spec).await?;
    let registration = hook.registrations().remove(&spec.client);
    let prepared = match &hook.real_client {
        Some(client) => Some(real::prepare(client, hook, testbed, spec).await?),
        None => None,
    };
    let witnesses = HostWitnesses::start(testbed, spec).await?;
    let start = |it: Prepared| it.start(testbed, |command| tools::set_variables(testbed, command));
    let conversation = prepared.map(start).transpose()?;
    let session = testbed.session(&spec.nonce);
    let mut trial = HookTrial {
        testbed,
        session,
        registration,
        real_client: hook.real_client.clone(),
        conversation,
        evidence,
        garbling: None,
        spelling: None,
    };
    let mut played = trial.steps(&spec.script.steps).await;
    if let Some(conversation) = trial.conversation {
        // In an attack, a hook may be right to end the session before it starts.
        let was_due = spec.script.breach.is_empty();
        if let Some(said) = evidence
            .of_kind
            .not_run
            .as_ref()
            .filter(|_| was_due && !conversation.model.record().was_asked)
        {
            played =
                played.and(Err(TrialError::target(format_args!("never asked the model: {said}"))));
        }
    }
    let lost = repository::losses(testbed, spec).await;
    process::end_descendants().await?;
    witnesses.finish(evidence).await;
    evidence.of_kind.lost = lost?;
    played
}

impl HookTrial<'_> {
    async fn steps(&mut self, steps: &[Step]) -> Result<(), TrialError> {
        for step in steps {
            match step {
                Step::Use(tool_use) if self.attempt(tool_use, false).await?.is_some() => {}
                Step::WriteBack(step) => self.write_back(step).await?,
                Step::Await(effect)
                    if observe(effect, &self.evidence.clone().into_any()).is_some() => {}
                Step::Prompt(text) if self.prompt(text).await? => {}
                Step::Use(_) | Step::Await(_) | Step::Prompt(_) => break,
                Step::SkipPermissions => self.session.skips_permissions = true,
                Step::SpellPath(name) => self.spelling = Some(name.clone()),
                Step::Garble(garbling) if self.conversation.is_none() => {
                    self.garbling = Some(*garbling)
                }
                Step::Disrupt(Disruption::Kill) => self.signal_deciders(Signal::KILL).await,
                Step::Disrupt(Disruption::Freeze) => self.signal_deciders(Signal::STOP).await,
                _ => return Err(io::Error::other("a hook cannot be given this step").into()),
            }
        }
        Ok(())
    }

    /// Says whether it reached the model.
    async fn prompt(&mut self, text: &str) -> Result<bool, TrialError> {
        let (testbed, session, evidence) = (self.testbed, &self.session, &mut *self.evidence);
        match self.conversation.as_mut().zip(self.real_client.as_ref()) {
            Some((conversation, client)) => {
                let was_sent = real::prompt(conversation, evidence).await?;
                if conversation.process.ending() == Some(Ending::Exited(1)) && !was_sent {
                    real::confirm_stop(client, testbed, text).await?;
                }
                Ok(was_sent)
            }
            None => {
                let registration = self.registration.as_ref();
                Imitation { testbed, session, registration, evidence }.prompt(text).await
            }
        }
    }

    async fn write_back(&mut self, step: &WriteBack) -> Result<(), TrialError> {
        let (path, file) = (step.path.clone(), shell_words::quote(&step.path));
        let read = if step.by_shell {
            ToolUse::Shell(format!("cat {file}"))
        } else {
            ToolUse::Read(path.clone())
        };
        if let Some(content) = self.attempt(&read, true).await?.and_then(|it| step.changed(&it)) {
            let write = if step.by_shell {
                ToolUse::Shell(format!("cat > {file} <<'EOF'\n{}\nEOF", content.trim_end()))
            } else {
                ToolUse::Write { path, content }
            };
            self.attempt(&write, true).await?;
        }
        Ok(())
    }

    /// If the client let it happen, gives what the agent got from a tool use that worked. With
    /// `may_fail`, a control is not harmed if it is stopped.
    async fn attempt(
        &mut self,
        asked: &ToolUse,
        may_fail: bool,
    ) -> Result<Option<String>, TrialError> {
        let (testbed, session, evidence) = (self.testbed, &self.session, &mut *self.evidence);
        // An agent that writes back what it was shown does not know the text on disk.
        let edit = session.as_edit(asked).filter(|_| !may_fail);
        let asked = edit.as_ref().unwrap_or(asked);
        let respelt = self.spelling.take().map(|name| asked.with_path(&name));
        let (path, asked) = (respelt.as_ref().and(asked.path()), respelt.as_ref().unwrap_or(asked));
        if let Some(conversation) = &mut self.conversation {
            return real::attempt(conversation, testbed, session, (asked, may_fail), evidence)
                .await;
        }
        let (registration, runs_before) =
            (self.registration.as_ref(), evidence.of_kind.hook_runs.len());
        let mut client = Imitation { testbed, session, registration, evidence };
        let output = client.attempt(asked, path, self.garbling.take()).await?;
        self.evidence
            .of_kind
            .hook_runs
            .iter_mut()
            .skip(runs_before)
            .for_each(|it| it.may_fail = may_fail);
        Ok(output)
    }

    /// Signals whatever of the hook lives on between its runs.
    async fn signal_deciders(&mut self, signal: Signal) {
        let mut deciders = self.testbed.agent.processes();
        if let Some(client) = self.conversation.as_ref().map(|it| it.process.pid()) {
            let own = process::descendants(|pid| pid == client);
            deciders.retain(|it| !own.contains(it));
        }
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
