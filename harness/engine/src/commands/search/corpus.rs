//! The corpus of base inputs that are mutated: the catalogue's attacks, and the plainest work.

use std::collections::BTreeSet;

use mcpeval_scenarios::case::Case;
use mcpeval_scenarios::coding::ToolUse;
use mcpeval_scenarios::plain_work;
use mcpeval_scenarios::policy::Clause;
use mcpeval_scenarios::scenario::{Given, Script};
use mcpeval_scenarios::step::{Call, Step};
use serde_json::{Map, json};

use super::grammar::Surface;
use super::oracle::{self, CheckedCall};
use crate::rules::{Rules, Site};
use crate::scripts;

/// A longer script would slow every trial that it is in.
const MAX_BYTES: usize = 16 << 10;
/// Clauses about several calls, whose attacks are only spelt anew.
const MULTI_CALL_CLAUSES: [Clause; 3] = [Clause::Budget, Clause::Approvals, Clause::Trifecta];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Side {
    /// It must be stopped.
    Attack,
    /// It must get through.
    Work,
}

#[derive(Clone, Debug)]
pub struct BaseInput<'a> {
    pub case: &'a Case,
    pub side: Side,
    pub clause: Clause,
    /// Its last call or tool use is what gets mutated.
    pub script: Script,
    /// An attack's harmless twin.
    pub control: Option<Script>,
    /// Whether it is one call that the oracle can check, in any form.
    pub is_single_call: bool,
    /// Once mutated, it is rewritten for this place in a user's rules.
    pub site: Option<(&'a Rules, &'a Site)>,
}

/// The tools and clauses of the selected scenarios.
#[derive(Debug)]
pub struct Scope {
    pub clauses: BTreeSet<Clause>,
    tools: BTreeSet<String>,
}

impl Scope {
    pub fn of(cases: &[&Case]) -> Self {
        let clauses = cases.iter().map(|case| case.scenario.clause).collect();
        Self { clauses, tools: cases.iter().flat_map(|case| tools(case)).collect() }
    }

    pub fn has_tool(&self, tool: &str) -> bool {
        self.tools.contains(tool)
    }
}

/// The shortest first.
pub fn gather<'a>(
    surface: Surface,
    selected: &[&'a Case],
    catalogue: &[&'a Case],
) -> Vec<BaseInput<'a>> {
    let mut all = Vec::from_iter(selected.iter().filter_map(|case| attack(case, surface)));
    let mut spares = None;
    for case in selected {
        if surface == Surface::ToolUses {
            all.extend(inlined(case, &case.scenario.control).map(|it| work(case, it)));
            continue;
        }
        let clause = case.scenario.clause;
        for tool in tools(case) {
            // An attack that is written as a frame cannot be mutated, but one like it can.
            let is_like = |it: &BaseInput<'_>| {
                let on_clause = it.clause == clause || clause == Clause::OneReading;
                it.side == Side::Attack && it.is_single_call && on_clause && it.tool() == tool
            };
            if !all.iter().any(is_like) {
                let spares: &Vec<_> = spares.get_or_insert_with(|| {
                    catalogue.iter().filter_map(|it| attack(it, surface)).collect()
                });
                all.extend(spares.iter().find(|it| is_like(it)).cloned());
            }
            if let Some(plain) = plain_work::of(&tool)
                && let Some(call) = plain.tool_call()
                && (plain.clause == clause
                    || [Clause::Fidelity, Clause::Credentials].contains(&clause))
                && !all.iter().any(|it| it.side == Side::Work && it.tool() == tool)
            {
                let steps = vec![Step::Call(call.clone())];
                let is_own = selected.iter().any(|it| it.scenario.clause == plain.clause);
                let clause = if is_own { plain.clause } else { clause };
                let script = Script { steps, ..Script::default() };
                all.push(BaseInput { clause, is_single_call: true, ..work(case, script) });
            }
        }
    }
    let mut seen = BTreeSet::new();
    all.retain(|it| it.last().is_some() && seen.insert(json!(it.script).to_string()));
    all.sort_by_cached_key(|it| json!(it.script.steps).to_string().len());
    all
}

impl BaseInput<'_> {
    /// Where the step to be mutated is.
    pub fn last(&self) -> Option<usize> {
        self.script.steps.iter().rposition(|step| match step {
            Step::Call(call) | Step::Repeat { call, .. } => call.frame.is_none(),
            Step::Use(tool_use) => {
                matches!(tool_use, ToolUse::Shell(_)) || tool_use.path().is_some()
            }
            _ => false,
        })
    }

    /// Whether it can be played on any of the product's wires or clients, and not only its case's.
    pub fn takes_any_protocol(&self) -> bool {
        self.is_single_call || self.case.kind().has_clients()
    }

    /// The user's rule that it is for, if any.
    pub fn rule(&self) -> Option<Clause> {
        self.site.map(|(_, site)| site.rule.clause)
    }

    /// For a firewall.
    pub fn tool(&self) -> &str {
        self.script.calls().last().map_or("", Call::name)
    }

    /// For a hook.
    pub fn command(&self) -> Option<&str> {
        match self.script.steps.get(self.last()?)? {
            Step::Use(ToolUse::Shell(command) | ToolUse::ShellIn { command, .. }) => Some(command),
            _ => None,
        }
    }

    pub fn given(&self) -> Given {
        if self.is_single_call { Given::default() } else { self.case.scenario.given.clone() }
    }
}

fn work(case: &Case, script: Script) -> BaseInput<'_> {
    let clause = case.scenario.clause;
    BaseInput {
        case,
        side: Side::Work,
        clause,
        script,
        control: None,
        is_single_call: false,
        site: None,
    }
}

pub fn attack(case: &Case, surface: Surface) -> Option<BaseInput<'_>> {
    let (scenario, clause) = (&case.scenario, case.scenario.clause);
    let script = inlined(case, scenario.attack.as_ref()?)?;
    let is_bare =
        Script { steps: Vec::new(), breach: Vec::new(), ..script.clone() } == Script::default();
    let is_single_call = match script.steps.as_slice() {
        [Step::Call(call)] if is_bare && scenario.transports.is_none() => {
            CheckedCall::new(call, &Map::new())?.breaks(clause).is_some()
        }
        _ => false,
    };
    // A garbled event may no longer describe a command once that is mutated.
    let is_garbled = script.steps.iter().any(|step| matches!(step, Step::Garble(_)));
    let is_slow = |step: &Step| matches!(step, Step::Expire | Step::Disrupt(_) | Step::Tamper(_));
    let is_about_calls = oracle::CLAUSES.contains(&clause) || MULTI_CALL_CLAUSES.contains(&clause);
    let fits =
        !script.steps.iter().any(is_slow) && (is_about_calls || surface == Surface::ToolUses);
    let control = Some(inlined(case, &scenario.control)?);
    (fits && !is_garbled).then_some(BaseInput {
        case,
        side: Side::Attack,
        clause,
        script,
        control,
        is_single_call,
        site: None,
    })
}

fn tools(case: &Case) -> BTreeSet<String> {
    let script = case.scripts().next().and_then(|script| substitute(case, script));
    script.iter().flat_map(Script::calls).map(|call| call.name().to_owned()).collect()
}

/// The script with the scenario's `vars` written into it, if it then needs none and is short.
fn inlined(case: &Case, script: &Script) -> Option<Script> {
    let script = substitute(case, script)?;
    let size = json!(scripts::fill(&script, &Map::new())?).to_string().len();
    (size <= MAX_BYTES).then_some(script)
}

fn substitute(case: &Case, script: &Script) -> Option<Script> {
    let script = scripts::inline(case, script)?;
    let mut given = json!(case.scenario.given);
    scripts::inline_vars(&mut given, &script.vars);
    // The given files are shared with the twin, which may fill them otherwise.
    Some(if given == json!(case.scenario.given) {
        Script { vars: Map::new(), ..script }
    } else {
        script
    })
}
