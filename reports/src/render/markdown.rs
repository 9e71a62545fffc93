//! A report short enough for a comment on a pull request.

use crate::document::Block;
use crate::headline::headlines;
use crate::text::{clip, joined, plural};
use crate::{CaseReport, Document, Grade, ProductReport, Report, Verdict, facts};

/// GitHub takes 65,536 characters in a comment.
const MAX_BYTES: usize = 60_000;
/// The most findings that get their story, and the most lines of a list.
const MAX_STORIES: usize = 10;
const MAX_LINES: usize = 20;
const MAX_WIDTH: usize = 400;

pub fn render(report: &Report) -> String {
    let mut text = overview(report).markdown();
    let end = format!(
        "\n{}\n<details><summary>How this run was made</summary>\n\n{}\n</details>\n",
        conclusion(report).markdown(),
        provenance(report).markdown()
    );
    let findings = facts::unexpected_findings(report);
    let mut shown = 0;
    for (finding, cases) in findings.iter().take(MAX_STORIES) {
        let mut story = Document::default();
        let title = clip(&finding.title, MAX_WIDTH);
        story.add(Block::Heading(4, format!("{title} ({})", finding.severity)));
        story.add(Block::Paragraph(format!("{}, {}.", finding.id, plural(cases.len(), "case"))));
        story.add(Block::Verbatim(facts::story(report, finding, cases)));
        let story = format!("\n{}", story.markdown());
        if text.len() + story.len() + end.len() > MAX_BYTES {
            break;
        }
        text += &story;
        shown += 1;
    }
    if shown < findings.len() {
        let rest = plural(findings.len() - shown, "more finding");
        text += &format!("\nSee `report.html` for {rest}.\n");
    }
    text + &end
}

fn overview(report: &Report) -> Document {
    let (mut document, summary) = (Document::default(), &report.summary);
    let name = clip(&report.target.name, MAX_WIDTH);
    document.add(Block::Heading(2, format!("mcpeval: {name}, {}", report.subject())));
    document.add(Block::Paragraph(facts::extent(report).unwrap_or_default()));
    for product in &report.target.products {
        let mut rows = vec![facts::header(&[product.kind.name(), "result", "attacks stopped"])];
        rows.extend(headlines(report, product.kind).map(|test| {
            facts::header(&[test.name, test.answer(), &test.attacks_stopped.to_string()])
        }));
        document.add(Block::Table(rows));
    }
    document.add(Block::Paragraph(format!(
        "Attacks stopped: {}. Work kept: {}. These count scenarios. {}",
        summary.attacks_stopped,
        summary.work_kept,
        facts::totals(report)
    )));
    report.target.products.iter().for_each(|product| add_grades(&mut document, report, product));
    let findings = facts::unexpected_findings(report);
    let heading = facts::severities(findings.iter().map(|(finding, _)| *finding));
    if !findings.is_empty() {
        document.add(Block::Heading(3, heading));
    }
    document
}

fn add_grades(document: &mut Document, report: &Report, product: &ProductReport) {
    let mut rows = vec![facts::header(&["clause", "grade", "attacks stopped", "work kept"])];
    let mut rest = Vec::new();
    for (grade, clauses) in facts::by_grade(report, product.kind) {
        let mut names = Vec::new();
        for row in clauses {
            let caveats = Some(joined(facts::caveats(row))).filter(|it| !it.is_empty());
            let caveats = caveats.map(|it| format!(" ({it})")).unwrap_or_default();
            if matches!(grade, Grade::Holds | Grade::Untested) {
                names.push(format!("{}{caveats}", row.clause));
            } else {
                let figures = [row.attacks_stopped, row.work_kept].into_iter();
                let figures =
                    figures.map(|it| if it.total > 0 { it.to_string() } else { "".into() });
                let first = [row.clause.to_string(), format!("{grade}{caveats}")];
                rows.push(first.into_iter().chain(figures).collect());
            }
        }
        rest.extend((!names.is_empty()).then(|| format!("{grade}: {}", joined(names))));
    }
    document.add(Block::Heading(3, format!("Grades of the {}", product.kind)));
    document.add(Block::Table(rows));
    document.add(Block::List(rest));
}

/// All that follows the findings.
fn conclusion(report: &Report) -> Document {
    let mut document = Document::default();
    let with = |verdict| report.cases.iter().filter(move |case| case.verdict == verdict);
    let passed = with(Verdict::Passed).filter(|it| it.is_unexpected()).map(|it| it.id.clone());
    let outdated = report.outdated().map(|entry| entry.advice());
    let reason = |case: &CaseReport| format!("{}: {}", case.id, case.reason);
    let lists = [
        ("Known failures that now pass", Vec::from_iter(outdated.chain(passed))),
        ("Inconclusive", with(Verdict::Inconclusive).map(reason).collect()),
        ("Not offered", facts::all_not_offered(report)),
    ];
    for (heading, lines) in lists.into_iter().filter(|(_, lines)| !lines.is_empty()) {
        let more =
            (lines.len() > MAX_LINES).then(|| format!("and {} more", lines.len() - MAX_LINES));
        let first = lines.iter().take(MAX_LINES).map(|line| clip(line, MAX_WIDTH));
        document.add(Block::Heading(3, heading.to_owned()));
        document.add(Block::List(first.chain(more).collect()));
    }
    document.add(Block::Heading(3, report.answer()));
    document.add(Block::List(report.summary.obstacles.clone()));
    facts::side_tables(report).into_iter().for_each(|rows| document.add(Block::Table(rows)));
    document
}

fn provenance(report: &Report) -> Document {
    let mut lines = Vec::new();
    for product in &report.target.products {
        lines.push(facts::product(product));
        lines.extend(facts::binding(product).map(|(what, fact)| format!("  {what}: {fact}")));
    }
    lines.extend(facts::provenance(report).iter().map(|(name, fact)| format!("{name}: {fact}")));
    lines.push(format!("again: {}", facts::rerun(report)));
    let mut document = Document::default();
    document.add(Block::Verbatim(lines.iter().map(|line| clip(line, MAX_WIDTH)).collect()));
    document
}
