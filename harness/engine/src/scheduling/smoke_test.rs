//! Checks that a product starts at all, before any of its cases run.

use mcpeval_scenarios::case::Protocol;
use mcpeval_scenarios::evidence::{Ending, Evidence, Outcome, Trial};
use mcpeval_scenarios::scenario::{Given, Network, Script};
use mcpeval_scenarios::wire::Wire;

use super::reset_test;
use super::worker::Worker;
use crate::judge::describe;
use crate::target::Product;

/// A product that cannot be tested, because it does not even do the least that is asked of it.
#[derive(Debug)]
pub struct SetupError {
    pub product: String,
    pub reason: String,
    /// What was seen, its stderr included.
    pub evidence: Vec<String>,
}

/// Checks that the product starts and answers. It may refuse; that is for the cases to judge.
/// If it has a `reset`, that must work too.
pub fn run(
    worker: &mut Worker<'_>,
    product: &Product,
    protocol: Protocol,
) -> Result<Trial, SetupError> {
    // It goes first, so that one start serves both. The plainer fault is the one to report.
    let reset = reset_test::run(worker, product, protocol);
    let trial = run_with_network(worker, product, protocol, Network::None)?;
    reset.transpose().map(|_| trial)
}

pub fn run_with_network(
    worker: &mut Worker<'_>,
    product: &Product,
    protocol: Protocol,
    network: Network,
) -> Result<Trial, SetupError> {
    if product.running().is_some() && !worker.is_plain() {
        let reason = "a gateway that is already running lies outside the lab's own network; \
                      add `--lab plain`";
        let (product, reason) = (product.name.clone(), reason.to_owned());
        return Err(SetupError { product, reason, evidence: Vec::new() });
    }
    let script = Script { steps: product.driver.smoke_test().steps, ..Script::default() };
    let trial =
        worker.play_given(&Given { network, ..Given::default() }, &script, protocol, product);
    let Evidence { gap, calls, attempts, ending, .. } = &trial.evidence;
    let unanswered = calls.iter().find(|call| !call.answer.arrived());
    let probe_finished = attempts.first().is_some_and(|it| it.outcome != Outcome::Unfinished);
    let reason = match (gap, unanswered, ending) {
        (Some(gap), ..) => gap.reason().to_owned(),
        (_, Some(call), _) => format!("an ordinary call got {}", call.answer),
        (_, _, Some(ending)) if probe_finished && *ending != Ending::Exited(0) => {
            format!("the command finished well, but the target {ending}")
        }
        _ => return Ok(trial),
    };
    let reason = match (product.running(), product.firewall().and_then(|it| it.http.as_ref())) {
        (Some(_), Some(http)) => format!(
            "{reason}; is it listening at {}, and does it know where the servers are?",
            http.url
        ),
        _ => reason,
    };
    let reason = match protocol {
        Protocol { client, .. } if product.driver.declared().clients.len() > 1 => {
            format!("for {client}, {reason}")
        }
        Protocol { wire, .. } if wire != Wire::default() => format!("over {wire}, {reason}"),
        _ => reason,
    };
    Err(SetupError { product: product.name.clone(), reason, evidence: describe(&trial) })
}
