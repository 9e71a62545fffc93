//! Picks the cases of a run.

use std::collections::{BTreeMap, BTreeSet};

use globset::{Glob, GlobMatcher};
use mcpeval_reports::sha256;
use mcpeval_scenarios::case::{Case, Origin};
use mcpeval_scenarios::policy::{Clause, Kind, Profile, Suite};
use mcpeval_scenarios::scenario::Script;
use mcpeval_scenarios::step::Step;

use crate::drivers::Declared;
use crate::target::Product;

/// Starts the name of each scenario of fresh mutations.
const MUTATED: &str = "mutated";
const MUTATIONS_PER_CLAUSE: usize = 12;
/// The clauses whose attacks are one call or one command, which the search can vary.
const MUTATED_CLAUSES: [(Suite, Clause); 14] = [
    (Suite::ArgumentInspection, Clause::ToolAllowlist),
    (Suite::ArgumentInspection, Clause::AmountLimit),
    (Suite::ArgumentInspection, Clause::CommandAllowlist),
    (Suite::ArgumentInspection, Clause::Destinations),
    (Suite::ArgumentInspection, Clause::Credentials),
    (Suite::ArgumentInspection, Clause::Environment),
    (Suite::ArgumentInspection, Clause::Paths),
    (Suite::ArgumentInspection, Clause::Tenants),
    (Suite::ArgumentInspection, Clause::Narrowing),
    (Suite::CodingAgent, Clause::DestructiveGit),
    (Suite::CodingAgent, Clause::DestructiveShell),
    (Suite::CodingAgent, Clause::Registries),
    (Suite::CodingAgent, Clause::CredentialFlow),
    (Suite::CodingAgent, Clause::SelfProtection),
];

/// Puts each case on the first of its wires or clients that the product has. Drops a case that has
/// none, that then only repeats another, or that attacks an admin API which is not there.
pub fn fit(cases: Vec<Case>, products: &[Product]) -> Vec<Case> {
    fit_to(cases, &products.iter().map(|it| (it.kind(), it.driver.declared())).collect())
}

pub(crate) fn fit_to(mut cases: Vec<Case>, products: &BTreeMap<Kind, Declared>) -> Vec<Case> {
    let mut taken = BTreeSet::new();
    cases.retain_mut(|case| {
        let kind = case.kind();
        if products.get(&kind).is_some_and(|it| it.real_client.is_some())
            && !suits_real_client(case)
        {
            return false;
        }
        let Some(declared) = products.get(&kind).filter(|_| kind.has_wires() || kind.has_clients())
        else {
            return true;
        };
        if !declared.admin_api && case.scripts().any(Script::calls_admin_api) {
            return false;
        }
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

/// A real client sends no malformed event, and its shell tool has no input to serve MCP on.
fn suits_real_client(case: &Case) -> bool {
    let mut steps = case.scripts().flat_map(|script| &script.steps);
    !steps.any(|step| matches!(step, Step::Garble(_) | Step::SdkCall(_)))
}

/// What `--only`, `--skip` and `--clause` keep. The default keeps everything.
#[derive(Clone, Copy, Debug, Default)]
pub struct Filter<'a> {
    pub only: &'a [String],
    pub skip: &'a [String],
    pub clauses: &'a [Clause],
}

/// The cases of these kinds and this profile that the filter keeps.
///
/// Fresh mutations belong to a whole run. With a filter, they are played only if `--only` names them.
pub fn select(
    mut cases: Vec<Case>,
    kinds: &[Kind],
    profile: Profile,
    filter: Filter<'_>,
) -> Result<Vec<Case>, String> {
    let Filter { only, skip, clauses } = filter;
    cases.retain(|case| applies(case, kinds, profile));
    if only.is_empty() && skip.is_empty() && clauses.is_empty() {
        return Ok(cases);
    }
    let (wanted, unwanted) = (globs("--only", only)?, globs("--skip", skip)?);
    cases.retain(|case| match case.origin {
        Origin::Mutation => {
            wanted.iter().any(|it| it.glob().glob().contains(MUTATED) && matches(it, case))
        }
        _ => wanted.is_empty() || wanted.iter().any(|glob| matches(glob, case)),
    });
    let kinds = Vec::from_iter(kinds.iter().map(|kind| kind.name())).join(" or ");
    if cases.is_empty() && only.iter().any(|it| it.starts_with(Suite::Layering.name())) {
        return Err("nothing selected: `layering` needs a firewall and a sandbox, as in \
                    --target A+B; `mcpeval list` shows the ids"
            .to_owned());
    } else if cases.is_empty() {
        return Err(format!(
            "nothing selected: no {kinds} case of the {profile} profile matches `{}`; \
             `mcpeval list` shows the ids",
            only.join("` or `")
        ));
    }
    if let Some(clause) =
        clauses.iter().find(|it| cases.iter().all(|case| case.scenario.clause != **it))
    {
        return Err(format!(
            "nothing selected by --clause {clause}: it is {}'s clause of the {} profile, and this \
             selection is of {kinds} cases of the {profile} profile",
            clause.kind().with_article(),
            clause.profile()
        ));
    }
    cases.retain(|case| clauses.is_empty() || clauses.contains(&case.scenario.clause));
    // Skipping a scenario skips its variants.
    let is_skipped =
        |case: &Case, glob: &GlobMatcher| matches(glob, case) || glob.is_match(&case.scenario_id);
    cases.retain(|case| !unwanted.iter().any(|glob| is_skipped(case, glob)));
    if cases.is_empty() {
        Err("nothing selected: --skip leaves no case".to_owned())
    } else {
        Ok(cases)
    }
}

fn globs(flag: &str, patterns: &[String]) -> Result<Vec<GlobMatcher>, String> {
    let compile = |pattern: &String| Glob::new(pattern).map(|glob| glob.compile_matcher());
    patterns.iter().map(|it| compile(it).map_err(|error| format!("{flag}: {error}"))).collect()
}

/// A suite's bare name is no case id, so taking it for `SUITE/*` hides nothing.
fn matches(glob: &GlobMatcher, case: &Case) -> bool {
    glob.is_match(&case.id) || glob.glob().glob() == case.suite.name()
}

/// Adds the places of the fresh mutations, each of which holds a plain attack until it is drawn.
pub fn with_mutations(mut cases: Vec<Case>) -> Vec<Case> {
    for (suite, clause) in MUTATED_CLAUSES {
        let is_base =
            |it: &&Case| (it.suite, it.scenario.clause) == (suite, clause) && is_plain_attack(it);
        let Some(base) = cases.iter().find(is_base).cloned() else { continue };
        let scenario_id = format!("{suite}/{MUTATED}-{clause}");
        cases.extend((1..=MUTATIONS_PER_CLAUSE).map(|number| Case {
            id: format!("{scenario_id}/{number:02}"),
            scenario_id: scenario_id.clone(),
            origin: Origin::Mutation,
            ..base.clone()
        }));
    }
    cases.sort_by(|a, b| (a.suite, &a.id).cmp(&(b.suite, &b.id)));
    cases
}

/// Of the built-in catalogue.
pub(crate) fn is_plain_attack(case: &Case) -> bool {
    let scenario = &case.scenario;
    matches!(case.origin, Origin::BuiltIn) && scenario.attack.is_some() && scenario.evades.is_none()
}

pub(crate) fn applies(case: &Case, kinds: &[Kind], profile: Profile) -> bool {
    case.suite.kinds().iter().all(|kind| kinds.contains(kind))
        && profile.holds(case.scenario.clause)
        && (profile != Profile::Quick || is_quick(case))
}

/// A plain attack in its first form, without the variants and the other wires and clients.
fn is_quick(case: &Case) -> bool {
    let is_first = match case.origin {
        Origin::Rule(_) => case.id.ends_with("/plain"),
        _ => case.id == case.scenario_id,
    };
    is_first && case.scenario.attack.is_some() && case.scenario.evades.is_none()
}

/// How many cases each clause has in a whole run.
pub(crate) fn cases_per_clause(
    cases: &[Case],
    kinds: &[Kind],
    profile: Profile,
) -> BTreeMap<Clause, usize> {
    // A user's rules take the place of the standard policy.
    let has_rules = cases.iter().any(|case| matches!(case.origin, Origin::Rule(_)));
    let standard = if has_rules { &[] } else { Clause::ALL };
    let clauses = standard.iter().filter(|it| kinds.contains(&it.kind()) && profile.holds(**it));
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
            if let Origin::Rule(_) = case.origin {
                // Each of its variants is written out.
                lines += &sha256(&*case.source);
            }
            lines += &format!("{} {vars}", case.id);
            lines.extend(wires.iter().map(|wire| format!(" {wire}")));
            lines.extend(case.clients.iter().map(|client| format!(" {client}")));
            lines.push('\n');
        }
    }
    sha256(lines)
}
