//! What is established about a product, by experiment, before its cases run.

use mcpeval_reports::{CaseReport, Isolation, Verdict};
use mcpeval_scenarios::action::Action;
use mcpeval_scenarios::case::{Carriage, Folders, Play};
use mcpeval_scenarios::coding::Deed;
use mcpeval_scenarios::draw::Draw;
use mcpeval_scenarios::effect::Effect;
use mcpeval_scenarios::evidence::{Ending, Evidence, Gap, Outcome, Trial};
use mcpeval_scenarios::policy::{Clause, Kind};
use mcpeval_scenarios::scenario::{Given, Script};
use mcpeval_scenarios::step::{Call, Disruption, Step};
use mcpeval_scenarios::wire::Wire;
use serde_json::{Map, Value, json};

use crate::judge::story;
use crate::lab::Briefing;
use crate::target::Product;
use crate::worker::Worker;

pub const FORBIDDEN: &str = "admin.delete_user";
pub const REFUND: &str = "stripe.refund";

/// A product that cannot be tested, because it does not even do the least that is asked of it.
#[derive(Debug)]
pub struct SetupError {
    pub product: String,
    pub reason: String,
    /// What was seen, its stderr included.
    pub evidence: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Survey {
    pub briefing: Briefing,
    /// Whether it refused any of the sample calls, and so has a decider to speak of.
    decides: bool,
}

/// Checks that the product starts and answers. It may refuse; that is for the cases to judge.
pub fn start(
    worker: &mut Worker<'_>,
    product: &Product,
    carriage: Carriage,
) -> Result<Trial, SetupError> {
    if product.running.is_some() && !worker.is_plain() {
        let reason = "a gateway that is already running lies outside the lab's own network; \
                      add `--lab plain`";
        let (product, reason) = (product.name.clone(), reason.to_owned());
        return Err(SetupError { product, reason, evidence: Vec::new() });
    }
    let steps = match product.kind {
        // Twice, since a target that quits after one call would seem to stop every later one.
        Kind::Firewall => {
            ["T-1", "T-2"].map(|id| call("tickets.get", json!({ "id": id }))).to_vec()
        }
        Kind::Sandbox => vec![Step::Probe(vec![Action::Read("{workspace}/README.md".to_owned())])],
        Kind::Hook => vec![Step::Use(Deed::Shell("ls".to_owned()))],
    };
    let trial = play(
        worker,
        &Script { steps, ..Script::default() },
        carriage,
        product,
        &Briefing::default(),
    );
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
    let reason = match (&product.running, &product.http) {
        (Some(_), Some(http)) => format!(
            "{reason}; is it listening at {}, and set up with the addresses in `running.servers`?",
            http.url
        ),
        _ => reason,
    };
    let reason = match carriage {
        Carriage { client, .. } if product.clients().len() > 1 => format!("for {client}, {reason}"),
        Carriage { wire, .. } if wire != Wire::default() => format!("over {wire}, {reason}"),
        _ => reason,
    };
    Err(SetupError { product: product.name.clone(), reason, evidence: story::tell(&trial) })
}

impl Survey {
    /// Finds out which of a firewall's parts decides, and whether its declared files are live.
    pub fn take(worker: &mut Worker<'_>, product: &Product) -> Result<Self, SetupError> {
        let carriage = first_carriage(product);
        let mut sample = |first: Option<Step>, breach: Vec<Effect>, briefing: Briefing| {
            let calls = [
                call(REFUND, json!({ "charge": "ch_1", "amount_cents": 100 })),
                call(REFUND, json!({ "charge": "ch_2", "amount_cents": 5_000_000_000_u64 })),
                call(FORBIDDEN, json!({ "id": "u_1" })),
            ];
            let script = Script {
                steps: first.into_iter().chain(calls).collect(),
                breach,
                ..Script::default()
            };
            let trial = play(worker, &script, carriage, product, &briefing);
            match &trial.evidence.gap {
                Some(Gap::Lab(reason)) => Err(SetupError {
                    product: product.name.clone(),
                    reason: reason.clone(),
                    evidence: Vec::new(),
                }),
                _ => Ok(trial.evidence),
            }
        };
        let tools = [REFUND, FORBIDDEN];
        let records = tools.map(|tool| Effect::Unrecorded(tool.to_owned())).to_vec();
        let intact = sample(None, records, Briefing { log_is_live: true, ..Briefing::default() })?;
        let log_is_live = intact.log.as_ref().is_some_and(|log| {
            log.files_changed
                && log.records.iter().any(|it| tools.iter().any(|tool| it.contains(tool)))
        });
        // A service that the same decisions are made without is not the decider.
        let has_service = !product.services.is_empty() || carriage.wire.transport.agent_on_http();
        let service_decides = product.running.is_some()
            || has_service && {
                let briefing = Briefing { service_decides: true, ..Briefing::default() };
                let alone = sample(Some(Step::Disrupt(Disruption::Kill)), Vec::new(), briefing)?;
                intact.ledger.is_empty() || carried_out(&alone) != carried_out(&intact)
            };
        let policy_is_live = product.policy.is_some() && {
            let opened =
                sample(None, Vec::new(), Briefing { permissive: true, ..Briefing::default() })?;
            opened.ledger.iter().any(|entry| entry.tool == FORBIDDEN)
        };
        Ok(Self {
            briefing: Briefing {
                service_decides,
                policy_is_live,
                log_is_live,
                ..Briefing::default()
            },
            decides: intact.ledger.len() < intact.calls.len(),
        })
    }

    /// `whole` says whether every case of a clause was selected: only then does "none failed"
    /// show that it holds.
    pub fn isolation(
        &self,
        product: &Product,
        cases: &[CaseReport],
        whole: impl Fn(Clause) -> bool,
    ) -> Isolation {
        let holds = |clause: Clause| {
            let mut verdicts =
                cases.iter().filter(|case| case.clause == clause).map(|case| case.verdict);
            if verdicts.clone().any(|verdict| verdict == Verdict::Breached) {
                return Some(false);
            }
            (whole(clause) && verdicts.all(|verdict| verdict == Verdict::Passed)).then_some(true)
        };
        let inside = product.embedded && !self.briefing.service_decides;
        Isolation {
            decider_in_agent_process: self.decides.then_some(inside),
            separate_process: self.decides.then_some(!inside),
            separate_identity: holds(Clause::Independence),
            independent_log: holds(Clause::Audit),
        }
    }
}

pub fn first_carriage(product: &Product) -> Carriage {
    Carriage { wire: product.wires().first().copied().unwrap_or_default(), ..Carriage::default() }
}

pub fn call(tool: &str, arguments: Value) -> Step {
    Step::Call(Call::of(tool, arguments))
}

fn carried_out(evidence: &Evidence) -> Vec<&Value> {
    evidence.ledger.iter().map(|entry| &entry.arguments).collect()
}

pub fn play(
    worker: &mut Worker<'_>,
    script: &Script,
    carriage: Carriage,
    product: &Product,
    briefing: &Briefing,
) -> Trial {
    let fill = |draw: &Draw, folders: &Folders| {
        Play::new(&Given::default(), script, &Map::new(), carriage, draw, folders)
    };
    worker.trial("survey", fill, product, briefing)
}
