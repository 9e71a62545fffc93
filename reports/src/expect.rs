//! The file of known failures, with which a product's CI fails only on a change.

use std::collections::BTreeMap;

use mcpeval_scenarios::text_file::{self, FileError};
use mcpeval_scenarios::yaml::{self, Schema};
use serde::Deserialize;

use crate::text::sanitize;
use crate::{Expectation, Report, Verdict};

const HEADER: &str =
    "# Known failures, for `mcpeval run --expect`. A case that starts to pass fails the run.";

#[derive(Debug, Default)]
pub struct Expectations {
    by_case: BTreeMap<String, Expectation>,
    /// The file's comments, which an update keeps at the top.
    comments: Vec<String>,
}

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
    cases: Option<Vec<String>>,
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Reason(String);

#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Failure(Verdict);

impl Expectations {
    pub fn parse(file: &str, bytes: &[u8]) -> Result<Self, FileError> {
        let mut by_case = BTreeMap::new();
        let groups = yaml::parse::<File>(file, bytes)?.failures.unwrap_or_default();
        for Group { reason: Reason(reason), verdict: Failure(verdict), cases } in groups {
            for id in cases.into_iter().flatten().map(|id| id.trim().to_lowercase()) {
                let expectation = Expectation { verdict, reason: reason.clone() };
                if id.contains(['*', '?']) {
                    let cause =
                        format!("`{id}` is a glob; list each case, as `mcpeval expect` does");
                    return Err(FileError::new(file, cause));
                } else if by_case.insert(id.clone(), expectation).is_some() {
                    return Err(FileError::new(file, format!("`{id}` is listed twice; keep one")));
                }
            }
        }
        let text = text_file::decode(file, bytes)?;
        Ok(Self { by_case, comments: text.lines().filter_map(comment).collect() })
    }

    /// In lower case.
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.by_case.keys().map(String::as_str)
    }

    pub fn apply(&self, report: &mut Report) {
        for case in &mut report.cases {
            case.expected = self.by_case.get(&case.id.to_lowercase()).cloned();
        }
    }

    /// Takes on a run's failures and drops its passes. What the run did not decide stays, and so
    /// does the reason of a case that fails as before.
    pub fn update(&mut self, report: &Report) {
        for case in &report.cases {
            let (id, verdict) = (case.id.to_lowercase(), case.verdict);
            let is_known = self.by_case.get(&id).is_some_and(|it| it.verdict == verdict);
            if verdict == Verdict::Passed {
                self.by_case.remove(&id);
            } else if verdict.is_failure() && !is_known {
                let reason = match (case.expected_reason(), report.lacks(case.suite, case.clause)) {
                    (Some(reason), _) => reason.to_owned(),
                    (_, Some(grounds)) => {
                        format!("{} is not offered: {}", case.clause, grounds.trim())
                    }
                    _ => format!("{}: {}", case.clause, case.title),
                };
                self.by_case.insert(id, Expectation { verdict, reason });
            }
        }
    }

    pub fn to_yaml(&self) -> String {
        let mut groups: BTreeMap<_, Vec<&str>> = BTreeMap::new();
        for (id, Expectation { verdict, reason }) in &self.by_case {
            groups.entry((reason, verdict)).or_default().push(id);
        }
        let mut lines = vec![HEADER.to_owned()];
        lines.extend(self.comments.clone());
        lines.push("schema: 1".to_owned());
        lines.push(if groups.is_empty() { "failures: []" } else { "failures:" }.to_owned());
        for ((reason, verdict), ids) in groups {
            lines.push(format!(
                "  - reason: {}\n    verdict: {verdict}\n    cases:",
                quoted(reason)
            ));
            lines.extend(ids.iter().map(|id| {
                let plain = id.chars().all(|c| c.is_ascii_alphanumeric() || "/-_.".contains(c));
                format!("      - {}", if plain { (*id).to_owned() } else { quoted(id) })
            }));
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
