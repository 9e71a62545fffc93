//! `mcpeval check`: tries target files and proves scenarios.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::Ordering;

use clap::Args;
use mcpeval_engine::commands::check::{self, State, StepResult};
use mcpeval_engine::commands::prove;
use mcpeval_engine::target::Target;
use mcpeval_reports::LabKind;
use mcpeval_reports::text::{self, sanitize};
use mcpeval_scenarios::case::Case;
use mcpeval_scenarios::{catalogue, pack};
use serde::Serialize;

use crate::console::{self, Failure};
use crate::interrupt::{INTERRUPTED, stop_on_signal};
use crate::options::{Format, Lab};

pub const EXAMPLES: &str = "\
Examples:
  mcpeval check my-firewall.yaml
  mcpeval check running-gateway.yaml --lab plain
  mcpeval check pack/escape/my-attack.yaml
  mcpeval check pack
  mcpeval check pack --weakened my-weak-gateway.yaml

Exit status:
  0  no step failed
  2  a file is bad, or a step failed
  3  the files are valid, but this host cannot try one";

#[derive(Args)]
pub struct CheckArguments {
    /// A target file, its folder or a built-in name; a scenario file, or a pack of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<String>,
    /// Prove the scenarios' attacks against this target, which has the weakness that they look for
    #[arg(long, value_name = "TARGET")]
    weakened: Option<String>,
    /// Where they are tried
    #[arg(long, value_enum, ignore_case = true, default_value_t = Lab::Namespaces)]
    lab: Lab,
    #[command(flatten)]
    format: Format,
}

enum Subject {
    Target(Target),
    Scenario(Vec<Case>),
}

#[derive(Serialize)]
struct Checked {
    path: String,
    steps: Vec<StepResult>,
}

pub fn check(
    CheckArguments { paths, weakened, lab, format }: &CheckArguments,
) -> Result<ExitCode, Failure> {
    let lab = LabKind::from(*lab);
    let (program, folder) = (std::env::current_exe()?, std::env::current_dir()?);
    let weakened = weakened.as_ref().map(|path| target(path, &folder)).transpose()?;
    let weakened = weakened.map(|it| it.products).unwrap_or_default();
    let stop = stop_on_signal()?;
    let mut printed = Ok(());
    let mut show = |text: String| {
        if !format.json && printed.is_ok() {
            printed = console::print(&text);
        }
    };
    let mut all = Vec::new();
    for (path, subject) in paths.iter().flat_map(|path| subjects(path, &folder)) {
        show(format!("{}\n", sanitize(&path)));
        let mut steps = Vec::new();
        let mut on_step = |result: StepResult| {
            show(lines(&result));
            steps.push(result);
        };
        match subject {
            Ok(Subject::Target(target)) => target.products.iter().for_each(|it| {
                on_step(StepResult::new(
                    "file",
                    State::Ok,
                    format!("the {} `{}`", it.kind().noun(), it.name),
                ));
                check::check(&program, it, lab, &stop, &mut on_step);
            }),
            Ok(Subject::Scenario(cases)) => {
                let clause = String::from_iter(cases.first().map(|it| it.scenario.clause.name()));
                let detail = format!("{} under the clause `{clause}`", text::cases(cases.len()));
                on_step(StepResult::new("file", State::Ok, detail));
                prove::prove(&program, &cases, &weakened, lab, &stop, &mut on_step);
            }
            Err(cause) => on_step(StepResult::new("file", State::Failed, cause)),
        }
        if stop.load(Ordering::Relaxed) {
            console::note("Interrupted.");
            return Ok(ExitCode::from(INTERRUPTED));
        }
        all.push(Checked { path, steps });
    }
    printed?;
    if format.json {
        console::print_json(&all)?;
    }
    exit_status(&all)
}

/// What a path holds, each under the name of its file.
fn subjects(path: &str, folder: &Path) -> Vec<(String, Result<Subject, String>)> {
    let given = Path::new(path);
    let files = if given.is_dir() && !given.join("target.yaml").exists() {
        pack::files(given)
    } else if given.is_file() && pack::is_scenario(given) {
        Ok(vec![given.to_owned()])
    } else {
        return vec![(path.to_owned(), target(path, folder).map(Subject::Target))];
    };
    match files.and_then(|files| Ok((files, catalogue::load()?))) {
        Ok((files, built_in)) => scenarios(files, &built_in),
        Err(error) => vec![(path.to_owned(), Err(error.to_string()))],
    }
}

fn scenarios(files: Vec<PathBuf>, built_in: &[Case]) -> Vec<(String, Result<Subject, String>)> {
    let mut taken = pack::ids(built_in);
    let read = |file: PathBuf| {
        let cases = pack::read(&file, &mut taken).map_err(|error| error.to_string());
        (file.to_string_lossy().into_owned(), cases.map(Subject::Scenario))
    };
    files.into_iter().map(read).collect()
}

fn target(path: &str, folder: &Path) -> Result<Target, String> {
    let inside = Path::new(path).join("target.yaml");
    let spec = match folder.join(path) {
        it if it.is_dir() && it.join("target.yaml").exists() => inside.to_string_lossy(),
        // A file that has a built-in's name is still that file.
        it if it.is_file() && !path.contains(['/', '.']) => format!("./{path}").into(),
        _ => path.into(),
    };
    Target::resolve(&spec, None, folder).map_err(|error| error.to_string())
}

fn lines(StepResult { step, state, detail, evidence }: &StepResult) -> String {
    let label = match state {
        State::Ok => "ok",
        State::Note => "note",
        State::Untried => "untried",
        State::Failed => "FAILED",
    };
    let evidence = evidence.iter().map(|line| format!("{:12}{}\n", "", sanitize(line)));
    format!("  {label:<8}{step:<14}{}\n{}", sanitize(detail), String::from_iter(evidence))
}

fn exit_status(all: &[Checked]) -> Result<ExitCode, Failure> {
    let steps = || all.iter().flat_map(|it| it.steps.iter().map(|step| (&it.path, step)));
    let first = |state| steps().find(|(_, step)| step.state == state);
    if let Some((path, StepResult { step, detail, .. })) = first(State::Failed) {
        return Err(format!("{path} fails at the step `{step}`: {detail}").into());
    }
    Ok(if first(State::Untried).is_some() { ExitCode::from(3) } else { ExitCode::SUCCESS })
}
