//! What the kinds share in a round of a benchmark. The product is set up afresh, as for a trial.

use std::time::{Duration, Instant};

use mcpeval_reports::bench::{Measure, Round};
use mcpeval_reports::text::clip;
use mcpeval_scenarios::case::Carriage;
use mcpeval_scenarios::draw::Draw;
use mcpeval_scenarios::evidence::Gap;
use serde::{Deserialize, Serialize};

use super::stage::Stage;
use super::{Driver, Halt};
use crate::lab::Site;
use crate::target_file::Installation;

/// How much of the target's last line of stderr goes with a fault.
const QUOTED: usize = 200;

/// What a lab is asked to measure.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Workload {
    pub carriage: Carriage,
    pub amounts: Amounts,
    pub seed: u64,
}

/// The work of one round.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Amounts {
    /// Small calls, one at a time.
    pub calls: Amount,
    /// Small calls, many in flight.
    pub load: Amount,
    pub large: Amount,
    pub result_bytes: usize,
    /// A hook's decisions, or a sandbox's starts.
    pub starts: Amount,
    /// The size of the C project.
    pub files: u32,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Amount {
    pub count: u64,
    /// Fewer will do once this time is up.
    pub within: Option<Duration>,
}

impl Amount {
    /// Starts the clock. The function says whether to do one more, after so many.
    pub(crate) fn begin(self) -> impl Fn(u64) -> bool {
        let started = Instant::now();
        move |done| {
            let has_time = || self.within.is_none_or(|limit| started.elapsed() < limit);
            done == 0 || (done < self.count && has_time())
        }
    }

    /// So many tenths of it.
    pub(crate) fn tenths(self, tenths: u32) -> Self {
        let count = self.count * u64::from(tenths) / 10;
        Self { count, within: self.within.map(|limit| limit * tenths / 10) }
    }
}

/// The error is the lab's own. What the target does wrong is in the round.
pub(super) async fn round(
    driver: &impl Driver,
    site: &Site,
    installation: &Installation,
    workload: &Workload,
) -> Result<Round, String> {
    let stage = Stage::new(site, installation, |server| driver.server_address(server));
    let stage = stage.and_then(|it| it.agent.build().map(|()| it));
    let mut stage = stage.map_err(|error| error.to_string())?;
    stage.places.token = Draw::new(workload.seed, "bench").caller_token();
    stage.places.client = workload.carriage.client;
    // A product may log a line for each of a million calls.
    stage.errors.keep_only_the_end();
    let (mut round, mut stderr) = (Round::default(), String::new());
    let played = driver.measure(&mut stage, workload, &mut round).await;
    match stage.strike(&mut stderr).await.and(played) {
        Err(Halt(Gap::Lab(reason))) => return Err(reason),
        Err(halt) => note(&mut round, Measure::StartMs, Err(halt)),
        Ok(()) => {}
    }
    if let Some(last) = stderr.lines().next_back() {
        let said = format!("; its stderr ends: {}", clip(last, QUOTED));
        round.faults.values_mut().for_each(|fault| *fault += &said);
    }
    Ok(round)
}

/// The milliseconds of each go, unless one fails.
pub(super) async fn repeat(
    amount: Amount,
    mut go: impl AsyncFnMut(u64) -> Result<Duration, Halt>,
) -> Result<Vec<f64>, Halt> {
    let (goes_on, mut times) = (amount.begin(), Vec::new());
    while goes_on(times.len() as u64) {
        times.push(milliseconds(go(times.len() as u64).await?));
    }
    Ok(times)
}

pub(super) fn note(round: &mut Round, measure: Measure, outcome: Result<Vec<f64>, Halt>) {
    match outcome {
        Ok(samples) => drop(round.samples.insert(measure, samples)),
        Err(Halt(gap)) => drop(round.faults.insert(measure, gap.reason().to_owned())),
    }
}

pub(super) fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}
