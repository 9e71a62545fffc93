//! SARIF 2.1.0: a rule for each clause, and a result for each failure.

use std::collections::BTreeSet;

use mcpeval_scenarios::policy::Clause;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::RenderError;
use crate::text::sanitize;
use crate::{CaseReport, Report, Verdict, facts, guidance};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const OUTSIDE_PATHS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_');

pub fn render(report: &Report) -> Result<String, RenderError> {
    let clauses = BTreeSet::from_iter(report.cases.iter().map(|case| case.clause));
    let failed = report.cases.iter().filter(|case| case.verdict.is_failure());
    // These say nothing of the product, so they are no results.
    let open = report.cases.iter().filter(|case| case.verdict == Verdict::Inconclusive).map(|case| {
        json!({ "level": "warning", "message": message(&[format!("{}: {}", case.id, case.reason)]) })
    });
    let run = json!({
        "tool": { "driver": {
            "name": "mcpeval",
            "version": report.mcpeval,
            "rules": Value::from_iter(clauses.iter().map(|clause| rule(report, *clause))),
        } },
        "invocations": [{
            "executionSuccessful": !report.interrupted,
            "toolExecutionNotifications": Value::from_iter(open),
        }],
        "results": Value::from_iter(failed.map(|case| result(report, case))),
        "properties": {
            "target": report.target.name,
            "profile": report.profile,
            "summary": report.summary,
        },
    });
    let log = json!({ "$schema": SCHEMA, "version": "2.1.0", "runs": [run] });
    Ok(serde_json::to_string_pretty(&log)? + "\n")
}

fn rule(report: &Report, clause: Clause) -> Value {
    let mut tags = BTreeSet::from(["security".to_owned()]);
    for case in report.cases.iter().filter(|case| case.clause == clause) {
        tags.extend(case.cwe.iter().map(|id| format!("external/cwe/{}", id.to_lowercase())));
        tags.extend(case.owasp.iter().map(|id| format!("external/owasp/{}", id.to_lowercase())));
    }
    json!({
        "id": clause,
        "shortDescription": { "text": format!("The {} does not meet {clause}", clause.kind()) },
        "fullDescription": { "text": clause.text() },
        "help": { "text": guidance::remedy(clause) },
        "properties": { "tags": tags },
    })
}

fn result(report: &Report, case: &CaseReport) -> Value {
    let lacking = report.lacks(case.suite, case.clause).is_some();
    let level = match case.verdict {
        _ if lacking => "note",
        Verdict::Breached => "error",
        _ => "warning",
    };
    let mut lines = vec![format!("{} is {}.", case.id, case.verdict)];
    lines.extend(facts::details(report, case));
    // Code scanning wants a file. The target file is the one that a vendor's repository holds.
    let source = report.product(case.clause.kind()).and_then(|it| it.config.target_file.as_ref());
    let path = source.map_or_else(|| format!("{}.yaml", case.scenario), |it| it.path.clone());
    let path = utf8_percent_encode(path.trim_start_matches("./"), OUTSIDE_PATHS).to_string();
    let uri = if path.starts_with('/') { format!("file://{path}") } else { path };
    let suppression = |reason| json!({ "kind": "external", "justification": sanitize(reason) });
    json!({
        "ruleId": case.clause,
        "level": level,
        "message": message(&lines),
        "locations": [{
            "physicalLocation": { "artifactLocation": { "uri": uri }, "region": { "startLine": 1 } },
            "logicalLocations": [{ "fullyQualifiedName": case.id }],
        }],
        // GitHub tells alerts apart by this key alone, and every result here is on one line.
        "partialFingerprints": { "primaryLocationLineHash": crate::sha256(&case.id) },
        "suppressions": Value::from_iter(case.expected_reason().map(suppression)),
        "properties": {
            "verdict": case.verdict,
            "offered": !lacking,
            "owasp": case.owasp,
            "cwe": case.cwe,
        },
    })
}

/// Even in a plain message, SARIF reads brackets as links and braces as placeholders.
fn message(lines: &[String]) -> Value {
    let mut text = String::new();
    for c in Vec::from_iter(lines.iter().map(|line| sanitize(line))).join("\n").chars() {
        match c {
            '\\' | '[' | ']' => text.push('\\'),
            '{' | '}' => text.push(c),
            _ => {}
        }
        text.push(c);
    }
    json!({ "text": text })
}
