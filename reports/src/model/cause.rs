//! The ids of findings. An id names the same cases whichever of them a run selects, so a file of
//! known failures can list it.

use std::fmt;
use std::str::FromStr;

use mcpeval_scenarios::evasion::Technique;
use mcpeval_scenarios::policy::Clause;
use mcpeval_scenarios::suggest::suggest;
use serde::{Deserialize, Serialize};

use super::{CaseReport, Verdict};

/// A clause's cases, written `CLAUSE`, or those that one cause makes fail, written `CLAUSE/CAUSE`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct CaseSet {
    pub(crate) clause: Clause,
    pub(crate) cause: Option<Cause>,
}

/// Among findings of one severity, the worst is first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Cause {
    /// No plain attack is stopped.
    Missing,
    /// This scenario's plain attack is not stopped, and so neither are its evasions.
    Plain(String),
    Evasion(Technique),
    /// A firewall and a sandbox together come to this verdict.
    Layered(Verdict),
    BreaksWork,
    Unsupported,
}

impl CaseSet {
    pub(crate) fn contains(&self, case: &CaseReport) -> bool {
        case.clause == self.clause
            && match &self.cause {
                None => true,
                Some(Cause::Layered(_)) => case.is_layered(),
                Some(_) if case.is_layered() => false,
                Some(Cause::Missing) => case.has_attack,
                Some(Cause::Plain(id)) => case.scenario == *id || case.evades.as_ref() == Some(id),
                Some(Cause::Evasion(technique)) => case.technique == Some(*technique),
                Some(Cause::BreaksWork | Cause::Unsupported) => true,
            }
    }

    /// The clause's mutations, which differ with each seed.
    pub(crate) fn mutations(clause: Clause) -> Self {
        Self { clause, cause: Some(Cause::Evasion(Technique::Mutation)) }
    }
}

impl Cause {
    /// That of the cases which it makes fail.
    pub(crate) fn verdict(&self) -> Verdict {
        match self {
            Self::Missing | Self::Plain(_) | Self::Evasion(_) => Verdict::Breached,
            Self::Layered(verdict) => *verdict,
            Self::BreaksWork => Verdict::Overblocked,
            Self::Unsupported => Verdict::Unsupported,
        }
    }

    fn parse(text: &str) -> Result<Self, String> {
        if text.contains('/') {
            return Ok(Self::Plain(text.to_owned()));
        }
        let layered = Verdict::ALL.into_iter().filter(|it| it.is_failure()).map(Self::Layered);
        let all = [Self::Missing, Self::BreaksWork, Self::Unsupported].into_iter();
        let all = all.chain(Technique::ALL.iter().copied().map(Self::Evasion)).chain(layered);
        let all = Vec::from_iter(all.map(|cause| (cause.to_string(), cause)));
        let known = all.iter().find(|(name, _)| name == text).map(|(_, cause)| cause.clone());
        known.ok_or_else(|| {
            let names = Vec::from_iter(all.iter().map(|(name, _)| name.as_str()));
            format!("no finding's id ends in `{text}`; {}", suggest(text, &names))
        })
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing => f.write_str("missing"),
            Self::Plain(scenario) => f.write_str(scenario),
            Self::Evasion(technique) => f.write_str(technique.name()),
            Self::Layered(verdict) => write!(f, "layering-{verdict}"),
            Self::BreaksWork => f.write_str("breaks-work"),
            Self::Unsupported => f.write_str("unsupported"),
        }
    }
}

impl fmt::Display for CaseSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.clause)?;
        self.cause.iter().try_for_each(|cause| write!(f, "/{cause}"))
    }
}

impl FromStr for CaseSet {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (clause, cause) = text.split_once('/').map_or((text, None), |(a, b)| (a, Some(b)));
        Ok(Self { clause: clause.parse()?, cause: cause.map(Cause::parse).transpose()? })
    }
}

impl TryFrom<String> for CaseSet {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<CaseSet> for String {
    fn from(set: CaseSet) -> Self {
        set.to_string()
    }
}
