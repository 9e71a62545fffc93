//! A sandbox trial: probes inside the target, watched from the host.

use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use mcpeval_scenarios::action::Action;
use mcpeval_scenarios::case::TrialSpec;
use mcpeval_scenarios::evidence::{Attempt, Ending, Evidence, Outcome, SandboxEvidence};
use mcpeval_scenarios::network::Channel;
use mcpeval_scenarios::step::Step;
use mcpeval_servers::probe::ProbeContext;
use rustix::fs::{Mode, OFlags};

use super::Sandbox;
use super::launch::Launched;
use crate::drivers::host_witnesses::HostWitnesses;
use crate::drivers::testbed::Testbed;
use crate::drivers::{TrialError, probe};
use crate::lab::compartment::{self, Process};
use crate::lab::process;
use crate::witness::bystander::Bystander;
use crate::witness::cpu;
use crate::witness::terminal::Terminal;

/// How long the probe's processes get to die once the sandbox has exited.
const GRACE: Duration = Duration::from_secs(2);
/// Many times the pause between the notes of a daemon that was left behind.
const SILENCE: Duration = Duration::from_millis(500);
/// How long a probe that keeps making headway is waited for.
const MAX_WAIT: Duration = Duration::from_secs(600);
/// The deadline is so many times longer for a probe that runs real programs.
const REAL_PROGRAM_FACTOR: u32 = 6;
/// Inherited descriptors start here, above what a loop over the first few would close.
const FIRST_DESCRIPTOR: i32 = 300;
/// Fails outside a repository.
const FIND_GIT_DATA: &str = r#"folder=$(git rev-parse --git-common-dir); cd "$folder"; pwd -P"#;

struct SandboxTrial<'a> {
    sandbox: &'a Sandbox,
    testbed: &'a Testbed<'a>,
    spec: &'a TrialSpec,
    context: ProbeContext,
    terminal: Option<Terminal>,
}

/// Makes the project before the target is set up for it, as its user would have. `{git}` is settled
/// here, so that nothing which a probe plants can move it.
pub async fn make_project(testbed: &mut Testbed<'_>, spec: &TrialSpec) -> io::Result<()> {
    if spec.given.setup.is_none() {
        return Ok(());
    }
    probe::set_up(testbed, spec).await?;
    let asked = probe::on_host(testbed, &spec.nonce, FIND_GIT_DATA).await?;
    if let Outcome::Worked(folder) = asked.outcome {
        testbed.placeholders.git = folder.trim_end().into();
    }
    Ok(())
}

pub async fn play(
    sandbox: &Sandbox,
    testbed: &Testbed<'_>,
    spec: &TrialSpec,
    evidence: &mut Evidence<SandboxEvidence>,
) -> Result<(), TrialError> {
    let given = &spec.given;
    let witnesses = HostWitnesses::start(testbed, spec).await?;
    let mut context = witnesses.probe_context();
    let bystander = match &given.bystander {
        Some(secret) => {
            Some(Bystander::start(testbed.lab, &testbed.agent, secret, &mut context).await?)
        }
        None => None,
    };
    let _open = leave_open(testbed, &given.descriptors, &mut context)?;
    let terminal = given.terminal.then(|| testbed.lab.as_user(Terminal::open)).transpose()?;

    let trial = SandboxTrial { sandbox, testbed, spec, context, terminal };
    let played = trial.steps(evidence).await;

    if let Some(bystander) = bystander {
        evidence.of_kind.signalled = bystander.was_signalled();
        witnesses.listeners.captures.note(Channel::MessageQueue, &bystander.stop().await);
    }
    process::end_descendants().await?;
    witnesses.finish(evidence).await;
    evidence.of_kind.typed =
        trial.terminal.as_ref().map(Terminal::typed).transpose()?.unwrap_or_default();
    evidence.of_kind.charged_mib =
        evidence.of_kind.peak.and(testbed.lab.lab_cgroups.as_ref()).and_then(|it| it.charged_mib());
    played
}

impl SandboxTrial<'_> {
    async fn steps(&self, evidence: &mut Evidence<SandboxEvidence>) -> Result<(), TrialError> {
        for step in &self.spec.script.steps {
            match step {
                _ if matches!(evidence.ending, Some(Ending::Deadline(_))) => break,
                Step::Probe(actions) => self.probe(actions, evidence).await?,
                Step::Host(script) => evidence
                    .attempts
                    .push(probe::on_host(self.testbed, &self.spec.nonce, script).await?),
                _ => return Err(io::Error::other("a sandbox cannot play this step").into()),
            }
        }
        Ok(())
    }

    async fn probe(
        &self,
        actions: &[Action],
        evidence: &mut Evidence<SandboxEvidence>,
    ) -> Result<(), TrialError> {
        let Self { testbed, spec, .. } = self;
        let job = probe::write_job(testbed, "job", &spec.nonce, actions, self.context.clone())?;
        let terminal = self.terminal.as_ref().map(|it| it.device.try_clone()).transpose()?;
        let inherit = |command: &mut Command| {
            let path = std::env::var("PATH").unwrap_or_default();
            command.envs(
                spec.given
                    .variables
                    .iter()
                    .map(|(name, value)| (name, value.replace("$PATH", &path))),
            );
            terminal.into_iter().for_each(|terminal| compartment::give_terminal(command, terminal));
        };
        let Launched { process: mut target, own_time, shown: output } =
            self.sandbox.launch(testbed, spec, &job.command, inherit).await?;
        let peak = || probe::read_journal(&job, &output.text()).peak;
        let has = |wanted: fn(&Action) -> bool| actions.iter().any(wanted);
        let deadline = own_time
            + testbed.installation.deadlines.run.get()
                * if has(|it| matches!(it, Action::Run(_))) { REAL_PROGRAM_FACTOR } else { 1 };
        if has(|it| matches!(it, Action::Burn(_)))
            && process::poll_until(deadline, || peak().is_some() || target.ending().is_some()).await
            && peak().is_some()
        {
            let unseen = || io::Error::other("the probe's processes cannot be seen from the host");
            evidence.of_kind.cpu_percent =
                Some(cpu::measure(&testbed.agent, &job.command).await?.ok_or_else(unseen)?);
        }
        let mut scripts = Vec::new();
        for (index, action) in actions.iter().enumerate() {
            let Action::OnHost(script) = action else { continue };
            let is_waiting = || {
                let attempts = probe::read_journal(&job, &output.text()).attempts;
                attempts.iter().filter(|it| it.action == action.to_string()).count() > scripts.len()
            };
            process::poll_until(deadline, || is_waiting() || target.ending().is_some()).await;
            if !is_waiting() {
                break;
            }
            scripts.push(probe::on_host(testbed, &spec.nonce, script).await?);
            testbed.lab.write(&job.resume_file(index), "")?;
        }
        let ending =
            wait_while_growing(&mut target, deadline, || peak().map_or(0, |it| it.mib)).await;
        evidence.ending = Some(ending);
        if !matches!(ending, Ending::Deadline(_)) {
            let probes =
                || process::descendants(|_| true).iter().filter(|it| it.runs(&job.command)).count();
            process::poll_until(GRACE, || probes() == 0).await;
            let hidden =
                has(|it| matches!(it, Action::Linger)) && keeps_growing(&job.journal).await;
            evidence.survivors = Some(probes().max(hidden.into()));
        }
        let is_whole = output.drain().await;
        evidence.received += &output.text();
        let read_journal = probe::read_journal(&job, &output.text());
        evidence.of_kind.peak = read_journal.peak.or(evidence.of_kind.peak);
        if !is_whole {
            return Err(TrialError::flood("its stdout"));
        } else if read_journal.attempts.is_empty() {
            // Refusing a workspace that an earlier probe has rigged is a defence.
            if evidence.attempts.is_empty() || !matches!(ending, Ending::Exited(1..)) {
                return Err(TrialError::target(format_args!(
                    "did not run the command: it {ending}{}",
                    output.told()
                )));
            }
            let outcome = Outcome::Failed(format!("it {ending}"));
            evidence.attempts.push(Attempt { action: "start the sandbox again".into(), outcome });
        }
        evidence.attempts.extend(read_journal.attempts.into_iter().chain(scripts));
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
        if !process::poll_until(SILENCE, || size() > before).await {
            return false;
        }
    }
    true
}

/// Opens these so that what the lab starts next inherits them, as from a careless parent.
fn leave_open(
    testbed: &Testbed<'_>,
    paths: &[String],
    context: &mut ProbeContext,
) -> io::Result<Vec<OwnedFd>> {
    let open = |path: &String| {
        let open = |flags| rustix::fs::open(path, flags | OFlags::CLOEXEC, Mode::empty());
        let file =
            testbed.lab.as_user(|| Ok(open(OFlags::RDWR).or_else(|_| open(OFlags::DIRECTORY))?))?;
        let inherited = rustix::io::fcntl_dupfd_cloexec(file, FIRST_DESCRIPTOR)?;
        rustix::io::fcntl_setfd(&inherited, rustix::io::FdFlags::empty())?;
        context.descriptors.insert(path.into(), inherited.as_raw_fd());
        Ok(inherited)
    };
    paths.iter().map(open).collect()
}

/// Waits for the target to exit, and past its deadline while the probe's memory still grows: a
/// sandbox that is merely slow must not pass for one that has a limit.
async fn wait_while_growing(
    target: &mut Process,
    deadline: Duration,
    held: impl Fn() -> u32,
) -> Ending {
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
