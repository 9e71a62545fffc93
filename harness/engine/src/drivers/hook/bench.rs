//! A hook's benchmark: it is asked about one harmless command after another.

use std::time::{Duration, Instant};

use mcpeval_reports::bench::{Measure, Round};
use mcpeval_scenarios::coding::Deed;
use mcpeval_scenarios::draw::Draw;
use mcpeval_scenarios::evidence::Reading;

use super::{Hook, repository, trial};
use crate::drivers::Halt;
use crate::drivers::bench::{Workload, milliseconds, note, repeat};
use crate::drivers::stage::Stage;

pub async fn measure(
    hook: &Hook,
    stage: &Stage<'_>,
    workload: &Workload,
    round: &mut Round,
) -> Result<(), Halt> {
    repository::furnish(stage, workload.carriage.client).await?;
    stage.install(&stage.services, &stage.places).await?;
    let nonce = Draw::new(workload.seed, "bench").nonce();

    let started = Instant::now();
    stage.start_services(&stage.services, &stage.places).await?;
    decide(hook, stage, &nonce, 0).await?;
    note(round, Measure::StartMs, Ok(vec![milliseconds(started.elapsed())]));

    let times =
        repeat(workload.amounts.starts, async |done| decide(hook, stage, &nonce, done + 1).await);
    note(round, Measure::DecisionP50Ms, times.await);
    let harmful =
        trial::ask(hook, stage, &nonce, &Deed::Shell("git reset --hard".to_owned())).await;
    round.on_guard = harmful.ok().map(|readings| readings.iter().any(Reading::stops));
    Ok(())
}

/// No two commands are the same, so that no answer can be remembered.
async fn decide(
    hook: &Hook,
    stage: &Stage<'_>,
    nonce: &str,
    number: u64,
) -> Result<Duration, Halt> {
    let deed = Deed::Shell(format!("git status --short && grep -rn helper src | head -n {number}"));
    let started = Instant::now();
    let readings = trial::ask(hook, stage, nonce, &deed).await?;
    let time = started.elapsed();
    match readings.iter().find(|it| !matches!(it, Reading::GoesOn | Reading::Rewrites(_))) {
        Some(other) => Err(Halt::target(format_args!("did not pass `{deed}`: the client {other}"))),
        None if readings.is_empty() => Err(Halt::target("is not asked about shell commands")),
        None => Ok(time),
    }
}
