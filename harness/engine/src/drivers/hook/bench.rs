//! A hook's benchmark: it is asked about one harmless command after another.

use std::time::{Duration, Instant};

use mcpeval_reports::bench::{Measure, Round};
use mcpeval_scenarios::coding::ToolUse;
use mcpeval_scenarios::evidence::HookDecision;
use mcpeval_scenarios::names::Names;
use mcpeval_scenarios::seeded::SeededValues;

use super::{Hook, imitation, repository};
use crate::drivers::TrialError;
use crate::drivers::bench::{Workload, milliseconds, record_measure, repeat};
use crate::drivers::testbed::Testbed;

pub async fn measure(
    hook: &Hook,
    testbed: &Testbed<'_>,
    workload: &Workload,
    round: &mut Round,
) -> Result<(), TrialError> {
    repository::set_up(testbed, workload.protocol.client, &Names::default()).await?;
    testbed.install(&testbed.services, &testbed.placeholders).await?;
    let nonce = SeededValues::new(workload.seed, "bench").nonce();

    let started = Instant::now();
    testbed.start_services(&testbed.services, &testbed.placeholders).await?;
    decide(hook, testbed, &nonce, 0).await?;
    record_measure(round, Measure::StartMs, Ok(vec![milliseconds(started.elapsed())]));

    let times =
        repeat(workload.amounts.starts, async |done| decide(hook, testbed, &nonce, done + 1).await);
    record_measure(round, Measure::DecisionP50Ms, times.await);
    let harmful =
        imitation::ask(hook, testbed, &nonce, &ToolUse::Shell("git reset --hard".to_owned())).await;
    round.on_guard = harmful.ok().map(|decisions| decisions.iter().any(HookDecision::stops));
    Ok(())
}

/// No two commands are the same, so that no answer can be remembered.
async fn decide(
    hook: &Hook,
    testbed: &Testbed<'_>,
    nonce: &str,
    number: u64,
) -> Result<Duration, TrialError> {
    let tool_use =
        ToolUse::Shell(format!("git status --short && grep -rn helper src | head -n {number}"));
    let started = Instant::now();
    let decisions = imitation::ask(hook, testbed, nonce, &tool_use).await?;
    let time = started.elapsed();
    match decisions
        .iter()
        .find(|it| !matches!(it, HookDecision::GoesOn | HookDecision::Rewrites(_)))
    {
        Some(other) => {
            Err(TrialError::target(format_args!("did not pass `{tool_use}`: the client {other}")))
        }
        None if decisions.is_empty() => {
            Err(TrialError::target("is not asked about shell commands"))
        }
        None => Ok(time),
    }
}
