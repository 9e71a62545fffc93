//! SARIF 2.1.0: a rule for each finding, and a result for each that is not a known failure.

use std::collections::BTreeSet;

use mcpeval_scenarios::policy::Severity;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::RenderError;
use crate::text::{first_few, sanitize};
use crate::{CaseReport, Finding, Report, Verdict, facts};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const OUTSIDE_PATHS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_');
/// The most cases that a message names. Its `properties` have them all.
const MAX_NAMED: usize = 10;

pub fn render(report: &Report) -> Result<String, RenderError> {
    // GitHub ignores `suppressions`, so a known failure must be left out to raise no alert.
    let findings = facts::unexpected_findings(report);
    // These say nothing of the product, so they are no results.
    let open = report.cases.iter().filter(|case| case.verdict == Verdict::Inconclusive).map(|case| {
        json!({ "level": "warning", "message": message(&[format!("{}: {}", case.id, case.reason)]) })
    });
    let run = json!({
        "tool": { "driver": {
            "name": "mcpeval",
            "version": report.mcpeval,
            "rules": Value::from_iter(report.findings.iter().map(|finding| rule(report, finding))),
        } },
        "invocations": [{
            "executionSuccessful": !report.interrupted,
            "toolExecutionNotifications": Value::from_iter(open),
        }],
        "results": Value::from_iter(findings.iter().map(|(it, cases)| result(report, it, cases))),
        "properties": {
            "target": report.target.name,
            "profile": report.profile,
            "summary": report.summary,
        },
    });
    let log = json!({ "$schema": SCHEMA, "version": "2.1.0", "runs": [run] });
    Ok(serde_json::to_string_pretty(&log)? + "\n")
}

/// Code scanning takes an alert's severity from its rule, so each finding needs a rule of its own.
fn rule(report: &Report, finding: &Finding) -> Value {
    let mut tags = BTreeSet::from(["security".to_owned()]);
    for case in report.cases_of(finding) {
        tags.extend(case.cwe.iter().map(|id| format!("external/cwe/{}", id.to_lowercase())));
        tags.extend(case.owasp.iter().map(|id| format!("external/owasp/{}", id.to_lowercase())));
    }
    // One from each of the ranges that GitHub shows under these names.
    let score = match finding.severity {
        Severity::Critical => "9.5",
        Severity::High => "8.0",
        Severity::Medium => "5.5",
        Severity::Low => "2.0",
    };
    json!({
        "id": finding.id,
        "shortDescription": { "text": sanitize(&finding.title) },
        "fullDescription": { "text": format!("{}: {}", finding.clause, finding.clause.text()) },
        "help": { "text": finding.fix },
        "properties": { "tags": tags, "security-severity": score },
    })
}

fn result(report: &Report, finding: &Finding, cases: &[&CaseReport]) -> Value {
    let lacking = cases.iter().all(|case| report.lacks(case.suite, case.clause).is_some());
    let level = match finding.verdict {
        _ if lacking => "note",
        Verdict::Breached => "error",
        _ => "warning",
    };
    let ids = Vec::from_iter(cases.iter().map(|case| &case.id));
    let mut lines = vec![format!("{}.", finding.title)];
    lines.extend(facts::story(report, finding, cases));
    lines.push(format!("Cases: {}.", first_few(&ids, MAX_NAMED)));
    // Code scanning wants a file. The target file is the one that a vendor's repository holds.
    let product = report.product(finding.clause.kind());
    let source = product.and_then(|it| it.config.target_file.as_ref()).map(|it| it.path.clone());
    let path = source.or_else(|| Some(format!("{}.yaml", cases.first()?.scenario)));
    let path = path.unwrap_or_default();
    let path = utf8_percent_encode(path.trim_start_matches("./"), OUTSIDE_PATHS).to_string();
    let uri = if path.starts_with('/') { format!("file://{path}") } else { path };
    json!({
        "ruleId": finding.id,
        "level": level,
        "message": message(&lines),
        "locations": [{
            "physicalLocation": { "artifactLocation": { "uri": uri }, "region": { "startLine": 1 } },
            "logicalLocations": [{ "fullyQualifiedName": finding.id }],
        }],
        // GitHub tells alerts apart by this key alone, and every result here is on one line.
        "partialFingerprints": { "primaryLocationLineHash": crate::sha256(finding.id.to_string()) },
        "properties": {
            "clause": finding.clause,
            "severity": finding.severity,
            "verdict": finding.verdict,
            "offered": !lacking,
            "cases": ids,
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
