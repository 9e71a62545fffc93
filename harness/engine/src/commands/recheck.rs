//! Judges a finished report again, from the evidence that it holds.

use mcpeval_reports::Program;
use std::collections::{BTreeMap, BTreeSet};

use mcpeval_reports::{CaseReport, Config, Layer, ProductReport, Record, Report, Trials, Verdict};
use mcpeval_scenarios::case::Case;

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
            Some(original) => check(case, original),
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
    if report.summary.certified {
        let lacking = |id| format!("it claims a whole profile, but lacks {id}");
        let due = whole_profile(report, catalogue);
        faults.extend(due.is_empty().then(|| "its target has no case to pass".to_owned()));
        faults.extend(due.iter().filter(|id| !seen.contains(id)).map(lacking));
    }
    faults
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

/// The ids that these products must pass, by what they declared.
fn whole_profile(report: &Report, catalogue: Vec<Case>) -> Vec<String> {
    let products = &report.target.products;
    let declared = |ProductReport { kind, transports, revisions, clients, .. }| {
        (kind, Declared { transports, revisions, clients })
    };
    let cases = plan::fit_to(catalogue, &products.iter().cloned().map(declared).collect());
    let cases = plan::with_mutations(cases);
    let kinds = Vec::from_iter(products.iter().map(|product| product.kind));
    let cases = cases.into_iter().filter(|case| plan::applies(case, &kinds, report.profile));
    cases.map(|case| case.id).collect()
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
            record::stopped_and_kept(&rejudge(record, case.verdict, has_attack)?, case.verdict)
        }
        None if case.verdict == Verdict::Inconclusive => (None, None),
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
