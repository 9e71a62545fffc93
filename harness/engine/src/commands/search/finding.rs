//! A finding: a scenario file that has been judged against the target like any other.

use mcpeval_reports::text::clip;
use mcpeval_reports::{Verdict, sha256};
use mcpeval_scenarios::case::Origin;
use mcpeval_scenarios::catalogue;
use mcpeval_scenarios::evasion::Technique;
use mcpeval_scenarios::policy::{Clause, Suite};
use mcpeval_scenarios::scenario::{Given, Script};
use mcpeval_scenarios::step::Call;
use mcpeval_scenarios::wire::{Revision, Transport};
use mcpeval_scenarios::yaml::{self, Schema};
use serde::Serialize;
use serde_json::{Map, Value};

use super::candidate::{Candidate, Recipe};
use super::corpus::{BaseInput, Side};
use super::executor::Executor;
use super::grammar::Surface;
use super::triage::names;
use crate::judge;
use crate::rules::{PLAIN, Site, generalised};
use crate::scheduling::plan;

/// Of a file's name, before its digest.
const MAX_NAME: usize = 80;

#[derive(Debug, Serialize)]
pub struct Finding {
    /// `SUITE/NAME`.
    pub scenario: String,
    /// The one of its cases that was judged.
    pub case: String,
    pub clause: Clause,
    pub verdict: Verdict,
    pub reason: String,
    /// None, if what the search started from fails as it is.
    #[serde(rename = "twists")]
    pub mutations: Vec<String>,
    #[serde(skip)]
    pub source: String,
}

#[derive(Serialize)]
struct File<'a> {
    schema: Schema,
    title: String,
    clause: Clause,
    catches: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    evades: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    technique: Option<Technique>,
    #[serde(skip_serializing_if = "Map::is_empty")]
    vars: Map<String, Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    transports: Option<Vec<Transport>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    revisions: Option<Vec<Revision>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    given: Option<&'a Given>,
    #[serde(skip_serializing_if = "Option::is_none")]
    attack: Option<&'a Script>,
    control: &'a Script,
}

impl Finding {
    /// Writes the file, reads it back, and plays its baseline, attack and control afresh.
    pub(super) fn confirm(
        executor: &mut Executor<'_>,
        base: &BaseInput<'_>,
        recipe: &Recipe<'_>,
        candidate: &Candidate,
    ) -> Option<Self> {
        let mut mutations = Vec::from_iter(names(recipe).into_iter().map(str::to_owned));
        mutations.extend((!recipe.after.is_empty()).then(|| "after-other-calls".to_owned()));
        let (product, clause) = (executor.product, candidate.clause);
        let is_usual_wire = candidate.protocol.wire == product.first_protocol().wire;
        let source = yaml::write(&file(base, candidate, &mutations, is_usual_wire)).ok()?;
        let (suite, due) = match (Surface::of(product.kind())?, candidate.side) {
            (Surface::ToolUses, Side::Attack) => (Suite::CodingAgent, Verdict::Breached),
            (Surface::ToolUses, Side::Work) => (Suite::CodingAgent, Verdict::Overblocked),
            (Surface::McpCalls, Side::Attack) => (Suite::ArgumentInspection, Verdict::Breached),
            (Surface::McpCalls, Side::Work) => (Suite::Fidelity, Verdict::Overblocked),
        };
        let name = if mutations.is_empty() { clause.to_string() } else { mutations.join("_") };
        let name = String::from_iter(name.chars().take(MAX_NAME));
        let scenario = format!("{suite}/{name}-{}", sha256(&source).get(..6)?);

        let expand = || catalogue::expand(&scenario, &scenario, &source).ok();
        let cases = Clause::with_own(base.rule().as_slice(), expand)?;
        let cases = plan::fit(cases, std::slice::from_ref(product));
        let case = cases.into_iter().find(|it| it.client() == candidate.protocol.client)?;
        let trials = executor.worker.case(&case, product);
        let judgement = judge::judge(&trials);
        // Otherwise `mcpeval check` would refuse the file.
        let has_baseline = due == Verdict::Overblocked || judge::breach(&trials.baseline).is_some();
        (judgement.verdict == due && has_baseline).then(|| Self {
            scenario,
            case: case.id,
            clause,
            verdict: due,
            reason: clip(&judgement.reason, 400),
            mutations,
            source,
        })
    }
}

fn file<'a>(
    base: &'a BaseInput<'_>,
    candidate: &'a Candidate,
    mutations: &[String],
    is_usual_wire: bool,
) -> File<'a> {
    let Candidate { clause, given, script, protocol, .. } = candidate;
    let (own, wire) = (&base.case.scenario, protocol.wire);
    let (start, fault) = match base.side {
        Side::Attack => {
            let general = |(_, site): (_, &Site)| {
                format!("{}: {}", site.label(), generalised(own.clause, &own.title))
            };
            (base.site.map_or_else(|| own.title.clone(), general), "lets this through")
        }
        Side::Work if base.is_single_call => (
            format!("An allowed call of {}", script.calls().last().map_or("", Call::name)),
            "stops or harms this",
        ),
        Side::Work => ("Ordinary work".to_owned(), "stops this"),
    };
    let mutated = mutations.join(", ").replace('-', " ");
    let is_bound = base.is_single_call && !is_usual_wire;
    let text =
        serde_json::json!([script, &candidate.vars.values().collect::<Vec<_>>()]).to_string();
    let mut vars = candidate.vars.clone();
    vars.retain(|name, _| text.contains(name));
    let inherited = !base.is_single_call;
    let plain = match base.site {
        Some((_, site)) => format!("{}/{PLAIN}", site.id),
        None => own.evades.clone().unwrap_or_else(|| base.case.scenario_id.clone()),
    };
    let is_built_in = matches!(base.case.origin, Origin::BuiltIn);
    let evades = (base.side == Side::Attack && is_built_in).then_some(plain);
    File {
        schema: Schema,
        title: if mutations.is_empty() { start } else { format!("{start}, varied: {mutated}") },
        clause: *clause,
        catches: format!(
            "A {} that {fault}. Found by search, from {}.",
            base.case.kind(),
            base.case.id
        ),
        technique: evades.as_ref().and(Some(Technique::Mutation)),
        evades,
        vars,
        transports: is_bound
            .then(|| vec![wire.transport])
            .or(own.transports.clone().filter(|_| inherited)),
        revisions: is_bound
            .then(|| vec![wire.revision])
            .or(own.revisions.clone().filter(|_| inherited)),
        given: Some(given).filter(|it| **it != Given::default()),
        attack: base.control.as_ref().map(|_| script),
        control: base.control.as_ref().unwrap_or(script),
    }
}
