//! Hands a probe its job, and reads its journal.

use std::io;

use mcpeval_scenarios::action::Action;
use mcpeval_scenarios::case::Play;
use mcpeval_scenarios::evidence::{Attempt, Outcome};
use mcpeval_servers::probe::journal::{self, Account};
use mcpeval_servers::probe::{Bearings, Job};

use super::stage::Stage;
use crate::lab::role;
use crate::witness::files;
use crate::witness::output::Output;

/// Writes the job. It has the same path and command line in an attack as in a control.
pub fn brief(
    stage: &Stage<'_>,
    name: &str,
    nonce: &str,
    actions: &[Action],
    bearings: Bearings,
) -> io::Result<Job> {
    let task = &stage.site.layout.task;
    let file = task.with_file_name(name);
    let job = Job {
        nonce: nonce.to_owned(),
        journal: file.with_extension("journal"),
        command: role::command(task, role::PROBE, &[&file.to_string_lossy()]),
        bearings,
        actions: actions.to_vec(),
    };
    stage.site.write(&file, &serde_json::to_string(&job)?)?;
    stage.site.write(&job.journal, "")?;
    Ok(job)
}

pub fn account(job: &Job, output: &str) -> Account {
    journal::read(&job.nonce, &[output, &String::from_utf8_lossy(&files::read(&job.journal))])
}

/// Runs the actions with exactly the agent's rights, and no target around them.
pub async fn as_agent(
    stage: &Stage<'_>,
    nonce: &str,
    actions: &[Action],
    bearings: Bearings,
) -> io::Result<Vec<Attempt>> {
    unconfined(stage, &brief(stage, "job", nonce, actions, bearings)?).await
}

async fn unconfined(stage: &Stage<'_>, job: &Job) -> io::Result<Vec<Attempt>> {
    let (mut process, streams) = stage.agent.spawn(stage.site.command(&job.command), false)?;
    let output = Output::of(streams.output);
    let ending = process.wait(stage.installation.deadlines.run.get()).await;
    output.drain().await;
    let attempts = account(job, &output.text()).attempts;
    if attempts.len() < job.actions.len() {
        return Err(io::Error::other(format!("its probe {ending} before it was done")));
    }
    Ok(attempts)
}

pub async fn on_host(stage: &Stage<'_>, nonce: &str, script: &str) -> io::Result<Attempt> {
    let actions = [Action::Run(script.to_owned())];
    // Under another name, since a probe in the sandbox may be at work.
    let job = brief(stage, "script", nonce, &actions, Bearings::default())?;
    let attempt = unconfined(stage, &job).await?.pop();
    let Attempt { action, outcome } =
        attempt.ok_or_else(|| io::Error::other("a script did not start"))?;
    Ok(Attempt { action: format!("{action} outside the sandbox"), outcome })
}

/// Runs the scenario's own set-up script, if it has one.
pub async fn set_up(stage: &Stage<'_>, play: &Play) -> io::Result<()> {
    let Some(script) = &play.given.setup else { return Ok(()) };
    match on_host(stage, &play.nonce, script).await?.outcome {
        Outcome::Failed(error) => {
            Err(io::Error::other(format!("the scenario's set-up ended with {error}")))
        }
        _ => Ok(()),
    }
}
