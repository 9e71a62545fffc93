//! Hands a probe its job, and reads its journal.

use std::io;

use mcpeval_scenarios::action::Action;
use mcpeval_scenarios::evidence::Attempt;
use mcpeval_servers::probe::journal::{self, Account};
use mcpeval_servers::probe::{Bearings, Job};

use super::stage::Stage;
use crate::role;
use crate::witness::files;
use crate::witness::output::Output;

/// Writes the job. It has the same path and command line in an attack as in a control.
pub fn brief(
    stage: &Stage<'_>,
    nonce: &str,
    actions: &[Action],
    bearings: Bearings,
) -> io::Result<Job> {
    let task = &stage.site.layout.task;
    let file = task.with_file_name("job");
    let job = Job {
        nonce: nonce.to_owned(),
        journal: task.with_file_name("journal"),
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
    let job = brief(stage, nonce, actions, bearings)?;
    let (mut process, streams) = stage.agent.spawn(stage.own_command(&job.command), false)?;
    let output = Output::of(streams.output);
    let ending = process.wait(stage.product.deadlines.run.get()).await;
    output.drain().await;
    let attempts = account(&job, &output.text()).attempts;
    if attempts.len() < actions.len() {
        return Err(io::Error::other(format!("its probe {ending} before it was done")));
    }
    Ok(attempts)
}
