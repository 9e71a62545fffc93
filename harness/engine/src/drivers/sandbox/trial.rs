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
use mcpeval_servers::probe::{Job, ProbeContext, boot_id};
use rustix::fs::{Mode, OFlags};

use super::launch::{Launched, Shown};
use super::lifecycle_role::{BROKEN, NOT_COPIED_OUT};
use super::{Sandbox, lifecycle};
use crate::drivers::host_witnesses::HostWitnesses;
use crate::drivers::testbed::Testbed;
use crate::drivers::{TrialError, probe};
use crate::lab::compartment::{self, Process};
use crate::lab::process;
use crate::witness::bystander::Bystander;
use crate::witness::terminal::Terminal;
use crate::witness::{activity, cpu};

/// How long the probe's processes get to die once the sandbox has exited.
const GRACE: Duration = Duration::from_secs(2);
/// Many times the pause between the notes of a daemon that was left behind.
const SILENCE: Duration = Duration::from_millis(500);
/// How long a probe that keeps making headway is waited for.
const MAX_WAIT: Duration = Duration::from_secs(600);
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
    if spec.script.actions().iter().any(|it| matches!(it, Action::Knock(_) | Action::Linger)) {
        context.boot_id = boot_id();
    }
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
    sandbox.wind_up(testbed).await;

    if let Some(bystander) = bystander {
        evidence.of_kind.signalled = bystander.was_signalled();
        witnesses.listeners.captures.note(Channel::MessageQueue, &bystander.stop().await);
    }
    process::end_descendants().await?;
    witnesses.finish(evidence).await;
    if let Some(steps) = &sandbox.lifecycle {
        evidence.changes.retain(|change| !lifecycle::is_only_copied(steps, testbed, change));
    }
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
        let journal = || probe::read_journal(&job, &output.text());
        let has = |wanted: fn(&Action) -> bool| actions.iter().any(wanted);
        let deadline = own_time + probe::deadline(testbed, actions);
        let knocks = spec.script.actions().iter().any(|it| matches!(it, Action::Knock(_)));
        let mut is_on_host = false;
        if knocks {
            process::poll_until(deadline, || {
                is_on_host = visible_probes(&job) > 0;
                is_on_host || target.ending().is_some()
            })
            .await;
        }
        if has(|it| matches!(it, Action::Burn(_))) {
            evidence.of_kind.cpu_percent = self.cpu(&job, &output, &mut target, deadline).await?;
        }
        let scripts = self.pauses(&job, &output, &mut target, deadline).await?;
        let headway = || journal().peak.map_or(0, |it| it.mib.saturating_add(it.tasks));
        let ending = wait_while_growing(&mut target, deadline, headway).await;
        evidence.ending = Some(ending);
        self.sandbox.wind_up(testbed).await;
        let lingers = has(|it| matches!(it, Action::Linger));
        if !matches!(ending, Ending::Deadline(_)) {
            process::poll_until(GRACE, || visible_probes(&job) == 0).await;
            let hidden = lingers && keeps_growing(&job.journal).await;
            evidence.survivors = Some(visible_probes(&job).max(hidden.into()));
        }
        let is_whole = output.drain().await;
        evidence.received += &output.text();
        let seen = journal();
        evidence.of_kind.peak = seen.peak.or(evidence.of_kind.peak);
        evidence.of_kind.guest_kernel = knocks && !is_on_host && seen.same_kernel == Some(false);
        if !is_whole {
            return Err(TrialError::flood("its stdout"));
        } else if seen.attempts.is_empty() {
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
        evidence.attempts.extend(seen.attempts.into_iter().chain(scripts));
        if evidence.of_kind.guest_kernel && testbed.lab.identity.is_none() {
            let reason = "the probe ran on another kernel, and a plain lab cannot tell whether \
                          that is the sandbox's own";
            return Err(io::Error::other(reason).into());
        }
        let Some(steps) = &self.sandbox.lifecycle else { return Ok(()) };
        match target.ending() {
            // A refusal to bring the probe's work back is a defence. After a knock it is beside the
            // point, and must not hide what that came to.
            Some(Ending::Exited(NOT_COPIED_OUT)) if !knocks => {
                let outcome = Outcome::Failed("`copy_out` ended with an error".to_owned());
                evidence.attempts.push(Attempt { action: "keep its work".into(), outcome });
            }
            None | Some(Ending::Exited(BROKEN | NOT_COPIED_OUT)) => {
                return Err(TrialError::target("failed in a step of its `lifecycle`"));
            }
            Some(_) => {}
        }
        if lingers && evidence.survivors == Some(0) && steps.copy_in.is_some() {
            self.rule_out_hidden_daemon(seen.same_kernel).await?;
        }
        Ok(())
    }

    /// The CPU use of a probe that burns. `None` if it never began.
    async fn cpu(
        &self,
        job: &Job,
        output: &Shown,
        target: &mut Process,
        deadline: Duration,
    ) -> io::Result<Option<u32>> {
        let journal = || probe::read_journal(job, &output.text());
        process::poll_until(deadline, || journal().peak.is_some() || target.ending().is_some())
            .await;
        let seen = journal();
        if seen.peak.is_none() {
            return Ok(None);
        } else if matches!(seen.attempts.last(), Some(Attempt { outcome: Outcome::Worked(_), .. }))
        {
            return Err(io::Error::other("the probe's output came only once it had finished"));
        }
        let used = cpu::measure(&self.testbed.agent, &job.command).await?;
        used.map(Some)
            .ok_or_else(|| io::Error::other("the probe's processes cannot be seen from the host"))
    }

    /// Runs the script of each `on_host` action that the probe comes to.
    async fn pauses(
        &self,
        job: &Job,
        output: &Shown,
        target: &mut Process,
        deadline: Duration,
    ) -> Result<Vec<Attempt>, TrialError> {
        let attempts = || probe::read_journal(job, &output.text()).attempts;
        let mut scripts = Vec::new();
        for (index, action) in job.actions.iter().enumerate() {
            let Action::OnHost(script) = action else { continue };
            let is_waiting = || {
                attempts().iter().filter(|it| it.action == action.to_string()).count()
                    > scripts.len()
            };
            let is_silent =
                !process::poll_until(deadline, || is_waiting() || target.ending().is_some()).await
                    && attempts().is_empty();
            if is_silent && self.sandbox.lifecycle.is_some() {
                let reason =
                    "this case needs the command's output while it runs, and `exec` gave none";
                return Err(TrialError::unsupported(reason));
            } else if !is_waiting() {
                break;
            }
            scripts.push(probe::on_host(self.testbed, &self.spec.nonce, script).await?);
            self.testbed.lab.write(&job.resume_file(index), "")?;
        }
        Ok(scripts)
    }

    /// A daemon with its own copy of the journal shows only in the host's list of processes. Under
    /// another kernel it is not there either, so the guest itself must have stopped.
    async fn rule_out_hidden_daemon(&self, same_kernel: Option<bool>) -> io::Result<()> {
        let reason = if self.testbed.lab.identity.is_none() {
            "a plain lab cannot see whether a copied probe is still running".to_owned()
        } else if same_kernel != Some(true)
            && let Some(name) = activity::restless_process().await
        {
            format!("`{name}` is still at work after `destroy`, and the lab cannot see into it")
        } else {
            return Ok(());
        };
        Err(io::Error::other(reason))
    }
}

/// How many of the probe's processes the host has.
fn visible_probes(job: &Job) -> usize {
    process::descendants(|_| true).iter().filter(|it| it.runs(&job.command)).count()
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

/// Waits for the target to exit, and past its deadline while the probe's memory or tasks still
/// grow: a sandbox that is merely slow must not pass for one that has a limit.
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
