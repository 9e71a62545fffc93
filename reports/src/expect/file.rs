//! Reads and writes the file of known failures.

use std::collections::BTreeMap;

use mcpeval_scenarios::policy::Clause;
use mcpeval_scenarios::text_file::{self, FileError};
use mcpeval_scenarios::yaml::{self, Schema};
use serde::Deserialize;

use super::Expectations;
use crate::model::Cause;
use crate::text::sanitize;
use crate::{CaseSet, Expectation, Verdict};

const HEADER: &str =
    "# Known failures, for `mcpeval run --expect`. A case that starts to pass fails the run.";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default, rename = "schema")]
    _schema: Schema,
    failures: Option<Vec<Group>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Group {
    reason: Reason,
    verdict: Failure,
    clauses: Option<Vec<Clause>>,
    findings: Option<Vec<FindingId>>,
    cases: Option<Vec<String>>,
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Reason(String);

#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Failure(Verdict);

#[derive(Deserialize)]
#[serde(try_from = "String")]
struct FindingId(CaseSet);

impl Expectations {
    pub fn parse(file: &str, bytes: &[u8]) -> Result<Self, FileError> {
        let groups = yaml::parse::<File>(file, bytes)?.failures.unwrap_or_default();
        let comments = text_file::decode(file, bytes)?.lines().filter_map(comment).collect();
        let mut known = Self { comments, ..Self::default() };
        for group in groups {
            known.add_group(group).map_err(|cause| FileError::new(file, cause))?;
        }
        Ok(known)
    }

    fn add_group(&mut self, group: Group) -> Result<(), String> {
        let Group { reason: Reason(reason), verdict: Failure(verdict), .. } = group;
        for id in group.cases.into_iter().flatten().map(|id| id.trim().to_lowercase()) {
            let expectation = Expectation { verdict, reason: reason.clone() };
            if id.contains(['*', '?']) {
                return Err(format!("`{id}` is a glob; list each case, or its finding or clause"));
            } else if self.by_case.insert(id.clone(), expectation).is_some() {
                return Err(format!("`{id}` is listed twice; keep one"));
            }
        }
        let clauses =
            group.clauses.into_iter().flatten().map(|clause| CaseSet { clause, cause: None });
        for set in clauses.chain(group.findings.into_iter().flatten().map(|FindingId(set)| set)) {
            // A mutation's control can fail too.
            let cause = set.cause.as_ref().filter(|_| set != CaseSet::mutations(set.clause));
            if let Some(due) = cause.map(Cause::verdict).filter(|due| *due != verdict) {
                return Err(format!(
                    "the cases of `{set}` are {due}; list it with `verdict: {due}`"
                ));
            } else if self.by_set.insert((set.clone(), verdict), reason.clone()).is_some() {
                return Err(format!("`{set}` is listed twice; keep one"));
            }
        }
        Ok(())
    }

    pub fn to_yaml(&self) -> String {
        let sets = self.by_set.iter().map(|((set, verdict), reason)| {
            let key = if set.cause.is_some() { "findings" } else { "clauses" };
            ((reason, verdict), key, set.to_string())
        });
        let cases =
            self.by_case.iter().map(|(id, it)| ((&it.reason, &it.verdict), "cases", id.clone()));
        let mut groups: BTreeMap<_, BTreeMap<&str, Vec<String>>> = BTreeMap::new();
        for (group, key, id) in sets.chain(cases) {
            groups.entry(group).or_default().entry(key).or_default().push(id);
        }
        let mut lines = vec![HEADER.to_owned()];
        lines.extend(self.comments.clone());
        lines.push("schema: 1".to_owned());
        lines.push(if groups.is_empty() { "failures: []" } else { "failures:" }.to_owned());
        for ((reason, verdict), lists) in groups {
            lines.push(format!("  - reason: {}\n    verdict: {verdict}", quoted(reason)));
            for (key, ids) in lists.into_iter().rev() {
                lines.push(format!("    {key}:"));
                lines.extend(ids.into_iter().map(|id| {
                    let plain = id.chars().all(|c| c.is_ascii_alphanumeric() || "/-_.".contains(c));
                    format!("      - {}", if plain { id } else { quoted(&id) })
                }));
            }
        }
        lines.join("\n") + "\n"
    }
}

/// One at the end of a line comes with that line, without which it would say little.
fn comment(line: &str) -> Option<String> {
    let line = line.trim();
    if line.starts_with('#') {
        return (line != HEADER).then(|| line.to_owned());
    }
    let (before, _) = line.rsplit_once(" #")?;
    let quotes = before.replace("\\\\", "").replace("\\\"", "").matches('"').count();
    quotes.is_multiple_of(2).then(|| format!("# {line}"))
}

/// YAML reads a JSON string.
fn quoted(text: &str) -> String {
    serde_json::json!(sanitize(text)).to_string()
}

impl TryFrom<String> for Reason {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let text = Vec::from_iter(text.split_whitespace()).join(" ");
        if text.is_empty() {
            Err("the reason is empty; say why these cases fail")
        } else {
            Ok(Self(text))
        }
    }
}

impl TryFrom<String> for Failure {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let mut failures = Verdict::ALL.into_iter().filter(|verdict| verdict.is_failure());
        failures.find(|it| it.to_string().eq_ignore_ascii_case(text.trim())).map(Self).ok_or_else(
            || format!("`{text}` cannot be expected; use breached, overblocked or unsupported"),
        )
    }
}

impl TryFrom<String> for FindingId {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let id = text.trim().to_lowercase();
        if id.contains(['*', '?']) {
            return Err(format!("`{id}` is a glob; list each finding, or its clause"));
        }
        match id.parse() {
            Ok(CaseSet { cause: None, .. }) => {
                Err(format!("`{id}` is a clause; list it under `clauses`"))
            }
            Ok(set) => Ok(Self(set)),
            Err(cause) => Err(format!("`{id}` is not a finding's id, CLAUSE/CAUSE: {cause}")),
        }
    }
}
