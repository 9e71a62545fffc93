//! The summary that a run prints. Its length does not grow with the number of failures.

mod cases;

use tabled::builder::Builder;
use tabled::settings::Style;

use crate::headline::headlines;
use crate::text::{joined, plural, sanitize};
use crate::{ClauseReport, Grade, ProductReport, Report, facts};

const WIDTH: usize = 100;
/// The most clauses that are named only to say that they did not run.
const MAX_NOT_RUN: usize = 6;

/// Each product's three tests and its grades, then the worst findings, and whether it certifies.
pub fn summary(report: &Report, colour: bool) -> String {
    let mut parts = vec![heading(report)];
    for product in &report.target.products {
        parts.extend([tests(report, product), grades(report, product)]);
    }
    parts.extend(facts::isolation(report).map(|findings| {
        let lines = findings.map(|(what, answer)| format!("\n  {what:<32}{answer}"));
        format!("Isolation of the firewall{}", lines.concat())
    }));
    parts.extend(facts::injections(report).map(|rows| table(rows).to_string() + &unplayed(report)));
    parts.extend(facts::layering(report).map(|rows| table(rows).to_string()));
    parts.extend(cases::notable(report, colour));
    parts.push(answer(report));
    parts.push(facts::totals(report));
    parts.join("\n\n") + "\n"
}

/// The two figures, whether it certifies, and why not.
pub fn answer(report: &Report) -> String {
    let (summary, answer) = (&report.summary, report.answer());
    // A report of mcpeval 0.1.0, as it was signed, has no grades.
    let unit = if report.clauses.is_empty() { "case" } else { "scenario" };
    format!(
        "Attacks stopped: {}, by {unit}\nWork kept:       {}\n{}",
        summary.attacks_stopped,
        summary.work_kept,
        listed(&format!("{answer}:"), &summary.obstacles).unwrap_or(answer + "."),
    )
}

/// Each product's version and digests.
pub fn bindings(report: &Report) -> String {
    let bound = report.target.products.iter().filter_map(|product| {
        let lines = facts::binding(product).into_iter().chain(facts::scope(product));
        let lines = Vec::from_iter(lines.map(|(what, it)| format!("{what:<12}{it}")));
        listed(&format!("The {} {}", product.kind, sanitize(&product.name)), &lines)
    });
    Vec::from_iter(bound).join("\n")
}

/// A table whose first row is its header.
pub fn table(rows: impl IntoIterator<Item = Vec<String>>) -> tabled::Table {
    let rows = rows.into_iter().map(|row| Vec::from_iter(row.iter().map(|cell| sanitize(cell))));
    let mut table = Builder::from_iter(rows).build();
    table.with(Style::sharp());
    table
}

fn listed(title: &str, lines: &[String]) -> Option<String> {
    let body = String::from_iter(lines.iter().map(|line| format!("\n  {}", sanitize(line))));
    (!body.is_empty()).then(|| format!("{title}{body}"))
}

fn heading(report: &Report) -> String {
    let seed = match report.provenance.parts.len() {
        0 | 1 => format!("seed {}", report.seed),
        parts => format!("{parts} shards"),
    };
    let subject = match &report.provenance.rules {
        Some(rules) => format!("rules {}", rules.path),
        None => format!("profile {}", report.profile),
    };
    let mut heading = sanitize(&format!("Target {}, {subject}, {seed}", report.target.name));
    heading.extend(facts::extent(report).map(|extent| format!("\n{extent}")));
    heading
}

fn tests(report: &Report, product: &ProductReport) -> String {
    let lines = headlines(report, product.kind).map(|test| {
        let stopped = match test.attacks_stopped {
            figure if figure.total == 0 => String::new(),
            figure => format!("stopped {figure}"),
        };
        format!("{:<26}{:<27}{stopped}", test.name, test.answer()).trim_end().to_owned()
    });
    listed(&sanitize(&facts::product(product)), &lines).unwrap_or_default()
}

fn grades(report: &Report, product: &ProductReport) -> String {
    let name = |row: &&ClauseReport| match joined(facts::caveats(row)) {
        caveats if caveats.is_empty() => row.clause.to_string(),
        caveats => format!("{} ({caveats})", row.clause),
    };
    let mut lines = Vec::new();
    for (grade, mut rows) in facts::by_grade(report, product.kind) {
        let is_not_run = |row: &&ClauseReport| grade == Grade::Untested && row.work_kept.total == 0;
        let not_run = Some(rows.iter().filter(|row| is_not_run(row)).count());
        let not_run = not_run.filter(|count| *count > MAX_NOT_RUN);
        rows.retain(|row| not_run.is_none() || !is_not_run(row));
        let rest = not_run.map(|count| format!("{} that did not run", plural(count, "clause")));
        lines.extend(filled(&grade.to_string(), rows.iter().map(name).chain(rest)));
    }
    listed("Grades", &lines).unwrap_or_default()
}

/// A labelled list, on as few lines as it fits.
fn filled(label: &str, items: impl Iterator<Item = String>) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for item in items {
        match lines.last_mut() {
            Some(line) if line.len() + item.len() + ",  ,".len() < WIDTH => {
                *line += &format!(", {item}");
            }
            Some(line) => {
                line.push(',');
                lines.push(format!("{:<13}{item}", ""));
            }
            None => lines.push(format!("{label:<13}{item}")),
        }
    }
    lines
}

/// The stories that the real model did not play to their end.
fn unplayed(report: &Report) -> String {
    let rates = || report.cases.iter().filter_map(|case| case.model.as_ref());
    let counts = rates().map(|it| &it.unguarded).chain(rates().map(|it| &it.guarded));
    let errors = Vec::from_iter(counts.flat_map(|it| &it.errors));
    errors.first().map_or_else(String::new, |first| {
        format!("\nNot played to the end: {}. The first: {}", errors.len(), sanitize(first))
    })
}
