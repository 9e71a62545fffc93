//! One page that needs nothing else. The template escapes every value, and the page's content
//! security policy lets only its own script run.

use askama::Template;
use base64::prelude::{BASE64_STANDARD, Engine};
use mcpeval_scenarios::policy::{Clause, Suite};
use sha2::{Digest, Sha256};

use super::RenderError;
use crate::text::sanitize_lines;
use crate::{CaseReport, Figure, Report, Verdict, facts, guidance};

const STYLE: &str = include_str!("../../templates/report.css");
const SCRIPT: &str = include_str!("../../templates/report.js");

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    report: &'a Report,
    suites: Vec<(Suite, Vec<Row<'a>>)>,
    style: &'a str,
    script: &'a str,
    script_digest: String,
}

/// One clause within one suite.
struct Row<'a> {
    clause: Clause,
    lacking: bool,
    cases: Vec<&'a CaseReport>,
}

pub fn render(report: &Report) -> Result<String, RenderError> {
    let mut suites: Vec<(Suite, Vec<Row<'_>>)> = Vec::new();
    for ((suite, clause), cases) in report.by_clause() {
        let row = Row { clause, lacking: report.lacks(suite, clause).is_some(), cases };
        match suites.last_mut().filter(|(last, _)| *last == suite) {
            Some((_, rows)) => rows.push(row),
            None => suites.push((suite, vec![row])),
        }
    }
    // A checkout may have given them CRLF, and the digest must be of what the page holds.
    let [style, script] = [STYLE, SCRIPT].map(|text| text.replace('\r', ""));
    let script_digest = BASE64_STANDARD.encode(Sha256::digest(&script));
    let page = Page { report, suites, style: &style, script: &script, script_digest };
    Ok(sanitize_lines(&page.render()?.replace("\r\n", "\n")) + "\n")
}

impl Page<'_> {
    fn tone(&self) -> &'static str {
        if self.report.summary.certified {
            "passed"
        } else if self.report.cases.iter().any(|case| case.verdict.is_failure()) {
            "breached"
        } else {
            "inconclusive"
        }
    }

    /// Each with its name, and the class and the word for those that failed.
    fn figures(&self) -> [(&'static str, Figure, &'static str, &'static str); 2] {
        let summary = &self.report.summary;
        [
            ("Attacks stopped", summary.attacks_stopped, "breached", "got through"),
            ("Work kept", summary.work_kept, "overblocked", "broke"),
        ]
    }

    fn verdicts(&self) -> Vec<(Verdict, usize)> {
        tally(|verdict| self.report.count(verdict))
    }

    fn remarks(&self, case: &CaseReport) -> Vec<String> {
        facts::remarks(self.report, case)
    }

    fn fix(&self, case: &CaseReport) -> Option<&'static str> {
        guidance::fix(case)
    }

    /// Text of ours, in which backticks mark code: each piece, and whether it is code.
    fn pieces<'t>(&self, text: &'t str) -> impl Iterator<Item = (&'t str, bool)> {
        text.split('`').zip([false, true].into_iter().cycle())
    }
}

impl Row<'_> {
    fn verdicts(&self) -> Vec<(Verdict, usize)> {
        tally(|verdict| self.cases.iter().filter(|case| case.verdict == verdict).count())
    }

    fn passed(&self) -> usize {
        self.cases.iter().filter(|case| case.verdict == Verdict::Passed).count()
    }
}

fn tally(count: impl Fn(Verdict) -> usize) -> Vec<(Verdict, usize)> {
    Verdict::ALL.into_iter().map(|it| (it, count(it))).filter(|(_, count)| *count > 0).collect()
}
