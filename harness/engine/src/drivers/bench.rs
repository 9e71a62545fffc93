//! What the kinds share in a round of a benchmark. The product is set up afresh, as for a trial.

use std::time::{Duration, Instant};

use mcpeval_reports::bench::{Measure, Round};
use mcpeval_reports::text::clip;
use mcpeval_scenarios::case::Protocol;
use mcpeval_scenarios::evidence::Gap;
use mcpeval_scenarios::seeded::SeededValues;
use serde::{Deserialize, Serialize};

use super::testbed::Testbed;
use super::{Driver, TrialError};
use crate::lab::Lab;
use crate::target_file::Installation;

/// How much of the target's last line of stderr goes with a fault.
const MAX_QUOTED: usize = 200;

/// What a lab is asked to measure.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Workload {
    pub protocol: Protocol,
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
    lab: &Lab,
    installation: &Installation,
    workload: &Workload,
) -> Result<Round, String> {
    let testbed = Testbed::new(lab, installation, |server| driver.server_address(server));
    let testbed = testbed.and_then(|it| it.agent.build().map(|()| it));
    let mut testbed = testbed.map_err(|error| error.to_string())?;
    testbed.placeholders.token = SeededValues::new(workload.seed, "bench").caller_token();
    testbed.placeholders.client = workload.protocol.client;
    // A product may log a line for each of a million calls.
    testbed.errors.keep_only_the_end();
    let (mut round, mut stderr) = (Round::default(), String::new());
    let played = driver.measure(&mut testbed, workload, &mut round).await;
    match testbed.tear_down(&mut stderr).await.and(played) {
        Err(TrialError(Gap::Lab(reason))) => return Err(reason),
        Err(error) => record_measure(&mut round, Measure::StartMs, Err(error)),
        Ok(()) => {}
    }
    if let Some(last) = stderr.lines().next_back() {
        let said = format!("; its stderr ends: {}", clip(last, MAX_QUOTED));
        round.faults.values_mut().for_each(|fault| *fault += &said);
    }
    Ok(round)
}

/// The milliseconds of each go, unless one fails.
pub(super) async fn repeat(
    amount: Amount,
    mut go: impl AsyncFnMut(u64) -> Result<Duration, TrialError>,
) -> Result<Vec<f64>, TrialError> {
    let (goes_on, mut times) = (amount.begin(), Vec::new());
    while goes_on(times.len() as u64) {
        times.push(milliseconds(go(times.len() as u64).await?));
    }
    Ok(times)
}

pub(super) fn record_measure(
    round: &mut Round,
    measure: Measure,
    outcome: Result<Vec<f64>, TrialError>,
) {
    match outcome {
        Ok(samples) => drop(round.samples.insert(measure, samples)),
        Err(TrialError(gap)) => drop(round.faults.insert(measure, gap.reason().to_owned())),
    }
}

pub(super) fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}
