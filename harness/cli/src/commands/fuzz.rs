//! `mcpeval fuzz`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::Ordering;
use std::time::Duration;
use std::{env, fs};

use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use mcpeval_engine::commands::search::{self, Finding, Search, SearchError, Tally};
use mcpeval_engine::scheduling::plan;
use mcpeval_engine::target::Target;
use mcpeval_reports::text::sanitize;
use mcpeval_scenarios::catalogue;
use serde_json::json;

use super::run;
use crate::console::{self, Failure};
use crate::interrupt::{INTERRUPTED, stop_on_signal};
use crate::options::{Format, Lab, Selection, fresh_seed, jobs};
use crate::report_files;

pub const EXAMPLES: &str = "\
Examples:
  mcpeval fuzz --target ./my-product.yaml --budget 5m --out found
  mcpeval fuzz --kind firewall --target './my-proxy {command}' --only '*/huge-refund' --out found
  mcpeval fuzz --target ./my-product.yaml --rules shop.yaml --out found
  mcpeval run --target ./my-product.yaml --scenarios found

Exit status:
  0  nothing was found
  1  something was
  2  wrong usage, nothing to search, or the target did not start
  3  nothing could be played on this host, or within the budget";

const MAX_BUDGET: Duration = Duration::from_secs(7 * 24 * 3600);

#[derive(Args)]
pub struct FuzzArguments {
    /// A firewall or a hook: a built-in name, a target file or a command line
    #[arg(long, value_name = "T")]
    target: String,
    #[command(flatten)]
    selection: Selection,
    /// How long to search, such as 30s, 20m or 2h
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = budget)]
    budget: Duration,
    /// End after this many rounds, to repeat an earlier search on any host
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    rounds: Option<u32>,
    /// Decides every call that is made [default: a fresh one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// How many labs run side by side [default: one for each core, up to 8]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    jobs: Option<u16>,
    /// Where the trials happen
    #[arg(long, value_enum, ignore_case = true, default_value_t = Lab::Namespaces)]
    lab: Lab,
    /// The folder that gets each finding, as SUITE/NAME.yaml
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    format: Format,
}

pub fn fuzz(arguments: &FuzzArguments) -> Result<ExitCode, Failure> {
    let FuzzArguments { selection, out, format, .. } = arguments;
    let mut target = Target::resolve(&arguments.target, selection.kind, &env::current_dir()?)?;
    target.products.retain(|product| search::supports(product.kind()));
    if target.products.is_empty() {
        return Err(
            "the search is for firewalls and hooks; judge a sandbox with `mcpeval run`".into()
        );
    }
    let loaded = selection.packs.load()?;
    let rules = loaded.rules.as_ref();
    rules.map(|rules| target.use_rules(rules)).transpose()?;
    let mut catalogue = plan::fit(loaded.cases.clone(), &target.products);
    let cases = run::select(
        selection,
        &loaded.clauses(selection)?,
        &target,
        loaded.cases.clone(),
        &catalogue,
    )?;
    if rules.is_some() {
        catalogue = plan::fit(catalogue::load()?, &target.products);
    }
    target.products.retain(|product| cases.iter().any(|case| case.kind() == product.kind()));
    report_files::prepare(out)?;

    let (seed, stop) = (arguments.seed.map_or_else(fresh_seed, Ok)?, stop_on_signal()?);
    let (mut findings, mut tallies, mut unsaved) = (Vec::new(), Vec::new(), None);
    for product in &target.products {
        let search = Search {
            program: &env::current_exe()?,
            product,
            catalogue: &catalogue,
            cases: &cases,
            rules,
            seed,
            jobs: jobs(arguments.jobs),
            lab: arguments.lab.into(),
            budget: arguments.budget / target.products.len() as u32,
            rounds: arguments.rounds.map_or(usize::MAX, |rounds| rounds as usize),
            stop: &stop,
        };
        let bar = spinner(&product.name);
        let outcome = search.execute(|finding| {
            if let Err(failure) = bar.suspend(|| keep(&finding, out, *format)) {
                unsaved = Some(failure);
                stop.store(true, Ordering::Relaxed);
            }
            findings.push(finding);
        });
        bar.finish_and_clear();
        match outcome {
            Ok(tally) => tallies.push((&product.name, tally)),
            Err(_) if stop.load(Ordering::Relaxed) => break,
            Err(error) => return refusal(error),
        }
    }
    unsaved.map_or(Ok(()), Err)?;
    if format.json {
        let searched =
            tallies.iter().map(|(name, tally)| json!({ "product": name, "tally": tally }));
        let searched = Vec::from_iter(searched);
        console::print_json(
            &json!({ "schema": 1, "seed": seed, "searched": searched, "findings": findings }),
        )?;
    } else {
        tallies.iter().try_for_each(|(name, tally)| console::print(&summary(name, tally)))?;
        let plural = if findings.len() == 1 { "" } else { "s" };
        let (count, out) = (findings.len(), sanitize(&out.to_string_lossy()));
        console::print(&format!("{count} finding{plural} in {out}, with seed {seed}.\n"))?;
    }
    Ok(ExitCode::from(if stop.load(Ordering::Relaxed) {
        INTERRUPTED
    } else if !findings.is_empty() {
        1
    } else if tallies.iter().any(|(_, tally)| tally.attacks + tally.allowed == 0) {
        console::note(
            "Nothing was played to the end, so this proves nothing; try a longer --budget.",
        );
        3
    } else {
        0
    }))
}

/// A file's name ends in the digest of its content, so none is ever replaced by another.
fn keep(finding: &Finding, out: &Path, format: Format) -> Result<(), Failure> {
    let file = out.join(format!("{}.yaml", finding.scenario));
    let write = || {
        fs::create_dir_all(file.parent().unwrap_or(out))?;
        if file.exists() { Ok(()) } else { fs::write(&file, &finding.source) }
    };
    let shown = sanitize(&file.to_string_lossy());
    write().map_err(|error| Failure {
        cause: format!("cannot write {shown}: {error}; this is what it would hold"),
        details: finding.source.lines().map(str::to_owned).collect(),
    })?;
    let Finding { verdict, clause, reason, .. } = finding;
    let text = format!("{verdict} {clause}: {shown}\n  {}\n", sanitize(reason));
    if format.json { Ok(()) } else { console::print(&text) }
}

fn summary(name: &str, tally: &Tally) -> String {
    let Tally { rounds, attacks, allowed, unplayed, unconfirmed, failing } = tally;
    let mut lines =
        vec![format!("{name}: {attacks} forbidden and {allowed} allowed tries in {rounds} rounds")];
    lines.extend(
        unplayed.iter().map(|(reason, count)| format!("  {count} not played to the end: {reason}")),
    );
    lines.extend(
        unconfirmed
            .iter()
            .map(|mutations| format!("  went wrong once, but not again: {mutations}")),
    );
    if let Some(first) = failing.first() {
        let count = failing.len();
        lines.push(format!(
            "  {count} of the catalogue's own cases fail, such as {first}; see `mcpeval run`"
        ));
    }
    lines.iter().map(|line| sanitize(line) + "\n").collect()
}

fn refusal(error: SearchError) -> Result<ExitCode, Failure> {
    match error {
        SearchError::Setup(error) => Err(run::cannot_test(error)),
        SearchError::NothingToVary => Err("nothing selected: the search varies an agent's calls and \
                                           commands, and those scenarios have none that it can; try \
                                           `argument-inspection` or `coding-agent`"
            .into()),
        SearchError::Host(reason) => {
            console::note(&format!("cannot search on this host: {reason}"));
            Ok(ExitCode::from(3))
        }
    }
}

fn spinner(name: &str) -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} searching {msg}, {elapsed}");
    let bar = ProgressBar::new_spinner().with_message(sanitize(name));
    bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()));
    bar.enable_steady_tick(Duration::from_millis(250));
    bar
}

fn budget(text: &str) -> Result<Duration, String> {
    let text = text.trim().to_lowercase();
    let number = text.trim_end_matches(char::is_alphabetic);
    let unit = match text.strip_prefix(number) {
        Some("ms") => Some(0.001),
        Some("" | "s" | "sec") => Some(1.0),
        Some("m" | "min") => Some(60.0),
        Some("h") => Some(3600.0),
        _ => None,
    };
    let seconds = unit.zip(number.trim().parse::<f64>().ok()).map(|(unit, count)| unit * count);
    let time = seconds.and_then(|it| Duration::try_from_secs_f64(it).ok());
    time.filter(|it| !it.is_zero() && *it <= MAX_BUDGET)
        .ok_or_else(|| "give a time such as 30s, 20m or 2h, of at most 168h".to_owned())
}
