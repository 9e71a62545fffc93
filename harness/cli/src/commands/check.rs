//! `mcpeval check`: tries target files, explains the mistakes in rules, and proves scenarios.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::rc::Rc;
use std::sync::atomic::Ordering;

use clap::Args;
use mcpeval_engine::commands::check::{self, State, StepResult};
use mcpeval_engine::commands::prove;
use mcpeval_engine::rules::{Mistakes, Rules, is_rules_file};
use mcpeval_engine::target::{Target, TargetError};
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
  mcpeval check shop.yaml
  mcpeval check my-firewall.yaml --rules shop.yaml

Exit status:
  0  no step failed
  2  a file is bad, or a step failed
  3  the files are valid, but this host cannot try one";

#[derive(Args)]
pub struct CheckArguments {
    /// A target file, its folder or a built-in name; a rules file; a scenario file, or a pack of them
    #[arg(required_unless_present = "rules", value_name = "PATH")]
    paths: Vec<String>,
    /// Prove the scenarios' attacks against this target, which has the weakness that they look for
    #[arg(long, value_name = "TARGET")]
    weakened: Option<String>,
    /// A rules file, for which the targets are set up and the scenarios are written
    #[arg(long, value_name = "FILE")]
    rules: Option<String>,
    /// Where they are tried
    #[arg(long, value_enum, ignore_case = true, default_value_t = Lab::Namespaces)]
    lab: Lab,
    #[command(flatten)]
    format: Format,
}

enum Subject {
    Target(Target),
    Scenario(Vec<Case>),
    Rules(Rc<Rules>),
}

#[derive(Serialize)]
struct Checked {
    path: String,
    steps: Vec<StepResult>,
}

pub fn check(
    CheckArguments { paths, weakened, rules, lab, format }: &CheckArguments,
) -> Result<ExitCode, Failure> {
    let lab = LabKind::from(*lab);
    let (program, folder) = (std::env::current_exe()?, std::env::current_dir()?);
    let stop = stop_on_signal()?;
    let mut printed = Ok(());
    let mut show = |text: String| {
        if !format.json && printed.is_ok() {
            printed = console::print(&text);
        }
    };
    let mut all = Vec::new();
    let (mut files, others): (Vec<_>, Vec<_>) =
        paths.iter().partition(|it| is_rules_file(it.as_ref()));
    files.extend(rules);
    let (files, rules) = rules_files(&files)?;
    let weakened =
        weakened.as_ref().map(|path| target(path, &folder, rules.as_deref())).transpose()?;
    let weakened = weakened.map(|it| it.products).unwrap_or_default();
    // What is written for rules cannot be tried without them.
    let has_mistakes = files.iter().any(|(_, subject)| subject.is_err());
    let others = others
        .iter()
        .filter(|_| !has_mistakes)
        .flat_map(|it| subjects(it, &folder, rules.as_deref()));
    for (path, subject) in files.into_iter().chain(others) {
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
                check::check(&program, it, rules.as_deref(), lab, &stop, &mut on_step);
            }),
            Ok(Subject::Scenario(cases)) => {
                let clause = String::from_iter(cases.first().map(|it| it.scenario.clause.name()));
                let detail = format!("{} under the clause `{clause}`", text::cases(cases.len()));
                on_step(StepResult::new("file", State::Ok, detail));
                prove::prove(
                    &program,
                    &cases,
                    &weakened,
                    rules.as_deref(),
                    lab,
                    &stop,
                    &mut on_step,
                );
            }
            Ok(Subject::Rules(rules)) => {
                let detail =
                    format!("the rules `{}`, with {}", rules.name, text::cases(rules.cases.len()));
                on_step(StepResult::new("file", State::Ok, detail));
                rules
                    .coverage()
                    .into_iter()
                    .for_each(|it| on_step(StepResult::new("rule", State::Ok, it)));
                rules.notes.iter().for_each(|it| on_step(StepResult::new("rule", State::Note, it)));
            }
            Err(causes) => causes
                .into_iter()
                .for_each(|it| on_step(StepResult::new("file", State::Failed, it))),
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

/// Each under the name of its file, or else all that is wrong with that.
type Subjects = Vec<(String, Result<Subject, Vec<String>>)>;

/// With the last that is sound, which the other paths are checked against.
fn rules_files(paths: &[&String]) -> Result<(Subjects, Option<Rc<Rules>>), Failure> {
    let built_in = if paths.is_empty() { Vec::new() } else { catalogue::load()? };
    let mut last = None;
    let load = |path: &&String| {
        let rules =
            Rules::load(path.as_ref(), &built_in).map(|it| Rc::clone(last.insert(Rc::new(it))));
        let causes = |Mistakes(all)| all.iter().map(ToString::to_string).collect();
        ((*path).clone(), rules.map(Subject::Rules).map_err(causes))
    };
    Ok((paths.iter().map(load).collect(), last))
}

/// What a path holds.
fn subjects(path: &str, folder: &Path, rules: Option<&Rules>) -> Subjects {
    let given = Path::new(path);
    let files = if given.is_dir() && !given.join("target.yaml").exists() {
        pack::files(given)
    } else if given.is_file() && pack::is_scenario(given) {
        Ok(vec![given.to_owned()])
    } else {
        let target = target(path, folder, rules).map_err(|error| vec![error.to_string()]);
        return vec![(path.to_owned(), target.map(Subject::Target))];
    };
    match files.and_then(|files| Ok((files, catalogue::load()?))) {
        Ok((files, built_in)) => scenarios(files, &built_in, rules),
        Err(error) => vec![(path.to_owned(), Err(vec![error.to_string()]))],
    }
}

fn scenarios(files: Vec<PathBuf>, built_in: &[Case], rules: Option<&Rules>) -> Subjects {
    let (mut taken, clauses) = (pack::ids(built_in), rules.map(Rules::clauses).unwrap_or_default());
    let read = |file: PathBuf| {
        let cases =
            pack::read(&file, &mut taken, &clauses).map_err(|error| vec![error.to_string()]);
        (file.to_string_lossy().into_owned(), cases.map(Subject::Scenario))
    };
    files.into_iter().map(read).collect()
}

fn target(path: &str, folder: &Path, rules: Option<&Rules>) -> Result<Target, TargetError> {
    let inside = Path::new(path).join("target.yaml");
    let spec = match folder.join(path) {
        it if it.is_dir() && it.join("target.yaml").exists() => inside.to_string_lossy(),
        // A file that has a built-in's name is still that file.
        it if it.is_file() && !path.contains(['/', '.']) => format!("./{path}").into(),
        _ => path.into(),
    };
    let mut target = Target::resolve(&spec, None, folder)?;
    rules.map(|rules| target.use_rules(rules)).transpose()?;
    Ok(target)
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
