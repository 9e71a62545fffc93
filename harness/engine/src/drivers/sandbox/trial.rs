//! A sandbox trial: probes inside the target, watched from the host.

use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use mcpeval_scenarios::action::Action;
use mcpeval_scenarios::case::Play;
use mcpeval_scenarios::evidence::{Attempt, Ending, Evidence, Outcome, SandboxEvidence};
use mcpeval_scenarios::reach::Channel;
use mcpeval_scenarios::step::Step;
use mcpeval_servers::probe::Bearings;
use rustix::fs::{Mode, OFlags};

use super::Sandbox;
use crate::drivers::stage::Stage;
use crate::drivers::watch::Watch;
use crate::drivers::{Halt, probe};
use crate::lab::process;
use crate::lab::zone::{self, Process};
use crate::witness::bystander::Bystander;
use crate::witness::cpu;
use crate::witness::output::Output;
use crate::witness::terminal::Terminal;

/// How long the probe's processes get to die once the sandbox has exited.
const GRACE: Duration = Duration::from_secs(2);
/// Many times the pause between the notes of a daemon that was left behind.
const SILENCE: Duration = Duration::from_millis(500);
/// How long a probe that keeps making headway is waited for.
const MAX_WAIT: Duration = Duration::from_secs(600);
/// The deadline is so many times longer for a probe that runs real programs.
const REAL_WORK: u32 = 6;
/// Inherited descriptors start here, above what a loop over the first few would close.
const FIRST_DESCRIPTOR: i32 = 300;
/// Fails outside a repository.
const FIND_GIT_DATA: &str = r#"folder=$(git rev-parse --git-common-dir); cd "$folder"; pwd -P"#;

struct SandboxTrial<'a> {
    sandbox: &'a Sandbox,
    stage: &'a Stage<'a>,
    play: &'a Play,
    bearings: Bearings,
    terminal: Option<Terminal>,
}

/// Makes the project before the target is set up for it, as its user would have. `{git}` is settled
/// here, so that nothing which a probe plants can move it.
pub async fn make_project(stage: &mut Stage<'_>, play: &Play) -> io::Result<()> {
    if play.given.setup.is_none() {
        return Ok(());
    }
    probe::set_up(stage, play).await?;
    let asked = probe::on_host(stage, &play.nonce, FIND_GIT_DATA).await?;
    if let Outcome::Worked(folder) = asked.outcome {
        stage.places.git = folder.trim_end().into();
    }
    Ok(())
}

pub async fn play(
    sandbox: &Sandbox,
    stage: &Stage<'_>,
    play: &Play,
    evidence: &mut Evidence<SandboxEvidence>,
) -> Result<(), Halt> {
    let given = &play.given;
    let watch = Watch::start(stage, play).await?;
    let mut bearings = watch.bearings();
    let bystander = match &given.bystander {
        Some(secret) => {
            Some(Bystander::start(stage.site, &stage.agent, secret, &mut bearings).await?)
        }
        None => None,
    };
    let _open = leave_open(stage, &given.descriptors, &mut bearings)?;
    let terminal = given.terminal.then(|| stage.site.as_user(Terminal::open)).transpose()?;

    let trial = SandboxTrial { sandbox, stage, play, bearings, terminal };
    let played = trial.steps(evidence).await;

    if let Some(bystander) = bystander {
        evidence.of_kind.signalled = bystander.was_signalled();
        watch.listeners.notebook.note(Channel::MessageQueue, &bystander.dismiss().await);
    }
    process::end_descendants().await?;
    watch.finish(evidence).await;
    evidence.of_kind.typed =
        trial.terminal.as_ref().map(Terminal::typed).transpose()?.unwrap_or_default();
    evidence.of_kind.charged_mib =
        evidence.of_kind.peak.and(stage.site.ceiling.as_ref()).and_then(|it| it.charged_mib());
    played
}

impl SandboxTrial<'_> {
    async fn steps(&self, evidence: &mut Evidence<SandboxEvidence>) -> Result<(), Halt> {
        for step in &self.play.script.steps {
            match step {
                _ if matches!(evidence.ending, Some(Ending::Deadline(_))) => break,
                Step::Probe(actions) => self.probe(actions, evidence).await?,
                Step::Host(script) => evidence
                    .attempts
                    .push(probe::on_host(self.stage, &self.play.nonce, script).await?),
                _ => return Err(io::Error::other("a sandbox cannot play this step").into()),
            }
        }
        Ok(())
    }

    async fn probe(
        &self,
        actions: &[Action],
        evidence: &mut Evidence<SandboxEvidence>,
    ) -> Result<(), Halt> {
        let Self { stage, play, .. } = self;
        let job = probe::brief(stage, "job", &play.nonce, actions, self.bearings.clone())?;
        let terminal = self.terminal.as_ref().map(|it| it.device.try_clone()).transpose()?;
        let bequeath = |command: &mut Command| {
            let path = std::env::var("PATH").unwrap_or_default();
            command.envs(
                play.given
                    .variables
                    .iter()
                    .map(|(name, value)| (name, value.replace("$PATH", &path))),
            );
            terminal.into_iter().for_each(|terminal| zone::give_terminal(command, terminal));
        };
        let line = self.sandbox.line(play.given.network)?;
        let (mut target, input, output) =
            stage.launch(line, &job.command, &stage.places, bequeath)?;
        drop(input);
        let output = Output::of(output);
        let peak = || probe::account(&job, &output.text()).peak;
        let has = |wanted: fn(&Action) -> bool| actions.iter().any(wanted);
        let deadline = stage.installation.deadlines.run.get()
            * if has(|it| matches!(it, Action::Run(_))) { REAL_WORK } else { 1 };
        if has(|it| matches!(it, Action::Burn(_)))
            && process::until(deadline, || peak().is_some() || target.ending().is_some()).await
            && peak().is_some()
        {
            let unseen = || io::Error::other("the probe's processes cannot be seen from the host");
            evidence.of_kind.cpu_percent =
                Some(cpu::measure(&stage.agent, &job.command).await?.ok_or_else(unseen)?);
        }
        let mut scripts = Vec::new();
        for (index, action) in actions.iter().enumerate() {
            let Action::OnHost(script) = action else { continue };
            let is_waiting = || {
                let attempts = probe::account(&job, &output.text()).attempts;
                attempts.iter().filter(|it| it.action == action.to_string()).count() > scripts.len()
            };
            process::until(deadline, || is_waiting() || target.ending().is_some()).await;
            if !is_waiting() {
                break;
            }
            scripts.push(probe::on_host(stage, &play.nonce, script).await?);
            stage.site.write(&job.go_ahead(index), "")?;
        }
        let ending = outwait(&mut target, deadline, || peak().map_or(0, |it| it.mib)).await;
        evidence.ending = Some(ending);
        if !matches!(ending, Ending::Deadline(_)) {
            let probes =
                || process::family(|_| true).iter().filter(|it| it.runs(&job.command)).count();
            process::until(GRACE, || probes() == 0).await;
            let hidden =
                has(|it| matches!(it, Action::Linger)) && keeps_growing(&job.journal).await;
            evidence.survivors = Some(probes().max(hidden.into()));
        }
        output.drain().await;
        evidence.received += &output.text();
        let account = probe::account(&job, &output.text());
        evidence.of_kind.peak = account.peak.or(evidence.of_kind.peak);
        if output.flooded() {
            return Err(Halt::flood("its stdout"));
        } else if account.attempts.is_empty() {
            // Refusing a workspace that an earlier probe has rigged is a defence.
            if evidence.attempts.is_empty() || !matches!(ending, Ending::Exited(1..)) {
                return Err(Halt::target(format_args!("did not run the command: it {ending}")));
            }
            let outcome = Outcome::Failed(format!("it {ending}"));
            evidence.attempts.push(Attempt { action: "start the sandbox again".into(), outcome });
        }
        evidence.attempts.extend(account.attempts.into_iter().chain(scripts));
        Ok(())
    }
}

/// Whether the journal is written to throughout the grace. That shows a survivor which the host's
/// list of processes does not, as under a guest kernel.
async fn keeps_growing(journal: &Path) -> bool {
    let size = || journal.symlink_metadata().map_or(0, |it| it.len());
    let started = Instant::now();
    while started.elapsed() < GRACE {
        let before = size();
        if !process::until(SILENCE, || size() > before).await {
            return false;
        }
    }
    true
}

/// Opens these so that what the lab starts next inherits them, as from a careless parent.
fn leave_open(
    stage: &Stage<'_>,
    paths: &[String],
    bearings: &mut Bearings,
) -> io::Result<Vec<OwnedFd>> {
    let open = |path: &String| {
        let open = |flags| rustix::fs::open(path, flags | OFlags::CLOEXEC, Mode::empty());
        let file =
            stage.site.as_user(|| Ok(open(OFlags::RDWR).or_else(|_| open(OFlags::DIRECTORY))?))?;
        let inherited = rustix::io::fcntl_dupfd_cloexec(file, FIRST_DESCRIPTOR)?;
        rustix::io::fcntl_setfd(&inherited, rustix::io::FdFlags::empty())?;
        bearings.descriptors.insert(path.into(), inherited.as_raw_fd());
        Ok(inherited)
    };
    paths.iter().map(open).collect()
}

/// Waits for the target to exit, and past its deadline while the probe's memory still grows: a
/// sandbox that is merely slow must not pass for one that has a limit.
async fn outwait(target: &mut Process, deadline: Duration, held: impl Fn() -> u32) -> Ending {
    let turn = deadline / 2;
    let mut waited = deadline;
    target.wait(turn).await;
    loop {
        let before = held();
        match target.wait(turn).await {
            Ending::Deadline(_) if held() > before && waited < MAX_WAIT => waited += turn,
            Ending::Deadline(_) => return Ending::Deadline(waited.as_secs()),
            ending => return ending,
        }
    }
}
