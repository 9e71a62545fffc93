//! JUnit XML: a test suite for each suite, and a test case for each case.

use askama::Template;

use super::RenderError;
use crate::text::{sanitize, sanitize_lines};
use crate::{CaseReport, Report, Verdict, facts};

#[derive(Template)]
#[template(path = "junit.xml")]
struct Junit<'a> {
    report: &'a Report,
    suites: Vec<Suite<'a>>,
}

struct Suite<'a> {
    name: &'a str,
    tests: Vec<Test>,
}

struct Test {
    name: String,
    class: String,
    outcome: Option<Outcome>,
}

struct Outcome {
    /// `failure`, `error` or `skipped`.
    element: &'static str,
    message: String,
    details: String,
}

pub fn render(report: &Report) -> Result<String, RenderError> {
    let mut suites = Vec::new();
    for cases in report.cases.chunk_by(|a, b| a.suite == b.suite) {
        let tests = cases.iter().map(|case| test(report, case)).collect();
        suites.push(Suite { name: cases.first().map_or("", |case| case.suite.name()), tests });
    }
    // What ends the run badly without being any case's doing. A CI page would show it as clean.
    let of_run = |name: String, element, message: &str| {
        let (message, details) = (sanitize(message), sanitize(message));
        Test { name, class: "run".to_owned(), outcome: Some(Outcome { element, message, details }) }
    };
    let outdated = report.outdated().map(|it| of_run(it.id.to_string(), "failure", &it.advice()));
    let partial = "The run was interrupted, so this report is partial.";
    let partial = report.interrupted.then(|| of_run("the run finished".into(), "error", partial));
    let tests = Vec::from_iter(outdated.chain(partial));
    suites.extend((!tests.is_empty()).then_some(Suite { name: "run", tests }));
    Ok(sanitize_lines(&Junit { report, suites }.render()?) + "\n")
}

fn test(report: &Report, case: &CaseReport) -> Test {
    let element = match case.verdict {
        Verdict::Inconclusive => Some("error"),
        Verdict::NotApplicable => Some("skipped"),
        _ if case.is_unexpected() => Some("failure"),
        _ => case.expected_reason().map(|_| "skipped"),
    };
    let outcome = element.map(|element| {
        let remarks = facts::remarks(report, case).into_iter().map(|remark| format!(" {remark}"));
        Outcome {
            element,
            message: sanitize(&format!(
                "{}: {}{}",
                case.verdict,
                case.reason,
                String::from_iter(remarks)
            )),
            details: Vec::from_iter(facts::details(report, case).iter().map(|it| sanitize(it)))
                .join("\n"),
        }
    });
    Test { name: case.id.clone(), class: format!("{}.{}", case.suite, case.clause), outcome }
}

/// The attributes that count the tests of these suites.
fn counts(suites: &[Suite<'_>]) -> [(&'static str, usize); 4] {
    let tests = || suites.iter().flat_map(|suite| &suite.tests);
    let with =
        |element| tests().flat_map(|it| &it.outcome).filter(|it| it.element == element).count();
    [
        ("tests", tests().count()),
        ("failures", with("failure")),
        ("errors", with("error")),
        ("skipped", with("skipped")),
    ]
}

impl Suite<'_> {
    fn counts(&self) -> [(&'static str, usize); 4] {
        counts(std::slice::from_ref(self))
    }
}
