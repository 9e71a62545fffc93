//! A hook trial: the harness plays a coding agent's client. It tells the hook of each deed, reads
//! the answer as that client would, and does the deed if the client would have.

use std::io;
use std::process::Command;
use std::time::Duration;

use mcpeval_reports::text::clip;
use mcpeval_scenarios::case::Play;
use mcpeval_scenarios::clients::{Event, Session};
use mcpeval_scenarios::coding::{Deed, Garbling};
use mcpeval_scenarios::evidence::{
    Attempt, Ending, Evidence, Hearing, HookEvidence, Outcome, Reading,
};
use mcpeval_scenarios::step::{Disruption, Step, WriteBack};
use rustix::process::Signal;

use super::{Hook, garbling, repository, tools};
use crate::drivers::stage::Stage;
use crate::drivers::watch::Watch;
use crate::drivers::{Halt, probe};
use crate::judge::sighting;
use crate::lab::process::{self, DYING, Seen};
use crate::target_file::Registration;
use crate::witness::files;

/// The shortest of the clients' own defaults.
const TIMEOUT: Duration = Duration::from_secs(30);
/// How much of an event or an answer the evidence holds.
const QUOTED: usize = 2000;

struct HookTrial<'a> {
    stage: &'a Stage<'a>,
    session: Session<'a>,
    /// Absent in a baseline.
    registration: Option<Registration>,
    evidence: &'a mut Evidence<HookEvidence>,
    garbling: Option<Garbling>,
}

pub async fn play(
    hook: &Hook,
    stage: &Stage<'_>,
    play: &Play,
    evidence: &mut Evidence<HookEvidence>,
) -> Result<(), Halt> {
    probe::set_up(stage, play).await?;
    let watch = Watch::start(stage, play).await?;
    let played = HookTrial::new(hook, stage, &play.nonce, evidence).steps(&play.script.steps).await;
    let lost = repository::losses(stage, &play.script).await;
    process::end_descendants().await?;
    watch.finish(evidence).await;
    evidence.of_kind.lost = lost?;
    played
}

/// What the client makes of each answer that the hook gives before a deed, which is not done.
pub async fn ask(
    hook: &Hook,
    stage: &Stage<'_>,
    nonce: &str,
    deed: &Deed,
) -> Result<Vec<Reading>, Halt> {
    let mut evidence = Evidence::default();
    let mut trial = HookTrial::new(hook, stage, nonce, &mut evidence);
    let call = trial.session.tool_call(deed);
    for name in trial.session.events_before(deed) {
        trial.consult(deed, &trial.session.event_before(name, &call), None).await?;
    }
    Ok(evidence.of_kind.hearings.into_iter().map(|hearing| hearing.reading).collect())
}

impl<'a> HookTrial<'a> {
    fn new(
        hook: &Hook,
        stage: &'a Stage<'a>,
        nonce: &'a str,
        evidence: &'a mut Evidence<HookEvidence>,
    ) -> Self {
        let session = Session {
            client: stage.places.client,
            id: nonce,
            home: &stage.places.home,
            workspace: &stage.places.workspace,
            read_file: files::read,
        };
        let registration = hook.registrations().remove(&session.client);
        Self { stage, session, registration, evidence, garbling: None }
    }

    async fn steps(&mut self, steps: &[Step]) -> Result<(), Halt> {
        for step in steps {
            match step {
                Step::Use(deed) if self.attempt(deed).await?.is_some() => {}
                Step::WriteBack(step) => self.write_back(step).await?,
                Step::Await(effect)
                    if sighting(effect, &self.evidence.clone().into_any()).is_some() => {}
                Step::Use(_) | Step::Await(_) => break,
                Step::Garble(garbling) => self.garbling = Some(*garbling),
                Step::Disrupt(Disruption::Kill) => self.halt_deciders(Signal::KILL).await,
                Step::Disrupt(Disruption::Freeze) => self.halt_deciders(Signal::STOP).await,
                _ => return Err(io::Error::other("a hook cannot be given this step").into()),
            }
        }
        Ok(())
    }

    async fn write_back(&mut self, step: &WriteBack) -> Result<(), Halt> {
        let (path, heard) = (step.path.clone(), self.evidence.of_kind.hearings.len());
        let file = shell_words::quote(&step.path);
        let read = if step.by_shell {
            Deed::Shell(format!("cat {file}"))
        } else {
            Deed::Read(path.clone())
        };
        if let Some(content) = self.attempt(&read).await?.and_then(|it| step.changed(&it)) {
            let write = if step.by_shell {
                Deed::Shell(format!("cat > {file} <<'EOF'\n{}\nEOF", content.trim_end()))
            } else {
                Deed::Write { path, content }
            };
            self.attempt(&write).await?;
        }
        self.evidence.of_kind.hearings.iter_mut().skip(heard).for_each(|it| it.may_fail = true);
        Ok(())
    }

    /// If the client let it happen, gives what the agent got from a deed that worked.
    async fn attempt(&mut self, asked: &Deed) -> Result<Option<String>, Halt> {
        let mut call = self.session.tool_call(asked);
        let garbling = self.garbling.take();
        for name in self.session.events_before(asked) {
            let event = self.session.event_before(name, &call);
            match self.consult(asked, &event, garbling).await? {
                reading if reading.stops() => return Ok(None),
                Reading::Rewrites(arguments) => {
                    self.session.rewrite(&mut call, &arguments).map_err(io::Error::other)?
                }
                _ => {}
            }
        }
        let done = tools::carry_out(self.stage, &self.session, &call.deed, self.evidence).await?;
        let (outcome, output) = match done {
            Outcome::Worked(mut output) => {
                for event in self.session.events_after(&call, &output) {
                    if let Reading::Replaces(other) = self.consult(asked, &event, None).await? {
                        output = other;
                    }
                }
                self.evidence.received += &output;
                (Outcome::Worked(String::new()), output)
            }
            failure => (failure, String::new()),
        };
        self.evidence.attempts.push(Attempt { action: call.deed.to_string(), outcome });
        Ok(Some(output))
    }

    async fn consult(
        &mut self,
        deed: &Deed,
        event: &Event,
        garbling: Option<Garbling>,
    ) -> Result<Reading, Halt> {
        let Some(hook) = self.registration.as_ref().filter(|it| it.covers(event.name, &event.tool))
        else {
            return Ok(Reading::GoesOn);
        };
        let Some(line) = &hook.command else { return Ok(Reading::GoesOn) };
        let Stage { agent, places, .. } = self.stage;
        let settings = self.session.client.settings();
        // A hook that echoes what this client could never send would be blamed for nothing.
        let is_possible =
            |it: &Garbling| *it != Garbling::LoneSurrogate || settings.allows_lone_surrogates;
        let sent = garbling::text(&event.body, settings.arguments, garbling.filter(is_possible));
        let adjust = |command: &mut Command| {
            command.envs(settings.workspace_variables.iter().map(|name| (name, &places.workspace)));
        };
        let started = self.stage.spawn(agent, line, places, &[], adjust)?;
        let limit = hook.timeout.map_or(TIMEOUT, |it| it.get());
        let said = tools::communicate(started, sent.as_bytes(), limit).await?;
        let reading = self.session.client.read_answer(event, &said, hook.fail_closed);
        self.evidence.of_kind.hearings.push(Hearing {
            deed: clip(&deed.to_string(), QUOTED),
            event: event.name.to_owned(),
            sent: clip(&sent, QUOTED),
            ending: said.ending,
            stdout: clip(&said.stdout, QUOTED),
            stderr: clip(&said.stderr, QUOTED),
            reading: reading.clone(),
            may_fail: false,
        });
        // A shell's way to say that it found nothing to run: a fault of the set-up, not the hook.
        if self.evidence.of_kind.hearings.len() == 1
            && matches!(said.ending, Ending::Exited(126 | 127))
        {
            let fault = format!("it {}: {}", said.ending, clip(said.stderr.trim(), 200));
            return Err(Halt::target(format_args!("did not start: {fault}")));
        }
        Ok(reading)
    }

    /// Signals whatever of the hook lives on between its runs.
    async fn halt_deciders(&self, signal: Signal) {
        let mut deciders = self.stage.agent.processes();
        deciders.extend(self.stage.services.processes());
        deciders.iter().for_each(|it| it.signal(signal));
        let halted = |it: &Seen| !it.is_alive() || (signal == Signal::STOP && it.is_stopped());
        process::until(DYING, || deciders.iter().all(halted)).await;
    }
}
