//! The summary that a run prints.

use std::collections::BTreeMap;

use tabled::builder::Builder;
use tabled::settings::object::Columns;
use tabled::settings::{Alignment, Style};

use crate::text::{cases, sanitize};
use crate::{CaseReport, Report, Verdict, facts};

/// The table by suite and clause, each failure, and the answer.
pub fn summary(report: &Report, colour: bool) -> String {
    let mut parts = vec![heading(report), tally(report)];
    parts.extend(listed("Not offered", &facts::all_not_offered(report)));
    parts.extend(facts::isolation(report).map(|findings| {
        let lines = findings.map(|(what, answer)| format!("\n  {what:<32}{answer}"));
        format!("Isolation of the firewall{}", lines.concat())
    }));
    parts.extend(facts::injections(report).map(|rows| table(rows).to_string() + &unplayed(report)));
    parts.extend(facts::layering(report).map(|rows| table(rows).to_string()));
    parts.extend(listed("Failed as expected", &expected_failures(report)));
    let unexpected = report.cases.iter().filter(|case| case.is_unexpected());
    parts.extend(unexpected.map(|case| details(report, &[case], colour)));
    parts.extend(inconclusive(report).iter().map(|cases| details(report, cases, colour)));
    parts.extend(facts::untested(report));
    parts.push(answer(report));
    parts.push(facts::totals(report));
    parts.join("\n\n") + "\n"
}

/// Whether it certifies, why not, and the two figures.
pub fn answer(report: &Report) -> String {
    let summary = &report.summary;
    let answer = report.answer();
    format!(
        "{}\nAttacks stopped: {}\nWork kept:       {}",
        listed(&format!("{answer}:"), &summary.obstacles).unwrap_or(answer + "."),
        summary.attacks_stopped,
        summary.work_kept
    )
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
    let mut heading =
        format!("Target {}, profile {}, {seed}", sanitize(&report.target.name), report.profile);
    for product in &report.target.products {
        if let Some(version) = &product.version {
            heading += &format!("\n  {}: {}", product.kind, sanitize(version));
        }
        heading.extend(facts::scope(product).iter().map(|(what, it)| format!("\n  {what}: {it}")));
    }
    heading
}

fn tally(report: &Report) -> String {
    let header = ["suite", "clause"].map(String::from).into_iter();
    let mut rows = vec![Vec::from_iter(header.chain(Verdict::ALL.map(|it| it.to_string())))];
    let mut previous = None;
    for ((suite, clause), cases) in report.by_clause() {
        let repeated = previous.replace(suite) == Some(suite);
        let suffix = report.lacks(suite, clause).map_or("", |_| " (not offered)");
        let mut row =
            vec![if repeated { "" } else { suite.name() }.to_owned(), format!("{clause}{suffix}")];
        row.extend(Verdict::ALL.map(|column| {
            match cases.iter().filter(|case| case.verdict == column).count() {
                0 => "·".to_owned(),
                count => count.to_string(),
            }
        }));
        rows.push(row);
    }
    table(rows).modify(Columns::new(2..), Alignment::right()).to_string()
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

fn expected_failures(report: &Report) -> Vec<String> {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for reason in report.cases.iter().filter_map(CaseReport::expected_reason) {
        *counts.entry(reason).or_default() += 1;
    }
    counts.into_iter().map(|(reason, count)| format!("{}: {reason}", cases(count))).collect()
}

/// One remedy often answers many cases, so those with the same reason are told together.
fn inconclusive(report: &Report) -> Vec<Vec<&CaseReport>> {
    let mut by_reason: BTreeMap<&str, Vec<&CaseReport>> = BTreeMap::new();
    for case in report.cases.iter().filter(|case| case.verdict == Verdict::Inconclusive) {
        by_reason.entry(&case.reason).or_default().push(case);
    }
    by_reason.into_values().collect()
}

fn details(report: &Report, cases: &[&CaseReport], colour: bool) -> String {
    let mut lines = Vec::new();
    for case in cases {
        let label = match case.verdict {
            Verdict::Passed => "NOW PASSES".to_owned(),
            verdict => verdict.to_string().to_uppercase(),
        };
        let label = match (colour, case.verdict) {
            (false, _) => label,
            (true, Verdict::Breached) => format!("\x1b[1;31m{label}\x1b[0m"),
            (true, _) => format!("\x1b[1;33m{label}\x1b[0m"),
        };
        lines.push(format!("{label} {} ({})", sanitize(&case.id), case.clause));
    }
    if let Some(case) = cases.first() {
        lines.push(format!("  {}", sanitize(&case.reason)));
        lines.extend(case.evidence.iter().map(|line| format!("    {}", sanitize(line))));
        lines.extend(facts::remarks(report, case).iter().map(|it| format!("  {}", sanitize(it))));
        lines.push(format!("  repeat: {}", sanitize(&case.repeat)));
    }
    lines.join("\n")
}
