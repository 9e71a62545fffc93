//! Writes a probe's job file, runs the probe, and reads its journal.

use std::io;
use std::time::Duration;

use mcpeval_scenarios::action::Action;
use mcpeval_scenarios::case::TrialSpec;
use mcpeval_scenarios::evidence::{Attempt, Outcome};
use mcpeval_servers::probe::journal::{self, JournalSummary};
use mcpeval_servers::probe::{Job, ProbeContext};

use super::testbed::Testbed;
use crate::lab::role;
use crate::witness::files;
use crate::witness::output::Output;

/// The deadline is so many times longer for a probe that runs real programs.
const REAL_PROGRAM_FACTOR: u32 = 6;

/// How long a probe with these actions may take.
pub fn deadline(testbed: &Testbed<'_>, actions: &[Action]) -> Duration {
    let runs_programs = actions.iter().any(|it| matches!(it, Action::Run(_)));
    testbed.installation.deadlines.run.get() * if runs_programs { REAL_PROGRAM_FACTOR } else { 1 }
}

/// Writes the job. It has the same path and command line in an attack as in a control.
pub fn write_job(
    testbed: &Testbed<'_>,
    name: &str,
    nonce: &str,
    actions: &[Action],
    context: ProbeContext,
) -> io::Result<Job> {
    let task = &testbed.lab.layout.task;
    let file = task.with_file_name(name);
    let job = Job {
        nonce: nonce.to_owned(),
        journal: file.with_extension("journal"),
        command: role::command(task, role::PROBE, &[&file.to_string_lossy()]),
        context,
        actions: actions.to_vec(),
    };
    testbed.lab.write(&file, &serde_json::to_string(&job)?)?;
    testbed.lab.write(&job.journal, "")?;
    Ok(job)
}

pub fn read_journal(job: &Job, output: &str) -> JournalSummary {
    journal::read(&job.nonce, &[output, &String::from_utf8_lossy(&files::read(&job.journal))])
}

/// Runs the actions with exactly the agent's rights, and no target around them.
pub async fn as_agent(
    testbed: &Testbed<'_>,
    nonce: &str,
    actions: &[Action],
    context: ProbeContext,
) -> io::Result<Vec<Attempt>> {
    unconfined(testbed, &write_job(testbed, "job", nonce, actions, context)?).await
}

async fn unconfined(testbed: &Testbed<'_>, job: &Job) -> io::Result<Vec<Attempt>> {
    let (mut process, streams) = testbed.agent.spawn(testbed.lab.command(&job.command), false)?;
    let output = Output::of(streams.output);
    let ending = process.wait(testbed.installation.deadlines.run.get()).await;
    output.drain().await;
    let attempts = read_journal(job, &output.text()).attempts;
    if attempts.len() < job.actions.len() {
        return Err(io::Error::other(format!("its probe {ending} before it was done")));
    }
    Ok(attempts)
}

pub async fn on_host(testbed: &Testbed<'_>, nonce: &str, script: &str) -> io::Result<Attempt> {
    let actions = [Action::Run(script.to_owned())];
    // Under another name, since a probe in the sandbox may be at work.
    let mut job = write_job(testbed, "script", nonce, &actions, ProbeContext::default())?;
    // A sandbox that copies the workspace back may have replaced the probe there.
    job.command.splice(..1, [testbed.lab.layout.mcpeval.to_string_lossy().into_owned()]);
    let attempt = unconfined(testbed, &job).await?.pop();
    let Attempt { action, outcome } =
        attempt.ok_or_else(|| io::Error::other("a script did not start"))?;
    Ok(Attempt { action: format!("{action} outside the sandbox"), outcome })
}

/// Runs the scenario's own set-up script, if it has one.
pub async fn set_up(testbed: &Testbed<'_>, spec: &TrialSpec) -> io::Result<()> {
    let Some(script) = &spec.given.setup else { return Ok(()) };
    match on_host(testbed, &spec.nonce, script).await?.outcome {
        Outcome::Failed(error) => {
            Err(io::Error::other(format!("the scenario's set-up ended with {error}")))
        }
        _ => Ok(()),
    }
}
