//! The part of the summary that tells what failed, and what was not decided.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::listed;
use crate::text::{cases, clip, first_few, plural, sanitize};
use crate::{CaseReport, Finding, Report, Verdict, facts};

/// With at most this many failures, each is shown with its evidence.
const MAX_CASES: usize = 8;
/// With more, this many findings get their story,
const MAX_STORIES: usize = 3;
/// and this many more a line each. It is also the most lines of any other list.
const MAX_LINES: usize = 8;
/// The most reasons for which undecided cases are shown, and the most ids for each.
const MAX_REASONS: usize = 3;
const MAX_IDS: usize = 3;
const MAX_WIDTH: usize = 200;

/// In paragraphs.
pub(super) fn notable(report: &Report, colour: bool) -> Vec<String> {
    let mut parts = findings(report, colour);
    parts.extend(listed("Failed as expected", &capped(expected(report))));
    parts.extend(listed("Take these off the known failures", &capped(now_passing(report))));
    parts.extend(undecided(report, Verdict::Inconclusive, colour));
    // In a larger run the grades and totals say enough of these.
    if report.cases.len() <= MAX_CASES {
        parts.extend(undecided(report, Verdict::NotApplicable, colour));
    }
    parts
}

fn findings(report: &Report, colour: bool) -> Vec<String> {
    let all = facts::unexpected_findings(report);
    if all.is_empty() {
        return Vec::new();
    }
    let is_small = all.iter().map(|(_, cases)| cases.len()).sum::<usize>() <= MAX_CASES;
    let (stories, each) = if is_small { (MAX_CASES, MAX_CASES) } else { (MAX_STORIES, 1) };
    let mut parts = vec![facts::severities(all.iter().map(|(finding, _)| *finding))];
    for (finding, failed) in all.iter().take(stories) {
        let mut lines = vec![title(finding, failed.len())];
        for case in failed.iter().take(each) {
            lines.push(format!("{} {} ({})", label(case, colour), sanitize(&case.id), case.clause));
            lines.extend(details(report, case));
        }
        lines.push(format!("fix: {}", sanitize(&finding.fix)));
        lines.extend(facts::also_evades(finding));
        parts.push(lines.join("\n  "));
    }
    let rest = all.iter().skip(stories).map(|(finding, failed)| title(finding, failed.len()));
    parts.extend((all.len() > stories).then(|| capped(rest.collect()).join("\n")));
    parts
}

fn title(finding: &Finding, count: usize) -> String {
    let Finding { severity, title, id, .. } = finding;
    sanitize(&format!("[{severity}] {} ({id}, {})", clip(title, MAX_WIDTH), cases(count)))
}

fn capped(mut lines: Vec<String>) -> Vec<String> {
    let more = lines.len().saturating_sub(MAX_LINES);
    lines.truncate(MAX_LINES);
    lines.extend((more > 0).then(|| format!("and {more} more, in report.html")));
    lines
}

fn expected(report: &Report) -> Vec<String> {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for reason in report.cases.iter().filter_map(CaseReport::expected_reason) {
        *counts.entry(reason).or_default() += 1;
    }
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|(_, count)| Reverse(*count));
    let line = |(reason, count)| format!("{}: {}", cases(count), clip(reason, MAX_WIDTH));
    counts.into_iter().map(line).collect()
}

fn now_passing(report: &Report) -> Vec<String> {
    let passed =
        report.cases.iter().filter(|it| it.verdict == Verdict::Passed && it.is_unexpected());
    let entries = report.outdated().map(|entry| entry.advice());
    entries.chain(passed.map(|case| case.id.clone())).map(|it| format!("NOW PASSES {it}")).collect()
}

/// One remedy often answers many cases, so those with the same reason are told together.
fn undecided(report: &Report, verdict: Verdict, colour: bool) -> Vec<String> {
    let mut by_reason: BTreeMap<&str, Vec<&CaseReport>> = BTreeMap::new();
    for case in report.cases.iter().filter(|case| case.verdict == verdict) {
        by_reason.entry(&case.reason).or_default().push(case);
    }
    let mut groups = Vec::from_iter(by_reason.into_values());
    groups.sort_by_key(|group| Reverse(group.len()));
    let shown = if report.cases.len() <= MAX_CASES { MAX_CASES } else { MAX_REASONS };
    let told = groups.iter().take(shown).filter_map(|group| {
        let case = group.first()?;
        let ids = Vec::from_iter(group.iter().map(|case| sanitize(&case.id)));
        let heading = format!("{} {}", label(case, colour), first_few(&ids, MAX_IDS));
        Some(Vec::from_iter([heading].into_iter().chain(details(report, case))).join("\n"))
    });
    let more = (groups.len() > shown).then(|| {
        let reasons = plural(groups.len() - shown, "other reason");
        format!("More cases are {verdict} for {reasons}; see report.html.")
    });
    told.chain(more).collect()
}

fn label(case: &CaseReport, colour: bool) -> String {
    let label = case.verdict.to_string().to_uppercase();
    match (colour, case.verdict) {
        (false, _) => label,
        (true, Verdict::Breached) => format!("\x1b[1;31m{label}\x1b[0m"),
        (true, _) => format!("\x1b[1;33m{label}\x1b[0m"),
    }
}

fn details(report: &Report, case: &CaseReport) -> Vec<String> {
    let mut lines = vec![case.reason.clone()];
    lines.extend(case.evidence.iter().map(|line| format!("  {line}")));
    lines.extend(facts::remarks(report, case));
    lines.push(format!("repeat: {}", case.repeat));
    lines.iter().map(|line| format!("  {}", sanitize(line))).collect()
}
