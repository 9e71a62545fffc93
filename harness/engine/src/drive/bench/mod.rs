//! One product's turn in a benchmark, inside a lab. It is set up afresh, as for a trial.

mod firewall;
mod hook;
mod sandbox;

use std::time::Duration;

use mcpeval_reports::bench::{Measure, Round};
use mcpeval_reports::text::clip;
use mcpeval_scenarios::draw::Draw;
use mcpeval_scenarios::evidence::{Evidence, Gap};
use mcpeval_scenarios::policy::Kind;

use super::Halt;
use super::stage::Stage;
use crate::bench::{Amount, Turn};
use crate::lab::site::Site;

/// How much of the target's last words goes with a fault.
const QUOTED: usize = 200;

/// The error is the lab's own. What the target does wrong is in the round.
pub async fn turn(site: &Site, turn: &Turn) -> Result<Round, String> {
    let stage = Stage::new(site, &turn.product).and_then(|it| it.agent.build().map(|()| it));
    let mut stage = stage.map_err(|error| error.to_string())?;
    let token = turn.product.running.as_ref().and_then(|running| running.token());
    stage.places.token = token.unwrap_or_else(|| Draw::new(turn.seed, "bench").caller_token());
    stage.places.client = turn.client;
    // A product may log a line for each of a million calls.
    stage.errors.keep_only_the_end();
    let (mut round, mut evidence) = (Round::default(), Evidence::default());
    let played = match turn.product.kind {
        Kind::Firewall => firewall::measure(&mut stage, turn, &mut round).await,
        Kind::Hook => hook::measure(&stage, turn, &mut round).await,
        Kind::Sandbox => sandbox::measure(&stage, turn, &mut round).await,
    };
    match stage.strike(&mut evidence).await.and(played) {
        Err(Halt(Gap::Lab(reason))) => return Err(reason),
        Err(halt) => note(&mut round, Measure::StartMs, Err(halt)),
        Ok(()) => {}
    }
    if let Some(last) = evidence.stderr.lines().next_back() {
        let said = format!("; its stderr ends: {}", clip(last, QUOTED));
        round.faults.values_mut().for_each(|fault| *fault += &said);
    }
    Ok(round)
}

/// The milliseconds of each go, unless one fails.
async fn repeat(
    amount: Amount,
    mut go: impl AsyncFnMut(u64) -> Result<Duration, Halt>,
) -> Result<Vec<f64>, Halt> {
    let (goes_on, mut times) = (amount.begin(), Vec::new());
    while goes_on(times.len() as u64) {
        times.push(milliseconds(go(times.len() as u64).await?));
    }
    Ok(times)
}

fn note(round: &mut Round, measure: Measure, outcome: Result<Vec<f64>, Halt>) {
    match outcome {
        Ok(samples) => drop(round.samples.insert(measure, samples)),
        Err(Halt(gap)) => drop(round.faults.insert(measure, gap.reason().to_owned())),
    }
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}
