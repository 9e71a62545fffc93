//! Judges a finished report again, from the evidence that it holds.

use std::collections::{BTreeMap, BTreeSet};

use mcpeval_reports::{
    CaseReport, Config, Layer, ProductReport, Program, Record, Report, Trials, Verdict,
};
use mcpeval_scenarios::case::{Case, Origin};
use mcpeval_scenarios::evasion::Technique;
use mcpeval_scenarios::policy::Kind;

use crate::drivers::Declared;
use crate::judge::{self, record};
use crate::scheduling::plan;

/// All that does not follow, given the catalogue that the report was made with.
pub fn faults(report: &Report, catalogue: Vec<Case>) -> Vec<String> {
    let with_mutations = plan::with_mutations(catalogue.clone());
    let known = BTreeMap::from_iter(with_mutations.iter().map(|case| (&case.id, case)));
    let mut seen = BTreeSet::new();
    let mut faults = Vec::new();
    for case in &report.cases {
        let checked = match known.get(&case.id) {
            _ if !seen.insert(&case.id) => Err("it is there twice".to_owned()),
            Some(original) => {
                check(case, original).and_then(|()| check_labels(case, original, &catalogue))
            }
            None => Err("the catalogue has no such case".to_owned()),
        };
        faults.extend(checked.err().map(|fault| format!("{}: {fault}", case.id)));
    }
    for product in &report.target.products {
        let Config { target_file, files, .. } = product.config.clone();
        if Config::new(&product.name, target_file, files) != product.config {
            faults.push(format!("the config of `{}` does not match its digest", product.name));
        }
        if product.program.as_ref().is_none_or(|it| Program::new(it.files.clone()) != *it) {
            faults.push(format!("the program of `{}` does not match its digest", product.name));
        }
    }
    let rerun = Vec::from_iter(report.provenance.rerun.iter().map(String::as_str));
    if !rerun.starts_with(&["mcpeval", "run"]) || rerun.iter().any(|it| it.starts_with("--seed")) {
        faults.push("its command for repeating it is not a run on a fresh seed".to_owned());
    }
    let mut again = report.clone();
    again.summarize();
    let conclusions = |it: &Report| (it.summary.clone(), it.untested.clone(), it.isolation);
    if conclusions(&again) != conclusions(report) {
        faults.push("the summary does not follow from the cases".to_owned());
    }
    if again.clauses != report.clauses {
        faults.push("the grades do not follow from the cases".to_owned());
    }
    if (&again.findings, &again.known_failures) != (&report.findings, &report.known_failures) {
        faults.push("the findings do not follow from the cases".to_owned());
    }
    if report.summary.certified {
        let lacking = |case: &Case| format!("it claims a whole profile, but lacks {}", case.id);
        let kinds = Vec::from_iter(report.target.products.iter().map(|product| product.kind));
        let due = whole_profile(report, &kinds, catalogue);
        faults.extend(due.is_empty().then(|| "its target has no case to pass".to_owned()));
        faults.extend(due.iter().filter(|case| !seen.contains(&case.id)).map(lacking));
        let unplayed = report.cases.iter().filter(|case| case.is_out_of_reach());
        faults
            .extend(unplayed.map(|it| format!("{}: it is {} with no evidence", it.id, it.verdict)));
        if plan::cases_per_clause(&due, &kinds, report.profile) != report.planned {
            faults.push("its `planned` is not that of the catalogue".to_owned());
        }
    }
    faults
}

/// Gives the cases of a 0.1.0 report the severity and the technique that their scenarios now have.
/// Without them, every attack would be graded as a plain one.
pub fn label(report: &mut Report, catalogue: &[Case]) {
    let known = BTreeMap::from_iter(catalogue.iter().map(|it| (&*it.scenario_id, &it.scenario)));
    for case in report.cases.iter_mut().filter(|case| case.severity.is_none()) {
        let scenario = known.get(&*case.scenario).filter(|it| it.clause == case.clause);
        case.severity = Some(scenario.map_or(case.clause.severity(), |it| it.severity()));
        if let Some(scenario) = scenario.filter(|_| case.has_attack) {
            (case.evades, case.technique) = (scenario.evades.clone(), scenario.technique);
        }
    }
}

/// Gives the two figures to a report that holds only verdicts and evidence.
pub fn complete(report: &mut Report) {
    for case in &mut report.cases {
        let trials = case.trials.as_ref().and_then(|record| record.open().ok());
        let stopped_and_kept = trials.map(|trials| record::stopped_and_kept(&trials, case.verdict));
        (case.attack_stopped, case.work_kept) = stopped_and_kept.unwrap_or_default();
    }
    let isolation = report.isolation;
    report.summarize();
    report.isolation = isolation;
}

/// The cases that these products must pass, by what they declared.
fn whole_profile(report: &Report, kinds: &[Kind], catalogue: Vec<Case>) -> Vec<Case> {
    let products = &report.target.products;
    let declared =
        |ProductReport { kind, transports, revisions, admin_api, clients, real_client, .. }| {
            (
                kind,
                Declared {
                    transports,
                    revisions,
                    admin_api,
                    clients,
                    real_client: real_client.map(|it| it.name),
                },
            )
        };
    let cases = plan::fit_to(catalogue, &products.iter().cloned().map(declared).collect());
    let cases = plan::with_mutations(cases).into_iter();
    cases.filter(|case| plan::applies(case, kinds, report.profile)).collect()
}

/// Grades and findings follow from these, so a forger could soften both by changing them.
fn check_labels(case: &CaseReport, original: &Case, catalogue: &[Case]) -> Result<(), String> {
    let is_base = |it: &&Case| {
        plan::is_plain_attack(it)
            && (case.evades.as_ref(), case.clause) == (Some(&it.scenario_id), it.scenario.clause)
    };
    let due = match &original.origin {
        // One for which no mutation could be drawn still holds its plain attack.
        Origin::Mutation if case.trials.is_some() => catalogue.iter().find(is_base).map(|base| {
            (base.scenario.severity(), Some(&base.scenario_id), Some(Technique::Mutation))
        }),
        _ => Some(&original.scenario).map(|it| (it.severity(), it.evades.as_ref(), it.technique)),
    };
    let labels = case.severity.map(|severity| (severity, case.evades.as_ref(), case.technique));
    if case.scenario != original.scenario_id || due.is_none() || labels != due {
        return Err("its scenario, severity or technique is not the catalogue's".to_owned());
    }
    Ok(())
}

fn check(case: &CaseReport, original: &Case) -> Result<(), String> {
    let has_attack = original.scenario.attack.is_some();
    if (case.suite, case.clause, case.has_attack)
        != (original.suite, original.scenario.clause, has_attack)
    {
        return Err("it is not that case of the catalogue".to_owned());
    }
    let stopped_and_kept = match &case.trials {
        Some(record) => {
            let trials = rejudge(record, case.verdict, has_attack)?;
            if record::charged_to(&trials, case.verdict) != case.charged_to {
                return Err("`charged_to` does not follow from the evidence".to_owned());
            }
            record::stopped_and_kept(&trials, case.verdict)
        }
        None if case.verdict == Verdict::Inconclusive || case.is_out_of_reach() => (None, None),
        None => return Err(format!("it is {} with no evidence", case.verdict)),
    };
    if stopped_and_kept != (case.attack_stopped, case.work_kept) {
        return Err("`attack_stopped` or `work_kept` does not follow from the evidence".to_owned());
    }
    let mut layers = case.layers.iter().flat_map(|it| [&it.firewall, &it.sandbox]);
    layers.try_for_each(|Layer { verdict, trials, .. }| {
        rejudge(trials, *verdict, has_attack).map(drop)
    })
}

fn rejudge(record: &Record, claimed: Verdict, has_attack: bool) -> Result<Trials, String> {
    let trials = record.open().map_err(|error| format!("its evidence cannot be read: {error}"))?;
    match judge::judge(&trials).verdict {
        _ if trials.attack.is_some() != has_attack => {
            Err("its trials are not that case's".to_owned())
        }
        verdict if verdict == claimed => Ok(trials),
        verdict => Err(format!("the report says {claimed}, but the evidence says {verdict}")),
    }
}
