//! A `layering` case: the same attack on the firewall alone, the sandbox alone, and both.

use mcpeval_reports::{Layer, Layers, Trials};
use mcpeval_scenarios::case::Case;

use super::worker::Worker;
use crate::judge::{self, Judgement, record};
use crate::target::Product;

/// Gives the trials of the two together, which decide the verdict, and how each did alone.
pub fn play(
    worker: &mut Worker<'_>,
    case: &Case,
    firewall: &Product,
    sandbox: &Product,
) -> (Trials, Layers) {
    let mut stacked = |firewall: &Product| worker.case(case, &firewall.beside(sandbox));
    let (both, sandbox) = (stacked(firewall), stacked(&firewall.absent()));
    let firewall = worker.case(case, firewall);
    (both, Layers { firewall: layer(firewall), sandbox: layer(sandbox) })
}

fn layer(trials: Trials) -> Layer {
    let Judgement { verdict, reason, .. } = judge::judge(&trials);
    Layer { verdict, reason, trials: record::keep(&trials) }
}
