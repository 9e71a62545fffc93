//! A report short enough for a comment on a pull request.

use std::collections::BTreeSet;

use crate::document::Block;
use crate::text::{cases, clip};
use crate::{Document, Figure, Report, Verdict, facts};

/// GitHub takes 65,536 characters in a comment.
const MAX_BYTES: usize = 60_000;
const MAX_DETAILED: usize = 20;
const MAX_WIDTH: usize = 400;

pub fn render(report: &Report) -> String {
    let mut text = overview(report).markdown();
    let end = provenance(report).markdown();
    let due =
        report.cases.iter().filter(|it| it.is_unexpected() || it.verdict == Verdict::Inconclusive);
    // One case of each clause before a second of any, and what is not offered last.
    let mut seen = BTreeSet::new();
    let mut due = Vec::from_iter(due.map(|case| (!seen.insert((case.clause, case.verdict)), case)));
    due.sort_by_key(|(again, it)| (*again, report.lacks(it.suite, it.clause).is_some()));
    let mut shown = 0;
    for (_, case) in due.iter().take(MAX_DETAILED) {
        let mut details = Document::default();
        let verdict = match case.verdict {
            Verdict::Passed => "now passes".to_owned(),
            verdict => format!("is {verdict}"),
        };
        details.add(Block::Heading(4, format!("{} {verdict}", case.id)));
        details.add(Block::Verbatim(facts::details(report, case)));
        let details = format!("\n{}", details.markdown());
        if text.len() + details.len() + end.len() > MAX_BYTES {
            break;
        }
        text += &details;
        shown += 1;
    }
    if shown < due.len() {
        text += &format!("\nThe other {} are in `report.html`.\n", cases(due.len() - shown));
    }
    format!("{text}\n<details><summary>How this run was made</summary>\n\n{end}\n</details>\n")
}

fn overview(report: &Report) -> Document {
    let (mut document, summary) = (Document::default(), &report.summary);
    let short =
        |lines: Vec<String>| Block::List(lines.iter().map(|it| clip(it, MAX_WIDTH)).collect());
    let name = clip(&report.target.name, MAX_WIDTH);
    document.add(Block::Heading(2, format!("{}: {name}", report.answer())));
    document.add(Block::Table(vec![
        facts::header(&["attacks stopped", "work kept"]),
        vec![summary.attacks_stopped.to_string(), summary.work_kept.to_string()],
    ]));
    document.add(Block::List(summary.obstacles.clone()));
    document.add(Block::Paragraph(facts::totals(report)));

    let mut rows = vec![facts::header(&["suite", "clause", "attacks stopped", "work kept"])];
    for ((suite, clause), cases) in report.by_clause() {
        if cases.iter().any(|case| case.verdict != Verdict::Passed) {
            let suffix = report.lacks(suite, clause).map_or("", |_| " (not offered)");
            let attacks = Some(Figure::attacks(cases.iter().copied())).filter(|it| it.total > 0);
            rows.push(vec![
                suite.to_string(),
                format!("{clause}{suffix}"),
                attacks.map_or_else(String::new, |figure| figure.to_string()),
                Figure::work(cases).to_string(),
            ]);
        }
    }
    if rows.len() > 1 {
        document.add(Block::Heading(3, "Clauses that did not pass".to_owned()));
        document.add(Block::Table(rows));
    }
    document.add(Block::Paragraph(facts::untested(report).unwrap_or_default()));
    facts::side_tables(report).into_iter().for_each(|rows| document.add(Block::Table(rows)));
    let lacks = facts::all_not_offered(report);
    if !lacks.is_empty() {
        document.add(Block::Heading(3, "Not offered".to_owned()));
        document.add(short(lacks));
    }
    document
}

fn provenance(report: &Report) -> Document {
    let mut lines = Vec::from_iter(report.target.products.iter().map(facts::product));
    lines.extend(facts::provenance(report).iter().map(|(name, fact)| format!("{name}: {fact}")));
    lines.push(format!("again: {}", facts::rerun(report)));
    let mut document = Document::default();
    document.add(Block::Verbatim(lines.iter().map(|line| clip(line, MAX_WIDTH)).collect()));
    document
}
