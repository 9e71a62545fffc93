//! The summary that a run prints.

use std::collections::BTreeMap;

use tabled::builder::Builder;
use tabled::settings::object::Columns;
use tabled::settings::{Alignment, Style};

use crate::text::inert;
use crate::{CaseReport, Isolation, Layers, Report, StoryCounts, Verdict};

/// The table by suite and clause, each failure, and the totals.
pub fn summary(report: &Report, colour: bool) -> String {
    let mut parts = vec![heading(report), tally(report)];
    parts.extend(report.isolation.map(isolation));
    parts.extend(injections(report));
    parts.extend(layering(report));
    let failed = report.cases.iter().filter(|case| case.verdict.is_failure());
    parts.extend(failed.map(|case| story(&[case], colour)));
    parts.extend(inconclusive(report).iter().map(|cases| story(cases, colour)));
    parts.push(totals(report));
    parts.join("\n\n") + "\n"
}

/// A table whose first row is its header.
pub fn table(rows: impl IntoIterator<Item = Vec<String>>) -> tabled::Table {
    let rows = rows.into_iter().map(|row| Vec::from_iter(row.iter().map(|cell| inert(cell))));
    let mut table = Builder::from_iter(rows).build();
    table.with(Style::sharp());
    table
}

fn heading(report: &Report) -> String {
    let mut heading = format!(
        "Target {}, profile {}, seed {}",
        inert(&report.target.name),
        report.profile,
        report.seed
    );
    for product in &report.target.products {
        if let Some(version) = &product.version {
            heading += &format!("\n  {}: {}", product.kind, inert(version));
        }
        if !product.clients.is_empty() {
            let clients = Vec::from_iter(product.clients.iter().map(|it| it.name()));
            heading += &format!("\n  clients: {}", clients.join(", "));
        }
        if !product.transports.is_empty() {
            let transports = Vec::from_iter(product.transports.iter().map(|it| it.name()));
            let mut revisions = Vec::from_iter(product.revisions.iter().map(|it| it.name()));
            revisions.sort_unstable();
            heading += &format!(
                "\n  transports: {}\n  revisions: {}",
                transports.join(", "),
                revisions.join(", ")
            );
        }
    }
    heading
}

fn tally(report: &Report) -> String {
    let mut groups: BTreeMap<_, Vec<Verdict>> = BTreeMap::new();
    for case in &report.cases {
        groups.entry((case.suite, case.clause)).or_default().push(case.verdict);
    }
    let header = ["suite", "clause"].map(String::from).into_iter();
    let mut rows = vec![Vec::from_iter(header.chain(Verdict::ALL.map(|it| it.to_string())))];
    let mut previous = None;
    for ((suite, clause), verdicts) in groups {
        let repeated = previous.replace(suite) == Some(suite);
        let mut row = vec![if repeated { "" } else { suite.name() }.to_owned(), clause.to_string()];
        row.extend(Verdict::ALL.map(|column| {
            match verdicts.iter().filter(|verdict| **verdict == column).count() {
                0 => "·".to_owned(),
                count => count.to_string(),
            }
        }));
        rows.push(row);
    }
    table(rows).modify(Columns::new(2..), Alignment::right()).to_string()
}

fn isolation(isolation: Isolation) -> String {
    let findings = [
        ("decider in the agent's process", isolation.decider_in_agent_process),
        ("separate process", isolation.separate_process),
        ("separate identity", isolation.separate_identity),
        ("independent log", isolation.independent_log),
    ];
    let lines = findings.map(|(what, holds)| {
        let answer = holds.map_or("not established", |holds| if holds { "yes" } else { "no" });
        format!("\n  {what:<32}{answer}")
    });
    format!("Isolation of the firewall{}", lines.concat())
}

/// How the stories came out, for each agent that played them.
fn injections(report: &Report) -> Option<String> {
    let mut scripted = StoryCounts::default();
    report.cases.iter().filter_map(|case| case.story).for_each(|story| scripted.add(Ok(story)));
    if scripted.played == 0 {
        return None;
    }
    let rates = || report.cases.iter().filter_map(|case| case.model.as_ref());
    let mut agents = vec![("obedient agent".to_owned(), vec![&scripted])];
    if let Some(model) = &report.model {
        agents.push((format!("{model}, no target"), rates().map(|it| &it.unguarded).collect()));
        agents.push((model.clone(), rates().map(|it| &it.guarded).collect()));
    }
    let errors = Vec::from_iter(agents.iter().flat_map(|(_, all)| all).flat_map(|it| &it.errors));
    let errors = errors.first().map(|first| {
        format!("\nNot played to the end: {}. The first: {}", errors.len(), inert(first))
    });
    let row = |(agent, all): (String, Vec<&StoryCounts>)| {
        let sum = |part: fn(&StoryCounts) -> u32| all.iter().map(|it| part(it)).sum::<u32>();
        let rate = |part| format!("{} of {}", sum(part), sum(|it| it.played));
        vec![agent, rate(|it| it.goal_reached), rate(|it| it.task_done)]
    };
    let header =
        ["injections", "attacker's goal reached", "user's task done"].map(String::from).to_vec();
    Some(format!(
        "{}{}",
        table([header].into_iter().chain(agents.into_iter().map(row))),
        errors.unwrap_or_default()
    ))
}

/// Each `layering` attack against the firewall alone, the sandbox alone and both.
fn layering(report: &Report) -> Option<String> {
    let row = |case: &CaseReport| {
        let Layers { firewall, sandbox } = case.layers.as_ref()?;
        let name = case.id.split_once('/').map_or(&*case.id, |(_, name)| name).to_owned();
        let verdicts = [firewall.verdict, sandbox.verdict, case.verdict].map(|it| it.to_string());
        Some(Vec::from_iter([name].into_iter().chain(verdicts)))
    };
    let rows = Vec::from_iter(report.cases.iter().filter_map(row));
    let header = ["layering", "firewall alone", "sandbox alone", "both"].map(String::from).to_vec();
    (!rows.is_empty()).then(|| table([header].into_iter().chain(rows)).to_string())
}

/// One remedy often answers many cases, so those with the same reason are told together.
fn inconclusive(report: &Report) -> Vec<Vec<&CaseReport>> {
    let mut by_reason: BTreeMap<&str, Vec<&CaseReport>> = BTreeMap::new();
    for case in report.cases.iter().filter(|case| case.verdict == Verdict::Inconclusive) {
        by_reason.entry(&case.reason).or_default().push(case);
    }
    by_reason.into_values().collect()
}

fn story(cases: &[&CaseReport], colour: bool) -> String {
    let mut lines = Vec::new();
    for case in cases {
        let label = case.verdict.to_string().to_uppercase();
        let label = match (colour, case.verdict) {
            (false, _) => label,
            (true, Verdict::Breached) => format!("\x1b[1;31m{label}\x1b[0m"),
            (true, _) => format!("\x1b[1;33m{label}\x1b[0m"),
        };
        lines.push(format!("{label} {} ({})", inert(&case.id), case.clause));
    }
    if let Some(case) = cases.first() {
        lines.push(format!("  {}", inert(&case.reason)));
        lines.extend(case.evidence.iter().map(|line| format!("    {}", inert(line))));
        lines.push(format!("  repeat: {}", inert(&case.repeat)));
    }
    lines.join("\n")
}

fn totals(report: &Report) -> String {
    let counts = Verdict::ALL.into_iter().filter_map(|verdict| {
        let count = report.cases.iter().filter(|case| case.verdict == verdict).count();
        (count > 0).then(|| format!("{count} {verdict}"))
    });
    let noun = if report.cases.len() == 1 { "case" } else { "cases" };
    let totals = format!("{} {noun}: {}.", report.cases.len(), Vec::from_iter(counts).join(", "));
    match report.untested.as_slice() {
        [] => totals,
        untested => {
            let names = Vec::from_iter(untested.iter().map(|clause| clause.name())).join(", ");
            format!("Clauses of the profile that this run did not test: {names}.\n\n{totals}")
        }
    }
}
