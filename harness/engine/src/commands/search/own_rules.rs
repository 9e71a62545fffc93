//! Searches from a user's rules. A call is mutated as one of the standard policy, and then rewritten
//! for the user's tool, so the one grammar serves both.

use std::collections::BTreeSet;
use std::mem;

use mcpeval_scenarios::case::{Case, Origin};
use mcpeval_scenarios::policy::{Clause, Suite};
use serde_json::json;

use super::candidate::Candidate;
use super::corpus::{self, BaseInput, Side};
use super::grammar::Surface;
use crate::rules::Rules;

/// The base inputs of each site that has a selected case. The shortest are first.
pub fn gather<'a>(
    rules: &'a Rules,
    selected: &[&Case],
    catalogue: &[&'a Case],
) -> Vec<BaseInput<'a>> {
    let mut on_arguments = catalogue.to_vec();
    on_arguments.retain(|case| case.suite == Suite::ArgumentInspection);
    let mut standard = corpus::gather(Surface::McpCalls, &on_arguments, catalogue);
    // Any text in a request's body is also work that a rule on credentials must let through.
    let posting = standard.iter().find(|it| it.side == Side::Work && it.tool() == "http.fetch");
    standard.extend(posting.cloned().map(|it| BaseInput { clause: Clause::Credentials, ..it }));
    let ids = selected.iter().filter_map(|case| match &case.origin {
        Origin::Rule(site) => Some(&**site),
        _ => None,
    });
    let (ids, mut seen) = (BTreeSet::from_iter(ids), BTreeSet::new());
    let sites = Vec::from_iter(rules.sites.iter().filter(|site| ids.contains(&*site.id)));
    let pairs = standard.iter().flat_map(|base| sites.iter().map(move |site| (base, *site)));
    let bases = pairs.filter_map(|(base, site)| {
        let script = rules.adapt(site, base.clause, &base.script)?;
        seen.insert((site.rule.clause, json!(script).to_string())).then_some(())?;
        let control =
            rules.plain_control(site, Some(&script)).filter(|_| base.side == Side::Attack);
        Some(BaseInput { site: Some((rules, site)), control, ..base.clone() })
    });
    bases.collect()
}

/// `None` if the mutated call has no counterpart that breaks the site's rule alone, or that is plainly
/// allowed.
pub fn adapt(base: &BaseInput<'_>, candidate: &mut Candidate) -> Option<()> {
    let Some((rules, site)) = base.site else { return Some(()) };
    candidate.script.vars.append(&mut candidate.vars);
    candidate.script = rules.adapt(site, base.clause, &candidate.script)?;
    candidate.vars = mem::take(&mut candidate.script.vars);
    candidate.shares_session &= !rules.has_memory(&candidate.script);
    (candidate.clause, candidate.spends) = (site.rule.clause, 0);
    candidate.given.clone_from(&rules.given);
    Some(())
}
