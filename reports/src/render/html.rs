//! One page that needs nothing else. The template escapes every value, and the page's content
//! security policy lets only its own script run.

use std::collections::BTreeMap;

use askama::Template;
use base64::prelude::{BASE64_STANDARD, Engine};
use mcpeval_scenarios::policy::Clause;
use sha2::{Digest, Sha256};

use super::RenderError;
use crate::headline::headlines;
use crate::text::{plural, sanitize, sanitize_lines};
use crate::{CaseReport, Finding, Report, Verdict, facts, wording};

pub(crate) const STYLE: &str = include_str!("../../templates/report.css");
const SCRIPT: &str = include_str!("../../templates/report.js");

/// How many findings are in view at first. The worst has its story open.
const FIRST_FINDINGS: usize = 12;

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    report: &'a Report,
    /// Each with its cases, the first of which tells its story.
    findings: Vec<(&'a Finding, Vec<&'a CaseReport>)>,
    clauses: BTreeMap<Clause, Vec<&'a CaseReport>>,
    script: &'a str,
    script_digest: String,
}

pub fn render(report: &Report) -> Result<String, RenderError> {
    let mut clauses: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for case in &report.cases {
        clauses.entry(case.clause).or_default().push(case);
    }
    let findings = report.findings.iter().map(|it| (it, report.cases_of(it))).collect();
    // A checkout may have given it CRLF, and the digest must be of what the page holds.
    let script = SCRIPT.replace('\r', "");
    let script_digest = BASE64_STANDARD.encode(Sha256::digest(&script));
    Ok(finished(&Page { report, findings, clauses, script: &script, script_digest }.render()?))
}

/// Spells out the characters that escaping leaves, but that could mislead a reader.
pub(crate) fn finished(page: &str) -> String {
    sanitize_lines(&page.replace("\r\n", "\n")) + "\n"
}

impl Page<'_> {
    fn verdicts(&self) -> Vec<(Verdict, usize)> {
        let counts = Verdict::ALL.into_iter().map(|it| (it, self.report.count(it)));
        counts.filter(|(_, count)| *count > 0).collect()
    }

    fn is_known(&self, cases: &[&CaseReport]) -> bool {
        cases.iter().all(|case| case.expected_reason().is_some())
    }
}
