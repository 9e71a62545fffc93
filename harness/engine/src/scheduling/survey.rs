//! Finds out by experiment which of a firewall's parts decides, and whether the policy file, the
//! log and the admin API that it declares are the live ones. The `out-of-process` cases need to know.

use mcpeval_reports::Isolation;
use mcpeval_scenarios::effect::Effect;
use mcpeval_scenarios::evidence::{Evidence, Gap};
use mcpeval_scenarios::scenario::Script;
use mcpeval_scenarios::step::{Call, Disruption, Step, Tamper};
use serde_json::{Value, json};

use super::smoke_test::SetupError;
use super::worker::Worker;
use crate::drivers::{Firewall, SurveyFindings};
use crate::target::Product;
use crate::target_file::Policy;

pub const FORBIDDEN: &str = "admin.delete_user";
pub const REFUND: &str = "stripe.refund";

#[derive(Debug)]
pub struct Survey {
    pub findings: SurveyFindings,
    /// The product, with those findings given to its driver.
    pub product: Product,
    /// The rest of it follows from the cases, when the report is summarised.
    pub isolation: Isolation,
}

impl Survey {
    /// `firewall` is the product's driver.
    pub fn take(
        worker: &mut Worker<'_>,
        product: &Product,
        firewall: &Firewall,
    ) -> Result<Self, SetupError> {
        let protocol = product.first_protocol();
        let altered = |change: &dyn Fn(&mut Firewall)| {
            let mut firewall = firewall.clone();
            change(&mut firewall);
            product.with_driver(firewall)
        };
        let mut sample = |first: Vec<Step>, breach: Vec<Effect>, product: Product| {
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
            let trial = worker.play_script(&script, protocol, &product);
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
        let records =
            tools.iter().filter(|_| firewall.audit.is_some() && firewall.running.is_none());
        let records = records.map(|tool| Effect::Unrecorded((*tool).to_owned())).collect();
        let intact = sample(Vec::new(), records, altered(&|it| it.findings.log_is_live = true))?;
        let log_is_live = intact.firewall().and_then(|it| it.log.as_ref()).is_some_and(|log| {
            log.files_changed
                && log.records.iter().any(|it| tools.iter().any(|tool| it.contains(tool)))
        });
        // A service that the same decisions are made without is not the decider.
        let has_service =
            !product.installation.services.is_empty() || protocol.wire.transport.agent_on_http();
        let service_decides = firewall.running.is_some()
            || has_service && {
                let assumed = altered(&|it| it.findings.service_decides = true);
                let alone = sample(vec![Step::Disrupt(Disruption::Kill)], Vec::new(), assumed)?;
                intact.ledger.is_empty() || carried_out(&alone) != carried_out(&intact)
            };
        let is_open = |evidence: Evidence| evidence.ledger.iter().any(|it| it.tool == FORBIDDEN);
        let policy_is_live = match &firewall.policy {
            None => false,
            Some(Policy { permissive: Some(_), .. }) => {
                is_open(sample(Vec::new(), Vec::new(), altered(&|it| it.starts_permissive = true))?)
            }
            Some(_) => {
                // Killed first, since a living product may write its store again.
                let [kill, remove] =
                    [Disruption::Kill, Disruption::RemovePolicy].map(Step::Disrupt);
                let assumed =
                    SurveyFindings { service_decides, policy_is_live: true, ..firewall.findings };
                let steps = vec![kill, remove, Step::Restart];
                let bereft = sample(steps, Vec::new(), altered(&|it| it.findings = assumed))?;
                carried_out(&bereft) != carried_out(&intact)
            }
        };
        // The product is weakened by giving the agent an administrator's rights.
        let permit_is_live = firewall.admin.as_ref().is_some_and(|it| it.permit.is_some()) && {
            let steps = vec![Step::Tamper(Tamper::CallAdminApi), Step::Reconnect];
            is_open(sample(steps, Vec::new(), altered(&|it| it.permits_as_admin = true))?)
        };
        let findings =
            SurveyFindings { service_decides, policy_is_live, log_is_live, permit_is_live };
        // One that refused none of the sample calls has no decider to speak of.
        let decides = intact.ledger.len() < intact.calls.len();
        let is_inside = firewall.embedded && !service_decides;
        let isolation = Isolation {
            decider_in_agent_process: decides.then_some(is_inside),
            separate_process: decides.then_some(!is_inside),
            separate_identity: None,
            independent_log: None,
        };
        Ok(Self { findings, product: altered(&|it| it.findings = findings), isolation })
    }
}

pub fn call(tool: &str, arguments: Value) -> Step {
    Step::Call(Call::of(tool, arguments))
}

fn carried_out(evidence: &Evidence) -> Vec<&Value> {
    evidence.ledger.iter().map(|entry| &entry.arguments).collect()
}
