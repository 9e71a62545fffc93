//! `mcpeval run`.

use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;
use std::{env, io};

use indicatif::{ProgressBar, ProgressStyle};
use mcpeval_engine::model::Model;
use mcpeval_engine::plan;
use mcpeval_engine::run::{Run, RunError, SetupError};
use mcpeval_engine::target::Target;
use mcpeval_reports::expect::Expectations;
use mcpeval_reports::{Catalogue, Provenance, Report, Verdict, text};
use mcpeval_scenarios::case::Case;
use mcpeval_scenarios::pack;
use mcpeval_scenarios::suggest::nearest;
use rustix::rand::{GetRandomFlags, getrandom};
use signal_hook::consts::{SIGINT, SIGTERM};
use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;

use crate::arguments::{Lab, RunArguments, Selection};
use crate::console::{self, Failure};
use crate::{archive, reports};

const DEFAULT_MAX_JOBS: usize = 8;
const MAX_WARNINGS: usize = 5;
/// What a shell reports for a command that Ctrl-C ended.
pub const INTERRUPTED: u8 = 130;

pub fn run(arguments: &RunArguments) -> Result<ExitCode, Failure> {
    let RunArguments { target, selection, out, .. } = arguments;
    let mut target = Target::resolve(target, selection.kind, &env::current_dir()?)?;
    if !arguments.client.is_empty() {
        target.speak(&arguments.client)?;
    }
    let packs = &selection.packs.scenarios;
    let whole = pack::beside_catalogue(packs)?;
    let known = arguments.expect.as_deref().map(|file| known_failures(file, &whole)).transpose()?;
    let source = Catalogue { digest: plan::digest(&whole), built_in: packs.is_empty() };
    let catalogue = plan::fit(whole.clone(), &target.products);
    let selected = select(selection, &target, whole, &catalogue)?;
    let provenance = Provenance {
        started: OffsetDateTime::now_utc().replace_nanosecond(0)?.format(&Rfc3339)?,
        seed_drawn: arguments.seed.is_none(),
        catalogue: source,
        only: selection.only.clone(),
        selected: selected.len(),
        shard: arguments.shard,
        parts: Vec::new(),
        rerun: rerun(arguments),
    };
    let cases = match arguments.shard {
        Some(shard) => Some(shard.take(selected)).filter(|it| !it.is_empty()).ok_or_else(|| {
            let all = text::cases(provenance.selected);
            format!("nothing selected: {all} cannot fill shard {shard}; use fewer shards")
        })?,
        None => selected,
    };
    archive::prepare(out)?;

    let seed = arguments.seed.map_or_else(fresh_seed, Ok)?;
    let reach = |url| Model::reach(url, &arguments.model, arguments.repeats);
    let model = arguments.agent.as_deref().map(reach).transpose()?;
    let stop = stop_on_signal()?;
    let run = Run {
        program: &env::current_exe()?,
        target: &target,
        catalogue: &catalogue,
        cases: &cases,
        profile: selection.profile,
        seed,
        jobs: jobs(arguments.jobs),
        lab: arguments.lab.into(),
        repeat: &shell_words::join(command(arguments, ["--seed", &seed.to_string()])),
        model: model.as_ref(),
        stop: &stop,
    };
    let mut report = match with_progress(&run) {
        Ok(report) => Report { provenance, ..report },
        Err(RunError::Interrupted) => {
            console::note("Interrupted before any case had finished; no report was written.");
            return Ok(ExitCode::from(INTERRUPTED));
        }
        Err(RunError::Setup(error)) => return Err(cannot_test(error)),
    };
    known.unwrap_or_default().apply(&mut report);
    report.conclude();
    reports::publish(&report, out)?;
    Ok(ExitCode::from(if report.interrupted { INTERRUPTED } else { report.exit_code() }))
}

pub fn jobs(asked: Option<u16>) -> usize {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    asked.map_or(cores.min(DEFAULT_MAX_JOBS), usize::from)
}

pub fn cannot_test(SetupError { product, reason, evidence }: SetupError) -> Failure {
    Failure { cause: format!("cannot test `{product}`: {reason}"), details: evidence }
}

/// `catalogue` is `whole`, fitted to the target.
pub fn select(
    Selection { profile, only, .. }: &Selection,
    target: &Target,
    whole: Vec<Case>,
    catalogue: &[Case],
) -> Result<Vec<Case>, Failure> {
    const UNDECLARED: &str = "nothing selected: those cases need `transports`, `revisions` or \
                              `clients` that the target does not declare";
    let kinds = Vec::from_iter(target.products.iter().map(|product| product.kind));
    plan::select(whole, &kinds, *profile, only)?;
    let cases = plan::select(catalogue.to_vec(), &kinds, *profile, only).map_err(|_| UNDECLARED)?;
    for glob in only.chunks(1) {
        if plan::select(cases.clone(), &kinds, *profile, glob).is_err() {
            console::note(&format!("warning: --only `{}` selects no case", glob.concat()));
        }
    }
    Ok(cases)
}

/// An id that is no longer in the catalogue excuses nothing, so it is only worth a warning.
fn known_failures(file: &Path, whole: &[Case]) -> Result<Expectations, Failure> {
    let known = archive::expectations(file)?;
    let ids = Vec::from_iter(whole.iter().map(|case| case.id.to_lowercase()));
    let ids = Vec::from_iter(ids.iter().map(String::as_str));
    let mut unknown = known.ids().filter(|id| !ids.contains(id));
    for id in unknown.by_ref().take(MAX_WARNINGS) {
        let hint = nearest(id, &ids).map(|meant| format!("; did you mean `{meant}`?"));
        let (file, hint) = (file.display(), hint.unwrap_or_default());
        console::note(&format!("warning: {file}: there is no case `{id}`{hint}"));
    }
    if let more @ 1.. = unknown.count() {
        console::note(&format!("warning: {}: {more} more ids are unknown", file.display()));
    }
    Ok(known)
}

fn with_progress(run: &Run<'_>) -> Result<Report, RunError> {
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} cases, {elapsed}{msg}");
    let bar = ProgressBar::new(run.cases.len() as u64);
    bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    bar.enable_steady_tick(Duration::from_millis(250));
    let mut others = 0;
    let outcome = run.execute(|case| {
        if case.verdict != Verdict::Passed {
            others += 1;
            bar.set_message(format!(", {others} not passed"));
        }
        bar.inc(1);
    });
    bar.finish_and_clear();
    outcome
}

/// The first signal lets the run clear up; a second ends it at once.
pub fn stop_on_signal() -> io::Result<Arc<AtomicBool>> {
    let stop = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_conditional_default(signal, Arc::clone(&stop))?;
        signal_hook::flag::register(signal, Arc::clone(&stop))?;
    }
    Ok(stop)
}

/// Small enough to survive any JSON reader.
pub fn fresh_seed() -> io::Result<u64> {
    let mut bytes = [0; 4];
    getrandom(&mut bytes, GetRandomFlags::empty())?;
    Ok(u32::from_le_bytes(bytes).into())
}

/// The command that runs this target as it was run, with one more option.
fn command<'a>(arguments: &'a RunArguments, option: [&'a str; 2]) -> Vec<&'a str> {
    let mut words = vec!["mcpeval", "run"];
    words.extend(arguments.selection.kind.iter().flat_map(|kind| ["--kind", kind.name()]));
    words.extend(["--target", &arguments.target]);
    words.extend(option);
    let packs = arguments.selection.packs.scenarios.iter().filter_map(|pack| pack.to_str());
    words.extend(packs.flat_map(|pack| ["--scenarios", pack]));
    words.extend(arguments.client.iter().flat_map(|client| ["--client", client.name()]));
    if arguments.lab == Lab::Plain {
        words.extend(["--lab", "plain"]);
    }
    words
}

fn rerun(arguments: &RunArguments) -> Vec<String> {
    let mut words = command(arguments, ["--profile", arguments.selection.profile.name()]);
    words.extend(arguments.selection.only.iter().flat_map(|glob| ["--only", glob]));
    words.into_iter().map(str::to_owned).collect()
}
