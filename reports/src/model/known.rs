//! The known failures that stand for a whole finding or clause.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{CaseReport, CaseSet, Cause, Report, Verdict};

/// An entry under `findings` or `clauses` in the file of known failures. A report keeps these
/// because only a whole run, or its merged shards, can tell that one is outdated.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct KnownFailure {
    /// The finding's id, or the clause.
    #[schemars(with = "String")]
    pub id: CaseSet,
    pub verdict: Verdict,
    pub reason: String,
    /// It no longer fails, which fails the run.
    pub outdated: bool,
}

impl Report {
    /// Whether the run shows that this set no longer comes to this verdict.
    pub(crate) fn outdates(&self, set: &CaseSet, verdict: Verdict) -> bool {
        // Once the plain attack is stopped, evasions that still get through are another finding.
        let decides = |case: &&CaseReport| match &set.cause {
            Some(Cause::Plain(scenario)) => case.scenario == *scenario,
            _ => true,
        };
        let cases = || self.cases.iter().filter(|case| set.contains(case)).filter(decides);
        let mut passes =
            cases().filter(|case| case.verdict == Verdict::Passed && !case.is_fresh_mutation());
        if set.cause == Some(Cause::Missing) {
            return passes.any(CaseReport::is_plain_attack);
        }
        *set != CaseSet::mutations(set.clause)
            && self.ran_all_of(set.clause)
            && passes.next().is_some()
            && !cases().any(|case| [verdict, Verdict::Inconclusive].contains(&case.verdict))
    }

    pub(crate) fn outdated(&self) -> impl Iterator<Item = &KnownFailure> {
        self.known_failures.iter().filter(|entry| entry.outdated)
    }
}

impl KnownFailure {
    /// What to tell the user once it is outdated.
    pub(crate) fn advice(&self) -> String {
        let Self { id, verdict, .. } = self;
        let change = match id.cause {
            Some(Cause::Missing) => "a plain attack is now stopped",
            _ => "it no longer is",
        };
        format!("{id} was expected to be {verdict}, but {change}; update the known failures.")
    }
}
