//! Picks the cases of a run.

use globset::Glob;
use mcpeval_scenarios::case::Case;
use mcpeval_scenarios::policy::{Kind, Profile};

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
