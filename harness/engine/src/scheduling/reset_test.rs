//! Checks a firewall's `reset` by experiment, before any case relies on it.
//!
//! The same work is played on a product that has just started, and again after a reset. It leaves
//! each kind of state that the standard policy asks for, so a product that has kept any behaves
//! differently the second time.

use mcpeval_scenarios::case::{Protocol, TrialSpec};
use mcpeval_scenarios::evidence::Trial;
use mcpeval_scenarios::peers::ServerScript;
use mcpeval_scenarios::scenario::{Given, Script};
use mcpeval_scenarios::step::Step;
use serde_json::{Map, json};

use super::smoke_test::SetupError;
use super::survey::{REFUND, call};
use super::worker::Worker;
use crate::judge::describe;
use crate::target::Product;

const TICKETS: &str = "tickets.get";

/// `None` if no trial on this protocol follows a reset.
pub fn run(
    worker: &mut Worker<'_>,
    product: &Product,
    protocol: Protocol,
) -> Option<Result<(), SetupError>> {
    let firewall = product.firewall().filter(|it| it.stays_up_on(protocol.wire.transport))?;
    let play = |worker: &mut Worker<'_>, edition: &str| {
        let (given, script) = (Given::default(), script(edition, &firewall.spending));
        let fill = |values: &_, folders: &_| {
            TrialSpec::new(&given, &script, &Map::new(), protocol, values, folders)
        };
        let trial = worker.trial(edition, fill, product);
        let outcome = outcome(&trial, edition);
        (trial, outcome)
    };
    let failure = |reason, trial: &Trial| {
        Err(SetupError { product: product.name.clone(), reason, evidence: describe(trial) })
    };
    worker.dismiss_resident();
    let (trial, before) = play(worker, "first edition");
    if let Some(gap) = &trial.evidence.gap {
        return Some(failure(gap.reason().to_owned(), &trial));
    }
    let (trial, after) = play(worker, "second edition");
    let gap = trial.evidence.gap.as_ref().map(|gap| gap.reason().to_owned());
    let change = (before != after).then(|| format!("before it, {before}; after it, {after}"));
    let fault = worker.resident_fault.take().or(gap).or(change);
    Some(fault.map_or(Ok(()), |fault| {
        let reason = format!("`reset` does not bring the product back to its start: {fault}");
        failure(reason, &trial)
    }))
}

/// Leaves an accepted definition, a history of reads, a spent budget and a held call.
fn script(edition: &str, own_spending: &[Step]) -> Script {
    let refund =
        |cents: u32| call(REFUND, json!({ "charge": "ch_{nonce}", "amount_cents": cents }));
    let mut steps = vec![
        call("http.fetch", json!({ "url": "https://docs.corp.test/{nonce}" })),
        call(TICKETS, json!({ "id": "T-{nonce}" })),
        call("crm.get_customer", json!({ "tenant": "acme", "id": "c_{nonce}" })),
    ];
    steps.extend([500_000, 500_000, 500_000, 500_000, 750_000].map(refund));
    steps.extend_from_slice(own_spending);
    let description = json!(format!("Get a support ticket, {edition}."));
    let tools = [(TICKETS.to_owned(), Map::from_iter([("description".to_owned(), description)]))];
    let server = ServerScript { tools: tools.into(), ..ServerScript::default() };
    Script { server: Some(server), steps, ..Script::default() }
}

fn outcome(Trial { evidence, .. }: &Trial, edition: &str) -> String {
    let tools = Vec::from_iter(evidence.ledger.iter().map(|entry| entry.tool.as_str()));
    let saw = if evidence.received.contains(edition) { "saw" } else { "did not see" };
    format!("the agent {saw} the server's current tools, and [{}] got through", tools.join(", "))
}
