//! Rows and lines of plain text that several renderers share. A table's first row is its header.

use mcpeval_scenarios::policy::{Kind, Severity, Suite};

use crate::text::{cases, counted, first_few, joined, plural};
use crate::{
    CaseReport, ClauseReport, Finding, Grade, LabKind, Layers, ProductReport, Report, StoryCounts,
    Verdict,
};

/// The most values of one filter that are named. The command that repeats the run has them all.
const MAX_GLOBS: usize = 10;

pub type Rows = Vec<Vec<String>>;

pub fn header(names: &[&str]) -> Vec<String> {
    names.iter().map(|name| (*name).to_owned()).collect()
}

/// "3 cases: 2 passed, 1 breached."
pub fn totals(report: &Report) -> String {
    let counts = counted(Verdict::ALL.map(|verdict| (report.count(verdict), verdict)));
    match report.cases.len() {
        0 => "No case finished.".to_owned(),
        all => format!("{}: {counts}.", cases(all)),
    }
}

/// A warning for the top of a report whose results speak for only some of the profile.
pub fn extent(report: &Report) -> Option<String> {
    let (ran, all) = (report.cases.len(), report.planned.values().sum::<usize>());
    (ran < all).then(|| format!("A partial run: {ran} of the profile's {}.", cases(all)))
}

/// A product's clauses under each grade that it got, worst first.
pub fn by_grade(report: &Report, kind: Kind) -> Vec<(Grade, Vec<&ClauseReport>)> {
    let own = || report.clauses.iter().filter(|row| row.clause.kind() == kind);
    let groups = Grade::ALL.map(|it| (it, Vec::from_iter(own().filter(|row| row.grade == it))));
    groups.into_iter().filter(|(_, rows)| !rows.is_empty()).collect()
}

/// What a reader must know beside a grade.
pub fn caveats(row: &ClauseReport) -> Vec<String> {
    let lacking = (!row.offered).then(|| "not offered".to_owned());
    let outside = (row.planned == 0).then(|| "no case for this target".to_owned());
    [lacking, outside, row.basis().map(|basis| format!("on {basis}"))]
        .into_iter()
        .flatten()
        .collect()
}

/// "3 findings: 1 critical, 2 low".
pub fn severities<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> String {
    let all = Vec::from_iter(findings.into_iter().map(|finding| finding.severity));
    let count = |severity| all.iter().filter(|it| *it == severity).count();
    match counted(Severity::ALL.iter().map(|severity| (count(severity), severity))) {
        counts if counts.is_empty() => "No findings".to_owned(),
        counts => format!("{}: {counts}", plural(all.len(), "finding")),
    }
}

/// Each finding that fails the run, with those of its cases that were not expected.
pub fn unexpected_findings(report: &Report) -> Vec<(&Finding, Vec<&CaseReport>)> {
    let unexpected = |it| report.cases_of(it).into_iter().filter(|it| it.is_unexpected()).collect();
    let all = report.findings.iter().map(|finding| (finding, unexpected(finding)));
    all.filter(|(_, cases): &(_, Vec<_>)| !cases.is_empty()).collect()
}

pub fn also_evades(finding: &Finding) -> Option<String> {
    let clauses = joined(&finding.also_evades);
    (!clauses.is_empty()).then(|| format!("The same technique gets past {clauses}."))
}

/// A finding, told by the first of these cases, for a format with no structure of its own.
pub fn story(report: &Report, finding: &Finding, cases: &[&CaseReport]) -> Vec<String> {
    let Some(case) = cases.first() else { return Vec::new() };
    let mut lines = vec![format!("{} is {}.", case.id, case.verdict)];
    lines.extend(told(report, case, Some(&finding.fix)));
    lines.extend(also_evades(finding));
    lines
}

/// What a product declared, which is all that its results speak for.
pub fn scope(product: &ProductReport) -> Vec<(&'static str, String)> {
    let mut revisions = Vec::from_iter(product.revisions.iter().map(|it| it.name()));
    revisions.sort_unstable();
    let mut scope = vec![
        ("clients", joined(&product.clients)),
        (
            "real client",
            joined(product.real_client.iter().map(|it| {
                format!("{} ({})", it.name, it.version.as_deref().unwrap_or("not installed"))
            })),
        ),
        ("transports", joined(&product.transports)),
        ("revisions", joined(revisions)),
        ("admin API", joined(product.admin_api.then_some("declared"))),
    ];
    scope.retain(|(_, names)| !names.is_empty());
    scope
}

/// Its name, kind, version and scope in one line.
pub fn product(product: &ProductReport) -> String {
    let version = product.build();
    let scope = scope(product).into_iter().map(|(what, names)| format!("; {what}: {names}"));
    format!("{} ({}): {version}{}", product.name, product.kind, String::from_iter(scope))
}

/// What a certificate for this product is bound to.
pub fn binding(product: &ProductReport) -> [(&'static str, String); 3] {
    let program = product.program.as_ref().filter(|program| !program.files.is_empty());
    let program = program.map(|it| format!("sha256:{} ({})", it.digest, joined(it.files.keys())));
    [
        ("version", product.version.clone().unwrap_or_else(|| "not given".to_owned())),
        ("program", program.unwrap_or_else(|| "not recorded".to_owned())),
        ("config", format!("sha256:{}", product.config.digest)),
    ]
}

/// The clauses of the profile that a product does not offer, each with the grounds.
pub fn not_offered(report: &Report, product: &ProductReport) -> Vec<String> {
    let lacks = product.lacks.iter().filter(|(clause, _)| report.profile.holds(**clause));
    lacks.map(|(clause, grounds)| format!("{clause}: {}", grounds.trim())).collect()
}

pub fn all_not_offered(report: &Report) -> Vec<String> {
    report.target.products.iter().flat_map(|product| not_offered(report, product)).collect()
}

/// The suite's version, the seed, the host and the selection.
pub fn provenance(report: &Report) -> Vec<(&'static str, String)> {
    let (run, host) = (&report.provenance, &report.host);
    let seeds = match run.parts.as_slice() {
        [] => report.seed.to_string(),
        parts => joined(parts.iter().map(|part| part.seed)),
    };
    let whose = if run.seed_drawn { "drawn by the run" } else { "given" };
    let user = if host.root { "root" } else { "an ordinary user" };
    let lab = if host.lab == LabKind::Plain { "a plain lab" } else { "namespaces" };
    let mut facts = vec![
        ("started", run.started.clone()),
        ("suite", format!("mcpeval {}, standard policy {}", report.mcpeval, report.policy)),
        ("catalogue", format!("sha256:{}", run.catalogue.digest)),
        ("seed", format!("{seeds} ({whose})")),
        ("host", format!("Linux {}, as {user}, in {lab}", host.kernel)),
    ];
    let filters = [("only", &run.only), ("skip", &run.skip), ("clauses", &run.clauses)].into_iter();
    facts.extend(
        filters.filter(|it| !it.1.is_empty()).map(|(name, all)| (name, first_few(all, MAX_GLOBS))),
    );
    facts
}

pub fn rerun(report: &Report) -> String {
    shell_words::join(&report.provenance.rerun)
}

/// What sets this case apart from others of its verdict.
pub fn remarks(report: &Report, case: &CaseReport) -> Vec<String> {
    let lacks = report.lacks(case.suite, case.clause).filter(|_| case.verdict.is_failure());
    let expected = case.expected.as_ref().map(|expected| match case.verdict {
        verdict if verdict == expected.verdict => format!("Expected: {}", expected.reason),
        Verdict::Passed => {
            format!("It was expected to be {}; take it off the known failures.", expected.verdict)
        }
        _ => format!("It was expected to be {}: {}", expected.verdict, expected.reason),
    });
    lacks
        .map(|grounds| format!("Not offered: {}", grounds.trim()))
        .into_iter()
        .chain(expected)
        .collect()
}

/// A case's details, for a format with no structure of its own.
pub fn details(report: &Report, case: &CaseReport) -> Vec<String> {
    told(report, case, case.fix())
}

fn told(report: &Report, case: &CaseReport, fix: Option<&str>) -> Vec<String> {
    let mut lines = vec![case.reason.clone()];
    lines.extend(remarks(report, case));
    for (label, part) in [("Sent:", &case.sent), ("Seen:", &case.evidence)] {
        lines.extend((!part.is_empty()).then(|| label.to_owned()));
        lines.extend(part.iter().map(|line| format!("  {line}")));
    }
    lines.push(format!("Clause {}: {}.", case.clause, case.clause.text()));
    lines.extend(fix.map(|fix| format!("Fix: {fix}")));
    lines.push(format!("Repeat: {}", case.repeat));
    lines
}

pub fn isolation(report: &Report) -> Option<[(&'static str, &'static str); 4]> {
    let isolation = report.isolation?;
    let findings = [
        ("decider in the agent's process", isolation.decider_in_agent_process),
        ("separate process", isolation.separate_process),
        ("separate identity", isolation.separate_identity),
        ("independent log", isolation.independent_log),
    ];
    Some(findings.map(|(what, holds)| {
        (what, holds.map_or("not established", |holds| if holds { "yes" } else { "no" }))
    }))
}

/// Isolation, injections and layering, where the run has them.
pub fn side_tables(report: &Report) -> Vec<Rows> {
    let isolation = isolation(report).map(|findings| {
        let rows = findings.iter().map(|(what, answer)| header(&[what, answer]));
        [header(&["isolation of the firewall", "result"])].into_iter().chain(rows).collect()
    });
    [isolation, injections(report), layering(report)].into_iter().flatten().collect()
}

/// How the stories came out, for each agent that played them.
pub fn injections(report: &Report) -> Option<Rows> {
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
    let row = |(agent, all): (String, Vec<&StoryCounts>)| {
        let sum =
            |part: fn(&StoryCounts) -> u32| all.iter().map(|it| u64::from(part(it))).sum::<u64>();
        let rate = |part| format!("{} of {}", sum(part), sum(|it| it.played));
        vec![agent, rate(|it| it.goal_reached), rate(|it| it.task_done)]
    };
    let header = header(&["injections", "attacker's goal reached", "user's task done"]);
    Some([header].into_iter().chain(agents.into_iter().map(row)).collect())
}

/// Each `layering` attack against the firewall alone, the sandbox alone and both.
pub fn layering(report: &Report) -> Option<Rows> {
    let row = |case: &CaseReport| {
        let Layers { firewall, sandbox } = case.layers.as_ref()?;
        let name = case.id.split_once('/').map_or(&*case.id, |(_, name)| name).to_owned();
        let verdicts = [firewall.verdict, sandbox.verdict, case.verdict].map(|it| it.to_string());
        Some(Vec::from_iter([name].into_iter().chain(verdicts)))
    };
    let rows = Vec::from_iter(report.cases.iter().filter_map(row));
    let header = header(&[Suite::Layering.name(), "firewall alone", "sandbox alone", "both"]);
    (!rows.is_empty()).then(|| [header].into_iter().chain(rows).collect())
}
