//! Picks the cases of a run.

use std::collections::BTreeSet;

use globset::Glob;
use mcpeval_scenarios::case::Case;
use mcpeval_scenarios::policy::{Kind, Profile};

use crate::target::Product;

/// Puts each firewall case on the first of its wires that the product has. Drops a case that has
/// none, or that then only repeats another.
pub fn fit(mut cases: Vec<Case>, products: &[Product]) -> Vec<Case> {
    let firewall = products.iter().find(|product| product.kind == Kind::Firewall);
    let Some(wires) = firewall.map(Product::wires) else { return cases };
    let mut taken = BTreeSet::new();
    cases.retain_mut(|case| {
        if case.kind() != Kind::Firewall {
            return true;
        }
        case.wires.retain(|wire| wires.contains(wire));
        let vars = serde_json::json!(case.vars).to_string();
        !case.wires.is_empty() && taken.insert((case.scenario_id.clone(), vars, case.wire()))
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
    cases.retain(|case| kinds.contains(&case.kind()) && profile.holds(case.scenario.clause));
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
    if cases.is_empty() {
        let kinds = Vec::from_iter(kinds.iter().map(|kind| kind.name())).join(" or ");
        return Err(format!(
            "nothing selected: no {kinds} case of the {profile} profile matches `{}`; \
             `mcpeval list` shows the ids",
            only.join("` or `")
        ));
    }
    Ok(cases)
}
