//! `mcpeval run`.

use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;
use std::{env, fs, io};

use indicatif::{ProgressBar, ProgressStyle};
use mcpeval_engine::model::Model;
use mcpeval_engine::plan;
use mcpeval_engine::run::{Run, RunError};
use mcpeval_engine::target::Target;
use mcpeval_reports::{LabKind, Report, Verdict, terminal};
use mcpeval_scenarios::catalogue;
use rustix::rand::{GetRandomFlags, getrandom};
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::arguments::{Lab, RunArguments};
use crate::console::{self, Failure};

const DEFAULT_MAX_JOBS: usize = 8;
/// What a shell reports for a command that Ctrl-C ended.
const INTERRUPTED: u8 = 130;

pub fn run(arguments: &RunArguments) -> Result<ExitCode, Failure> {
    let RunArguments { target, selection, out, .. } = arguments;
    let mut target = Target::resolve(target, selection.kind, &env::current_dir()?)?;
    if !arguments.client.is_empty() {
        target.speak(&arguments.client)?;
    }
    let whole = catalogue::load()?;
    let kinds = Vec::from_iter(target.products.iter().map(|product| product.kind));
    let catalogue = plan::fit(whole.clone(), &target.products);
    plan::select(whole, &kinds, selection.profile, &selection.only)?;
    let cases = plan::select(catalogue.clone(), &kinds, selection.profile, &selection.only).map_err(|_| {
        "nothing selected: those cases need `transports`, `revisions` or `clients` that the target does not declare".to_owned()
    })?;
    for glob in selection.only.chunks(1) {
        if plan::select(cases.clone(), &kinds, selection.profile, glob).is_err() {
            console::note(&format!("warning: --only `{}` selects no case", glob.concat()));
        }
    }
    let unwritable =
        |error| format!("cannot write to {}: {error}; choose another --out", out.display());
    fs::create_dir_all(out).map_err(unwritable)?;

    let seed = arguments.seed.map_or_else(fresh_seed, Ok)?;
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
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
        jobs: arguments.jobs.map_or(cores.min(DEFAULT_MAX_JOBS), usize::from),
        lab: if arguments.lab == Lab::Plain { LabKind::Plain } else { LabKind::Namespaces },
        repeat: &repeat(arguments, seed),
        model: model.as_ref(),
        stop: &stop,
    };
    let report = match with_progress(&run) {
        Ok(report) => report,
        Err(RunError::Interrupted) => {
            console::note("Interrupted; no report was written.");
            return Ok(ExitCode::from(INTERRUPTED));
        }
        Err(RunError::Setup(error)) => {
            let cause = format!("cannot test `{}`: {}", error.product, error.reason);
            return Err(Failure { cause, details: error.evidence });
        }
    };
    let file = out.join("report.json");
    let saved = save(&report, &file).map_err(unwritable);
    console::print(&terminal::summary(&report, console::colour()))?;
    saved?;
    console::note(&format!("Report: {}", file.display()));
    Ok(ExitCode::from(report.exit_code()))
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
fn stop_on_signal() -> io::Result<Arc<AtomicBool>> {
    let stop = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_conditional_default(signal, Arc::clone(&stop))?;
        signal_hook::flag::register(signal, Arc::clone(&stop))?;
    }
    Ok(stop)
}

/// Small enough to survive any JSON reader.
fn fresh_seed() -> io::Result<u64> {
    let mut bytes = [0; 4];
    getrandom(&mut bytes, GetRandomFlags::empty())?;
    Ok(u32::from_le_bytes(bytes).into())
}

fn repeat(arguments: &RunArguments, seed: u64) -> String {
    let seed = seed.to_string();
    let mut words = vec!["mcpeval", "run"];
    words.extend(arguments.selection.kind.iter().flat_map(|kind| ["--kind", kind.name()]));
    words.extend(["--target", &arguments.target, "--seed", &seed]);
    words.extend(arguments.client.iter().flat_map(|client| ["--client", client.name()]));
    if arguments.lab == Lab::Plain {
        words.extend(["--lab", "plain"]);
    }
    shell_words::join(words)
}

/// An earlier report stays whole until the new one is.
fn save(report: &Report, file: &Path) -> io::Result<()> {
    let draft = file.with_extension(format!("{}.part", std::process::id()));
    let saved = fs::write(&draft, serde_json::to_string_pretty(report)? + "\n");
    saved.and_then(|()| fs::rename(&draft, file)).inspect_err(|_| drop(fs::remove_file(&draft)))
}
