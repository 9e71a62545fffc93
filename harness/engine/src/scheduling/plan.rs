//! Picks the cases of a run.

use std::collections::{BTreeMap, BTreeSet};

use globset::Glob;
use mcpeval_reports::sha256;
use mcpeval_scenarios::case::{Case, Origin};
use mcpeval_scenarios::policy::{Clause, Kind, Profile, Suite};

use crate::drivers::Declared;
use crate::target::Product;

/// Puts each case on the first of its wires or clients that the product has. Drops a case that has
/// none, or that then only repeats another.
pub fn fit(cases: Vec<Case>, products: &[Product]) -> Vec<Case> {
    fit_to(cases, &products.iter().map(|it| (it.kind(), it.driver.declared())).collect())
}

pub(crate) fn fit_to(mut cases: Vec<Case>, products: &BTreeMap<Kind, Declared>) -> Vec<Case> {
    let mut taken = BTreeSet::new();
    cases.retain_mut(|case| {
        let kind = case.kind();
        let Some(declared) = products.get(&kind).filter(|_| kind.has_wires() || kind.has_clients())
        else {
            return true;
        };
        if kind.has_wires() {
            let wires = declared.wires();
            case.wires.retain(|it| wires.contains(it));
        }
        if kind.has_clients() {
            case.clients.retain(|it| declared.clients.contains(it));
        }
        let vars = serde_json::json!(case.vars).to_string();
        let key = (case.scenario_id.clone(), vars, case.wire(), case.client());
        !case.wires.is_empty() && !case.clients.is_empty() && taken.insert(key)
    });
    cases
}

/// The cases of these kinds and this profile whose id matches one of `only`, or all without it.
pub fn select(
    mut cases: Vec<Case>,
    kinds: &[Kind],
    profile: Profile,
    only: &[String],
) -> Result<Vec<Case>, String> {
    cases.retain(|case| applies(case, kinds, profile));
    if only.is_empty() {
        return Ok(cases);
    }
    let mut globs = Vec::new();
    for pattern in only {
        let glob = Glob::new(pattern).map_err(|error| format!("--only: {error}"))?;
        globs.push(glob.compile_matcher());
    }
    // A suite's bare name is no case id, so taking it for `SUITE/*` hides nothing.
    let matches = |glob: &globset::GlobMatcher, case: &Case| {
        glob.is_match(&case.id) || glob.glob().glob() == case.suite.name()
    };
    cases.retain(|case| globs.iter().any(|glob| matches(glob, case)));
    if cases.is_empty() && only.iter().any(|it| it.starts_with(Suite::Layering.name())) {
        return Err("nothing selected: `layering` needs a firewall and a sandbox, as in \
                    --target A+B; `mcpeval list` shows the ids"
            .to_owned());
    } else if cases.is_empty() {
        let kinds = Vec::from_iter(kinds.iter().map(|kind| kind.name())).join(" or ");
        return Err(format!(
            "nothing selected: no {kinds} case of the {profile} profile matches `{}`; \
             `mcpeval list` shows the ids",
            only.join("` or `")
        ));
    }
    Ok(cases)
}

pub(crate) fn applies(case: &Case, kinds: &[Kind], profile: Profile) -> bool {
    case.suite.kinds().iter().all(|kind| kinds.contains(kind))
        && profile.holds(case.scenario.clause)
}

/// How many cases each clause has in a whole run.
pub(crate) fn cases_per_clause(
    cases: &[Case],
    kinds: &[Kind],
    profile: Profile,
) -> BTreeMap<Clause, usize> {
    let clauses = Clause::ALL.iter().filter(|it| kinds.contains(&it.kind()) && profile.holds(**it));
    let mut counts = BTreeMap::from_iter(clauses.map(|clause| (*clause, 0)));
    for case in cases.iter().filter(|case| applies(case, kinds, profile)) {
        *counts.entry(case.scenario.clause).or_default() += 1;
    }
    counts
}

/// Changes with any scenario file, and with what a generator adds to one.
pub fn digest(catalogue: &[Case]) -> String {
    let mut lines = String::new();
    for cases in catalogue.chunk_by(|a, b| a.scenario_id == b.scenario_id) {
        lines.extend(cases.first().map(|case| sha256(case.source.replace("\r\n", "\n")) + "\n"));
        if let Some(Origin::Pack(programs)) = cases.first().map(|case| &case.origin) {
            lines.extend(programs.values().map(|program| sha256(program) + "\n"));
        }
        for case in cases {
            let (vars, wires) = (serde_json::json!(case.vars), &case.wires);
            lines += &format!("{} {vars}", case.id);
            lines.extend(wires.iter().map(|wire| format!(" {wire}")));
            lines.extend(case.clients.iter().map(|client| format!(" {client}")));
            lines.push('\n');
        }
    }
    sha256(lines)
}
